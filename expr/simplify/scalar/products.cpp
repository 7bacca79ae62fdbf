#include <cmath>

#include "expr/simplify/scalar/functions.hpp"

namespace ricci::core::canonical {
namespace {

/// A longer power of a number stays a power.
constexpr double evaluated_bits = 4096;

/// The content of a sum stays inside a higher power, where it reads better.
constexpr std::int64_t content_exponent = 4;

Term exponent_product(Term inner, Term outer) {
  return outer.is(Kind::number) ? outer.number() * inner : inner * outer;
}

bool has_rational_power(const Number& base, const Number& exponent) {
  const auto is_whole = [&](const PrimePower& prime) { return (prime.exponent * exponent).is_integer(); };
  return !base.is_exact() || std::ranges::all_of(factorise(base), is_whole);
}

/// Factors go from `pending_` to `factors_` once no rule takes them apart, and back if like ones merge.
class ProductBuilder {
 public:
  ProductBuilder(Terms& terms, std::vector<Part> factors, Flatten flatten)
      : terms_(terms), flatten_(flatten), pending_(std::move(factors)) {}

  Term build() {
    settle();
    if (factors_.size() > 1) {
      join_relatives();
      settle();
    }
    if (factors_.empty() || coefficient_ == 0) {
      return terms_.number(coefficient_);
    }
    sort_polling(terms_, factors_,
                 [](const Part& a, const Part& b) { return base_precedes(a.term, b.term); });
    const bool is_bare = factors_.size() == 1 && factors_.front().weight == 1;
    const Term product = is_bare ? factors_.front().term : terms_.compound(Kind::product, factors_);
    return coefficient_ == 1 ? product : sum_of(terms_, {{product, coefficient_}}, flatten_);
  }

 private:
  void add(Term base, Term exponent) { pending_.push_back({base, exponent}); }
  void add(Term base, const Number& exponent) { add(base, terms_.number(exponent)); }

  void settle() {
    while (!pending_.empty()) {
      for (std::size_t index = 0; index < pending_.size(); ++index) {
        terms_.poll();
        const Part factor = pending_[index];
        if (!take_apart(factor.term, factor.weight)) {
          factors_.push_back(factor);
        }
      }
      pending_.clear();
      merge_like_bases();
    }
  }

  /// Leaves the factors in the order of their ids.
  void merge_like_bases() {
    sort_polling(terms_, factors_, [](const Part& a, const Part& b) { return a.term->id < b.term->id; });
    auto kept = factors_.begin();
    for (auto first = factors_.begin(); first != factors_.end();) {
      const Term base = first->term;
      const auto last =
          std::find_if(first, factors_.end(), [&](const Part& part) { return part.term != base; });
      if (last - first == 1) {
        *kept++ = *first++;
        continue;
      }
      std::vector<Addend> exponents;
      for (; first != last; ++first) {
        exponents.push_back({first->weight, 1});
      }
      add(base, sum_of(terms_, std::move(exponents), flatten_));
    }
    factors_.erase(kept, factors_.end());
  }

  bool take_apart(Term base, Term exponent) {
    if (exponent == 0 || base == 1) {
      return true;
    }
    if (exponent.is(Kind::number) && !exponent.number().is_exact()) {
      const Number& value = exponent.number();
      if (value.is_nan() || base == terms_.e()) {
        coefficient_ = coefficient_ * Number::real(std::exp(value.approximate()));
        return true;
      }
      if (std::abs(value.approximate()) == 0.5) {
        add(base, value.sign() * half());
        return true;
      }
    }
    if (base == terms_.e()) {
      return take_logarithms(exponent);
    }
    if (base.is(Kind::product)) {
      return take_product(base, exponent);
    }
    if (!exponent.is(Kind::number)) {
      return false;
    }
    const Number& times = exponent.number();
    if (base.is(Op::abs) && times.is_even()) {
      add(base.operand(), exponent);
      return true;
    }
    if (base.is(Op::cbrt) && (times / 3).is_integer()) {
      add(base.operand(), times / 3);
      return true;
    }
    if (base.is(Op::sign) && times.is_integer() && times != 1 && times != 2) {
      add(base, times.is_even() ? 2 : 1);
      return true;
    }
    return base.is(Kind::number) ? take_number(base.number(), times)
                                 : base.is(Kind::sum) && take_content(base, times);
  }

