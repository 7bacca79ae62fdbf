#include "session/tensor/workbench.hpp"

#include "algebra/array_algebra.hpp"
#include "eval/containers.hpp"
#include "session/compile/tensor_call.hpp"
#include "session/engine.hpp"
#include "session/host.hpp"
#include "session/scopes/frozen.hpp"
#include "session/tensor/handle.hpp"

namespace ricci::core {
namespace {

/// Parsed programs by their text. Thread-safe, and emptied when it grows past its cap.
class ProgramCache {
 public:
  ParsedPtr find_or_parse(std::string_view source, const std::stop_token& stop) {
    constexpr std::size_t most_bytes = std::size_t{64} << 10;
    std::unique_lock lock(mutex_);
    if (const auto found = programs_.find(source); found != programs_.end()) {
      return found->second;
    }
    lock.unlock();
    ParsedPtr parsed = Workbench::engine().parse(source, stop);
    lock.lock();
    if (bytes_ + source.size() > most_bytes) {
      programs_.clear();
      bytes_ = 0;
    }
    if (source.size() <= most_bytes && programs_.emplace(source, parsed).second) {
      bytes_ += source.size();
    }
    return parsed;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, ParsedPtr, std::less<>> programs_;
  std::size_t bytes_ = 0;
};

struct Shared {
  Engine engine{{}};
  ProgramCache programs;
};

// Never destroyed, so that the host's static objects and detached threads may use tensors to the end.
Shared& shared() {
  static Shared& instance = *new Shared;
  return instance;
}

}  // namespace

Engine& Workbench::engine() {
  return shared().engine;
}

const std::shared_ptr<Environment>& Workbench::trunk() {
  return engine().trunk();
}

TensorDataPtr Workbench::run(std::string_view source, std::span<const Argument> arguments,
                             const Limits& limits, const TensorData* output) {
  TensorCall call{.program = shared().programs.find_or_parse(source, limits.stop), .output = output};
  for (const auto& [name, input] : arguments) {
    call.inputs.push_back({trunk()->names().intern(name), input});
  }
  return call.run(*engine().scheduler(), {}, limits);
}

TensorDataPtr Workbench::compute(std::string_view formula, std::initializer_list<Input> inputs,
                                 const TensorData* output) {
  constexpr std::string_view names = "abcd";
  std::vector<Argument> arguments;
  for (const Input& input : inputs) {
    arguments.push_back({names.substr(arguments.size(), 1), input});
  }
  return compute(formula, arguments, output);
}

TensorDataPtr Workbench::compute(std::string_view formula, std::span<const Argument> arguments,
                                 const TensorData* output) {
  try {
    return run(formula, arguments, {}, output);
  } catch (const Error& error) {
    throw Error(error.kind(), error.what());
  }
}

std::shared_ptr<GradientNode> Workbench::history(std::string_view formula, const TensorDataPtr& a,
                                                 const Input& b) {
  if (!a->gradient) {
    return nullptr;
  }
  NameTable& names = trunk()->names();
  const TensorCall call{.program = shared().programs.find_or_parse(formula, {}),
                        .inputs = {{names.intern("a"), Boundary::input(a)}, {names.intern("b"), b}},
                        .only_history = true};
  return call.run(*engine().scheduler(), {}, {})->gradient;
}

Input input_of(const Extents& extents) {
  Workbench bench;
  return published(bench.context(), make_tuple(bench.context().budget(), {extents.begin(), extents.end()}));
}

Input input_of(DType dtype) {
  return Boundary::value(std::make_shared<const Frozen>(dtype));
}

Input input_of(const Operand& operand) {
  return std::visit([](const auto& alternative) { return Input(alternative); }, operand.variant());
}

}  // namespace ricci::core

namespace ricci {

Tensor evaluate(std::string_view source, const Vars& inputs, const Limits& limits) {
  const std::vector<std::string> names = inputs.names();
  std::vector<core::Workbench::Argument> arguments;
  arguments.reserve(names.size());
  for (const std::string& name : names) {
    arguments.push_back({name, inputs.find(name).value()});
  }
  return core::make_tensor(core::Workbench::run(source, arguments, limits));
}

MemoryUsage tensor_memory() {
  const core::MemoryBudget& budget = *core::Workbench::trunk()->budget();
  return {budget.live(), budget.peak()};
}

void release_tensor_memory() {
  for (core::Allocator* allocator : core::allocators_of(core::Workbench::trunk()->host())) {
    allocator->release_cached();
  }
}

}  // namespace ricci
