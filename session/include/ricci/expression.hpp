#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ricci/error.hpp"
#include "ricci/value.hpp"

namespace ricci {

namespace core {
struct Parsed;
struct SyntaxNode;
}  // namespace core

/// Source text, and what errors call it.
struct RICCI_API Script {
  std::string name;
  std::string text;
  std::filesystem::path folder{};  ///< Where its imports are looked for; empty for the working directory.

  /// Whether the caller throws the last value away. A last line that starts with a sign is then an error, as
  /// any other such line is, since it was meant to continue the one before.
  bool value_unused = false;

  /// Throws Error if the file cannot be read or is past the limit on source size.
  static Script read(const std::filesystem::path& path);
};

/// An immutable node of a parsed program, which it keeps alive. `Session::parse` gives the outermost block.
class RICCI_API NodeExpr {
 public:
  /// Each comment gives the children. More kinds may be added.
  enum class Kind : std::uint8_t {
    literal,         ///< none
    name,            ///< none
    format_string,   ///< string literals and format_fields
    format_field,    ///< the value, then its specification if any
    tuple,           ///< items
    tensor,          ///< items
    spread,          ///< the value after `*`
    keyword,         ///< the value of a named argument
    slice,           ///< start, stop and step, each a None literal if absent
    call,            ///< the callee, then arguments
    index,           ///< object, subscript
    attribute,       ///< object
    unary,           ///< operand
    binary,          ///< two or more operands, applied from the left
    comparison,      ///< two or more operands, chained
    conjunction,     ///< the operands of `and`
    disjunction,     ///< the operands of `or`
    function,        ///< parameters, then the body
    parameter,       ///< the default, if any
    rest_parameter,  ///< none
    block,           ///< statements
    if_,             ///< a condition and a block for each branch, then the else block if any
    while_,          ///< condition, block
    for_,            ///< target, iterable, block
    break_,          ///< none
    continue_,       ///< none
    return_,         ///< the value, if any
    assign,          ///< targets, then the value; `f(x) = …` assigns a function
    update,          ///< target, value, as in `x += 1`
    let,             ///< target, value
    del,             ///< targets
    import,          ///< none
    sym,             ///< for each symbol a name, or an index of a name by its extents
    define,          ///< target, value, as in `C[i, j] := …`
  };

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] std::vector<NodeExpr> children() const;

  /// Of a name, keyword, attribute, parameter or named function; else empty.
  [[nodiscard]] std::string_view name() const;

  /// Of a unary, binary, comparison or update node, as they are written.
  [[nodiscard]] std::vector<std::string_view> operators() const;

  /// A literal's value, or an import's path; else None.
  [[nodiscard]] Value literal() const;

  [[nodiscard]] Position position() const;

  /// As it was written.
  [[nodiscard]] std::string_view text() const;

  /// Its structure, as in `(+ a (call sin b))`.
  [[nodiscard]] std::string tree() const;

  /// The names, sorted, that the whole program uses and never assigns: variables and functions that it needs.
  [[nodiscard]] std::vector<std::string> free_names() const;

  /// Calls `visitor` on this node and then, if that gives true, on each child likewise. It does not recurse,
  /// so any depth is safe.
  void visit(const std::function<bool(const NodeExpr&)>& visitor) const;

  /// Writes `text()`.
  friend RICCI_API std::ostream& operator<<(std::ostream& out, const NodeExpr& node);

 private:
  friend struct core::Boundary;

  NodeExpr(std::shared_ptr<const core::Parsed> parsed, const core::SyntaxNode& node)
      : parsed_(std::move(parsed)), node_(&node) {}

  std::shared_ptr<const core::Parsed> parsed_;
  const core::SyntaxNode* node_;
};

/// A program to evaluate: a text, a Script, or a NodeExpr. An inner node, or another Session's, is parsed
/// again from its text.
class Code {
 public:
  template <Text T>
  Code(const T& text) : variant_(Script{"<expr>", std::string(std::string_view(text)), {}}) {}
  Code(Script script) : variant_(std::move(script)) {}
  Code(NodeExpr node) : variant_(std::move(node)) {}

 private:
  friend struct core::Boundary;

  std::variant<Script, NodeExpr> variant_;
};

}  // namespace ricci
