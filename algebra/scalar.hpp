#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstring>
#include <limits>

#include "algebra/dtype.hpp"

namespace ricci::core {

/// The cast between element types: C's, except that a float saturates as an integer and NaN becomes 0.
/// A complex number loses its imaginary part, unless it becomes a bool.
template <class To, class From>
constexpr To convert(From value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else if constexpr (HalfElement<From>) {
    return convert<To>(value.widened());
  } else if constexpr (std::same_as<To, bool>) {
    return value != From{};
  } else if constexpr (ComplexElement<To>) {
    using Part = typename To::value_type;
    return To(static_cast<Part>(std::real(value)), static_cast<Part>(std::imag(value)));
  } else if constexpr (ComplexElement<From>) {
    return convert<To>(value.real());
  } else if constexpr (HalfElement<To> && (std::same_as<From, float> || sizeof(From) < sizeof(float))) {
    return To::nearest(static_cast<float>(value));
  } else if constexpr (HalfElement<To>) {
    return To::nearest(round_to_odd(static_cast<double>(value)));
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
    Scalar scalar;
    scalar.dtype_ = dtype_of<T>();
    std::memcpy(scalar.bytes_.data(), &value, sizeof(T));
    return scalar;
  }

  static Scalar read(DType dtype, const void* element);
  void write(void* element) const;

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const std::byte* data() const { return bytes_.data(); }

  /// Converted to an element type.
  template <class To>
  [[nodiscard]] To as() const {
    std::array<std::byte, sizeof(To)> bytes{};
    std::memcpy(bytes.data(), cast(dtype_of<To>()).data(), sizeof(To));
    return std::bit_cast<To>(bytes);
  }

  [[nodiscard]] Scalar cast(DType dtype) const { return dtype == dtype_ ? *this : converted(dtype); }

  bool operator==(const Scalar&) const = default;

 private:
  [[nodiscard]] Scalar converted(DType dtype) const;

  alignas(double) std::array<std::byte, sizeof(std::complex<double>)> bytes_{};
  DType dtype_ = DType::bool_;
};

}  // namespace ricci::core
