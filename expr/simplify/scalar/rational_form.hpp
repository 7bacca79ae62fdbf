#pragma once

#include "expr/simplify/scalar/field.hpp"

namespace ricci::core::canonical {

/// How far functions are taken apart before the rest is treated as unknowns.
enum class Insight : std::uint8_t {
  plain,     ///< Only into roots, sines and cosines.
  unfolded,  ///< Also by the formulas for sums of angles and of exponents, and by definitions.
};

/// A term as a rational function of the functions in it. Any member may throw GivenUp.
class RationalForm {
 public:
  RationalForm(Effort& effort, Insight insight);

  /// Calls `offer` with terms equal to `term`, the cheapest to find first, until it returns false.
  void explore(Term term, const std::function<bool(Term)>& offer);

 private:
  /// A base, or 1 for angles, and a term whose multiples are its exponents.
  using Key = std::pair<std::size_t, std::size_t>;

  struct Angle {
    Fraction sine{0};
    Fraction cosine{1};
  };

  /// Finds the largest unit of which all the multiples of a term are whole ones.
  void survey(Term term, int depth);
  void survey_power(Term base, Term exponent);
  void note_multiple(Term base, const Addend& multiple);
  [[nodiscard]] std::pair<Term, std::int64_t> in_units(Term base, const Addend& multiple) const;
  [[nodiscard]] std::vector<Addend> pieces(Term term) const;

  Fraction fraction_of(Term term);
  Fraction converted(Term term);
  Fraction power(Term base, Term exponent);
  Fraction root(Term meaning, std::int64_t degree, const Fraction& value);
  Fraction unknown(Term meaning);
  Angle circle(Op sine, Op cosine, Term argument);
  Angle angle(Term argument);
  Angle angle_sum(const Angle& left, const Angle& right);

  Term term_of(const Fraction& fraction);

  /// As a sum, if just one of its factors is.
  Term spread(const Fraction& fraction);

  Effort& effort_;
  Terms& terms_;
  Insight insight_;
  Field field_;
  Unknowns unknowns_;
  std::map<Key, Number> units_;
  std::map<Key, Number> least_shifts_;
  std::map<std::size_t, std::optional<Fraction>> fractions_;  ///< By term; empty once it is surveyed.
};

}  // namespace ricci::core::canonical
