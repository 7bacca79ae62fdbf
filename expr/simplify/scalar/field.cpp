#include "expr/simplify/scalar/field.hpp"

namespace ricci::core::canonical {
namespace {

constexpr double longest_coefficient_bits = 4096;

Monomial common_monomial(const Polynomial& polynomial) {
  Monomial common = polynomial.front().monomial;
  for (const Entry& entry : polynomial) {
    Monomial lower;
    for (const auto& [unknown, exponent] : common) {
      if (const std::int64_t least = std::min(exponent, exponent_of(entry.monomial, unknown)); least > 0) {
        lower.push_back({unknown, least});
      }
    }
    common = lower;
  }
  return common;
}

/// The least exponent of each factor, where one that lacks it has 0.
Fraction common_part(const std::vector<const Fraction*>& addends) {
  std::map<std::size_t, std::vector<std::int64_t>> exponents;
  for (const Fraction* addend : addends) {
    for (const auto& [place, exponent] : addend->powers) {
      exponents[place].push_back(exponent);
    }
  }
  Fraction common;
  for (const auto& [place, each] : exponents) {
    if (const std::int64_t least = std::ranges::min(each); least < 0 || each.size() == addends.size()) {
      common.powers[place] = least;
    }
  }
  return common;
}

}  // namespace

std::size_t Field::place_of(Polynomial primitive) {
  std::size_t hash = 0;
  for (const auto& [monomial, coefficient] : primitive) {
    boost::hash_combine(hash, MonomialHash()(monomial) + coefficient.hash());
  }
  for (auto [next, last] = places_.equal_range(hash); next != last; ++next) {
    if (factors_[next->second] == primitive) {
      return next->second;
    }
  }
  factors_.push_back(std::move(primitive));
  return places_.emplace(hash, factors_.size() - 1)->second;
}

Fraction Field::fraction_of(Polynomial polynomial) {
  effort_.spend(1 + polynomial.size());
  // Inexact coefficients may have overflowed.
  if (!std::ranges::all_of(polynomial, &Number::is_finite, &Entry::coefficient)) {
    throw GivenUp();
  }
  if (polynomial.empty()) {
    return {0};
  }
  Fraction fraction{polynomial.size() == 1 ? polynomial.front().coefficient : take_content(polynomial)};
  const Monomial common = common_monomial(polynomial);
  for (const auto& [unknown, exponent] : common) {
    fraction.powers[place_of({{{{unknown, 1}}, 1}})] = exponent;
  }
  if (polynomial.size() > 1) {
    for (Entry& entry : polynomial) {
      entry.monomial = multiply(entry.monomial, common, -1);
    }
    fraction.powers[place_of(std::move(polynomial))] = 1;
  }
  return fraction;
}

Polynomial Field::multiplied_out(const Fraction& fraction, int side) {
  Entry single{{}, side > 0 ? fraction.coefficient : 1};
  for (const auto& [place, exponent] : fraction.powers) {
    if (exponent * side > 0 && factors_[place].size() == 1) {
      single.monomial = multiply(single.monomial, factors_[place].front().monomial, exponent * side);
    }
  }
  effort_.spend(fraction.powers.size());
  Polynomial total = single.coefficient == 0 ? Polynomial() : Polynomial{single};
  for (const auto& [place, exponent] : fraction.powers) {
    if (exponent * side > 0 && factors_[place].size() > 1) {
      total = multiply(effort_, total, power(effort_, factors_[place], exponent * side));
    }
  }
  return total;
}

Fraction Field::product(Fraction left, const Fraction& right, std::int64_t times) {
  const Number& scale = right.coefficient;
  const double bits = left.coefficient.bits() + scale.bits() * static_cast<double>(std::abs(times));
  const bool is_exact = scale.is_exact() && left.coefficient.is_exact();
  if ((scale == 0 && times < 0) || bits > (is_exact ? longest_coefficient_bits : 2 * open_bits)) {
    throw GivenUp();
  }
  left.coefficient = left.coefficient * power(scale, times);
  for (const auto& [place, exponent] : right.powers) {
    const std::int64_t total = left.powers[place] += exponent * times;
    if (std::abs(total) > max_exponent) {
      throw GivenUp();
    }
    if (total == 0) {
      left.powers.erase(place);
    }
  }
  return left.coefficient == 0 ? Fraction{0} : left;
}

Fraction Field::sum(std::span<const Fraction> addends) {
  std::vector<const Fraction*> nonzero;
  for (const Fraction& addend : addends) {
    if (addend.coefficient != 0) {
      nonzero.push_back(&addend);
    }
  }
  const Fraction common = common_part(nonzero);
  PolynomialSum total(effort_);
  for (const Fraction* addend : nonzero) {
    effort_.spend(common.powers.size());
    total.add(multiplied_out(product(*addend, common, -1), 1), {{}, 1});
  }
  return cancelled(product(common, fraction_of(shortest(total.total()))));
}

Fraction Field::refined(Fraction fraction, bool only_across) {
  while (refine_once(fraction, only_across)) {
  }
  return fraction;
}

bool Field::refine_once(Fraction& fraction, bool only_across) {
  std::vector<std::pair<std::size_t, std::int64_t>> sums;
  std::ranges::copy_if(fraction.powers, std::back_inserter(sums),
                       [&](const auto& each) { return factors_[each.first].size() > 1; });
  for (auto first = sums.begin(); first != sums.end(); ++first) {
    for (auto second = first + 1; second != sums.end(); ++second) {
      effort_.spend(1);
      if (only_across && (first->second > 0) == (second->second > 0)) {
        continue;
      }
      Polynomial& divisor = divisors_[{first->first, second->first}];
      if (divisor.empty()) {
        divisor = gcd(effort_, factors_[first->first], factors_[second->first]);
      }
      if (!is_constant(divisor)) {
        split(fraction, first->first, divisor);
        split(fraction, second->first, divisor);
        return true;
      }
    }
  }
  return false;
}

void Field::split(Fraction& fraction, std::size_t place, const Polynomial& divisor) {
  const auto found = fraction.powers.find(place);
  if (found == fraction.powers.end()) {
    return;
  }
  const std::int64_t exponent = found->second;
  fraction.powers.erase(found);
  const Fraction rest = fraction_of(quotient(effort_, factors_[place], divisor).value());
  fraction = product(std::move(fraction), product(rest, fraction_of(divisor)), exponent);
}

// What a polynomial shares with its derivative is repeated in it, or lacks that unknown.
Polynomial Field::divisor_of(const Polynomial& polynomial) {
  for (const Unknown unknown : unknowns_of(polynomial)) {
    Polynomial divisor = gcd(effort_, polynomial, derivative(polynomial, unknown));
    if (!is_constant(divisor)) {
      return divisor;
    }
  }
  return constant(1);
}

Fraction Field::factorised(const Fraction& fraction) {
  Fraction result = refined(fraction, false);
  // New factors take later places, so each is reached.
  for (auto next = result.powers.begin(); next != result.powers.end();) {
    const std::size_t place = next->first;
    if (const Polynomial divisor = divisor_of(factors_[place]); !is_constant(divisor)) {
      split(result, place, divisor);
    }
    next = result.powers.upper_bound(place);
  }
  return refined(std::move(result), false);
}

Fraction Field::condensed(Fraction fraction) {
  for (auto first = fraction.powers.begin(); first != fraction.powers.end(); ++first) {
    const Polynomial& left = factors_[first->first];
    for (auto second = std::next(first); left.size() > 1 && second != fraction.powers.end(); ++second) {
      const Polynomial& right = factors_[second->first];
      effort_.spend(1);
      if (right.size() == 1 || first->second != second->second) {
        continue;
      }
      const Polynomial both = shortest(multiply(effort_, left, right));
      if (both.size() + 1 < left.size() + right.size()) {
        const std::int64_t exponent = first->second;
        fraction.powers.erase(first);
        fraction.powers.erase(second);
        return condensed(product(std::move(fraction), fraction_of(both), exponent));
      }
    }
  }
  return fraction;
}

}  // namespace ricci::core::canonical
