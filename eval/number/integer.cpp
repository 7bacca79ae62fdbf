#include "eval/number/integer.hpp"

#include <algorithm>
#include <array>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "eval/number.hpp"

namespace ricci::core {
namespace {

using Wide =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
using Limits = std::numeric_limits<std::int64_t>;

}  // namespace

class BigInteger {
 public:
  BigInteger(const BudgetPtr& budget, Wide value)
      : value_(std::move(value)),
        charge_(budget, 2 * sizeof(BigInteger) +
                            value_.backend().capacity() * sizeof(boost::multiprecision::limb_type)) {}

  /// No larger than the other things that a Value points to uncharged.
  explicit BigInteger(std::uint64_t word) : value_(word) {}

  [[nodiscard]] const Wide& value() const { return value_; }

 private:
  Wide value_;
  Charge charge_;
};

namespace {

/// Multiplying, dividing or printing integers of more bits takes about a millisecond.
constexpr std::size_t slow_bits = 20'000;

/// So many digits of any base fit an int64.
constexpr std::size_t small_digits = 12;

Wide widened(const Value& integer) {
  const auto* big = integer.get_if<BigIntegerPtr>();
  return big != nullptr ? (*big)->value() : Wide(saturated_integer(integer));
}

std::size_t bits_of(const Wide& value) {
  return value.is_zero() ? 0 : msb(abs(value)) + 1;
}

void require_bits(double bits) {
  if (bits > max_integer_bits) {
    fail(ErrorKind::limit, "the integer would pass the limit of {} bits; use floats for a number this large",
         max_integer_bits);
  }
}

Value narrowed(const BudgetPtr& budget, Wide value) {
  if (value >= Limits::min() && value <= Limits::max()) {
    return value.convert_to<std::int64_t>();
  }
  require_bits(static_cast<double>(bits_of(value)));
  return std::make_shared<const BigInteger>(budget, std::move(value));
}

/// The double nearest to `magnitude * 2^exponent`, with halves to even, subnormals included.
double nearest_double(const Wide& magnitude, std::int64_t exponent) {
  using Real = std::numeric_limits<double>;
  const std::int64_t dropped = std::max({static_cast<std::int64_t>(bits_of(magnitude)) - Real::digits,
                                         Real::min_exponent - Real::digits - exponent, std::int64_t{0}});
  auto kept = (magnitude >> dropped).convert_to<std::uint64_t>();
  if (dropped > 0 && bit_test(magnitude, dropped - 1)) {
    const bool past_half = static_cast<std::int64_t>(lsb(magnitude)) < dropped - 1;
    kept += past_half || kept % 2 == 1 ? 1 : 0;
  }
  return std::ldexp(static_cast<double>(kept), static_cast<int>(exponent + dropped));
}

double true_quotient(const Wide& left, const Wide& right) {
  // A quotient of 64 bits or more, whose last bit records a remainder, rounds as the exact one does.
  const auto shift =
      static_cast<std::int64_t>(64 + bits_of(right)) - static_cast<std::int64_t>(bits_of(left));
  Wide quotient;
  Wide remainder;
  divide_qr(abs(left) << std::max<std::int64_t>(shift, 0), abs(right) << std::max<std::int64_t>(-shift, 0),
            quotient, remainder);
  const double magnitude = nearest_double(remainder.is_zero() ? quotient : quotient | 1, -shift);
  return (left < 0) != (right < 0) ? -magnitude : magnitude;
}

Wide floor_division(Operator op, const Wide& left, const Wide& right) {
  Wide quotient;
  Wide remainder;
  divide_qr(left, right, quotient, remainder);
  if (!remainder.is_zero() && (remainder < 0) != (right < 0)) {
    --quotient;
    remainder += right;
  }
  return op == Operator::modulo ? remainder : quotient;
}

Wide power(Context& context, const Wide& base, const Wide& exponent) {
  if (abs(base) <= 1) {
    return exponent.is_zero() ? Wide(1) : bit_test(exponent, 0) ? base : abs(base);
  }
  const auto scale = static_cast<std::int64_t>(bits_of(base));
  const double bits = nearest_double(exponent, 0) *
                      (std::log2(nearest_double(abs(base), -scale)) + static_cast<double>(scale));
  require_bits(bits);
  if (bits > slow_bits) {
    context.expect_wait();
  }
  return pow(base, exponent.convert_to<unsigned>());
}

Wide shifted(Operator op, const Wide& value, std::int64_t count) {
  if (value.is_zero()) {
    return value;
  }
  if (op == Operator::shift_left) {
    require_bits(static_cast<double>(bits_of(value)) + static_cast<double>(count));
    return value << count;
  }
  const std::size_t bounded = std::min<std::size_t>(count, bits_of(value));
  return value > 0 ? value >> bounded : -((-value - 1) >> bounded) - 1;
}

/// By halves, which makes the cost that of multiplication instead of quadratic.
Wide read_digits(std::string_view digits, int base) {
  if (digits.size() <= small_digits) {
    std::int64_t small = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), small, base);
    return small;
  }
  const std::size_t low = digits.size() / 2;
  return read_digits(digits.substr(0, digits.size() - low), base) *
             pow(Wide(base), static_cast<unsigned>(low)) +
         read_digits(digits.substr(digits.size() - low), base);
}

