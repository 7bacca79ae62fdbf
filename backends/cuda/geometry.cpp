#include "backends/cuda/geometry.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "backends/cuda/driver.hpp"

namespace ricci::core::cuda {
namespace {

constexpr std::int64_t pack_bytes = 16;
constexpr std::size_t scalar_words = 2;

// A loop shorter than this is packed only if no lane is left idle.
constexpr std::int64_t shortest_ragged = 64;

// Of packs for one thread of a reduction: enough to repay meeting the others, and few enough to be accurate.
constexpr std::int64_t least_steps = 8;
constexpr std::int64_t least_steps_in_a_part = 16;
constexpr std::int64_t most_steps = 256;

// A reduction with fewer blocks than fill a large GPU is cut into parts, for several such waves.
constexpr std::int64_t full_wave = 1024;
constexpr std::int64_t wanted_blocks = 8 * full_wave;

// Bounds the memory for partial results.
constexpr std::int64_t most_parted_blocks = std::int64_t{1} << 22;

// Threads along a row of columns: 1 KiB of each row.
constexpr std::int64_t usual_columns = 64;

std::int64_t power_of_two_up_to(std::int64_t count) {
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(count, 1))));
}

}  // namespace

Geometry::Geometry(const Kernel& kernel, std::span<const Array> inputs, const Layout& output,
                   std::int64_t wide_from)
    : kernel_(kernel), inputs_(inputs), output_size_(output.size()), wide_from_(wide_from) {
  LoopNest nest = loop_nest(kernel, inputs, output);
  const bool rows = nest.back().reduced;
  for (const bool reduced : {false, true}) {
    kept_ = loops_.size();
    std::ranges::copy_if(nest, std::back_inserter(loops_),
                         [&](const Loop& loop) { return loop.reduced == reduced; });
  }
  innermost_ = (rows ? loops_.size() : kept_) - 1;

  inner_extent_ = loops_[innermost_].extent;
  width_ = pack_bytes / static_cast<std::int64_t>(kernel.body->widest_element());
  if (inner_extent_ % width_ != 0 && inner_extent_ < shortest_ragged) {
    width_ = 1;
  }
  loops_[innermost_].extent = divide_up(inner_extent_, width_);
  kept_count_ = volume(span_of(loops_).first(kept_));
  reduced_count_ = volume(span_of(loops_).subspan(kept_));
  share_reduction();
}

void Geometry::share_reduction() {
  // With many outputs each thread gets a fair share; with few, more threads matter more.
  const bool many_outputs = kept_count_ * (reduced_count_ / least_steps + 1) >= full_wave * block_threads;
  const std::int64_t useful =
      power_of_two_up_to(many_outputs ? reduced_count_ / least_steps : reduced_count_);
  std::int64_t room = block_threads;
  if (innermost_ < kept_) {
    room /= std::min(usual_columns, power_of_two_up_to(2 * loops_[innermost_].extent - 1));
  }
  helpers_ = std::min(useful, room);
  kept_blocks_ = divide_up(kept_count_, block_threads / helpers_);

  const std::int64_t steps = divide_up(reduced_count_, helpers_);
  std::int64_t parts = std::min(divide_up(steps, most_steps), divide_up(most_parted_blocks, kept_blocks_));
  if (kept_blocks_ < full_wave) {
    parts = std::max(parts, std::min(divide_up(wanted_blocks, kept_blocks_), steps / least_steps_in_a_part));
  }
  part_size_ = divide_up(steps, parts) * helpers_;
  parts_ = divide_up(reduced_count_, part_size_);
}

std::int64_t Geometry::points_per_block() const {
  return block_threads / helpers_ * part_size_ * width_;
}

bool Geometry::reaches(std::int64_t limit) const {
  if (std::max({kept_count_ * width_, reduced_count_ * width_, blocks()}) >= limit) {
    return true;
  }
  for (std::size_t operand = 0; operand < loops_.front().strides.size(); ++operand) {
    double farthest = 0;  // A counter's steps can be anything.
    for (std::size_t index = 0; index < loops_.size(); ++index) {
      const std::int64_t extent = index == innermost_ ? inner_extent_ : loops_[index].extent;
      farthest += static_cast<double>(extent) * std::abs(static_cast<double>(loops_[index].strides[operand]));
    }
    if (farthest >= static_cast<double>(limit)) {
      return true;
    }
  }
  return false;
}

KernelForm::Lanes Geometry::lanes_of(std::size_t operand, const std::byte* data, DType dtype) const {
  const std::int64_t stride = loops_[innermost_].strides[operand];
  if (stride == 0 || width_ == 1) {
    return KernelForm::Lanes::uniform;
  }
  bool aligned = stride == 1 && word_of(data) % (width_ * static_cast<std::int64_t>(info(dtype).size)) == 0;
  for (std::size_t index = 0; index < loops_.size(); ++index) {
    aligned = aligned && (index == innermost_ || loops_[index].strides[operand] % width_ == 0);
  }
  return aligned ? KernelForm::Lanes::adjacent : KernelForm::Lanes::strided;
}

KernelForm Geometry::form(const std::byte* output) const {
  KernelForm form{.wide = reaches(wide_from_),
                  .rows = innermost_ >= kept_,
                  .ragged = inner_extent_ % width_ != 0,
                  .width = static_cast<std::uint8_t>(width_),
                  .kept = static_cast<std::uint8_t>(kept_),
                  .reduced = static_cast<std::uint8_t>(loops_.size() - kept_)};
  for (std::size_t input = 0; input < inputs_.size(); ++input) {
    form.lanes.push_back(lanes_of(input, inputs_[input].data(), inputs_[input].dtype));
  }
  const bool parts_are_aligned = form.rows || parts_ == 1 || output_size_ % width_ == 0;
  form.lanes.push_back(parts_are_aligned
                           ? lanes_of(loops_.front().strides.size() - 1, output, kernel_.body->dtype())
                           : KernelForm::Lanes::strided);
  return form;
}

Words Geometry::arguments(const std::byte* output) const {
  Words words;
  words.assign(
      {0, kept_count_, kept_blocks_, helpers_, reduced_count_, part_size_, output_size_, inner_extent_});
  for (const Loop& loop : loops_) {
    words.push_back(loop.extent);
    std::ranges::copy(loop.strides, std::back_inserter(words));
  }
  for (const Array& input : inputs_) {
    words.push_back(word_of(input.data()));
  }
  for (const Count& counter : kernel_.counters) {
    words.push_back(counter.start);
  }
  words.push_back(word_of(output));
  for (const Scalar& scalar : kernel_.scalars) {
    words.insert(words.end(), scalar_words, 0);
    scalar.write(&words[words.size() - scalar_words]);
  }
  words.insert(words.end(), scalar_words, 0);  // The array of scalars has one more, since it cannot be empty.
  return words;
}

}  // namespace ricci::core::cuda
