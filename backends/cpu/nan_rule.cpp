#include "backends/cpu/nan_rule.hpp"

#include <span>

namespace ricci::core::cpu {

NanRule::NanRule(const KernelBody& body, bool is_folded) {
  constexpr std::array arithmetic{Op::cast, Op::add, Op::subtract, Op::multiply, Op::divide};
  boost::container::small_vector<bool, 64> is_unsettled;
  for (const Instruction& instruction : body.instructions) {
    bool inherits = false;
    bool begins = false;
    if (instruction.kind == Instruction::Kind::map) {
      const std::span sources(instruction.operands.data(), info(instruction.op).arity);
      inherits = std::ranges::any_of(sources, [&](std::size_t source) { return is_unsettled[source]; });
      begins = std::ranges::count(arithmetic, instruction.op) != 0 &&
               is_floating(body.instructions[sources.back()].dtype);
      const bool reads_sign = instruction.op == Op::signbit || instruction.op == Op::copysign;
      is_observed = is_observed || (reads_sign && is_unsettled[sources.back()]);
    }
    is_unsettled.push_back(is_floating(instruction.dtype) && (inherits || begins));
  }
  settles_output = is_unsettled.back() || (is_folded && is_floating(body.dtype()));
}

}  // namespace ricci::core::cpu
