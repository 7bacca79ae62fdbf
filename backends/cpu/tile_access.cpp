#include "backends/cpu/tile_access.hpp"

#include <algorithm>
#include <cstring>

namespace ricci::core::cpu {
namespace {

// Rows shorter than this cost more to loop over than to list element by element.
constexpr std::int64_t shortest_row = 8;

}  // namespace

TileAccess::TileAccess(const LoopNest& tile, std::size_t operand, bool kept_only) {
  const auto add_rows = [&](std::int64_t extent, std::int64_t stride) {
    const std::size_t inner = std::max<std::size_t>(rows_.size(), 1);
    rows_.resize(inner * extent);
    for (std::size_t row = inner; row < rows_.size(); ++row) {
      rows_[row] = rows_[row - inner] + stride;
    }
  };
  for (auto loop = tile.rbegin(); loop != tile.rend(); ++loop) {
    const std::int64_t stride = loop->strides[operand];
    if (loop->extent == 1 || (kept_only && loop->reduced)) {
      continue;
    }
    if (rows_.empty() && (run_ == 1 || stride == stride_ * run_)) {
      stride_ = run_ == 1 ? stride : stride_;
      run_ *= loop->extent;
      continue;
    }
    if (rows_.empty() && run_ < shortest_row) {
      add_rows(std::exchange(run_, 1), stride_);
    }
    add_rows(loop->extent, stride);
  }
}

template <class Visit>
void TileAccess::for_each(std::int64_t count, Visit visit) const {
  const std::int64_t* rows = rows_.data();
  if (run_ == 1 && !rows_.empty()) {
    for (std::int64_t position = 0; position < count; ++position) {
      visit(position, rows[position]);
    }
    return;
  }
  const auto each_row = [&](auto stride) {
    const std::int64_t run = run_;
    for (std::int64_t start = 0, row = 0; start < count; start += run, ++row) {
      const std::int64_t offset = rows_.empty() ? 0 : rows[row];
      const std::int64_t length = std::min(run, count - start);
      for (std::int64_t step = 0; step < length; ++step) {
        visit(start + step, offset + step * stride);
      }
    }
  };
  // The usual strides are constants, so that their loops vectorise.
  if (stride_ == 1) {
    each_row(std::integral_constant<std::int64_t, 1>());
  } else if (stride_ == 0) {
    each_row(std::integral_constant<std::int64_t, 0>());
  } else {
    each_row(stride_);
  }
}

void TileAccess::read(DType dtype, const void* first, void* buffer, std::int64_t count) const {
  visit_size(dtype, [&]<class T>(T) {
    const auto* from = static_cast<const T*>(first);
    auto* to = static_cast<T*>(buffer);
    if (stride_ == 1 && run_ >= shortest_row) {
      for (std::int64_t start = 0, row = 0; start < count; start += run_, ++row) {
        std::copy_n(from + (rows_.empty() ? 0 : rows_[row]), std::min(run_, count - start), to + start);
      }
      return;
    }
    for_each(count, [=](std::int64_t position, std::int64_t offset) { to[position] = from[offset]; });
  });
}

void TileAccess::write(DType dtype, const void* buffer, void* first, std::int64_t count) const {
  visit_size(dtype, [&]<class T>(T) {
    const auto* from = static_cast<const T*>(buffer);
    auto* to = static_cast<T*>(first);
    if (is_dense()) {
      std::memmove(to, from, count * sizeof(T));
      return;
    }
    for_each(count, [=](std::int64_t position, std::int64_t offset) { to[offset] = from[position]; });
  });
}

void TileAccess::enumerate(std::int64_t first, void* buffer, std::int64_t count) const {
  auto* to = static_cast<std::int64_t*>(buffer);
  for_each(count, [=](std::int64_t position, std::int64_t offset) { to[position] = first + offset; });
}

}  // namespace ricci::core::cpu
