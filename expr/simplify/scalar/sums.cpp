#include "expr/simplify/scalar/arithmetic.hpp"

namespace ricci::core::canonical {
namespace {

/// A longer content would make a sum harder to read than its own fractions do.
constexpr double content_bits = 64;

bool dissolves(const Addend& addend, Flatten flatten) {
  const Term sum = addend.term;
  if (!sum.is(Kind::sum) || !addend.coefficient.is_finite()) {
    return false;
  }
  const bool only_signs_change = abs(addend.coefficient) == 1 && sum.parts().size() <= open_parts;
  return flatten == Flatten::all || only_signs_change || is_open(sum);
}

/// Leaves each term once, with its total coefficient, and numbers as multiples of 1.
void collect(Terms& terms, std::vector<Addend>& addends, Flatten flatten) {
  for (std::size_t index = 0; index < addends.size(); ++index) {
    terms.poll();
    const Addend addend = addends[index];
    if (addend.term.is(Kind::number)) {
      addends[index] = {terms.one(), addend.coefficient * addend.term.number()};
    } else if (dissolves(addend, flatten)) {
      addends[index].coefficient = 0;
      for (const Part& part : addend.term.parts()) {
        addends.push_back({part.term, addend.coefficient * part.weight.number()});
      }
    }
  }
  sort_polling(terms, addends, [](const Addend& a, const Addend& b) { return a.term->id < b.term->id; });
  for (std::size_t index = 1; index < addends.size(); ++index) {
    terms.poll();
    if (Addend& before = addends[index - 1]; before.term == addends[index].term) {
      addends[index].coefficient = std::exchange(before.coefficient, 0) + addends[index].coefficient;
    }
  }
  std::erase_if(addends, [](const Addend& addend) { return addend.coefficient == 0; });
}

/// With the sign of the first term. Inexact coefficients have one only if they are all of one size.
Number content_of(Term sum) {
  const Number& first = sum.parts().front().weight.number();
  const auto is_as_large = [&](const Part& part) { return abs(part.weight.number()) == abs(first); };
  if (!first.is_exact() && is_open(sum) && std::ranges::all_of(sum.parts(), is_as_large)) {
    return first;
  }
  const int sign = first.sign();
  Number content = 0;
  for (const Part& part : sum.parts()) {
    const Number& coefficient = part.weight.number();
    if (!coefficient.is_exact() || coefficient.bits() > open_bits) {
      return sign;
    }
    content = gcd(content, coefficient);
    if (content.denominator().bits() > content_bits) {
      return sign;
    }
  }
  return sign * content;
}

}  // namespace

Term sum_of(Terms& terms, std::vector<Addend> addends, Flatten flatten) {
  collect(terms, addends, flatten);
  if (addends.empty()) {
    return terms.number(0);
  }
  if (const Addend& only = addends.front();
      addends.size() == 1 && (only.term == 1 || only.coefficient == 1)) {
    return only.term == 1 ? terms.number(only.coefficient) : only.term;
  }
  std::vector<Part> parts;
  parts.reserve(addends.size());
  for (const auto& [term, coefficient] : addends) {
    if (coefficient.is_nan()) {
      return terms.number(coefficient);
    }
    parts.push_back({term, terms.number(coefficient)});
  }
  sort_polling(terms, parts, [](const Part& a, const Part& b) { return addend_precedes(a.term, b.term); });
  return terms.compound(Kind::sum, parts);
}

std::vector<Addend> addends_of(Term term) {
  if (!term.is(Kind::sum)) {
    return {split_coefficient(term)};
  }
  std::vector<Addend> addends;
  addends.reserve(term.parts().size());
  for (const Part& part : term.parts()) {
    addends.push_back({part.term, part.weight.number()});
  }
  return addends;
}

Addend split_coefficient(Term term) {
  if (term.is(Kind::number)) {
    return {term.terms().one(), term.number()};
  }
  if (term.is(Kind::sum) && term.parts().size() == 1) {
    return {term.operand(), term.parts().front().weight.number()};
  }
  return {term, 1};
}

Addend split_content(Term term) {
  if (!is_wide_sum(term)) {
    return split_coefficient(term);
  }
  if (!term->primitive) {
    const Number content = content_of(term);
    std::vector<Part> parts(term.parts().begin(), term.parts().end());
    for (Part& part : parts) {
      part.weight = term.terms().number(part.weight.number() / content);
    }
    term->primitive = term.terms().compound(Kind::sum, parts);
  }
  const Number& first = term.parts().front().weight.number();
  return {term->primitive,
          first.is_finite() ? first / term->primitive.parts().front().weight.number() : first.sign()};
}

std::pair<Term, Number> split_constant(Term term) {
  if (term.is(Kind::number)) {
    return {term.terms().number(0), term.number()};
  }
  if (!is_wide_sum(term) || !is_open(term) || term.parts().back().term != 1) {
    return {term, 0};
  }
  const Number& constant = term.parts().back().weight.number();
  return {term - constant, constant};
}

Term operator-(Term x) {
  return -1 * x;
}

Term operator+(Term x, Term y) {
  return sum_of(x.terms(), {{x, 1}, {y, 1}});
}

Term operator-(Term x, Term y) {
  return sum_of(x.terms(), {{x, 1}, {y, -1}});
}

Term operator+(Term x, const Number& y) {
  return sum_of(x.terms(), {{x, 1}, {x.terms().one(), y}});
}

Term operator-(Term x, const Number& y) {
  return x + -y;
}

Term operator-(const Number& x, Term y) {
  return sum_of(y.terms(), {{y, -1}, {y.terms().one(), x}});
}

Term operator*(const Number& x, Term y) {
  if (y.is(Kind::number)) {
    return y.terms().number(x * y.number());
  }
  return x == 1 ? y : sum_of(y.terms(), {{y, x}});
}

Term operator/(Term x, const Number& y) {
  return reciprocal(y) * x;
}

}  // namespace ricci::core::canonical
