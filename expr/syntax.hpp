#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "algebra/budget.hpp"
#include "expr/name.hpp"
#include "expr/node_expr.hpp"

namespace ricci::core {

enum class Operator : std::uint8_t {
  negate,
  identity,
  invert,
  logical_not,
  power,
  multiply,
  divide,
  floor_divide,
  modulo,
  matmul,
  add,
  subtract,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  in,
  not_in,
  is,
  is_not,
};

/// As it is written: `+`, `not in`.
std::string_view spelling(Operator op);

/// Each comment gives the node's children, and which of its other fields are used.
/// A target is a name, an index or attribute of a target, or a tuple of targets.
enum class SyntaxKind : std::uint8_t {
  literal,         ///< `literal`
  name,            ///< `name`
  format_string,   ///< string literals and format_fields, in order
  format_field,    ///< value, then its format_string specification if any; `literal` is "r" or "s" after `!`
  tuple,           ///< items, which may be spreads
  tensor,          ///< items, which may be spreads
  spread,          ///< value
  keyword,         ///< value; `name`
  slice,           ///< start, stop, step: a None literal where absent
  call,            ///< callee, then values and spreads, then keywords
  index,           ///< object, subscript: a tuple if it has a comma
  attribute,       ///< object; `name`
  unary,           ///< operand; one of `operators`
  binary,          ///< two or more operands, applied from the left; `operators` between them
  comparison,      ///< two or more operands, chained; `operators` between them
  conjunction,     ///< two or more operands of `and`
  disjunction,     ///< two or more operands of `or`
  function,        ///< parameters, then the body; `name` unless it is a lambda
  parameter,       ///< the default, if any; `name`
  rest_parameter,  ///< `name`, written `*name`
  block,           ///< statements
  if_,             ///< condition and block for each branch, then the else block if any
  while_,          ///< condition, block
  for_,            ///< target of names only, iterable, block
  break_,          ///< none
  continue_,       ///< none
  return_,         ///< the value, if any
  assign,          ///< one or more targets, then the value; `f(x) = …` and `fn` assign a function to a name
  update,          ///< target (not a tuple), value; one of `operators`, as in `+=`
  let,             ///< target of names only, value
  del,             ///< targets, none a tuple
  import,          ///< `literal` is the path
  sym,             ///< for each symbol a name, or an index of a name by its extents
  define,          ///< target (a name or an index of a name), value, as in `C[i, j] := …`
};

struct None {
  bool operator==(const None&) const = default;
};

struct Ellipsis {
  bool operator==(const Ellipsis&) const = default;
};

/// An integer literal too large for int64, without prefix or underscores.
struct LongDigits {
  std::string digits;
  int base = 10;
};

struct Imaginary {
  double value = 0;
};

using Literal = std::variant<None, Ellipsis, bool, std::int64_t, LongDigits, double, Imaginary, std::string>;

struct SyntaxNode : NodeExpr {
  SyntaxKind kind = SyntaxKind::literal;
  Name name;
  Literal literal;
  std::vector<Operator> operators;
  std::vector<SyntaxNode*> children;

  /// Set by Program::add: the longest path to a leaf.
  std::uint32_t height = 0;

  // Set by resolve().
  bool immediate = false;       ///< Shallow, and free of calls and control flow: needs no coroutine.
  bool declares = false;        ///< A block with a `let` of its own.
  std::vector<Name> variables;  ///< A function's own names besides its parameters; what a loop carries.

  [[nodiscard]] const SyntaxNode& child(std::size_t index) const { return *children[index]; }
};

/// A parsed source. It owns its nodes side by side, so that destroying a deep tree does not recurse.
class Program {
 public:
  static constexpr std::uint32_t max_height = 20'000;

  Program(SourcePtr source, BudgetPtr budget);

  /// Takes a node whose children are complete. Fails with a limit error past max_height or the budget.
  SyntaxNode* add(SyntaxNode node);

  [[nodiscard]] const SourcePtr& source() const { return source_; }

  /// The block of top-level statements.
  [[nodiscard]] const SyntaxNode& root() const { return *root_; }
  [[nodiscard]] SyntaxNode& root() { return *root_; }
  void set_root(SyntaxNode* root) { root_ = root; }

  /// Where its imports are looked for; empty for the working directory.
  [[nodiscard]] const std::string& folder() const { return folder_; }
  void set_folder(std::string folder) { folder_ = std::move(folder); }

  /// For whoever throws the program's value away: fails if the statement that gives it starts with a sign.
  void refuse_signed_result() const;
  void set_signed_result(const SyntaxNode* statement) { signed_result_ = statement; }

 private:
  SourcePtr source_;
  std::string folder_;
  std::deque<SyntaxNode> nodes_;
  SyntaxNode* root_ = nullptr;
  const SyntaxNode* signed_result_ = nullptr;
  Charge charge_;
};

using ProgramPtr = std::shared_ptr<const Program>;

/// The error for a statement that starts with a sign and whose value is thrown away.
[[noreturn]] void refuse_signed_statement(const Source& source, const SyntaxNode& statement);

}  // namespace ricci::core
