#pragma once

#include "expr/simplify/scalar/functions.hpp"

// Identities that may shorten a term or lengthen it, so a search decides. They look at its top alone, at a
// cost that is linear in its parts, and give it back if they do not apply.
namespace ricci::core::canonical {

using Polish = std::function<Term(Term)>;

/// `a * x + a * y` as `a * polish(x + y)`.
Term with_common_factors(Term term, const Polish& polish);

/// A sum as two, each polished: the terms with the factor that would save most if taken out, and the rest.
Term with_group(Term term, const Polish& polish);

/// `a / (x^2 * sqrt(a / x))` as `sqrt(a / x) / x`.
Term with_absorbed_factors(Term term);

/// `cos(a) * cos(b) + sin(a) * sin(b)` as `cos(a - b)`, and its kin: with a = b, sin² + cos² = 1.
/// Double angles, as from cos² - sin², hide what could still cancel, so they are made only if asked for.
Term with_joined_angles(Term term, bool doubles);

/// `tan(a)^2 + 1` as `1 / cos(a)^2`, which is as short, and joins other factors.
Term with_secant(Term term);

/// `2 * sin(a) * cos(a)` as `sin(2 * a)`.
Term with_double_angles(Term term);

/// `log(a) - 2 * log(b)` as `log(a / b^2)`.
Term with_joined_logarithms(Term term);

/// `exp(a) + exp(-a)` as `2 * cosh(a)`.
Term with_hyperbolic_functions(Term term);

/// A function in terms of more basic ones. Null for one that is basic.
Term unfolded(Term term);

}  // namespace ricci::core::canonical
