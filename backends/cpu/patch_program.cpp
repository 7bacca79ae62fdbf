#include "backends/cpu/patch_program.hpp"

#include "backends/cpu/loops.hpp"

namespace ricci::core::cpu {
namespace {

using Ending = PatchLoop::Ending;
using Stride = PatchLoop::Stride;
using Loops = std::span<const Loop>;

constexpr std::int64_t widest_narrow = 8;

// The ends of a streamed row are stored as usual.
constexpr std::int64_t shortest_streamed = 256;

// A fused reduction has eight copies of the body. A longer one hardly notices a store and a load.
constexpr std::size_t most_reduced_maps = 12;

struct Census {
  explicit Census(const KernelBody& body) {
    for (std::size_t index = 0; index < body.instructions.size(); ++index) {
      const Instruction& instruction = body.instructions[index];
      has_complex = has_complex || is_complex(instruction.dtype);
      if (instruction.kind == Instruction::Kind::map) {
        const bool is_call = !is_inlined(instruction.op, body.operand_dtype(index), instruction.dtype);
        ++(is_call ? calls : inlined);
        cost_of_calls += is_call ? info(instruction.op).cost : 0;
      }
    }
  }

  [[nodiscard]] bool is_short() const { return calls == 0 && inlined <= most_reduced_maps; }

  std::size_t inlined = 0;
  std::size_t calls = 0;
  std::int64_t cost_of_calls = 0;
  bool has_complex = false;
};

/// The one stride with which the operand goes through the loops, if there is one.
std::optional<std::int64_t> even_stride(Loops loops, std::size_t operand) {
  for (std::size_t inner = 1; inner < loops.size(); ++inner) {
    if (loops[inner - 1].strides[operand] != loops[inner].strides[operand] * loops[inner].extent) {
      return std::nullopt;
    }
  }
  return loops.empty() ? 0 : loops.back().strides[operand];
}

/// Which loops are a patch's rows, and which its columns.
struct Geometry {
  [[nodiscard]] bool is_even(std::size_t operand) const {
    return even_stride(rows, operand) && even_stride(columns, operand);
  }

  [[nodiscard]] std::size_t uneven_operands() const {
    std::size_t count = 0;
    for (std::size_t operand = 0; operand + 1 < columns.front().strides.size(); ++operand) {
      count += is_even(operand) ? 0 : 1;
    }
    return count;
  }

