#include "session/compile/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "algebra/short_power.hpp"
#include "backends/cpu/loops.hpp"

namespace ricci::core {
namespace {

using Id = Recording::Id;
using Operation = Recording::Operation;
using Step = ScalarProgram::Step;
using Block = ScalarProgram::Block;

/// The power of an element, for which the evaluator has exact forms whenever it knows the exponent.
double element_power(double base, double exponent) {
  if (exponent == 2 || exponent == 1) {
    return exponent == 2 ? base * base : base;
  }
  if (exponent == 0.5 || exponent == -1) {
    return exponent == 0.5 ? std::sqrt(base) : 1 / base;
  }
  double result = cpu::real_functions().of(Op::power).binary(base, exponent);
  if (std::isnan(result)) {
    cpu::loops_for(DType::float64).map(Op::power)(&base, &exponent, nullptr, &result, 1);  // For its sign.
  }
  return result;
}

bool call_host(const void* function, const double* arguments, std::size_t count, double* result) noexcept {
  try {
    *result = static_cast<const HostFunction*>(function)->on_reals({arguments, count});
    return true;
  } catch (const std::exception&) {
    return false;  // The evaluator calls it again, and knows the place of the call.
  }
}

bool is_choice(const Operation& operation) {
  return operation.kind == Operation::Kind::map && operation.op == Op::where;
}

/// In additions. Anything but a map counts as a call.
int cost_of(const Block& way) {
  constexpr int of_a_call = 20;
  int cost = 0;
  for (const Step& step : way) {
    cost += step.kind == Step::Kind::map ? info(step.op).cost : of_a_call;
  }
  return cost;
}

/// Both ways of a cheap choice are run, since a mispredicted branch would cost more.
void append(Block& block, Step step) {
  constexpr int most_for_both = 6;
  if (step.kind == Step::Kind::choice && cost_of(step.ways[0]) + cost_of(step.ways[1]) <= most_for_both) {
    for (Block& way : std::exchange(step.ways, {})) {
      std::ranges::move(way, std::back_inserter(block));
    }
    step.kind = Step::Kind::map;
  }
  block.push_back(std::move(step));
}

/// The work between two branches, as a tree of regions: one for the whole, and two for each choice. An
/// operation lies in the innermost region that holds all its users, so none is written twice.
class Stretch {
 public:
  Stretch(const Recording& recording, const std::vector<bool>& is_computed, const std::vector<Id>& wanted)
      : recording_(recording), homes_(recording.operations.size()), first_ways_(homes_.size()) {
    for (const Id id : wanted) {
      use(id, 0);
    }
    for (std::size_t id = homes_.size(); id-- > 0;) {
      if (homes_[id] && !is_computed[id]) {
        place(static_cast<Id>(id), *homes_[id]);
      }
    }
  }

  [[nodiscard]] Block steps(std::size_t region = 0) const {
    const std::vector<Id>& members = regions_[region].members;
    Block block;
    std::for_each(members.rbegin(), members.rend(), [&](Id id) { append(block, step_for(id)); });
    return block;
  }

 private:
  /// Deeper choices run both their ways. It bounds every recursion over a program.
  static constexpr std::size_t max_depth = 64;

  struct Region {
    std::size_t parent = 0;
    std::size_t depth = 0;
    std::vector<Id> members;  // The last comes first.
  };

  void use(Id id, std::size_t region) {
    std::size_t home = homes_[id].value_or(region);
    while (home != region) {
      std::size_t& deeper = regions_[home].depth > regions_[region].depth ? home : region;
      deeper = regions_[deeper].parent;
    }
    homes_[id] = home;
  }

  void place(Id id, std::size_t region) {
    regions_[region].members.push_back(id);
    const Operation& operation = recording_.operations[id];
    const std::size_t depth = regions_[region].depth;
    if (is_choice(operation)) {
      first_ways_[id] = regions_.size();
      regions_.insert(regions_.end(), 2, {region, depth + 1});
    }
    for (std::size_t position = 0; position < operation.operands.size(); ++position) {
      const bool is_in_way = is_choice(operation) && position > 0 && depth < max_depth;
      use(operation.operands[position], is_in_way ? first_ways_[id] + position - 1 : region);
    }
  }

  [[nodiscard]] Step step_for(Id id) const {
    const Operation& operation = recording_.operations[id];
    Step step{.kind = Step::Kind::map, .op = operation.op, .result = id, .operands = operation.operands};
    if (operation.kind == Operation::Kind::host_call) {
      step.kind = Step::Kind::host_call;
      step.host_function = operation.function;
      return step;
    }
    const Operation& last = recording_.operations[operation.operands.back()];
    const cpu::RealFunctions& functions = cpu::real_functions();
    if (is_choice(operation)) {
      step.kind = Step::Kind::choice;
      step.ways.push_back(steps(first_ways_[id]));
      step.ways.push_back(steps(first_ways_[id] + 1));
    } else if (operation.kind == Operation::Kind::plain_power) {
      const bool is_short = functions.short_power && last.kind == Operation::Kind::constant &&
                            short_power::is_short_exponent(std::bit_cast<double>(last.bits));
      step.kind = is_short ? Step::Kind::power : Step::Kind::map;
      step.op = Op::power;
      step.function = is_short ? functions.short_power : RealFunction{.binary = &::pow};
    } else if (last.dtype == DType::float64) {
      step.function = step.op == Op::power ? RealFunction{.binary = element_power} : functions.of(step.op);
    }
    return step;
  }

  const Recording& recording_;
  std::vector<Region> regions_{Region()};
  std::vector<std::optional<std::size_t>> homes_;  // By operation, as is the next.
  std::vector<std::size_t> first_ways_;
};

// Recursion is bounded by the tests on a path.
Block block_for(const Recording& recording, const Recording::Branch& branch, std::vector<bool> is_computed) {
  if (branch.kind == Recording::Branch::Kind::unknown) {
    return {Step{.kind = Step::Kind::give_up}};
  }
  std::vector<Id> wanted = branch.host_calls;
  wanted.push_back(branch.value);
  Block block = Stretch(recording, is_computed, wanted).steps();
  for (const Step& step : block) {
    is_computed[step.result] = true;
  }
  Step& ending = block.emplace_back(Step{.kind = Step::Kind::give, .operands = {branch.value}});
  if (branch.kind == Recording::Branch::Kind::test) {
    ending.kind = Step::Kind::branch;
    ending.ways.push_back(block_for(recording, recording.branches[branch.next[1]], is_computed));
    ending.ways.push_back(block_for(recording, recording.branches[branch.next[0]], std::move(is_computed)));
  }
  return block;
}

}  // namespace

ScalarProgram schedule(const Recording& recording) {
  using Kind = ScalarProgram::Number::Kind;
  ScalarProgram program{.call_host = call_host};
  std::vector<bool> is_given;
  for (const Operation& operation : recording.operations) {
    const Kind kind = operation.kind == Operation::Kind::parameter  ? Kind::argument
                      : operation.kind == Operation::Kind::constant ? Kind::constant
                                                                    : Kind::computed;
    program.numbers.push_back({kind, operation.dtype, operation.bits});
    is_given.push_back(kind != Kind::computed);
  }
  program.body = block_for(recording, recording.branches.front(), std::move(is_given));
  return program;
}

std::size_t count_steps(const Block& block) {
  std::size_t count = block.size();
  for (const Step& step : block) {
    for (const Block& way : step.ways) {
      count += count_steps(way);
    }
  }
  return count;
}

}  // namespace ricci::core
