// The commonest functions, for one instruction set with FMA. Highway includes this once for each.
#if defined(RICCI_ELEMENTARY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RICCI_ELEMENTARY_INL
#undef RICCI_ELEMENTARY_INL
#else
#define RICCI_ELEMENTARY_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <limits>
#include <numbers>

#include "backends/cpu/polynomials.hpp"
#include "backends/cpu/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ricci::core::cpu::HWY_NAMESPACE {

constexpr bool is_elementary(Op op) {
  constexpr bool has_fma = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3;
  return has_fma && (op == Op::exp || op == Op::log || op == Op::sin || op == Op::cos || op == Op::tanh ||
                     op == Op::erf);
}

/// Within one unit in the last place, as SLEEF's are, but only for ordinary arguments, which lets them be
/// several times as quick. A lane's result never depends on another's.
template <class T>
class Elementary {
 public:
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;

  struct Result {
    V value;
    Mask is_valid;  ///< The other lanes are left to SLEEF.
  };

  template <Op op>
  static HWY_INLINE Result of(V x) {
    if constexpr (op == Op::exp) {
      return exp(x);
    } else if constexpr (op == Op::log) {
      return log(x);
    } else if constexpr (op == Op::sin) {
      const Result of_size = sine(hn::Abs(x), 0);
      return {hn::Xor(of_size.value, sign_of(x)), of_size.is_valid};
    } else if constexpr (op == Op::cos) {
      return sine(hn::Abs(x), 1);
    } else if constexpr (op == Op::tanh) {
      return odd_in_two_pieces<&tanh_near_zero, &tanh_tail>(x, 1, 20);
    } else {
      static_assert(op == Op::erf);
      return odd_in_two_pieces<&erf_near_zero, &erf_tail>(x, 0.875, is_single ? 4 : 6);
    }
  }

 private:
  using Limits = std::numeric_limits<T>;
  using BitsTag = hn::RebindToUnsigned<Tag>;
  using Bits = hn::Vec<BitsTag>;
  using Word = hn::TFromD<BitsTag>;

  static constexpr bool is_single = sizeof(T) == sizeof(float);
  static constexpr int fraction_bits = Limits::digits - 1;
  static constexpr Word fraction_mask = (Word{1} << fraction_bits) - 1;
  static constexpr T bias = Limits::max_exponent - 1;

  /// Adding it leaves the nearest integer in the lowest bits.
  static constexpr T rounder = 3 * static_cast<T>(Word{1} << (fraction_bits - 1));

  // The high part is so short that its product with any exponent is exact.
  static constexpr double ln2_high = is_single ? 0x1.62e4p-1 : 0x1.62e42fefa38p-1;
  static constexpr double ln2_low = is_single ? 0x1.7f7d1cp-20 : 0x1.ef35793c7673p-45;
  static constexpr double half_pi_low = is_single ? -0x1.777a5cp-25 : 0x1.1a62633145c07p-54;

  static HWY_INLINE V all(double value) { return hn::Set(Tag(), static_cast<T>(value)); }
  static HWY_INLINE Bits word(Word value) { return hn::Set(BitsTag(), value); }
  static HWY_INLINE Bits bits(V value) { return hn::BitCast(BitsTag(), value); }
  static HWY_INLINE V real(Bits value) { return hn::BitCast(Tag(), value); }
  static HWY_INLINE V sign_of(V x) { return hn::And(x, hn::SignBit(Tag())); }

  /// Horner's rule on every `step`th coefficient from `first`.
  template <std::size_t first, std::size_t step, std::size_t terms>
  static HWY_INLINE V horner(V x, const std::array<T, terms>& coefficients) {
    if constexpr (first + step >= terms) {
      return all(coefficients[first]);
    } else {
      return hn::MulAdd(horner<first + step, step>(x, coefficients), x, all(coefficients[first]));
    }
  }

