#pragma once

#include <span>

#include "backends/cpu/nan_rule.hpp"
#include "backends/cpu/pairwise_total.hpp"
#include "backends/cpu/patch_program.hpp"
#include "backends/cpu/thread_pool.hpp"
#include "backends/cpu/tile_program.hpp"

namespace ricci::core::cpu {

/// A kernel cut into jobs, which may run in any order and on any thread. How it is cut, and which tier runs
/// each tile, never changes a bit. It knows its operands' layouts; each Task is told where they lie.
class Launch {
 public:
  struct Options {
    /// A reduction with fewer groups is cut into about this many jobs. With 1, `finish` has nothing to do.
    std::int64_t wanted_jobs = 256;

    /// How many launches like it the kernel is a part of.
    std::int64_t repeats = 1;

    /// Whether the output should bypass the cache.
    bool streams = false;
  };

  /// The kernel must outlive it.
  Launch(const Kernel& kernel, std::span<const Array> inputs, const Layout& output, CodeCache& cache,
         const Options& options);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch() = default;

  [[nodiscard]] std::int64_t jobs() const { return tiling_.groups * parts_; }

  /// In additions, and capped: it only decides how work is shared.
  [[nodiscard]] std::int64_t job_cost() const;

  /// Once all jobs have run, combines the parts of a reduction.
  void finish(std::byte* output) const;

  /// Counts towards compiling the kernel.
  void spend(CodeCache::Duration time) const;

  /// One thread's state.
  class Task {
   public:
    explicit Task(const Launch& launch);

    /// Returns early if a stop is requested.
    void run(const Origins& origins, std::int64_t begin, std::int64_t end, const std::stop_token& stop);

   private:
    /// Null unless the kernel is compiled, with that ending.
    PatchProgram::Runner* compiled(PatchLoop::Ending ending);

    [[nodiscard]] std::int64_t tiles_at_once(std::int64_t most) const;
    void write_tiles(std::int64_t count, const std::stop_token& stop);
    std::int64_t write_patch(std::int64_t most_tiles);
    void write_tile();
    void reduce_job(std::int64_t job, const std::stop_token& stop);
    void reduce_leaf(std::int64_t tiles, std::byte* row);
    const std::byte* values(std::int64_t points, std::byte* destination);
    void fold_runs(std::int64_t points, std::byte* out);
    void add_rows(std::byte* total, bool is_fresh);

    const Launch& launch_;
    const Origins* origins_ = nullptr;
    TileCursor cursor_;
    Scratch buffers_;
    std::optional<TileProgram::Runner> interpreter_;
    std::optional<PatchProgram::Runner> patches_;
    std::optional<PairwiseTotal> total_;
  };

 private:
  [[nodiscard]] std::byte* output_at(std::byte* output, const TileCursor& cursor) const;
  void settle(std::byte* values, std::int64_t count) const;

  const KernelBody& body_;
  CodeCache& cache_;
  const DTypeLoops& loops_;
  std::int64_t element_size_;
  Tiling tiling_;
  NanRule nan_rule_;
  TileProgram program_;
  std::optional<PatchProgram> patches_;
  TileAccess outputs_;
  bool streams_;
  bool outputs_adjoin_;  // Those of the tiles of a stretch.
  std::int64_t job_tiles_;
  std::int64_t parts_;  // The jobs in a group.
  Scratch partials_;
};

/// Whether a kernel's output is too large to stay in the cache, and is not being read there already.
bool is_worth_streaming(std::span<const Array> inputs, const Array& output);

/// Runs a kernel on the pool's threads.
void launch_tiles(const Kernel& kernel, std::span<const Array> inputs, const Array& output, ThreadPool& pool,
                  CodeCache& cache, const std::stop_token& stop);

}  // namespace ricci::core::cpu
