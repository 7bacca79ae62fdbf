#pragma once

#include "tests/support/reference_algebra.hpp"

namespace ricci::test {

/// Of a complex element, the real part: the reference knows complex tensors only where they are real.
template <class T>
Element to_element(T element) {
  return core::convert<Element>(element);
}

/// The T that is exactly `value`.
template <class T>
T narrowed(Element value) {
  if constexpr (core::HalfElement<T> || core::ComplexElement<T>) {
    return core::convert<T>(static_cast<double>(value));
  } else {
    return static_cast<T>(value);
  }
}

Element to_element(const core::Scalar& scalar);

/// The distance from `value` to the next float of `dtype` away from zero, were there no overflow.
Element last_place(Element value, DType dtype);

/// An integer as `dtype` holds it, modulo its range.
Element reference_wrap(Element integer, DType dtype);

/// The element of `dtype` that a cast of `value` gives.
Element reference_cast(Element value, DType dtype);

/// `op` on elements of `dtype`, as NumPy defines it. Unused operands are ignored.
Element reference_map(core::Op op, DType dtype, Element x, Element y, Element z);

/// Whether every back end must give the reference's very bits for floats, and not just come close.
bool is_exact(core::Op op);

}  // namespace ricci::test
