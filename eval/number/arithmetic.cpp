#include "eval/number/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "eval/convert.hpp"
#include "eval/number.hpp"
#include "eval/number/integer.hpp"
#include "eval/number/small.hpp"

namespace ricci::core {
namespace {

bool fits_a_double(const Value& real_number) {
  return real_number.is<double>() || is_exact_as_double(saturated_integer(real_number));
}

Value real_arithmetic(Operator op, const Value& left, const Value& right) {
  const std::optional<double> result = small_arithmetic(op, number_as_double(left), number_as_double(right));
  if (!result) {
    refuse_operands(op, left, right);
  }
  return *result;
}

Value integer_arithmetic(Context& context, Operator op, const Value& left, const Value& right) {
  const int right_sign = integer_sign(right);
  switch (op) {
    case Operator::divide:
      if (right_sign == 0 || (fits_a_double(left) && fits_a_double(right))) {
        return real_arithmetic(op, left, right);
      }
      break;
    case Operator::power:
      if (right_sign < 0) {
        return real_arithmetic(op, left, right);
      }
      break;
    case Operator::floor_divide:
    case Operator::modulo:
      if (right_sign == 0) {
        fail(ErrorKind::value, "integer division by zero in '{}'", spelling(op));
      }
      break;
    case Operator::shift_left:
    case Operator::shift_right:
      if (right_sign < 0) {
        fail(ErrorKind::value, "the count of '{}' cannot be negative", spelling(op));
      }
      break;
    case Operator::bit_and:
    case Operator::bit_or:
      if (left.is<bool>() && right.is<bool>()) {
        return op == Operator::bit_and ? left.as<bool>() && right.as<bool>()
                                       : left.as<bool>() || right.as<bool>();
      }
      break;
    case Operator::add:
    case Operator::subtract:
    case Operator::multiply:
      break;
    default:
      refuse_operands(op, left, right);
  }
  if (left.is<bool>() || right.is<bool>()) {
    // Counting with comparisons is common enough to deserve the path of small integers.
    const auto counted = [](const Value& integer) {
      return integer.is<bool>() ? saturated_integer(integer) : integer;
    };
    return number_operator(context, op, counted(left), counted(right));
  }
  return integer_operator(context, op, left, right);
}

// The three below follow CPython's formulas, whose last bits differ from those of std::complex.

Complex complex_product(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

Complex complex_quotient(Complex a, Complex b) {
  if (b == 0.0) {
    return a / 0.0;
  }
  if (std::abs(b.real()) >= std::abs(b.imag())) {
    const double ratio = b.imag() / b.real();
    return Complex(a.real() + a.imag() * ratio, a.imag() - a.real() * ratio) / (b.real() + b.imag() * ratio);
  }
  const double ratio = b.real() / b.imag();
  return Complex(a.real() * ratio + a.imag(), a.imag() * ratio - a.real()) / (b.real() * ratio + b.imag());
}

Complex complex_power(Complex base, Complex exponent) {
  constexpr double max_multiplied = 100;
  const double real = exponent.real();
  if (exponent.imag() == 0 && real == std::floor(real) && std::abs(real) <= max_multiplied) {
    Complex result = 1;
    for (auto rest = static_cast<int>(std::abs(real)); rest > 0; rest /= 2) {
      result = rest % 2 == 1 ? complex_product(result, base) : result;
      base = complex_product(base, base);
    }
    return real > 0 ? result : complex_quotient(1, result);
  }
  if (base == 0.0 && exponent.imag() == 0 && real > 0) {
    return 0;
  }
  double length = std::pow(std::abs(base), real);
  double phase = std::arg(base) * real;
  if (exponent.imag() != 0) {
    length /= std::exp(std::arg(base) * exponent.imag());
    phase += exponent.imag() * std::log(std::abs(base));
  }
  return {length * std::cos(phase), length * std::sin(phase)};
}

/// Exact, for numbers that are not complex.
std::partial_ordering compare_reals(const Value& left, const Value& right) {
  if (fits_a_double(left) && fits_a_double(right)) {
    return number_as_double(left) <=> number_as_double(right);
  }
  if (left.is<double>()) {
    return 0 <=> compare_integer_with_real(right, left.as<double>());
  }
  return right.is<double>() ? compare_integer_with_real(left, right.as<double>())
                            : compare_integers(left, right);
}

Value complex_operator(Operator op, const Value& left, const Value& right) {
  const Complex a = number_as_complex(left);
  const Complex b = number_as_complex(right);
  switch (op) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::multiply:
      return complex_product(a, b);
    case Operator::divide:
      return complex_quotient(a, b);
    case Operator::power:
      return complex_power(a, b);
    case Operator::equal:
    case Operator::not_equal: {
      const std::partial_ordering reals =
          compare_reals(left.is<Complex>() ? a.real() : left, right.is<Complex>() ? b.real() : right);
      return (std::is_eq(reals) && a.imag() == b.imag()) == (op == Operator::equal);
    }
    default:
      refuse_operands(op, left, right);
  }
}

}  // namespace

Complex number_as_complex(const Value& number) {
  return number.is<Complex>() ? number.as<Complex>() : number_as_double(number);
}

void refuse_operands(Operator op, const Value& operand) {
  fail(ErrorKind::type, "cannot apply unary '{}' to {}", spelling(op), describe(operand));
}

void refuse_operands(Operator op, const Value& left, const Value& right) {
  fail(ErrorKind::type, "cannot apply '{}' to {} and {}", spelling(op), describe(left), describe(right));
}

Value number_operator(Context& context, Operator op, const Value& operand) {
  if (operand.is_integer()) {
    const Value minuend = std::int64_t{op == Operator::invert ? -1 : 0};
    return number_operator(context, op == Operator::identity ? Operator::add : Operator::subtract, minuend,
                           operand);
  }
  if (op == Operator::negate) {
    return operand.is<double>() ? Value(-operand.as<double>()) : Value(-operand.as<Complex>());
  }
  if (op != Operator::identity) {
    refuse_operands(op, operand);
  }
  return operand;
}

Value number_operator(Context& context, Operator op, const Value& left, const Value& right) {
  const bool compares = is_ordering(op) || is_equality(op);
  if (left.is<std::int64_t>() && right.is<std::int64_t>()) {
    const std::int64_t a = left.as<std::int64_t>();
    const std::int64_t b = right.as<std::int64_t>();
    if (compares) {
      return order_satisfies(a <=> b, op);
    }
    if (const std::optional<std::int64_t> result = small_arithmetic(op, a, b)) {
      return *result;
    }
  }
  if (left.is<Complex>() || right.is<Complex>()) {
    return complex_operator(op, left, right);
  }
  if (compares) {
    return order_satisfies(compare_reals(left, right), op);
  }
  if (left.is<double>() || right.is<double>()) {
    return real_arithmetic(op, left, right);
  }
  return integer_arithmetic(context, op, left, right);
}

}  // namespace ricci::core
