#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <random>

#include "tests/backends/cuda/rig.hpp"

namespace ricci::test {
namespace {

using namespace core;

// The loosest bound that CUDA documents for its maths functions, which is tgamma's in float64.
constexpr double maths_ulps = 10;

int expression_count(Target target) {
  const char* asked = std::getenv("RICCI_TEST_EXPRESSIONS");
  return asked != nullptr ? std::stoi(asked) : target == Target::device ? 100 : 30;
}

/// Whole numbers from -4 to 5, so that sums are exact in any order.
Array digits(Rig& rig, const TensorType& type) {
  std::minstd_rand random(static_cast<unsigned>(element_count(type.shape)));
  return rig.fixture().upload(
      tabulate(type, [&](const Shape&) { return static_cast<Element>(random() % 10) - 4; }));
}

void check_primitive(Rig& rig, const Primitive& primitive, const Shape& shape,
                     const std::vector<Array>& arrays) {
  std::vector<ReferenceTensor> operands;
  std::string subject = fmt::format("{} from", to_string(shape));
  for (const Array& array : arrays) {
    operands.push_back(rig.fixture().download(array));
    subject += fmt::format(" {} by {} at {}", to_string(array.shape()), to_string(array.layout.strides),
                           array.layout.offset);
  }
  const TensorType type{arrays.front().dtype, shape};
  const bool signed_zeros = !std::holds_alternative<MatMul>(primitive);  // BLAS promises no sign.
  const std::string found =
      difference(rig.fixture().download(rig.algebra().apply(primitive, type, arrays, {})),
                 ReferenceAlgebra().apply(primitive, type, operands, {}), 0, signed_zeros);
  BOOST_CHECK_MESSAGE(found.empty(), subject << ": " << found);
}

void check_reduction(Rig& rig, Op op, const Array& array, const AxisSet& axes) {
  BOOST_TEST_CONTEXT(info(op).name << " along " << axes.to_ulong()) {
    check_primitive(rig, Reduce{op, axes}, drop_axes(array.shape(), axes), {array});
  }
}

/// One of 1000 draws, as a term for which a wrong identity or a lost element changes the reduction.
Element term(Op op, DType dtype, Element draw) {
  const bool rare = draw <= 10;
  if (dtype == DType::bool_) {
    return rare == (op == Op::add || op == Op::maximum) ? 1 : 0;
  }
  if (op == Op::multiply) {
    return rare ? 2 : draw < 500 ? 1 : -1;
  }
  return op == Op::maximum ? -draw : draw;
}

}  // namespace

RICCI_CUDA_CASE(every_operation_matches_the_reference_on_special_values) {
  Rig rig(open_driver(target));
  check_every_operation(rig.fixture(), maths_ulps, target == Target::stand_in ? 3 : 1);
  check_complex_arithmetic(rig.fixture());
}

RICCI_CUDA_CASE_AND_SHRUNK(random_expressions_match_the_reference) {
  const int count = expression_count(target);
  check_random_expressions(rig.fixture(), rig.is_shrunk() ? 1'000'000 : 1,
                           rig.is_shrunk() ? count / 2 : count);
}

RICCI_CUDA_CASE_AND_SHRUNK(scatter_lets_the_last_index_win) {
  check_scatter(rig.fixture());
}

RICCI_CUDA_CASE_AND_SHRUNK(fused_and_default_runs_agree) {
  check_default_run(rig.fixture());
}

RICCI_CUDA_CASE_AND_SHRUNK(kernels_write_in_place_and_through_strides) {
  check_run_into(rig.fixture());
}

RICCI_CUDA_CASE_AND_SHRUNK(long_sums_are_accurate_along_either_axis) {
  check_long_sums(rig.fixture());
}

RICCI_CUDA_CASE_AND_SHRUNK(sums_of_every_geometry_match_the_reference) {
  for (const Shape& shape : {Shape{7, 3}, Shape{300, 32}, Shape{33, 1000}, Shape{5, 67}, Shape{3, 70'001},
                             Shape{70'001, 3}, Shape{2, 65'536}, Shape{1500, 132}, Shape{9, 5, 132}}) {
    const Array array = digits(rig, {DType::float32, shape});
    for (unsigned axes = 1; axes < 1U << shape.size(); ++axes) {
      check_reduction(rig, Op::add, array, axes);
    }
  }
}

RICCI_CUDA_CASE(many_rows_and_columns_are_summed_by_few_threads_each) {
  Rig rig(open_driver(target));
  check_reduction(rig, Op::add, digits(rig, {DType::float32, {270'000, 3}}), 0b10);
  check_reduction(rig, Op::add, digits(rig, {DType::float64, {2, 530'000}}), 0b01);
}

RICCI_CUDA_CASE_AND_SHRUNK(ragged_unaligned_and_reversed_operands_match_the_reference) {
  const Array base = digits(rig, {DType::float32, {40'000}});
  for (const Layout& layout :
       {Layout{{9, 131}, {132, 1}, 0}, Layout{{9, 128}, {132, 1}, 1}, Layout{{9, 128}, {130, 1}, 0},
        Layout{{9, 131}, {-300, -2}, 39'999}, Layout{{9, 131}, {0, 1}, 4}, Layout{{9, 131}, {1, 0}, 3}}) {
    const Array view = base.with_layout(layout);
    check_primitive(rig, Map{Op::add}, layout.shape, {view, view});
    for (const unsigned axes : {0b01U, 0b10U, 0b11U}) {
      check_reduction(rig, Op::add, view, axes);
    }
  }
}

RICCI_CUDA_CASE(every_reduction_matches_the_reference_in_every_dtype) {
  Rig rig(open_driver(target));
  std::minstd_rand random(1);
  for (std::size_t number = 0; number < dtype_count; ++number) {
    const auto dtype = static_cast<DType>(number);
    for (const Op op : {Op::add, Op::multiply, Op::minimum, Op::maximum}) {
      if (!computes_in(op, dtype)) {
        continue;
      }
      const Array array = rig.fixture().upload(tabulate({dtype, {67, 259}}, [&](const Shape&) {
        return term(op, dtype, static_cast<Element>(1 + random() % 1000));
      }));
      // Each operation and each dtype meets both loops.
      check_reduction(rig, op, array,
                      (number % 2 == 0) == (op == Op::add || op == Op::minimum) ? 0b01 : 0b10);
    }
  }
}

RICCI_CUDA_CASE(reductions_keep_nan_and_negative_zero) {
  Rig rig(open_driver(target));
  constexpr std::int64_t length = 70'001;
  check_reduction(rig, Op::add, rig.algebra().constant(Scalar::of(-0.0F), {length}, {}), 1);
  for (const std::int64_t place : {0, 1, 7, 128, 1024, 69'999, 70'000}) {
    const Array array = rig.fixture().upload(tabulate({DType::float32, {length}}, [&](const Shape& index) {
      return index[0] == place ? std::nanl("") : 1;
    }));
    check_reduction(rig, Op::minimum, array, 1);
    check_reduction(rig, Op::maximum, array, 1);
  }
}

RICCI_CUDA_CASE(sums_have_the_same_bits_on_every_run_however_they_are_launched) {
  std::mt19937_64 random(1);
  const ReferenceTensor noise = tabulate({DType::float32, {2100, 132}}, [&](const Shape&) {
    return static_cast<Element>(random()) * 0x1p-62L - 1;
  });
  const auto sum = [&](Rig& rig, const AxisSet& axes) {
    const Array array = rig.fixture().upload(noise);
    return rig.fixture().download(rig.algebra().apply(
        Reduce{Op::add, axes}, {noise.dtype, drop_axes(noise.shape, axes)}, {&array, 1}, {}));
  };
  Rig usual(open_driver(target));
  Rig shrunk(open_driver(target), shrunk_options());
  for (const unsigned axes : {0b01U, 0b10U, 0b11U}) {
    const ReferenceTensor first = sum(usual, axes);
    BOOST_TEST(difference(sum(usual, axes), first, 0, true) == "");
    BOOST_TEST(difference(sum(shrunk, axes), first, 0, true) == "");
  }
}

RICCI_CUDA_CASE_AND_SHRUNK(products_of_every_layout_match_the_reference) {
  const std::vector<std::pair<Layout, Layout>> operands{
      {Layout::dense({1, 1}), Layout::dense({1, 1})},
      {Layout::dense({5, 7}), Layout::dense({7, 3})},
      {Layout::dense({1, 70}), Layout::dense({70, 9})},
      {Layout::dense({9, 70}), Layout::dense({70, 1})},
      {Layout::dense({9, 1}), Layout::dense({1, 11})},
      {Layout::dense({150, 130}), Layout::dense({130, 140})},
      {Layout::dense({3, 9001}), Layout::dense({9001, 130})},
      {{{5, 7}, {1, 5}, 0}, {{7, 3}, {3, 1}, 50}},                  // Transposed.
      {{{5, 7}, {7, 1}, 0}, {{7, 3}, {1, 7}, 50}},                  //
      {{{130, 4100}, {1, 131}, 1}, {{4100, 5}, {1, 4103}, 3}},      // Transposed, padded and unaligned.
      {{{5, 7}, {30, 2}, 1}, {{7, 3}, {-9, -3}, 99}},               // Strided and reversed.
      {{{5, 7}, {0, 1}, 0}, {{7, 3}, {1, 0}, 9}},                   // Broadcast within a matrix.
      {Layout::dense({300, 5, 7}), Layout::dense({300, 7, 3})},     // Batches.
      {{{4, 5, 7}, {0, 7, 1}, 0}, {{4, 7, 3}, {21, 1, 7}, 50}},     // Broadcast batches.
      {{{4, 5, 7}, {35, 7, 1}, 0}, {{4, 7, 3}, {0, 6, 2}, 50}},     //
      {{{4, 5, 7}, {-35, 7, 1}, 200}, {{4, 7, 3}, {21, 3, 1}, 0}},  // A reversed batch.
      {{{4, 5, 7}, {7, 28, 1}, 0}, {{4, 7, 3}, {3, 12, 1}, 9}},     // Interleaved batches.
      {{{6, 2, 3, 5, 7}, {35, 0, 300, 7, 1}, 0}, {{6, 2, 3, 7, 3}, {0, 21, 50, 3, 1}, 9}},
  };
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Array large = digits(rig, {dtype, {1'200'000}});
    const Array small = digits(rig, {dtype, {30'000}});
    const auto view = [&](const Layout& layout) {
      return (layout.size() > 20'000 ? large : small).with_layout(layout);
    };
    for (const auto& [left, right] : operands) {
      Shape shape = left.shape;
      shape.back() = right.shape.back();
      check_primitive(rig, MatMul{}, shape, {view(left), view(right)});
    }
  }
}

RICCI_CUDA_CASE(float32_products_keep_every_bit_of_their_operands) {
  Rig rig(open_driver(target));
  constexpr std::int64_t side = 128;
  for (const Shape& shape : {Shape{side, side}, Shape{2, side, side}}) {
    Element next = 1;
    const ReferenceTensor fine =
        tabulate({DType::float32, shape}, [&](const Shape&) { return next += 0x1p-23L; });
    const ReferenceTensor identity = tabulate({DType::float32, shape}, [](const Shape& index) {
      return index.back() == *(index.end() - 2) ? 1 : 0;
    });
    const std::array arrays{rig.fixture().upload(fine), rig.fixture().upload(identity)};
    const Array product = rig.algebra().apply(MatMul{}, {DType::float32, shape}, arrays, {});
    BOOST_TEST(difference(rig.fixture().download(product), fine) == "");
  }
}

RICCI_CUDA_CASE(constants_keep_every_bit) {
  Rig rig(open_driver(target));
  using Int = std::numeric_limits<std::int64_t>;
  for (const Scalar& value :
       {Scalar::of(0.1), Scalar::of(-0.0), Scalar::of(5e-324), Scalar::of(-HUGE_VAL), Scalar::of(0.1F),
        Scalar::of(-0.0F), Scalar::of(1e-45F), Scalar::of(std::bit_cast<double>(0xfff8'0000'0001'2345)),
        Scalar::of(std::bit_cast<float>(0xffc1'2345U)), Scalar::of(Int::min()), Scalar::of(Int::max()),
        Scalar::of(true), Scalar::of(false)}) {
    const Array array = rig.algebra().to_host(rig.algebra().constant(value, {67}, {}), {});
    for (std::size_t byte = 0; byte < array.bytes(); byte += info(array.dtype).size) {
      BOOST_CHECK_MESSAGE(Scalar::read(array.dtype, array.data() + byte) == value, value.as<double>());
    }
  }
}

}  // namespace ricci::test
