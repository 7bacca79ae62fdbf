#include "backends/cuda/picks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "algebra/pick_loops.hpp"
#include "backends/cuda/source.hpp"
#include "device_source.hpp"

namespace ricci::core::cuda {
namespace {

// As in device/picks.cuh.
enum class Pass : std::uint8_t {
  gather,
  store,
  clear_owners,
  find_owners,
  store_owned,
  list_keys,
  collect,
  fold,
  combine
};
constexpr std::int64_t fold_width = 32;

// Each element may be a miss in every cache.
constexpr std::int64_t element_cost = 32;

/// What the passes of a scatter leave for one another.
struct Workspace {
  std::int64_t span = 1;
  const std::byte* owners = nullptr;
  const std::byte* keys = nullptr;
  const std::byte* order = nullptr;
  const std::byte* partials = nullptr;
};

/// The passes of one kernel over the elements that a Gather or Scatter pairs.
class Picks {
 public:
  Picks(ArrayAlgebra& algebra, Stream& stream, std::optional<Op> combine, const Array& indexed,
        std::span<const Array> indices, const Array& listed, const std::stop_token& stop)
      : stream_(stream),
        stop_(stop),
        combine_(combine),
        indexed_(indexed),
        indices_(indices.begin(), indices.end()),
        listed_(listed),
        loops_(pick_loops(indexed.layout, indices, listed.layout)) {
    // A kernel's arguments take at most 4 KiB. Dense arrays need so few loops that they always fit.
    constexpr std::size_t most_loop_words = 384;
    if (loops_.size() * (indices.size() + 3) > most_loop_words) {
      for (Array& index : indices_) {
        index = algebra.dense(index, stop);
      }
      listed_ = algebra.dense(listed, stop);
      loops_ = pick_loops(indexed.layout, indices_, listed_.layout);
    }
  }

  [[nodiscard]] std::int64_t positions() const { return indices_.front().size(); }

  void run(Pass pass, const Workspace& workspace = {}) const {
    const std::int64_t block_size = listed_.size() / positions();
    const bool only_keys = pass == Pass::clear_owners || pass == Pass::find_owners || pass == Pass::list_keys;
    const std::int64_t threads_each = only_keys ? 1 : block_size;
    Words words;
    words.assign({0, static_cast<std::int64_t>(pass), positions(), block_size, threads_each, workspace.span,
                  word_of(indexed_.data()), word_of(listed_.data()), word_of(workspace.owners),
                  word_of(workspace.keys), word_of(workspace.order), word_of(workspace.partials)});
    for (std::size_t axis = 0; axis < indices_.size(); ++axis) {
      words.insert(words.end(),
                   {word_of(indices_[axis].data()), indexed_.shape()[axis], indexed_.layout.strides[axis]});
    }
    for (const Loop& loop : loops_) {
      words.push_back(loop.extent);
      words.insert(words.end(), loop.strides.begin(), loop.strides.end());
    }
    const std::string key = fmt::format("picks {} {} {} {}", info(indexed_.dtype).name, indices_.size(),
                                        loops_.size(), combine_ ? info(*combine_).name : "last");
    const IDriver::Function function = stream_.function(
        key, [&] { return picks_source_for(indexed_.dtype, indices_.size(), loops_.size(), combine_); });
    stream_.launch(function, divide_up(positions() * threads_each, block_threads),
                   block_threads * element_cost, words, stop_);
  }

 private:
  Stream& stream_;
  const std::stop_token& stop_;
  std::optional<Op> combine_;
  const Array& indexed_;
  std::vector<Array> indices_;
  Array listed_;
  LoopNest loops_;
};

/// Whether every position has the same block of values, so that it does not matter which is stored last.
bool is_uniform(const Array& values, std::size_t index_rank) {
  for (std::size_t axis = 0; axis < index_rank; ++axis) {
    if (values.shape()[axis] > 1 && values.layout.strides[axis] != 0) {
      return false;
    }
  }
  return true;
}

/// Of the positions with one key the last is found first, and it alone writes.
void store_by_owners(ArrayAlgebra& algebra, const Picks& picks, std::int64_t key_count) {
  const Array owners = algebra.allocate({DType::int64, {key_count}});
  for (const Pass pass : {Pass::clear_owners, Pass::find_owners, Pass::store_owned}) {
    picks.run(pass, {.owners = owners.data()});
  }
}

/// A stable sort brings the positions with one key together, and a tree of a fixed shape combines their
/// values. Only the last pass writes to the target, so running out of memory leaves it as it was.
void combine_by_sorting(ArrayAlgebra& algebra, const Picks& picks, const Array& values,
                        const std::stop_token& stop) {
  const TensorType list{DType::int64, {picks.positions()}};
  Array keys = algebra.allocate(list);
  picks.run(Pass::list_keys, {.keys = keys.data()});
  const Array order = algebra.apply(Sort{.positions = true}, list, {&keys, 1}, stop);
  keys = algebra.apply(Gather{}, list, std::array{keys, order}, stop);
  const Array partials = algebra.allocate({values.dtype, values.shape()});

  Workspace workspace{.keys = keys.data(), .order = order.data(), .partials = partials.data()};
  picks.run(Pass::collect, workspace);
  for (; workspace.span < picks.positions(); workspace.span *= fold_width) {
    picks.run(Pass::fold, workspace);
  }
  picks.run(Pass::combine, workspace);
}

}  // namespace

std::string picks_source_for(DType dtype, std::size_t index_count, std::size_t loop_count,
                             std::optional<Op> combine) {
  const std::string members =
      combine ? combination_source(*combine)
              : "  __device__ static Result combine(Result, Result later) { return later; }\n";
  return fmt::format(
      "{}using Element = {};\nconstexpr int index_count = {}, loop_count = {};\n"
      "struct Combination {{\n  using Result = Element;\n{}}};\n{}",
      element_source(), info(dtype).name, index_count, loop_count, members, picks_source);
}

void gather_blocks(ArrayAlgebra& algebra, Stream& stream, const Array& source, std::span<const Array> indices,
                   const Array& output, const std::stop_token& stop) {
  Picks(algebra, stream, std::nullopt, source, indices, output, stop).run(Pass::gather);
}

// Threads run in no order, so repeated indices are resolved before anything is written.
void scatter_blocks(ArrayAlgebra& algebra, Stream& stream, const Scatter& how, const Array& target,
                    std::span<const Array> indices, const Array& values, const std::stop_token& stop) {
  // A table of owners is quicker than a sort, but is not to take much more memory than the indices do.
  constexpr std::int64_t small_table = 1 << 16;
  constexpr std::int64_t keys_per_position = 8;
  const Picks picks(algebra, stream, how.combine, target, indices, values, stop);
  const std::int64_t key_count =
      element_count({target.shape().begin(), target.shape().begin() + indices.size()});
  if (!how.combine && is_uniform(values, indices.front().layout.rank())) {
    picks.run(Pass::store);
  } else if (!how.combine && key_count <= std::max(small_table, keys_per_position * picks.positions())) {
    store_by_owners(algebra, picks, key_count);
  } else {
    combine_by_sorting(algebra, picks, values, stop);
  }
}

}  // namespace ricci::core::cuda
