#include "eval/tensor/settle.hpp"

#include <set>

#include "algebra/array_algebra.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"

namespace ricci::core {
namespace {

/// The tensors in some values, and the containers passed on the way.
struct Contents {
  /// With `everything`, settled items and tensors without deferred work count too.
  void add(const Value& value, bool everything) {
    if (const auto* tensor = value.get_if<NodePtr>()) {
      if (everything || !(*tensor)->operands().empty()) {
        tensors.push_back(*tensor);
      }
    } else if (Tuple* members = members_of(value); members != nullptr && containers.insert(members).second) {
      for (const Value& member : everything ? members->items() : members->unsettled()) {
        add(member, everything);
      }
    }
  }

  void finish(Context& context) const {
    force(context, {tensors.data(), tensors.size()});
    for (Tuple* container : containers) {
      container->mark_settled();
    }
  }

  Operands tensors;
  std::set<Tuple*> containers;
};

}  // namespace

void settle(Context& context, std::span<const Value* const> values) {
  Contents contents;
  for (const Value* value : values) {
    contents.add(*value, false);
  }
  contents.finish(context);
}

void realize(Context& context, const Value& value) {
  Contents contents;
  contents.add(value, true);
  contents.finish(context);
  for (const NodePtr& tensor : contents.tensors) {
    if (!tensor->value().storage->on_host()) {
      context.expect_wait();
      context.environment().algebra(tensor->device()).synchronize(context.stop());
    }
  }
}

}  // namespace ricci::core
