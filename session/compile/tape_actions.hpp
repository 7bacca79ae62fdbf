#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <tuple>

#include "session/compile/tape.hpp"

// What each kind of a Tape's instructions does, and the handlers that are made of them.
namespace ricci::core {

struct Tape::Instruction {
  struct Operand {
    std::uint16_t bank = 0;
    std::uint16_t index = 0;
  };

  struct HostCall {
    ScalarProgram::HostCaller caller;
    const void* function;
    std::vector<Operand> arguments;
  };

  Handler handler = nullptr;
  std::array<Operand, max_arity> operands;
  std::uint16_t result = 0;
  std::uint16_t action = 0;  ///< Its position in Actions.
  std::size_t skip = 1;      ///< How far on a jump goes.
  RealFunction function;
  MapLoop loop = nullptr;
  std::unique_ptr<const HostCall> host_call;
};

namespace tape {

using At = const Tape::Instruction*;
using Frame = Tape::Frame;

inline double fetch(const Frame& frame, Tape::Instruction::Operand operand) {
  return frame.banks[operand.bank][operand.index];
}

inline double held(double real) {
  return real;
}

inline double held(bool truth) {
  static_assert(std::endian::native == std::endian::little);
  return std::bit_cast<double>(static_cast<std::uint64_t>(truth));
}

/// An optimiser makes the call a jump. Without one the depth is still bounded, since nothing loops.
[[gnu::always_inline]] inline double jump(At to, Frame& frame, double last) {
  return to->handler(to, frame, last);
}

// An action with `compute` goes on to the next instruction. One with `finish` decides what comes next.

/// Which operand is the last result, and so need not come back from memory.
enum class Last : std::uint8_t { neither, first, second };

template <class Operator, Last which = Last::neither>
struct Binary {
  static double compute(At at, const Frame& frame, double last) {
    return held(Operator()(which == Last::first ? last : fetch(frame, at->operands[0]),
                           which == Last::second ? last : fetch(frame, at->operands[1])));
  }
};

struct Negate {
  static double compute(At at, const Frame& frame, double /*last*/) { return -fetch(frame, at->operands[0]); }
};

struct Select {
  static double compute(At at, const Frame& frame, double /*last*/) {
    return fetch(frame, at->operands[2 - std::bit_cast<std::uint64_t>(fetch(frame, at->operands[0]))]);
  }
};

struct CallOfOne {
  static double compute(At at, const Frame& frame, double /*last*/) {
    return at->function.unary(fetch(frame, at->operands[0]));
  }
};

struct CallOfTwo {
  static double compute(At at, const Frame& frame, double /*last*/) {
    return at->function.binary(fetch(frame, at->operands[0]), fetch(frame, at->operands[1]));
  }
};

/// Out of line, as is `call_host`, since a handler with memory of its own could not end in a jump.
struct CallLoop {
  [[gnu::noinline]] static double compute(At at, const Frame& frame, double /*last*/) {
    const auto address = [&](std::size_t position) {
      return frame.banks[at->operands[position].bank] + at->operands[position].index;
    };
    double result = 0;
    at->loop(address(0), address(1), address(2), &result, 1);
    return result;
  }
};

struct MoveAndJump {
  static double finish(At at, Frame& frame) {
    const double value = fetch(frame, at->operands[0]);
    frame.registers[at->result] = value;
    return jump(at + at->skip, frame, value);
  }
};

struct JumpUnless {
  static double finish(At at, Frame& frame) {
    if (std::bit_cast<std::uint64_t>(fetch(frame, at->operands[0])) != 0) {
      return jump(at + 1, frame, 0);
    }
    return jump(at + at->skip, frame, 0);
  }
};

struct Give {
  static double finish(At at, const Frame& frame) { return fetch(frame, at->operands[0]); }
};

struct GiveUp {
  static double finish(At /*at*/, Frame& frame) {
    frame.has_given_up = true;
    return 0;
  }
};

struct CallHost {
  [[gnu::noinline]] static bool call_host(At at, Frame& frame) {
    const auto& [caller, function, arguments] = *at->host_call;
    std::array<double, ScalarProgram::max_host_arguments> reals;
    std::ranges::transform(arguments, reals.begin(), std::bind_front(fetch, std::cref(frame)));
    return caller(function, reals.data(), arguments.size(), &frame.registers[at->result]);
  }

  static double finish(At at, Frame& frame) {
    return call_host(at, frame) ? jump(at + 1, frame, frame.registers[at->result])
                                : GiveUp::finish(at, frame);
  }
};

using Actions =
    std::tuple<Binary<std::plus<>>, Binary<std::plus<>, Last::first>, Binary<std::plus<>, Last::second>,
               Binary<std::minus<>>, Binary<std::minus<>, Last::first>, Binary<std::minus<>, Last::second>,
               Binary<std::multiplies<>>, Binary<std::multiplies<>, Last::first>,
               Binary<std::multiplies<>, Last::second>, Binary<std::divides<>>,
               Binary<std::divides<>, Last::first>, Binary<std::divides<>, Last::second>, Binary<std::less<>>,
               Binary<std::less_equal<>>, Binary<std::equal_to<>>, Binary<std::not_equal_to<>>, Negate,
               Select, CallOfOne, CallOfTwo, CallLoop, MoveAndJump, JumpUnless, Give, GiveUp, CallHost>;

template <class Action>
concept Computes = requires {
  &Action::compute;
};

/// Runs an instruction and those that follow it, which have these actions.
template <class Action, class... Next>
[[gnu::flatten]] double handle(At at, Frame& frame, double last) {
  if constexpr (!Computes<Action>) {
    return Action::finish(at, frame);
  } else {
    const double result = Action::compute(at, frame, last);
    frame.registers[at->result] = result;
    if constexpr (sizeof...(Next) == 0) {
      return jump(at + 1, frame, result);
    } else {
      return handle<Next...>(at + 1, frame, result);
    }
  }
}

template <class First, class Second>
constexpr Tape::Handler handler_of_pair() {
  if constexpr (Computes<First>) {
    return &handle<First, Second>;
  } else {
    return &handle<First>;
  }
}

template <class Tuple>
struct Table;

template <class... All>
struct Table<std::tuple<All...>> {
  template <class Action>
  static constexpr std::uint16_t position() {
    constexpr std::array matches{std::same_as<Action, All>...};
    static_assert(std::ranges::count(matches, true) == 1);
    return static_cast<std::uint16_t>(std::ranges::find(matches, true) - matches.begin());
  }

  template <class First>
  static constexpr std::array row{handler_of_pair<First, All>()...};

  static constexpr std::array handlers{row<All>...};
};

template <class Action>
inline constexpr std::uint16_t action = Table<Actions>::position<Action>();

inline Tape::Handler handler_for(const Tape::Instruction& instruction, const Tape::Instruction& next) {
  return Table<Actions>::handlers.at(instruction.action).at(next.action);
}

}  // namespace tape
}  // namespace ricci::core
