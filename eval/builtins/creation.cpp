#include <algorithm>
#include <cmath>

#include "eval/builtins/parameters.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

Value array(Context& context, const Arguments& arguments) {
  return to_tensor(context, arguments[0], optional_dtype(arguments[1]));
}

Value astype(Context& context, const Arguments& arguments) {
  return to_tensor(context, arguments[0], to_dtype(arguments[1], "dtype"));
}

Value copy(Context& context, const Arguments& arguments) {
  return arguments[0].is<DictPtr>() ? arguments[0] : to_tensor(context, arguments[0]);
}

Value full(Context& context, const Arguments& arguments) {
  const NodePtr value = to_tensor(context, arguments[1], optional_dtype(arguments[2]));
  return make_broadcast(value, to_shape(context, arguments[0]));
}

template <bool one>
Value filled(Context& context, const Arguments& arguments) {
  const DType dtype = optional_dtype(arguments[1]).value_or(DType::float64);
  return make_broadcast(to_tensor(context, one, dtype), to_shape(context, arguments[0]));
}

Value filled_like(Context& context, const Value& model, const Value& value, const Value& dtype) {
  const NodePtr x = to_tensor(context, model);
  return make_broadcast(to_tensor(context, value, optional_dtype(dtype).value_or(x->dtype()), x->device()),
                        x->shape());
}

/// A plain number in place of a tensor of rank 0.
Value plain(Context& context, const Value& value, std::string_view what) {
  to_real(context, value, what);
  return value.is<NodePtr>() ? item(context, value.as<NodePtr>()) : value;
}

Value arange(Context& context, const Arguments& arguments) {
  const Device device = context.environment().default_device();
  if (const Extent* extent = symbolic_extent(arguments[0]);
      extent != nullptr && !arguments.has(1) && !arguments.has(2)) {
    return make_cast(make_count(extent->code(), device), optional_dtype(arguments[3]).value_or(DType::int64));
  }
  const Value start = arguments.has(1) ? plain(context, arguments[0], "start") : std::int64_t{0};
  const Value stop = plain(context, arguments[arguments.has(1) ? 1 : 0], "stop");
  const Value step = arguments.has(2) ? plain(context, arguments[2], "step") : std::int64_t{1};
  const std::optional<DType> dtype = optional_dtype(arguments[3]);
  if (number_as_double(step) == 0) {
    fail(ErrorKind::value, "arange: the step is zero");
  }
  if (start.is_integer() && stop.is_integer() && step.is_integer()) {
    const Range range = Range::between(to_integer(context, start, "start"), to_integer(context, stop, "stop"),
                                       to_integer(context, step, "step"));
    return make_cast(make_count(range.size, device, range.start, range.step), dtype.value_or(DType::int64));
  }
  const double first = number_as_double(start);
  const double size = std::ceil((number_as_double(stop) - first) / number_as_double(step));
  if (std::isnan(size)) {
    fail(ErrorKind::value, "arange: the bounds and step give no length");
  }
  // As in NumPy, the spacing is that between the first two elements once they are of the dtype.
  const DType result = dtype.value_or(DType::float64);
  const auto element = [&](double value) {
    return make_constant(Scalar::of(value).cast(result), {}, device);
  };
  const NodePtr spacing =
      compute(context, Op::subtract, {element(first + number_as_double(step)), element(first)});
  const NodePtr index = make_cast(make_count(convert<std::int64_t>(std::max(size, 0.0)), device), result);
  return compute(context, Op::add, {element(first), compute(context, Op::multiply, {index, spacing})});
}

