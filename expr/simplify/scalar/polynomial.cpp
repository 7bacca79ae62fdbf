#include "expr/simplify/scalar/polynomial.hpp"

#include <map>

#include "algebra/error.hpp"

namespace ricci::core::canonical {
namespace {

/// With the table's spare room, the sorted total, and an operand that is no longer charged itself.
constexpr std::size_t entry_bytes = 4 * sizeof(Entry);

/// The cost of arithmetic on it grows with its length, and faster.
std::size_t work_on(const Number& value) {
  const std::size_t blocks = value.bytes() / 64;
  return 1 + blocks + blocks * blocks / 16;
}

/// Whether no two terms of its power can be alike, since all its own but one have an unknown to themselves.
bool has_independent_terms(const Polynomial& polynomial) {
  boost::unordered_flat_map<Unknown, std::size_t> uses;
  for (const Entry& entry : polynomial) {
    for (const Power& factor : entry.monomial) {
      ++uses[factor.unknown];
    }
  }
  const auto has_none_of_its_own = [&](const Entry& entry) {
    return std::ranges::none_of(entry.monomial,
                                [&](const Power& factor) { return uses[factor.unknown] == 1; });
  };
  return std::ranges::count_if(polynomial, has_none_of_its_own) <= 1;
}

/// How many ways there are to choose `exponent` of `terms` with repetition; too many counts as one too many.
std::size_t choices(std::size_t terms, std::size_t exponent) {
  std::size_t count = 1;
  for (std::size_t step = 1; step <= std::min(terms - 1, exponent) && count <= max_polynomial_terms; ++step) {
    count = count * (terms + exponent - step) / step;
  }
  return std::min(count, max_polynomial_terms + 1);
}

/// Adds `so_far * (rest)^exponent` by the multinomial theorem. Each level chooses one more term to use, so
/// the depth is at most the logarithm of the number of choices.
void add_power(PolynomialSum& sum, const Entry& so_far, std::span<const Entry> rest, std::int64_t exponent) {
  if (exponent == 0) {
    sum.add(so_far.monomial, so_far.coefficient);
    return;
  }
  for (std::size_t index = 0; index + 1 < rest.size(); ++index) {
    Entry next = so_far;
    for (std::int64_t times = 1; times <= exponent; ++times) {
      next = {multiply(next.monomial, rest[index].monomial),
              next.coefficient * (rest[index].coefficient * (Number(exponent - times + 1) / times))};
      add_power(sum, next, rest.subspan(index + 1), exponent - times);
    }
  }
  sum.add(multiply(so_far.monomial, rest.back().monomial, exponent),
          so_far.coefficient * power(rest.back().coefficient, exponent));
}

}  // namespace

void fail_on_size() {
  fail(ErrorKind::limit, "expand: the result would pass the limit of {} terms", max_polynomial_terms);
}

void Effort::spend(std::size_t work) {
  terms_.poll();
  left_ -= static_cast<std::int64_t>(work);
  if (left_ < 0) {
    throw GivenUp();
  }
}

std::size_t MonomialHash::operator()(const Monomial& monomial) const {
  std::size_t seed = 0;
  for (const Power& factor : monomial) {
    boost::hash_combine(seed, (factor.unknown << 32) + factor.exponent);
  }
  return seed;
}

bool is_higher(const Monomial& left, const Monomial& right) {
  return std::ranges::lexicographical_compare(right, left, [](const Power& a, const Power& b) {
    return a.unknown != b.unknown ? a.unknown > b.unknown : a.exponent < b.exponent;
  });
}

Monomial multiply(const Monomial& left, const Monomial& right, std::int64_t times) {
  Monomial product;
  auto next = left.begin();
  for (const auto& [unknown, exponent] : right) {
    for (; next != left.end() && next->unknown < unknown; ++next) {
      product.push_back(*next);
    }
    const bool is_shared = next != left.end() && next->unknown == unknown;
    if (const std::int64_t total = exponent * times + (is_shared ? next++->exponent : 0); total != 0) {
      product.push_back({unknown, total});
    }
  }
  product.insert(product.end(), next, left.end());
  return product;
}

std::int64_t exponent_of(const Monomial& monomial, Unknown unknown) {
  const auto found = std::ranges::find(monomial, unknown, &Power::unknown);
  return found != monomial.end() ? found->exponent : 0;
}

std::int64_t degree_in(const Polynomial& polynomial, Unknown unknown) {
  std::int64_t degree = 0;
  for (const Entry& entry : polynomial) {
    degree = std::max(degree, exponent_of(entry.monomial, unknown));
  }
  return degree;
}

std::vector<Unknown> unknowns_of(const Polynomial& polynomial) {
  std::vector<Unknown> unknowns;
  for (const Entry& entry : polynomial) {
    std::ranges::transform(entry.monomial, std::back_inserter(unknowns), &Power::unknown);
  }
  std::ranges::sort(unknowns);
  unknowns.erase(std::unique(unknowns.begin(), unknowns.end()), unknowns.end());
  return unknowns;
}

void PolynomialSum::reserve(std::size_t terms) {
  charge_.resize(terms * entry_bytes);
  table_.reserve(terms);
}

void PolynomialSum::add(Monomial monomial, const Number& coefficient) {
  effort_.spend(work_on(coefficient) + monomial.size() / 8);
  const std::size_t bytes = entry_bytes + 2 * (monomial.size() * sizeof(Power) + coefficient.bytes());
  const auto [place, is_new] = table_.try_emplace(std::move(monomial), coefficient);
  if (!is_new) {
    place->second = place->second + coefficient;
    return;
  }
  if (table_.size() > max_polynomial_terms) {
    fail_on_size();
  }
  bytes_ += bytes;
  if (bytes_ > charge_.bytes()) {
    charge_.resize(bytes_ + bytes_ / 8);
  }
}

void PolynomialSum::add(const Polynomial& polynomial, const Entry& multiplier) {
  for (const Entry& entry : polynomial) {
    add(multiply(entry.monomial, multiplier.monomial), entry.coefficient * multiplier.coefficient);
  }
}

Polynomial PolynomialSum::total() {
  Polynomial entries;
  entries.reserve(table_.size());
  for (auto& [monomial, coefficient] : table_) {
    effort_.spend(1);
    if (coefficient != 0) {
      entries.push_back({monomial, std::move(coefficient)});
    }
  }
  sort_polling(effort_.terms(), entries,
               [](const Entry& a, const Entry& b) { return is_higher(a.monomial, b.monomial); });
  return entries;
}

Polynomial multiply(Effort& effort, const Polynomial& left, const Polynomial& right) {
  if (static_cast<std::int64_t>(left.size() * right.size()) > effort.left()) {
    throw GivenUp();
  }
  PolynomialSum product(effort);
  for (const Entry& entry : right) {
    product.add(left, entry);
  }
  return product.total();
}

Polynomial power(Effort& effort, const Polynomial& base, std::int64_t exponent) {
  if (exponent == 1 || base.empty()) {
    return base;
  }
  const std::size_t count = choices(base.size(), exponent);
  const bool is_independent = has_independent_terms(base);
  const auto bits = [](const Entry& entry) { return entry.coefficient.bits(); };
  const double longest = bits(std::ranges::max(base, {}, bits)) * static_cast<double>(exponent);
  const auto steps = static_cast<double>(is_independent ? count : exponent * base.size());
  if (steps + 4 * longest > static_cast<double>(effort.left())) {
    throw GivenUp();
  }
  if (is_independent && count > max_polynomial_terms) {
    fail_on_size();
  }
  if (is_independent) {
    PolynomialSum sum(effort);
    sum.reserve(count);
    add_power(sum, {{}, 1}, base, exponent);
    return sum.total();
  }
  Polynomial product = base;
  for (std::int64_t step = 1; step < exponent; ++step) {
    product = multiply(effort, product, base);
  }
  return product;
}

std::optional<Polynomial> quotient(Effort& effort, const Polynomial& dividend, const Polynomial& divisor) {
  effort.spend(dividend.size());
  std::map<Monomial, Number, decltype(&is_higher)> remainder(is_higher);
  for (const Entry& entry : dividend) {
    remainder.emplace_hint(remainder.end(), entry.monomial, entry.coefficient);
  }
  Polynomial result;
  for (; !remainder.empty(); remainder.erase(remainder.begin())) {
    const auto& [monomial, coefficient] = *remainder.begin();
    if (coefficient == 0) {
      continue;
    }
    const Entry next{multiply(monomial, divisor.front().monomial, -1),
                     coefficient / divisor.front().coefficient};
    if (std::ranges::any_of(next.monomial, [](const Power& factor) { return factor.exponent < 0; })) {
      return std::nullopt;
    }
    for (const Entry& entry : std::span(divisor).subspan(1)) {
      Number& place = remainder[multiply(entry.monomial, next.monomial)];
      place = place - entry.coefficient * next.coefficient;
      effort.spend(work_on(place));
    }
    result.push_back(next);
  }
  return result;
}

Number take_content(Polynomial& polynomial) {
  const bool is_exact = std::ranges::all_of(polynomial, &Number::is_exact, &Entry::coefficient);
  Number content = is_exact ? 0 : 1;
  for (const Entry& entry : polynomial) {
    content = is_exact ? gcd(content, entry.coefficient) : content;
  }
  content = polynomial.front().coefficient.sign() < 0 ? -content : content;
  const Number inverse = reciprocal(content);
  for (Entry& entry : polynomial) {
    entry.coefficient = entry.coefficient * inverse;
  }
  return content;
}

Polynomial derivative(const Polynomial& polynomial, Unknown unknown) {
  Polynomial result;
  for (const auto& [monomial, coefficient] : polynomial) {
    if (const std::int64_t exponent = exponent_of(monomial, unknown); exponent != 0) {
      result.push_back({multiply(monomial, {{unknown, -1}}), coefficient * exponent});
    }
  }
  return result;
}

std::pair<Unknown, bool> Unknowns::insert(Term meaning) {
  const auto [place, is_new] = by_term_.try_emplace(meaning->id, meanings_.size());
  if (is_new) {
    meanings_.push_back(meaning);
  }
  return {place->second, is_new};
}

Term Unknowns::term_of(const Monomial& monomial, Flatten flatten) const {
  std::vector<Part> factors;
  for (const auto& [unknown, exponent] : monomial) {
    factors.push_back({meanings_[unknown], terms_.number(exponent)});
  }
  return product_of(terms_, std::move(factors), flatten);
}

Term Unknowns::term_of(const Polynomial& polynomial) const {
  std::vector<Addend> addends;
  for (const auto& [monomial, coefficient] : polynomial) {
    addends.push_back({term_of(monomial), coefficient});
  }
  return sum_of(terms_, std::move(addends));
}

}  // namespace ricci::core::canonical
