#pragma once

#include "backends/cpu/code_cache.hpp"
#include "backends/cpu/scratch.hpp"
#include "backends/cpu/tile_load.hpp"

namespace ricci::core::cpu {

/// A kernel's tiles as the patches of a compiled loop. An operand that is not evenly spaced along a patch's
/// rows and columns is first gathered into a buffer, as the interpreter would.
class PatchProgram {
 public:
  /// What is wanted of the stores of a kernel that reduces nothing.
  struct Stores {
    bool settles = false;
    bool streams = false;
  };

  /// Nothing if the kernel is left to the interpreter.
  static std::optional<PatchProgram> of(const Kernel& kernel, std::size_t input_count, const Tiling& tiling,
                                        Stores wanted, CodeCache& cache);

  [[nodiscard]] const std::shared_ptr<CodeCache::Entry>& entry() const { return entry_; }
  [[nodiscard]] bool is_compiled() const { return entry_->function() != nullptr; }

  /// Of the interpreter's time, that outside the loops which compiled code would call too.
  [[nodiscard]] double avoidable_share() const { return avoidable_share_; }

  /// `store` where the reduction, if any, is left to the caller.
  [[nodiscard]] PatchLoop::Ending ending() const { return ending_; }

  /// What the compiled loop does of that. The rest is left to the caller.
  [[nodiscard]] Stores stores() const { return stores_; }

  /// Whether a patch may be several tiles of the cursor's stretch.
  [[nodiscard]] bool spans_tiles() const { return spans_tiles_; }

  /// One task's operands and buffers.
  class Runner {
   public:
    explicit Runner(const PatchProgram& program);

    /// Its operands' elements may have changed.
    void forget();

    /// Runs the compiled loop on that many points, from the cursor's tile on.
    void run(const Origins& origins, const TileCursor& cursor, std::int64_t points, std::byte* out,
             bool is_fresh = true);

   private:
    const PatchProgram* program_;
    Scratch scratch_;
    boost::container::small_vector<PatchOperand, 8> operands_;
    boost::container::small_vector<TileLoad::Filled, 8> filled_;
  };

 private:
  struct Operand {
    TileLoad load;
    std::optional<std::size_t> buffer;
    PatchOperand strides;
  };

  PatchProgram() = default;

  std::shared_ptr<CodeCache::Entry> entry_;
  const Scalar* scalars_ = nullptr;
  double avoidable_share_ = 1;
  std::vector<Operand> operands_;
  std::size_t buffer_count_ = 0;
  std::size_t buffer_bytes_ = 0;
  std::int64_t columns_ = 0;  // Zero if there is one row, of any length.
  PatchLoop::Ending ending_ = PatchLoop::Ending::store;
  Stores stores_;
  bool spans_tiles_ = false;
};

}  // namespace ricci::core::cpu
