#pragma once

#include <functional>
#include <string_view>

#include "algebra/real_program.hpp"
#include "eval/calculus/unknowns.hpp"
#include "eval/value.hpp"

// From a formula to a RealProgram. Errors start with `caller`.
namespace ricci::core {

/// The formula in element-wise operations on scalars, with each float as the fraction that it exactly is.
/// `value_of` gives what stands for an element of a symbol: such a graph, or a Symbol of rank 0.
NodePtr in_exact_scalars(Context& context, const Value& formula, std::string_view caller,
                         const std::function<NodePtr(const Unknown&)>& value_of);

/// As it is printed: `x`, or `A[0, 1]`.
std::string name_of(const Unknown& unknown);

/// Of what `in_exact_scalars` gave.
RealProgram real_program(Context& context, const NodePtr& scalars, std::string_view caller);

}  // namespace ricci::core
