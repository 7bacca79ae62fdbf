#include "session/scopes/in_place.hpp"

#include "eval/cycle_collector.hpp"
#include "eval/evaluate_visitor.hpp"
#include "session/scopes/frozen.hpp"
#include "session/scopes/loans.hpp"

namespace ricci::core {
namespace {

/// The host's bindings, as variables of the session's scope. A value becomes one for good. A tensor is read
/// afresh by every evaluation, without a copy, until a program gives the variable another value.
class BoundVariables {
 public:
  BoundVariables(Snapshot::Bindings& bindings, Globals& globals)
      : bindings_(bindings), scope_(globals.scope), loans_(globals.environment.budget()) {}
  BoundVariables(const BoundVariables&) = delete;
  BoundVariables& operator=(const BoundVariables&) = delete;

  ~BoundVariables() {
    for (const auto& [name, node] : lent_) {
      std::optional<Value>& value = scope_->declare(name).value;
      if (value && value->is<NodePtr>() && value->as<NodePtr>() == node) {
        value.reset();
      } else {
        bindings_.erase(name);
      }
    }
  }

  void declare(Context& context) {
    const auto lend = [&](const TensorData& tensor) { return loans_.lend(context, tensor); };
    for (auto next = bindings_.begin(); next != bindings_.end();) {
      const auto binding = next++;
      if (lent_.contains(binding->first)) {
        continue;
      }
      const Value value = value_of(context, binding->second, scope_, lend);
      scope_->declare(binding->first).value = value;
      if (Boundary::tensor_data(binding->second)) {
        lent_.emplace(binding->first, value.as<NodePtr>());
      } else {
        bindings_.erase(binding);
      }
    }
  }

 private:
  Snapshot::Bindings& bindings_;
  AmbitoPtr scope_;
  Loans loans_;
  boost::unordered_flat_map<Name, NodePtr> lent_;
};

class Overriding {
 public:
  Overriding(Environment& environment, Overrides overrides) : environment_(environment) {
    environment.overrides() = std::move(overrides);
  }
  Overriding(const Overriding&) = delete;
  Overriding& operator=(const Overriding&) = delete;
  ~Overriding() { environment_.overrides() = {}; }

 private:
  Environment& environment_;
};

}  // namespace

Awaitable<ricci::Value> run_in_place(const Course& course, VariableStore& store,
                                     const VariableStore::Turn& turn, ProgramPtr program,
                                     Overrides overrides) {
  std::shared_ptr<Globals>& globals = turn.variables().globals;
  if (!is_sole_holder(globals)) {
    Environment copying(globals->environment.trunk());
    const Work copy = [&](Context& context) { globals = copy_of(context, *globals); };
    co_await course.step(copying, copy);
  }
  Environment& environment = globals->environment;
  const Overriding overriding(environment, std::move(overrides));
  const VariableStore::StreamLease lease(store, environment, VariableStore::Claim::always);
  BoundVariables bound(turn.own_bindings(), *globals);
  const Work declare = [&](Context& context) { bound.declare(context); };
  co_await course.step(environment, declare);

  EvaluateVisitor visitor(environment, globals->scope, course.stop, course.workers);
  Awaitable<Value> running = visitor.run(std::move(program));
  Value result = co_await std::move(running);
  ricci::Value value;
  const Work publish = [&](Context& context) { value = published(context, result); };
  co_await course.step(environment, publish);
  if (Boundary::frozen(value)->holds_functions()) {
    result = {};  // It may have been the last to hold a cycle.
    environment.collector().collect();
  }
  co_return value;
}

}  // namespace ricci::core
