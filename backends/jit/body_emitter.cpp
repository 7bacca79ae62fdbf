#include "backends/jit/body_emitter.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace ricci::core::jit {
namespace {

using Kind = Instruction::Kind;
using Stride = PatchLoop::Stride;

/// The points of the block whose values differ.
Block distinct(Block block, Variance variance) {
  block.rows = variance.rows ? block.rows : 1;
  block.columns = variance.columns ? block.columns : 1;
  return block;
}

bool is_one(Ir stride) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(stride);
  return constant != nullptr && constant->isOne();
}

}  // namespace

BodyEmitter::BodyEmitter(Builder& builder, Operations& operations, const PatchLoop& loop, Ir operands,
                         Ir scalars)
    : builder_(builder), operations_(operations), loop_(loop), scalars_(scalars) {
  for (std::size_t index = 0; index < loop.operands.size(); ++index) {
    const auto field = [&](llvm::Type* type, std::size_t offset) -> Ir {
      const std::size_t bytes = index * sizeof(PatchOperand) + offset;
      return builder.CreateLoad(type, builder.CreateConstGEP1_64(builder.getInt8Ty(), operands, bytes));
    };
    const auto stride = [&](Stride kind, std::size_t offset) -> Ir {
      if (kind == Stride::other) {
        return field(builder.getInt64Ty(), offset);
      }
      return builder.getInt64(kind == Stride::packed ? loop.narrow_columns : unsigned{kind == Stride::unit});
    };
    operands_.push_back({field(builder.getPtrTy(), offsetof(PatchOperand, first)),
                         field(builder.getInt64Ty(), offsetof(PatchOperand, start)),
                         stride(loop.operands[index].row, offsetof(PatchOperand, row_stride)),
                         stride(loop.operands[index].column, offsetof(PatchOperand, column_stride))});
  }
  for (const Instruction& instruction : loop.instructions) {
    Variance variance;
    if (instruction.kind == Kind::map) {
      for (const std::size_t operand : std::span(instruction.operands.data(), info(instruction.op).arity)) {
        variance = {variance.rows || variances_[operand].rows,
                    variance.columns || variances_[operand].columns};
      }
    } else if (instruction.kind != Kind::scalar) {
      const PatchLoop::Operand& operand = loop.operands[instruction.operands[0]];
      variance = {operand.row != Stride::zero, operand.column != Stride::zero};
    }
    variances_.push_back(variance);
  }
}

BodyEmitter::Values BodyEmitter::extend(Values known, const Block& block) {
  known.resize(loop_.instructions.size());
  for (std::size_t index = 0; index < known.size(); ++index) {
    const Variance variance = variances_[index];
    const bool must_wait =
        (variance.rows && block.row == nullptr) || (variance.columns && block.column == nullptr);
    if (known[index] == nullptr && !must_wait) {
      known[index] = emit(index, known, block);
    }
  }
  return known;
}

Ir BodyEmitter::result(const Values& known, const Block& block) {
  return spread(extend(known, block).back(), variances_.back(), {true, true}, block);
}

Ir BodyEmitter::emit(std::size_t index, const Values& known, const Block& block) {
  const Instruction& instruction = loop_.instructions[index];
  const Variance variance = variances_[index];
  switch (instruction.kind) {
    case Kind::input:
      return read(instruction, variance, distinct(block, variance));
    case Kind::counter:
      return count(instruction, variance, distinct(block, variance));
    case Kind::scalar: {
      static_assert(std::is_standard_layout_v<Scalar>, "its element comes first");
      const std::size_t bytes = instruction.operands[0] * sizeof(Scalar);
      return operations_.load(instruction.dtype,
                              builder_.CreateConstGEP1_64(builder_.getInt8Ty(), scalars_, bytes));
    }
    case Kind::map:
      break;
  }
  const std::span sources(instruction.operands.data(), info(instruction.op).arity);
  std::vector<Ir> operands;
  for (const std::size_t source : sources) {
    operands.push_back(spread(known[source], variances_[source], variance, block));
  }
  return operations_.map(instruction.op, loop_.instructions[sources.back()].dtype, instruction.dtype,
                         operands);
}

