#pragma once

#include <vector>

#include "eval/context.hpp"
#include "expr/graph.hpp"
#include "session/tensor/tensor_data.hpp"

namespace ricci::core {

/// The host's tensors that one evaluation reads where they lie. When this ends, whatever still depends on one
/// gets a copy of it, and so is deaf to the host's later changes.
class Loans {
 public:
  explicit Loans(BudgetPtr budget) : budget_(std::move(budget)) {}
  Loans(const Loans&) = delete;
  Loans& operator=(const Loans&) = delete;
  ~Loans();

  /// A tensor in the host's memory goes to the session's device; any other stays on its own.
  NodePtr lend(Context& context, const TensorData& tensor);

  /// Lets what depends on them go on reading the host's elements.
  void leave_open() { storages_.clear(); }

 private:
  class LentStorage;

  BudgetPtr budget_;
  std::vector<std::shared_ptr<LentStorage>> storages_;
};

/// As `Loans::lend`, but with elements that are the evaluation's own.
NodePtr copy_for_evaluation(Context& context, const TensorData& tensor);

}  // namespace ricci::core
