#include "session/compile/recording.hpp"

#include <cstring>
#include <deque>

#include "eval/calculus/levels.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tracer.hpp"
#include "expr/build.hpp"
#include "session/compile/compiled.hpp"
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

[[noreturn]] void refuse() {
  fail(ErrorKind::type, "this cannot be recorded");
}

/// Whether an operation gives on elements what it gives on plain numbers. Bools count as integers only there,
/// and integers can fail or grow.
bool is_as_on_numbers(Op op, DType dtype) {
  constexpr std::array on_any{Op::cast, Op::where, Op::minimum, Op::maximum, Op::bitwise_and, Op::bitwise_or};
  constexpr std::array on_integers{Op::add, Op::subtract, Op::multiply, Op::negative, Op::abs, Op::sign};
  return is_floating(dtype) || info(op).rule == TypeRule::comparison || std::ranges::count(on_any, op) != 0 ||
         (dtype == DType::int64 && std::ranges::count(on_integers, op) != 0);
}

/// Follows one run, and adds it to the recording. Past its path, every test holds.
class PathTracer final : public ITracer {
 public:
  PathTracer(Recording& recording, Path path, std::deque<Path>& unexplored)
      : recording_(recording), path_(std::move(path)), unexplored_(unexplored) {}

  void declare_parameters(Context& context, Isolate& isolate, const std::vector<Name>& names) {
    level_ = context.environment().new_level();
    for (std::size_t index = 0; index < names.size(); ++index) {
      isolate.declare(names[index], placeholder(context, recording_.add({.bits = index})));
    }
  }

  bool decide(Context& context, const NodePtr& condition) override {
    const Id test = id_of(context, make_cast(condition, DType::bool_));
    if (const auto known = outcomes_.find(test); known != outcomes_.end()) {
      return known->second;
    }
    const std::size_t depth = outcomes_.size();
    if (depth == max_tests_on_a_path) {
      refuse();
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
      refuse();
    }
    Operation operation{.kind = Operation::Kind::host_call, .function = &function};
    for (const Value& argument : arguments) {
      operation.operands.push_back(real_id_of(context, argument));
    }
    return placeholder(context, recording_.add(operation));
  }

  void finish(Context& context, const Value& result) {
    const Id value = real_id_of(context, result);
    recording_.branches[place_] = {Branch::Kind::result, value};
  }

 private:
  NodePtr placeholder(Context& context, Id id) {
    NodePtr node = make_placeholder(level_, {DType::float64, {}}, context.environment().default_device());
    ids_.emplace(node, id);
    return node;
  }

  Id real_id_of(Context& context, const Value& value) {
    const auto* tensor = value.get_if<NodePtr>();
    if (tensor != nullptr ? (*tensor)->rank() != 0 || is_complex((*tensor)->dtype()) : !value.is_number()) {
      refuse();
    }
    return id_of(context, to_tensor(context, value, DType::float64));
  }

  Id id_of(Context& context, const NodePtr& given) {
    const NodePtr root = below(context, given, level_ + 1);
    std::vector<NodePtr> stack{root};
    while (!stack.empty()) {
      const NodePtr node = stack.back();
      const std::size_t before = stack.size();
      if (node->lacks_value() && !ids_.contains(node)) {
        std::ranges::copy_if(node->operands(), std::back_inserter(stack),
                             [&](const NodePtr& operand) { return !ids_.contains(operand); });
      }
      if (stack.size() == before) {
        stack.pop_back();
        if (!ids_.contains(node)) {
          ids_.emplace(node, number(context, node));
        }
      }
    }
    return ids_.at(root);
  }

  /// Of a node whose operands have theirs.
  Id number(Context& context, const NodePtr& node) {
    const DType dtype = node->dtype();
    if (node->size() != 1 || is_complex(dtype) || is_half(dtype)) {
      refuse();
    }
    Operation operation{.kind = Operation::Kind::constant, .dtype = dtype};
    if (!node->lacks_value()) {
      std::memcpy(&operation.bits, to_host(context, node).data(), info(dtype).size);
      return recording_.add(operation);
    }
    if (is_one_of<View, Reshape, Detach>(node->primitive())) {
      return ids_.at(node->operands().front());
    }
    const auto* map = std::get_if<Map>(&node->primitive());
    if (map == nullptr || !is_as_on_numbers(map->op, node->operands().back()->dtype())) {
      refuse();
    }
    operation.kind = Operation::Kind::map;
    operation.op = map->op;
    for (const NodePtr& operand : node->operands()) {
      operation.operands.push_back(ids_.at(operand));
    }
    return recording_.add(operation);
  }

  Recording& recording_;
  Path path_;
  std::deque<Path>& unexplored_;
  Level level_ = plain_level;
  std::size_t place_ = 0;  // Among the branches.
  std::map<Id, bool> outcomes_;
  std::map<NodePtr, Id> ids_;
};

Awaitable<> trace(const Course& course, const Compiled& compiled, PathTracer& tracer) {
  Isolate isolate(course, {.trunk = compiled.program()->trunk, .snapshot = compiled.variables()});
  isolate.environment().overrides().tracer = &tracer;
  const Work declare = [&](Context& context) {
    tracer.declare_parameters(context, isolate, compiled.names());
  };
  co_await isolate.step(declare);
  Awaitable<Value> running = isolate.run(compiled.program()->resolved.program,
                                         {.speculates = true, .max_steps = max_steps_on_a_path});
  const Value result = co_await std::move(running);
  const Work finish = [&](Context& context) { tracer.finish(context, result); };
  co_await isolate.step(finish);
}

}  // namespace

Id Recording::add(const Operation& operation) {
  if (const auto known = ids.find(operation); known != ids.end()) {
    return known->second;
  }
  if (operations.size() == max_operations) {
    refuse();
  }
  operations.push_back(operation);
  return ids[operation] = static_cast<Id>(operations.size() - 1);
}

Recording record(const Compiled& compiled, const Limits& limits) {
  Recording recording;
  run_blocking(compiled.scheduler(), limits, [&](const Course& course) -> Awaitable<> {
    std::deque<Path> unexplored(1);
    for (std::size_t paths = 0; paths < max_paths && !unexplored.empty(); ++paths) {
      PathTracer tracer(recording, std::move(unexplored.front()), unexplored);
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
