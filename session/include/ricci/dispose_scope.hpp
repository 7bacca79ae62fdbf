#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "ricci/tensor.hpp"

namespace ricci {

namespace core {
class ScopeLedger;
}

/// Counts of the tensors that one thread has made since its last reset. Copies of a handle count once.
struct TensorStatistics {
  std::size_t live = 0;
  std::size_t created = 0;
  std::size_t disposed = 0;  ///< By a scope, by `dispose`, or with their last handle, on whatever thread.
};

/// Disposes, when it ends, of the tensors that its thread made while it was the innermost scope, however many
/// handles to them are left. Their memory is freed, unless a view from outside, a Buffer, a gradient's record
/// or a Session still holds it. A scope belongs to one thread, so it must not span a `co_await`.
class RICCI_API DisposeScope {
 public:
  DisposeScope();
  DisposeScope(const DisposeScope&) = delete;
  DisposeScope& operator=(const DisposeScope&) = delete;
  ~DisposeScope();

  /// Hands a tensor to the scope around this one, or else to none, and gives it. One that this scope does not
  /// hold is left where it is.
  Tensor move_to_outer(const Tensor& tensor);

  /// Disposes now of all that it holds but those, which it goes on holding.
  void dispose_everything_but(const std::vector<Tensor>& kept);
  void dispose_everything() { dispose_everything_but({}); }

  /// The valid tensors that it holds, oldest first.
  [[nodiscard]] std::vector<Tensor> tensors() const;
  [[nodiscard]] bool contains(const Tensor& tensor) const;

  /// Of the calling thread, whether or not it has scopes.
  static TensorStatistics statistics();
  static void reset_statistics();

 private:
  std::shared_ptr<core::ScopeLedger> ledger_;
};

}  // namespace ricci
