// A convolution is a matrix product with a column for each window. All the columns together are many times
// the size of the input, so the output is made a piece at a time, from columns that are still in cache.
// An algebra that can read the windows where they lie is given a Correlate instead.
#include "eval/tensor/convolution.hpp"

#include <algorithm>

#include "algebra/array_algebra.hpp"
#include "algebra/loop_nest.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/product.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

// Of columns and output together. Smaller pieces leave threads waiting, and larger ones leave the cache.
constexpr std::int64_t piece_bytes = std::int64_t{8} << 20;

// A product packs all the filters anew, which this many windows for each filter repay.
constexpr std::int64_t windows_per_filter = 4;

// Enough windows to repay it however many filters there are, since products are cut into blocks anyway.
constexpr std::int64_t block_windows = 512;

// Those of a 7 by 7 filter.
constexpr std::int64_t most_fused_taps = 49;

/// Along the images, the rows of windows and the columns of windows.
using Extents = std::array<std::int64_t, 3>;

Value slice(std::int64_t first, std::int64_t count) {
  return std::make_shared<const Slice>(Slice{first, first + count});
}

/// Those of the even pieces, of at most `room` elements, that cover `whole`. The last axes are cut last.
Extents even_pieces(const Extents& whole, std::int64_t room) {
  Extents extents{};
  for (std::size_t axis = whole.size(); axis-- > 0;) {
    extents[axis] = divide_up(whole[axis], divide_up(whole[axis], std::max<std::int64_t>(room, 1)));
    room /= whole[axis];
  }
  return extents;
}

/// Visits the first index and the extents of each.
template <class Visitor>
void for_each_piece(const Extents& whole, const Extents& step, const Visitor& visit) {
  for (std::int64_t plane = 0; plane < whole[0]; plane += step[0]) {
    for (std::int64_t row = 0; row < whole[1]; row += step[1]) {
      for (std::int64_t column = 0; column < whole[2]; column += step[2]) {
        visit(Extents{plane, row, column},
              Extents{std::min(step[0], whole[0] - plane), std::min(step[1], whole[1] - row),
                      std::min(step[2], whole[2] - column)});
      }
    }
  }
}

DType common_dtype(const NodePtr& images, const NodePtr& filters, const NodePtr& bias) {
  return promote(promote(images->dtype(), filters->dtype()), bias ? bias->dtype() : DType::bool_);
}

NodePtr make_correlate(DType dtype, const NodePtr& images, const NodePtr& filters, const NodePtr& bias,
                       const Windows& windows) {
  const auto side = [](const Window& window) {
    return Correlate::Side{window.start, window.stride, window.dilation};
  };
  const std::int64_t outputs = filters->shape().front();
  const NodePtr biases =
      bias ? make_reshape(bias, {outputs}) : make_zeros({dtype, {outputs}}, images->device());
  return make_node(Correlate{{side(windows[0]), side(windows[1])}},
                   {dtype, {images->shape().front(), outputs, windows[0].count, windows[1].count}},
                   {make_cast(images, dtype), make_cast(filters, dtype), make_cast(biases, dtype)});
}

class Convolution {
 public:
  Convolution(Context& context, const NodePtr& images, const NodePtr& filters, const NodePtr& bias,
              const Windows& windows, std::int64_t groups)
      : context_(context),
        images_(images),
        weights_(filters),
        windows_(windows),
        groups_(groups),
        outputs_(filters->shape().front()),
        depth_(filters->shape()[1] * windows[0].taps * windows[1].taps),
        dtype_(common_dtype(images, filters, bias)),
        filters_(make_reshape(make_cast(filters, widened(dtype_)), {groups, outputs_ / groups, depth_})),
        bias_(bias ? make_reshape(make_cast(bias, widened(dtype_)), {outputs_, 1, 1}) : nullptr) {}

  NodePtr result() {
    const Extents whole{images_->shape().front(), windows_[0].count, windows_[1].count};
    NodePtr output = make_zeros({dtype_, {whole[0], outputs_, whole[1], whole[2]}}, images_->device());
    if (element_count(output->shape()) == 0) {
      return output;
    }
    if (is_deep()) {
      return finished(deep_sums());
    }
    if (is_direct()) {
      return make_cast(make_correlate(filters_->dtype(), images_, weights_, bias_, windows_), dtype_);
    }
    const Extents step = piece_extents(whole);
    if (step == whole) {
      return piece({}, whole);
    }
    context_.expect_wait();
    force(context_, std::array{images_, filters_});
    for_each_piece(whole, step, [&](const Extents& first, const Extents& size) {
      const Value place = make_tuple(context_.budget(), {slice(first[0], size[0]), slice(0, outputs_),
                                                         slice(first[1], size[1]), slice(first[2], size[2])});
      assign_tensor(context_, output, {&place, 1}, piece(first, size));
    });
    return output;
  }

