#include <cmath>

#include "backends/cuda/scan.hpp"
#include "backends/cuda/sort.hpp"
#include "tests/backends/cuda/rig.hpp"
#include "tests/support/line_checks.hpp"

#ifdef RICCI_NVIDIA
#include "backends/cuda/nvidia/compiler.hpp"
#endif

namespace ricci::test {

using namespace core;

RICCI_CUDA_CASE_AND_SHRUNK(scans_agree_with_running_totals) {
  check_scans(rig.fixture(), DType::float64, {9000}, 0);
  check_scans(rig.fixture(), DType::float64, {300, 17}, 1);
  check_scans(rig.fixture(), DType::float64, {2, 250, 9}, 1);
  check_scans(rig.fixture(), DType::float64, {3, 2}, 0);
  check_scans(rig.fixture(), DType::int32, {3, 500}, 1);
}

RICCI_CUDA_CASE(a_running_product_outlives_segments_that_overflow) {
  Rig rig(open_driver(target));
  const auto check = [&](const std::function<Element(const Shape&)>& factor,
                         const std::function<Element(const Shape&)>& product) {
    const TensorType type{DType::float64, {400}};
    const Array factors = rig.fixture().upload(tabulate(type, factor));
    const Array products = rig.algebra().apply(Scan{Op::multiply}, type, {&factors, 1}, {});
    BOOST_TEST(difference(rig.fixture().download(products), tabulate(type, product)) == "");
  };
  check([](const Shape& index) { return index[0] == 0 ? 0 : 1e200; }, [](const Shape&) { return 0; });
  check([](const Shape& index) { return index[0] == 0 ? 0x1p-1000 : 32; },
        [](const Shape& index) { return std::ldexp(1.0, 5 * static_cast<int>(index[0]) - 1000); });
}

RICCI_CUDA_CASE(complex_products_are_scanned) {
  Rig rig(open_driver(target));
  const TensorType type{DType::complex64, {200}};
  const Array factors =
      rig.fixture().host_algebra().constant(Scalar::of(std::complex<float>(1, 1)), type.shape, {});
  const Array uploaded = rig.algebra().from_host(factors, {});
  const Array products =
      rig.algebra().to_host(rig.algebra().apply(Scan{Op::multiply}, type, {&uploaded, 1}, {}), {});
  std::complex<float> expected = 1;
  for (const std::complex<float> product :
       std::span(products.elements<std::complex<float>>(), products.size())) {
    expected *= std::complex<float>(1, 1);
    BOOST_TEST_REQUIRE(product == expected);
  }
}

RICCI_CUDA_CASE_AND_SHRUNK(sorts_are_stable) {
  check_sorts(rig.fixture(), DType::float32, {9000}, 0, Spread::wide);
  check_sorts(rig.fixture(), DType::float32, {3584, 2}, 0, Spread::few);
  check_sorts(rig.fixture(), DType::float32, {2, 1792}, 1, Spread::wide);
  check_sorts(rig.fixture(), DType::float32, {700, 3}, 1, Spread::wide);
  check_sorts(rig.fixture(), DType::int64, {2, 100, 11}, 1, Spread::wide);
  check_sorts(rig.fixture(), DType::int64, {5, 1}, 1, Spread::wide);
}

RICCI_CUDA_CASE(a_sort_stops_between_launches) {
  Rig rig(open_driver(target));
  const Array source = rig.fixture().upload(tabulate({DType::int64, {4000}}, [](const Shape&) { return 1; }));
  std::stop_source stop;
  rig.activity().after_launch = [&] { stop.request_stop(); };
  BOOST_CHECK_THROW(
      rig.algebra().apply(Sort{}, {source.dtype, source.shape()}, {&source, 1}, stop.get_token()), Cancelled);
  BOOST_TEST(rig.activity().launches == 1);
}

#ifdef RICCI_NVIDIA
BOOST_AUTO_TEST_SUITE(nvrtc)

BOOST_AUTO_TEST_CASE(scans_and_sorts_compile) {
  for (const std::string& source :
       {cuda::sort_source_for(DType::bool_), cuda::sort_source_for(DType::float64),
        cuda::scan_source_for(DType::bool_, Op::add, false),
        cuda::scan_source_for(DType::uint16, Op::multiply, false),
        cuda::scan_source_for(DType::complex128, Op::add, false),
        cuda::scan_source_for(DType::float32, Op::multiply, false),
        cuda::scan_source_for(DType::complex64, Op::multiply, false),
        cuda::scan_source_for(DType::complex64, Op::multiply, true)}) {
    BOOST_TEST(cuda::Compiler(90).compile(source).starts_with("\177ELF"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
#endif

}  // namespace ricci::test
