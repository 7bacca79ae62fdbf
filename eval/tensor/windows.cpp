#include "eval/tensor/windows.hpp"

#include <algorithm>
#include <limits>

#include "eval/tensor/arithmetic.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// From the first tap of the first window to the last of the last, inclusive.
std::int64_t reach(const Window& window) {
  return (window.count - 1) * window.stride + window.span();
}

/// The part of the axis that the windows pass over.
NodePtr cropped(const NodePtr& tensor, std::size_t axis, const Window& window) {
  const auto inside = [&](std::int64_t index) {
    return std::clamp<std::int64_t>(index, 0, tensor->shape()[axis]);
  };
  const std::int64_t first = inside(window.start);
  return narrowed(tensor, axis, first, inside(window.start + reach(window)) - first);
}

/// A cropped axis, filled out to all that the windows pass over.
NodePtr padded(const NodePtr& tensor, std::size_t axis, const Window& window, const Scalar& padding) {
  const std::int64_t missing = reach(window) - tensor->shape()[axis];
  if (missing == 0) {
    return tensor;
  }
  const auto margin = [&](std::int64_t extent) {
    Shape shape = tensor->shape();
    shape[axis] = extent;
    return make_constant(padding, shape, tensor->device());
  };
  const std::int64_t before = std::clamp<std::int64_t>(-window.start, 0, missing);
  return make_concatenate(std::array{margin(before), tensor, margin(missing - before)}, axis);
}

NodePtr pooled(Op op, const NodePtr& images, const Windows& windows, const Scalar& padding) {
  const AxisSet taps = AxisSet().set(images->rank() - 2).set(images->rank() - 1);
  return make_reduce(op, sliding_windows(images, windows, padding), taps);
}

}  // namespace

NodePtr sliding_windows(const NodePtr& images, const Windows& windows, const Scalar& padding) {
  const std::size_t down = images->rank() - 2;
  const NodePtr seen = cropped(cropped(images, down, windows[0]), down + 1, windows[1]);
  const NodePtr source = padded(padded(seen, down + 1, windows[1], padding), down, windows[0], padding);
  View view = whole_view(images->rank());
  Shape shape = images->shape();
  for (const std::size_t side : {0, 1}) {
    view.axes[down + side].step = windows[side].dilation;
    shape[down + side] = windows[side].taps;
    view.axes.push_back({static_cast<int>(down + side), windows[side].stride});
    shape.push_back(windows[side].count);
  }
  return make_view(source, view, shape);
}

NodePtr window_maxima(const NodePtr& images, const Windows& windows) {
  // The cast saturates at an integer's lowest value, but would make a bool true.
  const Scalar lowest = images->dtype() == DType::bool_
                            ? Scalar::of(false)
                            : Scalar::of(-std::numeric_limits<double>::infinity()).cast(images->dtype());
  return pooled(Op::maximum, images, windows, lowest);
}

NodePtr window_sums(const NodePtr& images, const Windows& windows) {
  return pooled(Op::add, images, windows, Scalar().cast(images->dtype()));
}

NodePtr taps_within(Context& context, const Window& window, std::int64_t begin, std::int64_t end,
                    Device device) {
  const auto edges = [&](std::int64_t tap) {
    return make_count(window.count, device, window.start + tap, window.stride);
  };
  return compute(context, Op::subtract,
                 {compute(context, Op::minimum, {edges(window.taps), end}),
                  compute(context, Op::maximum, {edges(0), begin})});
}

}  // namespace ricci::core