 private:
  [[nodiscard]] bool is_pointwise() const {
    return std::ranges::all_of(windows_, [](const Window& window) {
      return window.taps == 1 && window.stride == 1 && window.start == 0;
    });
  }

  /// Not where the padded pixels under one row of windows would be out of all proportion to their sums.
  [[nodiscard]] bool is_direct() const {
    constexpr double most_waste = 8;
    const auto pixels = [](const Window& window, std::int64_t count) {
      return static_cast<double>(count - 1) * static_cast<double>(window.stride) +
             static_cast<double>(window.span());
    };
    const double terms =
        static_cast<double>(windows_[0].taps * windows_[1].taps) * static_cast<double>(windows_[1].count);
    return is_floating(dtype_) && images_->size() != 0 && !is_pointwise() &&
           pixels(windows_[0], 1) * pixels(windows_[1], windows_[1].count) <= most_waste * terms &&
           context_.environment().algebra(images_->device()).correlates();
  }

  /// Whether a few windows have very many taps, as in the gradient of a layer's filters.
  [[nodiscard]] bool is_deep() const {
    constexpr std::int64_t taps_per_window = 4;
    return depth_ >= block_windows &&
           windows_[0].taps * windows_[1].taps > taps_per_window * windows_[0].count * windows_[1].count;
  }

  /// Here the pieces are of each sum's terms: of the channels, the rows of taps and the columns of taps.
  [[nodiscard]] NodePtr deep_sums() const {
    const Extents whole{weights_->shape()[1], windows_[0].taps, windows_[1].taps};
    const std::int64_t per_term =
        images_->shape()[0] * groups_ * windows_[0].count * windows_[1].count + outputs_;
    const Extents step = even_pieces(whole, std::max(piece_elements() / per_term, block_windows));
    if (step == whole) {
      return deep_piece({}, whole);
    }
    context_.expect_wait();
    force(context_, std::array{images_, weights_});
    NodePtr sums;
    for_each_piece(whole, step, [&](const Extents& first, const Extents& size) {
      const NodePtr more = deep_piece(first, size);
      sums = sums ? compute(context_, Op::add, {sums, more}) : more;
      force(context_, sums);
    });
    return sums;
  }

  [[nodiscard]] NodePtr deep_piece(const Extents& first, const Extents& size) const {
    const Shape& shape = images_->shape();
    const NodePtr grouped =
        make_reshape(images_, {shape[0], groups_, shape[1] / groups_, shape[2], shape[3]});
    NodePtr weights = narrowed(weights_, 1, first[0], size[0]);
    Windows windows = windows_;
    for (const std::size_t side : {0, 1}) {
      windows[side].start += first[side + 1] * windows[side].dilation;
      windows[side].taps = size[side + 1];
      weights = narrowed(weights, side + 2, first[side + 1], size[side + 1]);
    }
    const DType dtype = filters_->dtype();
    const NodePtr taps = sliding_windows(make_cast(narrowed(grouped, 2, first[0], size[0]), dtype), windows,
                                         Scalar().cast(dtype));
    const std::int64_t terms = size[0] * size[1] * size[2];
    const NodePtr rows = make_reshape(make_permute(taps, {1, 0, 5, 6, 2, 3, 4}),
                                      {groups_, shape[0] * windows[0].count * windows[1].count, terms});
    const NodePtr sums =
        matmul(context_, make_reshape(make_cast(weights, dtype), {groups_, outputs_ / groups_, terms}),
               make_swap(rows, 1, 2));
    return make_swap(make_reshape(sums, {outputs_, shape[0], windows[0].count, windows[1].count}), 0, 1);
  }

  [[nodiscard]] NodePtr finished(const NodePtr& sums) const {
    return make_cast(bias_ ? compute(context_, Op::add, {sums, bias_}) : sums, dtype_);
  }

