#pragma once

#include <cstddef>
#include <limits>

#include "eval/context.hpp"

namespace ricci::core {

/// Counts the steps of work whose length is not known beforehand. Once it proves long, announces the wait and
/// polls the stop token.
class Pace {
 public:
  /// Copying or comparing this many bytes counts as one step.
  static constexpr std::size_t bytes_per_step = 128;

  explicit Pace(Context& context) : context_(&context) {}

  [[nodiscard]] Context& context() const { return *context_; }

  void step(std::size_t steps = 1) {
    if (steps < steps_left_) {
      steps_left_ -= steps;
      return;
    }
    context_->expect_wait();
    context_->poll();
    steps_left_ = steps_between_polls;
  }

  void step_over_bytes(std::size_t bytes) { step(1 + bytes / bytes_per_step); }

 private:
  static constexpr std::size_t steps_between_polls = 16'384;

  Context* context_;
  std::size_t steps_left_ = steps_between_polls;
};

/// A size that stops short of overflow, at more than any budget grants, with room left to add an overhead.
constexpr std::size_t saturated_product(std::size_t count, std::size_t each) {
  constexpr std::size_t ceiling = std::numeric_limits<std::size_t>::max() / 4;
  return each != 0 && count > ceiling / each ? ceiling : count * each;
}

}  // namespace ricci::core