/// Writes a magnitude at the right end of a field of zeros. By halves, so that it can be stopped.
void write_digits(const Context& context, const Wide& magnitude, int base, std::span<char> field) {
  if (magnitude <= Limits::max()) {
    std::array<char, Limits::digits> digits{};
    char* end = std::to_chars(digits.begin(), digits.end(), magnitude.convert_to<std::int64_t>(), base).ptr;
    std::copy_backward(digits.begin(), end, field.end());
    return;
  }
  context.poll();
  const std::size_t low = field.size() / 2;
  Wide quotient;
  Wide remainder;
  divide_qr(magnitude, pow(Wide(base), static_cast<unsigned>(low)), quotient, remainder);
  write_digits(context, quotient, base, field.first(field.size() - low));
  write_digits(context, remainder, base, field.last(low));
}

}  // namespace

int integer_sign(const Value& integer) {
  return static_cast<int>(std::clamp<std::int64_t>(saturated_integer(integer), -1, 1));
}

std::size_t integer_bits(const Value& integer) {
  return bits_of(widened(integer));
}

std::int64_t saturated_integer(const Value& integer) {
  if (const auto* small = integer.get_if<std::int64_t>()) {
    return *small;
  }
  if (const auto* big = integer.get_if<BigIntegerPtr>()) {
    return (*big)->value().sign() < 0 ? Limits::min() : Limits::max();
  }
  return integer.as<bool>() ? 1 : 0;
}

double integer_as_double(const Value& integer, std::int64_t shift) {
  return std::copysign(nearest_double(abs(widened(integer)), -shift), integer_sign(integer));
}

std::uint64_t integer_as_word(const Value& integer) {
  return widened(integer).convert_to<std::uint64_t>();
}

Value integer_from_word(std::uint64_t word) {
  return std::in_range<std::int64_t>(word) ? Value(static_cast<std::int64_t>(word))
                                           : std::make_shared<const BigInteger>(word);
}

Value integer_from_double(const BudgetPtr& budget, double real) {
  if (!std::isfinite(real)) {
    fail(ErrorKind::value, "cannot convert {} to an integer", std::isnan(real) ? "nan" : "an infinity");
  }
  return std::abs(real) < 0x1p63 ? Value(static_cast<std::int64_t>(real)) : narrowed(budget, Wide(real));
}

Value integer_from_digits(const BudgetPtr& budget, std::string_view digits, int base, bool negative) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  require_bits((static_cast<double>(digits.size()) - 1) * std::log2(base));
  const Wide magnitude = read_digits(digits, base);
  return narrowed(budget, negative ? -magnitude : magnitude);
}

std::string integer_digits(Context& context, const Value& integer, int base) {
  const Wide magnitude = abs(widened(integer));
  const std::size_t bits = bits_of(magnitude);
  if (bits > slow_bits) {
    context.expect_wait();
  }
  std::string digits(static_cast<std::size_t>(static_cast<double>(bits) / std::log2(base)) + 2, '0');
  write_digits(context, magnitude, base, digits);
  return digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

std::strong_ordering compare_integers(const Value& left, const Value& right) {
  return widened(left).compare(widened(right)) <=> 0;
}

std::partial_ordering compare_integer_with_real(const Value& integer, double real) {
  if (!std::isfinite(real)) {
    return 0.0 <=> real;
  }
  const double whole = std::trunc(real);
  const int order = widened(integer).compare(Wide(whole));
  return order != 0 ? order <=> 0 : whole <=> real;
}

Value integer_operator(Context& context, Operator op, const Value& left, const Value& right) {
  const Wide a = widened(left);
  const Wide b = widened(right);
  const BudgetPtr& budget = context.budget();
  if (std::max(bits_of(a), bits_of(b)) > 5 * slow_bits || std::min(bits_of(a), bits_of(b)) > slow_bits) {
    context.expect_wait();
  }
  switch (op) {
    case Operator::add:
      return narrowed(budget, a + b);
    case Operator::subtract:
      return narrowed(budget, a - b);
    case Operator::multiply:
      require_bits(static_cast<double>(bits_of(a) + bits_of(b)) - 1);
      return narrowed(budget, a * b);
    case Operator::divide:
      return true_quotient(a, b);
    case Operator::floor_divide:
    case Operator::modulo:
      return narrowed(budget, floor_division(op, a, b));
    case Operator::power:
      return narrowed(budget, power(context, a, b));
    case Operator::shift_left:
    case Operator::shift_right:
      return narrowed(budget, shifted(op, a, saturated_integer(right)));
    default:
      return narrowed(budget, op == Operator::bit_and ? a & b : a | b);
  }
}

}  // namespace ricci::core
