#include "session/compile/tensor_call.hpp"

#include "eval/calculus/levels.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "session/scopes/isolate.hpp"
#include "session/tensor/gradient.hpp"

namespace ricci::core {
namespace {

/// The steps of a TensorCall around its program. The caller waits, so none is run twice.
class Run {
 public:
  Run(const TensorCall& call, Isolate& isolate) : call_(call), isolate_(isolate) {}

  void declare_inputs(Context& context) {
    for (const auto& [name, input] : call_.inputs) {
      Value value = isolate_.value_of(input);
      if (const TensorDataPtr& tensor = Boundary::tensor_data(input)) {
        record_.readings.push_back({tensor->writes, *tensor->writes});
        value = tensor->gradient ? follow(context, *tensor, value.as<NodePtr>()) : value;
      }
      isolate_.declare(name, std::move(value));
    }
  }

  TensorDataPtr finish(Context& context, Value value) {
    NodePtr node = to_tensor(context, std::exchange(value, {}));
    // The planner would store what a variable holds, and the result must be the sole holder of its elements.
    isolate_.clear();
    if (call_.output != nullptr) {
      write_output(context, untraced(context, node));
      return nullptr;
    }
    const Device device = node->device();
    std::shared_ptr<GradientNode> history = history_of(node);
    const Array elements = call_.only_history ? Array() : force(context, node);
    node = nullptr;
    TensorData result =
        call_.only_history ? TensorData(elements, device) : *adopt_elements(context, elements, device);
    if (history) {
      isolate_.loans().leave_open();
    }
    result.gradient = std::move(history);
    return share(std::move(result));
  }

 private:
  /// Null unless the result requires a gradient.
  std::shared_ptr<GradientNode> history_of(const NodePtr& result) {
    GradientNode::Record record = std::exchange(record_, {});
    if (record.variables.empty() || !is_inexact(result->dtype())) {
      return nullptr;
    }
    if (result->level() != record.level || !carries_derivative(*result)) {
      // A constant, such as the sum of no elements, from which nothing flows back.
      return std::make_shared<GradientNode>(
          GradientNode::Record{.result = make_zeros(result->type(), result->device())});
    }
    record.result = result;
    if (call_.only_history) {
      record.readings.clear();
    }
    return std::make_shared<GradientNode>(std::move(record));
  }

  NodePtr follow(Context& context, const TensorData& tensor, const NodePtr& node) {
    if (call_.output != nullptr) {
      fail(ErrorKind::value,
           "a result that requires a gradient cannot be written into a tensor: compute a new one, or detach "
           "the operand");
    }
    if (record_.variables.empty()) {
      record_.level = context.environment().new_level();
    }
    // The gradient belongs where the tensor is, wherever the session computes.
    const NodePtr variable = make_variable(record_.level, to_device(context, node, tensor.device));
    record_.variables.push_back(variable);
    record_.sources.push_back(tensor.gradient);
    return to_device(context, variable, node->device());
  }

  void write_output(Context& context, const NodePtr& node) const {
    const TensorData& output = *call_.output;
    if (node->shape() != output.array.shape()) {
      fail(ErrorKind::shape, "the result has shape {}, but the tensor that it is written into has {}",
           to_string(node->shape()), to_string(output.array.shape()));
    }
    if (!casts_within_kind(node->dtype(), output.array.dtype)) {
      fail(ErrorKind::type, "cannot store {} in a tensor of {}", info(node->dtype()).name,
           info(output.array.dtype).name);
    }
    const bool may_alias = std::ranges::any_of(call_.inputs, [&](const TensorCall::Argument& argument) {
      const TensorDataPtr& tensor = Boundary::tensor_data(argument.input);
      return tensor && may_overlap(tensor->array, output.array);
    });
    const NodePtr stored = to_device(context, make_cast(node, output.array.dtype), output.device);
    output.note_write();
    write_into(context, stored, output, may_alias);
  }

  const TensorCall& call_;
  Isolate& isolate_;
  GradientNode::Record record_;
};

}  // namespace

TensorDataPtr TensorCall::run(Scheduler& scheduler, const Snapshot& variables, const Limits& limits) const {
  TensorDataPtr result;
  run_blocking(scheduler, limits, [&](const Course& course) -> Awaitable<> {
    Isolate isolate(course, {.trunk = program->trunk, .snapshot = variables});
    Run run(*this, isolate);
    const Work declare = [&](Context& context) { run.declare_inputs(context); };
    co_await isolate.step(declare);
    Awaitable<Value> running = isolate.run(program->resolved.program, {.leaves_deferred = true});
    Value value = co_await std::move(running);
    const Work finish = [&](Context& context) { result = run.finish(context, std::move(value)); };
    co_await isolate.step(finish);
  });
  return result;
}

}  // namespace ricci::core
