#pragma once

#include <optional>

#include "eval/quick/routine.hpp"
#include "eval/turns.hpp"

namespace ricci::core::quick {

/// Where a `for` loop stands.
struct LoopState {
  Turns* turns = nullptr;  ///< Null for a range that no gauge follows, which is counted here.
  Range range;
  std::int64_t position = 0;
  std::optional<Turns> storage;  ///< Empty if `turns` is the visitor's.

  void count(const Range& items, std::int64_t from) {
    turns = nullptr;
    range = items;
    position = from;
  }

  void end_turn() const {
    if (turns != nullptr) {
      turns->count_one();
    }
  }
};

/// The state of one run of a routine. It is kept for the next, so that a call allocates nothing.
///
/// Its variables lie in ordinary scopes, where the Machine finds them by name; `slots` points at them.
struct Record {
  /// A slot points at `unbound` while its variable has no value, or has not been looked up.
  Record(Routine& of, Value& unbound);

  /// Forgets where the variables from outside lie.
  void unbind_outer(Value& unbound) const;

  [[nodiscard]] Ambito& scope() const { return *scopes.front(); }

  Routine* routine;
  Value** slots = nullptr;         ///< Indexed by Slot.
  const Command* next = nullptr;   ///< The command that is running, or is to run.
  Record* link = nullptr;          ///< Its caller, or the next idle record.
  Value* result = nullptr;         ///< Its caller's temporary; null if the visitor started it.
  const Ambito* parent = nullptr;  ///< That of its first scope.
  bool keeps_parent = false;
  std::uint64_t epoch = 0;  ///< The Runner's, when the outer slots were last right.

  // As in Frame.
  Ambito* owner = nullptr;
  const Program* caller = nullptr;
  Span call;

  std::vector<Value*> held;              ///< Its temporaries and declared variables.
  std::vector<Slot> own;                 ///< The slots of its function's own names.
  std::vector<Ambito::Variable*> homes;  ///< For each place, its variable in `scopes`, if it has one.
  std::vector<LoopState> loops;
  std::vector<AmbitoPtr> scopes;

 private:
  std::vector<Value> temporaries_;
  std::vector<Value*> table_;
};

}  // namespace ricci::core::quick
