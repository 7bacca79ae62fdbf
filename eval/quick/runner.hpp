#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <utility>

#include "eval/call.hpp"
#include "eval/quick/record.hpp"
#include "eval/quick/small_tensors.hpp"

namespace ricci::core::quick {

/// Runs the loops and functions that have warmed up, in place of EvaluateVisitor's coroutines. Its whole
/// state is on the heap, so it can stop between any two commands.
///
/// `step` gives each command its meaning, by the Machine's own steps, and like them changes nothing if it
/// throws. `run` first tries shortcuts for everyday operands, which decline whatever could fail.
class Runner {
 public:
  enum class Status : std::uint8_t {
    running,
    calls,     ///< The visitor has to run `activation()`, and `resume` with its result.
    finished,  ///< The routine that was taken over last has ended, with `take_result()`.
    returned,  ///< Likewise, but it was a loop, and a `return` has left it.
  };

  using Unwind = std::function<void(const SyntaxNode& call, const Routine& callee, Ambito& scope)>;

  Runner(Context& context, Machine& machine, std::size_t& call_depth, std::size_t warm_up);

  /// Counts a turn that is about to start where the Machine stands. True if `run` is to do the rest of them.
  bool take_over_loop(const SyntaxNode& loop, Turns* turns);

  /// Likewise for a call, whose arguments it takes.
  bool take_over_call(const SyntaxNode& call, Activation& activation);

  /// Returns `running` after some microseconds, or after a few steps of the Machine.
  Status run();
  Status step();

  [[nodiscard]] const SyntaxNode& call() const { return *top_->next->node; }
  Activation take_activation() { return std::exchange(activation_, {}); }
  void resume(Value result);
  Value take_result() { return std::exchange(result_, {}); }

  /// After an error: ends the routine that was taken over last, and tells of each call that it leaves.
  void unwind(const Unwind& leaving);

 private:
  struct Candidate {
    ProgramPtr program;  // Keeps the node's address from being used again.
    std::size_t runs = 0;
    bool is_tried = false;
    std::unique_ptr<Routine> routine;
  };

  struct Entry {
    Frame frame;
    const SyntaxNode* call = nullptr;
  };

  // Records.
  Routine* routine_for(const ProgramPtr& program, const SyntaxNode& node, bool in_prelude,
                       std::size_t warm_up);
  Routine* routine_for(const Closure& closure, std::size_t warm_up);
  Record& open_record(Routine& routine, const AmbitoPtr& parent);
  Record& open_call(Routine& routine, const Closure& closure, const Command& call);
  void add_record(Routine& routine);
  static void move_record(Record& record, const AmbitoPtr& parent);
  void take_arguments(Record& record, Activation& activation);
  void mark_entry(Record& record, const SyntaxNode* call);
  void close_record();
  void clear_variables(Record& record);

  /// Empties the top record, and makes it idle.
  void retire(Record& record);
  void refresh(Record& record);

  /// Has the Machine stand where the record's next command does.
  void place_machine(const Record& record);

  // Slots.
  [[nodiscard]] std::span<Value> values(const Command& command) const {
    return {top_->slots[command.b], command.count};
  }

  /// Null if the variable has no value that the slot may point at.
  const Value* peek(Slot slot);
  const Value* bind(Slot slot);
  const Value& read(Slot slot);

  /// Makes the slot's value inline, to be overwritten. Null if the variable is still to be found.
  Value* vacate(Slot slot);
  Value* give_room(Slot slot);
  void store(Slot slot, Value&& value);
  void release(Value& value);
  void consume(Slot slot);
  void consume_values(const Command& command);

  /// Moves to an inline value, and leaves one behind.
  static void transfer(Value& target, Value& source);
  static void transfer_other(Value& target, Value& source);

  // Shortcuts.
  template <class Number>
  bool put_number(Value** slots, Slot to, Number number);
  bool try_operator(Operator op, Value** slots, const Command& command, const Command*& at);
  bool try_other_operands(const Command& command);
  bool try_elements(const Command& command);
  bool try_unary(Value** slots, const Command& command);
  bool try_compare(Value** slots, const Command& command);
  bool try_copy_number(Value** slots, const Command& command);
  bool try_copy(Value** slots, const Command& command);
  bool try_index(Value** slots, const Command& command);
  bool try_put(Value** slots, const Command& command);
  bool try_attribute(Value** slots, const Command& command);
  bool try_change(Value** slots, const Command& command);
  bool try_unpack(Value** slots, const Command& command);
  std::optional<bool> try_test(Value** slots, const Command& command);
  std::optional<bool> try_advance(Value** slots, const Command& command);
  static std::optional<bool> try_next_item(Turns& turns, Value& target);
  bool try_counting(const Command& call, const Command& open);
  Record* try_call(Value** slots, const Command& command, const Closure& closure);
  Record& return_to_caller(Value** slots, const Command& command);

  // Steps.
  void perform(const Command& command);
  bool jumps(const Command& command);
  void give(const Command& command, Value&& result);
  void apply_operator(const Command& command);
  NodePtr small_operator(const Command& command, const Value& left, const Value& right);
  void apply_unary(const Command& command);
  void compare(const Command& command);
  void combine(const Command& command);
  void index(const Command& command);
  void put(const Command& command);
  void change(const Command& command, Slot operand, std::span<const Value> subscripts);
  void pack(const Command& command);
  void unpack(const Command& command);
  void open(const Command& command);
  bool advance(const Command& command);
  Status begin_call(const Command& command);
  Value call_native(const Command& command, const Builtin& builtin);
  Status leave(const Command& command);

  Value subscript(const Command& command, const SyntaxNode& written);

  /// Does the work under a new tensor, if it is small.
  Value at_once(Value value);

  Context& context_;
  Machine& machine_;
  std::size_t& call_depth_;
  std::size_t warm_up_;
  bool has_gauges_;
  Record* top_ = nullptr;
  std::int64_t fuel_ = 0;       // Commands until the next pause.
  std::uint64_t epoch_ = 0;     // Changes whenever an outer variable may have come, gone or moved.
  Value unbound_ = Ellipsis();  // No shortcut takes it for an operand or overwrites it.
  SmallTensors small_;
  boost::unordered_flat_map<const SyntaxNode*, Candidate> candidates_;
  std::vector<std::unique_ptr<Record>> records_;
  std::vector<Entry> entries_;
  Activation activation_;
  Value result_;
};

}  // namespace ricci::core::quick