  /// A long one is several short chains, which run at once. The lowest terms come last, for accuracy.
  template <std::size_t terms>
  static HWY_INLINE V polynomial(V x, const std::array<T, terms>& coefficients) {
    if constexpr (terms < 7) {
      return horner<0, 1>(x, coefficients);
    } else if constexpr (terms < 14) {
      const V square = x * x;
      const V rest = hn::MulAdd(horner<2, 2>(square, coefficients), x, horner<1, 2>(square, coefficients));
      return hn::MulAdd(rest, x, all(coefficients[0]));
    } else {
      const V square = x * x;
      const V fourth = square * square;
      const V low = hn::MulAdd(horner<3, 4>(fourth, coefficients), x, horner<2, 4>(fourth, coefficients));
      const V high = hn::MulAdd(horner<5, 4>(fourth, coefficients), x, horner<4, 4>(fourth, coefficients));
      const V rest = hn::MulAdd(hn::MulAdd(high, square, low), x, all(coefficients[1]));
      return hn::MulAdd(rest, x, all(coefficients[0]));
    }
  }

  /// Where the result is a normal number: 2^n exp(r), with x = n log(2) + r.
  static HWY_INLINE V normal_exp(V x) {
    const V rounded = hn::MulAdd(x, all(std::numbers::log2e), all(rounder));
    const V n = rounded - all(rounder);
    const V r = hn::NegMulAdd(n, all(ln2_low), hn::NegMulAdd(n, all(ln2_high), x));
    const V power = hn::MulAdd(hn::MulAdd(polynomial(r, exp_polynomial<T>), r, all(1)), r, all(1));
    return real(bits(power) + hn::ShiftLeft<fraction_bits>(bits(rounded)));
  }

  static HWY_INLINE Result exp(V x) {
    const Mask underflows = x < all(is_single ? -104 : -746);
    const Mask is_normal = hn::Abs(x) < all(is_single ? 86 : 707);
    return {hn::IfThenZeroElse(underflows, normal_exp(x)), hn::Or(is_normal, underflows)};
  }

  /// With x = 2^k (1 + f) and s = f / (2 + f), it is k log(2) + f - f^2 / 2 + s (f^2 / 2 + s^2 P(s^2)).
  /// Only small terms are rounded before the last two sums.
  static HWY_INLINE Result log(V x) {
    constexpr Word least = std::bit_cast<Word>(std::numbers::sqrt2_v<T> / 2);
    const Bits shifted = bits(x) + word(std::bit_cast<Word>(T{1}) - least);
    const V f = real(hn::And(shifted, word(fraction_mask)) + word(least)) - all(1);
    const V k = real(hn::ShiftRight<fraction_bits>(shifted) + bits(all(rounder))) - all(rounder + bias);
    const V s = f / (f + all(2));
    const V z = s * s;
    const V half_square = all(0.5) * f * f;
    const V series = hn::MulAdd(z, polynomial(z, log_polynomial<T>), half_square);
    const V rest = hn::MulAdd(s, series, k * all(ln2_low));
    return {hn::MulAdd(k, all(ln2_high), f - (half_square - rest)),
            hn::And(x >= all(Limits::min()), x <= all(Limits::max()))};
  }

  /// sin(x + quarters pi / 2), with x = n pi / 2 + r + error. Two parts of pi are enough unless r is tiny.
  static HWY_INLINE Result sine(V x, Word quarters) {
    const V rounded = hn::MulAdd(x, all(2 / std::numbers::pi), all(rounder));
    const V n = rounded - all(rounder);
    const V exact = hn::NegMulAdd(n, all(std::numbers::pi / 2), x);
    const V r = hn::NegMulAdd(n, all(half_pi_low), exact);
    const V error = hn::NegMulAdd(n, all(half_pi_low), exact - r);

    const V z = r * r;
    const V half_r = all(0.5) * r;
    const V parabola = hn::NegMulAdd(half_r, r, all(1));
    const V sin_r = r + hn::MulAdd(z * r, polynomial(z, sin_polynomial<T>), error * parabola);
    const V lost = hn::NegMulAdd(r, error, hn::NegMulAdd(half_r, r, all(1) - parabola));
    const V cos_r = parabola + hn::MulAdd(z * z, polynomial(z, cos_polynomial<T>), lost);

    const Bits quadrant = bits(rounded) + word(quarters);
    const V size = hn::IfThenElse(hn::RebindMask(Tag(), hn::TestBit(quadrant, word(1))), cos_r, sin_r);
    const V sign = sign_of(real(hn::ShiftLeft<8 * sizeof(T) - 2>(quadrant)));
    const Mask is_clear_of_zero = hn::Abs(r) >= n * all(8 * Limits::epsilon());
    return {hn::Xor(size, sign), hn::And(is_clear_of_zero, x < all(is_single ? 3e4 : 1e12))};
  }

