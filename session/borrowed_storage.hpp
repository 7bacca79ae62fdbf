#pragma once

#include <algorithm>
#include <vector>

#include "algebra/array.hpp"
#include "algebra/budget.hpp"

namespace ricci::core {

/// Memory that belongs to the host application.
class BorrowedStorage final : public Storage {
 public:
  BorrowedStorage(std::byte* data, std::size_t bytes) { point_at(data, bytes); }

  [[nodiscard]] bool writable() const override { return false; }

  /// Switches to a copy, so that whatever still reads this storage is deaf to the host's later changes.
  /// The copy is made even past the budget's limit, since the alternative is a dangling pointer.
  void keep_a_copy(const BudgetPtr& budget) {
    copy_.assign(data(), data() + bytes());
    point_at(copy_.data(), bytes());
    charge_ = Charge(budget, std::min(bytes(), budget->room()));
  }

 private:
  std::vector<std::byte> copy_;
  Charge charge_;
};

}  // namespace ricci::core
