#include <boost/unordered/unordered_flat_map.hpp>

#include "expr/simplify/scalar/rewrites.hpp"

namespace ricci::core::canonical {
namespace {

/// Each pair of the sines and cosines in a term is tried, so there may be only so many.
constexpr std::size_t most_waves = 6;
constexpr std::int64_t highest_joined_power = 8;

/// `first(a) * second(b) + sign * third(a) * fourth(b)` is `result(a + turn * b)`.
struct AngleSum {
  Op first;
  Op second;
  int sign;
  Op third;
  Op fourth;
  Op result;
  int turn;
};

// clang-format off
constexpr auto angle_sums = std::to_array<AngleSum>({
    {Op::cos,  Op::cos,  +1, Op::sin,  Op::sin,  Op::cos,  -1},
    {Op::cos,  Op::cos,  -1, Op::sin,  Op::sin,  Op::cos,  +1},
    {Op::sin,  Op::cos,  +1, Op::cos,  Op::sin,  Op::sin,  +1},
    {Op::sin,  Op::cos,  -1, Op::cos,  Op::sin,  Op::sin,  -1},
    {Op::cosh, Op::cosh, +1, Op::sinh, Op::sinh, Op::cosh, +1},
    {Op::cosh, Op::cosh, -1, Op::sinh, Op::sinh, Op::cosh, -1},
    {Op::sinh, Op::cosh, +1, Op::cosh, Op::sinh, Op::sinh, +1},
    {Op::sinh, Op::cosh, -1, Op::cosh, Op::sinh, Op::sinh, -1},
});

/// `1 + weight * squared(a)^2` is `sign * result(2 * a)`.
struct DoubleAngle {
  int weight;
  Op squared;
  int sign;
  Op result;
};

constexpr auto double_angles = std::to_array<DoubleAngle>({
    {-2, Op::sin,  +1, Op::cos},
    {-2, Op::cos,  -1, Op::cos},
    {+2, Op::sinh, +1, Op::cosh},
    {-2, Op::cosh, -1, Op::cosh},
});
// clang-format on

/// The sines and cosines that a term is a multiple of, with one twice if its square is.
std::vector<Term> waves_in(Term term) {
  std::vector<Term> waves;
  for (const auto& [base, exponent] : Factors(term)) {
    const bool is_wave = base.is(Op::sin) || base.is(Op::cos) || base.is(Op::sinh) || base.is(Op::cosh);
    if (is_wave && exponent.is_integer() && exponent.is_positive()) {
      waves.insert(waves.end(), exponent == 1 ? 1 : 2, base);
    }
  }
  return waves.size() <= most_waves && is_open(term) ? waves : std::vector<Term>();
}

/// The addends of a sum, from which pairs are taken and replaced.
class Pairing {
 public:
  explicit Pairing(Term sum) : sum_(sum), addends_(addends_of(sum)) {
    for (std::size_t index = 0; index < addends_.size(); ++index) {
      places_[addends_[index].term->id] = index;
    }
  }

  /// Calls `pair(term)` for each term that is still there.
  template <class Pair>
  Term each(Pair pair) {
    for (current_ = 0; current_ < sum_.parts().size(); ++current_) {
      sum_.terms().poll();
      if (const Addend& addend = addends_[current_];
          addend.coefficient != 0 && addend.coefficient.is_finite()) {
        pair(Term(addend.term));
      }
    }
    return addends_.size() == sum_.parts().size() ? sum_ : sum_of(sum_.terms(), std::move(addends_));
  }

  /// If the sum holds a multiple of the current term plus `partner`, writes that of `total()` in its place.
  template <class Total>
  bool join(Term partner, Total total) {
    const auto [term, weight] = split_coefficient(partner);
    const auto found = places_.find(term->id);
    const Number coefficient = addends_[current_].coefficient;
    if (found == places_.end() || found->second == current_ ||
        addends_[found->second].coefficient != coefficient * weight) {
      return false;
    }
    addends_[current_].coefficient = 0;
    addends_[found->second].coefficient = 0;
    addends_.push_back({total(), coefficient});
    return true;
  }

