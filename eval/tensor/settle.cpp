#include "eval/tensor/settle.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "algebra/array_algebra.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/plan/pending_graph.hpp"

namespace ricci::core {
namespace {

// Filling this many bytes takes far longer than looking for inputs to release does.
constexpr std::size_t worthwhile_bytes = std::size_t{4} << 20;

/// The tensors in some values, and the containers passed on the way.
class Contents {
 public:
  /// With `everything`, settled items and tensors without deferred work count too.
  Contents(Context& context, bool everything) : context_(context), everything_(everything) {}

  void add(const Value& value) {
    if (const auto* tensor = value.get_if<NodePtr>()) {
      if (!(*tensor)->lacks_value() && (everything_ || !(*tensor)->operands().empty())) {
        tensors_.push_back(untraced(context_, *tensor));
      }
    } else if (Tuple* members = members_of(value); members != nullptr && containers_.insert(members).second) {
      const auto add_one = [this](const Value& member) {
        if (!member.is_inline()) {
          add_member(member);
        }
      };
      if (everything_) {
        std::ranges::for_each(members->items(), add_one);
      } else {
        members->for_each_unsettled(add_one);
      }
    }
  }

  void finish() const {
    force(context_, {tensors_.data(), tensors_.size()});
    for (Tuple* container : containers_) {
      container->mark_settled();
    }
  }

  [[nodiscard]] const Operands& tensors() const { return tensors_; }

 private:
  /// Nodes pile up only in containers, so they are counted here and the many short-lived ones cost nothing.
  void add_member(const Value& member) {
    if (const auto* tensor = member.get_if<NodePtr>();
        tensor != nullptr && (*tensor)->cell().charge.bytes() == 0) {
      (*tensor)->cell().charge = Charge(context_.budget(), sizeof(GraphNode));
    }
    add(member);
  }

  Context& context_;
  bool everything_;
  Operands tensors_;
  std::set<Tuple*> containers_;
};

/// The bytes of the inputs that nothing holds but the deferred work under `root`.
std::size_t bytes_kept_by(const GraphNode& root) {
  boost::unordered_flat_map<const GraphNode*, long> node_holders;
  boost::unordered_flat_map<const Storage*, long> storage_holders;
  std::size_t bytes = 0;
  for_each_node(root, [&](const GraphNode& node) {
    for (const NodePtr& operand : node.operands()) {
      if (operand->finished() && ++node_holders[operand.get()] == operand.use_count()) {
        const auto& storage = operand->value().storage;
        bytes += ++storage_holders[storage.get()] == storage.use_count() ? storage->bytes() : 0;
      }
    }
  });
  return bytes;
}

}  // namespace

void settle(Context& context, std::span<const Value* const> values) {
  Contents contents(context, false);
  for (const Value* value : values) {
    contents.add(*value);
  }
  contents.finish();
}

void realize(Context& context, const Value& value) {
  Contents contents(context, true);
  contents.add(value);
  contents.finish();
  for (const NodePtr& tensor : contents.tensors()) {
    if (!tensor->value().storage->on_host()) {
      context.expect_wait();
      context.environment().algebra(tensor->device()).synchronize(context.stop());
    }
  }
}

void await_devices(Context& context) {
  for (const Device device : context.environment().host().devices_in_use()) {
    context.expect_wait();
    context.environment().algebra(device).synchronize(context.stop());
  }
}

bool release_inputs(Context& context) {
  constexpr std::size_t least_gain = 3;
  bool released = false;
  context.readers().for_each([&](const NodePtr& reader) {
    const std::size_t kept = reader->traced() ? 0 : bytes_kept_by(*reader);
    if (kept >= worthwhile_bytes && kept / least_gain > reader->bytes()) {
      force(context, reader);
      released = true;
    }
  });
  return released;
}

void InputReleaser::release_if_due(Context& context) {
  lowest_live_ = std::min(lowest_live_, context.budget()->live());
  if (context.budget()->live() >= lowest_live_ + worthwhile_bytes) {
    release_inputs(context);
    lowest_live_ = context.budget()->live();
  }
}

}  // namespace ricci::core
