#include "session/compile/recording.hpp"

#include <bit>
#include <deque>

#include "eval/tracer.hpp"
#include "expr/build.hpp"
#include "session/compile/compiled.hpp"
#include "session/compile/plain_rules.hpp"
#include "session/scopes/isolate.hpp"

namespace ricci::core {
namespace {

using Id = Recording::Id;
using Operation = Recording::Operation;
using Branch = Recording::Branch;

/// The outcomes of a run's first tests.
using Path = std::vector<bool>;

constexpr std::size_t max_paths = 256;
constexpr std::size_t max_tests_on_a_path = 64;
constexpr std::size_t max_steps_on_a_path = 20'000;

/// Infinite for any operation on integers that is not known to be safe.
double magnitude_of(const Operation& operation, const std::vector<double>& magnitudes) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  if (operation.dtype != DType::int64) {
    return operation.dtype == DType::bool_ ? 1 : unbounded;
  }
  if (operation.kind == Operation::Kind::constant) {
    return std::abs(static_cast<double>(std::bit_cast<std::int64_t>(operation.bits)));
  }
  const double x = magnitudes[operation.operands[operation.op == Op::where ? 1 : 0]];
  const double y = magnitudes[operation.operands.back()];
  constexpr std::array choices{Op::cast,  Op::negative, Op::abs,    Op::sign,
                               Op::where, Op::minimum,  Op::maximum};
  if (std::ranges::count(choices, operation.op) != 0) {
    return std::max(x, y);
  }
  if (operation.op == Op::add || operation.op == Op::subtract) {
    return x + y;
  }
  return operation.op == Op::multiply ? x * y : unbounded;
}

/// Follows one run, and adds it to the recording. Past its path, every test holds.
class PathTracer final : public ITracer {
 public:
  PathTracer(Recording& recording, Environment& environment, Path path, std::deque<Path>& unexplored)
      : recording_(recording),
        placeholders_(recording, environment),
        path_(std::move(path)),
        unexplored_(unexplored) {}

  void declare_parameters(Isolate& isolate, const std::vector<Name>& names) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      isolate.declare(names[index], placeholders_.plain(recording_.add({.bits = index})));
    }
  }

  bool decide(Context& context, const NodePtr& condition) override {
    const Id test = placeholders_.id_of(context, make_cast(condition, DType::bool_));
    if (const auto known = outcomes_.find(test); known != outcomes_.end()) {
      return known->second;
    }
    const std::size_t depth = outcomes_.size();
    if (depth == max_tests_on_a_path) {
      refuse_to_record();
    }
    if (depth == path_.size()) {
      const std::size_t first = recording_.branches.size();
      recording_.branches.resize(first + 2);
      recording_.branches[place_] = {Branch::Kind::test, test, {first, first + 1}};
      unexplored_.emplace_back(path_).push_back(false);
      path_.push_back(true);
    }
    place_ = recording_.branches[place_].next.at(path_[depth] ? 1 : 0);
    return outcomes_[test] = path_[depth];
  }

  Value call(Context& context, const HostFunction& function, std::span<const Value> arguments) override {
    if (arguments.size() > Recording::max_host_arguments) {
      refuse_to_record();
    }
    Operation operation{.kind = Operation::Kind::host_call, .function = &function};
    bool is_plain = true;
    for (const Value& argument : arguments) {
      if (placeholders_.is_transformed(argument)) {
        refuse_to_record();  // Its derivative would be lost.
      }
      is_plain = is_plain && placeholders_.is_plain(argument);
      operation.operands.push_back(placeholders_.real_id_of(context, argument));
    }
    const Id id = recording_.add(operation);
    return is_plain ? placeholders_.plain(id) : placeholders_.tensor(id);
  }

  std::optional<Value> binary(Context& context, Operator op, const Value& left, const Value& right) override {
    return PlainRules(context, placeholders_).binary(op, left, right);
  }

  std::optional<Value> combine(Context& context, const SyntaxNode& node,
                               std::span<const Value> operands) override {
    return PlainRules(context, placeholders_).combine(node, operands);
  }

  std::optional<Value> call_native(Context& context, const Value& callee, std::span<const Value> positional,
                                   std::span<const Keyword> keywords) override {
    return PlainRules(context, placeholders_).call(callee, positional, keywords);
  }

  void finish(Context& context, const Value& result) {
    const Id value = placeholders_.real_id_of(context, result);
    recording_.branches[place_] = {Branch::Kind::result, value};
  }

 private:
  Recording& recording_;
  Placeholders placeholders_;
  Path path_;
  std::deque<Path>& unexplored_;
  std::size_t place_ = 0;  // Among the branches.
  std::map<Id, bool> outcomes_;
};

Awaitable<> trace(const Course& course, const Compiled& compiled, PathTracer& tracer) {
  Isolate isolate(course, {.trunk = compiled.program()->trunk, .snapshot = compiled.variables()});
  isolate.environment().overrides().tracer = &tracer;
  tracer.declare_parameters(isolate, compiled.names());
  Awaitable<Value> running = isolate.run(compiled.program()->resolved.program,
                                         {.speculates = true, .max_steps = max_steps_on_a_path});
  const Value result = co_await std::move(running);
  const Work finish = [&](Context& context) { tracer.finish(context, result); };
  co_await isolate.step(finish);
}

}  // namespace

void refuse_to_record() {
  fail(ErrorKind::type, "this cannot be recorded");
}

Id Recording::add(const Operation& operation) {
  if (const auto known = ids.find(operation); known != ids.end()) {
    return known->second;
  }
  const double magnitude = magnitude_of(operation, magnitudes);
  if (operations.size() == max_operations ||
      (operation.dtype == DType::int64 && !(magnitude < integer_bound))) {
    refuse_to_record();
  }
  magnitudes.push_back(magnitude);
  operations.push_back(operation);
  return ids[operation] = static_cast<Id>(operations.size() - 1);
}

Recording record(const Compiled& compiled, const Limits& limits) {
  Recording recording;
  run_blocking(compiled.scheduler(), limits, [&](const Course& course) -> Awaitable<> {
    std::deque<Path> unexplored(1);
    for (std::size_t paths = 0; paths < max_paths && !unexplored.empty(); ++paths) {
      PathTracer tracer(recording, *compiled.program()->trunk, std::move(unexplored.front()), unexplored);
      unexplored.pop_front();
      try {
        co_await trace(course, compiled, tracer);
      } catch (const Cancelled&) {
        throw_if_stopped(course.stop);
        break;  // It ran out of steps, and so might every other path.
      } catch (const Error&) {
        // A call that comes this way runs the program, and has the error if it is a real one.
      }
    }
  });
  return recording;
}

}  // namespace ricci::core
