#include "ricci/value.hpp"

#include "eval/builtins/builtin.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/library.hpp"
#include "eval/number/arithmetic.hpp"
#include "eval/number/integer.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "eval/text/writing.hpp"
#include "session/errand.hpp"
#include "session/scopes/frozen.hpp"
#include "session/scopes/loans.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci {
namespace {

using core::Boundary;
using core::Context;

/// Only to be read.
const core::Value& held_by(const Value& value) {
  static const core::Value none;
  return Boundary::frozen(value) ? Boundary::frozen(value)->value() : none;
}

template <class Use>
auto inspected(const Value& value, const std::stop_token& stop, const Use& use) {
  std::invoke_result_t<const Use&, Context&, const core::Value&> result;
  core::inspect(value, stop, [&](Context& context, const core::Value& copy) { result = use(context, copy); });
  return result;
}

std::string shown(const Value& value, const std::stop_token& stop,
                  void (*write)(core::StringBuilder&, const core::Value&)) {
  return inspected(value, stop, [write](Context& context, const core::Value& copy) {
    core::StringBuilder text(context);
    text.fit_display();
    write(text, copy);
    return text.take();
  });
}

[[noreturn]] void refuse(const Value& value, std::string_view wanted) {
  core::fail(Error::Kind::type, "expected {}, not {}", wanted, core::describe(held_by(value)));
}

core::Value number_in(const Value& value) {
  const core::Value& held = held_by(value);
  if (!held.is_number() && !held.is<core::NodePtr>()) {
    refuse(value, "a number");
  }
  return held.is_number() ? held : inspected(value, {}, [](Context& context, const core::Value& copy) {
    return core::item(context, copy.as<core::NodePtr>());
  });
}

const core::Tuple& members_in(const Value& value) {
  const core::Tuple* members = core::members_of(held_by(value));
  if (members == nullptr) {
    refuse(value, "a tuple or dict");
  }
  return *members;
}

const core::Dict& dict_in(const Value& value) {
  if (!held_by(value).is<core::DictPtr>()) {
    refuse(value, "a dict");
  }
  return *held_by(value).as<core::DictPtr>();
}

Value part_of(const Value& whole, const core::Value& part) {
  core::Errand errand(Boundary::frozen(whole)->trunk());
  return core::published(errand.context(), part);
}

/// Puts values together, in the session of the functions among them if there are any.
class Assembly {
 public:
  template <class Entries, class Projection>
  Assembly(const Entries& entries, Projection value_of) : errand_(home_of(entries, value_of)) {}

  [[nodiscard]] const core::BudgetPtr& budget() const { return errand_.environment().budget(); }

  core::Value take(const Value& part) {
    return Boundary::frozen(part) ? Boundary::frozen(part)->thaw(errand_.context(), top_) : core::Value();
  }

  Value finish(const core::Value& whole) { return core::published(errand_.context(), whole); }

 private:
  template <class Entries, class Projection>
  static std::shared_ptr<core::Environment> home_of(const Entries& entries, Projection value_of) {
    for (const auto& entry : entries) {
      if (const core::FrozenPtr& frozen = Boundary::frozen(std::invoke(value_of, entry));
          frozen && frozen->holds_functions()) {
        return frozen->trunk();
      }
    }
    return core::Workbench::trunk();
  }

  core::Errand errand_;
  core::AmbitoPtr top_ = std::make_shared<core::Ambito>(errand_.environment().library());
};

}  // namespace

Value::Value(Number number) : frozen_(std::make_shared<const core::Frozen>(core::plain_number(number))) {}

Value::Value(const Tensor& tensor) {
  core::Workbench bench;
  *this =
      core::published(bench.context(), core::copy_for_evaluation(bench.context(), *core::data_of(tensor)));
}

Value Value::string(std::string_view text) {
  const core::BudgetPtr& budget = core::Workbench::trunk()->budget();
  return Boundary::value(std::make_shared<const core::Frozen>(core::make_string(budget, std::string(text))));
}

Value Value::tuple(const std::vector<Value>& items) {
  Assembly assembly(items, std::identity());
  std::vector<core::Value> taken;
  taken.reserve(items.size());
  for (const Value& item : items) {
    taken.push_back(assembly.take(item));
  }
  return assembly.finish(core::make_tuple(assembly.budget(), std::move(taken)));
}

