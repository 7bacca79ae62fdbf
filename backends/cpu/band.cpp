#include "backends/cpu/band.hpp"

#include <deque>
#include <numeric>

#include "backends/cpu/launch.hpp"

namespace ricci::core::cpu {
namespace {

using Clock = std::chrono::steady_clock;

std::span<const Array> inputs_of(const Band::Stage& stage) {
  return {stage.inputs.data(), stage.inputs.size()};
}

std::int64_t element_size(const Array& array) {
  return static_cast<std::int64_t>(info(array.dtype).size);
}

double total_cost(const Launch& launch) {
  return static_cast<double>(launch.jobs()) * static_cast<double>(launch.job_cost());
}

double total_cost(const std::deque<Launch>& launches) {
  double total = 0;
  for (const Launch& launch : launches) {
    total += total_cost(launch);
  }
  return total;
}

std::int64_t capped(double cost) {
  constexpr double most = 1e12;
  return static_cast<std::int64_t>(std::clamp(cost, 1.0, most));
}

void share_time(const std::deque<Launch>& launches, Clock::duration time) {
  const double total = total_cost(launches);
  for (const Launch& launch : launches) {
    launch.spend(std::chrono::duration_cast<CodeCache::Duration>(time * (total_cost(launch) / total)));
  }
}

/// A band's rows in blocks: `steps` indices of the axis `cut`, at one index of each axis before it.
struct Blocking {
  explicit Blocking(const Band& band) : extents(band.stages.front().kernel.extents) {
    constexpr std::int64_t block_bytes = 32 << 10;
    std::int64_t bytes = 1;  // Of one index of `cut`, in the largest stage.
    for (const Band::Stage& stage : band.stages) {
      const Shape row(stage.kernel.extents.begin() + band.depth, stage.kernel.extents.end());
      bytes = std::max(bytes,
                       element_count(row) * static_cast<std::int64_t>(stage.kernel.body->widest_element()));
    }
    for (cut = band.depth - 1; cut > 0 && extents[cut] <= block_bytes / 2 / bytes; --cut) {
      bytes *= extents[cut];
    }
    steps = std::clamp<std::int64_t>(block_bytes / bytes, 1, extents[cut]);
    across = divide_up(extents[cut], steps);
    extents.resize(cut + 1);
    blocks = element_count(extents) / extents[cut] * across;
  }

  /// Of the block's first row.
  [[nodiscard]] Shape index_of(std::int64_t block) const {
    Shape index(cut + 1);
    index[cut] = block % across * steps;
    block /= across;
    for (std::size_t axis = cut; axis-- > 0;) {
      index[axis] = block % extents[axis];
      block /= extents[axis];
    }
    return index;
  }

  void narrow(Shape& shape, std::int64_t rows) const {
    std::fill_n(shape.begin(), cut, 1);
    shape[cut] = rows;
  }

  Shape extents;
  std::size_t cut = 0;
  std::int64_t steps = 0;
  std::int64_t across = 0;
  std::int64_t blocks = 0;
};

/// Every stage, launched for a block of that many steps.
struct BlockLaunches {
  BlockLaunches(const Band& band, const Blocking& blocking, std::int64_t steps, std::int64_t repeats,
                CodeCache& cache) {
    for (const Band::Stage& stage : band.stages) {
      Kernel& kernel = kernels.emplace_back(stage.kernel);
      blocking.narrow(kernel.extents, steps);
      const bool streams =
          &stage == &band.stages.back() && is_worth_streaming(inputs_of(stage), stage.output);
      launches.emplace_back(kernel, inputs_of(stage), stage.output.layout, cache,
                            Launch::Options{.wanted_jobs = 1, .repeats = repeats, .streams = streams});
    }
  }

  std::deque<Kernel> kernels;
  std::deque<Launch> launches;
};

/// One thread's state.
class BlockTask {
 public:
  BlockTask(const Band& band, const Blocking& blocking) : band_(band), blocking_(blocking) {
    for (const Band::Stage& stage : band.stages) {
      const Array& output = stage.output;
      const std::int64_t bytes = blocking.steps * output.layout.strides[blocking.cut] * element_size(output);
      kept_.emplace_back(output.storage ? 0 : 1, bytes);
    }
  }

  void run(const BlockLaunches& launches, std::vector<Launch::Task>& tasks, std::int64_t block,
           const std::stop_token& stop) {
    const Shape index = blocking_.index_of(block);
    for (std::size_t stage = 0; stage < band_.stages.size(); ++stage) {
      if (tasks.size() == stage) {
        tasks.emplace_back(launches.launches[stage]);
      }
      locate(stage, index);
      tasks[stage].run(origins_, 0, launches.launches[stage].jobs(), stop);
    }
  }

