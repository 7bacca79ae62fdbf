#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "ricci/formula.hpp"
#include "ricci/worker.hpp"

namespace ricci::core {
struct Stages;
}

// For the Python package. It follows how the planner works, so any release may change it.
namespace ricci::detail {

/// A Formula over inputs that come in blocks, as stages that are each one fused kernel for any block. The
/// host cuts, schedules and combines. Any number of threads may use it.
///
/// It holds the graph that the formula gives for the whole shapes, so what depends on a shape or a position,
/// such as `x / len(x)` or `arange(len(x))`, is right in every block.
class RICCI_API Split {
 public:
  enum class Reduction : std::uint8_t { none, sum, product, min, max };

  /// What a stage reads: the input of that name, or without one the result of an earlier stage.
  struct Source {
    std::optional<std::string> input;
    std::size_t stage = 0;

    /// For each of its axes, that of the stage along which it lies. One of extent 1 has none.
    std::vector<std::optional<std::size_t>> axes;
  };

  /// Element-wise work over `shape`, and then perhaps a reduction, which drops its axes.
  struct Stage {
    Extents shape;
    DType dtype = DType::float64;
    Reduction reduction = Reduction::none;
    std::vector<std::size_t> reduced_axes;
    std::vector<Source> sources;
  };

  /// Each of the formula's inputs is in `in_blocks` or in `whole`. Throws Error, with the reason, if those in
  /// blocks meet anything but element-wise work, broadcasts, transposes and reductions.
  Split(const Formula& formula, const TensorSpecs& in_blocks, const Vars& whole = {},
        const Limits& limits = {});

  /// The last gives the formula's result.
  [[nodiscard]] const std::vector<Stage>& stages() const;

  /// One block of a stage, not empty, on the CPU. `sources` has the same block of each Source, with the
  /// stage's axes, and extent 1 on those that it lacks. The result has extent 1 on the reduced axes: the
  /// same reduction of those of all the blocks gives the stage's.
  [[nodiscard]] Tensor run(std::size_t stage, const Extents& starts, const Extents& extents,
                           const std::vector<Tensor>& sources, const std::stop_token& stop = {}) const;

 private:
  std::shared_ptr<const core::Stages> stages_;
};

}  // namespace ricci::detail
