#include <numeric>

#include "tests/backends/cuda/rig.hpp"
#include "tests/backends/cuda/stand_in/stand_in.hpp"

namespace ricci::test {
namespace {

using namespace core;
using Kind = Instruction::Kind;

constexpr std::int64_t mebibyte = 1 << 20;

/// `index * factor` for each index below `size`, perhaps summed.
Kernel multiples(std::int64_t size, std::int64_t factor, std::optional<Op> reduction = {}) {
  const KernelBody body{{{Kind::counter, DType::int64, Op::cast, {0}},
                         {Kind::scalar, DType::int64, Op::cast, {0}},
                         {Kind::map, DType::int64, Op::multiply, {0, 1}}},
                        reduction};
  return {
      std::make_shared<KernelBody>(body), {size}, reduction ? 1 : 0, {Scalar::of(factor)}, {Count{0, {1}}}};
}

void check_sum_of_multiples(Rig& rig, std::int64_t size = 1000, std::int64_t factor = 3) {
  const Array sum = rig.algebra().run(multiples(size, factor, Op::add), {}, {});
  BOOST_TEST(rig.fixture().download(sum).elements.at(0) == size * (size - 1) / 2 * factor);
}

Array allocate_bytes(Rig& rig, std::int64_t bytes) {
  return rig.algebra().allocate({DType::bool_, {bytes}});
}

}  // namespace

RICCI_CUDA_CASE(other_scalars_and_extents_compile_nothing_new) {
  Rig rig(open_driver(target));
  check_sum_of_multiples(rig, 100'000, 1);
  const int loads = rig.activity().loads;
  BOOST_TEST(loads > 0);
  for (const std::int64_t size : {64, 1000, 4096, 50'002}) {
    check_sum_of_multiples(rig, size, size - 70);
  }
  BOOST_TEST(rig.activity().loads == loads);
}

RICCI_CUDA_CASE(only_so_many_kernels_stay_loaded) {
  Rig rig(open_driver(target), {.max_kernels = 2});
  for (const Scalar& one : {Scalar::of(1.0), Scalar::of(1.0F), Scalar::of(true), Scalar::of(1.0)}) {
    BOOST_TEST(rig.fixture().download(rig.algebra().constant(one, {67}, {})).elements.back() == 1);
    BOOST_TEST(rig.activity().loads - rig.activity().unloads <= 2);
  }
}

RICCI_CUDA_CASE(short_kernels_reuse_blocks_and_never_wait) {
  Rig rig(open_driver(target));
  for (int turn = 0; turn < 20; ++turn) {
    rig.algebra().run(multiples(1000, turn), {}, {});
  }
  BOOST_TEST(rig.activity().launches == 20);
  BOOST_TEST(rig.activity().allocations == 1);
  BOOST_TEST(rig.activity().polls == 0);
}

RICCI_CUDA_CASE_AND_SHRUNK(copies_of_any_size_arrive_though_their_source_changes) {
  std::vector<Array> arrays;
  for (const std::int64_t size : {1, 0, 511, 513, 3, 1025, 1'200'000, 7, 4099}) {
    const Array source = rig.fixture().host_algebra().allocate({DType::int64, {size}});
    std::iota(source.elements<std::int64_t>(), source.elements<std::int64_t>() + size, size);
    arrays.push_back(rig.algebra().from_host(source, {}));
    std::fill_n(source.elements<std::int64_t>(), size, -1);
  }
  for (const Array& array : arrays) {
    const Array back = rig.algebra().to_host(array, {});
    std::vector<std::int64_t> expected(array.size());
    std::iota(expected.begin(), expected.end(), array.size());
    BOOST_TEST(std::equal(expected.begin(), expected.end(), back.elements<std::int64_t>()), array.size());
  }
}

RICCI_CUDA_CASE(a_stop_ends_long_work_between_launches) {
  Rig rig(open_driver(target), shrunk_options());
  const Shape square{512, 512};
  const Array ones = rig.algebra().constant(Scalar::of(1.0), square, {});
  const Array rows = rig.algebra().constant(Scalar::of(std::int64_t{0}), {512}, {});
  const auto stop_part_way = [&](const Primitive& primitive, const std::vector<Array>& operands) {
    std::stop_source source;
    rig.activity().launches = 0;
    rig.activity().after_launch = [&] {
      if (rig.activity().launches == 2) {
        source.request_stop();
      }
    };
    BOOST_CHECK_THROW(rig.algebra().apply(primitive, {DType::float64, square}, operands, source.get_token()),
                      Cancelled);
    BOOST_TEST(rig.activity().launches == 2);
    BOOST_CHECK_THROW(rig.algebra().to_host(ones, source.get_token()), Cancelled);
    rig.activity() = {};
    check_sum_of_multiples(rig);
  };
  stop_part_way(Map{Op::sin}, {ones});
  stop_part_way(MatMul{}, {ones, ones});
  stop_part_way(Gather{}, {ones, rows});
}

RICCI_CUDA_CASE(the_budget_counts_device_bytes) {
  const auto budget = std::make_shared<MemoryBudget>(3 * mebibyte);
  Rig rig(open_driver(target), {.budget = budget});
  {
    const Array held = allocate_bytes(rig, 2 * mebibyte);
    BOOST_TEST(budget->live() >= held.bytes());
    const std::string message = failure(Error::Kind::limit, [&] { allocate_bytes(rig, 2 * mebibyte); });
    BOOST_TEST(message.find("3 MiB") != std::string::npos, message);
    check_sum_of_multiples(rig);
  }
  BOOST_TEST(budget->live() == 0);
  BOOST_CHECK_NO_THROW(allocate_bytes(rig, 2 * mebibyte));
}

RICCI_CUDA_CASE(running_out_of_device_memory_leaves_the_algebra_usable) {
  const auto budget = std::make_shared<MemoryBudget>();
  Rig rig(open_driver(target), {.budget = budget});
  const std::string message =
      failure(Error::Kind::limit, [&] { allocate_bytes(rig, std::int64_t{1} << 42); });
  BOOST_TEST(message == "out of memory: cuda:0 has no room for 4 TiB more");
  BOOST_TEST(budget->live() == 0);
  check_sum_of_multiples(rig);
}

BOOST_AUTO_TEST_SUITE(stand_in)

BOOST_AUTO_TEST_CASE(a_full_device_takes_back_cached_blocks) {
  Rig rig(make_stand_in(4 * mebibyte));
  allocate_bytes(rig, 2 * mebibyte);
  const Array held = allocate_bytes(rig, 3 * mebibyte);
  failure(Error::Kind::limit, [&] { allocate_bytes(rig, 2 * mebibyte); });
  check_sum_of_multiples(rig);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(device)

BOOST_AUTO_TEST_CASE(a_tensor_may_have_more_elements_than_32_bits_count, *boost::unit_test::label("large")) {
  Rig rig(open_driver(Target::device));
  constexpr std::int64_t first_true = (std::int64_t{1} << 32) + 5;
  constexpr std::int64_t size = first_true + 1000;
  const KernelBody compare{{{Kind::counter, DType::int64, Op::cast, {0}},
                            {Kind::scalar, DType::int64, Op::cast, {0}},
                            {Kind::map, DType::bool_, Op::greater_equal, {0, 1}}}};
  const Array flags = rig.algebra().run(
      {std::make_shared<KernelBody>(compare), {size}, {}, {Scalar::of(first_true)}, {Count{0, {1}}}}, {}, {});

  const KernelBody count{
      {{Kind::input, DType::bool_, Op::cast, {0}}, {Kind::map, DType::int64, Op::cast, {0}}}, Op::add};
  const Array total = rig.algebra().run({std::make_shared<KernelBody>(count), {size}, 1}, {&flags, 1}, {});
  BOOST_TEST(rig.fixture().download(total).elements.at(0) == 1000);

  const std::array operands{flags,
                            rig.fixture().upload({DType::int64, {4}, {5, first_true - 1, first_true, -1}})};
  const Array picked = rig.algebra().apply(Gather{}, {DType::bool_, {4}}, operands, {});
  BOOST_TEST(difference(rig.fixture().download(picked), {DType::bool_, {4}, {0, 0, 1, 1}}) == "");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
