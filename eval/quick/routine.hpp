#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "eval/quick/number_builtins.hpp"
#include "eval/value.hpp"

// Loops and functions that run often, as flat lists of commands.
namespace ricci::core::quick {

/// Where a command finds a value: a temporary from 0 up, or a Place from -1 down.
using Slot = std::int16_t;

constexpr bool is_temporary(Slot slot) {
  return slot >= 0;
}

/// Each comment gives the fields that are used. A command frees the temporaries that it reads.
enum class Action : std::uint8_t {
  // `to = a op b`, for operand `count` of the chain `node`; or the update `node`, where `to` is `a`.
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  other_operator,

  unary,     ///< `to = op a`
  compare,   ///< Extends the comparison in `a` and the next temporary by `b`, its operand `count`.
  decide,    ///< Jumps if the chain in `a` needs no operand `count`; else frees `a`, unless it compares.
  remember,  ///< Tells the Machine that the call `node` gave `a`. Keeps `a`.
  require,   ///< Fails, at the name `node`, unless `a` has a value.
  copy,      ///< `to = a`. Keeps `a`.
  move,      ///< `to = a`
  clear,     ///< Frees `count` temporaries from `a`, or the variable `a`.
  combine,   ///< `to` is `node` on `count` temporaries from `b`.
  sequence,  ///< Likewise, for the `[…]` that is the first argument of the call `node`.
  index,     ///< `to = a[…]`, with `count` indices from `b`.
  put,       ///< The statement `node` stores `a` in `part`, which is `to[…]` with `count` indices from `b`.
  change,    ///< Likewise for any other `part` of `to`, with `count` subscripts.
  pack,      ///< Makes `count` temporaries from `b` what they would be as items of the tuple `node`.
  unpack,    ///< The items of `a` go to the temporaries from `b`, for the `count` targets of `node`.
  call,      ///< `b` is the call `node` on `count` temporaries from `b`; `a` is a callee's name; `site`
  leave,     ///< Ends the routine with `a`. `node` is the `return`, if there is one.
  jump,
  test,     ///< Jumps unless the condition `node`, which is `a`, holds.
  open,     ///< Starts the `for` loop `table` over `a`.
  advance,  ///< `to` is its next item; jumps if there is none.
  close,    ///< Ends it.
  repeat,   ///< Ends a turn of the `while` loop `table`, and jumps.
  next,     ///< Ends a turn of the `for` loop `table`, whose item is in `to`, and jumps to its `advance`.
};

struct CallSite;

struct Command {
  Action action = Action::jump;
  Operator op = Operator::identity;
  Slot to = 0;
  Slot a = 0;
  Slot b = 0;
  std::uint16_t count = 0;
  std::uint16_t table = 0;  ///< Which of the routine's loops.
  std::uint16_t scope = 0;  ///< The innermost of the routine's scopes here.
  std::int16_t jump = 0;    ///< Counted from this command.
  bool is_tested = false;   ///< A comparison whose result only the next command, a `test`, wants.
  bool is_listed = false;   ///< The indices are written as a tuple.
  bool is_factor = false;   ///< If it is a product, it may be part of a chain, which must be left whole.
  CallSite* site = nullptr;
  const SyntaxNode* node = nullptr;
  const SyntaxNode* part = nullptr;
};

/// A constant or variable that a routine names.
struct Place {
  enum class Kind : std::uint8_t {
    constant,
    declared,  ///< A parameter, or declared by `let` or a loop: it has a value wherever it can be named.
    own,       ///< One of a function's own names, which has no value until it is assigned.
    outer,     ///< From outside the routine; found by name.
  };

  Kind kind = Kind::constant;
  Name name;
  const SyntaxNode* use = nullptr;  ///< For errors.
  std::uint16_t scope = 0;
  bool changed = false;
  Value constant;
};

struct Loop {
  std::vector<Slot> carried;
};

struct Routine;
struct Record;

/// What one call met the last time, so that it need not be worked out again.
struct CallSite {
  bool is_plain = false;                 ///< It calls a name, without spreads or keywords.
  const SyntaxNode* function = nullptr;  ///< One whose parameters its arguments fill in order.
  Routine* routine = nullptr;            ///< That function's.
  const Builtin* builtin = nullptr;
  NumberBuiltin shortcut;
};

/// A function's body, or a loop from the start of any turn. It belongs to one evaluation.
struct Routine {
  ProgramPtr program;
  const SyntaxNode* node = nullptr;
  bool in_prelude = false;

  std::vector<Command> commands;
  std::vector<Place> places;  ///< A function's parameters come first.
  std::vector<Loop> loops;
  std::deque<CallSite> sites;
  std::size_t temporaries = 0;
  std::size_t parameters = 0;
  std::int64_t cost = 0;  ///< The most commands that one run takes, its loops aside.

  /// For each scope, the one around it. The first is the function's; each other holds one declared name.
  std::vector<std::uint16_t> parents{0};

  Record* idle = nullptr;  ///< The first of its records that are not in use.

  [[nodiscard]] bool is_function() const { return node->kind == SyntaxKind::function; }
  [[nodiscard]] const Place& place(Slot slot) const { return places[-1 - slot]; }
};

/// Of a function, `while` or `for`. Null if it is too large, or holds a function, index notation, `sym`,
/// `import` or `del`. So nothing can capture a routine's scopes, and their names are known beforehand.
std::unique_ptr<Routine> translate(ProgramPtr program, const SyntaxNode& node, bool in_prelude);

}  // namespace ricci::core::quick
