#include "session/compile/tape.hpp"

#include <cmath>

namespace ricci::core {
namespace {

using Kind = Recording::Operation::Kind;

union Slot {
  double real;
  bool truth;
  std::uint64_t bits;
};

/// The `^` of plain numbers. A square that is not near a tie is what std::pow would round to, and far
/// quicker.
double plain_power(double base, double exponent) {
  constexpr double beyond_error_of_pow = 1.1;
  constexpr double least_with_exact_residue = 0x1p-900;
  const double square = base * base;
  if (exponent == 2 && square > least_with_exact_residue &&
      square + beyond_error_of_pow * std::fma(base, base, -square) == square) {
    return square;
  }
  return std::pow(base, exponent);
}

/// The power of an element, for which the evaluator has exact forms whenever it knows the exponent.
double element_power(double base, double exponent, cpu::MapLoop general) {
  if (exponent == 2 || exponent == 1) {
    return exponent == 2 ? base * base : base;
  }
  if (exponent == 0.5 || exponent == -1) {
    return exponent == 0.5 ? std::sqrt(base) : 1 / base;
  }
  double result = 0;
  general(&base, &exponent, nullptr, &result, 1);
  return result;
}

}  // namespace

Tape::Tape(const Recording& recording) : registers_(recording.operations.size()) {
  const auto& operations = recording.operations;
  std::vector<bool> is_computed(operations.size());
  Register next = 0;
  for (const Kind kind : {Kind::parameter, Kind::constant, Kind::map, Kind::plain_power, Kind::host_call}) {
    for (std::size_t id = 0; id < operations.size(); ++id) {
      if (operations[id].kind != kind) {
        continue;
      }
      registers_[id] = next++;
      is_computed[id] = kind == Kind::parameter || kind == Kind::constant;
      parameter_count_ += kind == Kind::parameter ? 1 : 0;
      if (kind == Kind::constant) {
        constants_.push_back(operations[id].bits);
      }
    }
  }
  emit_branch(recording, recording.branches.front(), std::move(is_computed));
}

// Recursion is bounded by the tests on a path.
void Tape::emit_branch(const Recording& recording, const Recording::Branch& branch,
                       std::vector<bool> is_computed) {
  if (branch.kind == Recording::Branch::Kind::unknown) {
    is_whole_ = false;
    instructions_.emplace_back();
    return;
  }
  std::vector<bool> is_needed(branch.value + 1);
  is_needed.back() = true;
  for (std::size_t id = is_needed.size(); id-- > 0;) {
    if (is_needed[id] && !is_computed[id]) {
      std::ranges::for_each(recording.operations[id].operands,
                            [&](Recording::Id used) { is_needed[used] = true; });
    }
  }
  for (Recording::Id id = 0; id <= branch.value; ++id) {
    if (is_needed[id] && !is_computed[id]) {
      emit_operation(recording, id);
      is_computed[id] = true;
    }
  }
  const bool is_test = branch.kind == Recording::Branch::Kind::test;
  const std::size_t place = instructions_.size();
  instructions_.push_back(
      {.code = is_test ? Code::skip_unless : Code::give, .operands = {registers_[branch.value]}});
  if (is_test) {
    emit_branch(recording, recording.branches[branch.next[1]], is_computed);
    instructions_[place].index = static_cast<std::uint32_t>(instructions_.size());
    emit_branch(recording, recording.branches[branch.next[0]], std::move(is_computed));
  }
}

void Tape::emit_operation(const Recording& recording, Recording::Id id) {
  const Recording::Operation& operation = recording.operations[id];
  std::vector<Register> operands;
  for (const Recording::Id operand : operation.operands) {
    operands.push_back(registers_[operand]);
  }
  Instruction& instruction = instructions_.emplace_back(Instruction{.result = registers_[id]});
  if (operation.kind == Kind::host_call) {
    instruction.code = Code::host_call;
    instruction.index = static_cast<std::uint32_t>(host_calls_.size());
    host_calls_.push_back({operation.function, std::move(operands)});
    return;
  }
  std::ranges::copy(operands, instruction.operands.begin());
  if (operation.kind == Kind::plain_power) {
    instruction.code = Code::plain_power;
    return;
  }
  const DType dtype = recording.operations[operation.operands.back()].dtype;
  const cpu::DTypeLoops& loops = cpu::loops_for(dtype);
  instruction.loop = operation.op == Op::cast ? loops.cast(operation.dtype) : loops.map(operation.op);

  constexpr std::array in_place{Op::add,      Op::subtract, Op::multiply, Op::divide,
                                Op::negative, Op::less,     Op::greater};
  static_assert(in_place.size() == static_cast<std::size_t>(Code::loop));
  const auto code = std::ranges::find(in_place, operation.op) - in_place.begin();
  instruction.code = dtype == DType::float64 ? static_cast<Code>(code) : Code::loop;
  instruction.code = operation.op == Op::power ? Code::power : instruction.code;
}

std::optional<double> Tape::run(const double* arguments) const {
  // NOLINTNEXTLINE(*-member-init): each is written before it is read.
  std::array<Slot, Recording::max_operations> slots;
  for (std::size_t index = 0; index < parameter_count_; ++index) {
    slots[index].real = arguments[index];
  }
  for (std::size_t index = 0; index < constants_.size(); ++index) {
    slots[parameter_count_ + index].bits = constants_[index];
  }
  for (const Instruction* next = instructions_.data();;) {
    const Instruction& instruction = *next++;
    const Slot& x = slots[instruction.operands[0]];
    const Slot& y = slots[instruction.operands[1]];
    Slot& result = slots[instruction.result];
    switch (instruction.code) {
      // clang-format off
      case Code::add: result.real = x.real + y.real; break;
      case Code::subtract: result.real = x.real - y.real; break;
      case Code::multiply: result.real = x.real * y.real; break;
      case Code::divide: result.real = x.real / y.real; break;
      case Code::negate: result.real = -x.real; break;
      case Code::less: result.truth = x.real < y.real; break;
      case Code::greater: result.truth = x.real > y.real; break;
      case Code::loop: instruction.loop(&x, &y, &slots[instruction.operands[2]], &result, 1); break;
      case Code::power: result.real = element_power(x.real, y.real, instruction.loop); break;
      case Code::plain_power: result.real = plain_power(x.real, y.real); break;
      case Code::skip_unless: next = x.truth ? next : &instructions_[instruction.index]; break;
      case Code::give: return x.real;
      case Code::give_up: return std::nullopt;
      // clang-format on
      case Code::host_call: {
        const HostCall& call = host_calls_[instruction.index];
        std::array<double, Recording::max_host_arguments> reals{};
        std::ranges::transform(call.arguments, reals.begin(),
                               [&](Register from) { return slots[from].real; });
        try {
          result.real = call.function->on_reals({reals.data(), call.arguments.size()});
        } catch (const Error&) {
          return std::nullopt;  // The evaluator knows the place of the call.
        }
      }
    }
  }
}

}  // namespace ricci::core
