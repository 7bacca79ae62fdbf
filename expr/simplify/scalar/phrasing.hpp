#pragma once

#include "expr/simplify/scalar/arithmetic.hpp"

namespace ricci::core::canonical {

/// A product as it is written. The parts need not be canonical.
struct Quotient {
  bool is_negated = false;
  std::vector<Part> above;  ///< Never empty.
  std::vector<Part> below;
};

/// Chooses, among the ways to write a canonical term, the one that a person would.
class Phrasing {
 public:
  explicit Phrasing(bool takes_out_multiples) : takes_out_multiples_(takes_out_multiples) {}

  /// Records which way round a difference was first written: `(1 - x)^2` need not become `(x - 1)^2`.
  void notice(Term term);

  /// `2 * x - 2 * y` as twice `x - y`.
  [[nodiscard]] std::optional<Addend> as_multiple(Term sum) const;

  /// By falling degree, but with a positive term first, and a series by rising degree.
  static std::vector<Addend> ordered(Term sum);

  /// One that `leads` its sum is negated only if no difference in it can be turned round instead.
  [[nodiscard]] Quotient quotient(const Addend& addend, bool leads) const;

 private:
  bool takes_out_multiples_;
  TermMap first_written_;
};

}  // namespace ricci::core::canonical
