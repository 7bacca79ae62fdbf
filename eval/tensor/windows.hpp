#pragma once

#include <array>

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// A window that slides along one axis. Tap t of window i lies at `start + i * stride + t * dilation`, and
/// taps outside the axis read padding.
struct Window {
  std::int64_t taps = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t start = 0;
  std::int64_t count = 0;

  /// From the first tap to the last, inclusive.
  [[nodiscard]] std::int64_t span() const { return (taps - 1) * dilation + 1; }
};

/// Down an image, and across it.
using Windows = std::array<Window, 2>;

/// For images (..., H, W), a view (..., rows of taps, columns of taps, rows of windows, columns of windows).
NodePtr sliding_windows(const NodePtr& images, const Windows& windows, const Scalar& padding);

/// The greatest element of each window of real images. Padding never wins.
NodePtr window_maxima(const NodePtr& images, const Windows& windows);

NodePtr window_sums(const NodePtr& images, const Windows& windows);

/// How many taps of each undilated window lie in [begin, end), as an int64 vector.
NodePtr taps_within(Context& context, const Window& window, std::int64_t begin, std::int64_t end,
                    Device device);

}  // namespace ricci::core
