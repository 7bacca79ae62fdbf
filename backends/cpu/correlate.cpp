#include "backends/cpu/correlate.hpp"

#include <algorithm>
#include <vector>

#include "algebra/loop_nest.hpp"
#include "backends/cpu/avx2.hpp"
#include "backends/cpu/task_blocks.hpp"

namespace ricci::core::cpu {
namespace {

/// Where each term of a window lies, from the window's first.
using Taps = std::span<const std::int64_t>;

/// The sums of two vectors of filters at six windows, which take 12 of the 16 vector registers.
template <class T>
struct Tile {
  static constexpr std::int64_t windows = 6;
  static constexpr std::int64_t filters = 2 * avx2_bytes / sizeof(T);

  std::array<std::array<T, filters>, windows> sums;

  /// `panel` has the filters side by side for each tap, and then their biases.
  RICCI_AVX2 void compute(const std::array<const T*, windows>& starts, Taps taps, const T* panel) {
    using Vector [[gnu::vector_size(avx2_bytes), gnu::aligned(alignof(T)), gnu::may_alias]] = T;
    Vector totals[windows][2] = {};
    const auto* weights = reinterpret_cast<const Vector*>(panel);
#pragma GCC unroll 2
    for (const std::int64_t tap : taps) {
#pragma GCC unroll 6
      for (std::int64_t window = 0; window < windows; ++window) {
        totals[window][0] += starts[window][tap] * weights[0];
        totals[window][1] += starts[window][tap] * weights[1];
      }
      weights += 2;
    }
#pragma GCC unroll 6
    for (std::int64_t window = 0; window < windows; ++window) {
      reinterpret_cast<Vector*>(sums[window].data())[0] = totals[window][0] + weights[0];
      reinterpret_cast<Vector*>(sums[window].data())[1] = totals[window][1] + weights[1];
    }
  }
};

/// The sums of one filter at adjacent windows: for groups with too few filters to fill a Tile.
template <class T>
struct Strip {
  static constexpr std::int64_t vectors = 8;
  static constexpr std::int64_t windows = vectors * avx2_bytes / sizeof(T);

  /// `filter` points into a Tile's panel.
  RICCI_AVX2 static void compute(const T* start, Taps taps, const T* filter, T* sums) {
    using Vector [[gnu::vector_size(avx2_bytes), gnu::aligned(alignof(T)), gnu::may_alias]] = T;
    Vector totals[vectors] = {};
    for (const std::int64_t tap : taps) {
#pragma GCC unroll 8
      for (std::int64_t part = 0; part < vectors; ++part) {
        totals[part] += *filter * reinterpret_cast<const Vector*>(start + tap)[part];
      }
      filter += Tile<T>::filters;
    }
#pragma GCC unroll 8
    for (std::int64_t part = 0; part < vectors; ++part) {
      reinterpret_cast<Vector*>(sums)[part] = totals[part] + *filter;
    }
  }
};

/// A task takes a band of one image's output rows and a block of one group's filters. It first copies the
/// pixels under the band, with their padding, so that every window has the same taps.
template <class T>
class Correlation {
 public:
  Correlation(ArrayAlgebra& algebra, const Correlate& how, std::span<const Array> operands,
              const Array& output)
      : algebra_(algebra),
        down_(how.sides[0]),
        across_(how.sides[1]),
        images_(operands[0]),
        output_(output),
        channels_(operands[1].shape()[1]),
        groups_(images_.shape()[1] / channels_),
        filters_(output.shape()[1] / groups_),
        height_(output.shape()[2]),
        width_(output.shape()[3]),
        uses_strips_(filters_ < Tile<T>::filters / 2 && across_.stride <= 2) {
    const Shape& kernel = operands[1].shape();
    const std::int64_t windows = uses_strips_ ? 4096 : 256;
    band_rows_ =
        divide_up(height_, divide_up(height_, std::max<std::int64_t>(1, windows / (width_ * down_.stride))));
    copied_rows_ = (band_rows_ - 1) * down_.stride + (kernel[2] - 1) * down_.dilation + 1;
    pitch_ = (width_ - 1) * across_.stride + (kernel[3] - 1) * across_.dilation + 1;
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      for (std::int64_t row = 0; row < kernel[2]; ++row) {
        for (std::int64_t column = 0; column < kernel[3]; ++column) {
          taps_.push_back((channel * copied_rows_ + row * down_.dilation) * pitch_ +
                          column * across_.dilation);
        }
      }
    }
    panels_ =
        algebra.allocate({output.dtype, {groups_, divide_up(filters_, Tile<T>::filters), panel_size()}});
  }

