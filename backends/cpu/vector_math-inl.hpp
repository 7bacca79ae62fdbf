// SLEEF's functions for one instruction set. Highway includes this once for each, hence the toggling guard.
#if defined(RICCI_VECTOR_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RICCI_VECTOR_MATH_INL
#undef RICCI_VECTOR_MATH_INL
#else
#define RICCI_VECTOR_MATH_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "algebra/scalar_ops.hpp"

// Only the `finz` and `cinz` variants give bits that depend neither on the width nor on neighbouring lanes.
// sleef.h declares the vector ones only under -mavx2 and the like, so they are declared here.
#undef RICCI_SLEEF_BYTES
#undef RICCI_SLEEF_F32
#undef RICCI_SLEEF_F64
#undef RICCI_SLEEF_ONE
#if defined(__clang__) && (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2)
// Whatever a function's target, Clang passes wide vectors on the stack, where SLEEF does not look.
#define RICCI_SLEEF_F32(name, ulps) Sleef_finz_##name##f1_##ulps##purecfma
#define RICCI_SLEEF_F64(name, ulps) Sleef_finz_##name##d1_##ulps##purecfma
#elif HWY_TARGET == HWY_AVX3
#define RICCI_SLEEF_BYTES 64
#define RICCI_SLEEF_F32(name, ulps) Sleef_finz_##name##f16_##ulps##avx512f
#define RICCI_SLEEF_F64(name, ulps) Sleef_finz_##name##d8_##ulps##avx512f
#elif HWY_TARGET == HWY_AVX2
#define RICCI_SLEEF_BYTES 32
#define RICCI_SLEEF_F32(name, ulps) Sleef_finz_##name##f8_##ulps##avx2
#define RICCI_SLEEF_F64(name, ulps) Sleef_finz_##name##d4_##ulps##avx2
#else
#define RICCI_SLEEF_F32(name, ulps) Sleef_cinz_##name##f1_##ulps##purec
#define RICCI_SLEEF_F64(name, ulps) Sleef_cinz_##name##d1_##ulps##purec
#endif
#ifdef RICCI_SLEEF_BYTES
#define RICCI_SLEEF_ONE(name, ulps) Sleef_finz_##name##d1_##ulps##purecfma
#else
#define RICCI_SLEEF_ONE RICCI_SLEEF_F64
#endif

HWY_BEFORE_NAMESPACE();
namespace ricci::core::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#ifdef RICCI_SLEEF_BYTES
using Floats = float __attribute__((vector_size(RICCI_SLEEF_BYTES)));
using Doubles = double __attribute__((vector_size(RICCI_SLEEF_BYTES)));
#else
using Floats = float;
using Doubles = double;
#endif

/// `call` for Floats and Doubles, and `of_one` for a double, where SLEEF computes the operation.
template <Op>
struct Sleef {};

/// The size of argument past which SLEEF overflows though the result does not. Such lanes go to libm.
template <Op op, class T>
constexpr T trusted_up_to() {
  constexpr bool single = sizeof(T) == sizeof(float);
  switch (op) {
    case Op::sinh:
    case Op::cosh:
      return single ? 88 : 709;
    case Op::arcsinh:
    case Op::arccosh:
      return static_cast<T>(single ? 1e18 : 1e153);
    case Op::log1p:
      return static_cast<T>(single ? 1e37 : 1e306);
    default:
      return std::numeric_limits<T>::infinity();
  }
}

/// Whether SLEEF gives `inf` for results within two millionths of the largest double. Such lanes go to libm.
template <Op op, class T>
constexpr bool overflows_early = sizeof(T) == sizeof(double) && (op == Op::exp || op == Op::power);

