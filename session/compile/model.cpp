#include "session/compile/model.hpp"

#include "eval/containers.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/tensor.hpp"
#include "session/compile/compiled.hpp"
#include "session/engine.hpp"
#include "session/scopes/frozen.hpp"

namespace ricci::core {

Model::Model(Engine& engine, const Code& function, std::vector<std::string> output_names,
             const Limits& limits)
    : trunk_(engine.trunk()), output_names_(std::move(output_names)) {
  for (const std::string& name : output_names_) {
    if (std::ranges::count(output_names_, name) > 1) {
      fail(ErrorKind::name, "two outputs are named '{:.80}'", name);
    }
  }
  engine.with_snapshot(limits, [&](const Course& course, Snapshot snapshot) -> Awaitable<> {
    const ParsedPtr parsed = engine.parse(function, course.stop);
    Isolate isolate(course, {.trunk = trunk_, .snapshot = snapshot});
    Awaitable<Value> running = isolate.run(parsed->resolved.program);
    const Value value = co_await std::move(running);
    const Work keep = [&](Context& context) {
      if (!value.is<ClosurePtr>()) {
        fail(ErrorKind::type, "a Worker runs a function written in Ricci, such as x -> f(x), not {}",
             value.is_callable() ? "a built-in itself" : describe(value));
      }
      function_ = isolate.publish(value, parsed->resolved);
      variables_ = snapshot.part_reached(context, functions_in(context, value));
    };
    co_await isolate.step(keep);
  });
  read_parameters();
}

void Model::read_parameters() {
  for (const SyntaxNode* parameter : Boundary::frozen(function_)->value().as<ClosurePtr>()->node->children) {
    if (parameter->kind == SyntaxKind::parameter) {
      input_names_.emplace_back(parameter->name.text());
      if (parameter->children.empty()) {
        required_names_.push_back(input_names_.back());
      }
    }
  }
  while (std::ranges::count(input_names_, function_name_) != 0) {
    function_name_ += '_';
  }
}

ProgramPtr Model::call_with(const std::vector<std::string>& given) const {
  const std::lock_guard lock(mutex_);
  if (const auto known = calls_.find(given); known != calls_.end()) {
    return known->second;
  }
  std::string arguments;
  for (const std::string& name : given) {
    require_input(name, input_names_);
    arguments += fmt::format("{0}{1}={1}", arguments.empty() ? "" : ", ", name);
  }
  for (const std::string& name : required_names_) {
    if (std::ranges::count(given, name) == 0) {
      fail(ErrorKind::type, "the input '{:.80}' is missing, and has no default", name);
    }
  }
  return calls_[given] =
             trunk_->compile("<worker>", fmt::format("{}({})", function_name_, arguments), {}, {}).program;
}

Model::Leaves Model::outputs_in(const Value& result) const {
  Leaves leaves;
  if (const auto* dict = result.get_if<DictPtr>()) {
    for (const std::string& name : output_names_.empty() ? (*dict)->keys() : std::span(output_names_)) {
      const Value* entry = (*dict)->find(name);
      if (entry == nullptr) {
        fail(ErrorKind::name, "the function gave no output '{:.80}'", name);
      }
      leaves.emplace_back(name, *entry);
    }
    return leaves;
  }
  const auto* tuple = result.get_if<TuplePtr>();
  const std::span<const Value> items = tuple != nullptr ? (*tuple)->items() : std::span(&result, 1);
  if (!output_names_.empty() && output_names_.size() != items.size()) {
    fail(ErrorKind::type, "the function gave {} outputs, but there are names for {}", items.size(),
         output_names_.size());
  }
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::string number = tuple != nullptr ? std::to_string(index) : "";
    leaves.emplace_back(output_names_.empty() ? "output" + number : output_names_[index], items[index]);
  }
  return leaves;
}

Awaitable<> Model::run(const Course& course, const Call& call, Results& results) const {
  const std::vector<std::string> given = call.inputs.names();
  const ProgramPtr program = call_with(given);
  Isolate isolate(course,
                  {.trunk = trunk_, .snapshot = variables_, .host = call.host, .overrides = call.overrides});
  const Work declare = [&](Context&) {
    isolate.declare(trunk_->names().intern(function_name_), isolate.value_of(function_));
    for (const std::string& name : given) {
      isolate.declare(trunk_->names().intern(name), isolate.value_of(call.inputs.find(name).value()));
    }
  };
  co_await isolate.step(declare);
  Awaitable<Value> running = isolate.run(program, call.options);
  Value value = co_await std::move(running);

  // An output is copied unless its array is all that is left of the evaluation.
  std::vector<TensorData> arrays;
  const Work gather = [&](Context& context) {
    arrays.clear();
    results.clear();
    for (const auto& [name, leaf] : outputs_in(value)) {
      if (!leaf.is<NodePtr>() && !leaf.is_number()) {
        fail(ErrorKind::type, "the output '{:.80}' is {}, not a tensor", name, describe(leaf));
      }
      const NodePtr node = to_tensor(context, leaf);
      arrays.emplace_back(force(context, node), node->device());
      results.emplace_back(name, nullptr);
    }
  };
  co_await isolate.step(gather);
  value = {};
  isolate.clear();
  const Work adopt = [&](Context& context) {
    for (; !arrays.empty(); arrays.pop_back()) {
      results[arrays.size() - 1].second = adopt_elements(context, arrays.back().array, arrays.back().device);
    }
  };
  co_await isolate.step(adopt);
}

}  // namespace ricci::core
