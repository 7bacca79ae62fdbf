#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "ricci/tensor.hpp"

namespace ricci {

/// A finished, immutable value of the language. It may outlive its Session.
class Value {
 public:
  [[nodiscard]] bool is_none() const;

  /// A copy of `array(value)`: a plain number has rank 0. Throws Error if the value is not numeric.
  [[nodiscard]] Tensor tensor() const;

  /// The text of `str(value)`, which is what `print` shows.
  [[nodiscard]] std::string str(const std::stop_token& stop = {}) const;

  /// The text of `repr(value)`.
  [[nodiscard]] std::string repr(const std::stop_token& stop = {}) const;

  /// The value as JSON. Tensors and tuples are arrays; `nan`, `inf` and `-inf` are those strings.
  [[nodiscard]] std::string json(const std::stop_token& stop = {}) const;

 private:
  friend class Session;
  struct State;
  explicit Value(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace ricci
