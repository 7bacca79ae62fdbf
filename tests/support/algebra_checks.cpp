#include "tests/support/algebra_checks.hpp"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "eval/plan/force.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/term.hpp"
#include "expr/build.hpp"
#include "tests/support/expressions.hpp"
#include "tests/support/reference_operations.hpp"

namespace ricci::test {
namespace {

using namespace core;

void expect_none(const std::string& difference, std::string_view subject) {
  BOOST_CHECK_MESSAGE(difference.empty(), subject << ": " << difference);
}

bool agree(Element actual, Element expected, DType dtype, double ulps, bool signed_zeros) {
  if (std::isnan(actual) || std::isnan(expected)) {
    return std::isnan(actual) && std::isnan(expected);
  }
  if (actual == expected) {
    return !signed_zeros || std::signbit(actual) == std::signbit(expected);
  }
  const Element unit = std::max(std::abs(expected) * last_place(1, dtype), last_place(0, dtype));
  return is_inexact(dtype) && std::isfinite(expected) && std::abs(actual - expected) <= ulps * unit;
}

std::vector<Element> special_values(DType dtype) {
  using Float = std::numeric_limits<float>;
  using Double = std::numeric_limits<double>;
  // clang-format off
  const std::vector<Element> integers{0, 1, 2, 3, 7, 63, 64, 65, 1000, 0x1p31L, 0x1p32L + 1, 0x1p53L + 1,
                                      0x1p63L - 1, 0x1p63L};
  const std::vector<Element> reals{0, Double::denorm_min(), Double::min(), Float::denorm_min(), 3e-10, 0.1, 0.5,
                                   0.999, 1, 1.5, 2, 2.5, 3, 10.25, 26, 88.5, 89, 100, 170.5, 709.782712, 710, 1e6,
                                   0x1p52 + 1, 0x1p63, 1e20, Float::max(), 1e200, 1e308, Double::max(),
                                   Double::infinity(), Double::quiet_NaN()};
  // clang-format on
  if (dtype == DType::bool_) {
    return {0, 1};
  }
  std::vector<Element> values;
  for (const Element value : is_inexact(dtype) ? reals : integers) {
    values.push_back(reference_cast(value, dtype));
    values.push_back(reference_cast(-value, dtype));
  }
  return values;
}

/// One tensor for each dtype, which between them hold every combination of special values.
std::vector<ReferenceTensor> special_operands(const std::vector<DType>& dtypes) {
  Shape shape;
  for (const DType dtype : dtypes) {
    shape.push_back(std::ssize(special_values(dtype)));
  }
  std::vector<ReferenceTensor> operands;
  for (std::size_t axis = 0; axis < dtypes.size(); ++axis) {
    const std::vector<Element> values = special_values(dtypes[axis]);
    operands.push_back(
        tabulate({dtypes[axis], shape}, [&](const Shape& index) { return values[index[axis]]; }));
  }
  return operands;
}

void check_operation(Fixture& fixture, Op op, DType dtype, DType result, double ulps) {
  std::vector<DType> dtypes(info(op).arity, dtype);
  dtypes.front() = op == Op::where ? DType::bool_ : dtype;
  const std::vector<ReferenceTensor> operands = special_operands(dtypes);
  std::vector<Array> arrays;
  arrays.reserve(operands.size());
  for (const ReferenceTensor& operand : operands) {
    arrays.push_back(fixture.upload(operand));
  }
  const TensorType type{result, operands[0].shape};
  const ReferenceTensor expected = ReferenceAlgebra().apply(Map{op}, type, operands, {});
  const ReferenceTensor actual = fixture.download(fixture.algebra().apply(Map{op}, type, arrays, {}));
  const bool signed_zeros = op != Op::minimum && op != Op::maximum;
  std::string failures;
  for (std::size_t index = 0; index < expected.elements.size(); ++index) {
    // digamma and lgamma have zeros, near which only their absolute error is bounded.
    const Element first = operands.front().elements[index];
    const bool near_zeros =
        op == Op::digamma || (op == Op::polygamma && first == 0) || (op == Op::lgamma && first < -2);
    // The nth derivative magnifies the rounding of its argument n times.
    const double growth = op == Op::polygamma && first > 0 ? 1 + static_cast<double>(first) : 1;
    const Element shift = near_zeros ? std::copysign(Element{1}, expected.elements[index]) : -Element{0};
    if (!agree(actual.elements.at(index) + shift, expected.elements[index] + shift, result, ulps * growth,
               signed_zeros)) {
      failures += fmt::format("\n  {} and {} gave {}, not {}", first, operands.back().elements[index],
                              actual.elements[index], expected.elements[index]);
    }
  }
  expect_none(failures.substr(0, 1000),
              fmt::format("{} from {} to {}", info(op).name, info(dtype).name, info(result).name));
}

/// Whole numbers from -6 to 6 with no short period.
ReferenceTensor pattern(const TensorType& type, std::int64_t salt) {
  return tabulate(type, [&](const Shape&) {
    salt = (salt * 75 + 74) % 65'537;
    return static_cast<Element>(type.dtype == DType::bool_ ? salt % 2 : salt % 13 - 6);
  });
}

void check_scatter_into(Fixture& fixture, const Array& target, std::size_t indexed_axes, std::int64_t picks) {
  ReferenceTensor expected = fixture.download(target);
  std::vector<ReferenceTensor> indices;
  std::vector<Array> index_arrays;
  for (std::size_t axis = 0; axis < indexed_axes; ++axis) {
    const std::int64_t extent = target.shape()[axis];
    indices.push_back(tabulate({DType::int64, {picks}}, [&](const Shape& index) {
      return static_cast<Element>((index[0] * index[0] / 3 + index[0] * extent / 5) % (2 * extent) - extent);
    }));
    index_arrays.push_back(fixture.upload(indices.back()));
  }
  Shape shape(target.shape().begin() + static_cast<std::ptrdiff_t>(indexed_axes), target.shape().end());
  shape.insert(shape.begin(), picks);
  const ReferenceTensor values = pattern({target.dtype, shape}, picks);
  for_each_index(shape, [&](const Shape& index) {
    Shape place;
    for (const ReferenceTensor& along : indices) {
      const std::int64_t extent = target.shape()[place.size()];
      place.push_back((static_cast<std::int64_t>(along.at({index[0]})) + extent) % extent);
    }
    place.insert(place.end(), index.begin() + 1, index.end());
    expected.elements[expected.position(place)] = values.at(index);
  });
  fixture.algebra().scatter({}, target, index_arrays, fixture.upload(values), {});
  expect_none(difference(fixture.download(target), expected),
              fmt::format("{} picks on {} axes of {} {}", picks, indexed_axes, info(target.dtype).name,
                          to_string(target.shape())));
}

/// An algebra with its fused `run` hidden.
class Unfused final : public IAlgebra<Array> {
 public:
  explicit Unfused(ArrayAlgebra& algebra) : algebra_(algebra) {}

