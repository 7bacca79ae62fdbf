#pragma once

#include <mutex>
#include <vector>

#include "algebra/array_algebra.hpp"

namespace ricci::core::cpu {

/// Counted workspace for the tasks of one parallel job. A block for each thread is taken at the start, so
/// that the job's memory does not depend on how many tasks happen to overlap.
class TaskBlocks {
 public:
  /// One block, for as long as this lives.
  class Lease {
   public:
    explicit Lease(TaskBlocks& blocks) : blocks_(blocks), array_(blocks.take()) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    ~Lease() {
      const std::lock_guard lock(blocks_.mutex_);
      blocks_.spare_.push_back(std::move(array_));
    }

    [[nodiscard]] const Array& array() const { return array_; }

   private:
    TaskBlocks& blocks_;
    Array array_;
  };

  TaskBlocks(ArrayAlgebra& algebra, TensorType type, std::int64_t threads)
      : algebra_(algebra), type_(std::move(type)) {
    for (; threads > 0; --threads) {
      spare_.push_back(algebra.allocate(type_));
    }
  }

 private:
  Array take() {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) {
      return algebra_.allocate(type_);  // A thread that waits inside one task may begin another.
    }
    Array block = std::move(spare_.back());
    spare_.pop_back();
    return block;
  }

  ArrayAlgebra& algebra_;
  TensorType type_;
  std::mutex mutex_;
  std::vector<Array> spare_;
};

}  // namespace ricci::core::cpu
