#include <algorithm>
#include <cmath>
#include <tuple>

#include "expr/simplify/scalar/arithmetic.hpp"

namespace ricci::core::canonical {
namespace {

/// A long argument counts as this long, since it is given a name if it is written twice.
constexpr double longest_argument = 100;

/// Keeps lengths and degrees finite where sharing doubles them at each level.
constexpr double saturated = 1e15;

bool atom_precedes(Term left, Term right) {
  if (!left || !right) {
    return !left && right;
  }
  const Atom& a = left.atom();
  const Atom& b = right.atom();
  return std::forward_as_tuple(a.name.empty(), a.name, a.position, left->id) <
         std::forward_as_tuple(b.name.empty(), b.name, b.position, right->id);
}

int rank(Term base) {
  switch (base->kind) {
    case Kind::number:
    case Kind::literal:
      return 0;
    case Kind::constant:
      return base == base.terms().pi() ? 1 : 4;
    case Kind::atom:
      return 2;
    case Kind::sum:
    case Kind::product:
      return 3;
    default:
      return 5;
  }
}

bool exponent_precedes(Term left, Term right) {
  const auto key = [](Term exponent) {
    const bool is_number = exponent.is(Kind::number);
    return std::tuple(is_number, is_number ? -exponent.number().approximate() : 0, exponent->id);
  };
  return key(left) < key(right);
}

double digit_count(const Number& integer) {
  return integer.is_exact() ? std::floor(integer.bits() * std::log10(2.0) + 1e-9) + 1 : 4;
}

/// With the signs of multiplication and division, but not its own.
double coefficient_length(const Number& value) {
  const auto part_length = [](const Number& part) { return part == 1 ? 0 : digit_count(part) + 1; };
  return part_length(abs(value.numerator())) + part_length(value.denominator());
}

double number_length(const Number& value) {
  return digit_count(value.numerator()) +
         (value.denominator() == 1 ? 0 : digit_count(value.denominator()) + 1);
}

double argument_length(Term term) {
  return std::min(term->length, longest_argument);
}

double sum_length(Term sum) {
  double length = 0;
  bool has_positive = false;
  for (const auto& [term, weight] : sum.parts()) {
    length +=
        1 + (term == 1 ? number_length(weight.number()) : term->length + coefficient_length(weight.number()));
    has_positive = has_positive || weight.is_positive();
  }
  return has_positive ? length - 1 : length;
}

double factor_length(Term base, Term exponent) {
  if (base == base.terms().e()) {
    return std::size("exp()") - 1 + argument_length(exponent);
  }
  const double enclosed = base->length + (base.is(Kind::sum) || base.is(Kind::product) ? 2 : 0);
  if (!exponent.is(Kind::number)) {
    return enclosed + 1 + argument_length(exponent) + (exponent.is(Kind::atom) ? 0 : 2);
  }
  const Number size = abs(exponent.number());
  if (size == half()) {
    return std::size("sqrt()") - 1 + base->length;
  }
  return size == 1 ? enclosed : enclosed + 1 + number_length(size) + (size.denominator() == 1 ? 0 : 2);
}

double product_length(Term product) {
  double length = -1;
  std::size_t below = 0;
  for (const auto& [base, exponent] : product.parts()) {
    length += 1 + factor_length(base, exponent);
    below += exponent.is(Kind::number) && exponent.number().sign() < 0 ? 1 : 0;
  }
  return length + (below > 1 ? 2 : 0) + (below == product.parts().size() ? 2 : 0);
}

double length_of(Term term) {
  switch (term->kind) {
    case Kind::number:
      return number_length(term.number()) + (term.number().sign() < 0 ? 1 : 0);
    case Kind::atom:
      return term.atom().name.empty() ? 5 : 1;
    case Kind::sum:
      return sum_length(term);
    case Kind::product:
      return product_length(term);
    case Kind::call: {
      auto length = static_cast<double>(info(term->op).name.size() + 1);
      for (const Part& part : term.parts()) {
        length += 1 + argument_length(part.term);
      }
      return length;
    }
    default:
      return 1;
  }
}

double degree_of(Term term) {
  if (term.is(Kind::sum)) {
    return term.operand()->degree;
  }
  double degree = term.is(Kind::atom) ? 1 : 0;
  if (term.is(Kind::product)) {
    for (const auto& [base, exponent] : term.parts()) {
      const double times = exponent.is(Kind::number) ? exponent.number().approximate() : 1;
      degree += base->degree * std::clamp(times, -saturated, saturated);
    }
  }
  return degree;
}

}  // namespace

bool base_precedes(Term left, Term right) {
  const auto size = [](Term base) {
    return std::tuple(rank(base), base.is(Kind::atom) ? 0 : base->length, base->op);
  };
  if (size(left) != size(right)) {
    return size(left) < size(right);
  }
  return left->first_atom != right->first_atom ? atom_precedes(left->first_atom, right->first_atom)
                                               : left->id < right->id;
}

bool addend_precedes(Term left, Term right) {
  if (left.is(Kind::number) || right.is(Kind::number)) {
    return !left.is(Kind::number);
  }
  if (left->degree != right->degree) {
    return left->degree > right->degree;
  }
  const Factors a(left);
  const Factors b(right);
  return std::lexicographical_compare(
      a.begin(), a.end(), b.begin(), b.end(), [](const Part& x, const Part& y) {
        return x.term != y.term ? base_precedes(x.term, y.term) : exponent_precedes(x.weight, y.weight);
      });
}

void measure(TermNode& node) {
  const Term term(node);
  node.length = std::min(length_of(term), saturated);
  node.degree = std::clamp(degree_of(term), -saturated, saturated);
  node.first_atom = term.is(Kind::atom) ? term : Term();
  for (const Part& part : node.parts) {
    if (part.weight && part.weight.is(Kind::number)) {
      node.bits = std::max(node.bits, static_cast<float>(part.weight.number().bits()));
    }
    const Term atom = part.term->first_atom || !part.weight ? part.term->first_atom : part.weight->first_atom;
    if (atom && atom != node.first_atom && (!node.first_atom || atom_precedes(atom, node.first_atom))) {
      node.first_atom = atom;
    }
  }
}

}  // namespace ricci::core::canonical
