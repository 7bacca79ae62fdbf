#pragma once

#include <bit>
#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <variant>

#include "ricci/dtype.hpp"

namespace ricci {

template <class T>
concept ComplexNumber = std::same_as<T, std::complex<typename T::value_type>>;

/// An arithmetic type or a std::complex.
template <class T>
concept Numeric = std::is_arithmetic_v<T> || ComplexNumber<T>;

/// The dtype whose elements are stored as T is.
template <Numeric T>
inline constexpr DType dtype_for = [] {
  if constexpr (std::same_as<T, bool>) {
    return DType::bool_;
  } else if constexpr (std::integral<T>) {
    constexpr DType with_sign[]{DType::int8, DType::int16, DType::int32, DType::int64};
    constexpr DType without[]{DType::uint8, DType::uint16, DType::uint32, DType::uint64};
    return (std::is_signed_v<T> ? with_sign : without)[std::countr_zero(sizeof(T))];
  } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
    return std::same_as<T, float> ? DType::float32 : DType::float64;
  } else {
    static_assert(std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>,
                  "no dtype is stored as this type");
    return std::same_as<T, std::complex<float>> ? DType::complex64 : DType::complex128;
  }
}();

/// Any number of C++'s as a plain number of the language, which takes the dtype of the tensor that it meets.
class Number {
 public:
  using Variant = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

  template <Numeric T>
  Number(T number) : variant_(static_cast<Widened<T>>(number)) {}

  [[nodiscard]] const Variant& variant() const { return variant_; }

 private:
  template <class T>
  using Whole = std::conditional_t<std::same_as<T, bool>, bool,
                                   std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;
  template <class T>
  using Inexact = std::conditional_t<std::floating_point<T>, double, std::complex<double>>;
  template <class T>
  using Widened = std::conditional_t<std::integral<T>, Whole<T>, Inexact<T>>;

  Variant variant_;
};

}  // namespace ricci
