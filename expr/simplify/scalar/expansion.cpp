#include "expr/simplify/scalar/expansion.hpp"

#include "expr/simplify/scalar/functions.hpp"
#include "expr/simplify/scalar/polynomial.hpp"

namespace ricci::core::canonical {
namespace {

/// An infinity is never spread over terms, whose signs may differ.
bool is_power_of_sum(const Part& factor) {
  const auto is_finite = [](const Part& part) { return part.weight.number().is_finite(); };
  return is_wide_sum(factor.term) && factor.weight.is_integer() && factor.weight != -1 &&
         std::ranges::all_of(factor.term.parts(), is_finite);
}

bool needs_multiplying(const Addend& addend) {
  return addend.term.is(Kind::product) && addend.coefficient.is_finite() &&
         std::ranges::any_of(addend.term.parts(), is_power_of_sum);
}

Term multiplied_out(Term term);

/// Multiplies out one product, whose sums are multiplied out themselves.
class Multiplication {
 public:
  explicit Multiplication(Terms& terms) : terms_(terms), effort_(terms), unknowns_(terms) {}

  void append(const Addend& product, std::vector<Addend>& addends) {
    std::vector<Part> others;
    Polynomial total = constant(product.coefficient);
    for (const Part& factor : product.term.parts()) {
      if (!is_power_of_sum(factor)) {
        others.push_back(factor);
      } else if (factor.weight.number() < 0) {
        others.push_back({multiplied_out(pow(factor.term, -factor.weight)), terms_.number(-1)});
      } else {
        total = multiply(effort_, total, power_of(factor));
      }
    }
    const auto [rest, coefficient] = split_coefficient(product_of(terms_, std::move(others), Flatten::all));
    const Monomial common = monomial_of(rest);
    for (const Entry& entry : total) {
      addends.push_back({unknowns_.term_of(multiply(entry.monomial, common), Flatten::all),
                         entry.coefficient * coefficient});
    }
  }

 private:
  Monomial monomial_of(Term term) {
    Monomial monomial;
    for (const auto& [base, exponent] : Factors(term)) {
      const auto whole =
          exponent.is(Kind::number) ? exponent.number().integer_within(max_exponent) : std::nullopt;
      if (base != 1) {
        monomial.push_back({unknowns_.insert(whole ? base : pow(base, exponent)).first, whole.value_or(1)});
      }
    }
    std::ranges::sort(monomial, {}, &Power::unknown);
    return monomial;
  }

  Polynomial power_of(const Part& factor) {
    const std::optional<std::int64_t> exponent = factor.weight.number().integer_within(max_exponent);
    if (!exponent) {
      fail_on_size();
    }
    PolynomialSum base(effort_);
    for (const auto& [term, weight] : factor.term.parts()) {
      base.add(monomial_of(term), weight.number());
    }
    return power(effort_, base.total(), *exponent);
  }

  Terms& terms_;
  Effort effort_;
  Unknowns unknowns_;
};

Term multiplied_out(Term term) {
  std::vector<Addend> addends = addends_of(term);
  if (std::ranges::none_of(addends, needs_multiplying)) {
    return term;
  }
  // Roots may multiply to a sum, so the new terms are looked at too.
  for (std::size_t index = 0; index < addends.size(); ++index) {
    term.terms().poll();
    const Addend addend = addends[index];
    if (addend.term.is(Kind::sum) && addend.coefficient.is_finite()) {
      addends[index].coefficient = 0;
      for (const Part& part : addend.term.parts()) {
        addends.push_back({part.term, addend.coefficient * part.weight.number()});
      }
    } else if (needs_multiplying(addend)) {
      addends[index].coefficient = 0;
      Multiplication(term.terms()).append(addend, addends);
    }
  }
  std::erase_if(addends, [](const Addend& addend) { return addend.coefficient == 0; });
  return sum_of(term.terms(), std::move(addends), Flatten::all);
}

}  // namespace

Term Expansion::operator()(Term root) {
  return expanded_.fill(root, [&](Term term) {
    const auto expanded = [&](Term operand, bool /*is_enclosed*/) { return expanded_.find(operand); };
    return multiplied_out(with_operands(term, expanded, Flatten::all));
  });
}

}  // namespace ricci::core::canonical
