#include "backends/cpu/gather.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "algebra/pick_loops.hpp"
#include "algebra/scalar_ops.hpp"
#include "backends/cpu/loops.hpp"

namespace ricci::core::cpu {
namespace {

constexpr std::int64_t max_batch = 1024;
constexpr std::int64_t elements_between_polls = 16384;
constexpr std::int64_t cache_miss_cost = 16;

/// The elements that one tuple of indices picks along the innermost loop. Strides are in bytes.
struct Run {
  std::int64_t length = 1;
  std::int64_t indexed_stride = 0;
  std::int64_t listed_stride = 0;
};

/// Runs that lie evenly in the listed array, and where one index each says in the indexed one.
struct Batch {
  std::int64_t count = 0;
  Run run;
  std::byte* listed = nullptr;
  std::int64_t listed_stride = 0;
  std::byte* indexed = nullptr;
  const std::int64_t* indices = nullptr;
  std::int64_t extent = 0;
  std::int64_t indexed_stride = 0;

  [[nodiscard]] std::byte* listed_run(std::int64_t number) const { return listed + number * listed_stride; }
  [[nodiscard]] std::byte* indexed_run(std::int64_t number) const;
};

/// Without a branch, since signs may be as random as the indices.
constexpr std::int64_t from_start(std::int64_t index, std::int64_t extent) {
  return index + (index >> 63 & extent);
}

inline std::byte* Batch::indexed_run(std::int64_t number) const {
  return indexed + from_start(indices[number], extent) * indexed_stride;
}

/// Cuts a Gather or Scatter into batches. Long runs are cut into pieces, which share no element.
class Picks {
 public:
  Picks(const Array& indexed, std::span<const Array> indices, const Array& listed)
      : indexed_(indexed),
        indices_(indices),
        listed_(listed),
        element_size_(static_cast<std::int64_t>(info(indexed.dtype).size)),
        loops_(pick_loops(indexed.layout, indices, listed.layout)) {
    if (const Loop& inner = loops_.back(); indexed_stride(inner) != 0) {
      run_ = {inner.extent, indexed_stride(inner), listed_stride(inner)};
      loops_.pop_back();
    }
    if (loops_.empty()) {
      loops_.push_back({1, false, PerOperand(indices.size() + 2, 0)});
    }
  }

  [[nodiscard]] std::int64_t runs() const { return volume(span_of(loops_)); }
  [[nodiscard]] std::int64_t pieces() const { return divide_up(run_.length, elements_between_polls); }
  [[nodiscard]] std::int64_t piece_length() const { return std::min(run_.length, elements_between_polls); }

  /// Whether runs are adjacent elements in both arrays, and enough of them to repay a call.
  [[nodiscard]] bool has_rows() const {
    constexpr std::int64_t shortest_row = 8;
    return run_.length >= shortest_row && run_.indexed_stride == element_size_ &&
           run_.listed_stride == element_size_;
  }

  /// Calls `move` on the items from `begin` to `end` in order. They count every run of one piece, then of the
  /// next.
  void for_batches(std::int64_t begin, std::int64_t end, const std::stop_token& stop,
                   const std::function<void(const Batch&)>& move) const {
    const std::int64_t run_count = runs();
    const std::int64_t most = std::min(max_batch, elements_between_polls / piece_length());
    std::array<std::int64_t, max_batch> offsets;  // NOLINT(*-member-init): written before it is read
    Cursor cursor = cursor_at(begin % run_count);
    std::int64_t skipped = begin / run_count * elements_between_polls;
    while (begin < end && !stop.stop_requested()) {
      const std::int64_t count = std::min({most, end - begin, loops_.back().extent - cursor.steps.back()});
      Batch batch = batch_at(cursor.offsets, count, offsets.data());
      batch.run.length = std::min(run_.length - skipped, elements_between_polls);
      batch.indexed += skipped * run_.indexed_stride;
      batch.listed += skipped * run_.listed_stride;
      move(batch);
      begin += count;
      skipped += advance(cursor, count) ? elements_between_polls : 0;
    }
  }

