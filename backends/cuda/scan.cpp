#include "backends/cuda/scan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "algebra/lines.hpp"
#include "backends/cuda/source.hpp"
#include "device_source.hpp"

namespace ricci::core::cuda {
namespace {

constexpr std::int64_t element_cost = 16;

/// What one level of a scan reads: the tensor's elements, or the totals of the level below.
struct Level {
  Level(DType tensor_dtype, Op scan_op, bool reads_totals)
      : dtype(tensor_dtype), op(scan_op), of_totals(reads_totals && is_scaled()) {}

  [[nodiscard]] bool is_scaled() const { return op == Op::multiply && is_inexact(dtype); }

  /// As `Total` in device/scan.cuh has.
  [[nodiscard]] std::int64_t total_bytes() const {
    return is_scaled() ? (is_complex(dtype) ? 32 : 16) : static_cast<std::int64_t>(info(dtype).size);
  }

  /// Odd, and so short that a block's segments fit its 48 KiB of shared memory.
  [[nodiscard]] std::int64_t segment_length() const {
    return std::min<std::int64_t>(160 / total_bytes(), 15) | 1;
  }

  DType dtype;
  Op op;
  bool of_totals;  ///< And they are of another type than the elements.
};

void scan_level(ArrayAlgebra& algebra, Stream& stream, const Level& level, const Lines& lines,
                const std::byte* source, std::byte* output, const std::stop_token& stop) {
  const std::int64_t segments = divide_up(lines.length, level.segment_length());
  const std::int64_t threads = segments * lines.count();
  const auto run_pass = [&](const std::byte* results, const std::byte* totals) {
    const IDriver::Function function = stream.function(
        fmt::format("scan {} {} {}", info(level.dtype).name, info(level.op).name, level.of_totals),
        [&] { return scan_source_for(level.dtype, level.op, level.of_totals); });
    Words words;
    words.assign({0, threads, lines.length, lines.inner, segments, word_of(source), word_of(results),
                  word_of(totals)});
    stream.launch(function, divide_up(threads, block_threads),
                  block_threads * level.segment_length() * element_cost, words, stop);
  };
  if (segments == 1) {
    return run_pass(output, nullptr);
  }
  const Array totals = algebra.allocate({DType::uint8, {threads, level.total_bytes()}});
  run_pass(nullptr, totals.data());
  scan_level(algebra, stream, {level.dtype, level.op, true}, Lines({lines.outer, segments, lines.inner}, 1),
             totals.data(), totals.data(), stop);
  run_pass(output, totals.data());
}

}  // namespace

std::string scan_source_for(DType dtype, Op op, bool of_totals) {
  const Level level(dtype, op, of_totals);
  const std::string_view name = info(dtype).name;
  const std::string_view scaled = is_complex(dtype) ? "Scaled<complex128>" : "Scaled<float64>";
  return fmt::format(
      "{}struct Combination {{\n  using Result = {};\n{}}};\n"
      "template <class Number>\nstruct Scaled;\n"
      "using Total = {};\nusing Element = {};\nconstexpr int segment_length = {};\n{}"
      "static_assert(sizeof(Total) == {});\n",
      element_source(), name, combination_source(op), level.is_scaled() ? scaled : name,
      level.of_totals ? "Total" : name, level.segment_length(), scan_source, level.total_bytes());
}

void scan_lines(ArrayAlgebra& algebra, Stream& stream, const Scan& how, const Array& source,
                const Array& output, const std::stop_token& stop) {
  const Array dense = algebra.dense(source, stop);
  scan_level(algebra, stream, {source.dtype, how.op, false}, Lines(source.shape(), how.axis), dense.data(),
             output.data(), stop);
}

}  // namespace ricci::core::cuda