  bool take_number(const Number& base, const Number& exponent) {
    if (abs(exponent) == 1) {
      coefficient_ = exponent == 1 ? coefficient_ * base : coefficient_ / base;
      return true;
    }
    if (base == -1 && exponent.is_integer()) {
      coefficient_ = exponent.is_even() ? coefficient_ : -coefficient_;
      return true;
    }
    if (!base.is_exact() || !exponent.is_exact() || base == 0) {
      coefficient_ = coefficient_ * Number::real(std::pow(base.approximate(), exponent.approximate()));
      return true;
    }
    if (base.sign() < 0 && exponent.is_fractional()) {
      coefficient_ = Number::real(std::nan(""));
      return true;
    }
    if (base.bits() * std::abs(exponent.approximate()) > evaluated_bits) {
      return false;
    }
    for (const auto& [prime, count] :
         exponent.is_integer() ? std::vector<PrimePower>{{base, 1}} : factorise(base)) {
      const Number whole = floor(count * exponent);
      coefficient_ = coefficient_ * power(prime, static_cast<std::int64_t>(whole.approximate()));
      if (whole != count * exponent) {
        factors_.push_back({terms_.number(prime), terms_.number(count * exponent - whole)});
      }
    }
    return true;
  }

  /// (c * x)^r is c^r * x^r, where r is whole or c is positive. Higher roots of c would only clutter.
  bool take_content(Term sum, const Number& exponent) {
    const auto [rest, signed_content] = split_content(sum);
    const Number content = exponent.is_integer() ? signed_content : abs(signed_content);
    const bool is_short =
        flatten_ == Flatten::all || (content.bits() * std::abs(exponent.approximate()) <= open_bits &&
                                     (!is_wide_sum(sum) || abs(exponent) <= content_exponent));
    if (content == 1 || !content.is_finite() || !(is_short || content == -1)) {
      return false;
    }
    if (exponent.denominator() > 2 && !has_rational_power(content, exponent)) {
      return false;
    }
    // A long sum's opposite would be a multiple of it again, and not this sum's own form.
    if (content != signed_content && is_wide_sum(sum) && !is_open(sum)) {
      return false;
    }
    add(terms_.number(content), exponent);
    add(content == signed_content ? rest : -rest, exponent);
    return true;
  }

  bool take_product(Term product, Term exponent) {
    if (flatten_ != Flatten::all && !is_open(product)) {
      return false;
    }
    if (exponent.is_integer()) {
      for (const Part& part : product.parts()) {
        add(part.term, exponent.number() * part.weight);
      }
      return true;
    }
    if (product.parts().size() == 1) {
      return take_power(product.parts().front(), exponent);
    }
    return exponent.is(Kind::number) && take_roots(product, exponent);
  }

  /// (x^a)^b is x^(a * b), unless x^a may hide the sign of x.
  bool take_power(const Part& inner, Term exponent) {
    const auto [base, first] = inner;
    const bool is_exact = first.is(Kind::number) && first.number().is_exact();
    const bool keeps_sign =
        first.is(Kind::number) && (is_exact ? !first.number().is_even() : first.number().is_fractional());
    if (base.is_nonnegative() || keeps_sign) {
      add(base, exponent_product(first, exponent));
      return true;
    }
    if (is_exact && exponent.is(Kind::number)) {
      add(apply(Op::abs, base), exponent_product(first, exponent));
      return true;
    }
    return false;
  }

  /// Takes constants and whole powers out of a root. A factor that may be 0 stays in, unless none may be
  /// negative: sqrt(x^2 * y) is defined at x = 0 for every y.
  bool take_roots(Term product, Term exponent) {
    const auto alone = [&](const Part& part) {
      return part.weight == 1 ? part.term : terms_.compound(Kind::product, {&part, 1});
    };
    const bool has_no_sign =
        std::ranges::all_of(product.parts(), [&](const Part& part) { return alone(part).is_nonnegative(); });
    std::vector<Part> rest;
    for (const Part& part : product.parts()) {
      const bool is_simpler = part.term.is(Kind::number) || part.term.is(Kind::constant) ||
                              exponent_product(part.weight, exponent).is_integer();
      if (is_simpler && (has_no_sign || alone(part).is_positive())) {
        add(alone(part), exponent);
      } else {
        rest.push_back(part);
      }
    }
    if (rest.size() == product.parts().size()) {
      return false;
    }
    add(product_of(terms_, std::move(rest), flatten_), exponent);
    return true;
  }

