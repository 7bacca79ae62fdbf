#pragma once

#include <fmt/core.h>

#include <array>
#include <string>

#include "expr/syntax.hpp"

namespace ricci::core {

struct LiteralText {
  std::string operator()(None /*none*/) const { return "None"; }
  std::string operator()(Ellipsis /*ellipsis*/) const { return "..."; }
  std::string operator()(bool value) const { return value ? "True" : "False"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(const LongDigits& value) const {
    return fmt::format("{}#{}", value.base, value.digits);
  }
  std::string operator()(double value) const { return fmt::format("{}f", value); }
  std::string operator()(Imaginary value) const { return fmt::format("{}j", value.value); }
  std::string operator()(const std::string& value) const { return "'" + value + "'"; }
};

/// A tree as an S-expression. A node's head is its operators, or else its kind; then come its name and text.
inline std::string tree_text(const SyntaxNode& node) {
  constexpr std::array kinds{"literal", "name",  "format", "field",  "tuple",    "tensor", "spread",
                             "keyword", "slice", "call",   "index",  "dot",      "",       "",
                             "",        "and",   "or",     "fn",     "param",    "rest",   "block",
                             "if",      "while", "for",    "break",  "continue", "return", "=",
                             "update",  "let",   "del",    "import", "sym",      ":="};
  static_assert(kinds.size() == static_cast<std::size_t>(SyntaxKind::define) + 1);
  if (node.kind == SyntaxKind::literal) {
    return std::visit(LiteralText(), node.literal);
  }
  if (node.kind == SyntaxKind::name) {
    return std::string(node.name.text());
  }
  std::string text = kinds.at(static_cast<std::size_t>(node.kind));
  for (const Operator op : node.operators) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", spelling(op));
  }
  if (node.name) {
    text += fmt::format(":{}", node.name.text());
  }
  if (const auto* literal = std::get_if<std::string>(&node.literal)) {
    text += ":" + *literal;
  }
  for (const SyntaxNode* child : node.children) {
    text += " " + tree_text(*child);
  }
  return "(" + text + ")";
}

}  // namespace ricci::core
