#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "algebra/half.hpp"
#include "ricci/dtype.hpp"

namespace ricci::core {

/// NumPy's kinds, in the order in which one absorbs another.
enum class DTypeKind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating, complex };

struct DTypeInfo {
  std::string_view name;
  DTypeKind kind;
  std::size_t size;
};

// A dtype is its enumerator, its element type and its row, all in the same order: by kind, then by size.
// Promotion, casts and the back ends' loops are derived from these.
using ElementTypes = std::tuple<bool, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t,
                                std::int16_t, std::int32_t, std::int64_t, Float16, BFloat16, float, double,
                                std::complex<float>, std::complex<double>>;
inline constexpr std::size_t dtype_count = std::tuple_size_v<ElementTypes>;
inline constexpr std::array<DTypeInfo, dtype_count> dtype_table{{
    {"bool", DTypeKind::boolean, 1},
    {"uint8", DTypeKind::unsigned_integer, 1},
    {"uint16", DTypeKind::unsigned_integer, 2},
    {"uint32", DTypeKind::unsigned_integer, 4},
    {"uint64", DTypeKind::unsigned_integer, 8},
    {"int8", DTypeKind::signed_integer, 1},
    {"int16", DTypeKind::signed_integer, 2},
    {"int32", DTypeKind::signed_integer, 4},
    {"int64", DTypeKind::signed_integer, 8},
    {"float16", DTypeKind::floating, 2},
    {"bfloat16", DTypeKind::floating, 2},
    {"float32", DTypeKind::floating, 4},
    {"float64", DTypeKind::floating, 8},
    {"complex64", DTypeKind::complex, 8},
    {"complex128", DTypeKind::complex, 16},
}};

constexpr const DTypeInfo& info(DType dtype) {
  return dtype_table[static_cast<std::size_t>(dtype)];
}

/// Real floats only.
constexpr bool is_floating(DType dtype) {
  return info(dtype).kind == DTypeKind::floating;
}

constexpr bool is_half(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16;
}

constexpr bool is_complex(DType dtype) {
  return info(dtype).kind == DTypeKind::complex;
}

constexpr bool is_inexact(DType dtype) {
  return is_floating(dtype) || is_complex(dtype);
}

/// The dtype in which arithmetic on `dtype` is done: float32 for the halves.
constexpr DType widened(DType dtype) {
  return is_half(dtype) ? DType::float32 : dtype;
}

/// The dtype of the real and imaginary parts.
constexpr DType real_dtype(DType dtype) {
  if (!is_complex(dtype)) {
    return dtype;
  }
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

/// The dtype of a sum or product: integers and bools take 64 bits.
constexpr DType total_dtype(DType dtype) {
  if (is_inexact(dtype)) {
    return dtype;
  }
  return info(dtype).kind == DTypeKind::unsigned_integer ? DType::uint64 : DType::int64;
}

constexpr bool is_integer(DType dtype) {
  return info(dtype).kind == DTypeKind::signed_integer || info(dtype).kind == DTypeKind::unsigned_integer;
}

template <class T>
concept HalfElement = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

template <class T>
concept ComplexElement = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <class T, std::size_t index = 0>
consteval DType dtype_of() {
  if constexpr (std::is_same_v<T, std::tuple_element_t<index, ElementTypes>>) {
    return static_cast<DType>(index);
  } else {
    return dtype_of<T, index + 1>();
  }
}

/// Calls `visitor(T{})` for the element type T of `dtype`.
template <std::size_t index = 0, class Visitor>
constexpr decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  if constexpr (index + 1 < dtype_count) {
    if (static_cast<std::size_t>(dtype) != index) {
      return visit_dtype<index + 1>(dtype, std::forward<Visitor>(visitor));
    }
  }
  return std::forward<Visitor>(visitor)(std::tuple_element_t<index, ElementTypes>{});
}

/// Calls `visitor(T{})` for a type T of the size of `dtype`'s elements: for code that only moves them.
template <class Visitor>
constexpr decltype(auto) visit_size(DType dtype, Visitor&& visitor) {
  switch (info(dtype).size) {
    case 1:
      return visitor(std::uint8_t{});
    case 2:
      return visitor(std::uint16_t{});
    case 4:
      return visitor(std::uint32_t{});
    case 8:
      return visitor(std::uint64_t{});
    default:
      return visitor(std::array<std::uint64_t, 2>{});
  }
}

std::optional<DType> dtype_named(std::string_view name);

/// NumPy's `promote_types`. bfloat16 holds what float16 does, and the two meet in float32.
DType promote(DType left, DType right);

/// The smallest dtype of `kind` that `dtype` promotes to.
DType promote_to_kind(DType dtype, DTypeKind kind);

/// NumPy's `can_cast(from, to, "same_kind")`.
constexpr bool casts_within_kind(DType from, DType to) {
  return info(from).kind <= info(to).kind;
}

}  // namespace ricci::core
