#include "backends/cpu/product_tile.hpp"

#include <cstring>
#include <limits>

#include "backends/cpu/avx2.hpp"

namespace ricci::core::cpu {
namespace {

template <class T>
struct Lanes {
  using Vector [[gnu::vector_size(avx2_bytes)]] = T;
};

/// So that integers wrap.
template <class T>
using Wrapping =
    typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

template <Op op, class T, class Vector>
[[gnu::always_inline]] RICCI_AVX2 inline Vector combined(Vector x, Vector y) {
  using Ring = typename Lanes<Wrapping<T>>::Vector;
#ifdef __x86_64__  // g++ would compare and blend.
  if constexpr (std::same_as<T, float> && (op == Op::minimum || op == Op::maximum)) {
    return op == Op::minimum ? __builtin_ia32_minps256(x, y) : __builtin_ia32_maxps256(x, y);
  } else if constexpr (std::same_as<T, double> && (op == Op::minimum || op == Op::maximum)) {
    return op == Op::minimum ? __builtin_ia32_minpd256(x, y) : __builtin_ia32_maxpd256(x, y);
  }
#endif
  if constexpr (op == Op::minimum) {
    return x < y ? x : y;
  } else if constexpr (op == Op::maximum) {
    return x > y ? x : y;
  } else if constexpr (op == Op::add) {
    return reinterpret_cast<Vector>(reinterpret_cast<Ring>(x) + reinterpret_cast<Ring>(y));
  } else {
    return reinterpret_cast<Vector>(reinterpret_cast<Ring>(x) * reinterpret_cast<Ring>(y));
  }
}

template <Op op, class T>
constexpr T identity() {
  using Limits = std::numeric_limits<T>;
  if constexpr (op == Op::minimum) {
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  } else if constexpr (op == Op::maximum) {
    return Limits::has_infinity ? -Limits::infinity() : Limits::min();
  } else {
    return 0;
  }
}

/// Subtracting zero keeps the sign of a zero, and so costs nothing.
template <class T>
[[gnu::always_inline]] RICCI_AVX2 inline auto broadcast(T element) {
  return element - typename Lanes<T>::Vector{};
}

template <class Vector>
[[gnu::always_inline]] RICCI_AVX2 inline Vector load(const std::byte* place) {
  Vector vector;
  std::memcpy(&vector, place, sizeof vector);
  return vector;
}

template <Op add, Op multiply, class T>
RICCI_AVX2 void tile_product(const ProductTile& tile) {
  using Vector = typename Lanes<T>::Vector;
  constexpr std::int64_t rows = ProductTile::rows;
  Vector totals[rows][2];  // NOLINT(*-c-arrays): std::array would drop the attributes.
#pragma GCC unroll 6
  for (std::int64_t row = 0; row < rows; ++row) {
    totals[row][0] = totals[row][1] = broadcast(identity<add, T>());
    __builtin_prefetch(tile.out + row * tile.out_pitch);
  }
  const std::byte* panel = tile.panel;
#pragma GCC unroll 2
  for (std::int64_t step = 0; step < tile.depth; ++step, panel += ProductTile::row_bytes) {
    const auto low = load<Vector>(panel);
    const auto high = load<Vector>(panel + avx2_bytes);
#pragma GCC unroll 6
    for (std::int64_t row = 0; row < rows; ++row) {
      const Vector left = broadcast(reinterpret_cast<const T*>(tile.left[row])[step]);
      totals[row][0] = combined<add, T>(totals[row][0], combined<multiply, T>(left, low));
      totals[row][1] = combined<add, T>(totals[row][1], combined<multiply, T>(left, high));
    }
  }
  std::byte* const out = tile.out;
  const std::int64_t pitch = tile.out_pitch;
  const bool is_fresh = tile.is_fresh;
#pragma GCC unroll 12
  for (std::int64_t part = 0; part < 2 * rows; ++part) {
    std::byte* place = out + part / 2 * pitch + part % 2 * avx2_bytes;
    const Vector more = totals[part / 2][part % 2];
    const Vector total = is_fresh ? more : combined<add, T>(load<Vector>(place), more);
    std::memcpy(place, &total, sizeof total);
  }
}

struct Row {
  Op add;
  Op multiply;
  TileProduct product;
};

template <class T, Op add, Op multiply>
constexpr Row row{add, multiply, tile_product<add, multiply, T>};

template <class T>
TileProduct find_for(Op add, Op multiply) {
  if constexpr (std::integral<T>) {
    if (add == Op::add && multiply == Op::multiply) {
      return tile_product<Op::add, Op::multiply, T>;
    }
  }
  for (const Row& one :
       {row<T, Op::minimum, Op::add>, row<T, Op::maximum, Op::add>, row<T, Op::maximum, Op::multiply>,
        row<T, Op::maximum, Op::minimum>, row<T, Op::minimum, Op::maximum>}) {
    if (one.add == add && one.multiply == multiply) {
      return one.product;
    }
  }
  return nullptr;
}

}  // namespace

TileProduct find_tile_product(Op add, Op multiply, DType dtype) {
  if (!has_avx2()) {
    return nullptr;
  }
  switch (dtype) {
    case DType::float32:
      return find_for<float>(add, multiply);
    case DType::float64:
      return find_for<double>(add, multiply);
    case DType::int32:
      return find_for<std::int32_t>(add, multiply);
    case DType::int64:
      return find_for<std::int64_t>(add, multiply);
    case DType::bool_: {
      const bool is_or = add == Op::add || add == Op::maximum;
      const bool is_and = multiply == Op::multiply || multiply == Op::minimum || multiply == Op::bitwise_and;
      return is_or && is_and ? tile_product<Op::maximum, Op::minimum, std::uint8_t> : nullptr;
    }
    default:
      return nullptr;
  }
}

}  // namespace ricci::core::cpu
