#pragma once

#include <optional>
#include <span>

#include "algebra/op.hpp"
#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

inline constexpr std::size_t max_integer_bits = 1'000'000;

// Arithmetic on plain numbers: Python's, except that float arithmetic is IEEE and never fails.

Value number_operator(Context& context, Operator op, const Value& operand);
Value number_operator(Context& context, Operator op, const Value& left, const Value& right);

/// An element-wise function of plain numbers where int64 and float64 will not do: those that keep integers
/// exact at any size (`abs`, `sign`, `floor`, `power`, `mod`, `minimum`, `bitwise_xor`, …), the logarithms of
/// integers past float64, and any of complex numbers. Nothing for the rest, which the CPU algebra computes.
std::optional<Value> exact_function(Context& context, Op op, std::span<const Value> operands);

/// `round` of a plain integer: exact, with halves to even.
Value round_integer(Context& context, const Value& integer, std::int64_t decimals);

}  // namespace ricci::core
