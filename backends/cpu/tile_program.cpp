#include "backends/cpu/tile_program.hpp"

#include <algorithm>

namespace ricci::core::cpu {

TileProgram::TileProgram(const Kernel& kernel, std::size_t input_count, const Tiling& tiling)
    : tiling_(&tiling), buffer_bytes_(tiling.tile_size() * kernel.body->widest_element()) {
  const std::vector<Instruction>& instructions = kernel.body->instructions;
  const auto count = static_cast<Register>(instructions.size());
  boost::container::small_vector<Register, 32> last_readers(count);
  for (Register index = 0; index < count; ++index) {
    const Instruction& instruction = instructions[index];
    registers_.push_back({instruction.dtype});
    if (instruction.kind == Instruction::Kind::map) {
      for (std::size_t operand = 0; operand < info(instruction.op).arity; ++operand) {
        last_readers[instruction.operands[operand]] = index;
      }
    }
  }
  for (Register index = 0; index < count; ++index) {
    const std::size_t argument = instructions[index].operands[0];
    switch (instructions[index].kind) {
      case Instruction::Kind::input:
      case Instruction::Kind::counter:
        add_load(index, TileLoad(instructions[index], input_count, tiling));
        break;
      case Instruction::Kind::scalar:
        registers_[index].uniform = true;
        registers_[index].scalar = &kernel.scalars[argument];
        break;
      case Instruction::Kind::map:
        add_map(*kernel.body, index, {last_readers.data(), last_readers.size()});
        break;
    }
  }
  result_ = full_tile_of(count - 1);
}

void TileProgram::add_load(Register target, TileLoad source) {
  const TileAccess& access = source.access();
  registers_[target].uniform = access.is_uniform();
  if (source.is_counter() || !(access.is_uniform() || access.is_dense())) {
    registers_[target].buffer = buffer_count_++;
  }
  loads_.push_back({target, std::move(source)});
}

void TileProgram::add_map(const KernelBody& body, Register target, std::span<const Register> last_readers) {
  const Instruction& map = body.instructions[target];
  const DType operand_dtype = body.operand_dtype(target);
  const DTypeLoops& loops = loops_for(operand_dtype);
  Call call{find_loop(map.op, operand_dtype, map.dtype), {}, target, false};
  const std::span operands(call.operands.data(), info(map.op).arity);
  std::copy_n(map.operands.begin(), operands.size(), operands.begin());

  const auto is_uniform = [&](Register source) { return registers_[source].uniform; };
  call.uniform = std::ranges::all_of(operands, is_uniform);
  if (!call.uniform && std::ranges::any_of(operands, is_uniform)) {
    if (const MapLoop mixed = loops.map(map.op, is_uniform(operands[0]) ? Uniform::first : Uniform::second)) {
      call.loop = mixed;
    } else {
      std::ranges::transform(operands, operands.begin(),
                             [&](Register source) { return full_tile_of(source); });
    }
  }

  // The result may overwrite an operand only element for element.
  const auto release = [&](bool overwritable) {
    for (const Register source : std::span(map.operands.data(), operands.size())) {
      RegisterInfo& held = registers_[source];
      const bool alike = held.dtype == map.dtype && held.uniform == call.uniform;
      if (held.reusable && last_readers[source] == target && alike == overwritable) {
        held.reusable = false;
        free_buffers_.push_back(*held.buffer);
      }
    }
  };
  release(true);
  registers_[target] = {
      .dtype = map.dtype, .uniform = call.uniform, .buffer = take_buffer(), .reusable = true};
  release(false);
  calls_.push_back(call);
}

TileProgram::Register TileProgram::full_tile_of(Register source) {
  if (!registers_[source].uniform) {
    return source;
  }
  if (!registers_[source].splat) {
    const auto splat = static_cast<Register>(registers_.size());
    const DType dtype = registers_[source].dtype;
    registers_.push_back({.dtype = dtype, .buffer = buffer_count_++});
    registers_[source].splat = splat;
    const Call call{loops_for(dtype).splat, {source}, splat, false};
    if (registers_[source].scalar != nullptr) {
      setup_.push_back(call);
    } else {
      calls_.push_back(call);
    }
  }
  return *registers_[source].splat;
}

TileProgram::Buffer TileProgram::take_buffer() {
  if (free_buffers_.empty()) {
    return buffer_count_++;
  }
  const Buffer buffer = free_buffers_.back();
  free_buffers_.pop_back();
  return buffer;
}

TileProgram::Runner::Runner(const TileProgram& program)
    : program_(&program),
      scratch_(program.buffer_count_, program.buffer_bytes_),
      filled_(program.loads_.size()) {
  for (const RegisterInfo& held : program.registers_) {
    // Registers that point at scalars and inputs are never the target of a call.
    auto* scalar = held.scalar != nullptr ? const_cast<std::byte*>(held.scalar->data()) : nullptr;
    registers_.push_back(held.buffer ? scratch_[*held.buffer] : scalar);
  }
  for (const Call& call : program.setup_) {
    call.loop(registers_[call.operands[0]], nullptr, nullptr, registers_[call.target],
              program.tiling_->tile_size());
  }
}

void TileProgram::Runner::forget() {
  std::ranges::fill(filled_, TileLoad::Filled());
}

void TileProgram::Runner::load(const Origins& origins, const TileCursor& cursor) {
  for (std::size_t index = 0; index < filled_.size(); ++index) {
    const auto& [target, source] = program_->loads_[index];
    if (const RegisterInfo& held = program_->registers_[target]; held.buffer) {
      source.fill(origins, cursor, held.uniform ? 1 : cursor.size(), registers_[target], filled_[index]);
    } else {
      registers_[target] = const_cast<std::byte*>(source.first(origins, cursor));
    }
  }
}

const std::byte* TileProgram::Runner::evaluate(const Origins& origins, const TileCursor& cursor,
                                               std::byte* destination) {
  const auto& calls = program_->calls_;
  const auto& loads = program_->loads_;
  // A plain gather needs no buffer on its way.
  if (calls.empty() && loads.size() == 1 && program_->registers_[loads[0].target].buffer) {
    TileLoad::Filled nothing;
    loads[0].source.fill(origins, cursor, cursor.size(), destination, nothing);
    return destination;
  }
  load(origins, cursor);
  if (!calls.empty()) {
    registers_[program_->result_] = destination;
  }
  const auto size = static_cast<std::size_t>(cursor.size());
  std::byte* const* registers = registers_.data();
  for (const Call& call : calls) {
    call.loop(registers[call.operands[0]], registers[call.operands[1]], registers[call.operands[2]],
              registers[call.target], call.uniform ? 1 : size);
  }
  return registers[program_->result_];
}

}  // namespace ricci::core::cpu
