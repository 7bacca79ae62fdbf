// The layers that slide a window over images. The rest are in the prelude.
#include <limits>

#include "eval/builtins/parameters.hpp"
#include "eval/convert.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/convolution.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// For the height, and for the width.
using Pair = std::array<std::int64_t, 2>;

/// Reads the images that a layer takes first, and the arguments that place windows on them.
class Layer {
 public:
  Layer(Context& context, std::string_view name, const Value& input)
      : context_(context), name_(name), images_(to_tensor(context, input)) {
    if (images_->rank() != 3 && images_->rank() != 4) {
      fail(ErrorKind::shape, "{}: the input must have shape (N, C, H, W) or (C, H, W), not {}", name_,
           to_string(images_->shape()));
    }
    require_numbers(images_->shape());
  }

  void require_numbers(const Shape& shape) const {
    if (is_symbolic(shape)) {
      fail(ErrorKind::shape, "{} needs extents that are numbers, not shape {}: declare the symbol with those",
           name_, to_string(shape));
    }
  }

  [[nodiscard]] const NodePtr& images() const { return images_; }
  [[nodiscard]] std::int64_t channels() const { return images_->shape()[images_->rank() - 3]; }
  [[nodiscard]] std::int64_t extent(std::size_t side) const {
    return images_->shape()[images_->rank() - 2 + side];
  }

  /// One integer for both sides or one for each, of at least `least`, which is also what None means.
  [[nodiscard]] Pair pair(const Value& value, std::string_view what, std::int64_t least) const {
    if (value.is<None>()) {
      return {least, least};
    }
    const Shape given = to_integers(context_, value, fmt::format("{}: {}", name_, what));
    if (given.size() != 1 && given.size() != 2) {
      fail(ErrorKind::value, "{}: {} must be an integer or a pair, not {}", name_, what, to_string(given));
    }
    return checked({given.front(), given.back()}, what, least);
  }

  /// The upper bound keeps the arithmetic on windows within int64.
  [[nodiscard]] Pair checked(const Pair& pair, std::string_view what, std::int64_t least) const {
    for (const std::int64_t number : pair) {
      if (number < least || number > std::numeric_limits<std::int32_t>::max()) {
        fail(ErrorKind::value, "{}: {} must be from {} to 2^31 - 1, not {}", name_, what, least, number);
      }
    }
    return pair;
  }

  /// As many windows as fit in the padded images. In `ceil_mode` one more may hang over the end, provided
  /// that it does not begin in the padding there.
  [[nodiscard]] Windows windows(const Pair& taps, const Pair& stride, const Pair& dilation,
                                const Pair& padding, bool ceil_mode = false) const {
    Windows both;
    for (const std::size_t side : {0, 1}) {
      Window& window = both[side] = {taps[side], stride[side], dilation[side], -padding[side]};
      const std::int64_t length = extent(side) + 2 * padding[side];
      const std::int64_t slack = length - window.span() + (ceil_mode ? window.stride - 1 : 0);
      if (slack < 0) {
        fail(ErrorKind::shape, "{}: the kernel's {}, {}, is more than the padded input's, {}", name_,
             side == 0 ? "height" : "width", window.span(), length);
      }
      const std::int64_t last = slack / window.stride;
      window.count = ceil_mode && window.start + last * window.stride >= extent(side) ? last : last + 1;
    }
    return both;
  }

  /// Takes the arguments that both pools begin with: `input, kernel_size, stride, padding`.
  [[nodiscard]] Windows pool_windows(const Arguments& arguments, const Pair& dilation, bool ceil_mode) const {
    if (!arguments.has(1)) {
      fail(ErrorKind::type, "{}: kernel_size must be an integer or a pair, not None", name_);
    }
    const Pair taps = pair(arguments[1], "kernel_size", 1);
    const Pair padding = pair(arguments[3], "padding", 0);
    if (2 * padding[0] > taps[0] || 2 * padding[1] > taps[1]) {
      fail(ErrorKind::value, "{}: padding must be at most half of kernel_size", name_);
    }
    if (extent(0) == 0 || extent(1) == 0) {
      fail(ErrorKind::shape, "{}: the images are empty: the shape is {}", name_, to_string(images_->shape()));
    }
    return windows(taps, arguments.has(2) ? pair(arguments[2], "stride", 1) : taps, dilation, padding,
                   ceil_mode);
  }

 private:
  Context& context_;
  std::string_view name_;
  NodePtr images_;
};

/// Takes the arguments of conv2d.
Windows filter_windows(const Layer& layer, const Arguments& arguments, const Shape& filters) {
  const Pair taps = layer.checked({filters[2], filters[3]}, "the kernel's size", 1);
  const Pair stride = layer.pair(arguments[3], "stride", 1);
  const Pair dilation = layer.pair(arguments[5], "dilation", 1);
  if (!arguments[4].is<StringPtr>()) {
    return layer.windows(taps, stride, dilation, layer.pair(arguments[4], "padding", 0));
  }
  const std::string& padding = arguments[4].as<StringPtr>()->text;
  if (padding == "valid") {
    return layer.windows(taps, stride, dilation, {});
  }
  if (padding != "same") {
    fail(ErrorKind::value, R"(conv2d: padding is an integer, a pair, "same" or "valid", not "{:.40}")",
         padding);
  }
  if (stride != Pair{1, 1}) {
    fail(ErrorKind::value, R"(conv2d: padding="same" needs a stride of 1: give the padding as a number)");
  }
  Windows windows;
  for (const std::size_t side : {0, 1}) {
    Window& window =
        windows[side] = {.taps = taps[side], .dilation = dilation[side], .count = layer.extent(side)};
    window.start = -((window.span() - 1) / 2);  // What is left of an odd total goes at the end.
  }
  return windows;
}

