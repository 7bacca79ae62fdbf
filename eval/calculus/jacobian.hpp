#pragma once

#include "eval/calculus/sweep.hpp"

namespace ricci::core {

/// For each output and then each input, the derivative of shape `output.shape + input.shape`, in the input's
/// dtype. All are real. It takes whichever mode needs fewer passes, and makes those passes as one batch.
std::vector<std::vector<NodePtr>> jacobians(Context& context, const Dependence& of);

/// The tensor with its first `count` axes moved to the end.
NodePtr rotated(const NodePtr& tensor, std::size_t count);

}  // namespace ricci::core
