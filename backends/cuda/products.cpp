#include "backends/cuda/products.hpp"

#include <algorithm>

namespace ricci::core::cuda {
namespace {

// cuBLAS does this many multiplications in the time that a fused kernel takes for one unit of its cost.
constexpr std::int64_t products_per_unit = 64;

// Cutting along k keeps the GPU as full as the whole product would, but adds a pass over the output.
constexpr std::int64_t shortest_depth = 2048;

// cuBLAS counts in int.
constexpr std::int64_t max_extent = std::int64_t{1} << 30;

/// One of the three arrays. Row-major `left @ right` is column-major `right * left`, with the same bytes.
class Side {
 public:
  explicit Side(const Array& array) : array_(array), form_(BlasMatrix::of(array.layout).value()) {}

  [[nodiscard]] Gemm::Matrices at(std::int64_t offset, std::int64_t row, std::int64_t column,
                                  std::int64_t batch_stride) const {
    offset += form_.transposed ? column * form_.leading + row : row * form_.leading + column;
    return {array_.data() + offset * static_cast<std::int64_t>(info(array_.dtype).size), form_.transposed,
            static_cast<int>(form_.leading), batch_stride};
  }

 private:
  const Array& array_;
  BlasMatrix form_;
};

class Product {
 public:
  Product(Stream& stream, const Array& left, const Array& right, const Array& output)
      : stream_(stream),
        dtype_(output.dtype),
        sides_{Side(left), Side(right), Side(output)},
        m_(*(left.shape().end() - 2)),
        k_(left.shape().back()),
        n_(right.shape().back()) {
    for (std::size_t axis = 0; axis + 2 < output.layout.rank(); ++axis) {
      if (output.shape()[axis] != 1) {
        batches_.push_back(
            {output.shape()[axis],
             false,
             {left.layout.strides[axis], right.layout.strides[axis], output.layout.strides[axis]}});
      }
    }
    merge_loops(batches_);
    if (batches_.empty()) {
      batches_.push_back({1, false, {0, 0, 0}});
    }
    // cuBLAS runs one evenly spaced batch in a call, so it gets the longest.
    std::iter_swap(std::ranges::max_element(batches_, {}, &Loop::extent), batches_.end() - 1);

    const std::int64_t most = stream.slice() * products_per_unit;
    depth_ = even_share(k_, std::max(shortest_depth, most / m_ / n_));
    rows_ = even_share(m_, most / depth_ / n_);
    columns_ = even_share(n_, most / depth_ / rows_);
    count_ = even_share(batches_.back().extent, stream.slice() / cost_of_one());
  }

  void run(const std::stop_token& stop) {
    const std::span<const Loop> outer = span_of(batches_).first(batches_.size() - 1);
    const Loop& inner = batches_.back();
    for (std::int64_t number = 0; number < volume(outer); ++number) {
      for (std::int64_t first = 0; first < inner.extent; first += count_) {
        std::array<std::int64_t, 3> offsets{};
        const auto move = [&](const Loop& loop, std::int64_t steps) {
          std::ranges::transform(
              offsets, loop.strides, offsets.begin(),
              [&](std::int64_t offset, std::int64_t stride) { return offset + steps * stride; });
        };
        move(inner, first);
        std::int64_t rest = number;
        for (const Loop& loop : outer) {
          move(loop, rest % loop.extent);
          rest /= loop.extent;
        }
        run_batch(offsets, std::min(count_, inner.extent - first), stop);
      }
    }
  }

 private:
  /// Pieces of at most about `most` that are of one size, and keep 16-byte alignment unless they are tiny.
  static std::int64_t even_share(std::int64_t extent, std::int64_t most) {
    constexpr std::int64_t multiple = 128;
    const std::int64_t share =
        divide_up(extent, divide_up(extent, std::clamp<std::int64_t>(most, 1, max_extent)));
    return share < multiple ? share : std::min(extent, divide_up(share, multiple) * multiple);
  }

  /// Thin products are bound by the memory that they read.
  [[nodiscard]] std::int64_t cost_of_one() const {
    return rows_ * columns_ * depth_ / products_per_unit + (rows_ + columns_) * depth_ + rows_ * columns_;
  }

  void run_batch(const std::array<std::int64_t, 3>& offsets, std::int64_t count,
                 const std::stop_token& stop) {
    const PerOperand& strides = batches_.back().strides;
    for (std::int64_t row = 0; row < m_; row += rows_) {
      for (std::int64_t column = 0; column < n_; column += columns_) {
        for (std::int64_t inner = 0; inner < k_; inner += depth_) {
          const Gemm piece{.dtype = dtype_,
                           .m = static_cast<int>(std::min(columns_, n_ - column)),
                           .n = static_cast<int>(std::min(rows_, m_ - row)),
                           .k = static_cast<int>(std::min(depth_, k_ - inner)),
                           .batch = static_cast<int>(count),
                           .a = sides_[1].at(offsets[1], inner, column, strides[1]),
                           .b = sides_[0].at(offsets[0], row, inner, strides[0]),
                           .c = sides_[2].at(offsets[2], row, column, strides[2]),
                           .accumulate = inner != 0};
          stream_.gemm(piece, count * cost_of_one(), stop);
        }
      }
    }
  }

  Stream& stream_;
  DType dtype_;
  std::array<Side, 3> sides_;  // Left, right and output, as are each loop's strides.
  std::int64_t m_;
  std::int64_t k_;
  std::int64_t n_;
  LoopNest batches_;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t depth_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace

void multiply(Stream& stream, const Array& left, const Array& right, const Array& output,
              const std::stop_token& stop) {
  Product(stream, left, right, output).run(stop);
}

}  // namespace ricci::core::cuda
