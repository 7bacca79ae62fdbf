#include <map>

#include "expr/simplify/scalar/rewrites.hpp"

namespace ricci::core::canonical {
namespace {

/// The addends that hold one base, to powers that differ by numbers.
struct Holders {
  Part least;
  std::vector<std::size_t> addends;
};

/// By the base, and by what is not a number in its exponent. Powers of e are alike only if they are equal.
using HoldersByBase = std::map<std::pair<std::size_t, std::size_t>, Holders>;

HoldersByBase holders_in(const std::vector<Addend>& addends) {
  HoldersByBase holders;
  for (std::size_t index = 0; index < addends.size(); ++index) {
    Terms& terms = addends[index].term.terms();
    terms.poll();
    if (addends[index].term == 1) {
      continue;
    }
    for (const Part& factor : Factors(addends[index].term)) {
      const auto [rest, shift] = split_constant(factor.weight);
      const Term kind = factor.term == terms.e() || !shift.is_finite() ? factor.weight : rest;
      Holders& each = holders.try_emplace({factor.term->id, kind->id}, Holders{factor}).first->second;
      each.least = shift < split_constant(each.least.weight).second ? factor : each.least;
      each.addends.push_back(index);
    }
  }
  return holders;
}

Addend divided(const Addend& addend, const std::vector<Part>& divisors) {
  const Factors own(addend.term);
  std::vector<Part> factors(own.begin(), own.end());
  for (const auto& [base, exponent] : divisors) {
    Part& factor = *std::ranges::lower_bound(factors, base, base_precedes, &Part::term);
    factor.weight = factor.weight == exponent ? base.terms().number(0) : factor.weight - exponent;
  }
  return {product_of(addend.term.terms(), std::move(factors)), addend.coefficient};
}

}  // namespace

Term with_common_factors(Term term, const Polish& polish) {
  if (!is_wide_sum(term) || term.parts().back().term == 1) {
    return term;
  }
  std::vector<Addend> addends = addends_of(term);
  std::vector<Part> common;
  for (const auto& [key, holders] : holders_in(addends)) {
    if (holders.addends.size() == addends.size()) {
      common.push_back(holders.least);
    }
  }
  if (common.empty()) {
    return term;
  }
  for (Addend& addend : addends) {
    addend = divided(addend, common);
  }
  common.push_back({polish(sum_of(term.terms(), std::move(addends))), term.terms().one()});
  return product_of(term.terms(), std::move(common));
}

// Only a negative power shows that no factor of its base is 0.
Term with_absorbed_factors(Term term) {
  if (!term.is(Kind::product) || !is_open(term)) {
    return term;
  }
  std::vector<Part> factors(term.parts().begin(), term.parts().end());
  const auto root = std::ranges::find_if(factors, [](const Part& factor) {
    return factor.term.is(Kind::product) && factor.weight.is(Kind::number) && factor.weight.number() < 0;
  });
  if (root == factors.end()) {
    return term;
  }
  root->weight = root->weight + 1;
  factors.push_back({root->term, term.terms().number(-1)});
  return product_of(term.terms(), std::move(factors));
}

Term with_group(Term term, const Polish& polish) {
  if (!is_wide_sum(term)) {
    return term;
  }
  std::vector<Addend> addends = addends_of(term);
  const HoldersByBase all = holders_in(addends);
  const auto saving = [](const HoldersByBase::value_type& each) {
    const auto& [least, holders] = each.second;
    return (pow(least.term, least.weight)->length + 1) * static_cast<double>(holders.size() - 1);
  };
  const auto best = std::ranges::max_element(all, {}, saving);
  if (best == all.end() || best->second.addends.size() == 1 ||
      best->second.addends.size() == addends.size()) {
    return term;
  }
  std::vector<Addend> group;
  for (const std::size_t index : best->second.addends) {
    group.push_back(addends[index]);
    addends[index] = {term.terms().one(), 0};
  }
  return polish(sum_of(term.terms(), std::move(group))) + polish(sum_of(term.terms(), std::move(addends)));
}

}  // namespace ricci::core::canonical