  /// exp(c * log(x) + y) is x^c * exp(y).
  bool take_logarithms(Term exponent) {
    const auto is_logarithm = [](const Addend& addend) { return addend.term.is(Op::log); };
    if (!is_open(exponent)) {
      return false;
    }
    std::vector<Addend> addends = addends_of(exponent);
    if (std::ranges::none_of(addends, is_logarithm)) {
      return false;
    }
    for (const Addend& addend : addends) {
      if (is_logarithm(addend)) {
        add(addend.term.operand(), addend.coefficient);
      }
    }
    std::erase_if(addends, is_logarithm);
    add(terms_.e(), sum_of(terms_, std::move(addends)));
    return true;
  }

  /// The factor with that base and a whole exponent, which is not yet used up.
  Part* whole_power(Term base) {
    const auto found =
        std::ranges::lower_bound(factors_, base->id, {}, [](const Part& part) { return part.term->id; });
    const bool is_there = found != factors_.end() && found->term == base;
    return is_there && found->weight.is_integer() && found->weight != 0 ? &*found : nullptr;
  }

  /// Joins the factors whose bases differ, but are functions of one another.
  void join_relatives() {
    for (Part& factor : factors_) {
      terms_.poll();
      const Term base = factor.term;
      if (base.is(Kind::sum) && factor.weight != 0) {
        join_multiple(factor);
      } else if (const Family* family = family_led_by(base)) {
        join_family(*family, base.operand());
      }
    }
    std::erase_if(factors_, [](const Part& factor) { return factor.weight == 0; });
  }

  /// A sum that kept its content takes in whole powers of the same sum without it.
  void join_multiple(Part& factor) {
    const auto [primitive, content] = split_content(factor.term);
    Part* twin = content == 1 || !content.is_finite() ? nullptr : whole_power(primitive);
    if (twin != nullptr && content.bits() * std::abs(twin->weight.number().approximate()) <= open_bits) {
      add(terms_.number(content), -twin->weight);
      add(factor.term, factor.weight + twin->weight);
      factor.weight = terms_.number(0);
      twin->weight = factor.weight;
    }
  }

  void join_family(const Family& family, Term argument) {
    const std::array<Term, 3> members = family.members(argument);
    std::array<Part*, 3> present{};
    Exponents before;
    for (std::size_t index = 0; index < members.size(); ++index) {
      present.at(index) = whole_power(members.at(index));
      before.at(index) = present.at(index) != nullptr ? present.at(index)->weight.number() : 0;
    }
    const Exponents after = family.shorter(before);
    for (std::size_t index = 0; after != before && index < members.size(); ++index) {
      if (present.at(index) != nullptr) {
        present.at(index)->weight = terms_.number(0);
      }
      add(members.at(index), after.at(index));
    }
  }

  Terms& terms_;
  Flatten flatten_;
  Number coefficient_ = 1;
  std::vector<Part> pending_;
  std::vector<Part> factors_;
};

}  // namespace

Term product_of(Terms& terms, std::vector<Part> factors, Flatten flatten) {
  return ProductBuilder(terms, std::move(factors), flatten).build();
}

Term operator*(Term x, Term y) {
  Terms& terms = x.terms();
  return product_of(terms, {{x, terms.one()}, {y, terms.one()}});
}

Term operator/(Term x, Term y) {
  Terms& terms = x.terms();
  return product_of(terms, {{x, terms.one()}, {y, terms.number(-1)}});
}

Term pow(Term base, Term exponent) {
  return product_of(base.terms(), {{base, exponent}});
}

Term pow(Term base, const Number& exponent) {
  return pow(base, base.terms().number(exponent));
}

Term sqrt(Term x) {
  return pow(x, half());
}

Term exp(Term x) {
  return pow(x.terms().e(), x);
}

}  // namespace ricci::core::canonical
