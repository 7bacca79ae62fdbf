#include "algebra/extent.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "algebra/error.hpp"
#include "algebra/primitive.hpp"

namespace ricci::core {
namespace {

// Codes lie far apart, so that plain arithmetic on one does not land on another.
constexpr std::int64_t code_spacing = 1'000'000'007;

/// Interns polynomials, so that a Shape stays a row of integers. An entry never changes, and no result
/// depends on which code it has.
class Codes {
 public:
  static Codes& all() {
    static Codes codes;
    return codes;
  }

  std::int64_t code_of(const Extent& extent) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, added] =
        codes_.try_emplace(extent, first_extent_code - std::ssize(extents_) * code_spacing);
    if (added) {
      extents_.push_back(&entry->first);
    }
    return entry->second;
  }

  const Extent& extent_of(std::int64_t code) {
    const std::scoped_lock lock(mutex_);
    const std::int64_t distance = first_extent_code - code;
    if (distance % code_spacing != 0 || distance / code_spacing >= std::ssize(extents_)) {
      fail(ErrorKind::shape, "an extent is negative, or is symbolic where it has to be a number");
    }
    return *extents_[distance / code_spacing];
  }

 private:
  std::mutex mutex_;
  std::map<Extent, std::int64_t> codes_;
  std::vector<const Extent*> extents_;
};

/// Coefficients stay clear of the codes.
std::int64_t checked(bool overflowed, std::int64_t value) {
  if (overflowed || value <= first_extent_code || value >= -first_extent_code) {
    fail(ErrorKind::limit, "an extent is too large for any memory");
  }
  return value;
}

}  // namespace

Extent::Extent(std::int64_t code) {
  if (is_symbolic(code)) {
    *this = Codes::all().extent_of(code);
  } else {
    add_term({}, code);
  }
}

Extent Extent::named(std::string name) {
  Extent extent;
  extent.add_term({std::move(name)}, 1);
  return extent;
}

Extent Extent::product(const Shape& shape) {
  Extent count(1);
  for (const std::int64_t extent : shape) {
    count = count * Extent(extent);
  }
  return count;
}

void Extent::add_term(const Names& names, std::int64_t coefficient) {
  constexpr std::size_t most_terms = 256;
  if (terms_.size() >= most_terms || names.size() > max_rank) {
    fail(ErrorKind::limit, "a symbolic extent has at most {} terms, each of at most {} names", most_terms,
         max_rank);
  }
  std::int64_t& total = terms_[names];
  const bool overflowed = __builtin_add_overflow(total, coefficient, &total);
  if (checked(overflowed, total) == 0) {
    terms_.erase(names);
  }
}

std::int64_t Extent::code() const {
  const std::optional<std::int64_t> count = number();
  return count ? *count : Codes::all().code_of(*this);
}

std::optional<std::int64_t> Extent::number() const {
  if (terms_.empty()) {
    return 0;
  }
  return terms_.rbegin()->first.empty() ? std::optional(terms_.begin()->second) : std::nullopt;
}

std::optional<std::string> Extent::name() const {
  if (terms_.size() != 1 || terms_.begin()->first.size() != 1 || terms_.begin()->second != 1) {
    return std::nullopt;
  }
  return terms_.begin()->first.front();
}

std::optional<std::int64_t> Extent::least() const {
  if (std::ranges::any_of(terms_, [](const auto& term) { return !term.first.empty() && term.second < 0; })) {
    return std::nullopt;
  }
  return substituted([](const std::string& /*name*/) { return Extent(1); }).number();
}

std::optional<Extent> Extent::divided_by(const Extent& divisor) const {
  if (*this == divisor && !terms_.empty()) {
    return Extent(1);
  }
  if (divisor.terms_.size() != 1) {
    return std::nullopt;
  }
  const auto& [factors, scale] = *divisor.terms_.begin();
  Extent quotient;
  for (const auto& [names, coefficient] : terms_) {
    if (coefficient % scale != 0 || !std::ranges::includes(names, factors)) {
      return std::nullopt;
    }
    Names rest;
    std::ranges::set_difference(names, factors, std::back_inserter(rest));
    quotient.add_term(rest, coefficient / scale);
  }
  return quotient;
}

Extent Extent::substituted(const std::function<Extent(const std::string&)>& value_of) const {
  Extent total;
  for (const auto& [names, coefficient] : terms_) {
    Extent term(coefficient);
    for (const std::string& name : names) {
      term = term * value_of(name);
    }
    total = total + term;
  }
  return total;
}

std::string Extent::text() const {
  std::string text;
  const auto write = [&](const Names& names, std::int64_t coefficient) {
    text += text.empty() ? (coefficient < 0 ? "-" : "") : (coefficient < 0 ? " - " : " + ");
    if (names.empty() || std::abs(coefficient) != 1) {
      text += fmt::format("{}{}", std::abs(coefficient), names.empty() ? "" : " * ");
    }
    text += fmt::format("{}", fmt::join(names, " * "));
  };
  for (const auto& [names, coefficient] : terms_) {
    if (!names.empty()) {
      write(names, coefficient);
    }
  }
  if (const auto constant = terms_.find({}); constant != terms_.end()) {
    write({}, constant->second);
  }
  return text.empty() ? "0" : text;
}

Extent operator+(Extent left, const Extent& right) {
  for (const auto& [names, coefficient] : right.terms_) {
    left.add_term(names, coefficient);
  }
  return left;
}

Extent operator-(const Extent& left, const Extent& right) {
  return left + right * Extent(-1);
}

Extent operator*(const Extent& left, const Extent& right) {
  Extent product;
  for (const auto& [left_names, left_coefficient] : left.terms_) {
    for (const auto& [right_names, right_coefficient] : right.terms_) {
      Extent::Names names;
      std::ranges::merge(left_names, right_names, std::back_inserter(names));
      std::int64_t coefficient = 0;
      const bool overflowed = __builtin_mul_overflow(left_coefficient, right_coefficient, &coefficient);
      product.add_term(names, checked(overflowed, coefficient));
    }
  }
  return product;
}

bool Length::operator==(const Length& other) const {
  return *extent == *other.extent;
}

std::int64_t extent_sum(std::int64_t left, std::int64_t right) {
  return is_symbolic(left) || is_symbolic(right) ? (Extent(left) + Extent(right)).code() : left + right;
}

std::int64_t extent_product(std::int64_t left, std::int64_t right) {
  return is_symbolic(left) || is_symbolic(right) ? (Extent(left) * Extent(right)).code() : left * right;
}

}  // namespace ricci::core
