#pragma once

#include <optional>

#include "backends/cpu/loops.hpp"
#include "backends/cpu/scratch.hpp"
#include "backends/cpu/tile_load.hpp"

namespace ricci::core::cpu {

/// A kernel's body as calls of precompiled loops, one for each operation, on a tile at a time.
/// A register points at a tile of values, or at one value if it is the same across the tile.
class TileProgram {
 public:
  TileProgram(const Kernel& kernel, std::size_t input_count, const Tiling& tiling);

  /// One task's registers and buffers.
  class Runner {
   public:
    explicit Runner(const TileProgram& program);

    /// Its operands' elements may have changed.
    void forget();

    /// The body's values on the cursor's tile: at `destination` if they have to be computed, else wherever
    /// they lie. They stay valid until the next call.
    const std::byte* evaluate(const Origins& origins, const TileCursor& cursor, std::byte* destination);

   private:
    void load(const Origins& origins, const TileCursor& cursor);

    const TileProgram* program_;
    Scratch scratch_;
    boost::container::small_vector<std::byte*, 32> registers_;
    boost::container::small_vector<TileLoad::Filled, 8> filled_;
  };

 private:
  using Register = std::uint16_t;
  using Buffer = std::uint16_t;

  struct RegisterInfo {
    DType dtype;
    bool uniform = false;
    std::optional<Buffer> buffer;
    bool reusable = false;  // Whether its buffer is free once its last reader has run.
    const Scalar* scalar = nullptr;
    std::optional<Register> splat;
  };

  struct Load {
    Register target;
    TileLoad source;
  };

  struct Call {
    MapLoop loop;
    std::array<Register, max_arity> operands;
    Register target;
    bool uniform;
  };

  void add_load(Register target, TileLoad source);
  void add_map(const KernelBody& body, Register target, std::span<const Register> last_readers);
  Register full_tile_of(Register source);
  Buffer take_buffer();

  const Tiling* tiling_;
  std::size_t buffer_bytes_;
  boost::container::small_vector<RegisterInfo, 16> registers_;
  boost::container::small_vector<Load, 4> loads_;
  boost::container::small_vector<Call, 4> setup_;  // Run once for each task.
  boost::container::small_vector<Call, 16> calls_;
  boost::container::small_vector<Buffer, 8> free_buffers_;
  Buffer buffer_count_ = 0;
  Register result_ = 0;
};

}  // namespace ricci::core::cpu
