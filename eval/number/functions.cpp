#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "eval/convert.hpp"
#include "eval/number.hpp"
#include "eval/number/arithmetic.hpp"
#include "eval/number/integer.hpp"
#include "eval/operators.hpp"

namespace ricci::core {
namespace {

/// Writes formulas of plain numbers as calls.
class Calculator {
 public:
  explicit Calculator(Context& context) : context_(&context) {}

  Value operator()(Operator op, const Value& operand) const {
    return number_operator(*context_, op, operand);
  }

  Value operator()(const Value& left, Operator op, const Value& right) const {
    return number_operator(*context_, op, left, right);
  }

  [[nodiscard]] Value magnitude(const Value& integer) const { return with_sign_of(integer, integer); }

  /// `value`, negated if `integer` is negative.
  [[nodiscard]] Value with_sign_of(const Value& integer, const Value& value) const {
    return (*this)(integer_sign(integer) < 0 ? Operator::negate : Operator::identity, value);
  }

 private:
  Context* context_;
};

std::optional<Operator> operator_of(Op op) {
  constexpr auto pairs = std::to_array<std::pair<Op, Operator>>({
      {Op::add, Operator::add},
      {Op::subtract, Operator::subtract},
      {Op::multiply, Operator::multiply},
      {Op::divide, Operator::divide},
      {Op::floor_divide, Operator::floor_divide},
      {Op::mod, Operator::modulo},
      {Op::power, Operator::power},
      {Op::less, Operator::less},
      {Op::less_equal, Operator::less_equal},
      {Op::greater, Operator::greater},
      {Op::greater_equal, Operator::greater_equal},
      {Op::equal, Operator::equal},
      {Op::not_equal, Operator::not_equal},
      {Op::bitwise_and, Operator::bit_and},
      {Op::bitwise_or, Operator::bit_or},
      {Op::left_shift, Operator::shift_left},
      {Op::right_shift, Operator::shift_right},
  });
  const auto* found = std::ranges::find(pairs, op, &std::pair<Op, Operator>::first);
  return found != pairs.end() ? std::optional(found->second) : std::nullopt;
}

/// Nothing unless the integer is past float64.
std::optional<Value> huge_logarithm(Op op, const Value& integer) {
  if (number_as_double(integer) != HUGE_VAL) {
    return std::nullopt;
  }
  const auto logarithm = [&](double x) {
    return op == Op::log2 ? std::log2(x) : op == Op::log10 ? std::log10(x) : std::log(x);
  };
  const auto bits = static_cast<std::int64_t>(integer_bits(integer));
  return logarithm(integer_as_double(integer, bits)) + logarithm(2) * static_cast<double>(bits);
}

Value common_divisor(Context& context, Value x, Value y) {
  const Calculator calculate(context);
  while (integer_sign(y) != 0) {
    context.poll();
    x = std::exchange(y, calculate(x, Operator::modulo, y));
  }
  return calculate.magnitude(x);
}

std::optional<Value> integer_function(Context& context, Op op, const Value& x, const Value& y) {
  const Calculator calculate(context);
  switch (op) {
    case Op::negative:
      return calculate(Operator::negate, x);
    case Op::invert:
      return calculate(Operator::invert, x);
    case Op::abs:
      return calculate.magnitude(x);
    case Op::sign:
      return std::int64_t{integer_sign(x)};
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
      return x;
    case Op::isinf:
    case Op::isfinite:
      return op == Op::isfinite;
    case Op::log:
    case Op::log1p:
    case Op::log2:
    case Op::log10:
      return huge_logarithm(op, x);
    case Op::fmod:
      return calculate.with_sign_of(
          x, calculate(calculate.magnitude(x), Operator::modulo, calculate.magnitude(y)));
    case Op::minimum:
    case Op::maximum:
      return calculate(Operator::identity,
                       calculate(x, Operator::less, y).as<bool>() == (op == Op::minimum) ? x : y);
    case Op::gcd:
      return common_divisor(context, x, y);
    case Op::bitwise_xor:
      return calculate(calculate(x, Operator::bit_or, y), Operator::subtract,
                       calculate(x, Operator::bit_and, y));
    default:
      return std::nullopt;
  }
}

Complex complex_expm1(Complex z) {
  const double half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          std::exp(z.real()) * std::sin(z.imag())};
}

Value complex_function(Op op, Complex z) {
  switch (op) {
    // clang-format off
    case Op::negative: return -z;
    case Op::abs: return std::abs(z);
    case Op::sign: return z == 0.0 ? z : z / std::abs(z);
    case Op::sqrt: return std::sqrt(z);
    case Op::exp: return std::exp(z);
    case Op::exp2: return std::exp(z * std::numbers::ln2);
    case Op::expm1: return complex_expm1(z);
    case Op::log: return std::log(z);
    case Op::log2: return std::log(z) * std::numbers::log2e;
    case Op::log10: return std::log10(z);
    case Op::log1p: return std::log(1.0 + z);
    case Op::sin: return std::sin(z);
    case Op::cos: return std::cos(z);
    case Op::tan: return std::tan(z);
    case Op::arcsin: return std::asin(z);
    case Op::arccos: return std::acos(z);
    case Op::arctan: return std::atan(z);
    case Op::sinh: return std::sinh(z);
    case Op::cosh: return std::cosh(z);
    case Op::tanh: return std::tanh(z);
    case Op::arcsinh: return std::asinh(z);
    case Op::arccosh: return std::acosh(z);
    case Op::arctanh: return std::atanh(z);
    case Op::rint: return Complex(std::nearbyint(z.real()), std::nearbyint(z.imag()));
    case Op::isnan: return std::isnan(z.real()) || std::isnan(z.imag());
    case Op::isinf: return std::isinf(z.real()) || std::isinf(z.imag());
    case Op::isfinite: return std::isfinite(z.real()) && std::isfinite(z.imag());
    // clang-format on
    default:
      fail(ErrorKind::type, "{} does not take a complex number; use its real or imag", info(op).name);
  }
}

/// `where`, whose result has the wider kind of the two choices.
Value choose(Context& context, const Value& condition, const Value& yes, const Value& no) {
  const Value& chosen = truth(context, condition) ? yes : no;
  if (yes.is<Complex>() || no.is<Complex>()) {
    return number_as_complex(chosen);
  }
  if (yes.is<double>() || no.is<double>()) {
    return number_as_double(chosen);
  }
  return yes.is<bool>() && no.is<bool>() ? chosen : number_operator(context, Operator::identity, chosen);
}

/// The nearest multiple of 10^places, with halves to even.
Value round_to_tens(Context& context, const Value& integer, std::int64_t places) {
  constexpr std::int64_t two = 2;
  const Calculator calculate(context);
  if (static_cast<double>(places) * std::log2(10) > static_cast<double>(integer_bits(integer)) + 1) {
    return std::int64_t{0};
  }
  const Value unit = calculate(std::int64_t{10}, Operator::power, places);
  const Value remainder = calculate(integer, Operator::modulo, unit);
  const Value below = calculate(integer, Operator::subtract, remainder);
  const std::strong_ordering side = compare_integers(remainder, calculate(unit, Operator::floor_divide, two));
  const bool odd =
      truth(context, calculate(calculate(below, Operator::floor_divide, unit), Operator::modulo, two));
  return std::is_gt(side) || (std::is_eq(side) && odd) ? calculate(below, Operator::add, unit) : below;
}

}  // namespace

std::optional<Value> exact_function(Context& context, Op op, std::span<const Value> operands) {
  if (op == Op::where) {
    return choose(context, operands[0], operands[1], operands[2]);
  }
  const bool complex = std::ranges::any_of(operands, &Value::is<Complex>);
  const bool integral = std::ranges::all_of(operands, &Value::is_integer);
  if (!complex && (!integral || std::ranges::all_of(operands, &Value::is<bool>))) {
    return std::nullopt;
  }
  if (const std::optional<Operator> written = operator_of(op)) {
    return number_operator(context, *written, operands[0], operands[1]);
  }
  if (complex) {
    return complex_function(op, number_as_complex(operands.front()));
  }
  return integer_function(context, op, operands.front(), operands.back());
}

Value round_integer(Context& context, const Value& integer, std::int64_t decimals) {
  if (decimals >= 0) {
    return number_operator(context, Operator::identity, integer);
  }
  return round_to_tens(context, integer, -std::max(decimals, -static_cast<std::int64_t>(max_integer_bits)));
}

}  // namespace ricci::core
