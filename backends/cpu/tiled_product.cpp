#include "backends/cpu/tiled_product.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>

#include "backends/cpu/scratch.hpp"

namespace ricci::core::cpu {
namespace {

// Among a loop's strides.
constexpr std::size_t left = 0;
constexpr std::size_t right = 1;
constexpr std::size_t out = 2;

constexpr std::int64_t tile_rows = ProductTile::rows;
constexpr std::int64_t row_bytes = ProductTile::row_bytes;

// A block of the right operand is packed once and stays in a core's own cache, while strips of the left one
// go by.
constexpr std::int64_t most_depth = 256;
constexpr std::int64_t most_panels = 12;

// Of the left operand, which are copied together if their elements lie apart.
constexpr std::int64_t strip_rows = 8 * tile_rows;

// With fewer rows or columns in a block, packing takes a large share of its time.
constexpr std::int64_t fewest_block_rows = 4 * strip_rows;
constexpr std::int64_t fewest_panels = 4;

/// The size of the even parts, of at most `most`, that cover `extent`.
std::int64_t even_part(std::int64_t extent, std::int64_t most) {
  return divide_up(extent, divide_up(extent, most));
}

/// A matrix in memory. Strides are in bytes.
template <class Byte>
struct Grid {
  Byte* first;
  std::int64_t down;
  std::int64_t across;

  [[nodiscard]] Grid at(std::int64_t row, std::int64_t column) const {
    return {first + row * down + column * across, down, across};
  }
  [[nodiscard]] Grid<const std::byte> read_only() const { return {first, down, across}; }
};

using Source = Grid<const std::byte>;
using Target = Grid<std::byte>;

template <std::size_t size>
void copy_elements(Source from, Target to, std::int64_t rows, std::int64_t columns) {
  if (std::abs(from.down) < std::abs(from.across)) {
    std::swap(rows, columns);
    std::swap(from.down, from.across);
    std::swap(to.down, to.across);
  }
  for (std::int64_t row = 0; row < rows; ++row) {
#pragma GCC unroll 4
    for (std::int64_t column = 0; column < columns; ++column) {
      std::memcpy(to.at(row, column).first, from.at(row, column).first, size);
    }
  }
}

void copy(Source from, Target to, std::int64_t rows, std::int64_t columns, std::int64_t size) {
  switch (size) {
    case 1:
      return copy_elements<1>(from, to, rows, columns);
    case 4:
      return copy_elements<4>(from, to, rows, columns);
    default:
      return copy_elements<8>(from, to, rows, columns);
  }
}

/// Takes the longest loop that is wanted out of the nest.
template <class Wanted>
std::optional<Loop> take_longest(LoopNest& loops, const Wanted& is_wanted) {
  const auto length = [&](const Loop& loop) { return is_wanted(loop) ? loop.extent : 0; };
  const auto longest = std::ranges::max_element(loops, {}, length);
  if (longest == loops.end() || !is_wanted(*longest)) {
    return std::nullopt;
  }
  const Loop taken = *longest;
  loops.erase(longest);
  return taken;
}

}  // namespace

/// One thread's buffers.
class TiledProduct::Task {
 public:
  struct Block {
    std::int64_t batch = 0;
    std::int64_t first_row = 0;
    std::int64_t rows = 0;
    std::int64_t first_column = 0;
    std::int64_t columns = 0;
  };

  Task(const TiledProduct& product, std::int64_t panels)
      : product_(product),
        size_(product.element_size_),
        width_(product.panel_columns()),
        full_depth_(even_part(product.inner_.extent, most_depth)),
        panels_(panels, full_depth_ * row_bytes),
        strip_(strip_rows, full_depth_ * size_) {}

  void run(const Block& block, const std::stop_token& stop) {
    const TiledProduct& product = product_;
    const Source a = grid(product.left_, left, product.rows_, product.inner_, block.batch);
    const Source b = grid(product.right_, right, product.inner_, product.columns_, block.batch);
    const Target c = grid(product.output_, out, product.rows_, product.columns_, block.batch);
    for (std::int64_t step = 0; step < product.inner_.extent; step += full_depth_) {
      tile_.depth = std::min(full_depth_, product.inner_.extent - step);
      tile_.is_fresh = step == 0;
      pack(b.at(step, block.first_column), block.columns);
      for (std::int64_t done = 0; done < block.rows; done += strip_rows) {
        if (stop.stop_requested()) {
          return;
        }
        const std::int64_t row = block.first_row + done;
        multiply(a.at(row, step), c.at(row, block.first_column), std::min(strip_rows, block.rows - done),
                 block.columns);
      }
    }
  }

