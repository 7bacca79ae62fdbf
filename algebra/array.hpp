#pragma once

#include <cstddef>
#include <memory>

#include "algebra/dtype.hpp"
#include "algebra/shape.hpp"

namespace ricci::core {

/// A block of memory on the host or a device. Subclasses say who owns it.
class Storage {
 public:
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Whether `data()` may be dereferenced.
  [[nodiscard]] virtual bool on_host() const { return true; }

  /// Whether a program may update it in place.
  [[nodiscard]] virtual bool writable() const { return true; }

 protected:
  Storage() = default;

  void point_at(std::byte* data, std::size_t bytes) {
    data_ = data;
    bytes_ = bytes;
  }

 private:
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// A strided view of shared storage. Only its sole holder may write to it. A bool element is 0 or 1.
struct Array {
  DType dtype = DType::float64;
  Layout layout;
  std::shared_ptr<Storage> storage;

  [[nodiscard]] const Shape& shape() const { return layout.shape; }
  [[nodiscard]] std::int64_t size() const { return layout.size(); }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(size()) * info(dtype).size; }

  /// The address of the element whose indices are all zero.
  [[nodiscard]] std::byte* data() const {
    return storage->data() + layout.offset * static_cast<std::int64_t>(info(dtype).size);
  }

  template <class T>
  [[nodiscard]] T* elements() const {
    return reinterpret_cast<T*>(data());
  }

  [[nodiscard]] Array with_layout(Layout other) const { return {dtype, std::move(other), storage}; }
};

}  // namespace ricci::core
