#pragma once

#include "eval/plan/factor.hpp"

namespace ricci::core {

/// While a contraction is lowered, every axis of extent 1 has this label, and `extents` has an entry for it.
inline constexpr Label unit_label = 0;

/// The product of two factors, summed over the labels that both have and `kept` lacks: a MatMul that reads
/// them as they lie if it can, or else whichever is cheaper of copying and a fused multiply and sum. The
/// axes are in the order of `kept` where that costs little.
Factor multiply_pair(const Factor& left, const Factor& right, const Labels& kept, const Shape& extents);

}  // namespace ricci::core
