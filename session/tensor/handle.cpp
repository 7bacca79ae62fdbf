#include "session/tensor/handle.hpp"

namespace ricci::core {

TensorHandle::TensorHandle(TensorDataPtr data, std::shared_ptr<TensorCounts> counts, std::uint64_t serial)
    : data_(std::move(data)), counts_(std::move(counts)), serial_(serial) {
  ++counts_->created;
}

TensorDataPtr TensorHandle::data() const {
  const std::lock_guard lock(mutex_);
  return data_;
}

// The old data ends outside the lock, since that may run a deleter of the host's.
void TensorHandle::replace(TensorDataPtr data) {
  const std::lock_guard lock(mutex_);
  if (data_) {
    data_.swap(data);
  }
}

void TensorHandle::dispose() noexcept {
  TensorDataPtr old;
  const std::lock_guard lock(mutex_);
  old.swap(data_);
  counts_->disposed += old ? 1 : 0;
}

TensorDataPtr data_of(const Tensor& tensor) {
  const std::shared_ptr<TensorHandle>& handle = Boundary::handle(tensor);
  TensorDataPtr data = handle ? handle->data() : nullptr;
  if (!data) {
    fail(ErrorKind::value, "the tensor is not valid: it {}",
         handle ? "has been disposed of" : "was default-constructed or moved from");
  }
  return data;
}

}  // namespace ricci::core
