// The operations on one element that need more than an expression, as algebra/scalar_ops.hpp defines them.
// NVRTC has no standard library, and gives the maths functions without a header.

struct Float16 {
  unsigned short bits;
};

struct BFloat16 {
  unsigned short bits;
};

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T real;
  T imag;

  Complex() = default;
  __device__ explicit Complex(T x, T y = 0) : real(x), imag(y) {}

  __device__ Complex operator-() const { return Complex(-real, -imag); }
  __device__ Complex operator+(Complex z) const { return Complex(real + z.real, imag + z.imag); }
  __device__ Complex operator-(Complex z) const { return Complex(real - z.real, imag - z.imag); }
  __device__ Complex operator*(Complex z) const {
    return Complex(real * z.real - imag * z.imag, real * z.imag + imag * z.real);
  }
};

template <class T, class U>
constexpr bool is_same = false;
template <class T>
constexpr bool is_same<T, T> = true;

template <class T>
constexpr bool is_float = is_same<T, float> || is_same<T, double>;
template <class T>
constexpr bool is_half = is_same<T, Float16> || is_same<T, BFloat16>;
template <class T>
constexpr bool is_complex = is_same<T, Complex<float>> || is_same<T, Complex<double>>;

template <class T, class Bits>
__device__ inline T from_bits(Bits bits) {
  T value;
  memcpy(&value, &bits, sizeof(T));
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
  if constexpr (is_float<T> || is_complex<T>) {
    return x;
  } else if constexpr (sizeof(T) < 8) {
    return unsigned(x);
  } else {
    return (unsigned long long)x;
  }
}

// The halves' conversions are explained in algebra/half.hpp.
constexpr unsigned half_exponent_shift = (127 - 15) << 23;

__device__ inline float widened(Float16 half) {
  const unsigned size = half.bits & 0x7fff;
  const unsigned word = size < 0x400 ? from_bits<unsigned>(float(size) * 0x1p-24f)
                                     : (size << 13) + (size < 0x7c00 ? 1 : 2) * half_exponent_shift;
  return from_bits<float>((half.bits & 0x8000U) << 16 | word);
}

__device__ inline float widened(BFloat16 half) {
  return from_bits<float>(unsigned(half.bits) << 16);
}

template <class Half>
__device__ inline Half nearest_half(float x) {
  const unsigned word = from_bits<unsigned>(x);
  if constexpr (is_same<Half, BFloat16>) {
    return {(unsigned short)((x != x ? word | 0x400000 : word + 0x7fff + (word >> 16 & 1)) >> 16)};
  } else {
    const unsigned size = word & 0x7fffffff;
    unsigned bits = (size - half_exponent_shift + 0xfff + (size >> 13 & 1)) >> 13;
    if (size < half_exponent_shift + (1 << 23)) {
      bits = from_bits<unsigned>(fabs(x) + 0.5f) & 0x7ff;
    } else if (bits > 0x7c00) {
      bits = x != x ? 0x7e00 : 0x7c00;
    }
    return {(unsigned short)((word >> 16 & 0x8000) | bits)};
  }
}

__device__ inline float round_to_odd(double x) {
  const double nearest = float(x);
  const unsigned towards_zero = from_bits<unsigned>(float(x)) - (fabs(nearest) > fabs(x) ? 1 : 0);
  return from_bits<float>(towards_zero | (nearest < x || nearest > x ? 1 : 0));
}

