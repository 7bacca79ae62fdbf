#pragma once

#include <deque>
#include <map>

#include "expr/simplify/scalar/polynomial.hpp"

namespace ricci::core::canonical {

/// A rational function, kept in factors so that what its terms share is never multiplied out.
struct Fraction {
  Number coefficient = 1;
  std::map<std::size_t, std::int64_t> powers;  ///< By the factor's place in its Field. No exponent is 0.
  bool operator==(const Fraction&) const = default;
};

/// `unknown^degree` is `value`.
struct Relation {
  Unknown unknown;
  std::int64_t degree;
  Polynomial value;
};

/// Arithmetic on rational functions of unknowns that may be related. Each result is equal to what was asked
/// for at every point where that is defined, and a sum that the relations make 0 is found to be.
class Field {
 public:
  explicit Field(Effort& effort) : effort_(effort) {}

  /// The value holds only lower unknowns.
  void add_root(Relation root) { roots_.push_back(std::move(root)); }

  /// `sine^2 + sign * cosine^2` is `sign`.
  void add_circle(Unknown sine, Unknown cosine, int sign);

  Fraction fraction_of(Polynomial polynomial);
  [[nodiscard]] const Polynomial& factor(std::size_t place) const { return factors_[place]; }

  /// The factors whose exponents have that sign, multiplied out, with the coefficient above the line.
  Polynomial multiplied_out(const Fraction& fraction, int side);

  /// `left * right^times`, with nothing cancelled but equal factors.
  static Fraction product(Fraction left, const Fraction& right, std::int64_t times = 1);
  Fraction sum(std::span<const Fraction> addends);

  // Other forms of a fraction.

  /// With no divisor common to a factor above the line and one below.
  Fraction cancelled(Fraction fraction) { return refined(std::move(fraction), true); }

  /// With repeated factors, and those that lack some unknown, split off. No two have a common divisor.
  Fraction factorised(const Fraction& fraction);

  /// With factors multiplied together where terms cancel, as in `(x - 1) * (x + 1)`.
  Fraction condensed(Fraction fraction);

  /// With one polynomial above the line, divided by what divides it only through the relations.
  Fraction divided_out(const Fraction& fraction);

 private:
  struct Circle {
    Relation sine;
    Relation cosine;
  };

  Polynomial substituted(const Polynomial& polynomial, const Relation& relation);
  Polynomial without_root_powers(Polynomial polynomial);

  /// The same for any two polynomials that the relations make equal.
  Polynomial normal(Polynomial polynomial);
  Polynomial shortest(const Polynomial& polynomial);
  std::optional<Polynomial> related_quotient(const Polynomial& dividend, const Polynomial& divisor);

  std::size_t place_of(Polynomial primitive);
  Fraction refined(Fraction fraction, bool only_across);
  bool refine_once(Fraction& fraction, bool only_across);

  /// Writes the factor at `place`, if it is there, as `divisor` times the rest.
  void split(Fraction& fraction, std::size_t place, const Polynomial& divisor);

  /// A proper divisor, or 1.
  Polynomial divisor_of(const Polynomial& polynomial);

  Effort& effort_;
  std::vector<Relation> roots_;
  std::vector<Circle> circles_;
  std::deque<Polynomial> factors_;  ///< Unknowns, and primitive polynomials that none divides.
  std::multimap<std::size_t, std::size_t> places_;  ///< By hash.
  std::map<std::pair<std::size_t, std::size_t>, Polynomial> divisors_;
};

}  // namespace ricci::core::canonical
