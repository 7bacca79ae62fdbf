#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

// Plain integers of any size, where a bool counts as one. Results past max_integer_bits are limit errors.

/// -1, 0 or 1.
int integer_sign(const Value& integer);

/// The bits of the magnitude.
std::size_t integer_bits(const Value& integer);

/// The nearest int64.
std::int64_t saturated_integer(const Value& integer);

/// `integer / 2^shift`, rounded to nearest; infinite if it is too large.
double integer_as_double(const Value& integer, std::int64_t shift = 0);

/// `integer` is from 0 to 2^64 - 1.
std::uint64_t integer_as_word(const Value& integer);
Value integer_from_word(std::uint64_t word);

/// Rounds towards zero. Fails if `real` is not finite.
Value integer_from_double(const BudgetPtr& budget, double real);

/// `digits` are all valid in `base`, which is from 2 to 36.
Value integer_from_digits(const BudgetPtr& budget, std::string_view digits, int base, bool negative = false);

/// The magnitude's digits, in lower case.
std::string integer_digits(Context& context, const Value& integer, int base = 10);

std::strong_ordering compare_integers(const Value& left, const Value& right);

/// Exact: neither is rounded.
std::partial_ordering compare_integer_with_real(const Value& integer, double real);

/// An arithmetic or bit operator other than `@`. A divisor is not zero; an exponent or shift is not negative.
Value integer_operator(Context& context, Operator op, const Value& left, const Value& right);

}  // namespace ricci::core