template <Op op, class T>
HWY_INLINE bool needs_libm(T argument, T result) {
  return overflows_early<op, T> ? std::isinf(result) : std::abs(argument) > trusted_up_to<op, T>();
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameter lists.
#define RICCI_SLEEF(op, name, ulps, float_parameters, double_parameters, parameters_of_one)                 \
  extern "C" Floats RICCI_SLEEF_F32(name, ulps) float_parameters;                                           \
  extern "C" Doubles RICCI_SLEEF_F64(name, ulps) double_parameters;                                         \
  extern "C" double RICCI_SLEEF_ONE(name, ulps) parameters_of_one;                                          \
  template <>                                                                                               \
  struct Sleef<Op::op> {                                                                                    \
    template <class... More> static Floats call(Floats x, More... y) { return RICCI_SLEEF_F32(name, ulps)(x, y...); }    \
    template <class... More> static Doubles call(Doubles x, More... y) { return RICCI_SLEEF_F64(name, ulps)(x, y...); }  \
    static constexpr auto of_one = &RICCI_SLEEF_ONE(name, ulps);                                            \
    static constexpr bool defined = true;                                                                   \
  }
#define RICCI_UNARY(op, name, ulps) RICCI_SLEEF(op, name, ulps, (Floats), (Doubles), (double))
#define RICCI_BINARY(op, name, ulps) RICCI_SLEEF(op, name, ulps, (Floats, Floats), (Doubles, Doubles), (double, double))
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

RICCI_UNARY(cbrt, cbrt, u10);
RICCI_UNARY(exp, exp, u10);
RICCI_UNARY(exp2, exp2, u10);
RICCI_UNARY(expm1, expm1, u10);
RICCI_UNARY(log, log, u10);
RICCI_UNARY(log2, log2, u10);
RICCI_UNARY(log10, log10, u10);
RICCI_UNARY(log1p, log1p, u10);
RICCI_UNARY(sin, sin, u10);
RICCI_UNARY(cos, cos, u10);
RICCI_UNARY(tan, tan, u10);
RICCI_UNARY(arcsin, asin, u10);
RICCI_UNARY(arccos, acos, u10);
RICCI_UNARY(arctan, atan, u10);
RICCI_UNARY(sinh, sinh, u10);
RICCI_UNARY(cosh, cosh, u10);
RICCI_UNARY(tanh, tanh, u10);
RICCI_UNARY(arcsinh, asinh, u10);
RICCI_UNARY(arccosh, acosh, u10);
RICCI_UNARY(arctanh, atanh, u10);
RICCI_UNARY(erf, erf, u10);
RICCI_UNARY(erfc, erfc, u15);
RICCI_BINARY(power, pow, u10);
RICCI_BINARY(arctan2, atan2, u10);
RICCI_BINARY(hypot, hypot, u05);

#undef RICCI_SLEEF
#undef RICCI_UNARY
#undef RICCI_BINARY

/// At most one vector. A short one is padded, so that every element takes the same code.
template <Op op, class T, class Vector>
HWY_INLINE void sleef_vector(const T* x, const T* y, T* out, std::size_t count) {
  using Lanes = std::array<T, sizeof(Vector) / sizeof(T)>;
  Vector first{};
  std::memcpy(&first, x, count * sizeof(T));
  Vector second{};
  Vector result{};
  if constexpr (info(op).arity == 1) {
    result = Sleef<op>::call(first);
  } else {
    std::memcpy(&second, y, count * sizeof(T));
    result = Sleef<op>::call(first, second);
  }
  std::memcpy(out, &result, count * sizeof(T));
  if constexpr (overflows_early<op, T>) {
    const hn::FixedTag<T, sizeof(Vector) / sizeof(T)> tag;
    if (HWY_LIKELY(hn::AllFalse(tag, hn::IsInf(hn::LoadU(tag, std::bit_cast<Lanes>(result).data()))))) {
      return;
    }
  }
  if constexpr (overflows_early<op, T> || trusted_up_to<op, T>() < std::numeric_limits<T>::infinity()) {
    const auto firsts = std::bit_cast<Lanes>(first);  // `out` may have replaced the operands.
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (!needs_libm<op>(firsts[lane], out[lane])) {
        continue;
      }
      if constexpr (info(op).arity == 1) {
        out[lane] = scalar::definition<op>(firsts[lane]);
      } else {
        out[lane] = scalar::definition<op>(firsts[lane], std::bit_cast<Lanes>(second)[lane]);
      }
    }
  }
}

template <Op op, class T>
void sleef_loop(const void* first, const void* second, const void* /*unused*/, void* results,
                std::size_t count) {
  using Vector = std::conditional_t<std::same_as<T, float>, Floats, Doubles>;
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(T);
  const auto* x = static_cast<const T*>(first);
  const auto* y = static_cast<const T*>(info(op).arity == 1 ? first : second);
  auto* out = static_cast<T*>(results);
  std::size_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    sleef_vector<op, T, Vector>(x + done, y + done, out + done, lanes);
  }
  if (done + 1 == count) {  // A plain number needs no call of memcpy.
    sleef_vector<op, T, Vector>(x + done, y + done, out + done, 1);
  } else if (done < count) {
    sleef_vector<op, T, Vector>(x + done, y + done, out + done, count - done);
  }
}

}  // namespace ricci::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
