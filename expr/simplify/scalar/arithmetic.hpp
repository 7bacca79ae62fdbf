#pragma once

#include <algorithm>

#include "expr/simplify/scalar/term.hpp"

// Canonical sums and products of float64 terms. Each is equal to what was asked for wherever that is defined
// over the reals.
namespace ricci::core::canonical {

/// A sum is dissolved in a sum, or a product in a product, only if it has so few parts and so short weights.
/// That keeps work linear when long ones are shared, and coefficients clear of overflow.
inline constexpr std::size_t open_parts = 24;
inline constexpr double open_bits = 256;

enum class Flatten : std::uint8_t { open, all };

inline bool is_open(Term term) {
  return term.parts().size() <= open_parts && term->bits <= open_bits;
}

struct Addend {
  Term term;
  Number coefficient;
};

Term sum_of(Terms& terms, std::vector<Addend> addends, Flatten flatten = Flatten::open);
Term product_of(Terms& terms, std::vector<Part> factors, Flatten flatten = Flatten::open);

/// Any term as a sum.
std::vector<Addend> addends_of(Term term);

/// Any term as a product.
class Factors {
 public:
  explicit Factors(Term term) : alone_{term, term.terms().one()} {}

  [[nodiscard]] const Part* begin() const { return is_product() ? alone_.term.parts().data() : &alone_; }
  [[nodiscard]] const Part* end() const { return begin() + (is_product() ? alone_.term.parts().size() : 1); }

 private:
  [[nodiscard]] bool is_product() const { return alone_.term.is(Kind::product); }

  Part alone_;
};

/// `-2 * x` as `x` and -2.
Addend split_coefficient(Term term);

/// As that, and `2 - 4 * x` as `2 * x - 1` and -2: all multiples of a sum give one term.
Addend split_content(Term term);

/// `n + 2` as `n` and 2.
std::pair<Term, Number> split_constant(Term term);

/// Whether it is a sum of several parts.
inline bool is_wide_sum(Term term) {
  return term.is(Kind::sum) && term.parts().size() > 1;
}

inline Number half() {
  return reciprocal(Number(2));
}

Term operator-(Term x);
Term operator+(Term x, Term y);
Term operator-(Term x, Term y);
Term operator*(Term x, Term y);
Term operator/(Term x, Term y);
Term operator+(Term x, const Number& y);
Term operator-(Term x, const Number& y);
Term operator-(const Number& x, Term y);
Term operator*(const Number& x, Term y);
Term operator/(Term x, const Number& y);
Term pow(Term base, Term exponent);
Term pow(Term base, const Number& exponent);
Term sqrt(Term x);
Term exp(Term x);

/// A sort that can be stopped.
template <class Item, class Precedes>
void sort_polling(const Terms& terms, std::vector<Item>& items, Precedes precedes) {
  std::sort(items.begin(), items.end(), [&](const Item& left, const Item& right) {
    terms.poll();
    return precedes(left, right);
  });
}

}  // namespace ricci::core::canonical