  Array constant(const Scalar& value, const Shape& shape, const std::stop_token& stop) override {
    return algebra_.constant(value, shape, stop);
  }

  Array apply(const Primitive& primitive, const TensorType& result, std::span<const Array> operands,
              const std::stop_token& stop) override {
    return algebra_.apply(primitive, result, operands, stop);
  }

 private:
  ArrayAlgebra& algebra_;
};

/// `where(x < y, x * 0.5, float64(counter)) + y`, of inputs x and y.
Kernel sample_kernel(const Shape& extents, std::optional<Op> reduction = {}, AxisSet reduced = {}) {
  using Kind = Instruction::Kind;
  constexpr DType real = DType::float64;
  KernelBody body{{{Kind::input, real, Op::cast, {0}},
                   {Kind::input, real, Op::cast, {1}},
                   {Kind::scalar, real, Op::cast, {0}},
                   {Kind::counter, DType::int64, Op::cast, {0}},
                   {Kind::map, DType::bool_, Op::less, {0, 1}},
                   {Kind::map, real, Op::multiply, {0, 2}},
                   {Kind::map, real, Op::cast, {3}},
                   {Kind::map, real, Op::where, {4, 5, 6}},
                   {Kind::map, real, Op::add, {7, 1}}},
                  reduction};
  return {std::make_shared<KernelBody>(body), extents, reduced, {Scalar::of(0.5)}, {Count{5, {-3, 2}}}};
}

}  // namespace

std::string difference(const ReferenceTensor& actual, const ReferenceTensor& expected, double ulps,
                       bool signed_zeros) {
  if (actual.dtype != expected.dtype || actual.shape != expected.shape) {
    return fmt::format("{} {}, not {} {}", info(actual.dtype).name, to_string(actual.shape),
                       info(expected.dtype).name, to_string(expected.shape));
  }
  for (std::size_t index = 0; index < expected.elements.size(); ++index) {
    if (!agree(actual.elements[index], expected.elements[index], expected.dtype, ulps, signed_zeros)) {
      return fmt::format("element {} of {} {} is {}, not {}", index, info(actual.dtype).name,
                         to_string(actual.shape), actual.elements[index], expected.elements[index]);
    }
  }
  return {};
}

void check_random_expressions(Fixture& fixture, std::uint64_t seed, int count) {
  for (int index = 0; index < count; ++index, ++seed) {
    ExpressionGenerator generator(fixture, seed);
    const bool exact = seed % 8 != 0;
    const NodePtr root = exact ? generator.exact() : generator.rounded();
    const ReferenceTensor expected = fixture.expected(root);
    const std::string plan = explain(fixture.context(), root);
    expect_none(difference(fixture.computed(root), expected, exact ? 0 : 16),
                fmt::format("seed {}\n{}\n", seed, plan));
  }
}

void check_every_operation(Fixture& fixture, double ulps, std::size_t one_in) {
  for (std::size_t number = 0; number < dtype_count; ++number) {
    const auto dtype = static_cast<DType>(number);
    for (const OpInfo& row : op_table) {
      const bool is_sampled = !is_integer(dtype) || row.rule == TypeRule::word ||
                              (number + static_cast<std::size_t>(row.op)) % one_in == 0;
      if (row.op != Op::cast && computes_in(row.op, dtype) && is_sampled) {
        check_operation(fixture, row.op, dtype, result_dtype(row.op, dtype), is_exact(row.op) ? 0 : ulps);
      }
    }
    for (std::size_t other = 1 + number % one_in; other < dtype_count; other += one_in) {
      check_operation(fixture, Op::cast, dtype, static_cast<DType>((number + other) % dtype_count), 0);
    }
  }
}

void check_complex_arithmetic(Fixture& fixture) {
  for (const DType part : {DType::float32, DType::float64}) {
    const Term x(fixture.context(), fixture.data(pattern({part, {67, 259}}, 1)));
    const Term y(fixture.context(), fixture.data(pattern({part, {67, 259}}, 2)));
    const Term z(fixture.context(),
                 make_data(force(fixture.context(), x.map(Op::complex, y).node()), fixture.device()));
    const NodePtr terms = where(x < y, z * z - Complex(1, 2), -z).node();
    const NodePtr real = where(x < y, x * x - y * y - 1.0, -x).node();
    const NodePtr imaginary = where(x < y, x * y * 2.0 - 2.0, -y).node();
    const auto times_transpose = [](const Term& left, const Term& right) {
      return make_matmul(left.node(), make_swap(right.node(), 0, 1));
    };
    const NodePtr crossed = make_map(Op::add, {times_transpose(x, y), times_transpose(y, x)});
    const ReferenceTensor expected = fixture.expected(crossed);
    expect_none(difference(fixture.computed(imaginary_part(times_transpose(z, z))), expected), "a product");
    for (const unsigned axes : {0b01U, 0b10U}) {
      const NodePtr total = make_reduce(Op::add, terms, axes);
      force(fixture.context(), total);
      expect_none(
          difference(fixture.computed(real_part(total)), fixture.expected(make_reduce(Op::add, real, axes))),
          "real parts");
      expect_none(difference(fixture.computed(imaginary_part(total)),
                             fixture.expected(make_reduce(Op::add, imaginary, axes))),
                  "imaginary parts");
    }
  }
}

void check_scatter(Fixture& fixture) {
  for (std::size_t number = 0; number < dtype_count; ++number) {
    const Array base = fixture.upload(pattern({static_cast<DType>(number), {33, 7, 10}}, 1));
    const Array strided = base.with_layout({{5, 33, 7}, {-2, 70, 10}, 9});
    for (const std::int64_t picks : {1, 4, 1025}) {
      for (std::size_t indexed_axes = 1; indexed_axes <= 3; ++indexed_axes) {
        check_scatter_into(fixture, base, indexed_axes, picks);
        check_scatter_into(fixture, strided, indexed_axes, picks);
      }
    }
  }
}

void check_default_run(Fixture& fixture) {
  for (const Shape& extents : {Shape{1, 1}, Shape{7, 3}, Shape{33, 130}, Shape{2, 4100}, Shape{1025, 2}}) {
    const std::vector inputs{pattern({DType::float64, extents}, 1), pattern({DType::float64, extents}, 2)};
    const std::vector arrays{fixture.upload(inputs[0]), fixture.upload(inputs[1])};
    for (const Kernel& kernel :
         {sample_kernel(extents), sample_kernel(extents, Op::add, 0b01),
          sample_kernel(extents, Op::maximum, 0b10), sample_kernel(extents, Op::add, 0b11)}) {
      const ReferenceTensor expected = ReferenceAlgebra().run(kernel, inputs, {});
      const std::string subject = fmt::format("{} along {:b}", to_string(extents), kernel.reduced.to_ulong());
      expect_none(difference(fixture.download(fixture.algebra().run(kernel, arrays, {})), expected), subject);
      expect_none(difference(fixture.download(Unfused(fixture.algebra()).run(kernel, arrays, {})), expected),
                  subject + ", unfused");
    }
  }
}

void check_run_into(Fixture& fixture) {
  const Shape extents{130, 513};
  const std::vector inputs{pattern({DType::float64, extents}, 1), pattern({DType::float64, extents}, 2)};
  const std::vector arrays{fixture.upload(inputs[0]), fixture.upload(inputs[1])};
  const Kernel kernel = sample_kernel(extents);
  const ReferenceTensor result = ReferenceAlgebra().run(kernel, inputs, {});

  ReferenceTensor expected = pattern({DType::float64, {1027, 131}}, 3);
  const Array whole = fixture.upload(expected);
  fixture.algebra().run_into(kernel, arrays, whole.with_layout({extents, {-1, 2 * 131L}, 131 + 130}), {});
  for_each_index(extents, [&](const Shape& index) {
    expected.elements[expected.position({1 + 2 * index[1], 130 - index[0]})] = result.at(index);
  });
  expect_none(difference(fixture.download(whole), expected), "into a strided part");

  fixture.algebra().run_into(kernel, arrays, arrays[1], {});
  expect_none(difference(fixture.download(arrays[1]), result), "over an input");
}

void check_long_sums(Fixture& fixture) {
  constexpr std::int64_t length = 600'000;
  for (const Shape& shape : {Shape{length, 1}, Shape{length, 3}, Shape{3, length}, Shape{20'000, 70}}) {
    // Equal terms round the same way each time, so a sum in order drifts far.
    const NodePtr terms = fixture.data(tabulate({DType::float32, shape}, [](const Shape&) { return 0.1L; }));
    const NodePtr sum = make_reduce(Op::add, terms, shape[0] > shape[1] ? 0b01 : 0b10);
    const ReferenceTensor expected = fixture.expected(sum);
    expect_none(difference(fixture.computed(sum), expected, 4), to_string(shape));
  }
}

}  // namespace ricci::test