Ir BodyEmitter::offset_of(const Operand& operand, Variance variance, const Block& block) {
  Ir zero = builder_.getInt64(0);
  return builder_.CreateAdd(
      variance.rows ? builder_.CreateMul(block.row, operand.row_stride) : zero,
      variance.columns ? builder_.CreateMul(block.column, operand.column_stride) : zero);
}

Ir BodyEmitter::read(const Instruction& input, Variance variance, const Block& block) {
  const Operand& operand = operands_[input.operands[0]];
  const DType dtype = input.dtype;
  Ir first = operations_.element(dtype, operand.first, offset_of(operand, variance, block));
  if (block.rows == 1) {
    return read_line(dtype, first, operand.column_stride, block.columns);
  }
  if (block.columns == 1) {
    return read_line(dtype, first, operand.row_stride, block.rows);
  }
  if (loop_.operands[input.operands[0]].row == Stride::packed) {
    return operations_.load(dtype, first, block.rows * block.columns);
  }
  std::vector<Ir> columns;
  for (unsigned column = 0; column < block.columns; ++column) {
    Ir offset = builder_.CreateMul(builder_.getInt64(column), operand.column_stride);
    columns.push_back(
        read_line(dtype, operations_.element(dtype, first, offset), operand.row_stride, block.rows));
  }
  return builder_.CreateShuffleVector(llvm::concatenateVectors(builder_, columns),
                                      llvm::createInterleaveMask(block.rows, block.columns));
}

Ir BodyEmitter::read_line(DType dtype, Ir address, Ir stride, unsigned count) {
  if (count == 1 || is_one(stride)) {
    return operations_.load(dtype, address, count);
  }
  // Bools are put together as bytes. Gather instructions are no quicker than this.
  const DType stored = dtype == DType::bool_ ? DType::uint8 : dtype;
  Ir line = llvm::PoisonValue::get(operations_.type(stored, count));
  for (unsigned lane = 0; lane < count; ++lane) {
    line = builder_.CreateInsertElement(line, operations_.load(stored, address), lane);
    address = operations_.element(stored, address, stride);
  }
  return dtype == DType::bool_ ? builder_.CreateIsNotNull(line) : line;
}

Ir BodyEmitter::count(const Instruction& counter, Variance variance, const Block& block) {
  const Operand& operand = operands_[counter.operands[0]];
  Ir first = builder_.CreateAdd(operand.start, offset_of(operand, variance, block));
  const unsigned lanes = block.rows * block.columns;
  if (lanes == 1) {
    return first;
  }
  std::vector<std::uint64_t> rows;
  std::vector<std::uint64_t> columns;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    rows.push_back(lane / block.columns);
    columns.push_back(lane % block.columns);
  }
  const auto scaled = [&](const std::vector<std::uint64_t>& steps, Ir stride) {
    return builder_.CreateMul(llvm::ConstantDataVector::get(builder_.getContext(), steps),
                              builder_.CreateVectorSplat(lanes, stride));
  };
  Ir offsets = builder_.CreateAdd(scaled(rows, operand.row_stride), scaled(columns, operand.column_stride));
  return builder_.CreateAdd(builder_.CreateVectorSplat(lanes, first), offsets);
}

Ir BodyEmitter::spread(Ir value, Variance from, Variance to, const Block& block) {
  const Block have = distinct(block, from);
  const Block want = distinct(block, to);
  const unsigned lanes = want.rows * want.columns;
  if (lanes_of(value) == lanes) {
    return value;
  }
  if (lanes_of(value) == 1) {
    return builder_.CreateVectorSplat(lanes, value);
  }
  std::vector<int> sources;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const unsigned row = lane / want.columns % have.rows;
    sources.push_back(static_cast<int>(row * have.columns + lane % want.columns % have.columns));
  }
  return builder_.CreateShuffleVector(value, sources);
}

}  // namespace ricci::core::jit
