#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ricci::core::canonical {

/// An exact fraction of any size, or an inexact float. Arithmetic with an inexact one is IEEE's, and so is
/// division by zero. An exact result of over 1,000,000 bits is a limit error.
class Number {
 public:
  Number(std::int64_t integer = 0) : numerator_(integer) {}

  /// Exact if it is whole, and small enough not to have been rounded to that.
  static Number real(double value);

  /// Decimal digits after any minus sign.
  static Number parse(std::string_view text);

  [[nodiscard]] bool is_exact() const { return denominator_ != 0; }
  [[nodiscard]] bool is_finite() const;
  [[nodiscard]] bool is_nan() const;

  /// No inexact number is an integer or even, and a huge one is not fractional either.
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_even() const;
  [[nodiscard]] bool is_fractional() const;

  /// -1, 0 or 1; 0 for NaN.
  [[nodiscard]] int sign() const;
  [[nodiscard]] double approximate() const;

  /// Nothing unless it is an integer from -bound to bound.
  [[nodiscard]] std::optional<std::int64_t> integer_within(std::int64_t bound) const;

  /// The logarithm to base 2 of the longer of its two parts, or the size of an inexact one's exponent.
  /// It bounds how much a product grows, or how much nearer it comes to overflow.
  [[nodiscard]] double bits() const;

  /// An inexact number is its own numerator.
  [[nodiscard]] Number numerator() const;
  [[nodiscard]] Number denominator() const;

  /// Of an integer.
  [[nodiscard]] std::string digits() const;
  [[nodiscard]] std::size_t hash() const;

  /// With what it holds on the heap.
  [[nodiscard]] std::size_t bytes() const;

  friend Number operator-(const Number& value);
  friend Number operator+(const Number& left, const Number& right);
  friend Number operator*(const Number& left, const Number& right);
  friend Number reciprocal(const Number& value);

  /// Of exact numbers: the largest positive fraction of which both are whole multiples.
  friend Number gcd(const Number& left, const Number& right);

  /// Of integers, where `right` is positive.
  friend Number floor_divide(const Number& left, const Number& right);

  /// Identity: 1/2 is not 0.5, and NaN is itself.
  friend bool operator==(const Number& left, const Number& right);
  friend std::partial_ordering operator<=>(const Number& left, const Number& right);

 private:
  struct Big;

  Number(std::int64_t numerator, std::int64_t denominator);
  explicit Number(Big value);
  [[nodiscard]] bool is_small() const { return is_exact() && !big_; }
  [[nodiscard]] std::shared_ptr<const Big> widened() const;

  std::int64_t numerator_ = 0;      ///< Never the lowest int64. The bits of the float, if it is inexact.
  std::int64_t denominator_ = 1;    ///< Positive, and in lowest terms; 0 if it is inexact.
  std::shared_ptr<const Big> big_;  ///< The value, if and only if the two above cannot hold it.
};

Number operator-(const Number& left, const Number& right);
Number operator/(const Number& left, const Number& right);
Number abs(const Number& value);
Number power(const Number& base, std::int64_t exponent);

/// Of an exact number.
Number floor(const Number& value);

struct PrimePower {
  Number base;
  std::int64_t exponent;
};

/// The small primes of a positive exact number. What is left of each of its parts counts as one more prime,
/// or as a power of one.
std::vector<PrimePower> factorise(const Number& value);

}  // namespace ricci::core::canonical
