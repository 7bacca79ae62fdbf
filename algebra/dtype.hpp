#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ricci/dtype.hpp"

namespace ricci::core {

/// NumPy's kinds, in the order in which one absorbs another.
enum class DTypeKind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating };

struct DTypeInfo {
  std::string_view name;
  DTypeKind kind;
  std::size_t size;
};

// A dtype is its enumerator, its element type and its row, all in the same order: by kind, then by size.
// Promotion, casts and the back ends' loops are derived from these.
using ElementTypes = std::tuple<bool, std::int64_t, float, double>;
inline constexpr std::size_t dtype_count = std::tuple_size_v<ElementTypes>;
inline constexpr std::array<DTypeInfo, dtype_count> dtype_table{{
    {"bool", DTypeKind::boolean, 1},
    {"int64", DTypeKind::signed_integer, 8},
    {"float32", DTypeKind::floating, 4},
    {"float64", DTypeKind::floating, 8},
}};

constexpr const DTypeInfo& info(DType dtype) {
  return dtype_table[static_cast<std::size_t>(dtype)];
}

constexpr bool is_floating(DType dtype) {
  return info(dtype).kind == DTypeKind::floating;
}

constexpr bool is_integer(DType dtype) {
  return info(dtype).kind == DTypeKind::signed_integer || info(dtype).kind == DTypeKind::unsigned_integer;
}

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

std::optional<DType> dtype_named(std::string_view name);

/// NumPy's `promote_types`.
DType promote(DType left, DType right);

/// The smallest dtype of `kind` that `dtype` promotes to.
DType promote_to_kind(DType dtype, DTypeKind kind);

/// NumPy's `can_cast(from, to, "same_kind")`.
constexpr bool casts_within_kind(DType from, DType to) {
  return info(from).kind <= info(to).kind;
}

}  // namespace ricci::core