  static HWY_INLINE V tanh_near_zero(V x) {
    const V z = x * x;
    return hn::MulAdd(x, z * polynomial(z, tanh_polynomial<T>), x);
  }

  static HWY_INLINE V tanh_tail(V x) { return all(1) - all(2) / (normal_exp(x + x) + all(1)); }

  static HWY_INLINE V erf_near_zero(V x) { return hn::MulAdd(x, polynomial(x * x, erf_polynomial<T>), x); }

  /// The 8 keeps the exponent small, and so finely rounded, where the tail is largest.
  static HWY_INLINE V erf_tail(V x) {
    return hn::NegMulAdd(all(0.125), normal_exp(polynomial(x - all(1), erf_tail_polynomial<T>)), all(1));
  }

  /// An odd function with one formula below `joint` and another above, which from `flat` on is 1.
  template <auto near_zero, auto tail>
  static HWY_INLINE Result odd_in_two_pieces(V x, double joint, double flat) {
    const V size = hn::Abs(x);
    const V value = hn::IfThenElse(size < all(joint), near_zero(size), tail(hn::Min(size, all(flat))));
    return {hn::Or(value, sign_of(x)), size >= all(0)};
  }
};

/// Out of line, so that the usual case keeps its constants in registers.
template <Op op, class T, class V>
HWY_NOINLINE V with_sleef(V x) {
  const hn::ScalableTag<T> tag;
  std::array<T, hn::MaxLanes(tag)> lanes;
  hn::StoreU(x, tag, lanes.data());
  sleef_loop<op, T>(lanes.data(), nullptr, nullptr, lanes.data(), lanes.size());
  const auto result = Elementary<T>::template of<op>(x);
  return hn::IfThenElse(result.is_valid, result.value, hn::LoadU(tag, lanes.data()));
}

template <Op op, class T, class V>
HWY_INLINE V elementary(V x) {
  const auto result = Elementary<T>::template of<op>(x);
  return HWY_LIKELY(hn::AllTrue(hn::ScalableTag<T>(), result.is_valid)) ? result.value : with_sleef<op, T>(x);
}

/// Two vectors at a time, since each is one long chain, until one has a lane for SLEEF. Gives the number of
/// elements that are done.
template <Op op, class T>
HWY_INLINE std::size_t ordinary_pairs(const T* x, T* out, std::size_t count) {
  const hn::ScalableTag<T> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  std::size_t done = 0;
  for (; done + 2 * lanes <= count; done += 2 * lanes) {
    const auto first = Elementary<T>::template of<op>(hn::LoadU(tag, x + done));
    const auto second = Elementary<T>::template of<op>(hn::LoadU(tag, x + done + lanes));
    if (!hn::AllTrue(tag, hn::And(first.is_valid, second.is_valid))) {
      break;
    }
    hn::StoreU(first.value, tag, out + done);
    hn::StoreU(second.value, tag, out + done + lanes);
  }
  return done;
}

template <Op op, class T>
void elementary_loop(const void* arguments, const void* /*unused*/, const void* /*unused*/, void* results,
                     std::size_t count) {
  const hn::ScalableTag<T> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  const auto* x = static_cast<const T*>(arguments);
  auto* out = static_cast<T*>(results);
  std::size_t done = 0;
  while (done + lanes <= count) {
    done += ordinary_pairs<op>(x + done, out + done, count - done);
    for (int part = 0; part < 2 && done + lanes <= count; ++part, done += lanes) {
      hn::StoreU(elementary<op, T>(hn::LoadU(tag, x + done)), tag, out + done);
    }
  }

  // The rest take the same code. Their padding is an ordinary argument of every function.
  if (done + 1 == count) {
    out[done] = hn::GetLane(elementary<op, T>(hn::Set(tag, x[done])));
  } else if (done < count) {
    std::array<T, lanes> padded;
    padded.fill(1);
    std::copy(x + done, x + count, padded.begin());
    elementary_loop<op, T>(padded.data(), nullptr, nullptr, padded.data(), lanes);
    std::copy_n(padded.begin(), count - done, out + done);
  }
}

}  // namespace ricci::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
