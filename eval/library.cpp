#include "eval/library.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <limits>
#include <mutex>
#include <numbers>

#include "algebra/dtype.hpp"
#include "eval/builtins/builtin.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/machine.hpp"
#include "eval/prelude.hpp"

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

class Library::Definitions final : public IVars {
 public:
  explicit Definitions(Environment& environment) : environment_(environment) {}
  Definitions(const Definitions&) = delete;
  Definitions& operator=(const Definitions&) = delete;

  /// Each function of the prelude and its scope hold one another.
  ~Definitions() override {
    std::vector<Value> closures;
    for (const AmbitoPtr& scope : scopes_) {
      scope->release_into(closures);
    }
  }

  const Value* find(Name name) override {
    if (const Entry* known = slot_of(name).load(std::memory_order_acquire);
        known != nullptr && known->name == name) {
      return &known->value;
    }
    const std::lock_guard lock(mutex_);
    if (slot_of(name) == nullptr) {
      std::optional<Value> value = make_native(name);
      value = value ? value : make_from_prelude(name);
      if (!value) {
        return nullptr;
      }
      slot_of(name) = &entries_.emplace_back(Entry{name, *std::move(value)});
    }
    return &slot_of(name).load()->value;
  }

  void list(std::vector<std::string_view>& names) override {
    const std::lock_guard lock(mutex_);
    for_each_native([&](std::string_view name, auto /*value*/) { names.push_back(name); });
    for (const PreludeEntry& entry : prelude()) {
      names.push_back(entry.name);
    }
  }

 private:
  struct Entry {
    Name name;
    Value value;
  };

  const std::vector<PreludeEntry>& prelude() {
    if (prelude_.empty()) {
      prelude_ = split_prelude(environment_.host().prelude());
    }
    return prelude_;
  }

  /// The slot that has the name, or else the empty one where it belongs. Slots are filled and never emptied,
  /// so that the look-up behind every call of a built-in takes no lock.
  std::atomic<const Entry*>& slot_of(Name name) {
    constexpr std::size_t golden_ratio = 0x9E3779B97F4A7C15;
    for (std::size_t index = hash_value(name) * golden_ratio >> 32;; ++index) {
      std::atomic<const Entry*>& slot = slots_[index % slots_.size()];
      if (const Entry* entry = slot.load(std::memory_order_acquire);
          entry == nullptr || entry->name == name) {
        return slot;
      }
    }
  }

  static std::optional<Value> make_native(Name name) {
    std::optional<Value> value;
    for_each_native([&](std::string_view native, auto alternative) {
      if (!value && native == name.text()) {
        value.emplace(alternative);
      }
    });
    return value;
  }

  std::optional<Value> make_from_prelude(Name name) {
    const auto entry = std::ranges::find(prelude(), name.text(), &PreludeEntry::name);
    if (entry == prelude().end()) {
      return std::nullopt;
    }
    const Resolved definition = resolve(
        environment_.host().parse("<prelude>", std::string(entry->text), environment_.names(), budget_, {}));
    const AmbitoPtr scope = scopes_.emplace_back(std::make_shared<Ambito>(*this));
    Context context(environment_, budget_, {});
    Machine machine(
        context, {.program = &definition.program, .scope = scope, .owner = scope.get(), .in_prelude = true});
    machine.evaluate(*definition.program->root().children.front());
    const Value& value = scope->declare(name).value.value();
    // Threads share the value, and would otherwise each mark its tuples as settled.
    const auto* closure = value.get_if<ClosurePtr>();
    const Value held = closure != nullptr && (*closure)->defaults ? Value((*closure)->defaults) : value;
    settle(context, std::array{&held});
    return value;
  }

  Environment& environment_;
  BudgetPtr budget_ = std::make_shared<MemoryBudget>();  // The prelude is no program's memory.
  std::recursive_mutex mutex_;
  std::array<std::atomic<const Entry*>, 2048> slots_{};  // Several times as many as there are names.
  std::deque<Entry> entries_;
  std::vector<PreludeEntry> prelude_;
  std::vector<AmbitoPtr> scopes_;
};

Library::Library(Environment& environment)
    : environment_(environment), definitions_(std::make_unique<Definitions>(environment)) {}

Library::~Library() = default;

const Value* Library::find(Name name) {
  return is_private(name.text()) ? nullptr : definitions_->find(name);
}

void Library::list(std::vector<std::string_view>& names) {
  definitions_->list(names);
  std::erase_if(names, is_private);
}

const Value* Library::tensor_method(Name name) {
  // These take other arguments than the functions of their names.
  constexpr std::array special{"max", "min", "reshape", "transpose"};
  constexpr std::array ordinary{"all",   "any",      "argmax", "argmin",       "argsort", "astype",
                                "clip",  "conj",     "copy",   "cumprod",      "cumsum",  "diagonal",
                                "dot",   "flatten",  "item",   "mean",         "nonzero", "prod",
                                "ravel", "repeat",   "round",  "searchsorted", "squeeze", "std",
                                "sum",   "swapaxes", "take",   "trace",        "var"};
  if (std::ranges::find(special, name.text()) != special.end()) {
    return definitions_->find(environment_.names().intern(fmt::format("_{}", name.text())));
  }
  return std::ranges::find(ordinary, name.text()) != ordinary.end() ? find(name) : nullptr;
}

void refuse_unassigned_name(Name name) {
  fail(ErrorKind::name,
       "'{:.80}' has no value here: a name that a function assigns or deletes is its own throughout, and "
       "hides any outer one",
       name.text());
}

}  // namespace ricci::core
