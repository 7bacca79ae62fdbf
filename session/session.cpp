#include "ricci/session.hpp"

#include "eval/containers.hpp"
#include "eval/library.hpp"
#include "session/compile/compiled.hpp"
#include "session/compile/compiled_scalar.hpp"
#include "session/engine.hpp"
#include "session/errand.hpp"
#include "session/host_functions.hpp"
#include "session/io/files.hpp"
#include "session/scopes/frozen.hpp"
#include "session/scopes/inventory.hpp"

namespace ricci {
namespace {

using core::Boundary;
using core::Errand;

}  // namespace

Session::Session(SessionOptions options) : engine_(std::make_unique<core::Engine>(std::move(options))) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

void Session::set(std::string_view name, const Tensor& tensor) {
  engine_->bind(name, tensor);
}

void Session::set(std::string_view name, const Value& value) {
  engine_->bind(name, value);
}

void Session::set(std::string_view name, std::string_view text) {
  Errand errand(engine_->trunk());
  set(name,
      core::published(errand.context(), core::make_string(errand.context().budget(), std::string(text))));
}

void Session::set(std::string_view name, const std::vector<std::string>& texts) {
  Errand errand(engine_->trunk());
  const core::BudgetPtr& budget = errand.context().budget();
  std::vector<core::Value> strings;
  strings.reserve(texts.size());
  for (const std::string& text : texts) {
    strings.push_back(core::make_string(budget, text));
  }
  set(name, core::published(errand.context(), core::make_tuple(budget, std::move(strings))));
}

void Session::define(std::string_view signature, const Function& function) {
  core::define_host_function(*engine_, signature, function);
}

NodeExpr Session::parse(const Code& code, const std::stop_token& stop) const {
  const core::ParsedPtr parsed = engine_->parse(code, stop);
  return Boundary::node(parsed, parsed->resolved.program->root());
}

Value Session::eval(std::string_view source, const std::stop_token& stop) {
  return eval_with(source, {.stop = stop});
}

Value Session::eval(Script script, const std::stop_token& stop) {
  return eval_with(std::move(script), {.stop = stop});
}

Value Session::eval(const NodeExpr& node, const std::stop_token& stop) {
  return eval_with(node, {.stop = stop});
}

Value Session::eval_with(const Code& code, const EvalOptions& options) {
  return engine_->evaluate(code, options);
}

void Session::start(Code code, const EvalOptions& options, Completion<Value> done) {
  engine_->start(std::move(code), options, std::move(done));
}

Formula Session::compile(const Code& code, std::vector<std::string> names, const Limits& limits) {
  return Boundary::formula(std::make_shared<const core::Compiled>(*engine_, code, std::move(names), limits));
}

detail::RealFormula Session::compile_reals(const Code& code, std::vector<std::string> names,
                                           std::size_t arity, const Limits& limits) {
  if (names.size() != arity) {
    core::fail(Error::Kind::type, "compile: the signature has {} parameters, but there are {} names", arity,
               names.size());
  }
  core::Compiled compiled(*engine_, code, std::move(names), limits);
  const auto scalar = std::make_shared<const core::CompiledScalar>(std::move(compiled), limits);
  return Boundary::formula(scalar, scalar->entry());
}

void Session::check(Script script, const std::stop_token& stop) {
  const core::ParsedPtr parsed = engine_->parse(std::move(script), stop);
  engine_->with_snapshot({stop}, [&](const core::Course&, core::Snapshot snapshot) -> core::Awaitable<> {
    core::check_names(*parsed, snapshot, {}, stop);
    co_return;
  });
}

Value Session::load(const std::filesystem::path& path, const std::stop_token& stop) {
  Errand errand(engine_->trunk(), stop);
  return core::published(errand.context(), engine_->files().load(errand.context(), path, {}));
}

void Session::load_variables(const std::filesystem::path& path, const std::stop_token& stop) {
  Errand errand(engine_->trunk(), stop);
  core::Context& context = errand.context();
  const core::Value loaded = engine_->files().load(context, path, {});
  core::naming_the_file("bind the entries of", path, [&] {
    const auto* flat = loaded.get_if<core::DictPtr>();
    if (flat == nullptr) {
      core::fail(Error::Kind::type, "it holds one tensor, which has no name");
    }
    const core::DictPtr variables = core::nest_at_dots(context, **flat);
    std::vector<Value> values;  // A failure binds none of them.
    for (const std::string& name : variables->keys()) {
      context.poll();
      static_cast<void>(engine_->variable_named(name));
      values.push_back(core::published(context, *variables->find(name)));
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
      set(variables->keys()[index], values[index]);
    }
  });
}

void Session::save(const std::filesystem::path& path, const Value& value, const std::stop_token& stop) {
  core::inspect(value, stop, [&](core::Context& context, const core::Value& copy) {
    engine_->files().save(context, path, copy);
  });
}

std::vector<VariableInfo> Session::variables(std::string_view dict, const std::stop_token& stop) {
  std::vector<VariableInfo> found;
  engine_->with_snapshot({stop}, [&](const core::Course&, core::Snapshot snapshot) -> core::Awaitable<> {
    Errand errand(engine_->trunk(), stop);
    found = core::inventory(errand.context(), snapshot, dict);
    co_return;
  });
  return found;
}

std::vector<std::string> Session::builtin_names() const {
  std::vector<std::string_view> names;
  engine_->trunk()->library().list(names);
  std::ranges::sort(names);
  return {names.begin(), std::unique(names.begin(), names.end())};
}

std::string Session::device() const {
  return engine_->trunk()->default_device().name();
}

void Session::set_device(std::string_view device) {
  engine_->set_device(core::Device::parse(device));
}

MemoryUsage Session::memory() const {
  const core::MemoryBudget& budget = *engine_->trunk()->budget();
  return {budget.live(), budget.peak()};
}

std::string_view version() {
  return RICCI_VERSION;
}

}  // namespace ricci
