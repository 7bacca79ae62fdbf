#pragma once

#include "parser/primitives.hpp"

// The rules that the grammar's translation units share. A rule's name is what an error says was expected.

namespace ricci::core::parsing {

using ExpressionRule = x3::rule<struct ExpressionTag>;
using PostfixRule = x3::rule<struct PostfixTag>;
using NameRule = x3::rule<struct NameTag>;
using ItemRule = x3::rule<struct ItemTag>;
using ArgumentsRule = x3::rule<struct ArgumentsTag>;
using NumberRule = x3::rule<struct NumberTag>;
using StringRule = x3::rule<struct StringTag>;
using FormatStringRule = x3::rule<struct FormatStringTag>;
using BlockRule = x3::rule<struct BlockTag>;
using ConditionalRule = x3::rule<struct ConditionalTag>;

// expressions.cpp
inline constexpr ExpressionRule expression = "an expression";

// operands.cpp
inline constexpr PostfixRule postfix = "an expression";
inline constexpr NameRule name = "a name";
inline constexpr ItemRule item = "an expression";  ///< A value or a spread.
inline constexpr ArgumentsRule arguments = "`(`";  ///< Leaves one node for each argument.

// numbers.cpp
inline constexpr NumberRule number = "a number";

// strings.cpp
inline constexpr StringRule plain_string = "a string";
inline constexpr FormatStringRule format_string = "an f-string";

// statements.cpp
inline constexpr BlockRule block = "`{`";
inline constexpr ConditionalRule conditional = "`if`";

BOOST_SPIRIT_DECLARE(ExpressionRule, PostfixRule, NameRule, ItemRule, ArgumentsRule, NumberRule, StringRule,
                     FormatStringRule, BlockRule, ConditionalRule)

inline constexpr auto comma = token(",");

/// One or more of `element`, with an optional trailing comma.
constexpr auto comma_list(const auto& element) {
  return element % comma >> -comma;
}

/// Refuses a spread on top of the stack, where no list is there to take its items.
void reject_lone_spread(State& state, const Match& match);

/// One `element`, or a tuple of them without brackets.
constexpr auto one_or_tuple(const auto& element) {
  return marked(element >> ((comma >> -comma_list(element))[build<SyntaxKind::tuple>] |
                            x3::eps[on_match<reject_lone_spread>]));
}

}  // namespace ricci::core::parsing
