#include "backends/cuda/sort.hpp"

#include <fmt/core.h>

#include "algebra/lines.hpp"
#include "backends/cuda/source.hpp"
#include "device_source.hpp"

namespace ricci::core::cuda {
namespace {

// Odd, so that the threads of a warp write to different banks of shared memory.
constexpr std::int64_t per_thread = 7;
constexpr std::int64_t tile = block_threads * per_thread;

// Of an element, in one of the merges of a tile. Sorting one takes about ten.
constexpr std::int64_t merge_cost = 32;

/// What a pass reads or writes. Either array may be without storage.
struct Stage {
  Array elements;
  Array positions;
  std::int64_t inner = 1;

  void append_to(Words& words) const {
    for (const Array* array : {&elements, &positions}) {
      words.push_back(array->storage ? word_of(array->data()) : 0);
    }
    words.push_back(inner);
  }
};

}  // namespace

std::string sort_source_for(DType dtype) {
  return fmt::format("{}using Element = {};\nconstexpr int per_thread = {};\n{}", element_source(),
                     info(dtype).name, per_thread, sort_source);
}

void sort_lines(ArrayAlgebra& algebra, Stream& stream, const Sort& how, const Array& source,
                const Array& output, const std::stop_token& stop) {
  const Lines lines(source.shape(), how.axis);
  const std::int64_t blocks = lines.length < tile ? divide_up(lines.count(), tile / lines.length)
                                                  : lines.count() * divide_up(lines.length, tile);
  Stage from{algebra.dense(source, stop), {}, lines.inner};
  const auto run_pass = [&](std::int64_t run, Stage to) {
    const IDriver::Function function = stream.function(fmt::format("sort {}", info(source.dtype).name),
                                                       [&] { return sort_source_for(source.dtype); });
    Words words;
    words.assign({0, lines.count(), lines.length, run});
    from.append_to(words);
    to.append_to(words);
    stream.launch(function, blocks, tile * merge_cost * (run == 0 ? 10 : 1), words, stop);
    from = std::move(to);
  };

  std::int64_t run = 0;
  for (std::int64_t merged = tile; merged < lines.length; merged *= 2) {
    run_pass(run, {algebra.allocate({source.dtype, source.shape()}),
                   how.positions ? algebra.allocate({DType::int64, source.shape()}) : Array()});
    run = merged;
  }
  run_pass(run, how.positions ? Stage{{}, output, lines.inner} : Stage{output, {}, lines.inner});
}

}  // namespace ricci::core::cuda