  [[nodiscard]] std::int64_t piece_elements() const {
    return piece_bytes / static_cast<std::int64_t>(info(filters_->dtype()).size);
  }

  /// With one filter in a group, as in a depthwise layer, a column would be read only once.
  [[nodiscard]] bool is_fused() const {
    return outputs_ == groups_ && depth_ != 0 && depth_ <= most_fused_taps;
  }

  /// Whether the columns are the images themselves, or else small beside the output.
  [[nodiscard]] bool has_cheap_columns() const { return is_pointwise() || 2 * groups_ * depth_ <= outputs_; }

  [[nodiscard]] std::int64_t worthwhile_windows(std::int64_t blocks) const {
    return std::min(windows_per_filter * (outputs_ / groups_), blocks * block_windows);
  }

  /// They follow from shapes alone, so the bits do too.
  [[nodiscard]] Extents piece_extents(const Extents& whole) const {
    if (has_cheap_columns()) {
      return whole;
    }
    constexpr std::int64_t blocks_to_share = 4;
    const std::int64_t per_window = (is_fused() ? images_->shape()[1] : groups_ * depth_) + outputs_;
    return even_pieces(whole, std::max(piece_elements() / per_window, worthwhile_windows(blocks_to_share)));
  }

  [[nodiscard]] NodePtr piece(const Extents& first, const Extents& size) const {
    Windows windows = windows_;
    for (const std::size_t side : {0, 1}) {
      windows[side].start += first[side + 1] * windows[side].stride;
      windows[side].count = size[side + 1];
    }
    const NodePtr images =
        make_cast(index_tensor(context_, images_, slice(first[0], size[0])), filters_->dtype());
    const NodePtr taps = sliding_windows(images, windows, Scalar().cast(images->dtype()));
    return finished(is_fused() ? fused_sums(taps, size) : product(taps, size));
  }

  /// Large images have a product each, and small ones share one.
  [[nodiscard]] NodePtr product(const NodePtr& taps, const Extents& size) const {
    const auto [count, height, width] = size;
    const std::int64_t area = height * width;
    if (area >= worthwhile_windows(1)) {
      const NodePtr sums = matmul(context_, filters_, make_reshape(taps, {count, groups_, depth_, area}));
      return make_reshape(sums, {count, outputs_, height, width});
    }
    const NodePtr columns =
        make_reshape(make_permute(taps, {1, 2, 3, 0, 4, 5}), {groups_, depth_, count * area});
    return make_swap(make_reshape(matmul(context_, filters_, columns), {outputs_, count, height, width}), 0,
                     1);
  }

  /// A term for each tap, and not a reduction over them, so that the kernel runs along the images' rows.
  [[nodiscard]] NodePtr fused_sums(const NodePtr& taps, const Extents& size) const {
    const std::int64_t channels = taps->shape()[1] / groups_;
    const std::int64_t area = depth_ / channels;
    const std::int64_t across = windows_[1].taps;
    NodePtr sums;
    for (std::int64_t tap = 0; tap < depth_; ++tap) {
      const View pixels{{{0, 1}, {1, channels}, {4, 1}, {5, 1}},
                        {0, tap / area, tap % area / across, tap % across, 0, 0}};
      const View weights{{{0, 1}, {}, {}}, {0, 0, tap}};
      const NodePtr term = compute(context_, Op::multiply,
                                   {make_view(taps, pixels, {size[0], groups_, size[1], size[2]}),
                                    make_view(filters_, weights, {groups_, 1, 1})});
      sums = sums ? compute(context_, Op::add, {sums, term}) : term;
    }
    return sums;
  }

  Context& context_;
  NodePtr images_;
  NodePtr weights_;
  Windows windows_;
  std::int64_t groups_;
  std::int64_t outputs_;
  std::int64_t depth_;  // The terms of one sum.
  DType dtype_;
  NodePtr filters_;  // A matrix for each group.
  NodePtr bias_;
};

}  // namespace

NodePtr convolve(Context& context, const NodePtr& images, const NodePtr& filters, const NodePtr& bias,
                 const Windows& windows, std::int64_t groups) {
  if (images->traced() || filters->traced() || (bias && bias->traced())) {
    return make_correlate(common_dtype(images, filters, bias), images, filters, bias, windows);
  }
  return Convolution(context, images, filters, bias, windows, groups).result();
}

}  // namespace ricci::core