 private:
  template <class Byte>
  Grid<Byte> grid(Byte* first, std::size_t operand, const Loop& down, const Loop& across,
                  std::int64_t batch) const {
    for (auto loop = product_.batch_.rbegin(); loop != product_.batch_.rend(); ++loop) {
      first += batch % loop->extent * loop->strides[operand] * size_;
      batch /= loop->extent;
    }
    return {first, down.strides[operand] * size_, across.strides[operand] * size_};
  }

  /// A short last panel repeats its last column, as a short tile does its last row: so they make no new NaN.
  void pack(Source from, std::int64_t columns) {
    const std::int64_t whole = from.across == size_ ? columns / width_ : 0;
    for (std::int64_t step = 0; step < tile_.depth; ++step) {
      for (std::int64_t panel = 0; panel < whole; ++panel) {
        std::memcpy(panels_[panel] + step * row_bytes, from.at(step, 0).first + panel * row_bytes, row_bytes);
      }
    }
    for (std::int64_t column = whole * width_; column < columns; column += width_) {
      const Target panel{panels_[column / width_], row_bytes, size_};
      const std::int64_t count = std::min(width_, columns - column);
      copy(from.at(0, column), panel, tile_.depth, count, size_);
      copy({panel.at(0, count - 1).first, row_bytes, 0}, panel.at(0, count), tile_.depth, width_ - count,
           size_);
    }
  }

  void multiply(Source strip, Target results, std::int64_t rows, std::int64_t columns) {
    if (strip.across != size_) {
      const Target buffer{strip_[0], strip_[1] - strip_[0], size_};
      copy(strip, buffer, rows, tile_.depth, size_);
      strip = buffer.read_only();
    }
    for (std::int64_t row = 0; row < rows; row += tile_rows) {
      for (std::int64_t offset = 0; offset < tile_rows; ++offset) {
        tile_.left[offset] = strip.at(std::min(row + offset, rows - 1), 0).first;
      }
      for (std::int64_t column = 0, panel = 0; column < columns; column += width_, ++panel) {
        tile_.panel = panels_[panel];
        write_tile(results.at(row, column), std::min(tile_rows, rows - row),
                   std::min(width_, columns - column));
      }
    }
  }

  void write_tile(Target results, std::int64_t rows, std::int64_t columns) {
    const bool is_direct = rows == tile_rows && columns == width_ && results.across == size_;
    const Target place = is_direct ? results : Target{edge_.data(), row_bytes, size_};
    if (!is_direct && !tile_.is_fresh) {
      copy(results.read_only(), place, rows, columns, size_);
    }
    tile_.out = place.first;
    tile_.out_pitch = place.down;
    product_.tile_(tile_);
    if (!is_direct) {
      copy(place.read_only(), results, rows, columns, size_);
    }
  }

