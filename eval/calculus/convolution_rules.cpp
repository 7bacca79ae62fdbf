// The rules of conv2d. Each of them is a convolution again.
#include <algorithm>
#include <numeric>

#include "algebra/loop_nest.hpp"
#include "eval/calculus/rules.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/convolution.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// What a Correlate leaves to its shapes.
struct Geometry {
  Geometry(const Correlate& how, const GraphNode& images, const GraphNode& filters, const Shape& result)
      : groups(filters.shape()[1] == 0 ? 1 : images.shape()[1] / filters.shape()[1]) {
    for (const std::size_t side : {0, 1}) {
      const auto [start, stride, dilation] = how.sides[side];
      windows[side] = {filters.shape()[2 + side], stride, dilation, start, result[2 + side]};
    }
  }

  Geometry(const Correlate& how, const GraphNode& node)
      : Geometry(how, *node.operands()[0], *node.operands()[1], node.shape()) {}

  Windows windows;
  std::int64_t groups;
};

/// Null for the zeros that stand for no biases.
NodePtr unless_zero(const NodePtr& biases) {
  const Scalar* value = biases->constant();
  return value != nullptr && *value == Scalar().cast(biases->dtype()) ? nullptr : biases;
}

/// Shaped to broadcast against the result.
NodePtr over_images(const NodePtr& biases) {
  Shape shape = biases->shape();
  shape.insert(shape.end() - 1, 1);
  shape.insert(shape.end(), {1, 1});
  return make_reshape(biases, shape);
}

/// `tensor` under the shape `split`, with its axes in that order, and then under the shape `joined`.
NodePtr regrouped(const NodePtr& tensor, const Shape& split, const Shape& order, const Shape& joined) {
  return make_reshape(make_permute(make_reshape(tensor, split), order), joined);
}

/// Along one side, the taps that reach the same pixels form a *phase*: they lie a whole number of strides
/// apart. What a phase gives to its pixels is a convolution of the cotangent, with those taps reversed and no
/// stride. So nothing is multiplied by the zeros that spreading the cotangent out would put in.
struct Phases {
  std::int64_t first_tap;  ///< Each phase starts at the tap after the last one's.
  std::int64_t count;
  std::int64_t period;  ///< From one tap of a phase to its next.
  Window window;        ///< Over the cotangent.
  std::int64_t first_pixel;
  std::int64_t end_pixel;
};

std::int64_t divide_down(std::int64_t dividend, std::int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

/// The phases that reach any of `extent` pixels, by their number of taps. They may reach past the edges too.
std::vector<Phases> phases_of(const Window& forward, std::int64_t extent) {
  const std::int64_t common = std::gcd(forward.stride, forward.dilation);
  const std::int64_t period = forward.stride / common;
  const std::int64_t longer = forward.taps % period;
  std::vector<Phases> found;
  for (const auto& [first, count] :
       {std::pair(std::int64_t{0}, longer), std::pair(longer, period - longer)}) {
    if (count == 0 || first == forward.taps) {
      continue;
    }
    const std::int64_t origin = forward.start + first * forward.dilation;
    const std::int64_t spread = (count - 1) * forward.dilation;
    const std::int64_t lowest = -divide_down(origin + spread, forward.stride);
    const std::int64_t highest = divide_down(extent - 1 - origin, forward.stride);
    Window window{.taps = divide_up(forward.taps - first, period),
                  .dilation = forward.dilation / common,
                  .count = highest - lowest + 1};
    window.start = lowest - (window.span() - 1);
    if (window.count > 0) {
      found.push_back({first, count, period, window, origin + lowest * forward.stride,
                       origin + spread + highest * forward.stride + 1});
    }
  }
  return found;
}

/// What those phases give to their pixels: (N, C, phases down, phases across, rows, columns).
NodePtr phase_sums(Context& context, const NodePtr& cotangent, const NodePtr& filters, std::int64_t groups,
                   const Phases& down, const Phases& across) {
  const std::int64_t outputs = filters->shape()[0] / groups;
  const std::int64_t channels = filters->shape()[1];
  const auto last_tap = [](const Phases& phases) {
    return phases.first_tap + (phases.window.taps - 1) * phases.period;
  };
  const View reversed{{{0, outputs}, {1, 1}, {2, 1}, {3, 1}, {0, 1}, {2, -down.period}, {3, -across.period}},
                      {0, 0, last_tap(down), last_tap(across)}};
  const NodePtr taps =
      make_view(filters, reversed,
                {groups, channels, down.count, across.count, outputs, down.window.taps, across.window.taps});
  const Shape joined{groups * channels * down.count * across.count, outputs, down.window.taps,
                     across.window.taps};
  return make_reshape(
      convolve(context, cotangent, make_reshape(taps, joined), nullptr, {down.window, across.window}, groups),
      {cotangent->shape()[0], groups * channels, down.count, across.count, down.window.count,
       across.window.count});
}

NodePtr images_cotangent(const Site& site, const Geometry& geometry, const NodePtr& cotangent) {
  const GraphNode& images = *site.node().operands()[0];
  const auto& [down, across] = geometry.windows;
  const std::array sides{phases_of(down, images.shape()[2]), phases_of(across, images.shape()[3])};
  const auto sums = [&](const Phases& rows, const Phases& columns) {
    return phase_sums(site.context(), cotangent, site.operand(1), geometry.groups, rows, columns);
  };
  if (down.stride == 1 && across.stride == 1) {
    return make_reshape(sums(sides[0].front(), sides[1].front()), images.shape());
  }

  // The phases are interleaved on a canvas with margins for what they reach past the edges.
  View crop = whole_view(images.rank());
  Shape extents = images.shape();
  for (const std::size_t side : {0, 1}) {
    for (const Phases& phases : sides[side]) {
      crop.starts[2 + side] = std::max(crop.starts[2 + side], -phases.first_pixel);
      extents[2 + side] = std::max(extents[2 + side], phases.end_pixel);
    }
    extents[2 + side] += crop.starts[2 + side];
  }
  NodePtr canvas = make_zeros({images.dtype(), extents}, images.device());
  for (const Phases& rows : sides[0]) {
    for (const Phases& columns : sides[1]) {
      const View pixels{
          {{0, 1}, {1, 1}, {2, down.dilation}, {3, across.dilation}, {2, down.stride}, {3, across.stride}},
          {0, 0, crop.starts[2] + rows.first_pixel, crop.starts[3] + columns.first_pixel}};
      write_part(site.context(), canvas, pixels, sums(rows, columns));
    }
  }
  return make_view(canvas, crop, images.shape());
}

/// The cotangent is the filter: taps and windows change places, as do images and channels.
NodePtr filters_cotangent(const Site& site, Geometry geometry, const NodePtr& cotangent) {
  for (Window& window : geometry.windows) {
    std::swap(window.taps, window.count);
    std::swap(window.stride, window.dilation);
  }
  const NodePtr images = site.operand(0);
  const Shape& shape = images->shape();
  const std::int64_t groups = geometry.groups;
  const NodePtr by_channel =
      regrouped(images, {shape[0], groups, shape[1] / groups, shape[2], shape[3]}, {2, 1, 0, 3, 4},
                {shape[1] / groups, groups * shape[0], shape[2], shape[3]});
  return make_swap(
      convolve(site.context(), by_channel, make_swap(cotangent, 0, 1), nullptr, geometry.windows, groups), 0,
      1);
}

/// A batch of filters is more filters in each group, or with a batch of images, more groups.
NodePtr convolved_with_each(Batching& given, const Geometry& geometry) {
  const std::int64_t count = element_count(given.batch);
  const auto merged = [&](Shape shape, std::size_t axis) {
    shape[axis] *= count;
    return shape;
  };
  const Shape& image = given.node.operands()[0]->shape();
  const Shape& filter = given.node.operands()[1]->shape();
  const Shape& result = given.node.shape();
  const std::int64_t groups = geometry.groups;
  const bool shares_images = !given.is_batched(0);
  const std::int64_t outer = shares_images ? groups : 1;
  const NodePtr images = shares_images
                             ? given.operands[0]
                             : regrouped(given.operands[0], {count, image[0], image[1], image[2], image[3]},
                                         {1, 0, 2, 3, 4}, merged(image, 1));
  const NodePtr filters =
      regrouped(given.operands[1], {count, outer, filter[0] / outer, filter[1], filter[2], filter[3]},
                {1, 0, 2, 3, 4, 5}, merged(filter, 0));
  const NodePtr sums = convolve(given.context, images, filters, nullptr, geometry.windows,
                                shares_images ? groups : count * groups);
  return regrouped(sums, {result[0], outer, count, result[1] / outer, result[2], result[3]},
                   {2, 0, 1, 3, 4, 5}, given.batched(result));
}

}  // namespace

