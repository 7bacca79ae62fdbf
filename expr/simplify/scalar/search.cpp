#include "expr/simplify/scalar/search.hpp"

namespace ricci::core::canonical {
namespace {

/// A derivative keeps the shape of its function, and so its accuracy, unless another is this much shorter.
constexpr double clear_gain = 0.8;

/// The quick search may have given up on a longer derivative, and the next would then swell further.
constexpr double swollen = 400;

/// Grouping costs the square of a sum's width.
constexpr std::size_t widest_grouped = 64;
constexpr int joining_rounds = 4;

/// What setting up an attempt costs, in the units of Effort.
constexpr std::int64_t attempt_overhead = 100;

Term shorter(Term best, Term other) {
  return other->length < best->length ? other : best;
}

Term joined(Term term, bool doubles) {
  for (int round = 0; round < joining_rounds; ++round) {
    const Term next = shorter(term, with_joined_angles(term, doubles));
    if (std::exchange(term, next) == next) {
      break;
    }
  }
  return term;
}

Term grouped(Term term) {
  if (term.parts().size() > widest_grouped) {
    return term;
  }
  const Term factored =
      with_common_factors(term, [](Term rest) { return shorter(rest, with_group(rest, grouped)); });
  return shorter(term, factored != term ? factored : with_group(term, grouped));
}

/// Applies `polish` to a term, and first to its factors.
Term throughout(const Polish& polish, Term term) {
  const auto [rest, coefficient] = split_coefficient(term);
  if (rest.is(Kind::product)) {
    const auto replace = [&](Term base, bool is_enclosed) { return is_enclosed ? base : polish(base); };
    term = shorter(term, coefficient * with_operands(rest, replace, Flatten::open));
  }
  return polish(term);
}

Term lightly_polished(Term term) {
  return joined(term, false);
}

Term polished(Term term) {
  term = joined(term, true);
  for (const auto rewrite :
       {with_joined_logarithms, with_hyperbolic_functions, with_double_angles, grouped}) {
    term = shorter(term, rewrite(term));
  }
  return term;
}

/// Whether arithmetic on it could cancel anything: it has a sum at its top, or among its factors.
bool may_cancel(Term term) {
  const auto is_sum = [](const Part& part) { return part.term.is(Kind::sum); };
  return is_wide_sum(term) ||
         (term.is(Kind::product) && term.parts().size() > 1 && std::ranges::any_of(term.parts(), is_sum));
}

}  // namespace

Search::Search(Goal goal)
    : goal_(goal),
      quick_{.each = 30'000, .reserve = 600'000, .income = 2, .longest = 2'000},
      thorough_(goal == Goal::tidy
                    ? Allowance{.each = 200'000, .reserve = 200'000, .income = 1, .longest = 1e5}
                    : Allowance{.each = 1'000'000, .reserve = 6'000'000, .income = 8, .longest = 1e9}) {}

Term Search::operator()(Term root) {
  const auto improved = [&](Term operand, bool is_enclosed) {
    return is_enclosed ? finished(shortened_.find(operand)) : shortened_.find(operand);
  };
  const Term result = finished(shortened_.fill(
      root, [&](Term term) { return shortened(with_operands(term, improved, Flatten::open)); }));
  if (!shortened_.find(result)) {
    shortened_.set(result, result);
  }
  return result;
}

Term Search::shortened(Term term) {
  for (Allowance* allowance : {&quick_, &thorough_}) {
    allowance->reserve += allowance->income * static_cast<std::int64_t>(term.parts().size());
  }
  // A product may be new here, if a coefficient came out when its factors were shortened.
  if (const auto [rest, coefficient] = split_coefficient(term); rest.is(Kind::product) && rest != term) {
    const Term known = shortened_.find(rest);
    return coefficient * (known ? known : shortened(rest));
  }
  term = with_secant(shorter(term, with_absorbed_factors(term)));
  if (!may_cancel(term)) {
    return term;
  }
  Term best = lightly_polished(term);
  best = shorter(best, with_common_factors(best, std::identity()));
  return preferred(best, shortest_form(term, best, Insight::plain, quick_, lightly_polished));
}

Term Search::preferred(Term plain, Term shortest) const {
  return goal_ == Goal::tidy && shortest->length > clear_gain * plain->length ? plain : shortest;
}

Term Search::finished(Term term) {
  const bool is_arithmetic = term.is(Kind::sum) || term.is(Kind::product);
  if (!is_arithmetic || (goal_ == Goal::tidy && term->length < swollen)) {
    return term;
  }
  if (const Term known = finished_.find(term)) {
    return known;
  }
  Term best = term;
  if (goal_ == Goal::tidy) {
    best = preferred(term, shortest_form(term, term, Insight::plain, thorough_, lightly_polished));
  } else if (thorough_.reserve > 0) {
    best = shortest_form(term, throughout(polished, term), Insight::plain, thorough_, polished);
    best = shortest_form(term, best, Insight::unfolded, thorough_, polished);
  }
  finished_.set(term, best);
  finished_.set(best, best);
  return best;
}

Term Search::shortest_form(Term term, Term best, Insight insight, Allowance& allowance,
                           const Polish& polish) {
  if (allowance.reserve <= 0 || term->length > allowance.longest || best.is(Kind::number)) {
    return best;
  }
  // An attempt may run into debt, so that a small income is not wasted on ones that cannot end.
  Effort effort(term.terms(), allowance.each);
  std::vector<Term> seen;
  try {
    RationalForm(effort, insight).explore(term, [&](Term form) {
      // Polishing does not make up for much more length.
      if (std::ranges::count(seen, form) == 0 && form->length < 8 * best->length) {
        seen.push_back(form);
        best = shorter(best, throughout(polish, form));
        effort.spend(static_cast<std::size_t>(form->length));
      }
      return !best.is(Kind::number);
    });
  } catch (const GivenUp&) {
    // What was offered before still stands.
  }
  allowance.reserve -= attempt_overhead + allowance.each - effort.left();
  return best;
}

}  // namespace ricci::core::canonical
