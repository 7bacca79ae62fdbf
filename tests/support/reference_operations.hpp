#pragma once

#include "tests/support/reference_algebra.hpp"

namespace ricci::test {

/// The element of `dtype` that a cast of `value` gives.
Element reference_cast(Element value, DType dtype);

/// `op` on elements of `dtype`, as NumPy defines it. Unused operands are ignored.
Element reference_map(core::Op op, DType dtype, Element x, Element y, Element z);

/// Whether every back end must give the reference's very bits for floats, and not just come close.
bool is_exact(core::Op op);

}  // namespace ricci::test
