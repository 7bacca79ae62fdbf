#include "eval/plan/from_files.hpp"

#include "algebra/array_algebra.hpp"
#include "eval/environment.hpp"

namespace ricci::core {
namespace {

// Enough for all threads to share, and little enough to be still in the cache when the kernel reads it.
constexpr std::size_t most_block_bytes = std::size_t{4} << 20;

/// Of the elements that a layout reaches.
struct Reach {
  explicit Reach(const Layout& layout) : first(layout.offset) {
    for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
      const std::int64_t distance = (layout.shape[axis] - 1) * layout.strides[axis];
      first += std::min<std::int64_t>(distance, 0);
      count += std::abs(distance);
    }
  }

  std::int64_t first;
  std::int64_t count = 1;
};

void narrow(Layout& layout, std::size_t axis, std::int64_t start, std::int64_t count) {
  layout.offset += start * layout.strides[axis];
  layout.shape[axis] = count;
}

/// Part of a kernel.
struct Block {
  [[nodiscard]] Block part(std::size_t axis, std::int64_t start, std::int64_t count) const {
    Block less = *this;
    less.kernel.extents[axis] = count;
    for (Count& counter : less.kernel.counters) {
      counter.start += start * counter.steps[axis];
    }
    for (Array& input : less.inputs) {
      narrow(input.layout, axis, start, count);
    }
    if (!kernel.reduced[axis]) {
      narrow(less.output.layout, axis - (kernel.reduced << (max_rank - axis)).count(), start, count);
    }
    return less;
  }

  Kernel kernel;
  std::vector<Array> inputs;
  Array output;
};

class Reader {
 public:
  Reader(Context& context, std::span<const IElementFile* const> files)
      : algebra_(context.environment().algebra({})),
        stop_(context.stop()),
        files_(files),
        block_bytes_(std::min(most_block_bytes, context.budget()->room() / 4)) {}

  void run(Block block) {
    const std::optional<std::size_t> axis = axis_to_halve(block);
    if (!axis) {
      return read_and_run(std::move(block));
    }
    const std::int64_t half = block.kernel.extents[*axis] / 2;
    run(block.part(*axis, 0, half));
    Block second = block.part(*axis, half, block.kernel.extents[*axis] - half);
    if (!block.kernel.reduced[*axis]) {
      return run(std::move(second));
    }
    const DType dtype = block.output.dtype;
    second.output = algebra_.allocate({dtype, block.output.shape()});
    run(second);
    const Kernel combine{KernelBody::of(Map{*block.kernel.body->reduction}, dtype, {dtype, dtype}),
                         block.output.shape()};
    algebra_.run_into(combine, std::array{block.output, second.output}, block.output, stop_);
  }

 private:
  /// That which spans most of the files. Nothing if the block is small enough.
  [[nodiscard]] std::optional<std::size_t> axis_to_halve(const Block& block) const {
    Shape spans(block.kernel.extents.size());
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < files_.size(); ++index) {
      if (const Array& input = block.inputs[index]; files_[index] != nullptr) {
        bytes += Reach(input.layout).count * info(input.dtype).size;
        for (std::size_t axis = 0; axis < spans.size(); ++axis) {
          spans[axis] += (input.shape()[axis] - 1) * std::abs(input.layout.strides[axis]);
        }
      }
    }
    const auto longest = std::ranges::max_element(spans);
    const bool is_small = bytes <= block_bytes_ || longest == spans.end() || *longest == 0;
    return is_small ? std::nullopt : std::optional<std::size_t>(longest - spans.begin());
  }

  void read_and_run(Block block) {
    for (std::size_t index = 0; index < files_.size(); ++index) {
      if (Array& input = block.inputs[index]; files_[index] != nullptr) {
        const Reach reach(input.layout);
        const Array buffer = algebra_.allocate({input.dtype, {reach.count}});
        files_[index]->read(reach.first, buffer, stop_);
        input.storage = buffer.storage;
        input.layout.offset -= reach.first;
      }
    }
    algebra_.run_into(block.kernel, block.inputs, block.output, stop_);
  }

  ArrayAlgebra& algebra_;
  const std::stop_token& stop_;
  std::span<const IElementFile* const> files_;
  std::size_t block_bytes_;
};

}  // namespace

void read_whole(Context& context, GraphNode& node) {
  if (const IElementFile* file = file_of(node)) {
    context.expect_wait();
    Array whole = context.environment().algebra({}).allocate(node.type());
    file->read(0, whole, context.stop());
    node.finish(std::move(whole));
  }
}

void run_from_files(Context& context, const Kernel& kernel, std::span<const Array> inputs,
                    std::span<const IElementFile* const> files, const Array& output) {
  context.expect_wait();
  Reader(context, files).run({kernel, {inputs.begin(), inputs.end()}, output});
}

}  // namespace ricci::core
