#include "session/scopes/loans.hpp"

#include "algebra/array_algebra.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/settle.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci::core {

class Loans::LentStorage final : public Storage {
 public:
  explicit LentStorage(const Array& array) : owner_(array.storage) {
    const std::span<std::byte> reach = bytes_reached(array);
    point_at(reach.data(), reach.size());
  }

  [[nodiscard]] bool writable() const override { return !owner_; }

  /// The copy is made even past the budget's limit, since the alternative is a dangling pointer.
  void keep_a_copy(const BudgetPtr& budget) {
    copy_.assign(data(), data() + bytes());
    point_at(copy_.data(), bytes());
    owner_.reset();
    try {
      charge_ =
          Charge(budget, std::min(bytes(), budget->room() / 8 * 7));  // The rest lets a program delete it.
    } catch (const Error&) {
      // Another evaluation has just taken the room.
    }
  }

 private:
  std::shared_ptr<Storage> owner_;
  std::vector<std::byte> copy_;
  Charge charge_;
};

Loans::~Loans() {
  for (const std::shared_ptr<LentStorage>& storage : storages_) {
    if (storage.use_count() > 1) {
      storage->keep_a_copy(budget_);
    }
  }
}

NodePtr Loans::lend(Context& context, const TensorData& tensor) {
  if (tensor.device != Device{} && context.environment().trunk() == Workbench::trunk()) {
    return make_data(tensor.array, tensor.device);
  }
  if (tensor.device != Device{} || context.environment().default_device() != Device{}) {
    return copy_for_evaluation(context, tensor);
  }
  Array lent = tensor.array;
  lent.storage = storages_.emplace_back(std::make_shared<LentStorage>(tensor.array));
  lent.layout.offset =
      (tensor.array.data() - lent.storage->data()) / static_cast<std::int64_t>(info(lent.dtype).size);
  return make_data(std::move(lent), Device{});
}

NodePtr copy_for_evaluation(Context& context, const TensorData& tensor) {
  Environment& environment = context.environment();
  if (tensor.device == Device{} && environment.default_device() != Device{}) {
    return from_host(context, tensor.array, environment.default_device());
  }
  expect_pass(context, static_cast<double>(tensor.array.size()));
  if (tensor.device != Device{}) {
    // Tensors have a stream of their own.
    context.expect_wait();
    Workbench::trunk()->algebra(tensor.device).synchronize(context.stop());
  }
  Array copy = environment.algebra(tensor.device).copy(tensor.array, context.stop());
  await_devices(context);
  return make_data(std::move(copy), tensor.device);
}

}  // namespace ricci::core
