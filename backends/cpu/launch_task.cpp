#include <algorithm>
#include <cstring>

#include "backends/cpu/launch.hpp"
#include "backends/cpu/streaming.hpp"

namespace ricci::core::cpu {
namespace {

using Ending = PatchLoop::Ending;
using Fold = Tiling::Fold;

// A stop is seen between patches.
constexpr std::int64_t most_tiles_in_a_patch = 32;

// An accumulation goes down this many rows at once. More would be more streams than a prefetcher follows.
constexpr std::int64_t rows_in_a_patch = 8;

// The buffers of a task.
constexpr std::size_t computed = 0;
constexpr std::size_t folded = 1;

}  // namespace

Launch::Task::Task(const Launch& launch)
    : launch_(launch),
      cursor_(launch.tiling_),
      buffers_(2, launch.tiling_.tile_size() * launch.element_size_) {}

void Launch::Task::run(const Origins& origins, std::int64_t begin, std::int64_t end,
                       const std::stop_token& stop) {
  const Tiling& tiling = launch_.tiling_;
  origins_ = &origins;
  if (interpreter_) {
    interpreter_->forget();
  }
  if (patches_) {
    patches_->forget();
  }
  cursor_.seek(begin / launch_.parts_ * tiling.tiles_per_group + begin % launch_.parts_ * launch_.job_tiles_);
  if (tiling.tiles_per_group == 1 && (tiling.fold == Fold::none || tiling.fold == Fold::runs)) {
    write_tiles(end - begin, stop);
    return;
  }
  if (!total_) {
    total_.emplace(*launch_.body_.reduction, launch_.body_.dtype(), tiling.full_width, launch_.job_tiles_);
  }
  for (std::int64_t job = begin; job < end && !stop.stop_requested(); ++job) {
    reduce_job(job, stop);
  }
}

PatchProgram::Runner* Launch::Task::compiled(Ending ending) {
  const std::optional<PatchProgram>& program = launch_.patches_;
  if (!program || program->ending() != ending) {
    return nullptr;
  }
  if (!patches_ && program->is_compiled()) {
    patches_.emplace(*program);
  }
  return patches_ ? &*patches_ : nullptr;
}

std::int64_t Launch::Task::tiles_at_once(std::int64_t most) const {
  return launch_.patches_->spans_tiles() ? std::min(most, cursor_.stretch()) : 1;
}

/// Each tile gives outputs of its own.
void Launch::Task::write_tiles(std::int64_t count, const std::stop_token& stop) {
  while (count > 0 && !stop.stop_requested()) {
    std::int64_t tiles = write_patch(std::min(count, most_tiles_in_a_patch));
    if (tiles == 0) {
      write_tile();
      tiles = 1;
    }
    cursor_.advance(tiles);
    count -= tiles;
  }
  if (launch_.streams_) {
    finish_streaming();
  }
}

/// Has the compiled loop write straight to the output, if it can. Gives the number of tiles that are done.
std::int64_t Launch::Task::write_patch(std::int64_t most_tiles) {
  const Tiling& tiling = launch_.tiling_;
  const bool folds = tiling.fold == Fold::runs;
  PatchProgram::Runner* patches = compiled(folds ? Ending::fold : Ending::store);
  if (patches == nullptr || !launch_.outputs_.is_dense() || tiling.tile.front().reduced ||
      launch_.patches_->stores().streams != launch_.streams_) {
    return 0;
  }
  const std::int64_t tiles = launch_.outputs_adjoin_ ? tiles_at_once(most_tiles) : 1;
  const std::int64_t points = cursor_.points(tiles);
  std::byte* destination = launch_.output_at(origins_->output, cursor_);
  patches->run(*origins_, cursor_, points, destination);
  if (!launch_.patches_->stores().settles) {
    launch_.settle(destination, tiling.width(points));
  }
  return tiles;
}

void Launch::Task::write_tile() {
  const std::int64_t width = cursor_.width();
  std::byte* destination = launch_.output_at(origins_->output, cursor_);
  std::byte* place = launch_.outputs_.is_dense() && !launch_.streams_ ? destination : buffers_[folded];
  const std::byte* results = place;
  if (launch_.tiling_.fold == Fold::runs) {
    fold_runs(cursor_.size(), place);
  } else {
    results = values(cursor_.size(), place);
  }
  launch_.settle(place, width);  // Whatever needs it was computed, and so is there.
  if (launch_.streams_) {
    stream_copy(destination, results, width * launch_.element_size_);
  } else if (results != destination) {
    launch_.outputs_.write(launch_.body_.dtype(), results, destination, width);
  }
}

void Launch::Task::reduce_job(std::int64_t job, const std::stop_token& stop) {
  const Tiling& tiling = launch_.tiling_;
  std::byte* destination = launch_.output_at(origins_->output, cursor_);
  const std::int64_t width = cursor_.width();
  const std::int64_t before = job % launch_.parts_ * launch_.job_tiles_;
  for (std::int64_t left = std::min(launch_.job_tiles_, tiling.tiles_per_group - before); left > 0;
       left -= tiling.tiles_per_leaf) {
    if (stop.stop_requested()) {
      return;
    }
    reduce_leaf(std::min(left, tiling.tiles_per_leaf), total_->next());
    total_->add(width);
  }
  std::byte* results = total_->take();
  if (launch_.parts_ > 1) {
    std::memcpy(launch_.partials_[job], results, width * launch_.element_size_);
    return;
  }
  launch_.settle(results, width);
  launch_.outputs_.write(launch_.body_.dtype(), results, destination, width);
}

void Launch::Task::reduce_leaf(std::int64_t tiles, std::byte* row) {
  const Tiling& tiling = launch_.tiling_;
  if (tiling.fold == Fold::runs) {
    fold_runs(cursor_.size(), row);
    cursor_.advance();
    return;
  }
  for (std::int64_t done = 0; done < tiles;) {
    std::int64_t step = 1;
    if (PatchProgram::Runner* patches = compiled(Ending::accumulate)) {
      step = tiles_at_once(std::min(tiles - done, divide_up(rows_in_a_patch, tiling.reduced_points)));
      patches->run(*origins_, cursor_, cursor_.points(step), row, done == 0);
    } else {
      add_rows(row, done == 0);
    }
    cursor_.advance(step);
    done += step;
  }
}

/// At `destination` if they have to be computed, else wherever they lie.
const std::byte* Launch::Task::values(std::int64_t points, std::byte* destination) {
  if (PatchProgram::Runner* patches = compiled(Ending::store)) {
    patches->run(*origins_, cursor_, points, destination);
    return destination;
  }
  if (!interpreter_) {
    interpreter_.emplace(launch_.program_);
  }
  return interpreter_->evaluate(*origins_, cursor_, destination);
}

void Launch::Task::fold_runs(std::int64_t points, std::byte* out) {
  const Tiling& tiling = launch_.tiling_;
  const std::int64_t runs = tiling.width(points);

  // The end of a long run may be so short that the interpreter's order is not that of a wide patch.
  const bool is_stub = tiling.tile.front().reduced && launch_.loops_.folds_in_order(points);
  if (PatchProgram::Runner* patches = is_stub ? nullptr : compiled(Ending::fold)) {
    patches->run(*origins_, cursor_, points, out);
  } else {
    launch_.loops_.fold (*launch_.body_.reduction)(values(points, buffers_[computed]), out, runs,
                                                   points / runs);
  }
}

/// Combines the tile's rows into the total: in order for a chain, else first among themselves, by halves.
void Launch::Task::add_rows(std::byte* total, bool is_fresh) {
  const MapLoop combine = launch_.loops_.map(*launch_.body_.reduction);
  const std::int64_t width = cursor_.width();
  const std::int64_t row_bytes = width * launch_.element_size_;
  const std::byte* first = values(cursor_.size(), buffers_[computed]);
  std::int64_t rows = cursor_.size() / width;
  for (std::byte* halved = buffers_[computed]; launch_.tiling_.fold == Fold::halves && rows > 1;
       rows -= rows / 2) {
    const std::int64_t pairs = rows / 2;
    combine(first, first + (rows - pairs) * row_bytes, nullptr, halved, pairs * width);
    if (rows % 2 != 0 && first != halved) {
      std::memcpy(halved + pairs * row_bytes, first + pairs * row_bytes, row_bytes);
    }
    first = halved;
  }
  if (is_fresh) {
    std::memcpy(total, first, row_bytes);
  }
  for (std::int64_t row = is_fresh ? 1 : 0; row < rows; ++row) {
    combine(total, first + row * row_bytes, nullptr, total, width);
  }
}

}  // namespace ricci::core::cpu
