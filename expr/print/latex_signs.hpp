#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// How LaTeX writes single names, numbers, operators and functions.
namespace ricci::core::printing {

/// How tightly a phrase holds together.
enum class Grip : std::uint8_t {
  relation,
  logic,
  sum,
  open,       ///< A Σ or cases, which takes in what follows it.
  entrywise,  ///< ⊙ and the like.
  product,
  raised,  ///< What has no room for a superscript: a power, a fraction, a function of brackets.
  atom,
};

/// How an operator, a function or an attribute is written. `#1` stands for its first part, and in place of
/// the hash, a sign from `needs` brackets a part that binds less tightly.
struct Form {
  std::string_view name;
  std::string_view pattern;
  Grip grip = Grip::raised;
};

inline constexpr std::string_view needs = "#!~??*?@";  // By Grip.

/// Null for what has no form of its own.
const Form* latex_form(std::string_view name);

/// What stands before a function's brackets.
std::string latex_function(const std::string& name);

/// Whether a power of it is written as in sin²(x).
bool takes_power(std::string_view function);

/// From the source text of a number without a sign.
std::string latex_number(std::string_view text);

/// A name as mathematics: `theta1` is `\theta_{1}`, and `x_max` is `x_{\mathrm{max}}`.
std::string latex_name(std::string_view name);

/// The text with its underscores escaped.
std::string latex_escaped(std::string_view text);

}  // namespace ricci::core::printing
