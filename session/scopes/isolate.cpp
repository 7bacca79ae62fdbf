#include "session/scopes/isolate.hpp"

#include "eval/cycle_collector.hpp"
#include "eval/library.hpp"
#include "session/host_functions.hpp"
#include "session/scopes/frozen.hpp"

namespace ricci::core {

const Value* Isolate::Layer::find_here(Name name) {
  if (const auto found = known_.find(name); found != known_.end()) {
    return found->second;
  }
  std::optional<Value> value = fetch_(name);
  return known_[name] = value ? &values_.emplace_back(*std::move(value)) : nullptr;
}

const Value* Isolate::Layer::find(Name name) {
  const Value* value = find_here(name);
  return value != nullptr ? value : below_.find(name);
}

const Value* Isolate::Layer::find_callable(Name name) {
  const Value* value = find_here(name);
  return value != nullptr && value->is_callable() ? value : below_.find_callable(name);
}

const Value* Isolate::Layer::find_changeable(Name name) {
  const Value* value = find_here(name);
  return value != nullptr || next_ == nullptr ? value : next_->find_changeable(name);
}

void Isolate::Layer::list(std::vector<std::string_view>& names) {
  list_(names);
  below_.list(names);
}

void Isolate::Layer::clear() {
  known_.clear();
  values_.clear();
}

Isolate::Isolate(const Course& course, Setup setup)
    : course_(course),
      snapshot_(std::move(setup.snapshot)),
      variables_(std::move(setup.variables)),
      loans_(setup.trunk->budget()),
      environment_(std::move(setup.trunk), std::move(setup.host)),
      session_layer_(
          environment_.library(), nullptr,
          [this](Name name) { return snapshot_.fetch(*context_, name, top_, lender(), closures_); },
          [this](std::vector<std::string_view>& names) { list_session(names); }),
      top_(std::make_shared<Ambito>(session_layer_)),
      caller_layer_(
          *top_, &session_layer_, [this](Name name) { return fetch_from_caller(name); },
          [this](std::vector<std::string_view>& names) { list_caller(names); }),
      scope_(std::make_shared<Ambito>(caller_layer_)) {
  environment_.overrides() = std::move(setup.overrides);
  if (snapshot_.globals) {
    environment_.inherit(snapshot_.globals->environment);
  }
}

Isolate::~Isolate() {
  clear();
}

void Isolate::clear() {
  std::vector<Value> values;  // Among them are closures that hold the scope.
  scope_->release_into(values);
  top_->release_into(values);
  values.clear();
  caller_layer_.clear();
  session_layer_.clear();
  closures_.clear();
  environment_.collector().collect();
}

Awaitable<> Isolate::step(const Work& work) {
  const Work in_context = [&](Context& context) {
    context_ = &context;
    work(context);
  };
  co_await course_.step(environment_, in_context);
}

Awaitable<Value> Isolate::run(ProgramPtr program, RunOptions options) {
  EvaluateVisitor visitor(environment_, scope_, course_.stop, course_.workers);
  context_ = &visitor.context();
  Awaitable<Value> result = visitor.run(std::move(program), std::move(options));
  co_return co_await std::move(result);
}

Snapshot::TensorSource Isolate::lender() {
  return [this](const TensorData& tensor) { return loans_.lend(*context_, tensor); };
}

Value Isolate::value_of(const Input& input) {
  return core::value_of(*context_, input, top_, lender());
}

ricci::Value Isolate::publish(const Value& result, const Resolved& program) {
  // Copied here, the host's elements count against the budget, and the copying can be stopped.
  const Frozen::Options options{.inner = scope_.get(), .copies_borrowed = true};
  ricci::Value value = published(*context_, result, options);
  if (!variables_ || !Boundary::frozen(value)->holds_functions()) {
    return value;
  }
  // A function takes along the caller's variables that it may need.
  for (const SyntaxNode* use : program.free) {
    if (const Value* given = caller_layer_.find_here(use->name)) {
      declare(use->name, *given);
    }
  }
  return published(*context_, result, options);
}

std::optional<Value> Isolate::fetch_from_caller(Name name) {
  if (!variables_) {
    return std::nullopt;
  }
  const auto [found, is_new] = answers_.try_emplace(name);
  Answer& answer = found->second;
  if (is_new) {
    try {
      answer.input = variables_->find(name.text());
    } catch (...) {
      answer.failure = std::current_exception();
    }
  }
  if (answer.failure) {
    fail_for_host(name.text(), answer.failure);
  }
  return answer.input ? std::optional(value_of(*answer.input)) : std::nullopt;
}

void Isolate::list_session(std::vector<std::string_view>& names) const {
  std::vector<Name> own;
  snapshot_.list(own);
  std::ranges::transform(own, std::back_inserter(names), &Name::text);
}

void Isolate::list_caller(std::vector<std::string_view>& names) {
  if (variables_) {
    try {
      caller_names_ = variables_->names();
    } catch (...) {
      fail_for_host("the names of the variables", std::current_exception());
    }
    names.insert(names.end(), caller_names_.begin(), caller_names_.end());
  }
}

}  // namespace ricci::core
