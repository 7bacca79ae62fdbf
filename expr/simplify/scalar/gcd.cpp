#include <map>

#include "expr/simplify/scalar/polynomial.hpp"

// The heuristic of Char, Geddes and Gonnet: put a large integer for one unknown, find the divisor of what is
// left, and read its digits in that base as coefficients. A division then checks the guess.
namespace ricci::core::canonical {
namespace {

/// The recursion is as deep as there are unknowns, and each multiplies the integers' length by its degree.
constexpr std::size_t most_unknowns = 24;
constexpr double longest_value_bits = 8192;
constexpr int guesses = 3;

Number largest_coefficient(const Polynomial& polynomial) {
  Number largest = 0;
  for (const Entry& entry : polynomial) {
    largest = std::max(largest, abs(entry.coefficient));
  }
  return largest;
}

Polynomial evaluated(Effort& effort, const Polynomial& polynomial, Unknown unknown, const Number& value) {
  PolynomialSum sum(effort);
  for (const auto& [monomial, coefficient] : polynomial) {
    const std::int64_t exponent = exponent_of(monomial, unknown);
    sum.add(multiply(monomial, {{unknown, -exponent}}), coefficient * power(value, exponent));
  }
  return sum.total();
}

Polynomial from_digits(Effort& effort, const Polynomial& image, Unknown unknown, const Number& base) {
  PolynomialSum sum(effort);
  const Number half_base = floor_divide(base, 2);
  for (const auto& [monomial, coefficient] : image) {
    Number rest = coefficient;
    for (std::int64_t exponent = 0; rest != 0; ++exponent) {
      const Number higher = floor_divide(rest + half_base, base);
      sum.add(multiply(monomial, {{unknown, exponent}}), rest - higher * base);
      rest = higher;
    }
  }
  return sum.total();
}

/// A divisor holds only the unknowns that both have, so it divides each coefficient of the others.
Polynomial gcd_with_coefficients(Effort& effort, const Polynomial& wider, Polynomial divisor,
                                 const std::vector<Unknown>& shared) {
  std::map<Monomial, Polynomial, decltype(&is_higher)> coefficients(is_higher);
  for (const auto& [monomial, coefficient] : wider) {
    Monomial inner;
    Monomial outer;
    for (const Power& factor : monomial) {
      (std::ranges::binary_search(shared, factor.unknown) ? inner : outer).push_back(factor);
    }
    coefficients[outer].push_back({inner, coefficient});
  }
  for (auto next = coefficients.begin(); next != coefficients.end() && !is_constant(divisor); ++next) {
    divisor = gcd(effort, divisor, next->second);
  }
  return is_constant(divisor) ? constant(1) : divisor;
}

Polynomial guessed_gcd(Effort& effort, const Polynomial& left, const Polynomial& right, Unknown unknown) {
  const auto degree = static_cast<double>(std::max(degree_in(left, unknown), degree_in(right, unknown)));
  Number base = 2 * std::min(largest_coefficient(left), largest_coefficient(right)) + 29;
  for (int guess = 0; guess < guesses && base.bits() * degree <= longest_value_bits; ++guess) {
    const Polynomial a = evaluated(effort, left, unknown, base);
    const Polynomial b = evaluated(effort, right, unknown, base);
    if (!a.empty() && !b.empty()) {
      Polynomial divisor = from_digits(effort, gcd(effort, a, b), unknown, base);
      take_content(divisor);
      if (is_constant(divisor) || (quotient(effort, left, divisor) && quotient(effort, right, divisor))) {
        return divisor;
      }
    }
    base = floor_divide(base * 73794, 27011);  // The authors' ratio, which shares no factor with the last.
  }
  return constant(1);
}

Polynomial primitive_gcd(Effort& effort, const Polynomial& left, const Polynomial& right) {
  if (left == right) {
    return left;
  }
  const std::vector<Unknown> in_left = unknowns_of(left);
  const std::vector<Unknown> in_right = unknowns_of(right);
  std::vector<Unknown> shared;
  std::ranges::set_intersection(in_left, in_right, std::back_inserter(shared));
  if (shared.empty() || shared.size() > most_unknowns) {
    return constant(1);
  }
  if (shared != in_left) {
    return gcd_with_coefficients(effort, left, right, shared);
  }
  return shared != in_right ? gcd_with_coefficients(effort, right, left, shared)
                            : guessed_gcd(effort, left, right, shared.front());
}

}  // namespace

Polynomial gcd(Effort& effort, const Polynomial& left, const Polynomial& right) {
  effort.spend(2 * (left.size() + right.size()));
  const auto is_exact = [](const Polynomial& each) {
    return std::ranges::all_of(each, &Number::is_exact, &Entry::coefficient);
  };
  if (!is_exact(left) || !is_exact(right)) {
    return constant(1);
  }
  Polynomial a = left;
  Polynomial b = right;
  const Number content = gcd(take_content(a), take_content(b));
  Polynomial divisor = primitive_gcd(effort, a, b);
  for (Entry& entry : divisor) {
    entry.coefficient = entry.coefficient * content;
  }
  return divisor;
}

}  // namespace ricci::core::canonical
