#include <algorithm>

#include "algebra/extent.hpp"
#include "eval/access.hpp"
#include "eval/builtins/parameters.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// A method takes its shape or axes either as one argument or spread out.
Value packed(Context& context, std::span<const Value> arguments) {
  return arguments.size() == 1 ? arguments[0]
                               : make_tuple(context.budget(), {arguments.begin(), arguments.end()});
}

/// What `part` has to be multiplied by to have the elements of `whole`.
std::optional<std::int64_t> missing_extent(const Shape& whole, const Shape& part) {
  if (is_symbolic(whole) || is_symbolic(part)) {
    const std::optional<Extent> quotient = Extent::product(whole).divided_by(Extent::product(part));
    return quotient ? std::optional(quotient->code()) : std::nullopt;
  }
  const std::int64_t count = element_count(whole);
  const std::int64_t known = element_count(part);
  return known != 0 && count % known == 0 ? std::optional(count / known) : std::nullopt;
}

NodePtr reshaped(Context& context, const Value& tensor, const Value& extents) {
  const NodePtr x = to_tensor(context, tensor);
  Shape shape = to_shape(context, extents);
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) {
    const std::string written = to_string(shape);
    if (std::ranges::count(shape, -1) > 1) {
      fail(ErrorKind::shape, "only one extent of {} may be -1", written);
    }
    *unknown = 1;
    element_count(shape);  // Refuses a negative extent.
    const std::optional<std::int64_t> missing = missing_extent(x->shape(), shape);
    if (!missing) {
      fail(ErrorKind::shape, "cannot reshape {} elements of shape {} to {}",
           Extent::product(x->shape()).text(), to_string(x->shape()), written);
    }
    *unknown = *missing;
  }
  return make_reshape(x, shape);
}

Value transposed(Context& context, const Value& tensor, const Value& order) {
  const NodePtr x = to_tensor(context, tensor);
  if (order.is<None>()) {
    return tensor_attribute(context, x, "T").value();
  }
  const Shape axes = to_axis_list(context, order, x->rank());
  if (axes.size() != x->rank()) {
    fail(ErrorKind::shape, "transpose: the axes {} do not fit the shape {}", to_string(axes),
         to_string(x->shape()));
  }
  return make_permute(x, axes);
}

Value reshape(Context& context, const Arguments& arguments) {
  return reshaped(context, arguments[0], arguments[1]);
}

Value reshape_method(Context& context, const Arguments& arguments) {
  return reshaped(context, arguments[0], packed(context, arguments.more_positional()));
}

Value ravel(Context& context, const Arguments& arguments) {
  return reshaped(context, arguments[0], std::int64_t{-1});
}

Value transpose(Context& context, const Arguments& arguments) {
  return transposed(context, arguments[0], arguments[1]);
}

Value transpose_method(Context& context, const Arguments& arguments) {
  const std::span<const Value> axes = arguments.more_positional();
  return transposed(context, arguments[0], axes.empty() ? Value() : packed(context, axes));
}

Value swapaxes(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  return make_swap(x, to_axis(context, arguments[1], x->rank()), to_axis(context, arguments[2], x->rank()));
}

Value moveaxis(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  const Shape sources = to_axis_list(context, arguments[1], x->rank());
  const Shape destinations = to_axis_list(context, arguments[2], x->rank());
  if (sources.size() != destinations.size()) {
    fail(ErrorKind::shape, "moveaxis: {} sources but {} destinations", sources.size(), destinations.size());
  }
  Shape axes(x->rank(), -1);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    axes[destinations[index]] = sources[index];
  }
  for (std::int64_t axis = 0; axis < std::ssize(axes); ++axis) {
    if (std::ranges::count(sources, axis) == 0) {
      *std::ranges::find(axes, -1) = axis;
    }
  }
  return make_permute(x, axes);
}

Value squeeze(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  if (x->rank() == 0 && arguments[1].is_integer()) {
    to_axis(context, arguments[1], 1);  // NumPy lets a scalar pass for a vector here.
    return x;
  }
  AxisSet axes = to_axes(context, arguments[1], x->rank());
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    if (axes[axis] && x->shape()[axis] != 1) {
      if (arguments.has(1)) {
        fail(ErrorKind::shape, "squeeze: axis {} of {} is not of size 1", axis, to_string(x->shape()));
      }
      axes.reset(axis);
    }
  }
  return make_reshape(x, drop_axes(x->shape(), axes));
}

/// `axes` are positions in the result.
NodePtr with_new_axes(const NodePtr& x, Shape axes) {
  std::ranges::sort(axes);
  Shape shape = x->shape();
  for (const std::int64_t axis : axes) {
    shape.insert(shape.begin() + axis, 1);
  }
  return make_reshape(x, shape);
}

Value expand_dims(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  const std::size_t rank = x->rank() + to_integers(context, arguments[1], "an axis").size();
  element_count(Shape(rank, 1));
  return with_new_axes(x, to_axis_list(context, arguments[1], rank));
}

