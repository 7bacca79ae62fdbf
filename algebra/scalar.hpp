#pragma once

#include <array>
#include <concepts>
#include <cstring>
#include <limits>

#include "algebra/dtype.hpp"

namespace ricci::core {

/// The cast between element types: C's, except that a float saturates as an integer and NaN becomes 0.
template <class To, class From>
constexpr To convert(From value) {
  if constexpr (std::same_as<To, bool>) {
    return value != From{};
  } else if constexpr (std::floating_point<From> && std::integral<To>) {
    using Limits = std::numeric_limits<To>;
    if (value >= static_cast<From>(Limits::max())) {
      return Limits::max();
    }
    if (value <= static_cast<From>(Limits::min())) {
      return Limits::min();
    }
    return value == value ? static_cast<To>(value) : To{};  // NOLINT(misc-redundant-expression): NaN
  } else {
    return static_cast<To>(value);
  }
}

/// One element of any dtype. Equality compares bits.
class Scalar {
 public:
  Scalar() = default;

  template <class T>
  static Scalar of(T value) {
    return read(dtype_of<T>(), &value);
  }

  static Scalar read(DType dtype, const void* element) {
    Scalar scalar;
    scalar.dtype_ = dtype;
    visit_dtype(dtype, [&]<class T>(T) { std::memcpy(scalar.bytes_.data(), element, sizeof(T)); });
    return scalar;
  }

  void write(void* element) const {
    visit_dtype(dtype_, [&]<class T>(T) { std::memcpy(element, bytes_.data(), sizeof(T)); });
  }

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const std::byte* data() const { return bytes_.data(); }

  template <class To>
  [[nodiscard]] To as() const {
    return visit_dtype(dtype_, [&]<class From>(From value) {
      std::memcpy(&value, bytes_.data(), sizeof(From));
      return convert<To>(value);
    });
  }

  [[nodiscard]] Scalar cast(DType dtype) const {
    return visit_dtype(dtype, [&]<class To>(To) { return of(as<To>()); });
  }

  bool operator==(const Scalar&) const = default;

 private:
  alignas(double) std::array<std::byte, sizeof(double)> bytes_{};
  DType dtype_ = DType::bool_;
};

}  // namespace ricci::core
