#include "session/compile/compiled_scalar.hpp"

#include "algebra/array_algebra.hpp"
#include "eval/convert.hpp"
#include "session/compile/exploration.hpp"
#include "session/compile/schedule.hpp"
#include "session/scopes/isolate.hpp"

namespace ricci::core {
namespace {

static_assert(Recording::max_operations <= Tape::max_registers);

/// LLVM cannot be stopped, so a program that would keep it long is left to the Tape.
constexpr std::size_t max_native_steps = 1000;

/// Null if it is to be interpreted.
std::unique_ptr<const NativeCode> native_code(const ScalarProgram& program, IHost& host) {
  if (program.body.front().kind == ScalarProgram::Step::Kind::give_up ||
      count_steps(program.body) > max_native_steps) {
    return nullptr;
  }
  ICompiler* compiler = host.host_algebra().compiler();
  try {
    return compiler != nullptr ? compiler->compile(program) : nullptr;
  } catch (const Error&) {
    return nullptr;  // As where a process may not map code. The Tape gives the same results.
  }
}

}  // namespace

CompiledScalar::CompiledScalar(Compiled compiled, const Limits& limits) : compiled_(std::move(compiled)) {
  const Recording recording = record(compiled_, limits);
  is_whole_ = recording.is_whole();
  ScalarProgram program = schedule(recording);
  program.fallback = reinterpret_cast<void*>(&evaluate);
  program.on_sign_of_nan = reinterpret_cast<void*>(&interpret);
  tape_.emplace(program);
  code_ = native_code(program, compiled_.program()->trunk->host());
}

detail::RealEntry CompiledScalar::entry() const {
  return code_ ? reinterpret_cast<detail::RealEntry>(code_->address()) : &interpret;
}

double CompiledScalar::interpret(const double* arguments, const CompiledScalar* self, const Limits* limits) {
  const std::optional<double> result = self->tape_->run(arguments);
  return result ? *result : evaluate(arguments, self, limits);
}

double CompiledScalar::evaluate(const double* arguments, const CompiledScalar* self, const Limits* limits) {
  const Compiled& compiled = self->compiled_;
  double result = 0;
  const auto run = [&](const Course& course) -> Awaitable<> {
    Isolate isolate(course, {.trunk = compiled.program()->trunk, .snapshot = compiled.variables()});
    for (std::size_t index = 0; index < compiled.names().size(); ++index) {
      isolate.declare(compiled.names()[index], arguments[index]);
    }
    Awaitable<Value> running = isolate.run(compiled.program()->resolved.program);
    const Value value = co_await std::move(running);
    const Work finish = [&](Context& context) {
      result = to_real(context, value, "the result of a scalar formula");
    };
    co_await isolate.step(finish);
  };
  run_blocking(compiled.scheduler(), limits != nullptr ? *limits : Limits(), run);
  return result;
}

}  // namespace ricci::core

namespace ricci::detail {

bool RealFormula::is_direct() const {
  return compiled_->is_whole();
}

bool RealFormula::is_native() const {
  return compiled_->is_native();
}

}  // namespace ricci::detail
