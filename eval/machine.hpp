#pragma once

#include <span>

#include "eval/ambito.hpp"
#include "eval/context.hpp"
#include "eval/tensor/settle.hpp"

namespace ricci::core {

namespace notation {
class Trace;
}  // namespace notation

using Values = boost::container::small_vector<Value, 4>;

/// Where evaluation stands: in which function's text, and under which scopes.
struct Frame {
  const ProgramPtr* program = nullptr;  ///< Held by the running closure, or by whoever started the program.
  AmbitoPtr scope;
  Ambito* owner = nullptr;    ///< The scope of the function or program, where plain `=` declares.
  Ambito* indexed = nullptr;  ///< The innermost scope of indices in this function, if any.
  bool in_prelude = false;
  const Program* caller = nullptr;  ///< In the prelude, errors are reported at `call` in this program.
  Span call;
};

/// The part of evaluation that never suspends: what each kind of node does with its operands' values.
/// It evaluates immediate nodes by itself, and EvaluateVisitor brings it the operands of the others.
class Machine {
 public:
  /// A chain of binary operators, comparisons, `and` or `or`, part way through.
  struct Chain {
    Value result;
    Value previous;          ///< The last operand of a comparison.
    bool is_forked = false;  ///< A tracer follows the next operand, though the result may not need it.
  };

  Machine(Context& context, Frame frame);
  ~Machine();

  [[nodiscard]] Frame& frame() { return frame_; }

  /// Names the text that the next error is about.
  void at(Span span) { span_ = span; }
  void locate(Error& error) const;

  /// The record of index notation, set to the present place.
  notation::Trace& trace();

  /// Whether there are indices, so that a value may be a stand-in.
  [[nodiscard]] bool is_tracing() const { return trace_ && has_indices(); }

  /// Fails if the value itself depends on an index; see Trace::refuse.
  void require_fixed(const Value& value, std::string_view what, std::string_view advice);
  void require_iterable(const Value& value);

  /// Whether the value of the condition of an `if` or `while` is true.
  bool holds(const SyntaxNode& condition, const Value& value);

  /// An immediate node's value; None for a statement.
  Value evaluate(const SyntaxNode& node);

  /// How many children are evaluated, in order, before `combine`.
  static std::size_t operand_count(const SyntaxNode& node);
  Value combine(const SyntaxNode& node, std::span<const Value> operands);

  /// The operands of a tuple or tensor node, as a tuple.
  Value tuple_of(const SyntaxNode& node, std::span<const Value> operands);

  /// Whether the chain's result is known without its operand number `next`.
  bool is_decided(const SyntaxNode& node, std::size_t next, Chain& chain);
  void extend(const SyntaxNode& node, std::size_t next, Chain& chain, const Value& operand);

  /// The subscripts in a target, in the order of their evaluation.
  static boost::container::small_vector<const SyntaxNode*, 4> subscripts_of(const SyntaxNode& target);

  /// Performs `statement`, an assign, let, update or del, on one target that is not a tuple.
  void change(const SyntaxNode& statement, const SyntaxNode& target, std::span<const Value> subscripts,
              const Value& value);

  /// What plain `=` does to a name.
  void assign_name(Name name, const Value& value);

  /// The items of `value`, one for each target of a tuple.
  std::vector<Value> unpack(const SyntaxNode& targets, const Value& value);

  /// Declares the names of a target in the current scope.
  void declare(const SyntaxNode& target, const Value& value);

  /// Forces what a loop carries from one turn to the next.
  void settle_carried(const SyntaxNode& loop);

  const Value& look_up(const SyntaxNode& name);

  /// Records where a new tensor came from, and keeps the deferred work under it bounded.
  Value adopt(Value value);

  /// As `adopt`, but a formula of exact constants stays one however long it is.
  Value adopt_as_it_is(Value value);

  /// The value of `node` as it should meet a formula: exact, if it is a float that is written in integers,
  /// `pi` and `e`. Of a chain only the first `operands` count, if that many are given.
  Value for_formula(const Value& value, const SyntaxNode& node, std::size_t operands = 0);

  /// Notes an operand of a chain if it is an integer that a call gave, since `for_formula` cannot call again.
  void remember(const SyntaxNode& node, const Value& value);

  /// The extent that a name stands for in a `sym` statement, which makes a symbolic one if it holds none.
  Value extent_named(const SyntaxNode& name);

  /// Declares one target of a `sym` statement.
  void declare_symbol(const SyntaxNode& target, std::span<const Value> extents);

  /// The items that the operands of a tuple, tensor or call stand for, once spreads are opened.
  void spread_into(Values& out, std::span<SyntaxNode* const> nodes, std::span<const Value> operands);

 private:
  [[nodiscard]] bool has_indices() const;
  [[nodiscard]] bool varies(const Value& value) const;
  class ExactReader;

  Value exact_items(const NodePtr& tensor, const SyntaxNode& literal);
  Value binary_of_formula(const SyntaxNode& node, std::size_t next, const Value& left, const Value& right);
  Value binary(Operator op, const Value& left, const Value& right);
  bool change_in_notation(const SyntaxNode& statement, const SyntaxNode& target,
                          std::span<const Value> subscripts, const Value& value);
  Value evaluate_chain(const SyntaxNode& node);
  void evaluate_change(const SyntaxNode& statement);
  Value make_closure(const SyntaxNode& function, std::span<const Value> defaults);
  Value format_field(const SyntaxNode& field, std::span<const Value> operands);
  Ambito::Variable& variable_to_change(const SyntaxNode& name);

  Context& context_;
  Frame frame_;
  Span span_;
  InputReleaser releaser_;
  std::vector<std::pair<const SyntaxNode*, Value>> recent_integers_;  // A ring.
  std::size_t integers_remembered_ = 0;
  std::unique_ptr<notation::Trace> trace_;
};

}  // namespace ricci::core
