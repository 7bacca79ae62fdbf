#pragma once

#include <mutex>

#include "algebra/kernel.hpp"
#include "session/tensor/tensor_data.hpp"

namespace ricci::core {

class Compiled;

/// The kernels that a program comes to for small inputs of certain dtypes and shapes, and certain numbers.
/// Evaluating and planning would take several times as long as they do. Thread-safe.
class Replays {
 public:
  /// The program's result, if it is known to be a few short kernels for such inputs. It finds that out on the
  /// third call with them. Else null.
  TensorDataPtr run(const Compiled& compiled, std::span<const Input> inputs);

 private:
  class Replay;

  /// An input's tensor type, or its plain number.
  using Trait = std::variant<TensorType, Scalar>;
  using Signature = boost::container::small_vector<Trait, 4>;

  struct Entry {
    Signature signature;
    int calls = 0;
    std::shared_ptr<const Replay> replay;
  };

  static std::optional<Signature> signature_of(std::span<const Input> inputs);

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::size_t evictions_ = 0;
};

}  // namespace ricci::core
