#include "session/compile/compiled.hpp"

#include "eval/text/text.hpp"
#include "session/engine.hpp"
#include "session/errand.hpp"
#include "session/tensor/handle.hpp"

namespace ricci::core {

Compiled::Compiled(Engine& engine, const Code& code, std::vector<std::string> names, const Limits& limits)
    : scheduler_(engine.scheduler()), texts_(std::move(names)) {
  for (const std::string& text : texts_) {
    const Name name = engine.variable_named(text);
    if (std::ranges::count(names_, name) != 0) {
      fail(ErrorKind::name, "compile: two inputs are named '{:.80}'", text);
    }
    names_.push_back(name);
  }
  engine.with_snapshot(limits, [&](const Course& course, Snapshot snapshot) -> Awaitable<> {
    program_ = engine.parse(code, course.stop);
    check_names(*program_, snapshot, names_, course.stop);
    Errand errand(engine.trunk(), course.stop);
    variables_ = snapshot.part_reached(errand.context(), {&program_->resolved.program->root()}, names_);
    co_return;
  });
}

std::vector<Input> Compiled::in_order(const Vars& inputs) const {
  for (const std::string& name : inputs.names()) {
    require_input(name, texts_);
  }
  std::vector<Input> ordered;
  for (const std::string& name : texts_) {
    std::optional<Input> input = inputs.find(name);
    if (!input) {
      fail(ErrorKind::type, "the input '{:.80}' is missing", name);
    }
    ordered.push_back(*std::move(input));
  }
  return ordered;
}

TensorDataPtr Compiled::run(std::span<const Input> inputs, const Limits& limits) const {
  const bool is_over =
      limits.stop.stop_requested() || (limits.deadline && *limits.deadline <= Deadline::clock::now());
  const TensorDataPtr replayed = inputs.size() == names_.size() && !is_over ? replay(inputs) : nullptr;
  return replayed ? replayed : evaluate(inputs, limits);
}

TensorDataPtr Compiled::evaluate(std::span<const Input> inputs, const Limits& limits,
                                 const TensorData* output) const {
  if (inputs.size() != names_.size()) {
    fail(ErrorKind::type, "the formula takes {} inputs, not {}", names_.size(), inputs.size());
  }
  TensorCall call{.program = program_, .output = output};
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    call.inputs.push_back({names_[index], inputs[index]});
  }
  return call.run(*scheduler_, variables_, limits);
}

void require_input(std::string_view name, const std::vector<std::string>& inputs) {
  if (std::ranges::find(inputs, name) == inputs.end()) {
    const std::vector<std::string_view> candidates(inputs.begin(), inputs.end());
    fail(ErrorKind::name, "there is no input '{:.80}'{}", name, suggestion(name, candidates));
  }
}

}  // namespace ricci::core

namespace ricci {

const std::vector<std::string>& Formula::input_names() const {
  return compiled_->texts();
}

Tensor Formula::call(std::span<const Input> inputs) const {
  return core::make_tensor(compiled_->run(inputs, {}));
}

Tensor Formula::run(const Vars& inputs, const Limits& limits) const {
  return core::make_tensor(compiled_->run(compiled_->in_order(inputs), limits));
}

std::optional<Tensor> detail::try_replay(const Formula& formula, const Vars& inputs) {
  const core::Compiled& compiled = core::Boundary::compiled(formula);
  core::TensorDataPtr result = compiled.replay(compiled.in_order(inputs));
  return result ? std::optional(core::make_tensor(std::move(result))) : std::nullopt;
}

void Formula::run_into(const Tensor& output, const Vars& inputs, const Limits& limits) const {
  compiled_->evaluate(compiled_->in_order(inputs), limits, core::data_of(output).get());
}

}  // namespace ricci