 private:
  Term sum_;
  std::vector<Addend> addends_;
  boost::unordered_flat_map<std::size_t, std::size_t> places_;
  std::size_t current_ = 0;
};

bool join_waves(Pairing& pairing, Term term, Term first, Term second, bool doubles) {
  const Term a = first.operand();
  const Term b = second.operand();
  const Term rest = term / (first * second);
  const auto joins_sum = [&](const AngleSum& rule) {
    return first.is(rule.first) && second.is(rule.second) && (doubles || a != b || rule.turn < 0) &&
           pairing.join(rule.sign * (rest * (apply(rule.third, a) * apply(rule.fourth, b))),
                        [&] { return rest * apply(rule.result, a + rule.turn * b); });
  };
  const auto joins_double = [&](const DoubleAngle& rule) {
    return doubles && first == second && first.is(rule.squared) && pairing.join(rest / rule.weight, [&] {
      return rule.sign * (rest * apply(rule.result, 2 * a)) / rule.weight;
    });
  };
  return std::ranges::any_of(angle_sums, joins_sum) || std::ranges::any_of(double_angles, joins_double);
}

Term doubled(Term term) {
  for (const Term wave : waves_in(term)) {
    if (wave.is(Op::sin) || wave.is(Op::sinh)) {
      const Term both = wave * apply(wave.is(Op::sin) ? Op::cos : Op::cosh, wave.operand());
      const Term other = term / both * apply(wave->op, 2 * wave.operand());
      if (other->length + 2 < term->length) {
        return other / 2;
      }
    }
  }
  return term;
}

}  // namespace

Term with_joined_angles(Term term, bool doubles) {
  const auto has_waves = [](const Part& part) { return waves_in(part.term).size() > 1; };
  if (!is_wide_sum(term) || std::ranges::none_of(term.parts(), has_waves)) {
    return term;
  }
  Pairing pairing(term);
  return pairing.each([&](Term addend) {
    const std::vector<Term> waves = waves_in(addend);
    for (std::size_t first = 0; first < waves.size(); ++first) {
      for (std::size_t second = 0; second < waves.size(); ++second) {
        if (first != second && join_waves(pairing, addend, waves[first], waves[second], doubles)) {
          return;
        }
      }
    }
  });
}

Term with_secant(Term term) {
  if (!term.is(Kind::sum) || term.parts().size() != 2) {
    return term;
  }
  const auto [square, weight] = term.parts().front();
  const bool is_tangent = square.is(Kind::product) && square.operand().is(Op::tan);
  if (!is_tangent || square != pow(square.operand(), 2) ||
      term.parts().back() != Part{term.terms().one(), weight}) {
    return term;
  }
  return weight * pow(apply(Op::cos, square.operand().operand()), -2);
}

Term with_double_angles(Term term) {
  std::vector<Addend> addends = addends_of(term);
  bool has_changed = false;
  for (Addend& addend : addends) {
    const Term before = std::exchange(addend.term, doubled(addend.term));
    has_changed = has_changed || before != addend.term;
  }
  return has_changed ? sum_of(term.terms(), std::move(addends)) : term;
}

Term with_joined_logarithms(Term term) {
  const auto is_logarithm = [](const Addend& each) {
    return each.term.is(Op::log) && each.coefficient.is_exact();
  };
  std::vector<Addend> addends = addends_of(term);
  if (std::ranges::count_if(addends, is_logarithm) < 2 || !is_open(term)) {
    return term;
  }
  Number unit = 0;
  for (const Addend& addend : addends) {
    unit = is_logarithm(addend) ? gcd(unit, addend.coefficient) : unit;
  }
  std::vector<Part> factors;
  for (const Addend& addend : addends) {
    if (is_logarithm(addend)) {
      // A high power could overflow where its logarithm does not.
      if (abs(addend.coefficient / unit) > highest_joined_power) {
        return term;
      }
      factors.push_back({addend.term.operand(), term.terms().number(addend.coefficient / unit)});
    }
  }
  std::erase_if(addends, is_logarithm);
  addends.push_back({apply(Op::log, product_of(term.terms(), std::move(factors))), unit});
  return sum_of(term.terms(), std::move(addends));
}

Term with_hyperbolic_functions(Term term) {
  if (!is_wide_sum(term) || !is_open(term)) {
    return term;
  }
  Pairing pairing(term);
  return pairing.each([&](Term addend) {
    const Factors factors(addend);
    const Part* exponential = std::ranges::find(factors, term.terms().e(), &Part::term);
    if (exponential == factors.end()) {
      return;
    }
    const Term a = exponential->weight;
    const Term rest = addend / exp(a);
    if (!pairing.join(rest * exp(-a), [&] { return 2 * rest * apply(Op::cosh, a); })) {
      pairing.join(-rest * exp(-a), [&] { return 2 * rest * apply(Op::sinh, a); });
    }
  });
}

}  // namespace ricci::core::canonical