  const TiledProduct& product_;
  std::int64_t size_;
  std::int64_t width_;
  std::int64_t full_depth_;
  Scratch panels_;
  Scratch strip_;
  ProductTile tile_;
  alignas(row_bytes) std::array<std::byte, tile_rows * row_bytes> edge_{};
};

TiledProduct::TiledProduct(const Array& left, const Array& right, const Array& output, TileProduct tile)
    : left_(left.data()),
      right_(right.data()),
      output_(output.data()),
      element_size_(static_cast<std::int64_t>(info(output.dtype).size)),
      tile_(tile) {}

bool TiledProduct::fills_tiles() const {
  constexpr std::int64_t least_depth = 4;
  constexpr std::int64_t least_area = 1024;
  return tile_ != nullptr && rows_.extent >= tile_rows && 2 * columns_.extent > panel_columns() &&
         inner_.extent >= least_depth && rows_.extent * columns_.extent >= least_area;
}

std::optional<TiledProduct> TiledProduct::of(const Kernel& kernel, std::span<const Array> inputs,
                                             const Array& output) {
  const KernelBody& body = *kernel.body;
  const Instruction& last = body.instructions.back();
  if (!body.reduction || inputs.size() != 2 || body.instructions.size() != 3 ||
      last.kind != Instruction::Kind::map || inputs[0].dtype != last.dtype) {
    return std::nullopt;
  }
  TiledProduct product(inputs[0], inputs[1], output, find_tile_product(*body.reduction, last.op, last.dtype));
  LoopNest loops = loop_nest(kernel, inputs, output.layout);
  const auto along_only = [](std::size_t mover, std::size_t other) {
    return [=](const Loop& loop) {
      return !loop.reduced && loop.strides[mover] != 0 && loop.strides[other] == 0;
    };
  };
  const std::optional<Loop> inner = take_longest(loops, std::mem_fn(&Loop::reduced));
  const std::optional<Loop> rows = take_longest(loops, along_only(left, right));
  const std::optional<Loop> columns = take_longest(loops, along_only(right, left));
  if (!inner || !rows || !columns || std::ranges::any_of(loops, &Loop::reduced)) {
    return std::nullopt;
  }
  product.drops_nan_ = is_floating(last.dtype);
  product.batch_ = std::move(loops);
  product.rows_ = *rows;
  product.inner_ = *inner;
  product.columns_ = *columns;
  if (std::abs(rows->strides[out]) < std::abs(columns->strides[out])) {
    product.transpose();
  }
  return product.fills_tiles() ? std::optional(std::move(product)) : std::nullopt;
}

void TiledProduct::transpose() {
  std::swap(left_, right_);
  std::swap(rows_, columns_);
  for (Loop* loop : {&rows_, &inner_, &columns_}) {
    std::swap(loop->strides[left], loop->strides[right]);
  }
  for (Loop& loop : batch_) {
    std::swap(loop.strides[left], loop.strides[right]);
  }
}

bool TiledProduct::run(ThreadPool& pool, const std::stop_token& stop) const {
  constexpr std::int64_t lanes_in_an_addition = 4;
  const std::int64_t batches = volume(span_of(batch_));
  const std::int64_t all_panels = divide_up(columns_.extent, panel_columns());
  const std::int64_t strip_cost = strip_rows * panel_columns() * inner_.extent / lanes_in_an_addition;
  const std::int64_t all_strips = divide_up(rows_.extent, strip_rows);

  // Blocks are as large as leaves each thread a few.
  const std::int64_t threads = pool.threads_for(batches * all_panels * all_strips, strip_cost);
  const std::int64_t wanted = divide_up(threads == 1 ? 1 : 4 * threads, batches);
  const std::int64_t down = std::clamp(divide_up(wanted, divide_up(all_panels, most_panels)), std::int64_t{1},
                                       divide_up(rows_.extent, fewest_block_rows));
  const std::int64_t panels =
      even_part(all_panels, std::clamp(all_panels / divide_up(wanted, down), fewest_panels, most_panels));
  const std::int64_t rows = divide_up(divide_up(rows_.extent, down), tile_rows) * tile_rows;
  const std::int64_t columns = panels * panel_columns();
  const std::int64_t across = divide_up(columns_.extent, columns);
  const std::int64_t blocks = divide_up(rows_.extent, rows) * across;

  std::atomic<bool> met_nan = false;
  const std::int64_t cost = strip_cost * panels * divide_up(rows, strip_rows);
  pool.for_ranges(batches * blocks, cost, stop, [&](std::int64_t begin, std::int64_t end) {
    Task task(*this, panels);
    std::feclearexcept(FE_INVALID);
    for (std::int64_t job = begin; job < end && !met_nan && !stop.stop_requested(); ++job) {
      const std::int64_t row = job % blocks / across * rows;
      const std::int64_t column = job % across * columns;
      task.run({job / blocks, row, std::min(rows, rows_.extent - row), column,
                std::min(columns, columns_.extent - column)},
               stop);
      if (drops_nan_ && std::fetestexcept(FE_INVALID) != 0) {
        met_nan = true;
      }
    }
  });
  return !met_nan;
}

}  // namespace ricci::core::cpu
