#include "backends/cpu/launch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "backends/cpu/tile_program.hpp"

namespace ricci::core::cpu {
namespace {

// Half a dozen live tiles fit in a 32 KiB first-level cache.
constexpr std::int64_t tile_bytes = 4096;

// A reduction with fewer groups is cut into about this many jobs, whatever the number of threads.
constexpr std::int64_t wanted_jobs = 128;
constexpr std::int64_t fewest_tiles_in_a_job = 32;

/// Combines rows of partial results in a balanced tree, so that rounding errors grow with the logarithm.
class PairwiseTotal {
 public:
  /// The leaves of the tree are `block` rows combined in order.
  PairwiseTotal(Op op, DType dtype, std::int64_t max_width, std::int64_t max_rows, std::int64_t block)
      : combine_(loops_for(dtype).map(op)),
        element_size_(info(dtype).size),
        block_(block),
        levels_(std::bit_width(static_cast<std::uint64_t>(max_rows)) + 1, max_width * element_size_) {}

  void add(const std::byte* row, std::int64_t width) {
    width_ = width;
    if (in_block_ == 0) {
      std::memcpy(levels_[depth_++], row, width * element_size_);
    } else {
      combine_(levels_[depth_ - 1], row, nullptr, levels_[depth_ - 1], width);
    }
    if (++in_block_ == block_) {
      in_block_ = 0;
      for (int carries = std::countr_zero(++blocks_); carries > 0; --carries) {
        merge_top();
      }
    }
  }

  /// Valid until the next `add`, which starts a new total.
  const std::byte* take() {
    while (depth_ > 1) {
      merge_top();
    }
    depth_ = 0;
    in_block_ = 0;
    blocks_ = 0;
    return levels_[0];
  }

 private:
  void merge_top() {
    --depth_;
    combine_(levels_[depth_ - 1], levels_[depth_], nullptr, levels_[depth_ - 1], width_);
  }

  MapLoop combine_;
  std::size_t element_size_;
  std::int64_t block_;
  Scratch levels_;
  std::size_t depth_ = 0;
  std::int64_t width_ = 0;
  std::int64_t in_block_ = 0;
  std::uint64_t blocks_ = 0;
};

class Launch {
 public:
  Launch(const Kernel& kernel, std::span<const Array> inputs, const Array& output)
      : body_(*kernel.body),
        output_(output),
        element_size_(static_cast<std::int64_t>(info(output.dtype).size)),
        tiling_(loop_nest(kernel, inputs, output.layout),
                tile_bytes / static_cast<std::int64_t>(std::max(sizeof(float), body_.widest_element()))),
        program_(kernel, inputs, tiling_),
        outputs_(tiling_.tile, inputs.size() + kernel.counters.size(), true),
        tile_cost_(tiling_.tile_size() * body_.cost()) {}

  void run(ThreadPool& pool, const std::stop_token& stop) const {
    if (tiling_.tiles_per_group == 1 && tiling_.fold == Tiling::Fold::none) {
      pool.for_ranges(tiling_.groups, tile_cost_, stop,
                      [&](std::int64_t begin, std::int64_t end) { store_tiles(begin, end, stop); });
    } else {
      reduce(pool, stop);
    }
  }

 private:
  /// One task's state in a reduction.
  struct Reducer {
    TileProgram::Runner runner;
    PairwiseTotal total;
    Scratch folded;
    TileCursor cursor;
  };

  [[nodiscard]] std::byte* output_at(const TileCursor& cursor) const {
    return output_.data() + cursor.offsets().back() * element_size_;
  }

  void store_tiles(std::int64_t begin, std::int64_t end, const std::stop_token& stop) const {
    TileProgram::Runner runner(program_);
    TileCursor cursor(tiling_, begin);
    for (std::int64_t tile = begin; tile < end && !stop.stop_requested(); ++tile) {
      std::byte* destination = output_at(cursor);
      const std::byte* values = runner.evaluate(cursor, outputs_.is_dense() ? destination : nullptr);
      if (values != destination) {
        outputs_.write(output_.dtype, values, destination, cursor.size());
      }
      cursor.advance();
    }
  }

