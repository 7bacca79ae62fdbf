#include "backends/cpu/gather.hpp"

#include "algebra/loop_nest.hpp"

namespace ricci::core::cpu {
namespace {

/// Pairs the elements that integer indices pick from a strided array with their places in a dense one.
class Picks {
 public:
  Picks(const Layout& layout, std::span<const Array> indices)
      : block_(picked_block(layout, indices.size())), block_size_(volume(span_of(block_))) {
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      axes_.push_back({indices[axis].elements<std::int64_t>(), layout.shape[axis], layout.strides[axis]});
    }
  }

  [[nodiscard]] std::int64_t block_size() const { return block_size_; }

  /// Calls `visit(dense position, strided offset)` for the block that the indices at `position` pick.
  template <class Visit>
  void visit_block(std::int64_t position, const Visit& visit) const {
    std::int64_t offset = 0;
    for (const IndexedAxis& axis : axes_) {
      const std::int64_t index = axis.indices[position];
      offset += (index < 0 ? index + axis.extent : index) * axis.stride;
    }
    if (block_.empty()) {
      visit(position, offset);
    } else {
      walk(0, position, offset, visit);
    }
  }

 private:
  struct IndexedAxis {
    const std::int64_t* indices;
    std::int64_t extent;
    std::int64_t stride;
  };

  template <class Visit>
  void walk(std::size_t level, std::int64_t position, std::int64_t offset, const Visit& visit) const {
    const std::int64_t extent = block_[level].extent;
    const std::int64_t stride = block_[level].strides[0];
    const bool innermost = level + 1 == block_.size();
    for (std::int64_t step = 0; step < extent; ++step) {
      if (innermost) {
        visit(position * extent + step, offset + step * stride);
      } else {
        walk(level + 1, position * extent + step, offset + step * stride, visit);
      }
    }
  }

  boost::container::small_vector<IndexedAxis, 2> axes_;
  LoopNest block_;
  std::int64_t block_size_;
};

}  // namespace

void gather_blocks(ArrayAlgebra& algebra, ThreadPool& pool, const Array& source,
                   std::span<const Array> strided_indices, const Array& output, const std::stop_token& stop) {
  std::vector<Array> indices;
  for (const Array& index : strided_indices) {
    indices.push_back(algebra.dense(index, stop));
  }
  constexpr std::int64_t cache_miss_cost = 16;
  const Picks picks(source.layout, indices);
  visit_size(source.dtype, [&]<class T>(T) {
    const T* from = source.elements<T>();
    T* to = output.elements<T>();
    const auto copy = [=](std::int64_t position, std::int64_t offset) { to[position] = from[offset]; };
    pool.for_ranges(indices[0].size(), picks.block_size() + cache_miss_cost, stop,
                    [&](std::int64_t begin, std::int64_t end) {
                      for (std::int64_t position = begin; position < end && !stop.stop_requested();
                           ++position) {
                        picks.visit_block(position, copy);
                      }
                    });
  });
}

void scatter_blocks(ArrayAlgebra& algebra, ThreadPool& /*pool*/, const Scatter& /*how*/, const Array& target,
                    std::span<const Array> strided_indices, const Array& strided_values,
                    const std::stop_token& stop) {
  std::vector<Array> indices;
  for (const Array& index : strided_indices) {
    indices.push_back(algebra.dense(index, stop));
  }
  const Array values = algebra.dense(strided_values, stop);
  const Picks picks(target.layout, indices);
  visit_size(target.dtype, [&]<class T>(T) {
    const T* from = values.elements<T>();
    T* to = target.elements<T>();
    const auto copy = [=](std::int64_t position, std::int64_t offset) { to[offset] = from[position]; };
    for (std::int64_t position = 0, count = indices[0].size(); position < count; ++position) {
      picks.visit_block(position, copy);
    }
  });
}

}  // namespace ricci::core::cpu
