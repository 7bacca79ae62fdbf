#include "expr/simplify/scalar/rational_form.hpp"

#include "expr/simplify/scalar/rewrites.hpp"

namespace ricci::core::canonical {
namespace {

/// Bounds the recursion.
constexpr int deepest = 100;
constexpr std::int64_t highest_harmonic = 16;

bool is_circular(Term term) {
  return term.is(Op::sin) || term.is(Op::cos) || term.is(Op::tan);
}

/// Only a base that is never 0 or negative has every power.
bool has_every_power(Term base) {
  return base.is(Kind::constant) || (base.is(Kind::number) && base.is_positive());
}

std::int64_t whole_exponent(const Number& value) {
  const std::optional<std::int64_t> exponent = value.integer_within(max_exponent);
  if (!exponent) {
    throw GivenUp();
  }
  return *exponent;
}

}  // namespace

RationalForm::RationalForm(Effort& effort, Insight insight)
    : effort_(effort), terms_(effort.terms()), insight_(insight), field_(effort), unknowns_(terms_) {}

void RationalForm::explore(Term term, const std::function<bool(Term)>& offer) {
  survey(term, 0);
  const Fraction fraction = fraction_of(term);
  const auto offer_forms = [&](const Fraction& form) {
    const Term as_sum = spread(form);
    return offer(term_of(form)) && (!as_sum || offer(as_sum));
  };
  if (!offer_forms(fraction)) {
    return;
  }
  const Fraction divided = field_.divided_out(fraction);
  if (!offer_forms(divided)) {
    return;
  }
  for (const Fraction* form : {&fraction, &divided}) {
    const Fraction factors = field_.factorised(*form);
    if (!offer(term_of(factors)) || !offer(term_of(field_.condensed(factors))) || divided == fraction) {
      return;
    }
  }
}

std::vector<Addend> RationalForm::pieces(Term term) const {
  std::vector<Addend> found =
      insight_ == Insight::unfolded ? addends_of(term) : std::vector{split_content(term)};
  for (Addend& piece : found) {
    piece = piece.coefficient.is_exact()
                ? piece
                : Addend{abs(piece.coefficient) * piece.term, piece.coefficient.sign()};
  }
  return found;
}

// A unit is negative while all its multiples are, so that exp(-x) does not turn into exp(x).
void RationalForm::note_multiple(Term base, const Addend& multiple) {
  Number& unit = units_.try_emplace({base->id, multiple.term->id}, multiple.coefficient).first->second;
  unit = (unit < 0 && multiple.coefficient < 0 ? -1 : 1) * gcd(unit, multiple.coefficient);
}

std::pair<Term, std::int64_t> RationalForm::in_units(Term base, const Addend& multiple) const {
  const auto found = units_.find({base->id, multiple.term->id});
  const Number& unit = found != units_.end() ? found->second : multiple.coefficient;
  return {unit * multiple.term, whole_exponent(multiple.coefficient / unit)};
}

void RationalForm::survey(Term term, int depth) {
  effort_.spend(1 + term.parts().size());
  if (depth > deepest) {
    throw GivenUp();
  }
  if (!fractions_.try_emplace(term->id).second) {
    return;
  }
  if (const Term definition = insight_ == Insight::unfolded ? unfolded(term) : Term()) {
    survey(definition, depth + 1);
  } else if (is_circular(term) && insight_ == Insight::unfolded) {
    for (const Addend& piece : pieces(term.operand())) {
      note_multiple(terms_.one(), {piece.term, abs(piece.coefficient)});
    }
  } else if (term.is(Kind::sum) || term.is(Kind::product) || term.is(Op::abs)) {
    for (const auto& [operand, weight] : term.parts()) {
      survey(operand, depth + 1);
      if (term.is(Kind::product)) {
        survey_power(operand, weight);
      }
    }
  } else if (term == terms_.e()) {
    survey_power(term, terms_.one());
  }
}

void RationalForm::survey_power(Term base, Term exponent) {
  if (exponent.is(Kind::number) && base != terms_.e()) {
    if (exponent.number().is_exact()) {
      note_multiple(base, {terms_.one(), reciprocal(exponent.number().denominator())});
    }
  } else if (has_every_power(base)) {
    for (const Addend& piece : pieces(exponent)) {
      note_multiple(base, piece);
    }
    note_multiple(base, {terms_.one(), 1});
  } else {
    const auto [rest, shift] = split_constant(exponent);
    Number& least = least_shifts_.try_emplace({base->id, rest->id}, shift).first->second;
    least = std::min(least, shift);
  }
}

Fraction RationalForm::fraction_of(Term term) {
  std::optional<Fraction>& known = fractions_[term->id];
  if (!known) {
    known = converted(term);
  }
  effort_.spend(1 + known->powers.size());
  return *known;
}

Fraction RationalForm::converted(Term term) {
  if (term.is(Kind::number)) {
    return field_.fraction_of(constant(term.number()));
  }
  if (const Term definition = insight_ == Insight::unfolded ? unfolded(term) : Term()) {
    return fraction_of(definition);
  }
  if (term.is(Kind::sum)) {
    std::vector<Fraction> addends;
    for (const auto& [addend, weight] : term.parts()) {
      addends.push_back(Field::product(fraction_of(addend), fraction_of(weight)));
    }
    return addends.size() == 1 ? addends.front() : field_.sum(addends);
  }
  if (term.is(Kind::product) || term == terms_.e()) {
    Fraction total;
    for (const auto& [base, exponent] : Factors(term)) {
      total = Field::product(std::move(total), power(base, exponent));
    }
    return field_.cancelled(std::move(total));
  }
  if (is_circular(term)) {
    const Term x = term.operand();
    const auto [sine, cosine] = insight_ == Insight::unfolded ? angle(x) : circle(Op::sin, Op::cos, x);
    return term.is(Op::tan) ? Field::product(sine, cosine, -1) : term.is(Op::sin) ? sine : cosine;
  }
  if (term.is(Op::sinh) || term.is(Op::cosh)) {
    const auto [sine, cosine] = circle(Op::sinh, Op::cosh, term.operand());
    return term.is(Op::sinh) ? sine : cosine;
  }
  return term.is(Op::abs) ? root(term, 2, Field::product({}, fraction_of(term.operand()), 2)) : unknown(term);
}

Fraction RationalForm::power(Term base, Term exponent) {
  if (exponent.is(Kind::number) && base != terms_.e()) {
    if (exponent.is_integer()) {
      return Field::product({}, fraction_of(base), whole_exponent(exponent.number()));
    }
    if (!exponent.number().is_exact()) {
      return unknown(pow(base, exponent));
    }
    const auto [unit, times] = in_units(base, {terms_.one(), exponent.number()});
    return Field::product(
        {}, root(pow(base, unit), whole_exponent(reciprocal(unit.number())), fraction_of(base)), times);
  }
  if (has_every_power(base)) {
    Fraction total;
    for (const Addend& piece : pieces(exponent)) {
      const auto [unit, times] = in_units(base, piece);
      const bool is_plain = piece.term == 1 && base != terms_.e();
      total =
          Field::product(std::move(total), is_plain ? power(base, unit) : unknown(pow(base, unit)), times);
    }
    return total;
  }
  // x^(n + 1) is x^n * x only if x^n is known to be defined.
  const auto [rest, shift] = split_constant(exponent);
  const Number steps = shift - least_shifts_.try_emplace({base->id, rest->id}, shift).first->second;
  if (!steps.is_integer() || steps <= 0) {
    return unknown(pow(base, exponent));
  }
  return Field::product(unknown(pow(base, exponent - steps)), fraction_of(base), whole_exponent(steps));
}

// The root of a / b is r / b, where r is the root of a polynomial: of a * b^(degree - 1).
Fraction RationalForm::root(Term meaning, std::int64_t degree, const Fraction& value) {
  Fraction below;
  for (const auto& [place, exponent] : value.powers) {
    if (exponent < 0) {
      below.powers[place] = (degree - 1 - exponent) / degree;
    }
  }
  const Term scaled = meaning * term_of(below);
  if (const auto [index, is_new] = unknowns_.insert(scaled); is_new) {
    field_.add_root({index, degree, field_.multiplied_out(Field::product(value, below, degree), 1)});
  }
  return Field::product(unknown(scaled), below, -1);
}

Fraction RationalForm::unknown(Term meaning) {
  return field_.fraction_of({{{{unknowns_.insert(meaning).first, 1}}, 1}});
}

RationalForm::Angle RationalForm::circle(Op sine, Op cosine, Term argument) {
  const Term y = apply(sine, argument);
  const Term x = apply(cosine, argument);
  const auto [first, is_new] = unknowns_.insert(y);
  if (const Unknown second = unknowns_.insert(x).first; is_new && first != second) {
    field_.add_circle(first, second, sine == Op::sin ? 1 : -1);
  }
  return {unknown(y), unknown(x)};
}

RationalForm::Angle RationalForm::angle(Term argument) {
  Angle total;
  for (const Addend& piece : pieces(argument)) {
    const auto [unit, times] = in_units(terms_.one(), piece);
    if (std::abs(times) > highest_harmonic) {
      throw GivenUp();
    }
    const Term sine = apply(Op::sin, unit);
    const bool is_known = piece.term == terms_.pi() && !split_coefficient(sine).term.is(Kind::call);
    Angle step = is_known ? Angle{fraction_of(sine), fraction_of(apply(Op::cos, unit))}
                          : circle(Op::sin, Op::cos, unit);
    step.sine.coefficient = times < 0 ? -step.sine.coefficient : step.sine.coefficient;
    for (std::int64_t count = 0; count < std::abs(times); ++count) {
      total = angle_sum(total, step);
    }
  }
  return total;
}

RationalForm::Angle RationalForm::angle_sum(const Angle& left, const Angle& right) {
  const Fraction sines = Field::product(Field::product({-1}, left.sine), right.sine);
  return {field_.sum(
              std::array{Field::product(left.sine, right.cosine), Field::product(left.cosine, right.sine)}),
          field_.sum(std::array{Field::product(left.cosine, right.cosine), sines})};
}

Term RationalForm::term_of(const Fraction& fraction) {
  std::vector<Part> factors{{terms_.number(fraction.coefficient), terms_.one()}};
  for (const auto& [place, exponent] : fraction.powers) {
    effort_.spend(8 * field_.factor(place).size());
    factors.push_back({unknowns_.term_of(field_.factor(place)), terms_.number(exponent)});
  }
  return product_of(terms_, std::move(factors));
}

Term RationalForm::spread(const Fraction& fraction) {
  const auto is_sum = [&](const auto& each) { return field_.factor(each.first).size() > 1; };
  const auto sum = std::ranges::find_if(fraction.powers, is_sum);
  if (std::ranges::count_if(fraction.powers, is_sum) != 1 || sum->second != 1) {
    return {};
  }
  Fraction rest = fraction;
  rest.powers.erase(sum->first);
  const Term multiplier = term_of(rest);
  std::vector<Addend> addends;
  for (const auto& [monomial, coefficient] : field_.factor(sum->first)) {
    effort_.spend(16);
    addends.push_back({unknowns_.term_of(monomial) * multiplier, coefficient});
  }
  return sum_of(terms_, std::move(addends));
}

}  // namespace ricci::core::canonical