template <class To, class From>
__device__ inline To convert(From x) {
  if constexpr (is_same<To, From>) {
    return x;
  } else if constexpr (is_half<From>) {
    return convert<To>(widened(x));
  } else if constexpr (is_complex<From> && is_complex<To>) {
    return To(x.real, x.imag);
  } else if constexpr (is_complex<From> && is_same<To, bool>) {
    return x.real != 0 || x.imag != 0;
  } else if constexpr (is_complex<From>) {
    return convert<To>(x.real);
  } else if constexpr (is_half<To>) {
    return nearest_half<To>(is_same<From, float> || sizeof(From) < 4 ? float(x) : round_to_odd(double(x)));
  } else if constexpr (is_float<From> && !is_float<To> && !is_complex<To> && !is_same<To, bool>) {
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

template <class T>
__device__ inline T common_divisor(T x, T y) {
  auto first = x < 0 ? -wrapping(x) : wrapping(x);
  auto second = y < 0 ? -wrapping(y) : wrapping(y);
  while (second != 0) {
    const auto rest = first % second;
    first = second;
    second = rest;
  }
  return T(first);
}

/// By reflection and recurrence up to where the asymptotic series is good to a double's last place.
__device__ inline double digamma(double x) {
  constexpr double pi = 3.14159265358979323846;
  double total = 0;
  if (x < 0) {
    const double fraction = x - rint(x);
    if (fraction == 0 || fraction != fraction) {
      return sqrt(x);
    }
    total = fabs(fraction) == 0.5 ? 0 : -pi / tan(pi * fraction);
    x = 1 - x;
  }
  for (; x < 16; x += 1) {
    total -= 1 / x;
  }
  const double z = 1 / (x * x);
  const double series =
      z * (1. / 12 - z * (1. / 120 - z * (1. / 252 - z * (1. / 240 - z * (1. / 132 - z * (691. / 32760))))));
  return total + (log(x) - 0.5 / x - series);
}

// polygamma and its parts are explained in algebra/scalar_ops.cpp.

__device__ inline double scaled_zeta(double s, double x) {
  constexpr double bernoulli[] = {1. / 6,  -1. / 30,     1. / 42, -1. / 30,
                                  5. / 66, -691. / 2730, 7. / 6,  -3617. / 510};
  double total = 0;
  double term = 1;
  double k = 0;
  while (x + k < 2 * s + 16) {
    total += term;
    term = exp(-s * log1p(++k / x));
    if (term * (1 + (x + k) / (s - 1)) < 0x1p-60) {
      return total;
    }
  }
  const double from = x + k;
  double rest = 0.5;
  double factor = s / from / 2;
#pragma unroll
  for (int j = 1; j <= 8; ++j) {
    rest += bernoulli[j - 1] * factor;
    factor *= (s + 2 * j - 1) / from * ((s + 2 * j) / from) / ((2 * j + 1) * (2 * j + 2));
  }
  return total + term * (from / (s - 1) + rest);
}

__device__ inline double polygamma_size(double n, double x) {
  if (n <= 170) {
    const double root = pow(x, -(n + 1) / 2);
    return tgamma(n + 1) * root * scaled_zeta(n + 1, x) * root;
  }
  constexpr double e = 2.71828182845904523536;
  constexpr double root_of_two_pi = 2.50662827463100050242;
  const double stirling = (1. / 12 - (1. / 360 - 1 / (1260 * n * n)) / (n * n)) / n;
  return exp(n * log(n / e / x) + stirling) * root_of_two_pi * sqrt(n) * (scaled_zeta(n + 1, x) / x);
}

__device__ inline double polygamma(double order, double x) {
  if (order == 0) {
    return digamma(x);
  }
  const double infinity = highest<double>();
  if (!(order > 0 && order < infinity) || order != floor(order) || !(x > -infinity)) {
    return infinity - infinity;
  }
  const double sign = fmod(order, 2.0) == 1 ? 1 : -1;
  if (x > 0) {
    return sign * (x == infinity ? 0 : polygamma_size(order, x));
  }
  if (x == floor(x)) {
    return sign * infinity;
  }
  const double left = x - floor(x);
  const double right = ceil(x) - x;
  if (sign < 0 && left == right) {
    return -polygamma_size(order, 1 - x);
  }
  const double nearer = left < right ? sign * polygamma_size(order, left) : polygamma_size(order, right);
  const double further = left < right ? polygamma_size(order, right) : sign * polygamma_size(order, left);
  return fabs(nearer) == infinity ? nearer : nearer + further - polygamma_size(order, 1 - x);
}

/// Threefry 2x32 with 20 rounds, by Salmon, Moraes, Dror and Shaw. The tests hold it to Random123.
__device__ inline unsigned long long threefry(unsigned long long key, unsigned long long counter) {
  constexpr int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  const unsigned keys[] = {unsigned(key), unsigned(key >> 32), unsigned(key ^ key >> 32) ^ 0x1bd11bda};
  unsigned low = unsigned(counter) + keys[0];
  unsigned high = unsigned(counter >> 32) + keys[1];
#pragma unroll
  for (int round = 0; round < 20; ++round) {
    low += high;
    high = (high << rotations[round % 8] | high >> (32 - rotations[round % 8])) ^ low;
    if (round % 4 == 3) {
      const int injection = round / 4 + 1;
      low += keys[injection % 3];
      high += keys[(injection + 1) % 3] + injection;
    }
  }
  return (unsigned long long)high << 32 | low;
}
