#include "session/scopes/frozen.hpp"

#include "eval/library.hpp"
#include "eval/number/integer.hpp"
#include "eval/tensor/ownership.hpp"
#include "eval/tensor/settle.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/trees.hpp"
#include "session/errand.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci::core {
namespace {

/// Puts the host's tensors where the session makes its own.
Value on_default_device(Context& context, const Value& tree) {
  const Device device = context.environment().default_device();
  if (device == Device{}) {
    return tree;
  }
  std::vector<Value> leaves = leaves_of(context, tree);
  for (Value& leaf : leaves) {
    if (leaf.is<NodePtr>() && leaf.as<NodePtr>()->device() == Device{}) {
      leaf = to_device(context, leaf.as<NodePtr>(), device);
    }
  }
  return with_leaves(context, tree, leaves);
}

}  // namespace

Frozen::Frozen(Context& context, const Value& value, const Options& options)
    : trunk_(context.environment().trunk()) {
  const auto elements_of = [&](const GraphNode& node) {
    return options.copies_borrowed && !node.value().storage->writable() ? copy_of(context, node)
                                                                        : node.value();
  };
  const auto top = std::make_shared<Ambito>(trunk_->library());
  Copier copier(context, {.top = top, .inner = options.inner, .elements_of = elements_of});
  value_ = copier.copy(value);
  holds_functions_ = !copier.closures().empty();
  scopes_.emplace(std::move(copier.scopes()));
  await_devices(context);
}

Frozen::Frozen(Value plain) : trunk_(Workbench::trunk()), value_(std::move(plain)) {}

void Frozen::require_usable_in(const Environment& trunk) const {
  if (holds_functions_ && trunk_.get() != &trunk) {
    fail(ErrorKind::type, "a function cannot move between sessions");
  }
}

Value Frozen::thaw(Context& context, const AmbitoPtr& top) const {
  require_usable_in(*context.environment().trunk());
  const bool is_foreign = trunk_ != context.environment().trunk();
  Copier::Options options{.top = top, .shares_only_elements = is_foreign};
  if (is_foreign) {
    // A device's blocks are used again in the order of their own session's stream.
    options.elements_of = [&](const GraphNode& node) {
      return node.device() == Device{} ? node.value() : copy_of(context, node);
    };
  }
  Copier copier(context, std::move(options));
  Value copy = copier.copy(value_);
  copier.scopes().hand_to(context.environment());
  if (is_foreign && !copy.is_number()) {
    await_devices(context);
    return on_default_device(context, copy);
  }
  return copy;
}

void inspect(const ricci::Value& value, const std::stop_token& stop,
             const std::function<void(Context&, const Value&)>& use) {
  const FrozenPtr& frozen = Boundary::frozen(value);
  Errand errand(frozen ? frozen->trunk() : Workbench::trunk(), stop);
  Context& context = errand.context();
  use(context,
      frozen ? frozen->thaw(context, std::make_shared<Ambito>(errand.environment().library())) : Value());
}

Value plain_number(const Number& number) {
  return std::visit(Overloaded{[](std::uint64_t word) { return integer_from_word(word); },
                               [](auto other) { return Value(other); }},
                    number.variant());
}

}  // namespace ricci::core