NodePtr reapply(const Correlate& how, Reapplication& given) {
  const Operands& operands = given.operands;
  const Geometry geometry(how, *operands[0], *operands[1], given.type.shape);
  return convolve(given.context, operands[0], operands[1], unless_zero(operands[2]), geometry.windows,
                  geometry.groups);
}

NodePtr push_forward(const Correlate& how, const Site& site, Nodes tangents) {
  const Geometry geometry(how, site.node());
  const auto convolved = [&](const NodePtr& images, const NodePtr& filters, const NodePtr& biases) {
    return convolve(site.context(), images, filters, biases, geometry.windows, geometry.groups);
  };
  if (tangents[0]) {
    const NodePtr moved = convolved(tangents[0], site.operand(1), tangents[2]);
    return tangents[1]
               ? compute(site.context(), Op::add, {moved, convolved(site.operand(0), tangents[1], nullptr)})
               : moved;
  }
  return tangents[1] ? convolved(site.operand(0), tangents[1], tangents[2])
                     : make_broadcast(over_images(tangents[2]), site.node().shape());
}

NodePtr pull_back(const Correlate& how, const Site& site, std::size_t operand, const NodePtr& cotangent) {
  if (operand == 2) {
    return reduce(Op::add, cotangent, all_axes(cotangent->rank()).reset(1));
  }
  if (site.node().operands()[0]->size() == 0) {
    return nullptr;
  }
  const Geometry geometry(how, site.node());
  return operand == 0 ? images_cotangent(site, geometry, cotangent)
                      : filters_cotangent(site, geometry, cotangent);
}

NodePtr batch(const Correlate& how, Batching& given) {
  if (is_symbolic(given.batch)) {
    fail(ErrorKind::shape, "conv2d needs extents that are numbers, not a batch of shape {}",
         to_string(given.batch));
  }
  const Geometry geometry(how, given.node);
  NodePtr biases = unless_zero(given.operands[2]);
  NodePtr sums;
  if (given.is_batched(1)) {
    sums = convolved_with_each(given, geometry);
  } else {
    // A batch of images is more images.
    Shape shape = given.node.operands()[0]->shape();
    shape[0] *= given.is_batched(0) ? element_count(given.batch) : 1;
    sums = convolve(given.context, make_reshape(given.operands[0], shape), given.operands[1],
                    given.is_batched(2) ? nullptr : std::exchange(biases, nullptr), geometry.windows,
                    geometry.groups);
    sums = given.is_batched(0) ? make_reshape(sums, given.batched(given.node.shape())) : sums;
  }
  return biases ? compute(given.context, Op::add, {sums, over_images(biases)}) : sums;
}

}  // namespace ricci::core
