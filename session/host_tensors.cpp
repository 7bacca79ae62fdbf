#include "session/host_tensors.hpp"

#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {

void HostTensors::set(Name name, Array array) {
  forget(name);
  bindings_.push_back({name, std::move(array)});
}

void HostTensors::forget(Name name) {
  std::erase_if(bindings_, [&](const Binding& binding) { return binding.name == name; });
}

void HostTensors::lend(Context& context, Ambito& globals) {
  for (Binding& binding : bindings_) {
    binding.storage = std::make_shared<BorrowedStorage>(binding.array.data(), binding.array.bytes());
    const Array borrowed{binding.array.dtype, Layout::dense(binding.array.shape()), binding.storage};
    binding.node = from_host(context, borrowed, context.environment().default_device());
    globals.declare(binding.name).value = binding.node;
  }
}

void HostTensors::reclaim(Ambito& globals, const BudgetPtr& budget) {
  std::vector<Name> reassigned;
  for (Binding& binding : bindings_) {
    std::optional<Value>& value = globals.declare(binding.name).value;
    if (const NodePtr node = std::exchange(binding.node, nullptr)) {
      if (value && value->is<NodePtr>() && value->as<NodePtr>() == node) {
        value.reset();
      } else {
        reassigned.push_back(binding.name);
      }
    }
    const std::shared_ptr<BorrowedStorage> storage = std::exchange(binding.storage, nullptr);
    if (storage.use_count() > 1) {
      storage->keep_a_copy(budget);
    }
  }
  for (const Name name : reassigned) {
    forget(name);
  }
}

}  // namespace ricci::core