Value linspace(Context& context, const Arguments& arguments) {
  const std::int64_t count = arguments.has(2) ? to_integer(context, arguments[2], "num") : 50;
  if (count < 0) {
    fail(ErrorKind::value, "linspace: the number of samples, {}, is negative", count);
  }
  const bool endpoint = !arguments.has(3) || truth(context, arguments[3]);
  const Value start = apply(context, Op::multiply, std::array<Value, 2>{arguments[0], 1.0});
  const NodePtr length = to_tensor(context, apply(context, Op::subtract, std::array{arguments[1], start}));
  const NodePtr step =
      compute(context, Op::divide, {length, std::max<std::int64_t>(count - (endpoint ? 1 : 0), 1)});
  Shape column(length->rank() + 1, 1);
  column.front() = count;
  const NodePtr index = make_reshape(make_count(count, length->device()), column);
  const NodePtr offset = compute(context, Op::multiply, {make_cast(index, step->dtype()), step});
  NodePtr samples = compute(context, Op::add, {offset, start});
  if (endpoint && count > 1) {
    samples =
        compute(context, Op::where, {compute(context, Op::equal, {index, count - 1}), arguments[1], samples});
  }
  const DType dtype = optional_dtype(arguments[4]).value_or(samples->dtype());
  return make_cast(is_integer(dtype) ? compute(context, Op::floor, {samples}) : samples, dtype);
}

Value eye(Context& context, const Arguments& arguments) {
  const Device device = context.environment().default_device();
  const std::int64_t rows = to_extent(context, arguments[0], "N");
  const std::int64_t columns = arguments.has(1) ? to_extent(context, arguments[1], "M") : rows;
  if (is_symbolic(rows) && rows == columns && !arguments.has(2)) {
    return make_cast(make_identity(rows, device), optional_dtype(arguments[3]).value_or(DType::float64));
  }
  const NodePtr above =
      compute(context, Op::subtract,
              {make_count(columns, device), make_reshape(make_count(rows, device), {rows, 1})});
  const std::int64_t diagonal = arguments.has(2) ? to_integer(context, arguments[2], "k") : 0;
  return make_cast(compute(context, Op::equal, {above, diagonal}),
                   optional_dtype(arguments[3]).value_or(DType::float64));
}

constexpr auto builtins = std::to_array<Builtin>({
    {"array", "x, dtype=None", "x as a tensor.", array, "array((1, 2), float32)  # float32([1, 2])"},
    {"astype", "x, dtype", "x cast to the dtype. A float saturates as an integer, and NaN becomes 0.", astype,
     "astype([-1.5, 300], uint8)  # uint8([0, 255])"},
    {"copy", "x", "x itself, since values never change.", copy, "copy([1, 2])  # [1, 2]"},
    {"zeros", "shape, dtype=float64", "A tensor of zeros.", filled<false>, "zeros((1, 2))  # [[0.0, 0.0]]"},
    {"ones", "shape, dtype=float64", "A tensor of ones.", filled<true>, "ones(2, int64)  # [1, 1]"},
    {"full", "shape, fill_value, dtype=None", "A tensor with the same value everywhere.", full,
     "full(2, 7)  # [7, 7]"},
    {"zeros_like", "x, dtype=None", "Zeros with the shape, dtype and device of x.",
     [](Context& context, const Arguments& given) { return filled_like(context, given[0], false, given[1]); },
     "zeros_like([4, 5])  # [0, 0]"},
    {"ones_like", "x, dtype=None", "Ones with the shape, dtype and device of x.",
     [](Context& context, const Arguments& given) { return filled_like(context, given[0], true, given[1]); },
     "ones_like([4, 5])  # [1, 1]"},
    {"full_like", "x, fill_value, dtype=None", "One value with the shape, dtype and device of x.",
     [](Context& context, const Arguments& given) {
       return filled_like(context, given[0], given[1], given[2]);
     },
     "full_like([4, 5], 7)  # [7, 7]"},
    {"arange", "start, stop=None, step=1, dtype=None",
     "Evenly spaced values below stop; from 0 if only one is given.", arange, "arange(2, 9, 3)  # [2, 5, 8]"},
    {"linspace", "start, stop, num=50, endpoint=True, *, dtype=None",
     "num evenly spaced values from start to stop.", linspace, "linspace(0, 1, 3)  # [0.0, 0.5, 1.0]"},
    {"eye", "N, M=None, k=0, dtype=float64", "An N by M matrix with ones on its kth diagonal.", eye,
     "eye(2)  # [[1.0, 0.0], [0.0, 1.0]]"},
});

}  // namespace

std::span<const Builtin> creation_builtins() {
  return builtins;
}

}  // namespace ricci::core
