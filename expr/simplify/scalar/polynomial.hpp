#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <limits>

#include "expr/simplify/scalar/arithmetic.hpp"

namespace ricci::core::canonical {

/// The most terms that a polynomial may have. More is a limit error.
inline constexpr std::size_t max_polynomial_terms = 1'000'000;
[[noreturn]] void fail_on_size();

/// The highest power that is taken for one of a variable, so that no exponent overflows.
inline constexpr std::int64_t max_exponent = 1 << 20;

/// Thrown when a search passes its bound, and caught where that was set.
struct GivenUp {};

/// Counts work in operations on short numbers, and polls the stop token.
class Effort {
 public:
  explicit Effort(Terms& terms, std::int64_t bound = std::numeric_limits<std::int64_t>::max())
      : terms_(terms), left_(bound) {}

  void spend(std::size_t work);
  [[nodiscard]] std::int64_t left() const { return left_; }
  [[nodiscard]] Terms& terms() const { return terms_; }

 private:
  Terms& terms_;
  std::int64_t left_;
};

using Unknown = std::size_t;

struct Power {
  Unknown unknown;
  std::int64_t exponent;
  bool operator==(const Power&) const = default;
};

/// By rising unknown, with no exponent 0. Only sums, products and powers allow negative ones.
using Monomial = boost::container::small_vector<Power, 4>;

struct Entry {
  Monomial monomial;
  Number coefficient;
  bool operator==(const Entry&) const = default;
};

/// In falling lexicographic order, with no coefficient 0.
using Polynomial = std::vector<Entry>;

struct MonomialHash {
  std::size_t operator()(const Monomial& monomial) const;
};

bool is_higher(const Monomial& left, const Monomial& right);

/// `left * right^times`.
Monomial multiply(const Monomial& left, const Monomial& right, std::int64_t times = 1);
std::int64_t exponent_of(const Monomial& monomial, Unknown unknown);

inline Polynomial constant(const Number& value) {
  return value == 0 ? Polynomial() : Polynomial{{{}, value}};
}

inline bool is_constant(const Polynomial& polynomial) {
  return polynomial.empty() || polynomial.front().monomial.empty();
}

std::int64_t degree_in(const Polynomial& polynomial, Unknown unknown);
std::vector<Unknown> unknowns_of(const Polynomial& polynomial);

/// Collects like terms. What it holds is charged to the budget.
class PolynomialSum {
 public:
  explicit PolynomialSum(Effort& effort) : effort_(effort), charge_(effort.terms().budget(), 0) {}

  /// Call it first, if at all.
  void reserve(std::size_t terms);

  void add(Monomial monomial, const Number& coefficient);
  void add(const Polynomial& polynomial, const Entry& multiplier);
  Polynomial total();

 private:
  Effort& effort_;
  Charge charge_;
  std::size_t bytes_ = 0;
  boost::unordered_flat_map<Monomial, Number, MonomialHash> table_;
};

Polynomial multiply(Effort& effort, const Polynomial& left, const Polynomial& right);

/// `exponent` is from 1 to max_exponent.
Polynomial power(Effort& effort, const Polynomial& base, std::int64_t exponent);

/// Nothing unless `divisor`, which is not 0, leaves no remainder.
std::optional<Polynomial> quotient(Effort& effort, const Polynomial& dividend, const Polynomial& divisor);

/// Divides a polynomial that is not 0 by the number that leaves it coprime integers and a positive first
/// one, and gives that number. Only the sign is taken if a coefficient is inexact.
Number take_content(Polynomial& polynomial);

/// A common divisor of two that are not 0: the greatest, unless their coefficients are inexact or it would be
/// costly to find. Theirs are integers, and its first is positive.
Polynomial gcd(Effort& effort, const Polynomial& left, const Polynomial& right);

Polynomial derivative(const Polynomial& polynomial, Unknown unknown);

/// The terms that the unknowns of some polynomials stand for.
class Unknowns {
 public:
  explicit Unknowns(Terms& terms) : terms_(terms) {}

  /// With whether it is new.
  std::pair<Unknown, bool> insert(Term meaning);

  [[nodiscard]] Term term_of(const Monomial& monomial, Flatten flatten = Flatten::open) const;
  [[nodiscard]] Term term_of(const Polynomial& polynomial) const;

 private:
  Terms& terms_;
  std::vector<Term> meanings_;
  boost::unordered_flat_map<std::size_t, Unknown> by_term_;
};

}  // namespace ricci::core::canonical
