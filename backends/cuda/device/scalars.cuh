// The operations on one element that need more than an expression, as algebra/scalar_ops.hpp defines them.
// NVRTC has no standard library, and gives the maths functions without a header.

template <class T>
constexpr bool is_float = T(0.5) != T(0) && T(0.5) != T(1);

template <class T>
__device__ inline T from_bits(long long word) {
  T value;
  memcpy(&value, &word, sizeof(T));
  return value;
}

template <class T>
__device__ inline T highest() {
  if constexpr (is_float<T>) {
    return T(from_bits<double>(0x7ff0000000000000));
  } else {
    return T(~0ULL >> (64 - 8 * sizeof(T) + (T(-1) < T(0) ? 1 : 0)));
  }
}

template <class T>
__device__ inline T lowest() {
  if constexpr (is_float<T>) {
    return -highest<T>();
  } else {
    return T(-1) < T(0) ? T(-1 - highest<T>()) : T(0);
  }
}

/// Integers are computed with as unsigned, so that they wrap.
template <class T>
__device__ inline auto wrapping(T x) {
  if constexpr (is_float<T>) {
    return x;
  } else {
    return (unsigned long long)x;
  }
}

template <class To, class From>
__device__ inline To convert(From x) {
  constexpr bool to_bool = To(2) == To(1);
  if constexpr (is_float<From> && !is_float<To> && !to_bool) {
    if (x >= From(highest<To>())) {
      return highest<To>();
    }
    if (x <= From(lowest<To>())) {
      return lowest<To>();
    }
    return x == x ? To(x) : To(0);
  } else {
    return To(x);
  }
}

template <class T>
__device__ inline T absolute(T x) {
  if constexpr (is_float<T>) {
    return fabs(x);
  } else {
    return x < T(0) ? T(-wrapping(x)) : x;
  }
}

template <class T>
__device__ inline T truncated_remainder(T x, T y) {
  if constexpr (is_float<T>) {
    return fmod(x, y);
  } else {
    return y == 0 || (y < 0 && y == T(-1)) ? T(0) : T(x % y);
  }
}

template <class T>
__device__ inline T floored_remainder(T x, T y) {
  const T rest = truncated_remainder(x, y);
  if (rest == 0) {
    return y < 0 ? -T(0) : T(0);
  }
  return (rest < 0) != (y < 0) ? rest + y : rest;
}

template <class T>
__device__ inline T floored_quotient(T x, T y) {
  const T rest = truncated_remainder(x, y);
  const T borrow = rest != 0 && (rest < 0) != (y < 0) ? 1 : 0;
  if constexpr (is_float<T>) {
    if (y == 0) {
      return x / y;
    }
    const T quotient = (x - rest) / y - borrow;
    if (quotient == 0) {
      return copysign(T(0), x / y);
    }
    const T whole = floor(quotient);
    return quotient - whole > T(0.5) ? whole + 1 : whole;
  } else {
    if (y == 0) {
      return 0;
    }
    return y < 0 && y == T(-1) ? T(-wrapping(x)) : T(x / y - borrow);
  }
}

template <class T>
__device__ inline T power(T base, T exponent) {
  if constexpr (is_float<T>) {
    return pow(base, exponent);
  } else {
    auto result = wrapping(T(1));
    for (auto factor = wrapping(base); exponent > 0; exponent /= 2, factor *= factor) {
      result *= exponent % 2 != 0 ? factor : 1;
    }
    return T(result);
  }
}
