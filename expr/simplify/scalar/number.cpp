#include "expr/simplify/scalar/number.hpp"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <limits>
#include <numeric>

#include "algebra/error.hpp"

namespace ricci::core::canonical {
namespace {

using Wide =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr std::size_t max_bits = 1'000'000;
constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

std::size_t bits_of(const Wide& value) {
  const auto& limbs = value.backend();
  const std::size_t last = limbs.size() - 1;
  return last * std::numeric_limits<boost::multiprecision::limb_type>::digits +
         std::bit_width(limbs.limbs()[last]);
}

/// `a * b + c * d`, unless it overflows.
std::optional<std::int64_t> cross(std::int64_t a, std::int64_t b, std::int64_t c = 0, std::int64_t d = 0) {
  const __int128 total = static_cast<__int128>(a) * b + static_cast<__int128>(c) * d;
  return total >= -highest && total <= highest ? std::optional(static_cast<std::int64_t>(total))
                                               : std::nullopt;
}

}  // namespace

struct Number::Big {
  Wide numerator;
  Wide denominator = 1;
};

Number::Number(std::int64_t numerator, std::int64_t denominator)
    : numerator_(numerator), denominator_(denominator) {}

Number::Number(Big value) {
  const std::size_t length = std::max(bits_of(value.numerator), bits_of(value.denominator));
  if (length > max_bits) {
    fail(ErrorKind::limit,
         "an exact number in the formula would pass the limit of {} bits; use floats for a number this large",
         max_bits);
  }
  if (length <= std::numeric_limits<std::int64_t>::digits) {
    numerator_ = value.numerator.convert_to<std::int64_t>();
    denominator_ = value.denominator.convert_to<std::int64_t>();
  } else {
    big_ = std::make_shared<const Big>(std::move(value));
  }
}

std::shared_ptr<const Number::Big> Number::widened() const {
  return big_ ? big_ : std::make_shared<const Big>(Big{numerator_, denominator_});
}

Number Number::real(double value) {
  if (std::abs(value) <= 0x1p53 && value == std::trunc(value)) {
    return static_cast<std::int64_t>(value);
  }
  const double unique = std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
  return {std::bit_cast<std::int64_t>(unique), 0};
}

Number Number::parse(std::string_view text) {
  return Number(Big{Wide(std::string(text))});
}

bool Number::is_finite() const {
  return is_exact() || std::isfinite(approximate());
}

bool Number::is_nan() const {
  return !is_exact() && std::isnan(approximate());
}

bool Number::is_integer() const {
  return big_ ? big_->denominator == 1 : denominator_ == 1;
}

bool Number::is_even() const {
  return is_integer() && (big_ ? big_->numerator.backend().limbs()[0] % 2 == 0 : numerator_ % 2 == 0);
}

bool Number::is_fractional() const {
  return is_exact() ? !is_integer() : std::abs(approximate()) < 0x1p53;
}

int Number::sign() const {
  if (big_) {
    return big_->numerator.sign();
  }
  const double value = is_exact() ? static_cast<double>(numerator_) : approximate();
  return static_cast<int>(value > 0) - static_cast<int>(value < 0);
}

double Number::approximate() const {
  if (!is_exact()) {
    return std::bit_cast<double>(numerator_);
  }
  if (!big_) {
    return static_cast<double>(numerator_) / static_cast<double>(denominator_);
  }
  // Either part alone may be too large for a float.
  const auto excess = [](const Wide& part) { return std::max(0, static_cast<int>(bits_of(part)) - 128); };
  const auto head = [&](const Wide& part) { return (abs(part) >> excess(part)).convert_to<double>(); };
  return std::ldexp(sign() * head(big_->numerator) / head(big_->denominator),
                    excess(big_->numerator) - excess(big_->denominator));
}

std::optional<std::int64_t> Number::integer_within(std::int64_t bound) const {
  return !big_ && denominator_ == 1 && std::abs(numerator_) <= bound ? std::optional(numerator_)
                                                                     : std::nullopt;
}

double Number::bits() const {
  if (big_) {
    return static_cast<double>(std::max(bits_of(big_->numerator), bits_of(big_->denominator)));
  }
  if (is_exact()) {
    return std::log2(static_cast<double>(std::max(std::abs(numerator_), denominator_)));
  }
  return is_finite() ? std::abs(std::log2(std::abs(approximate()))) : max_bits;
}

Number Number::numerator() const {
  if (!is_exact() || is_integer()) {
    return *this;
  }
  return big_ ? Number(Big{big_->numerator}) : numerator_;
}

Number Number::denominator() const {
  return big_ ? Number(Big{big_->denominator}) : std::max<std::int64_t>(denominator_, 1);
}

std::string Number::digits() const {
  return big_ ? big_->numerator.str() : std::to_string(numerator_);
}

std::size_t Number::hash() const {
  std::size_t seed = 0;
  boost::hash_combine(seed, big_ ? hash_value(big_->numerator) : numerator_);
  boost::hash_combine(seed, big_ ? hash_value(big_->denominator) : denominator_);
  return seed;
}

std::size_t Number::bytes() const {
  return sizeof(Number) +
         (big_ ? 2 * sizeof(Big) + (bits_of(big_->numerator) + bits_of(big_->denominator)) / 8 : 0);
}

Number operator-(const Number& value) {
  if (value.big_) {
    return Number(Number::Big{-value.big_->numerator, value.big_->denominator});
  }
  return value.is_exact() ? Number(-value.numerator_, value.denominator_)
                          : Number::real(-value.approximate());
}

// Sums and products cancel before they multiply, so that no divisor of two long numbers is sought where
// one operand is short.
Number operator+(const Number& left, const Number& right) {
  if (!left.is_exact() || !right.is_exact()) {
    return Number::real(left.approximate() + right.approximate());
  }
  if (left.is_small() && right.is_small()) {
    const auto top = cross(left.numerator_, right.denominator_, right.numerator_, left.denominator_);
    const auto bottom = cross(left.denominator_, right.denominator_);
    if (top && bottom) {
      const std::int64_t common = *bottom == 1 ? 1 : std::gcd(*top, *bottom);
      return {*top / common, *bottom / common};
    }
  }
  if (left == 0 || right == 0) {
    return left == 0 ? right : left;
  }
  const auto a = left.widened();
  const auto b = right.widened();
  if (left.is_integer() && right.is_integer()) {
    return Number(Number::Big{a->numerator + b->numerator});
  }
  const Wide shared = gcd(a->denominator, b->denominator);
  const Wide top = a->numerator * (b->denominator / shared) + b->numerator * (a->denominator / shared);
  const Wide common = gcd(top, shared);
  return Number(Number::Big{top / common, a->denominator / shared * (b->denominator / common)});
}

Number operator*(const Number& left, const Number& right) {
  if (left == 1 || right == 1) {
    return left == 1 ? right : left;
  }
  if (!left.is_exact() || !right.is_exact()) {
    // Dividing last makes a third of 0.3 what the program would compute.
    const Number& exact = left.is_exact() ? left : right;
    const double other = (left.is_exact() ? right : left).approximate();
    return Number::real(exact.is_small() ? other * static_cast<double>(exact.numerator_) /
                                               static_cast<double>(exact.denominator_)
                                         : other * exact.approximate());
  }
  if (left.is_small() && right.is_small()) {
    const auto top = cross(left.numerator_, right.numerator_);
    const auto bottom = cross(left.denominator_, right.denominator_);
    if (top && bottom) {
      const std::int64_t common = *bottom == 1 ? 1 : std::gcd(*top, *bottom);
      return {*top / common, *bottom / common};
    }
  }
  const auto a = left.widened();
  const auto b = right.widened();
  if (left.is_integer() && right.is_integer()) {
    return Number(Number::Big{a->numerator * b->numerator});
  }
  const Wide first = gcd(a->numerator, b->denominator);
  const Wide second = gcd(b->numerator, a->denominator);
  return Number(Number::Big{a->numerator / first * (b->numerator / second),
                            a->denominator / second * (b->denominator / first)});
}

Number reciprocal(const Number& value) {
  if (!value.is_exact() || value == 0) {
    return Number::real(1 / value.approximate());
  }
  if (value.big_) {
    return Number(Number::Big{value.big_->denominator * value.sign(), abs(value.big_->numerator)});
  }
  return {value.denominator_ * value.sign(), std::abs(value.numerator_)};
}

Number gcd(const Number& left, const Number& right) {
  if (left.is_small() && right.is_small()) {
    const std::int64_t shared = std::gcd(left.denominator_, right.denominator_);
    if (const auto bottom = cross(left.denominator_ / shared, right.denominator_)) {
      return {std::gcd(left.numerator_, right.numerator_), *bottom};
    }
  }
  const auto a = left.widened();
  const auto b = right.widened();
  return Number(Number::Big{abs(gcd(a->numerator, b->numerator)),
                            a->denominator / gcd(a->denominator, b->denominator) * b->denominator});
}

Number floor_divide(const Number& left, const Number& right) {
  if (left.is_small() && right.is_small()) {
    return left.numerator_ / right.numerator_ - (left.numerator_ % right.numerator_ < 0 ? 1 : 0);
  }
  Wide quotient;
  Wide remainder;
  divide_qr(left.widened()->numerator, right.widened()->numerator, quotient, remainder);
  return Number(Number::Big{remainder < 0 ? quotient - 1 : quotient});
}

bool operator==(const Number& left, const Number& right) {
  if (left.big_ && right.big_) {
    return left.big_->numerator == right.big_->numerator && left.big_->denominator == right.big_->denominator;
  }
  return !left.big_ && !right.big_ && left.numerator_ == right.numerator_ &&
         left.denominator_ == right.denominator_;
}

std::partial_ordering operator<=>(const Number& left, const Number& right) {
  if (!left.is_exact() || !right.is_exact()) {
    return left.approximate() <=> right.approximate();
  }
  if (left.is_small() && right.is_small()) {
    return static_cast<__int128>(left.numerator_) * right.denominator_ <=>
           static_cast<__int128>(right.numerator_) * left.denominator_;
  }
  const auto a = left.widened();
  const auto b = right.widened();
  return (a->numerator * b->denominator).compare(b->numerator * a->denominator) <=> 0;
}

}  // namespace ricci::core::canonical