Value conv2d(Context& context, const Arguments& arguments) {
  const Layer layer(context, "conv2d", arguments[0]);
  const NodePtr& images = layer.images();
  const NodePtr filters = to_tensor(context, arguments[1], {}, images->device());
  const NodePtr bias = arguments.has(2) ? to_tensor(context, arguments[2], {}, images->device()) : nullptr;
  const std::int64_t groups = arguments.has(6) ? to_integer(context, arguments[6], "conv2d: groups") : 1;
  if (filters->rank() != 4) {
    fail(ErrorKind::shape, "conv2d: the weight must have shape (O, C / groups, kH, kW), not {}",
         to_string(filters->shape()));
  }
  layer.require_numbers(filters->shape());
  const std::int64_t outputs = filters->shape()[0];
  if (groups < 1 || outputs % groups != 0 || layer.channels() % groups != 0) {
    fail(ErrorKind::value, "conv2d: cannot share {} input and {} output channels equally among {} groups",
         layer.channels(), outputs, groups);
  }
  if (filters->shape()[1] != layer.channels() / groups) {
    fail(ErrorKind::shape,
         "conv2d: a weight of shape {} does not fit an input of shape {}: its axis 1 must be {}",
         to_string(filters->shape()), to_string(images->shape()), layer.channels() / groups);
  }
  if (bias && bias->shape() != Shape{outputs}) {
    fail(ErrorKind::shape, "conv2d: the bias must have shape ({},), not {}", outputs,
         to_string(bias->shape()));
  }
  const Windows windows = filter_windows(layer, arguments, filters->shape());
  if (images->rank() == 4) {
    return convolve(context, images, filters, bias, windows, groups);
  }
  const NodePtr batch = make_reshape(images, {1, layer.channels(), layer.extent(0), layer.extent(1)});
  return make_reshape(convolve(context, batch, filters, bias, windows, groups),
                      {outputs, windows[0].count, windows[1].count});
}

Value max_pool2d(Context& context, const Arguments& arguments) {
  const Layer layer(context, "max_pool2d", arguments[0]);
  if (is_complex(layer.images()->dtype())) {
    fail(ErrorKind::type, "max_pool2d takes real numbers, not complex ones");
  }
  const Pair dilation = layer.pair(arguments[4], "dilation", 1);
  return window_maxima(layer.images(), layer.pool_windows(arguments, dilation, truth(context, arguments[5])));
}

/// Takes the arguments of avg_pool2d. What hangs over the padding in `ceil_mode` never counts.
Value pool_divisor(Context& context, const Layer& layer, const Arguments& arguments, const Windows& windows) {
  if (arguments.has(6)) {
    const std::int64_t divisor = to_integer(context, arguments[6], "avg_pool2d: divisor_override");
    if (divisor == 0) {
      fail(ErrorKind::value, "avg_pool2d: divisor_override must not be zero");
    }
    return divisor;
  }
  const bool counts_padding = !arguments.has(5) || truth(context, arguments[5]);
  const auto counted = [&](std::size_t side) {
    const std::int64_t margin = counts_padding ? -windows[side].start : 0;
    return taps_within(context, windows[side], -margin, layer.extent(side) + margin,
                       layer.images()->device());
  };
  return compute(context, Op::multiply, {make_reshape(counted(0), {windows[0].count, 1}), counted(1)});
}

Value avg_pool2d(Context& context, const Arguments& arguments) {
  const Layer layer(context, "avg_pool2d", arguments[0]);
  const Windows windows = layer.pool_windows(arguments, {1, 1}, truth(context, arguments[4]));
  const DType dtype = compute_dtype(Op::divide, layer.images()->dtype());
  const NodePtr sums = window_sums(make_cast(layer.images(), widened(dtype)), windows);
  const NodePtr divisor = to_tensor(context, pool_divisor(context, layer, arguments, windows),
                                    real_dtype(sums->dtype()), sums->device());
  return make_cast(compute(context, Op::divide, {sums, divisor}), dtype);
}

constexpr auto builtins = std::to_array<Builtin>({
    {"conv2d", "input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1",
     "The cross-correlation of images (N, C, H, W) or (C, H, W) with a weight (O, C / groups, kH, kW). "
     "Stride, padding and dilation are integers or pairs; padding may also be \"same\" or \"valid\".",
     conv2d, "conv2d([[[1.0, 2, 4]]], [[[[-1.0, 1]]]])  # [[[1.0, 2.0]]]"},
    {"max_pool2d", "input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False",
     "The greatest element in each window of images (N, C, H, W) or (C, H, W). The stride is kernel_size by "
     "default.",
     max_pool2d, "max_pool2d([[[1, 2, 5, 0], [3, 4, 1, 1]]], 2)  # [[[4, 5]]]"},
    {"avg_pool2d",
     "input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, "
     "divisor_override=None",
     "The mean of each window of images (N, C, H, W) or (C, H, W). The stride is kernel_size by default.",
     avg_pool2d, "avg_pool2d([[[1, 2, 5, 0], [3, 4, 1, 1]]], 2)  # [[[2.5, 1.75]]]"},
});

}  // namespace

std::span<const Builtin> network_builtins() {
  return builtins;
}

}  // namespace ricci::core