  Loops rows;
  Loops columns;
  Ending ending = Ending::store;
  bool is_narrow = false;
};

Geometry cut_at(const Tiling& tiling, std::size_t first_column, Ending ending) {
  const Loops tile = span_of(tiling.tile);
  return {tile.first(first_column), tile.subspan(first_column), ending};
}

/// The cut that leaves least to gather. Rows of middling length would be mostly tails, so they are joined.
Geometry for_storing(const Tiling& tiling, const Census& census) {
  const std::int64_t shortest_wide = census.calls == 0 ? 16 : 128;
  Geometry best = cut_at(tiling, 0, Ending::store);
  for (std::size_t cut = 1; cut < tiling.tile.size(); ++cut) {
    Geometry other = cut_at(tiling, cut, Ending::store);
    const std::int64_t width = volume(other.columns);
    other.is_narrow = width <= widest_narrow;
    if ((other.is_narrow || width >= shortest_wide) && other.uneven_operands() < best.uneven_operands()) {
      best = other;
    }
  }
  return best;
}

std::optional<Geometry> for_runs(const Tiling& tiling, const Census& census, DType dtype) {
  const auto kept = std::ranges::count(tiling.tile, false, &Loop::reduced);
  Geometry geometry = cut_at(tiling, kept, Ending::fold);
  if (geometry.columns.front().extent == 1) {
    geometry.columns = geometry.columns.subspan(1);
  }
  const std::int64_t length = tiling.reduced_points;
  const bool is_in_order = !is_floating(dtype) || loops_for(dtype).folds_in_order(length);
  geometry.is_narrow = kept != 0 && length <= widest_narrow && is_in_order;
  return geometry.is_narrow || census.is_short() ? std::optional(geometry) : std::nullopt;
}

std::optional<Geometry> for_chains(const Tiling& tiling, const Census& census) {
  Geometry geometry =
      cut_at(tiling, std::ranges::count(tiling.tile, true, &Loop::reduced), Ending::accumulate);
  if (geometry.rows.empty()) {
    geometry.rows = span_of(tiling.outer).last(1);
  }
  return census.is_short() && geometry.uneven_operands() == 0 ? std::optional(geometry) : std::nullopt;
}

Geometry geometry_of(const Tiling& tiling, const Census& census, DType dtype) {
  std::optional<Geometry> reducing;
  if (tiling.fold == Tiling::Fold::runs) {
    reducing = for_runs(tiling, census, dtype);
  } else if (tiling.fold == Tiling::Fold::chain) {
    reducing = for_chains(tiling, census);
  }
  return reducing ? *reducing : for_storing(tiling, census);
}

PatchLoop::Operand kind_of(const PatchOperand& strides, std::int64_t narrow_columns) {
  const auto kind = [](std::int64_t stride) {
    const Stride moving = stride == 1 ? Stride::unit : Stride::other;
    return stride == 0 ? Stride::zero : moving;
  };
  const bool is_packed =
      narrow_columns != 0 && strides.column_stride == 1 && strides.row_stride == narrow_columns;
  return {is_packed ? Stride::packed : kind(strides.row_stride), kind(strides.column_stride)};
}

}  // namespace

std::optional<PatchProgram> PatchProgram::of(const Kernel& kernel, std::size_t input_count,
                                             const Tiling& tiling, Stores wanted, CodeCache& cache) {
  const KernelBody& body = *kernel.body;
  const Census census(body);
  const bool reduces = tiling.fold != Tiling::Fold::none;
  const bool only_moves = census.inlined + census.calls == 0 && !reduces;
  const bool only_calls = census.calls != 0 && census.inlined == 0;
  if (census.has_complex || only_moves || (only_calls && cache.mode() != Jit::always)) {
    return std::nullopt;
  }
  const Geometry geometry = geometry_of(tiling, census, body.dtype());
  const std::int64_t width = volume(geometry.columns);

  PatchProgram program;
  program.avoidable_share_ = 1 - static_cast<double>(census.cost_of_calls) / static_cast<double>(body.cost());
  program.scalars_ = kernel.scalars.data();
  program.buffer_bytes_ = tiling.tile_size() * body.widest_element();
  program.ending_ = geometry.ending;
  const bool has_fixed_width = !geometry.rows.empty() && geometry.ending != Ending::accumulate;
  program.columns_ = has_fixed_width ? width : 0;

  PatchLoop loop{.instructions = body.instructions, .ending = geometry.ending};
  loop.narrow_columns = static_cast<std::uint8_t>(geometry.is_narrow ? width : 0);
  if (geometry.ending != Ending::store) {
    loop.reduction = *body.reduction;
    loop.fold_lanes = loops_for(body.dtype()).fold_lanes;
  }
  if (!reduces && !is_half(body.dtype())) {
    loop.settles = wanted.settles;
    loop.streams = wanted.streams && width >= shortest_streamed;
    program.stores_ = {loop.settles, loop.streams};
  }
  for (Instruction& instruction : loop.instructions) {
    if (instruction.kind == Instruction::Kind::map || instruction.kind == Instruction::Kind::scalar) {
      continue;
    }
    Operand& operand = program.operands_.emplace_back(Operand{TileLoad(instruction, input_count, tiling)});
    if (const std::size_t index = operand.load.operand(); geometry.is_even(index)) {
      operand.strides = {.row_stride = *even_stride(geometry.rows, index),
                         .column_stride = *even_stride(geometry.columns, index)};
    } else {
      operand.buffer = program.buffer_count_++;
      operand.strides = {.row_stride = program.columns_, .column_stride = 1};
      instruction.kind = Instruction::Kind::input;
    }
    instruction.operands[0] = static_cast<std::uint16_t>(loop.operands.size());
    loop.operands.push_back(kind_of(operand.strides, loop.narrow_columns));
  }
  program.spans_tiles_ = program.buffer_count_ == 0;
  program.entry_ = cache.find(std::move(loop));
  return program;
}

PatchProgram::Runner::Runner(const PatchProgram& program)
    : program_(&program),
      scratch_(program.buffer_count_, program.buffer_bytes_),
      filled_(program.buffer_count_) {
  for (const Operand& operand : program.operands_) {
    operands_.push_back(operand.strides);
    operands_.back().first = operand.buffer ? scratch_[*operand.buffer] : nullptr;
  }
}

void PatchProgram::Runner::forget() {
  std::ranges::fill(filled_, TileLoad::Filled());
}

void PatchProgram::Runner::run(const Origins& origins, const TileCursor& cursor, std::int64_t points,
                               std::byte* out, bool is_fresh) {
  for (std::size_t index = 0; index < operands_.size(); ++index) {
    const auto& [load, buffer, strides] = program_->operands_[index];
    if (buffer) {
      load.fill(origins, cursor, points, scratch_[*buffer], filled_[*buffer]);
    } else if (load.is_counter()) {
      operands_[index].start = load.start(origins, cursor);
    } else {
      operands_[index].first = load.first(origins, cursor);
    }
  }
  std::int64_t columns = program_->ending_ == Ending::accumulate ? cursor.width() : program_->columns_;
  columns = columns == 0 ? points : columns;
  program_->entry_->function()(operands_.data(), program_->scalars_, points / columns, columns, out,
                               is_fresh ? 1 : 0);
}

}  // namespace ricci::core::cpu
