#include "backends/cpu/scan.hpp"

#include <algorithm>
#include <stdexcept>

#include "algebra/error.hpp"
#include "algebra/lines.hpp"
#include "algebra/loop_nest.hpp"

namespace ricci::core::cpu {
namespace {

// A running sum is that of the earlier parts, plus that of its part's earlier blocks, plus that of its block
// so far. So errors grow slowly, parts run in parallel, and sums of non-negative terms still never decrease.
// Products are taken in order: after a zero, a block that overflowed by itself would give NaN.
constexpr std::int64_t block_length = 256;
constexpr std::int64_t part_length = 256 * block_length;

/// How many neighbouring lines are scanned together.
constexpr std::int64_t widest_strip = 256;

/// What elements are accumulated in.
template <class T>
using Total =
    std::conditional_t<ComplexElement<T>, std::complex<double>,
                       std::conditional_t<std::is_floating_point_v<T>, double,
                                          std::conditional_t<std::is_same_v<T, bool>, bool, std::uint64_t>>>;

template <Op op, class T>
T combine(T left, T right) {
  if constexpr (std::is_same_v<T, bool>) {
    return op == Op::add ? left || right : left && right;
  } else {
    return op == Op::add ? left + right : left * right;
  }
}

/// One part of some neighbouring lines.
template <class T>
struct Strip {
  const T* source;
  T* output;       ///< If null, the part's sums are stored in `sums` instead.
  Total<T>* sums;  ///< Else those of the earlier parts, if there are any.
  std::int64_t length;
  std::int64_t stride;
  std::int64_t width;
};

// With a `capacity` of 1, the totals stay in registers.
template <Op op, std::int64_t capacity, class T>
void scan_strip(const Strip<T> strip, const std::stop_token& stop) {
  const std::int64_t width = capacity == 1 ? 1 : strip.width;
  const auto nothing = static_cast<Total<T>>(-Total<T>{});  // Adding -0.0 changes no number.
  std::array<Total<T>, capacity> parts;
  std::array<Total<T>, capacity> blocks;
  std::array<Total<T>, capacity> running;
  for (std::int64_t line = 0; line < width; ++line) {
    parts[line] = strip.output != nullptr && strip.sums != nullptr ? strip.sums[line] : nothing;
    blocks[line] = running[line] = nothing;
  }
  for (std::int64_t start = 0; start < strip.length && !stop.stop_requested(); start += block_length) {
    const std::int64_t fresh = op == Op::add ? start : 0;
    for (std::int64_t at = start; at < std::min(start + block_length, strip.length); ++at) {
      for (std::int64_t line = 0; line < width; ++line) {
        const Total<T> element = strip.source[at * strip.stride + line];
        running[line] = at == fresh ? element : combine<op>(running[line], element);
        if (strip.output != nullptr) {
          strip.output[at * strip.stride + line] = static_cast<T>(
              op == Op::add ? combine<op>(parts[line], combine<op>(blocks[line], running[line]))
                            : running[line]);
        }
      }
    }
    for (std::int64_t line = 0; op == Op::add && line < width; ++line) {
      blocks[line] = combine<op>(blocks[line], running[line]);
    }
  }
  if (strip.output == nullptr) {
    std::copy_n(blocks.begin(), width, strip.sums);
  }
}

template <Op op, class T>
void scan_as(ArrayAlgebra& algebra, ThreadPool& pool, const Lines& lines, const T* source, T* output,
             const std::stop_token& stop) {
  const std::int64_t longest = op == Op::add ? std::min(part_length, lines.length) : lines.length;
  const std::int64_t parts = divide_up(lines.length, longest);
  const std::int64_t strips = divide_up(lines.inner, widest_strip);
  const std::int64_t strip_cost = 4 * longest * std::min(widest_strip, lines.inner);

  // Of shape (parts - 1, outer, inner): first each part's sums, and then those up to its end.
  const Array carried =
      parts > 1 ? algebra.allocate({dtype_of<Total<T>>(), {parts - 1, lines.count()}}) : Array();
  Total<T>* sums = parts > 1 ? carried.elements<Total<T>>() : nullptr;

  const auto scan_parts = [&](std::int64_t count, bool writes) {
    pool.for_ranges(
        count * strips * lines.outer, strip_cost, stop, [&](std::int64_t begin, std::int64_t end) {
          for (std::int64_t task = begin; task < end && !stop.stop_requested(); ++task) {
            const std::int64_t outer = count * strips == 1 ? task : task / (count * strips);
            const std::int64_t within = task - outer * count * strips;
            const std::int64_t part = within == 0 ? 0 : within / strips;
            const std::int64_t inner = (within - part * strips) * widest_strip;
            const std::int64_t offset = (outer * lines.length + part * longest) * lines.inner + inner;
            const std::int64_t row = writes ? part - 1 : part;
            const Strip<T> strip{
                .source = source + offset,
                .output = writes ? output + offset : nullptr,
                .sums = row < 0 ? nullptr : sums + row * lines.count() + outer * lines.inner + inner,
                .length = std::min(longest, lines.length - part * longest),
                .stride = lines.inner,
                .width = std::min(widest_strip, lines.inner - inner)};
            if (strip.width == 1) {
              scan_strip<op, 1>(strip, stop);
            } else {
              scan_strip<op, widest_strip>(strip, stop);
            }
          }
        });
  };
  scan_parts(parts - 1, false);
  for (std::int64_t at = lines.count(); at < (parts - 1) * lines.count(); ++at) {
    sums[at] = combine<op>(sums[at - lines.count()], sums[at]);
  }
  scan_parts(parts, true);
}

}  // namespace

void scan_lines(ArrayAlgebra& algebra, ThreadPool& pool, const Scan& how, const Array& source,
                const Array& output, const std::stop_token& stop) {
  const Lines lines(source.shape(), how.axis);
  const Array dense = algebra.dense(source, stop);
  const auto scan_elements = [&]<class T>(T) {
    const auto scan = how.op == Op::add ? scan_as<Op::add, T> : scan_as<Op::multiply, T>;
    scan(algebra, pool, lines, dense.elements<T>(), output.elements<T>(), stop);
  };
  visit_dtype(source.dtype, [&]<class T>(T element) {
    if constexpr (HalfElement<T>) {
      throw std::logic_error("halves are scanned as floats");
    } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      scan_elements(std::make_unsigned_t<T>());
    } else {
      scan_elements(element);
    }
  });
}

}  // namespace ricci::core::cpu
