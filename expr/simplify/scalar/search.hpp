#pragma once

#include "expr/simplify.hpp"
#include "expr/simplify/scalar/rational_form.hpp"
#include "expr/simplify/scalar/rewrites.hpp"

namespace ricci::core::canonical {

/// Shortens terms from the inside out, by trying other forms of each. Its work is bounded by a constant for
/// each term, and a reserve for all.
class Search {
 public:
  /// `goal` is tidy or simplest.
  explicit Search(Goal goal);

  Term operator()(Term root);

 private:
  struct Allowance {
    std::int64_t each;     ///< The most that one attempt may spend.
    std::int64_t reserve;  ///< What all may still spend.
    std::int64_t income;   ///< What each part of a term adds to that.
    double longest;        ///< The length past which no attempt is made.
  };

  /// For every term.
  Term shortened(Term term);

  /// For a whole formula or an argument in one, where a longer search can pay.
  Term finished(Term term);

  [[nodiscard]] Term preferred(Term plain, Term shortest) const;

  /// The shortest of `best` and the rational forms of `term`, each after `polish`.
  static Term shortest_form(Term term, Term best, Insight insight, Allowance& allowance,
                            const Polish& polish);

  Goal goal_;
  Allowance quick_;
  Allowance thorough_;
  TermMap shortened_;
  TermMap finished_;
};

}  // namespace ricci::core::canonical
