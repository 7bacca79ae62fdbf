#include "session/compile/tape.hpp"

#include "backends/cpu/loops.hpp"
#include "session/compile/tape_actions.hpp"

namespace ricci::core {

class Tape::Assembler {
 public:
  Assembler(const ScalarProgram& program, Tape& tape)
      : program_(program),
        instructions_(tape.instructions_),
        reads_signs_(reads_computed_sign(program.body)) {
    for (const ScalarProgram::Number& number : program.numbers) {
      std::size_t index = number.kind == Kind::argument ? number.bits : operands_.size();
      if (number.kind == Kind::constant) {
        index = tape.constants_.size();
        tape.constants_.push_back(std::bit_cast<double>(number.bits));
      }
      operands_.push_back({static_cast<std::uint16_t>(number.kind), static_cast<std::uint16_t>(index)});
    }
  }

  void add(const ScalarProgram::Block& block) {
    last_.reset();
    for (const Step& step : block) {
      add(step);
      last_ = step.result;
    }
  }

 private:
  using Id = ScalarProgram::Id;
  using Kind = ScalarProgram::Number::Kind;
  using Step = ScalarProgram::Step;

  [[nodiscard]] bool reads_computed_sign(const ScalarProgram::Block& block) const {
    return std::ranges::any_of(block, [&](const Step& step) {
      return program_.reads_computed_sign(step) ||
             std::ranges::any_of(step.ways, [&](const auto& way) { return reads_computed_sign(way); });
    });
  }

  void add(const Step& step) {
    switch (step.kind) {
      case Step::Kind::map:
      case Step::Kind::power:
        return add_map(step);
      case Step::Kind::host_call:
        return add_host_call(step);
      case Step::Kind::choice:
      case Step::Kind::branch:
        return add_ways(step);
      case Step::Kind::give:
        add(tape::action<tape::Give>, step.operands);
        return;
      case Step::Kind::give_up:
        add(tape::action<tape::GiveUp>, {});
    }
  }

  /// Gives its position.
  std::size_t add(std::uint16_t action, const std::vector<Id>& operands, Id result = 0) {
    Instruction& instruction = instructions_.emplace_back(Instruction{.result = result, .action = action});
    std::ranges::transform(operands, instruction.operands.begin(), [&](Id id) { return operands_[id]; });
    return instructions_.size() - 1;
  }

  void add_map(const Step& step) {
    Instruction& instruction = instructions_[add(tape::action<tape::CallLoop>, step.operands, step.result)];
    const DType dtype = program_.numbers[step.operands.back()].dtype;
    instruction.loop = cpu::find_loop(step.op, dtype, program_.numbers[step.result].dtype);
    instruction.function = step.function;

    // A function's NaN may differ in sign from its loop's, which the evaluator uses for all but powers.
    if (step.function && (!reads_signs_ || step.op == Op::power)) {
      instruction.action =
          step.operands.size() == 1 ? tape::action<tape::CallOfOne> : tape::action<tape::CallOfTwo>;
    }
    if (reads_signs_) {
      return;  // A handler of two actions may have been compiled as one, as `1 - -a` is as `1 + a`.
    }
    if (dtype == DType::float64 || step.op == Op::where) {
      instruction.action = action_in_place(step).value_or(instruction.action);
    }
    if (dtype == DType::float64 && (step.op == Op::greater || step.op == Op::greater_equal)) {
      std::swap(instruction.operands[0], instruction.operands[1]);
    }
  }

  /// For the operations that are common enough. `greater` is `less` of the operands the other way round.
  [[nodiscard]] std::optional<std::uint16_t> action_in_place(const Step& step) const {
    using tape::action, tape::Binary;
    switch (step.op) {
      // clang-format off
      case Op::add: return arithmetic<std::plus<>>(step);
      case Op::subtract: return arithmetic<std::minus<>>(step);
      case Op::multiply: return arithmetic<std::multiplies<>>(step);
      case Op::divide: return arithmetic<std::divides<>>(step);
      case Op::less: case Op::greater: return action<Binary<std::less<>>>;
      case Op::less_equal: case Op::greater_equal: return action<Binary<std::less_equal<>>>;
      case Op::equal: return action<Binary<std::equal_to<>>>;
      case Op::not_equal: return action<Binary<std::not_equal_to<>>>;
      case Op::negative: return action<tape::Negate>;
      case Op::where: return action<tape::Select>;
      // clang-format on
      default:
        return std::nullopt;
    }
  }

  template <class Operator>
  [[nodiscard]] std::uint16_t arithmetic(const Step& step) const {
    using tape::action, tape::Binary, tape::Last;
    if (step.operands[0] == last_) {
      return action<Binary<Operator, Last::first>>;
    }
    return step.operands[1] == last_ ? action<Binary<Operator, Last::second>> : action<Binary<Operator>>;
  }

  void add_host_call(const Step& step) {
    Instruction::HostCall call{program_.call_host, step.host_function};
    std::ranges::transform(step.operands, std::back_inserter(call.arguments),
                           [&](Id id) { return operands_[id]; });
    const std::size_t position = add(tape::action<tape::CallHost>, {}, step.result);
    instructions_[position].host_call = std::make_unique<Instruction::HostCall>(std::move(call));
  }

  void add_ways(const Step& step) {
    const bool is_choice = step.kind == Step::Kind::choice;
    const auto add_way = [&](std::size_t way) {
      add(step.ways[way]);
      if (is_choice) {
        add(tape::action<tape::MoveAndJump>, {step.operands[way + 1]}, step.result);
      }
    };
    const std::size_t test = add(tape::action<tape::JumpUnless>, {step.operands[0]});
    add_way(0);
    const std::size_t second = instructions_.size();
    instructions_[test].skip = second - test;
    add_way(1);
    if (is_choice) {
      instructions_[second - 1].skip = instructions_.size() - (second - 1);
    }
  }

  const ScalarProgram& program_;
  std::vector<Instruction>& instructions_;
  bool reads_signs_;
  std::vector<Instruction::Operand> operands_;  // By Id.
  std::optional<Id> last_;
};

Tape::Tape(const ScalarProgram& program) {
  Assembler(program, *this).add(program.body);
  for (std::size_t position = 0; position < instructions_.size(); ++position) {
    // The last instruction ends the program, so its handler does not look at another.
    const Instruction& next = instructions_[std::min(position + 1, instructions_.size() - 1)];
    instructions_[position].handler = tape::handler_for(instructions_[position], next);
  }
  first_handler_ = instructions_.front().handler;
}

Tape::~Tape() = default;

}  // namespace ricci::core