Value Value::dict(const std::vector<std::pair<std::string, Value>>& entries) {
  Assembly assembly(entries, &std::pair<std::string, Value>::second);
  const auto dict = std::make_shared<core::Dict>(assembly.budget());
  for (const auto& [key, value] : entries) {
    dict->set(key, assembly.take(value));
  }
  return assembly.finish(dict);
}

Value::Kind Value::kind() const {
  const core::Value& held = held_by(*this);
  if (held.is<core::ClosurePtr>() || held.is<const core::Builtin*>()) {
    return Kind::function;
  }
  return std::visit(
      core::Overloaded{
          [](core::None) { return Kind::none; },
          [](bool) { return Kind::boolean; },
          [](std::int64_t) { return Kind::integer; },
          [](const core::BigIntegerPtr&) { return Kind::integer; },
          [](double) { return Kind::real; },
          [](core::Complex) { return Kind::complex; },
          [](const core::NodePtr& node) { return node->holds_symbols() ? Kind::formula : Kind::tensor; },
          [](const core::StringPtr&) { return Kind::string; },
          [](const core::TuplePtr&) { return Kind::tuple; },
          [](const core::DictPtr&) { return Kind::dict; },
          [](const auto&) { return Kind::other; },
      },
      held.variant());
}

bool Value::is_none() const {
  return held_by(*this).is<core::None>();
}

std::string Value::text() const {
  if (!held_by(*this).is<core::StringPtr>()) {
    refuse(*this, "a string");
  }
  return held_by(*this).as<core::StringPtr>()->text;
}

double Value::real() const {
  const core::Value number = number_in(*this);
  if (number.is<core::Complex>()) {
    refuse(*this, "a real number");
  }
  return core::number_as_double(number);
}

std::complex<double> Value::complex() const {
  return core::number_as_complex(number_in(*this));
}

std::uint64_t Value::word(DType dtype) const {
  const core::Value number = number_in(*this);
  if (!number.is_integer()) {
    refuse(*this, dtype == DType::bool_ ? "a bool" : "an integer");
  }
  if (!core::holds_integer(dtype, number)) {
    core::fail(Error::Kind::value, "{:.40} is out of range for {}", str(), core::info(dtype).name);
  }
  return core::to_scalar(number, dtype).as<std::uint64_t>();
}

Tensor Value::tensor() const {
  return core::make_tensor(inspected(*this, {}, [](Context& context, const core::Value& copy) {
    const core::NodePtr node = core::to_tensor(context, copy, {}, core::Device{});
    core::Array elements = core::force(context, node);
    return core::adopt_elements(context, elements, node->device());
  }));
}

Tensor Value::take_tensor() {
  const auto [elements, device] = inspected(*this, {}, [](Context& context, const core::Value& copy) {
    const core::NodePtr node = core::to_tensor(context, copy, {}, core::Device{});
    return std::pair(core::force(context, node), node->device());
  });
  core::Errand errand(std::exchange(frozen_, nullptr)->trunk());
  return core::make_tensor(core::adopt_elements(errand.context(), elements, device));
}

std::size_t Value::size() const {
  return members_in(*this).size();
}

Value Value::operator[](std::size_t position) const {
  if (position >= size()) {
    core::fail(Error::Kind::value, "there is no item {} among {}", position, size());
  }
  return part_of(*this, members_in(*this).items()[position]);
}

Value Value::operator[](std::string_view key) const {
  const core::Value* entry = dict_in(*this).find(key);
  if (entry == nullptr) {
    core::fail(Error::Kind::name, "the dict has no key '{:.80}'", key);
  }
  return part_of(*this, *entry);
}

std::vector<std::string> Value::keys() const {
  const std::span keys = dict_in(*this).keys();
  return {keys.begin(), keys.end()};
}

std::string Value::str(const std::stop_token& stop) const {
  return shown(*this, stop, core::write_str);
}

std::string Value::repr(const std::stop_token& stop) const {
  return shown(*this, stop, core::write_repr);
}

std::string Value::json(const std::stop_token& stop) const {
  return inspected(*this, stop, core::to_json);
}

std::string Value::latex(const std::stop_token& stop) const {
  return inspected(*this, stop, [](Context& context, const core::Value& copy) {
    const core::Builtin& latex = *std::ranges::find(core::symbol_builtins(), "latex", &core::Builtin::name);
    return latex.run(context, core::Arguments(latex, {&copy, 1}, {})).as<core::StringPtr>()->text;
  });
}

}  // namespace ricci
