#pragma once

#include "eval/notation/varying.hpp"

// A plain integer never wraps, but those computed from indices are held in int64. Bounds on their sizes clear
// most operations at once, and only the rest are checked element by element.
namespace ricci::core::notation {

using Bounds = boost::container::small_vector<double, max_arity>;

/// A bound on the size of an integer result, from those on its operands. Without `op`, of a function.
double bound_after(std::optional<Operator> op, const Bounds& operands);

/// Fails if any element of `left op right` is outside int64. One of the two is a tensor.
void refuse_overflow(Context& context, Operator op, const Value& left, const Value& right);

}  // namespace ricci::core::notation