  /// `filters` and `biases` are dense.
  void pack(const Array& filters, const Array& biases, ThreadPool& pool, const std::stop_token& stop) const {
    const std::int64_t panels = panels_.shape()[1];
    pool.for_ranges(groups_ * panels, 4 * panel_size(), stop, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t number = begin; number < end && !stop.stop_requested(); ++number) {
        const std::int64_t first = number % panels * Tile<T>::filters;
        T* panel = panel_of(number / panels, first);
        std::fill_n(panel, panel_size(), T{});
        for (std::int64_t lane = 0; lane < std::min(Tile<T>::filters, filters_ - first); ++lane) {
          const std::int64_t filter = number / panels * filters_ + first + lane;
          for (std::int64_t tap = 0; tap < depth(); ++tap) {
            panel[tap * Tile<T>::filters + lane] = filters.elements<T>()[filter * depth() + tap];
          }
          panel[depth() * Tile<T>::filters + lane] = biases.elements<T>()[filter];
        }
      }
    });
  }

  void run(ThreadPool& pool, const std::stop_token& stop) const {
    const std::int64_t blocks = divide_up(filters_, block_filters);
    const std::int64_t bands = divide_up(height_, band_rows_);
    const std::int64_t cost = band_rows_ * width_ * (depth() * std::min(filters_, block_filters) / 2 + 4);
    const std::int64_t tasks = images_.shape()[0] * groups_ * bands * blocks;
    // A last strip reads and writes past its windows.
    const std::int64_t pixel_count = channels_ * copied_rows_ * pitch_ + Strip<T>::windows;
    const std::int64_t sum_count = uses_strips_ ? copied_rows_ * pitch_ + Strip<T>::windows : 0;
    TaskBlocks scratch(algebra_, {output_.dtype, {pixel_count + sum_count}}, pool.threads_for(tasks, cost));
    pool.for_ranges(tasks, cost, stop, [&](std::int64_t begin, std::int64_t end) {
      const TaskBlocks::Lease lease(scratch);
      T* pixels = lease.array().elements<T>();
      std::fill_n(pixels, pixel_count, T{});
      for (std::int64_t number = begin; number < end && !stop.stop_requested(); ++number) {
        const std::int64_t plane = number / blocks / bands;
        const std::int64_t row = number / blocks % bands * band_rows_;
        const Band band{plane / groups_, plane % groups_, row, std::min(band_rows_, height_ - row)};
        if (number == begin || number % blocks == 0) {
          copy_pixels(band, pixels);
        }
        const std::int64_t first = number % blocks * block_filters;
        const std::int64_t step = uses_strips_ ? 1 : Tile<T>::filters;
        for (std::int64_t filter = first; filter < std::min(first + block_filters, filters_);
             filter += step) {
          uses_strips_ ? sum_strips(band, filter, pixels, pixels + pixel_count, stop)
                       : sum_tiles(band, filter, pixels, stop);
        }
      }
    });
  }

 private:
  static constexpr std::int64_t block_filters = 128;

  struct Band {
    std::int64_t image;
    std::int64_t group;
    std::int64_t first_row;
    std::int64_t rows;
  };

  [[nodiscard]] std::int64_t depth() const { return std::ssize(taps_); }
  [[nodiscard]] std::int64_t panel_size() const { return (depth() + 1) * Tile<T>::filters; }

  [[nodiscard]] T* panel_of(std::int64_t group, std::int64_t filter) const {
    return panels_.elements<T>() + (group * panels_.shape()[1] + filter / Tile<T>::filters) * panel_size();
  }

  [[nodiscard]] T* output_of(const Band& band, std::int64_t filter) const {
    const std::int64_t plane = (band.image * groups_ + band.group) * filters_ + filter;
    return output_.elements<T>() + (plane * height_ + band.first_row) * width_;
  }

  /// The padding at the sides is never written, and so stays zero.
  RICCI_AVX2 void copy_pixels(const Band& band, T* pixels) const {
    const Strides& strides = images_.layout.strides;
    const std::int64_t left = std::max<std::int64_t>(across_.start, 0);
    const std::int64_t count = std::min(images_.shape()[3], across_.start + pitch_) - left;
    const std::int64_t top = down_.start + band.first_row * down_.stride;
    const std::int64_t height = images_.shape()[2];
    const std::int64_t step = strides[3];
    for (std::int64_t channel = 0; channel < channels_ && count > 0; ++channel) {
      const T* plane =
          images_.elements<T>() + band.image * strides[0] + (band.group * channels_ + channel) * strides[1];
      for (std::int64_t row = 0; row < copied_rows_; ++row) {
        T* to = pixels + (channel * copied_rows_ + row) * pitch_ + left - across_.start;
        if (top + row < 0 || top + row >= height) {
          std::fill_n(to, count, T{});
        } else {
          copy_row(plane + (top + row) * strides[2] + left * step, step, count, to);
        }
      }
    }
  }

  static void copy_row(const T* from, std::int64_t step, std::int64_t count, T* to) {
    if (step == 1) {
      std::copy_n(from, count, to);
      return;
    }
    for (std::int64_t column = 0; column < count; ++column) {
      to[column] = from[column * step];
    }
  }

  void sum_tiles(const Band& band, std::int64_t first_filter, const T* pixels,
                 const std::stop_token& stop) const {
    const std::int64_t windows = band.rows * width_;
    const std::int64_t filters = std::min(Tile<T>::filters, filters_ - first_filter);
    const std::int64_t area = height_ * width_;
    const T* panel = panel_of(band.group, first_filter);
    T* out = output_of(band, first_filter);
    const T* row = pixels;
    std::int64_t column = 0;
    Tile<T> tile;
    for (std::int64_t done = 0; done < windows && !stop.stop_requested(); done += Tile<T>::windows) {
      const std::int64_t count = std::min(Tile<T>::windows, windows - done);
      std::array<const T*, Tile<T>::windows> starts{};
      starts.fill(pixels);
      for (std::int64_t window = 0; window < count; ++window, ++column) {
        if (column == width_) {
          column = 0;
          row += down_.stride * pitch_;
        }
        starts[window] = row + column * across_.stride;
      }
      tile.compute(starts, taps_, panel);
      for (std::int64_t filter = 0; filter < filters; ++filter) {
        for (std::int64_t window = 0; window < Tile<T>::windows; ++window) {
          if (window < count) {
            out[filter * area + done + window] = tile.sums[window][filter];
          }
        }
      }
    }
  }

  /// Strips run on through the padding from one row to the next, and what is not a window is dropped.
  void sum_strips(const Band& band, std::int64_t filter, const T* pixels, T* sums,
                  const std::stop_token& stop) const {
    const T* weights = panel_of(band.group, filter) + filter % Tile<T>::filters;
    const std::int64_t row_step = down_.stride * pitch_;
    std::int64_t done = 0;
    for (std::int64_t row = 0; row < band.rows; ++row) {
      const std::int64_t last = row * row_step + (width_ - 1) * across_.stride;
      for (done = std::max(done, row * row_step); done <= last && !stop.stop_requested();
           done += Strip<T>::windows) {
        Strip<T>::compute(pixels + done, taps_, weights, sums + done);
      }
    }
    T* out = output_of(band, filter);
    for (std::int64_t row = 0; row < band.rows; ++row) {
      copy_row(sums + row * row_step, across_.stride, width_, out + row * width_);
    }
  }

  ArrayAlgebra& algebra_;
  Correlate::Side down_;
  Correlate::Side across_;
  const Array& images_;
  const Array& output_;
  std::int64_t channels_;  // Of one group, as are the filters.
  std::int64_t groups_;
  std::int64_t filters_;
  std::int64_t height_;  // Of the output, as is the width.
  std::int64_t width_;
  bool uses_strips_;
  std::int64_t band_rows_ = 0;
  std::int64_t copied_rows_ = 0;
  std::int64_t pitch_ = 0;
  std::vector<std::int64_t> taps_;
  Array panels_;
};

}  // namespace

bool can_correlate() {
  return has_avx2();
}

void correlate_images(ArrayAlgebra& algebra, ThreadPool& pool, const Correlate& how,
                      std::span<const Array> operands, const Array& output, const std::stop_token& stop) {
  const auto in_type = [&]<class T>(T) {
    const Correlation<T> correlation(algebra, how, operands, output);
    correlation.pack(algebra.dense(operands[1], stop), algebra.dense(operands[2], stop), pool, stop);
    correlation.run(pool, stop);
  };
  output.dtype == DType::float32 ? in_type(float{}) : in_type(double{});
}

}  // namespace ricci::core::cpu
