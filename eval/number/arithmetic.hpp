#pragma once

#include <compare>

#include "eval/value.hpp"

namespace ricci::core {

/// Whether `op` is one of `<` `<=` `>` `>=`.
constexpr bool is_ordering(Operator op) {
  return op == Operator::less || op == Operator::less_equal || op == Operator::greater ||
         op == Operator::greater_equal;
}

constexpr bool is_equality(Operator op) {
  return op == Operator::equal || op == Operator::not_equal;
}

/// What an ordering or equality operator says of operands in that order.
constexpr bool order_satisfies(std::partial_ordering order, Operator op) {
  switch (op) {
    case Operator::less:
      return std::is_lt(order);
    case Operator::less_equal:
      return std::is_lteq(order);
    case Operator::greater:
      return std::is_gt(order);
    case Operator::greater_equal:
      return std::is_gteq(order);
    default:
      return std::is_eq(order) == (op == Operator::equal);
  }
}

Complex number_as_complex(const Value& number);

// Each fails, naming the operator and the kinds of its operands.
[[noreturn]] void refuse_operands(Operator op, const Value& operand);
[[noreturn]] void refuse_operands(Operator op, const Value& left, const Value& right);

}  // namespace ricci::core
