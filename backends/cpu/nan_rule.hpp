#pragma once

#include "algebra/kernel.hpp"

namespace ricci::core::cpu {

/// Where two NaNs meet, IEEE 754 lets either win, and compilers swap operands and move signs. So that both
/// tiers give the same bits, a NaN that has been through arithmetic is stored as the plain quiet one.
struct NanRule {
  /// `is_folded` if its values are reduced, along more than one point.
  NanRule(const KernelBody& body, bool is_folded);

  bool settles_output = false;

  /// Whether the body reads such a NaN's sign. Only one tier may then run it.
  bool is_observed = false;
};

}  // namespace ricci::core::cpu
