#pragma once

#include <string>

#include "algebra/scalar.hpp"
#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

// Numbers as text, correctly rounded and never through the locale.

/// Python's `repr` of a plain number.
std::string number_text(Context& context, const Value& number);

/// The fewest digits that read back as `real`, laid out as Python does, but a whole number has no ".0".
std::string shortest_text(double real);

/// `%.*f`.
std::string fixed_text(double real, std::size_t decimals);

/// `%.*e`, or without `decimals` the fewest that read back as `real`.
std::string scientific_text(double real, std::optional<std::size_t> decimals = std::nullopt);

/// Adds ".0" to text that is only a whole number.
std::string with_point(std::string text);

/// The plain number that prints with the fewest digits that tell `element` apart in its own dtype.
Value as_printed(const Scalar& element);

}  // namespace ricci::core
