#pragma once

#include <span>

#include "session/errand.hpp"
#include "session/tensor/tensor_data.hpp"

namespace ricci::core {

/// Where Tensors and Values are worked on outside any Session. The process has one session for that, which
/// has no variables and no limit, so that it holds only caches.
class Workbench : public Errand {
 public:
  struct Argument {
    std::string_view name;
    Input input;
  };

  Workbench() : Errand(trunk()) {}

  static Engine& engine();
  static const std::shared_ptr<Environment>& trunk();

  [[nodiscard]] ArrayAlgebra& algebra(Device device) const { return environment().algebra(device); }

  /// Runs a program, which is parsed only the first time. With an output, that is the result.
  static TensorDataPtr run(std::string_view source, std::span<const Argument> arguments,
                           const Limits& limits = {}, const TensorData* output = nullptr);

  /// Runs one of Tensor's own formulas, in `a`, `b`, `c` and `d`. Its errors have no position.
  static TensorDataPtr compute(std::string_view formula, std::initializer_list<Input> inputs,
                               const TensorData* output = nullptr);
  static TensorDataPtr compute(std::string_view formula, std::span<const Argument> arguments,
                               const TensorData* output = nullptr);

  /// The place in a gradient's record of what such a formula makes, if it only rearranges or moves the
  /// elements of `a`. Null if `a` requires no gradient. No element is computed.
  static std::shared_ptr<GradientNode> history(std::string_view formula, const TensorDataPtr& a,
                                               const Input& b);
};

// Arguments for those formulas.
Input input_of(const Extents& extents);
Input input_of(DType dtype);
Input input_of(const Operand& operand);

template <class T>
Input input_of(const std::optional<T>& value) {
  return value ? Input(*value) : Input();
}

}  // namespace ricci::core
