#include "backends/cpu/launch.hpp"

#include <algorithm>
#include <cstring>

namespace ricci::core::cpu {
namespace {

// Half a dozen live tiles fit in a 32 KiB first-level cache.
constexpr std::int64_t tile_bytes = 4096;

constexpr std::int64_t fewest_tiles_in_a_job = 32;

// In additions. Finding the compiled form of a smaller kernel would cost what it saves.
constexpr double least_compiled_cost = 20'000;

// No CPU interprets more in a nanosecond, on a few threads.
constexpr double additions_per_nanosecond = 100;

/// A power of two of leaves, so that the parts make the tree that one job would.
std::int64_t tiles_in_a_job(const Tiling& tiling, std::int64_t wanted_jobs) {
  const std::int64_t tiles = tiling.tiles_per_group;
  const std::int64_t least =
      std::max(fewest_tiles_in_a_job, divide_up(tiles, divide_up(wanted_jobs, tiling.groups)));
  const auto leaves = std::bit_ceil(static_cast<std::uint64_t>(divide_up(least, tiling.tiles_per_leaf)));
  return std::min(tiles, static_cast<std::int64_t>(leaves) * tiling.tiles_per_leaf);
}

}  // namespace

Launch::Launch(const Kernel& kernel, std::span<const Array> inputs, const Layout& output, CodeCache& cache,
               const Options& options)
    : body_(*kernel.body),
      cache_(cache),
      loops_(loops_for(body_.dtype())),
      element_size_(static_cast<std::int64_t>(info(body_.dtype()).size)),
      tiling_(loop_nest(kernel, inputs, output),
              tile_bytes / static_cast<std::int64_t>(std::max(sizeof(float), body_.widest_element()))),
      nan_rule_(body_, tiling_.fold != Tiling::Fold::none),
      program_(kernel, inputs.size(), tiling_),
      outputs_(tiling_.tile, inputs.size() + kernel.counters.size(), true),
      streams_(options.streams && outputs_.is_dense() && tiling_.fold == Tiling::Fold::none),
      outputs_adjoin_(outputs_.is_dense() && tiling_.split + 1 == tiling_.outer.size() &&
                      tiling_.outer.back().strides.back() == tiling_.full_width),
      job_tiles_(tiles_in_a_job(tiling_, options.wanted_jobs)),
      parts_(divide_up(tiling_.tiles_per_group, job_tiles_)),
      partials_(parts_ > 1 ? jobs() : 0, tiling_.full_width * element_size_) {
  const double cost = static_cast<double>(element_count(kernel.extents)) * static_cast<double>(body_.cost()) *
                      static_cast<double>(options.repeats);
  const Jit mode = cache.mode();
  if (nan_rule_.is_observed || mode == Jit::off || (mode == Jit::automatic && cost < least_compiled_cost)) {
    return;
  }
  patches_ = PatchProgram::of(kernel, inputs.size(), tiling_, {nan_rule_.settles_output, streams_}, cache);

  // So that one long launch is compiled while it runs.
  constexpr double long_enough = 1e12;
  spend(
      CodeCache::Duration(static_cast<std::int64_t>(std::min(long_enough, cost / additions_per_nanosecond))));
}

std::int64_t Launch::job_cost() const {
  return tiling_.tile_size() * body_.cost() * std::min<std::int64_t>(job_tiles_, 1 << 20);
}

void Launch::spend(CodeCache::Duration time) const {
  if (patches_ && !patches_->is_compiled()) {
    cache_.spend(patches_->entry(),
                 std::chrono::duration_cast<CodeCache::Duration>(time * patches_->avoidable_share()));
  }
}

std::byte* Launch::output_at(std::byte* output, const TileCursor& cursor) const {
  return output + cursor.offsets().back() * element_size_;
}

void Launch::settle(std::byte* values, std::int64_t count) const {
  if (nan_rule_.settles_output) {
    loops_.settle(values, count);
  }
}

void Launch::finish(std::byte* output) const {
  if (parts_ == 1) {
    return;
  }
  PairwiseTotal total(*body_.reduction, body_.dtype(), tiling_.full_width, parts_);
  TileCursor cursor(tiling_);
  for (std::int64_t group = 0; group < tiling_.groups; ++group) {
    cursor.seek(group * tiling_.tiles_per_group);
    const std::int64_t width = cursor.width();
    for (std::int64_t part = 0; part < parts_; ++part) {
      std::memcpy(total.next(), partials_[group * parts_ + part], width * element_size_);
      total.add(width);
    }
    std::byte* results = total.take();
    settle(results, width);
    outputs_.write(body_.dtype(), results, output_at(output, cursor), width);
  }
}

bool is_worth_streaming(std::span<const Array> inputs, const Array& output) {
  constexpr std::size_t least_bytes = std::size_t{40} << 20;
  return output.bytes() >= least_bytes && std::ranges::count(inputs, output.storage, &Array::storage) == 0;
}

void launch_tiles(const Kernel& kernel, std::span<const Array> inputs, const Array& output, ThreadPool& pool,
                  CodeCache& cache, const std::stop_token& stop) {
  const Launch launch(kernel, inputs, output.layout, cache, {.streams = is_worth_streaming(inputs, output)});
  const Origins origins(kernel, inputs, output);
  const auto start = std::chrono::steady_clock::now();
  pool.for_ranges(launch.jobs(), launch.job_cost(), stop, [&](std::int64_t begin, std::int64_t end) {
    Launch::Task(launch).run(origins, begin, end, stop);
  });
  launch.finish(origins.output);
  launch.spend(std::chrono::steady_clock::now() - start);
}

}  // namespace ricci::core::cpu
