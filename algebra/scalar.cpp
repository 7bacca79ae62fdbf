#include "algebra/scalar.hpp"

namespace ricci::core {

Scalar Scalar::read(DType dtype, const void* element) {
  Scalar scalar;
  scalar.dtype_ = dtype;
  visit_size(dtype, [&]<class T>(T) { std::memcpy(scalar.bytes_.data(), element, sizeof(T)); });
  return scalar;
}

void Scalar::write(void* element) const {
  visit_size(dtype_, [&]<class T>(T) { std::memcpy(element, bytes_.data(), sizeof(T)); });
}

Scalar Scalar::converted(DType dtype) const {
  return visit_dtype(dtype_, [&]<class From>(From value) {
    std::memcpy(static_cast<void*>(&value), bytes_.data(), sizeof(From));
    return visit_dtype(dtype, [&]<class To>(To) { return of(convert<To>(value)); });
  });
}

}  // namespace ricci::core
