#include "backends/cuda/picks.hpp"

#include <fmt/core.h>

#include "backends/cuda/source.hpp"
#include "device_source.hpp"

namespace ricci::core::cuda {
namespace {

/// As in device/picks.cuh.
enum class Pass : std::uint8_t { gather, clear_owners, find_owners, scatter };

// Each element may be a miss in every cache.
constexpr std::int64_t element_cost = 32;

void run_pass(Stream& stream, Pass pass, const Array& strided, std::span<const Array> indices,
              const Array& dense, const std::byte* owners, const std::stop_token& stop) {
  LoopNest loops = picked_block(strided.layout, indices.size());
  if (loops.empty()) {
    loops.push_back({1, false, {0}});
  }
  const bool moves_elements = pass == Pass::gather || pass == Pass::scatter;
  const std::int64_t block_size = moves_elements ? volume(span_of(loops)) : 1;
  const std::int64_t count = indices.front().size() * block_size;

  Words words;
  words.assign({0, static_cast<std::int64_t>(pass), count, block_size, word_of(strided.data()),
                word_of(dense.data()), word_of(owners)});
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    words.insert(words.end(),
                 {word_of(indices[axis].data()), strided.shape()[axis], strided.layout.strides[axis]});
  }
  for (const Loop& loop : loops) {
    words.insert(words.end(), {loop.extent, loop.strides.front()});
  }
  const IDriver::Function function =
      stream.function(fmt::format("picks {} {} {}", info(strided.dtype).name, indices.size(), loops.size()),
                      [&] { return picks_source_for(strided.dtype, indices.size(), loops.size()); });
  stream.launch(function, divide_up(count, block_threads), block_threads * element_cost, words, stop);
}

}  // namespace

std::string picks_source_for(DType dtype, std::size_t index_count, std::size_t loop_count) {
  return fmt::format("{}using Element = {};\nconstexpr int index_count = {}, loop_count = {};\n{}",
                     element_source(), info(dtype).name, index_count, loop_count, picks_source);
}

void gather_blocks(ArrayAlgebra& algebra, Stream& stream, const Array& source,
                   std::span<const Array> strided_indices, const Array& output, const std::stop_token& stop) {
  std::vector<Array> indices;
  for (const Array& index : strided_indices) {
    indices.push_back(algebra.dense(index, stop));
  }
  run_pass(stream, Pass::gather, source, indices, output, nullptr, stop);
}

// Threads run in no order, so of repeated indices the last is found first, and it alone writes.
void scatter_blocks(ArrayAlgebra& algebra, Stream& stream, const Scatter& /*how*/, const Array& target,
                    std::span<const Array> strided_indices, const Array& strided_values,
                    const std::stop_token& stop) {
  std::vector<Array> indices;
  for (const Array& index : strided_indices) {
    indices.push_back(algebra.dense(index, stop));
  }
  const Array values = algebra.dense(strided_values, stop);
  const Array owners =
      algebra.allocate({DType::int64, {target.shape().begin(), target.shape().begin() + indices.size()}});
  for (const Pass pass : {Pass::clear_owners, Pass::find_owners, Pass::scatter}) {
    run_pass(stream, pass, target, indices, values, owners.data(), {});
  }
}

}  // namespace ricci::core::cuda
