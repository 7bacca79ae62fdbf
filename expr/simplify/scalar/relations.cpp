#include "expr/simplify/scalar/field.hpp"

// What a Field does with the relations between its unknowns.
namespace ricci::core::canonical {
namespace {

/// A product that would have more terms is seldom shorter for being multiplied out, unless it is then
/// divided.
constexpr double most_multiplied_terms = 32;
constexpr double most_divided_terms = 2000;

/// With the unknown's sign turned, so that the product of the two holds only its even powers.
Polynomial conjugate(Polynomial polynomial, Unknown unknown) {
  for (auto& [monomial, coefficient] : polynomial) {
    coefficient = exponent_of(monomial, unknown) % 2 == 0 ? coefficient : -coefficient;
  }
  return polynomial;
}

}  // namespace

void Field::add_circle(Unknown sine, Unknown cosine, int sign) {
  const auto squared = [](Unknown unknown, int coefficient, int shift) {
    return Polynomial{{{{unknown, 2}}, coefficient}, {{}, shift}};
  };
  circles_.push_back({{sine, 2, squared(cosine, -sign, sign)}, {cosine, 2, squared(sine, -sign, 1)}});
}

Polynomial Field::substituted(const Polynomial& polynomial, const Relation& relation) {
  effort_.spend(1 + polynomial.size() / 4);
  if (degree_in(polynomial, relation.unknown) < relation.degree) {
    return polynomial;
  }
  std::map<std::int64_t, Polynomial> powers{{0, constant(1)}};
  PolynomialSum sum(effort_);
  for (const auto& [monomial, coefficient] : polynomial) {
    const std::int64_t times = exponent_of(monomial, relation.unknown) / relation.degree;
    if (!powers.contains(times)) {
      powers[times] = power(effort_, relation.value, times);
    }
    sum.add(powers[times], {multiply(monomial, {{relation.unknown, relation.degree}}, -times), coefficient});
  }
  return sum.total();
}

Polynomial Field::without_root_powers(Polynomial polynomial) {
  for (auto root = roots_.rbegin(); root != roots_.rend(); ++root) {
    polynomial = substituted(polynomial, *root);
  }
  return polynomial;
}

Polynomial Field::normal(Polynomial polynomial) {
  polynomial = without_root_powers(std::move(polynomial));
  for (const Circle& circle : circles_) {
    polynomial = substituted(polynomial, circle.sine);
  }
  return polynomial;
}

Polynomial Field::shortest(const Polynomial& polynomial) {
  Polynomial best = polynomial;
  const auto consider = [&](Polynomial other) {
    if (other.size() < best.size()) {
      best = std::move(other);
    }
  };
  consider(without_root_powers(polynomial));
  if (!circles_.empty()) {
    consider(normal(polynomial));
  }
  for (std::size_t before = 0; std::exchange(before, best.size()) != best.size();) {
    for (const Circle& circle : circles_) {
      consider(substituted(best, circle.cosine));
      consider(substituted(best, circle.sine));
    }
  }
  return best;
}

std::optional<Polynomial> Field::related_quotient(const Polynomial& dividend, const Polynomial& divisor) {
  Polynomial above = dividend;
  Polynomial below = normal(divisor);
  const auto rationalise = [&](const Relation& relation) {
    if (relation.degree == 2 && degree_in(below, relation.unknown) > 0) {
      const Polynomial other = conjugate(below, relation.unknown);
      above = normal(multiply(effort_, above, other));
      below = normal(multiply(effort_, below, other));
    }
  };
  std::for_each(roots_.rbegin(), roots_.rend(), rationalise);
  for (const Circle& circle : circles_) {
    rationalise(circle.sine);
  }
  std::optional<Polynomial> result = below.empty() ? std::nullopt : quotient(effort_, above, below);
  // A conjugate may be 0 on a whole interval, as `x - abs(x)` is.
  return result && normal(multiply(effort_, *result, divisor)) == dividend ? result : std::nullopt;
}

Fraction Field::divided_out(const Fraction& fraction) {
  double terms = 1;
  for (const auto& [place, exponent] : fraction.powers) {
    const auto count = static_cast<double>(factors_[place].size());
    terms *= exponent > 0 ? 1 + (count - 1) * static_cast<double>(exponent) : 1;
  }
  const bool has_divisor =
      std::ranges::any_of(fraction.powers, [](const auto& each) { return each.second < 0; });
  if (terms > (has_divisor ? most_divided_terms : most_multiplied_terms)) {
    return fraction;
  }
  Polynomial above = normal(multiplied_out(fraction, 1));
  Fraction rest;
  for (auto [place, exponent] : fraction.powers) {
    for (; exponent < 0 && (!roots_.empty() || !circles_.empty()); ++exponent) {
      std::optional<Polynomial> less = related_quotient(above, factors_[place]);
      if (!less) {
        break;
      }
      above = std::move(*less);
    }
    if (exponent < 0) {
      rest.powers[place] = exponent;
    }
  }
  return product(rest, fraction_of(shortest(above)));
}

}  // namespace ricci::core::canonical