 private:
  struct Cursor {
    Shape steps;         // Along each loop.
    PerOperand offsets;  // In elements.
  };

  [[nodiscard]] std::int64_t indexed_stride(const Loop& loop) const {
    return loop.strides[indices_.size()] * element_size_;
  }

  [[nodiscard]] std::int64_t listed_stride(const Loop& loop) const {
    return loop.strides.back() * element_size_;
  }

  void step(Cursor& cursor, std::size_t level, std::int64_t steps) const {
    cursor.steps[level] += steps;
    for (std::size_t operand = 0; operand < cursor.offsets.size(); ++operand) {
      cursor.offsets[operand] += steps * loops_[level].strides[operand];
    }
  }

  [[nodiscard]] Cursor cursor_at(std::int64_t run) const {
    Cursor cursor{Shape(loops_.size()), PerOperand(indices_.size() + 2)};
    for (std::size_t level = loops_.size(); level-- > 0; run /= loops_[level].extent) {
      step(cursor, level, run % loops_[level].extent);
    }
    return cursor;
  }

  /// True if that was the last run, and the cursor is at the first again.
  bool advance(Cursor& cursor, std::int64_t steps) const {
    for (std::size_t level = loops_.size(); level-- > 0; steps = 1) {
      if (cursor.steps[level] + steps < loops_[level].extent) {
        step(cursor, level, steps);
        return false;
      }
      step(cursor, level, -cursor.steps[level]);
    }
    return true;
  }

  /// One dense index array is read where it lies. Several that move are summed into `buffer`, as bytes.
  Batch batch_at(const PerOperand& offsets, std::int64_t count, std::int64_t* buffer) const {
    const Loop& inner = loops_.back();
    Batch batch{.count = count,
                .run = run_,
                .listed = listed_.data() + offsets.back() * element_size_,
                .listed_stride = listed_stride(inner),
                .indexed = indexed_.data() + offsets[indices_.size()] * element_size_};
    const auto add_to_buffer = [&](const auto& offset_of) {
      const Batch before = batch;
      for (std::int64_t number = 0; number < count; ++number) {
        const std::int64_t earlier =
            before.indices != nullptr ? before.indexed_run(number) - before.indexed : 0;
        buffer[number] = earlier + offset_of(number);
      }
      batch.indices = buffer;
      batch.extent = 0;
      batch.indexed_stride = 1;
    };
    for (std::size_t axis = 0; axis < indices_.size(); ++axis) {
      const std::int64_t* first = indices_[axis].elements<std::int64_t>() + offsets[axis];
      const std::int64_t spacing = inner.strides[axis];
      const std::int64_t extent = indexed_.shape()[axis];
      const std::int64_t stride = indexed_.layout.strides[axis] * element_size_;
      if (spacing == 0) {
        batch.indexed += from_start(*first, extent) * stride;
      } else if (spacing == 1 && batch.indices == nullptr) {
        batch.indices = first;
        batch.extent = extent;
        batch.indexed_stride = stride;
      } else {
        add_to_buffer(
            [=](std::int64_t number) { return from_start(first[number * spacing], extent) * stride; });
      }
    }
    if (const std::int64_t stride = indexed_stride(inner); stride != 0 || batch.indices == nullptr) {
      add_to_buffer([=](std::int64_t number) { return number * stride; });
    }
    return batch;
  }

