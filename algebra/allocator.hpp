#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "algebra/array.hpp"
#include "algebra/budget.hpp"

namespace ricci::core {

/// Where an Allocator gets its blocks.
class IMemorySource {
 public:
  virtual ~IMemorySource() = default;

  /// Null when memory has run out.
  virtual std::byte* acquire(std::size_t bytes) = 0;
  virtual void release(std::byte* block, std::size_t bytes) noexcept = 0;

  [[nodiscard]] virtual Residence residence() const = 0;

  /// Blocks below this size are as cheap to acquire as to keep.
  [[nodiscard]] virtual std::size_t smallest_cached() const = 0;

  /// For errors: "the machine", "cuda:0".
  [[nodiscard]] virtual std::string name() const = 0;
};

/// Hands out storage counted against a budget, and keeps freed blocks for reuse, since fresh pages cost more
/// than most kernels. Thread-safe. Storage keeps its allocator alive.
class Allocator : public std::enable_shared_from_this<Allocator> {
 public:
  /// Which freed blocks are kept.
  enum class Retention : std::uint8_t {
    none,
    worthwhile,  ///< Large ones, up to half as much again as the peak.
    all,         ///< So that work which is done again needs no new block.
  };

  struct Usage {
    std::size_t live = 0;  ///< The bytes of the blocks in use.
    std::size_t peak = 0;
    std::size_t cached = 0;
    std::size_t acquisitions = 0;  ///< Of blocks from the source.
  };

  Allocator(std::unique_ptr<IMemorySource> source, BudgetPtr budget);
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  ~Allocator();

  static std::shared_ptr<Allocator> for_host(BudgetPtr budget);

  /// A dense array whose elements are not initialised.
  Array allocate(DType dtype, const Shape& shape);

  [[nodiscard]] const BudgetPtr& budget() const { return budget_; }
  [[nodiscard]] Usage usage() const;

  /// Starts the peak again from the live bytes.
  void reset_peak();
  void retain(Retention retention);

  /// Gives the kept blocks back to their source. False if there were none.
  bool release_cached();

 private:
  class OwnedStorage;

  struct Block {
    std::byte* data;
    std::size_t bytes;
  };

  [[nodiscard]] bool keeps(std::size_t bytes) const;
  std::byte* take(std::size_t bytes);
  std::byte* reuse(std::size_t bytes);
  std::byte* acquire(std::size_t bytes);
  void give_back(Block block) noexcept;
  void shrink_cache(std::size_t bytes) noexcept;

  std::unique_ptr<IMemorySource> source_;
  BudgetPtr budget_;
  mutable std::mutex mutex_;
  std::deque<Block> cache_;  // Oldest first.
  Usage usage_;
  Retention retention_ = Retention::worthwhile;
};

}  // namespace ricci::core
