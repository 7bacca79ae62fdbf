#include "session/compile/compiled_scalar.hpp"

#include "eval/convert.hpp"
#include "session/scopes/isolate.hpp"

namespace ricci::core {

double CompiledScalar::evaluate(const double* arguments, const Limits& limits) const {
  double result = 0;
  run_blocking(compiled_.scheduler(), limits, [&](const Course& course) -> Awaitable<> {
    Isolate isolate(course, {.trunk = compiled_.program()->trunk, .snapshot = compiled_.variables()});
    for (std::size_t index = 0; index < compiled_.names().size(); ++index) {
      isolate.declare(compiled_.names()[index], arguments[index]);
    }
    Awaitable<Value> running = isolate.run(compiled_.program()->resolved.program);
    const Value value = co_await std::move(running);
    const Work finish = [&](Context& context) {
      result = to_real(context, value, "the result of a scalar formula");
    };
    co_await isolate.step(finish);
  });
  return result;
}

}  // namespace ricci::core

namespace ricci::detail {

bool RealFormula::is_direct() const {
  return compiled_->tape().is_whole();
}

double RealFormula::call(const double* arguments, const Limits* limits) const {
  if (const std::optional<double> result = compiled_->tape().run(arguments)) {
    return *result;
  }
  return compiled_->evaluate(arguments, limits != nullptr ? *limits : Limits());
}

}  // namespace ricci::detail