  const Array& indexed_;
  std::span<const Array> indices_;
  const Array& listed_;
  std::int64_t element_size_;
  LoopNest loops_;  // Over the runs.
  Run run_;
};

using Mover = std::function<void(const Batch&)>;

/// Calls `visit(indexed element, listed element)` on each pair, in order.
template <class T, class Visit>
Mover each_element(Visit visit) {
  // The batch is a copy, so that no store can be thought to change it.
  return [visit](const Batch batch) {
    const auto pair = [&](std::byte* indexed, std::byte* listed) {
      visit(*reinterpret_cast<T*>(indexed), *reinterpret_cast<T*>(listed));
    };
    if (batch.run.length == 1) {
      for (std::int64_t number = 0; number < batch.count; ++number) {
        pair(batch.indexed_run(number), batch.listed_run(number));
      }
      return;
    }
    for (std::int64_t number = 0; number < batch.count; ++number) {
      std::byte* indexed = batch.indexed_run(number);
      std::byte* listed = batch.listed_run(number);
      for (std::int64_t step = 0; step < batch.run.length; ++step) {
        pair(indexed + step * batch.run.indexed_stride, listed + step * batch.run.listed_stride);
      }
    }
  };
}

/// Calls `visit(indexed row, listed row, length)` on each pair, in order.
template <class Visit>
Mover each_row(Visit visit) {
  return [visit](const Batch batch) {
    constexpr std::int64_t rows_ahead = 4;
    for (std::int64_t number = 0; number < batch.count; ++number) {
      __builtin_prefetch(batch.indexed_run(std::min(number + rows_ahead, batch.count - 1)));
      visit(batch.indexed_run(number), batch.listed_run(number), static_cast<std::size_t>(batch.run.length));
    }
  };
}

Mover reader(DType dtype, bool rows) {
  if (rows) {
    return each_row(
        [size = info(dtype).size](const std::byte* source, std::byte* output, std::size_t length) {
          std::memcpy(output, source, length * size);
        });
  }
  return visit_size(
      dtype, []<class T>(T) { return each_element<T>([](const T& source, T& output) { output = source; }); });
}

Mover writer(DType dtype, bool rows) {
  if (rows) {
    return each_row(
        [size = info(dtype).size](std::byte* target, const std::byte* values, std::size_t length) {
          std::memcpy(target, values, length * size);
        });
  }
  return visit_size(
      dtype, []<class T>(T) { return each_element<T>([](T& target, const T& value) { target = value; }); });
}

template <class T>
T sum_of(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(x) + static_cast<std::uint64_t>(y));
  } else {
    return x + y;
  }
}

Mover combiner(Op op, DType dtype, bool rows) {
  if (rows) {
    return each_row([loop = loops_for(dtype).map(op)](void* target, const void* values, std::size_t length) {
      loop(target, values, nullptr, target, length);
    });
  }
  return visit_dtype(dtype, [op]<class T>(T) -> Mover {
    if constexpr (!HalfElement<T>) {
      if (op == Op::add) {
        return each_element<T>([](T& target, T value) { target = sum_of(target, value); });
      }
    }
    if constexpr (std::is_arithmetic_v<T>) {
      if (op == Op::minimum) {
        return each_element<T>([](T& target, T value) { target = scalar::minimum(target, value); });
      }
      return each_element<T>([](T& target, T value) { target = scalar::maximum(target, value); });
    }
    throw std::logic_error("no scatter combines this dtype");
  });
}

}  // namespace

void gather_blocks(ArrayAlgebra& /*algebra*/, ThreadPool& pool, const Array& source,
                   std::span<const Array> indices, const Array& output, const std::stop_token& stop) {
  const Picks picks(source, indices, output);
  const Mover move = reader(source.dtype, picks.has_rows());
  pool.for_ranges(picks.pieces() * picks.runs(), picks.piece_length() + cache_miss_cost, stop,
                  [&](std::int64_t begin, std::int64_t end) { picks.for_batches(begin, end, stop, move); });
}

// Only pieces are shared among threads, so each element meets its values in their order.
void scatter_blocks(ArrayAlgebra& /*algebra*/, ThreadPool& pool, const Scatter& how, const Array& target,
                    std::span<const Array> indices, const Array& values, const std::stop_token& stop) {
  const Picks picks(target, indices, values);
  const Mover move = how.combine ? combiner(*how.combine, target.dtype, picks.has_rows())
                                 : writer(target.dtype, picks.has_rows());
  const std::int64_t runs = picks.runs();
  pool.for_ranges(
      picks.pieces(), runs * picks.piece_length(), stop,
      [&](std::int64_t begin, std::int64_t end) { picks.for_batches(begin * runs, end * runs, stop, move); });
}

}  // namespace ricci::core::cpu
