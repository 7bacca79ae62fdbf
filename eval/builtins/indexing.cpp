#include "eval/tensor/indexing.hpp"

#include "eval/builtins/parameters.hpp"
#include "eval/containers.hpp"
#include "eval/tensor/mask.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

Value nonzero_indices(Context& context, const Arguments& arguments) {
  return nonzero_tuple(context, arguments[0]);
}

/// The dtype in which `values` are combined with elements of `target`, before the result is cast back.
DType combining_dtype(Op op, DType target, const Value& values) {
  const DType given = values.is_number() ? dtype_of_number(values) : values.as<NodePtr>()->dtype();
  if (is_inexact(given) && !casts_within_kind(given, target)) {
    fail(ErrorKind::type, "{}_at cannot store {} in a tensor of {}: cast one of them", info(op).name,
         info(given).name, info(target).name);
  }
  if (is_complex(target) && op != Op::add) {
    fail(ErrorKind::type, "{}_at: complex numbers have no order; use their real parts or abs", info(op).name);
  }
  const DType common = promote(target, given);
  const bool is_weak = values.is_number() && target != DType::bool_;
  if (!is_weak && op != Op::add && is_inexact(common) != is_inexact(target)) {
    fail(ErrorKind::type, "{}_at: no integer dtype holds both {} and {}: cast one of them", info(op).name,
         info(given).name, info(target).name);
  }
  return is_weak || is_inexact(common) != is_inexact(target) ? target : common;
}

template <Op op>
Value combined_at(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  const Value values =
      arguments[2].is_number() ? arguments[2] : to_tensor(context, arguments[2], {}, x->device());
  const DType dtype = combining_dtype(op, x->dtype(), values);
  return make_cast(combine_at(context, op, make_cast(x, dtype), arguments[1],
                              to_tensor(context, values, dtype, x->device())),
                   x->dtype());
}

Value take(Context& context, const Arguments& arguments) {
  NodePtr x = to_tensor(context, arguments[0]);
  if (!arguments.has(2) || x->rank() == 0) {
    x = make_reshape(x, {x->size()});
  }
  const std::size_t axis = arguments.has(2) ? to_axis(context, arguments[2], x->rank()) : 0;
  const NodePtr indices = to_tensor(context, arguments[1], {}, x->device());
  std::vector<Value> subscript(axis, std::make_shared<const Slice>());
  subscript.emplace_back(indices->dtype() == DType::bool_ ? make_cast(indices, DType::int64) : indices);
  return index_tensor(context, x, make_tuple(context.budget(), std::move(subscript)));
}

Value positions_repeated(Context& context, const Arguments& arguments) {
  const NodePtr counts = to_tensor(context, arguments[0]);
  const NodePtr total = reduce(Op::add, make_cast(counts, DType::float64), all_axes(1));
  element_count(
      {convert<std::int64_t>(item(context, total).as<double>())});  // Refuses a sum that could overflow.
  return repeated_positions(context, make_cast(counts, DType::int64));
}

constexpr auto builtins = std::to_array<Builtin>({
    {"nonzero", "x",
     "The indices of the elements that are not zero, in C order: a tuple of one vector for each axis.",
     nonzero_indices, "nonzero([0, 7, 0, 2])[0]  # [1, 3]"},
    {"take", "x, indices, axis=None",
     "The entries of x at those indices along an axis; with axis=None, of all its elements in C order.", take,
     "take([[1, 2], [3, 4]], [1, 1], axis=1)  # [[2, 2], [4, 4]]"},
    {"add_at", "x, index, values",
     "x with the values added to x[index]. An element that is picked several times gets each of its values.",
     combined_at<Op::add>, "add_at([0, 0, 0], [0, 2, 0], [1, 2, 3])  # [4, 0, 2]"},
    {"minimum_at", "x, index, values", "x with each element of x[index] lowered to the least of its values.",
     combined_at<Op::minimum>, "minimum_at([5, 5, 5], [0, 2, 0], [1, 9, 3])  # [1, 5, 5]"},
    {"maximum_at", "x, index, values",
     "x with each element of x[index] raised to the greatest of its values.", combined_at<Op::maximum>,
     "maximum_at([2, 2, 2], [0, 2, 0], [4, 1, 3])  # [4, 2, 2]"},
    {"_repeated_positions", "counts", "Each position of the vector, as many times as it says.",
     positions_repeated},
});

}  // namespace

std::span<const Builtin> indexing_builtins() {
  return builtins;
}

}  // namespace ricci::core
