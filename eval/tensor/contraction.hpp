#pragma once

#include <span>

#include "eval/context.hpp"
#include "eval/plan/labels.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

class Semiring;

/// Fails with a limit error if that is too many operands for one contraction.
void require_contractible(std::size_t operands);

/// Einstein's summation: the product of the operands, whose axes have those labels, summed over the labels
/// that `result` lacks. Dtypes are promoted, and halves accumulate in float32.
///
/// Labels are small numbers, and each of the result's is some operand's. One that an operand repeats takes
/// its diagonal. The axes that share a label must have one extent, or else 1, which is broadcast: callers
/// check that, since only they can name the axes. With a semiring, the operands have its dtype.
NodePtr contract(Context& context, std::span<const NodePtr> operands, std::span<const Labels> labels,
                 const Labels& result, const Semiring* semiring = nullptr);

}  // namespace ricci::core
