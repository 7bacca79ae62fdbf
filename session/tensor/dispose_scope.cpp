#include "ricci/dispose_scope.hpp"

#include <map>
#include <set>

#include "session/tensor/handle.hpp"

namespace ricci::core {

/// The tensors of one scope. It keeps none alive, so each still ends with its last handle.
///
/// It has a lock, and may end before its inner ones, so that a scope that is wrongly carried to another
/// thread or out of order corrupts nothing.
class ScopeLedger {
 public:
  using Handle = std::shared_ptr<TensorHandle>;

  explicit ScopeLedger(std::shared_ptr<ScopeLedger> outer) : outer_(std::move(outer)) {}

  /// That ledger or the nearest outer one that has not ended, if any.
  static std::shared_ptr<ScopeLedger> open_from(std::shared_ptr<ScopeLedger> ledger) {
    while (ledger && ledger->has_ended_) {
      ledger = std::shared_ptr(ledger->outer_);
    }
    return ledger;
  }

  [[nodiscard]] std::shared_ptr<ScopeLedger> outer() const { return open_from(outer_); }
  void end() { has_ended_ = true; }

  void add(const Handle& handle) {
    const std::lock_guard lock(mutex_);
    if (handles_.size() >= sweep_at_) {
      std::erase_if(handles_, [](const auto& entry) { return entry.second.expired(); });
      sweep_at_ = std::max(sweep_at_, 2 * handles_.size());
    }
    handles_.emplace(key_of(handle), handle);
  }

  [[nodiscard]] bool holds(const Handle& handle) const {
    const std::lock_guard lock(mutex_);
    return handle && handles_.contains(key_of(handle));
  }

  bool remove(const Handle& handle) {
    const std::lock_guard lock(mutex_);
    return handle && handles_.erase(key_of(handle)) != 0;
  }

  [[nodiscard]] std::vector<Handle> handles() const {
    std::vector<Handle> alive;
    const std::lock_guard lock(mutex_);
    for (const auto& [key, weak] : handles_) {
      if (Handle handle = weak.lock()) {
        alive.push_back(std::move(handle));
      }
    }
    return alive;
  }

 private:
  using Key = std::pair<std::uint64_t, std::uintptr_t>;

  static Key key_of(const Handle& handle) {
    return {handle->serial(), reinterpret_cast<std::uintptr_t>(handle.get())};
  }

  std::shared_ptr<ScopeLedger> outer_;
  std::atomic<bool> has_ended_ = false;
  mutable std::mutex mutex_;
  std::map<Key, std::weak_ptr<TensorHandle>> handles_;
  std::size_t sweep_at_ = 64;
};

namespace {

struct ThreadTensors {
  std::shared_ptr<ScopeLedger> innermost;
  std::shared_ptr<TensorCounts> counts = std::make_shared<TensorCounts>();
  std::uint64_t serial = 0;
};

/// The main thread's locals end before static objects do, which may still make tensors. Those get a state
/// anew.
ThreadTensors& this_thread() {
  thread_local ThreadTensors* state = nullptr;
  struct Reaper {
    ~Reaper() { delete std::exchange(state, nullptr); }
  };
  thread_local const Reaper reaper;
  if (state == nullptr) {
    state = new ThreadTensors;
  }
  state->innermost = ScopeLedger::open_from(std::move(state->innermost));
  return *state;
}

}  // namespace

Tensor make_tensor(TensorDataPtr data) {
  ThreadTensors& thread = this_thread();
  auto handle = std::make_shared<TensorHandle>(std::move(data), thread.counts, ++thread.serial);
  if (thread.innermost) {
    thread.innermost->add(handle);
  }
  return Boundary::tensor(std::move(handle));
}

}  // namespace ricci::core

namespace ricci {

using core::Boundary;

DisposeScope::DisposeScope() : ledger_(std::make_shared<core::ScopeLedger>(core::this_thread().innermost)) {
  core::this_thread().innermost = ledger_;
}

DisposeScope::~DisposeScope() {
  ledger_->end();
  dispose_everything();
}

Tensor DisposeScope::move_to_outer(const Tensor& tensor) {
  static_cast<void>(core::data_of(tensor));
  if (const auto outer = ledger_->outer(); ledger_->remove(Boundary::handle(tensor)) && outer) {
    outer->add(Boundary::handle(tensor));
  }
  return tensor;
}

void DisposeScope::dispose_everything_but(const std::vector<Tensor>& kept) {
  std::set<const core::TensorHandle*> spared;
  for (const Tensor& tensor : kept) {
    spared.insert(Boundary::handle(tensor).get());
  }
  for (const auto& handle : ledger_->handles()) {
    if (!spared.contains(handle.get())) {
      ledger_->remove(handle);
      handle->dispose();
    }
  }
}

std::vector<Tensor> DisposeScope::tensors() const {
  std::vector<Tensor> held;
  for (const auto& handle : ledger_->handles()) {
    if (handle->data()) {
      held.push_back(Boundary::tensor(handle));
    }
  }
  return held;
}

bool DisposeScope::contains(const Tensor& tensor) const {
  return tensor.is_valid() && ledger_->holds(Boundary::handle(tensor));
}

TensorStatistics DisposeScope::statistics() {
  const core::TensorCounts& counts = *core::this_thread().counts;
  const std::size_t disposed = counts.disposed;
  return {counts.created - disposed, counts.created, disposed};
}

void DisposeScope::reset_statistics() {
  core::this_thread().counts = std::make_shared<core::TensorCounts>();
}

}  // namespace ricci