Value broadcast_to(Context& context, const Arguments& arguments) {
  return make_broadcast(to_tensor(context, arguments[0]), to_shape(context, arguments[1]));
}

/// Promotion starts from the highest dtype, as NumPy's does: int8 and uint8 both fit in float16, though what
/// they promote to does not.
DType joined_dtype(const std::vector<NodePtr>& parts, std::optional<DType> wanted) {
  DType common = (*std::ranges::max_element(parts, {}, &GraphNode::dtype))->dtype();
  for (const NodePtr& part : parts) {
    if (wanted && !casts_within_kind(part->dtype(), *wanted)) {
      fail(ErrorKind::type, "cannot join a tensor of {} into one of {}: cast it with astype",
           info(part->dtype()).name, info(*wanted).name);
    }
    common = promote(common, part->dtype());
  }
  return wanted.value_or(common);
}

Value join(Context& context, const Arguments& arguments) {
  const std::vector<Value> items = items_of(context, arguments[0]);
  if (items.empty()) {
    fail(ErrorKind::value, "there are no tensors to join");
  }
  const std::optional<Device> device = device_among(items);
  const NodePtr first = to_tensor(context, items.front(), {}, device);
  const std::size_t axis = to_axis(context, arguments[1], first->rank());
  const Shape across = drop_axes(first->shape(), AxisSet().set(axis));
  std::vector<NodePtr> parts;
  for (const Value& item : items) {
    context.poll();
    const NodePtr& part = parts.emplace_back(to_tensor(context, item, {}, device));
    if (part->rank() != first->rank() || drop_axes(part->shape(), AxisSet().set(axis)) != across) {
      fail(ErrorKind::shape, "cannot join shapes {} and {} along axis {}", to_string(first->shape()),
           to_string(part->shape()), axis);
    }
  }
  const DType dtype = joined_dtype(parts, optional_dtype(arguments[2]));
  for (NodePtr& part : parts) {
    part = make_cast(part, dtype);
  }
  return make_concatenate(parts, axis);
}

Value axes_of(Context& context, const Arguments& arguments) {
  const std::size_t rank = to_tensor(context, arguments[0])->rank();
  const AxisSet axes = to_axes(context, arguments[1], rank);
  std::vector<Value> numbers;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (axes[axis]) {
      numbers.emplace_back(static_cast<std::int64_t>(axis));
    }
  }
  return make_tuple(context.budget(), std::move(numbers));
}

Value several(Context& context, const Arguments& arguments) {
  const Shape integers = to_integers(context, arguments[0], to_text(arguments[1], "what"));
  return make_tuple(context.budget(), {integers.begin(), integers.end()});
}

constexpr auto builtins = std::to_array<Builtin>({
    {"reshape", "x, shape", "The same elements under another shape, in which one extent may be -1.", reshape,
     "reshape([1, 2, 3, 4], (2, -1))  # [[1, 2], [3, 4]]"},
    {"_reshape", "x, *shape", "The method.", reshape_method},
    {"_join", "arrays, axis, dtype=None", "The tensors end to end, in that dtype or else their common one.",
     join},
    {"_axes", "x, axis", "The axes of x that an argument names, counted from 0 and in order.", axes_of},
    {"_several", "integers, what", "An integer, or a tuple or vector of them, as a tuple of plain ones.",
     several},
    {"ravel", "x", "The elements as a vector, in C order.", ravel, "ravel([[1, 2], [3, 4]])  # [1, 2, 3, 4]"},
    {"flatten", "x", "The elements as a vector, in C order.", ravel,
     "flatten([[1, 2], [3, 4]].T)  # [1, 3, 2, 4]"},
    {"transpose", "x, axes=None", "x with its axes in that order, or else reversed.", transpose,
     "transpose([[1, 2], [3, 4]])  # [[1, 3], [2, 4]]"},
    {"_transpose", "x, *axes", "The method.", transpose_method},
    {"swapaxes", "x, axis1, axis2", "x with two axes exchanged.", swapaxes,
     "swapaxes([[1, 2]], 0, 1)  # [[1], [2]]"},
    {"moveaxis", "x, source, destination", "x with axes moved to new positions.", moveaxis,
     "moveaxis(zeros((2, 3, 4)), 0, -1).shape  # (3, 4, 2)"},
    {"squeeze", "x, axis=None", "x without those axes of size 1, or without all such.", squeeze,
     "squeeze([[1], [2]])  # [1, 2]"},
    {"expand_dims", "x, axis", "x with new axes of size 1 at those positions.", expand_dims,
     "expand_dims([1, 2], 1)  # [[1], [2]]"},
    {"broadcast_to", "x, shape", "x repeated to fill the shape, by the rules of broadcasting.", broadcast_to,
     "broadcast_to([1, 2], (2, 2))  # [[1, 2], [1, 2]]"},
});

}  // namespace

std::span<const Builtin> shape_builtins() {
  return builtins;
}

}  // namespace ricci::core