 private:
  static std::int64_t offset_of(const Shape& index, const Strides& strides) {
    return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
  }

  [[nodiscard]] std::byte* first_of(const Array& array, std::size_t source, const Shape& index) const {
    return array.storage ? array.data() + offset_of(index, array.layout.strides) * element_size(array)
                         : kept_[source][0] + array.layout.offset * element_size(array);
  }

  void locate(std::size_t number, const Shape& index) {
    const Band::Stage& stage = band_.stages[number];
    origins_.operands.clear();
    for (std::size_t input = 0; input < stage.inputs.size(); ++input) {
      origins_.operands.push_back({.first = first_of(stage.inputs[input], stage.sources[input], index)});
    }
    for (const Count& counter : stage.kernel.counters) {
      origins_.operands.push_back({.start = counter.start + offset_of(index, counter.steps)});
    }
    origins_.output = first_of(stage.output, number, index);
  }

  const Band& band_;
  const Blocking& blocking_;
  std::vector<Scratch> kept_;  // By stage: the block of an output that has no storage.
  Origins origins_;
};

void launch_by_rows(const Band& band, ThreadPool& pool, CodeCache& cache, const std::stop_token& stop) {
  const Blocking blocking(band);
  const BlockLaunches full(band, blocking, blocking.steps, blocking.blocks, cache);
  std::optional<BlockLaunches> last;
  if (const std::int64_t steps = blocking.extents.back() % blocking.steps; steps != 0) {
    last.emplace(band, blocking, steps, blocking.blocks / blocking.across, cache);
  }
  const Clock::time_point start = Clock::now();
  pool.for_ranges(blocking.blocks, capped(total_cost(full.launches)), stop,
                  [&](std::int64_t begin, std::int64_t end) {
                    BlockTask task(band, blocking);
                    std::vector<Launch::Task> full_tasks;
                    std::vector<Launch::Task> last_tasks;
                    full_tasks.reserve(band.stages.size());
                    for (std::int64_t block = begin; block < end && !stop.stop_requested(); ++block) {
                      const bool is_short = last && (block + 1) % blocking.across == 0;
                      task.run(is_short ? *last : full, is_short ? last_tasks : full_tasks, block, stop);
                    }
                  });
  share_time(full.launches, Clock::now() - start);
}

/// Each slice is the same fraction of every kernel's jobs, so they go through their inputs abreast.
void launch_abreast(const Band& band, ThreadPool& pool, CodeCache& cache, const std::stop_token& stop) {
  constexpr std::int64_t most_slices = 1024;
  std::deque<Launch> launches;
  std::vector<Origins> origins;
  std::int64_t slices = most_slices;
  for (const Band::Stage& stage : band.stages) {
    const Launch::Options options{.wanted_jobs = most_slices,
                                  .streams = is_worth_streaming(inputs_of(stage), stage.output)};
    launches.emplace_back(stage.kernel, inputs_of(stage), stage.output.layout, cache, options);
    origins.emplace_back(stage.kernel, inputs_of(stage), stage.output);
    slices = std::min(slices, launches.back().jobs());
  }
  const Clock::time_point start = Clock::now();
  const std::int64_t slice_cost = capped(total_cost(launches) / static_cast<double>(slices));
  pool.for_ranges(slices, slice_cost, stop, [&](std::int64_t begin, std::int64_t end) {
    std::vector<Launch::Task> tasks(launches.begin(), launches.end());
    for (std::int64_t slice = begin; slice < end && !stop.stop_requested(); ++slice) {
      for (std::size_t stage = 0; stage < tasks.size(); ++stage) {
        const std::int64_t jobs = launches[stage].jobs();
        const auto first_job = [&](std::int64_t of) {
          return jobs / slices * of + jobs % slices * of / slices;
        };
        tasks[stage].run(origins[stage], first_job(slice), first_job(slice + 1), stop);
      }
    }
  });
  for (std::size_t stage = 0; stage < launches.size(); ++stage) {
    launches[stage].finish(origins[stage].output);
  }
  share_time(launches, Clock::now() - start);
}

}  // namespace

void launch_band(const Band& band, ThreadPool& pool, CodeCache& cache, const std::stop_token& stop) {
  if (band.depth == 0) {
    launch_abreast(band, pool, cache, stop);
  } else {
    launch_by_rows(band, pool, cache, stop);
  }
}

}  // namespace ricci::core::cpu
