// The built-ins that sum products.
#include <numeric>

#include "eval/access.hpp"
#include "eval/builtins/algebras.hpp"
#include "eval/builtins/parameters.hpp"
#include "eval/convert.hpp"
#include "eval/tensor/einsum.hpp"
#include "eval/tensor/product.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

Value matrix_product(Context& context, const Arguments& arguments) {
  Operands tensors = to_tensors(context, std::array{arguments[0], arguments[1]});
  const auto semiring = to_semiring(context, arguments[2], tensors);
  return matmul(context, tensors[0], tensors[1], semiring.get());
}

Value dot_product(Context& context, const Arguments& arguments) {
  const Operands tensors = to_tensors(context, std::array{arguments[0], arguments[1]});
  return dot(context, tensors[0], tensors[1]);
}

Value tensor_dot(Context& context, const Arguments& arguments) {
  const Operands tensors = to_tensors(context, std::array{arguments[0], arguments[1]});
  const NodePtr& left = tensors[0];
  const NodePtr& right = tensors[1];
  const Value& axes = arguments[2];
  if (axes.is<TuplePtr>() || (axes.is<NodePtr>() && axes.as<NodePtr>()->rank() > 0)) {
    if (length_of(axes) != 2) {
      fail(ErrorKind::value, "tensordot: axes is a number, or a pair of the axes of a and those of b");
    }
    const std::vector<Value> pair = items_of(context, axes);
    return tensordot(context, left, right, to_axis_list(context, pair[0], left->rank()),
                     to_axis_list(context, pair[1], right->rank()));
  }
  const std::int64_t count = arguments.has(2) ? to_integer(context, axes, "axes") : 2;
  if (count < 0 || count > static_cast<std::int64_t>(std::min(left->rank(), right->rank()))) {
    fail(ErrorKind::shape, "tensordot: cannot sum over {} axes of shapes {} and {}", count,
         to_string(left->shape()), to_string(right->shape()));
  }
  Shape last(count);
  Shape first(count);
  std::iota(last.begin(), last.end(), std::ssize(left->shape()) - count);
  std::iota(first.begin(), first.end(), 0);
  return tensordot(context, left, right, last, first);
}

Subscripts::Term numbered_term(Context& context, const Value& numbers) {
  if (!numbers.is<TuplePtr>() && !numbers.is<NodePtr>() && !numbers.is<RangePtr>()) {
    fail(ErrorKind::type,
         "einsum takes subscripts as a string before the operands, or as numbers after each, not {}",
         describe(numbers));
  }
  if (length_of(numbers) > std::int64_t{max_rank} + 1) {
    fail(ErrorKind::shape, "einsum: a tensor has at most {} axes", max_rank);
  }
  Subscripts::Term term;
  for (const Value& item : items_of(context, numbers)) {
    if (item.is<Ellipsis>()) {
      term.add_ellipsis();
      continue;
    }
    const std::int64_t number = to_integer(context, item, "a subscript of einsum");
    if (number < 0 || number >= Subscripts::letter_count) {
      fail(ErrorKind::value, "einsum: a subscript is from 0 to {}, not {}", Subscripts::letter_count - 1,
           number);
    }
    term.letters.push_back(static_cast<Label>(number));
  }
  return term;
}

Value einstein_sum(Context& context, const Arguments& arguments) {
  const std::span<const Value> given = arguments.more_positional();
  if (given.size() < 2) {
    fail(ErrorKind::type, "einsum takes subscripts and operands, as in einsum(\"ij,jk->ik\", a, b)");
  }
  Subscripts subscripts;
  std::vector<Value> values;
  if (given.front().is<StringPtr>()) {
    subscripts = Subscripts::parse(to_text(given.front(), "the subscripts"));
    values.assign(given.begin() + 1, given.end());
  } else {
    for (std::size_t index = 0; index + 1 < given.size(); index += 2) {
      values.push_back(given[index]);
      subscripts.operands.push_back(numbered_term(context, given[index + 1]));
    }
    if (given.size() % 2 != 0) {
      subscripts.result = numbered_term(context, given.back());
    }
  }
  Operands tensors = to_tensors(context, values);
  if (const std::optional<DType> dtype = optional_dtype(arguments[0])) {
    for (NodePtr& tensor : tensors) {
      if (promote(tensor->dtype(), *dtype) != *dtype) {
        fail(ErrorKind::type, "einsum: {} does not hold every {}: cast the operand first", info(*dtype).name,
             info(tensor->dtype()).name);
      }
      tensor = make_cast(tensor, *dtype);
    }
  }
  const auto semiring = to_semiring(context, arguments[1], tensors);
  return einsum(context, subscripts, {tensors.data(), tensors.size()}, semiring.get());
}

constexpr auto builtins = std::to_array<Builtin>({
    {"dot", "a, b", "The sum of products over the last axis of a and the last but one of b, or its only one.",
     dot_product, "dot([1, 2, 3], [4, 5, 6])  # 32"},
    {"tensordot", "a, b, axes=2",
     "The sum of products over that many last axes of a and first axes of b, or over a pair of lists of "
     "axes.",
     tensor_dot, "tensordot([[1, 2], [3, 4]], [1, 10], axes=(0, 0))  # [31, 42]"},
    {"_matmul", "a, b, prepared=None", "matmul, over what _prepared gave.", matrix_product},
    {"_einsum", "*subscripts_and_operands, dtype=None, prepared=None", "Likewise.", einstein_sum},
});

}  // namespace

std::span<const Builtin> contraction_builtins() {
  return builtins;
}

}  // namespace ricci::core
