#include "expr/simplify/scalar/phrasing.hpp"

namespace ricci::core::canonical {
namespace {

bool is_difference(Term term) {
  const auto has_sign = [&](int sign) {
    return std::ranges::any_of(term.parts(),
                               [&](const Part& part) { return part.weight.number().sign() == sign; });
  };
  return is_wide_sum(term) && is_open(term) && has_sign(1) && has_sign(-1);
}

/// Whether a polynomial reads better from its lowest term, as `1 - x^2` and `x - x^3 / 6 + x^5 / 120` do.
bool rises(const std::vector<Addend>& addends) {
  const auto is_unordered = [](const Addend& a, const Addend& b) { return a.term->degree <= b.term->degree; };
  const auto is_larger = [](const Addend& a, const Addend& b) {
    return abs(a.coefficient) > abs(b.coefficient);
  };
  if (addends.back().coefficient < 0 || std::ranges::adjacent_find(addends, is_unordered) != addends.end()) {
    return false;
  }
  const Number& highest = addends.front().coefficient;
  const bool is_series = addends.size() > 2 && highest.denominator() != 1 &&
                         std::ranges::adjacent_find(addends, is_larger) == addends.end();
  return highest < 0 || is_series;
}

/// Joins the roots of numbers, with one another and with another square root: `sqrt(6)`, `1 / sqrt(2 * pi)`.
void join_roots(Terms& terms, std::vector<Part>& factors, Number& coefficient) {
  const auto is_number = [](const Part& part) { return part.term.is(Kind::number); };
  const auto numbers = std::ranges::find_if_not(factors, is_number);
  for (auto first = factors.begin(); first != numbers; ++first) {
    const bool is_root = first->term != 1 && first->weight.is(Kind::number) && !first->weight.is_integer();
    for (auto other = first + 1; is_root && other != numbers; ++other) {
      if (other->weight == first->weight) {
        first->term = first->term.number() * std::exchange(other->term, terms.one());
      }
    }
  }
  const auto root =
      std::find_if(factors.begin(), numbers, [](const Part& part) { return part.weight == half(); });
  if (root != numbers) {
    const Number radicand = root->term.number();
    const bool divides = (coefficient.denominator() / radicand).is_integer();
    const auto partner = std::find_if(numbers, factors.end(), [&](const Part& part) {
      return part.term != terms.e() && (part.weight == half() || (divides && part.weight == -half()));
    });
    if (partner != factors.end() ? partner->weight != half() : coefficient.denominator() == radicand) {
      coefficient = coefficient * radicand;
      root->weight = -root->weight;
    }
    if (partner != factors.end()) {
      partner->term = radicand * partner->term;
      root->term = terms.one();
    }
  }
  std::erase_if(factors, [](const Part& part) { return part.term == 1; });
}

}  // namespace

void Phrasing::notice(Term term) {
  if (is_difference(term)) {
    const auto [primitive, content] = split_content(term);
    if (!first_written_.find(primitive)) {
      first_written_.set(primitive, content.sign() * primitive);
    }
  }
}

std::optional<Addend> Phrasing::as_multiple(Term sum) const {
  const Number size = abs(sum.parts().front().weight.number());
  const bool has_constant = sum.parts().back().term == 1;
  if (!takes_out_multiples_ || !is_open(sum) || size == 1 || (has_constant && size.denominator() == 1)) {
    return std::nullopt;
  }
  std::vector<Addend> addends = addends_of(sum);
  const int sign =
      std::ranges::any_of(addends, [](const Addend& each) { return each.coefficient > 0; }) ? 1 : -1;
  for (Addend& addend : addends) {
    if (abs(addend.coefficient) != size) {
      return std::nullopt;
    }
    addend.coefficient = sign * addend.coefficient.sign();
  }
  return Addend{sum_of(sum.terms(), std::move(addends)), sign * size};
}

std::vector<Addend> Phrasing::ordered(Term sum) {
  std::vector<Addend> addends = addends_of(sum);
  if (rises(addends)) {
    std::ranges::reverse(addends);
  }
  const auto positive =
      std::ranges::find_if(addends, [](const Addend& each) { return each.coefficient > 0; });
  if (positive != addends.end()) {
    std::rotate(addends.begin(), positive, positive + 1);
  }
  return addends;
}

Quotient Phrasing::quotient(const Addend& addend, bool leads) const {
  Terms& terms = addend.term.terms();
  const Factors whole(addend.term);
  std::vector<Part> factors(whole.begin(), whole.end());
  Number coefficient = addend.coefficient;
  for (auto& [base, exponent] : factors) {
    const Term written = first_written_.find(base);
    if (written && written != base && exponent.is_integer() && addend.term.is(Kind::product)) {
      base = written;
      coefficient = exponent.number().is_even() ? coefficient : -coefficient;
    }
  }
  for (auto& [base, exponent] : factors) {
    if (leads && coefficient < 0 && exponent == 1 && base.parts().size() == 2 && is_difference(base)) {
      base = -base;
      coefficient = -coefficient;
    }
  }
  join_roots(terms, factors, coefficient);

  Quotient written{coefficient < 0};
  if (coefficient.denominator() != 1) {
    written.below.push_back({terms.number(coefficient.denominator()), terms.one()});
  }
  for (const auto& [base, exponent] : factors) {
    // 0^-n is defined for some n at which 1 / 0^n is not.
    const bool may_divide = exponent.is(Kind::number) || !base->signs.zero;
    const bool divides = may_divide && base != terms.e() && split_coefficient(exponent).coefficient < 0;
    (divides ? written.below : written.above).push_back({base, divides ? -exponent : exponent});
  }
  if (const Number top = abs(coefficient.numerator()); top != 1 || written.above.empty()) {
    written.above.insert(written.above.begin(), {terms.number(top), terms.one()});
  }
  return written;
}

}  // namespace ricci::core::canonical
