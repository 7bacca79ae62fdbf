#include "algebra/op.hpp"

#include "algebra/error.hpp"

namespace ricci::core {
namespace {

consteval bool rows_are_in_order() {
  for (std::size_t index = 0; index < op_table.size(); ++index) {
    if (op_table[index].op != static_cast<Op>(index)) {
      return false;
    }
  }
  return true;
}
static_assert(rows_are_in_order());

}  // namespace

DType compute_dtype(Op op, DType common) {
  const TypeRule rule = info(op).rule;
  if (is_defined_on(op, common) || rule == TypeRule::rounding) {
    return common;
  }
  if (rule == TypeRule::floating || rule == TypeRule::predicate) {
    return promote_to_kind(common, DTypeKind::floating);
  }
  if (rule == TypeRule::quotient) {
    return DType::float64;
  }
  if (common != DType::bool_) {
    fail(ErrorKind::type, "{} takes integers or bools, not {}", info(op).name, info(common).name);
  }
  if (rule == TypeRule::number) {
    fail(ErrorKind::type, "{} does not take bool tensors: use ~ or !=, or cast with int64(x)", info(op).name);
  }
  return promote_to_kind(common, DTypeKind::signed_integer);
}

}  // namespace ricci::core
