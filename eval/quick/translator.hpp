#pragma once

#include <optional>

#include "eval/quick/routine.hpp"

namespace ricci::core::quick {

/// Lists a routine's commands in the order in which EvaluateVisitor would take the same steps.
/// Temporaries are used as a stack.
class Translator {
 public:
  explicit Translator(Routine& routine) : routine_(routine) {}

  /// False if the routine cannot be used.
  bool run();

 private:
  // Destinations that are not slots.
  static constexpr Slot nowhere = 0x7FFF;
  static constexpr Slot result = 0x7FFE;

  struct OpenLoop {
    std::size_t visible = 0;
    Slot top = 0;
    std::vector<std::size_t> breaks;
    std::vector<std::size_t> continues;
  };

  /// `to` is a variable, `nowhere`, `result`, or the first free temporary.
  void emit(const SyntaxNode& node, Slot to);

  // Expressions.
  void emit_expression(const SyntaxNode& node, Slot to);
  void emit_operators(const SyntaxNode& node, Slot to, bool is_factor);
  void emit_chain(const SyntaxNode& node);
  void emit_index(const SyntaxNode& node, Slot to);
  void emit_call(const SyntaxNode& node, bool is_factor);
  void remember(const SyntaxNode& chain, std::size_t next, Slot left, Slot right);

  /// Leaves the value in a new temporary.
  Slot push(const SyntaxNode& node);
  std::uint16_t push_children(const SyntaxNode& node);

  /// A variable is read where it lies if only `later`, which cannot change it, is evaluated before its use.
  Slot operand(const SyntaxNode& node, const SyntaxNode* later = nullptr);

  /// The first slot and the number of the indices in a subscript.
  std::pair<Slot, std::uint16_t> indices(const SyntaxNode& subscript);

  // Statements.
  void emit_block(const SyntaxNode& node, Slot to);
  void emit_if(const SyntaxNode& node, Slot to);
  void emit_while(const SyntaxNode& node);
  void emit_for(const SyntaxNode& node, bool is_open);
  OpenLoop emit_turn(const SyntaxNode& body);
  void emit_jump(const SyntaxNode& node);
  void emit_let(const SyntaxNode& node, std::size_t block_start);
  void emit_change(const SyntaxNode& node);
  void emit_none(Slot to);
  void store(const SyntaxNode& statement, const SyntaxNode& target, Slot value);
  void store_items(const SyntaxNode& statement, const SyntaxNode& targets, Slot first);
  void declare(const SyntaxNode& target, Slot value, std::size_t block_start);
  void unpack(const SyntaxNode& targets, Slot value);
  std::size_t test(const SyntaxNode& condition);
  std::uint16_t add_loop(const SyntaxNode& loop);

  // Names.
  Slot add_place(Place place);
  Slot constant(Value value);
  Slot slot_of(Name name, const SyntaxNode* use);
  Slot slot_to_change(const SyntaxNode& name);
  Slot slot_to_declare(Name name, std::size_t block_start);
  void make_visible(Slot slot);
  void clear_from(std::size_t visible);

  std::size_t add(Command command);

  /// Makes that command jump to the next one that is added.
  void land(std::size_t jump);
  Slot reserve(std::size_t count = 1);

  Routine& routine_;
  std::vector<Slot> visible_;   // The routine's own variables that can be named here, innermost last.
  std::vector<Slot> assigned_;  // Variables that have a value on every way here.
  std::vector<OpenLoop> loops_;
  const SyntaxNode* whole_ = nullptr;  // The latest expression that is no operand of another.
  bool feeds_product_ = false;         // Whether a product may take what is being translated as a factor.
  std::uint16_t scope_ = 0;
  Slot top_ = 0;
  bool refused_ = false;
};

/// Whether it is a tuple without spreads.
bool is_list(const SyntaxNode& node);

/// The command's action for a binary operator.
Action action_of(Operator op);

}  // namespace ricci::core::quick