  void reduce(ThreadPool& pool, const std::stop_token& stop) const {
    const std::int64_t tiles = tiling_.tiles_per_group;
    const std::int64_t job_tiles = std::min(
        tiles, std::max(fewest_tiles_in_a_job, divide_up(tiles, divide_up(wanted_jobs, tiling_.groups))));
    const std::int64_t parts = divide_up(tiles, job_tiles);
    const std::int64_t jobs = tiling_.groups * parts;
    const Scratch partials(parts > 1 ? jobs : 0, tiling_.full_width * element_size_);

    // The cost only decides whether to share, so it is capped rather than allowed to overflow.
    const std::int64_t job_cost = tile_cost_ * std::min<std::int64_t>(job_tiles, 1 << 20);
    pool.for_ranges(jobs, job_cost, stop, [&](std::int64_t begin, std::int64_t end) {
      Reducer reducer = reducer_at(begin / parts * tiles + begin % parts * job_tiles, job_tiles);
      for (std::int64_t job = begin; job < end && !stop.stop_requested(); ++job) {
        std::byte* destination = output_at(reducer.cursor);
        const std::int64_t width = tiling_.width(reducer.cursor.size());
        if (parts == 1) {
          outputs_.write(output_.dtype, reduce_tiles(reducer, tiles, stop), destination, width);
        } else {
          const std::int64_t count = std::min(job_tiles, tiles - job % parts * job_tiles);
          std::memcpy(partials[job], reduce_tiles(reducer, count, stop), width * element_size_);
        }
      }
    });
    if (parts > 1) {
      combine_parts(partials, parts);
    }
  }

  [[nodiscard]] Reducer reducer_at(std::int64_t tile, std::int64_t max_tiles) const {
    // Folding a tile already makes chains of about this length.
    const std::int64_t block = tiling_.fold == Tiling::Fold::runs ? 1 : 16;
    return {TileProgram::Runner(program_),
            PairwiseTotal(*body_.reduction, output_.dtype, tiling_.full_width, max_tiles, block),
            Scratch(1, tiling_.tile_size() * element_size_), TileCursor(tiling_, tile)};
  }

  const std::byte* reduce_tiles(Reducer& reducer, std::int64_t count, const std::stop_token& stop) const {
    for (std::int64_t tile = 0; tile < count && !stop.stop_requested(); ++tile) {
      const std::int64_t size = reducer.cursor.size();
      const std::int64_t width = tiling_.width(size);
      const std::byte* row = fold(reducer.runner.evaluate(reducer.cursor), size, width, reducer.folded[0]);
      reducer.cursor.advance();
      if (count == 1) {
        return row;
      }
      reducer.total.add(row, width);
    }
    return reducer.total.take();
  }

  /// Reduces a tile's `size` values to `width`.
  const std::byte* fold(const std::byte* values, std::int64_t size, std::int64_t width,
                        std::byte* buffer) const {
    if (size == width) {
      return values;
    }
    const DTypeLoops& loops = loops_for(output_.dtype);
    if (tiling_.fold == Tiling::Fold::runs) {
      loops.fold (*body_.reduction)(values, buffer, width, size / width);
      return buffer;
    }
    const std::int64_t row_bytes = width * element_size_;
    for (std::int64_t rows = size / width; rows > 1; rows -= rows / 2) {
      const std::int64_t pairs = rows / 2;
      loops.map (*body_.reduction)(values, values + (rows - pairs) * row_bytes, nullptr, buffer,
                                   pairs * width);
      if (rows % 2 != 0 && values != buffer) {
        std::memcpy(buffer + pairs * row_bytes, values + pairs * row_bytes, row_bytes);
      }
      values = buffer;
    }
    return buffer;
  }

  void combine_parts(const Scratch& partials, std::int64_t parts) const {
    PairwiseTotal total(*body_.reduction, output_.dtype, tiling_.full_width, parts, 1);
    for (std::int64_t group = 0; group < tiling_.groups; ++group) {
      const TileCursor cursor(tiling_, group * tiling_.tiles_per_group);
      const std::int64_t width = tiling_.width(cursor.size());
      for (std::int64_t part = 0; part < parts; ++part) {
        total.add(partials[group * parts + part], width);
      }
      outputs_.write(output_.dtype, total.take(), output_at(cursor), width);
    }
  }

  const KernelBody& body_;
  const Array& output_;
  std::int64_t element_size_;
  Tiling tiling_;
  TileProgram program_;
  TileAccess outputs_;
  std::int64_t tile_cost_;
};

}  // namespace

void launch_tiles(const Kernel& kernel, std::span<const Array> inputs, const Array& output, ThreadPool& pool,
                  const std::stop_token& stop) {
  Launch(kernel, inputs, output).run(pool, stop);
}

}  // namespace ricci::core::cpu
