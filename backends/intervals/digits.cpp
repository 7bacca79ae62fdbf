// Digits are right once both ends of an interval round to them. Agreement between two precisions would not
// do: (10^100 + 1) - 10^100 is 0 in every precision up to 330 bits.
#include <fmt/core.h>

#include <cmath>

#include "algebra/error.hpp"
#include "backends/intervals/interval_algebra.hpp"
#include "backends/intervals/operations.hpp"

namespace ricci::core::intervals {
namespace {

using Outcome = IntervalModule::Digits::Outcome;

constexpr mpfr_prec_t guard_bits = 40;

/// `±0.digits * 10^exponent`.
struct Decimal {
  Decimal(mpfr_srcptr number, std::int64_t count) : is_negative(mpfr_sgn(number) < 0) {
    constexpr int base = 10;
    const std::unique_ptr<char, void (*)(char*)> text(
        mpfr_get_str(nullptr, &exponent, base, count, number, MPFR_RNDN), mpfr_free_str);
    digits = text.get() + (is_negative ? 1 : 0);
  }

  bool operator==(const Decimal&) const = default;

  /// With an exponent only where it would otherwise need many zeros, or zeros that are not digits of it.
  [[nodiscard]] std::string text() const {
    constexpr mpfr_exp_t most_zeros = 4;
    const std::string sign = is_negative ? "-" : "";
    const auto with_point = [&](std::size_t before) {
      return sign + (before == digits.size() ? digits : std::string(digits).insert(before, "."));
    };
    if (exponent > std::ssize(digits) || exponent <= -most_zeros) {
      return fmt::format("{}e{:+03}", with_point(1), exponent - 1);
    }
    return exponent > 0 ? with_point(exponent) : sign + "0." + std::string(-exponent, '0') + digits;
  }

  bool is_negative;
  std::string digits;
  mpfr_exp_t exponent = 0;
};

/// Whether the ends agree in that many leading bits.
bool is_narrow(const Interval& value, mpfr_prec_t bits) {
  Float width(guard_bits);
  mpfi_diam_rel(width, value);
  return mpfr_cmp_ui_2exp(width, 1, -bits) < 0;
}

std::string reason_for_doubt(const Interval& value) {
  const std::string tried = fmt::format("even in {} bits", value.bits());
  if (!value.is_bounded() || value.may_be_undefined) {
    return fmt::format("the value may be infinite or not real, {}, or is too large", tried);
  }
  const auto rough = [](mpfr_srcptr end) { return mpfr_zero_p(end) != 0 ? "0" : Decimal(end, 2).text(); };
  return fmt::format("{}: {} it lies anywhere from {} to {}",
                     value.has_zero() ? "the value cannot be told from 0" : "the digits do not settle", tried,
                     rough(value.low()), rough(value.high()));
}

/// Fails if an operation is too slow in the bits that are needed.
mpfr_prec_t affordable_bits(const RealProgram& program, mpfr_prec_t needed, mpfr_prec_t wanted) {
  for (const Instruction& instruction : program.kernel.body->instructions) {
    const mpfr_prec_t most = most_bits_for(instruction.op);
    if (most < needed) {
      fail(ErrorKind::limit, "evalf gives at most {} digits of a formula that holds {}",
           static_cast<int>(static_cast<double>(most - guard_bits) * std::log10(2)),
           info(instruction.op).name);
    }
    wanted = std::min(wanted, most);
  }
  return wanted;
}

}  // namespace

IntervalModule::Digits find_digits(const RealProgram& program, std::int64_t count, std::int64_t most_bits,
                                   const BudgetPtr& budget, const std::stop_token& stop) {
  const CacheOfThread cache;
  const auto needed =
      static_cast<mpfr_prec_t>(std::ceil(static_cast<double>(count) * std::log2(10))) + guard_bits;
  most_bits = affordable_bits(program, needed, most_bits);
  for (mpfr_prec_t bits = std::max<mpfr_prec_t>(needed, 64);; bits = std::min(most_bits, 2 * bits)) {
    const Charge charge(budget, program.kernel.body->instructions.size() * 2 * mpfr_custom_get_size(bits));
    IntervalAlgebra algebra(bits);
    const IntervalPtr value = program.run_in(algebra, stop);
    if (value->is_empty()) {
      fail(ErrorKind::value, "evalf: the formula has no real value there");
    }
    if (!value->may_be_undefined && value->is_point() && (value->is_zero() || !value->is_bounded())) {
      const char* infinite = mpfr_sgn(value->low()) < 0 ? "-inf" : "inf";
      return {Outcome::settled, value->is_zero() ? "0" : infinite};
    }
    if (!value->may_be_undefined && value->is_bounded() && !value->has_zero()) {
      const Decimal low(value->low(), count);
      const Decimal high(value->high(), count);
      if (low == high) {
        return {Outcome::settled, low.text()};
      }
      if (bits >= most_bits && is_narrow(*value, (needed + bits) / 2)) {
        return {Outcome::tied, (low.digits.back() % 2 == 0 ? low : high).text()};
      }
    }
    if (bits >= most_bits) {
      return {Outcome::unsettled, reason_for_doubt(*value)};
    }
  }
}

}  // namespace ricci::core::intervals
