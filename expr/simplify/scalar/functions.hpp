#pragma once

#include <array>

#include "expr/simplify/scalar/arithmetic.hpp"

namespace ricci::core::canonical {

/// The canonical term for any operation. `dtype` is that of the result.
Term apply(Op op, DType dtype, std::span<const Term> operands);
Term apply(Op op, Term x);

/// A term like `term` with `replace(operand, is_enclosed)` for each operand. One is enclosed unless `term`
/// is a rational function of it.
Term with_operands(Term term, const std::function<Term(Term, bool)>& replace, Flatten flatten);

// The rules, by subject. Each gives a null term if none applies.
Term trigonometric_rule(Op op, Term x);
Term logarithmic_rule(Op op, Term x);
Term selection_rule(Op op, DType dtype, std::span<const Term> operands);
Term complex_rule(Op op, DType dtype, std::span<const Term> operands);
Term sign_rule(Op op, Term x);
Term number_rule(Op op, std::span<const Term> operands);

/// arctan2 of constants.
Term angle_rule(Term y, Term x);

using Exponents = std::array<Number, 3>;

/// Three functions of one argument, whose whole powers can stand in for one another in a product.
struct Family {
  std::array<Term, 3> (*members)(Term argument);
  Exponents (*shorter)(const Exponents& exponents);
};

/// Null unless `base` is among the two members of a family of which any product that shortens has one.
const Family* family_led_by(Term base);

}  // namespace ricci::core::canonical
