#include "session/compile/stage_tracing.hpp"

#include "eval/calculus/levels.hpp"
#include "eval/tensor/tensor.hpp"
#include "session/scopes/isolate.hpp"
#include "session/tensor/views.hpp"

namespace ricci::core {

Stages trace_stages(const Compiled& compiled, const TensorSpecs& unknown, std::span<const Input> inputs,
                    const Limits& limits, const Overrides& overrides) {
  Stages stages;
  run_blocking(compiled.scheduler(), limits, [&](const Course& course) -> Awaitable<> {
    Isolate isolate(
        course,
        {.trunk = compiled.program()->trunk, .snapshot = compiled.variables(), .overrides = overrides});
    isolate.environment().set_default_device({});
    isolate.loans().leave_open();
    Operands placeholders;  // So that no other node takes the address of one.
    std::map<const GraphNode*, std::string> names;
    const Work declare = [&](Context& context) {
      const Level level = context.environment().new_level();
      for (std::size_t index = 0; index < inputs.size(); ++index) {
        const auto spec = unknown.find(compiled.texts()[index]);
        if (spec == unknown.end()) {
          isolate.declare(compiled.names()[index], isolate.value_of(inputs[index]));
          continue;
        }
        placeholders.push_back(
            make_placeholder(level, {spec->second.dtype, shape_of(spec->second.shape)}, {}));
        names.emplace(placeholders.back().get(), spec->first);
        isolate.declare(compiled.names()[index], placeholders.back());
      }
    };
    co_await isolate.step(declare);
    Awaitable<Value> running =
        isolate.run(compiled.program()->resolved.program, {.leaves_deferred = true, .speculates = true});
    const Value result = co_await std::move(running);
    const Work cut = [&](Context& context) {
      if (!result.is<NodePtr>() && !result.is_number()) {
        fail(ErrorKind::type, "the result is {}, not a tensor", describe(result));
      }
      stages = cut_into_stages(context, to_tensor(context, result), names);
      stages.gives_tensor = result.is<NodePtr>();
    };
    co_await isolate.step(cut);
  });
  return stages;
}

}  // namespace ricci::core
