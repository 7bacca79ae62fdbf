#include "eval/library.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <limits>
#include <numbers>

#include "algebra/dtype.hpp"
#include "eval/builtins/builtin.hpp"
#include "eval/environment.hpp"
#include "eval/machine.hpp"
#include "eval/text/text.hpp"

namespace ricci::core {
namespace {

bool is_private(std::string_view name) {
  return name.starts_with('_');
}

/// Calls `visit(name, value)` for everything that is not written in Ricci.
template <class Visit>
void for_each_native(Visit visit) {
  visit("pi", std::numbers::pi);
  visit("e", std::numbers::e);
  visit("inf", std::numeric_limits<double>::infinity());
  visit("nan", std::numeric_limits<double>::quiet_NaN());
  visit("newaxis", None());
  visit("true", true);
  visit("false", false);
  for (const BuiltinTable& table : builtin_tables()) {
    for (const Builtin& builtin : table.builtins()) {
      visit(builtin.name, &builtin);
    }
  }
  // After the built-ins, among which is `bool`.
  for (std::size_t index = 0; index < dtype_count; ++index) {
    visit(dtype_table[index].name, static_cast<DType>(index));
  }
}

}  // namespace

class Library::Natives final : public IVars {
 public:
  const Value* find(Name name) override {
    const auto [found, added] = known_.try_emplace(name, nullptr);
    if (added) {
      const Value*& value = found->second;
      for_each_native([&](std::string_view native, auto alternative) {
        if (value == nullptr && native == name.text()) {
          value = &values_.emplace_back(alternative);
        }
      });
    }
    return found->second;
  }

  void list(std::vector<std::string_view>& names) override {
    for_each_native([&](std::string_view name, auto /*value*/) { names.push_back(name); });
  }

 private:
  boost::unordered_flat_map<Name, const Value*> known_;
  std::deque<Value> values_;
};

Library::Library(Environment& environment)
    : environment_(environment), natives_(std::make_unique<Natives>()) {}

Library::~Library() {
  if (prelude_) {
    std::vector<Value> closures;
    prelude_->release_into(closures);
  }
}

Ambito& Library::prelude() {
  if (!prelude_) {
    const auto scope = std::make_shared<Ambito>(*natives_);
    const Resolved prelude =
        environment_.compile("<prelude>", std::string(environment_.host().prelude()), {}, {});
    Context context(environment_, environment_.budget(), {});
    Machine machine(context,
                    {.program = &prelude.program, .scope = scope, .owner = scope.get(), .in_prelude = true});
    for (const SyntaxNode* definition : prelude.program->root().children) {
      machine.evaluate(*definition);
    }
    prelude_ = scope;
  }
  return *prelude_;
}

const Value* Library::find(Name name) {
  if (is_private(name.text())) {
    return nullptr;
  }
  const Value* native = natives_->find(name);
  return native != nullptr ? native : prelude().find(name);
}

void Library::list(std::vector<std::string_view>& names) {
  prelude().list(names);
  std::erase_if(names, is_private);
}

const Value* Library::tensor_method(Name name) {
  // These take other arguments than the functions of their names.
  constexpr std::array special{"max", "min", "reshape", "transpose"};
  constexpr std::array ordinary{"all",      "any",  "argmax", "argmin", "astype", "clip",    "copy",    "dot",
                                "flatten",  "item", "mean",   "prod",   "ravel",  "round",   "squeeze", "std",
                                "swapaxes", "sum",  "var",    "take",   "trace",  "diagonal"};
  if (std::ranges::find(special, name.text()) != special.end()) {
    return natives_->find(environment_.names().intern(fmt::format("_{}", name.text())));
  }
  return std::ranges::find(ordinary, name.text()) != ordinary.end() ? find(name) : nullptr;
}

void refuse_unknown_name(Name name, IVars& visible) {
  std::vector<std::string_view> names;
  visible.list(names);
  fail(ErrorKind::name, "unknown name '{:.80}'{}", name.text(), suggestion(name.text(), names));
}

void refuse_unassigned_name(Name name) {
  fail(ErrorKind::name,
       "'{:.80}' has no value here: a name that a function assigns or deletes is its own throughout, and "
       "hides "
       "any outer one",
       name.text());
}

}  // namespace ricci::core
