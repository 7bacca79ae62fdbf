#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "algebra/shape.hpp"

namespace ricci::core {

/// The length of an axis as a polynomial in names, as in `n`, `n - 1` and `m * n`.
///
/// A Shape holds one that is not a number as a negative code, and equal polynomials have equal codes. So
/// shapes can be compared and broadcast as they are, but arithmetic on them has to come through here.
class Extent {
 public:
  /// The names that a term multiplies, sorted; none for the constant term.
  using Names = std::vector<std::string>;

  Extent() = default;

  /// A count, or what `code` gave.
  explicit Extent(std::int64_t code);
  static Extent named(std::string name);

  /// The number of elements in a shape.
  static Extent product(const Shape& shape);

  [[nodiscard]] std::int64_t code() const;

  /// No coefficient is 0.
  [[nodiscard]] const std::map<Names, std::int64_t>& terms() const { return terms_; }
  [[nodiscard]] std::optional<std::int64_t> number() const;

  /// Nothing unless the extent is one name alone.
  [[nodiscard]] std::optional<std::string> name() const;

  /// The least value that it has when no name is below 1; nothing if some name lowers it.
  [[nodiscard]] std::optional<std::int64_t> least() const;

  /// Nothing unless `divisor` is one term, which divides each of these.
  [[nodiscard]] std::optional<Extent> divided_by(const Extent& divisor) const;

  [[nodiscard]] Extent substituted(const std::function<Extent(const std::string&)>& value_of) const;

  /// As the language writes it.
  [[nodiscard]] std::string text() const;

  friend Extent operator+(Extent left, const Extent& right);
  friend Extent operator-(const Extent& left, const Extent& right);
  friend Extent operator*(const Extent& left, const Extent& right);
  auto operator<=>(const Extent&) const = default;

 private:
  void add_term(const Names& names, std::int64_t coefficient);

  std::map<Names, std::int64_t> terms_;
};

/// `left + right` and `left * right`, of counts or codes.
std::int64_t extent_sum(std::int64_t left, std::int64_t right);
std::int64_t extent_product(std::int64_t left, std::int64_t right);

}  // namespace ricci::core
