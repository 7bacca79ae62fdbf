#include "algebra/allocator.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "algebra/error.hpp"
#include "algebra/sanitizers.hpp"

namespace ricci::core {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t max_cached_blocks = 256;
// What the Storage and the graph node around a block cost, so that many tiny tensors meet the limit too.
constexpr std::size_t bookkeeping_bytes = 512;

/// Rounds up by at most 1/32, so that requests of nearly the same size share blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max(cache_line, std::bit_floor(bytes) / 32);
  return std::max(cache_line, (bytes + step - 1) / step * step);
}

class HostMemory final : public IMemorySource {
 public:
  std::byte* acquire(std::size_t bytes) override {
    if (bytes < smallest_cached()) {
      return static_cast<std::byte*>(std::aligned_alloc(cache_line, bytes));
    }
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) {
      return nullptr;
    }
    madvise(block, bytes, MADV_HUGEPAGE);  // Only advice: ordinary pages work too.
    return static_cast<std::byte*>(block);
  }

  void release(std::byte* block, std::size_t bytes) noexcept override {
    sanitizers::allow(block, bytes);
    if (bytes < smallest_cached()) {
      std::free(block);
    } else {
      munmap(block, bytes);
    }
  }

  [[nodiscard]] Residence residence() const override { return Residence::host; }
  [[nodiscard]] std::size_t smallest_cached() const override { return std::size_t{128} << 10; }
  [[nodiscard]] std::string name() const override { return "the machine"; }
};

}  // namespace

class Allocator::OwnedStorage final : public Storage {
 public:
  OwnedStorage(std::shared_ptr<Allocator> owner, std::size_t bytes)
      : owner_(std::move(owner)),
        charge_(owner_->budget_, bytes + bookkeeping_bytes, owner_->source_->residence()) {
    point_at(owner_->take(bytes), bytes);
  }
  OwnedStorage(const OwnedStorage&) = delete;
  OwnedStorage& operator=(const OwnedStorage&) = delete;
  ~OwnedStorage() override {
    allow_only(0);
    owner_->give_back({data(), bytes()});
  }

  [[nodiscard]] bool on_host() const override { return owner_->source_->residence() == Residence::host; }

  /// Lets ASan see an access to the padding, or to a block that is kept for reuse.
  void allow_only(std::size_t used) const {
    if (sanitizers::watch_addresses && on_host()) {
      sanitizers::allow(data(), used);
      sanitizers::forbid(data() + used, bytes() - used);
    }
  }

 private:
  std::shared_ptr<Allocator> owner_;
  Charge charge_;
};

Allocator::Allocator(std::unique_ptr<IMemorySource> source, BudgetPtr budget)
    : source_(std::move(source)), budget_(std::move(budget)) {}

Allocator::~Allocator() {
  shrink_cache(0);
}

std::shared_ptr<Allocator> Allocator::for_host(BudgetPtr budget) {
  return std::make_shared<Allocator>(std::make_unique<HostMemory>(), std::move(budget));
}

Array Allocator::allocate(DType dtype, const Shape& shape) {
  const std::size_t bytes = static_cast<std::size_t>(element_count(shape)) * info(dtype).size;
  auto storage = std::make_shared<OwnedStorage>(shared_from_this(), size_class(bytes));
  storage->allow_only(bytes);
  return {dtype, Layout::dense(shape), std::move(storage)};
}

Allocator::Usage Allocator::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Allocator::reset_peak() {
  const std::lock_guard lock(mutex_);
  usage_.peak = usage_.live;
}

void Allocator::retain(Retention retention) {
  const std::lock_guard lock(mutex_);
  retention_ = retention;
}

bool Allocator::release_cached() {
  const std::lock_guard lock(mutex_);
  const bool any = usage_.cached != 0;
  shrink_cache(0);
  return any;
}

bool Allocator::keeps(std::size_t bytes) const {
  return retention_ == Retention::all ||
         (retention_ == Retention::worthwhile && bytes >= source_->smallest_cached());
}

std::byte* Allocator::take(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  std::byte* data = keeps(bytes) ? reuse(bytes) : nullptr;
  data = data != nullptr ? data : acquire(bytes);
  usage_.live += bytes;
  usage_.peak = std::max(usage_.peak, usage_.live);
  return data;
}

std::byte* Allocator::reuse(std::size_t bytes) {
  const auto found =
      std::find_if(cache_.rbegin(), cache_.rend(), [&](const Block& block) { return block.bytes == bytes; });
  if (found == cache_.rend()) {
    return nullptr;
  }
  std::byte* data = found->data;
  cache_.erase(std::next(found).base());
  usage_.cached -= bytes;
  return data;
}

std::byte* Allocator::acquire(std::size_t bytes) {
  // Live and cached bytes together stay within the limit, and within some multiple of the peak. Even where
  // all blocks are wanted again, shapes that keep changing must not fill the machine.
  constexpr std::size_t peaks_retained = 16;
  const std::size_t peak = budget_->peak();
  const std::size_t allowance = retention_ == Retention::all
                                    ? peaks_retained * peak
                                    : peak + peak / 2 - std::min(peak, budget_->live());
  shrink_cache(std::min(budget_->room(source_->residence()), allowance));
  std::byte* data = source_->acquire(bytes);
  if (data == nullptr) {
    shrink_cache(0);
    data = source_->acquire(bytes);
  }
  if (data == nullptr) {
    fail(ErrorKind::limit, "out of memory: {} has no room for {} more", source_->name(), format_bytes(bytes));
  }
  ++usage_.acquisitions;
  return data;
}

void Allocator::give_back(Block block) noexcept {
  const std::lock_guard lock(mutex_);
  usage_.live -= block.bytes;
  if (!keeps(block.bytes)) {
    source_->release(block.data, block.bytes);
    return;
  }
  if (retention_ == Retention::worthwhile && cache_.size() >= max_cached_blocks) {
    shrink_cache(usage_.cached - 1);
  }
  try {
    cache_.push_back(block);
    usage_.cached += block.bytes;
  } catch (const std::bad_alloc&) {
    source_->release(block.data, block.bytes);
  }
}

void Allocator::shrink_cache(std::size_t bytes) noexcept {
  while (usage_.cached > bytes) {
    source_->release(cache_.front().data, cache_.front().bytes);
    usage_.cached -= cache_.front().bytes;
    cache_.pop_front();
  }
}

}  // namespace ricci::core
