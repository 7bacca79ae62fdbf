#include <cmath>

#include "expr/simplify/scalar/number.hpp"

namespace ricci::core::canonical {
namespace {

constexpr std::int64_t trial_limit = 1000;
constexpr double factorised_bits = 4096;

/// Of a positive integer, by Newton's method from above.
std::optional<Number> exact_root(const Number& value, std::int64_t degree) {
  Number root = power(2, static_cast<std::int64_t>(value.bits()) / degree + 1);
  while (true) {
    const Number next =
        floor_divide((degree - 1) * root + floor_divide(value, power(root, degree - 1)), degree);
    if (next >= root) {
      return power(root, degree) == value ? std::optional(root) : std::nullopt;
    }
    root = next;
  }
}

void append_factors(Number rest, std::int64_t multiplicity, std::vector<PrimePower>& factors) {
  const bool is_short = rest.bits() <= factorised_bits;
  for (std::int64_t prime = 2; is_short && prime < trial_limit && prime * prime <= rest; ++prime) {
    std::int64_t count = 0;
    for (Number less = floor_divide(rest, prime); less * prime == rest; less = floor_divide(rest, prime)) {
      rest = less;
      ++count;
    }
    if (count > 0) {
      factors.push_back({prime, count * multiplicity});
    }
  }
  for (const std::int64_t degree : {2, 3, 5, 7}) {
    while (is_short && rest >= trial_limit * trial_limit) {
      const std::optional<Number> root = exact_root(rest, degree);
      if (!root) {
        break;
      }
      rest = *root;
      multiplicity *= degree;
    }
  }
  if (rest != 1) {
    factors.push_back({rest, multiplicity});
  }
}

}  // namespace

Number operator-(const Number& left, const Number& right) {
  return left + -right;
}

Number operator/(const Number& left, const Number& right) {
  return right.is_exact() ? left * reciprocal(right) : Number::real(left.approximate() / right.approximate());
}

Number abs(const Number& value) {
  return value.sign() < 0 ? -value : value;
}

Number power(const Number& base, std::int64_t exponent) {
  if (!base.is_exact()) {
    return Number::real(std::pow(base.approximate(), static_cast<double>(exponent)));
  }
  if (exponent < 0) {
    return reciprocal(power(base, -exponent));
  }
  if (exponent <= 1) {
    return exponent == 1 ? base : 1;
  }
  const Number half = power(base, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * base;
}

Number floor(const Number& value) {
  return floor_divide(value.numerator(), value.denominator());
}

std::vector<PrimePower> factorise(const Number& value) {
  std::vector<PrimePower> factors;
  append_factors(value.numerator(), 1, factors);
  append_factors(value.denominator(), -1, factors);
  return factors;
}

}  // namespace ricci::core::canonical
