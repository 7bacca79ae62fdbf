#pragma once

#include <span>

#include "algebra/loop_nest.hpp"

namespace ricci::core::cuda {

/// A kernel's structure as 8-byte words. The first is the number of the launch's first block.
using Words = boost::container::small_vector<std::int64_t, 64>;

inline std::int64_t word_of(const void* pointer) {
  return reinterpret_cast<std::intptr_t>(pointer);
}

/// All that a kernel's source depends on, beside its body. device/loops.cuh explains the fields.
struct KernelForm {
  enum class Lanes : std::uint8_t { strided, adjacent, uniform };

  bool wide = false;
  bool rows = false;
  bool ragged = false;
  std::uint8_t width = 1;
  std::uint8_t kept = 0;
  std::uint8_t reduced = 0;
  boost::container::small_vector<Lanes, 16> lanes;  ///< For each input, and then the output.
};

/// How a kernel's points are shared among threads. The order of a reduction follows from extents and strides
/// alone, never from addresses or the device, so runs repeat.
class Geometry {
 public:
  /// For a reduction, `output` is dense.
  Geometry(const Kernel& kernel, std::span<const Array> inputs, const Layout& output, std::int64_t wide_from);

  /// A reduction in several parts leaves that many partial outputs, one after another.
  [[nodiscard]] std::int64_t parts() const { return parts_; }
  [[nodiscard]] std::int64_t blocks() const { return kept_blocks_ * parts_; }
  [[nodiscard]] std::int64_t points_per_block() const;

  [[nodiscard]] KernelForm form(const std::byte* output) const;
  [[nodiscard]] Words arguments(const std::byte* output) const;

 private:
  void share_reduction();
  [[nodiscard]] KernelForm::Lanes lanes_of(std::size_t operand, const std::byte* data, DType dtype) const;
  [[nodiscard]] bool reaches(std::int64_t limit) const;

  const Kernel& kernel_;
  std::span<const Array> inputs_;
  std::int64_t output_size_;
  std::int64_t wide_from_;
  LoopNest loops_;  // Kept, then reduced. The innermost one's extent counts packs.
  std::size_t kept_ = 0;
  std::size_t innermost_ = 0;
  std::int64_t inner_extent_ = 1;
  std::int64_t width_ = 1;
  std::int64_t kept_count_ = 1;
  std::int64_t reduced_count_ = 1;
  std::int64_t helpers_ = 1;
  std::int64_t kept_blocks_ = 1;
  std::int64_t part_size_ = 1;
  std::int64_t parts_ = 1;
};

}  // namespace ricci::core::cuda
