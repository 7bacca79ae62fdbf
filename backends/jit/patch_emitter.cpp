#include "backends/jit/patch_emitter.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "backends/jit/body_emitter.hpp"

namespace ricci::core::jit {
namespace {

using Ending = PatchLoop::Ending;
using Values = BodyEmitter::Values;

/// What a loop carries from turn to turn.
using Carried = std::vector<Ir>;

/// What decides how many points are computed at once.
struct Profile {
  explicit Profile(const std::vector<Instruction>& instructions) {
    std::vector<std::size_t> last_reader(instructions.size());
    for (std::size_t index = 0; index < instructions.size(); ++index) {
      const Instruction& instruction = instructions[index];
      widest = std::max(widest, static_cast<unsigned>(info(instruction.dtype).size));
      if (instruction.kind != Instruction::Kind::map) {
        continue;
      }
      const std::span sources(instruction.operands.data(), info(instruction.op).arity);
      calls = calls || !is_inlined(instruction.op, instructions[sources.back()].dtype, instruction.dtype);
      for (const std::size_t source : sources) {
        last_reader[source] = index;
      }
    }
    std::vector<unsigned> live(instructions.size());
    for (std::size_t index = 0; index < instructions.size(); ++index) {
      const bool is_scalar = instructions[index].kind == Instruction::Kind::scalar;
      for (std::size_t place = index; place < last_reader[index] && !is_scalar; ++place) {
        most_live = std::max(most_live, ++live[place]);
      }
    }
  }

  unsigned widest = 1;     ///< Of the elements, in bytes.
  unsigned most_live = 1;  ///< Vectors that wait for a reader at one time.
  bool calls = false;
};

class PatchEmitter {
 public:
  PatchEmitter(llvm::Function& function, const PatchLoop& loop, LoopFinder loops, unsigned vector_bytes)
      : loop_(loop),
        profile_(loop.instructions),
        dtype_(loop.instructions.back().dtype),
        lanes_(vector_bytes / profile_.widest),
        builder_(llvm::BasicBlock::Create(function.getContext(), "", &function)),
        operations_(builder_, loops),
        body_(builder_, operations_, loop, function.getArg(0), function.getArg(1)),
        rows_(function.getArg(2)),
        columns_(function.getArg(3)),
        out_(function.getArg(4)),
        is_fresh_(builder_.CreateIsNotNull(function.getArg(5))) {}

  void emit() {
    if (loop_.narrow_columns != 0) {
      emit_narrow();
    } else if (loop_.ending == Ending::accumulate) {
      emit_accumulation();
    } else {
      emit_wide();
    }
    builder_.CreateRetVoid();
  }

 private:
  /// Calls `turn(index, carried)` and adds `step` to `index`, while at least that much is left before `end`.
  template <class Turn>
  Carried repeat(Ir& index, Ir end, unsigned step, Carried carried, const Turn& turn) {
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* inside = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent());
    llvm::BasicBlock* after = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent());
    Ir last_start = builder_.CreateNSWSub(end, builder_.getInt64(step));
    builder_.CreateCondBr(builder_.CreateICmpSLE(index, last_start), inside, after);

    carried.push_back(index);
    builder_.SetInsertPoint(inside);
    const Carried current = merges(carried, before);
    Carried next = turn(current.back(), Carried(current.begin(), current.end() - 1));
    next.push_back(builder_.CreateNSWAdd(current.back(), builder_.getInt64(step)));
    llvm::BasicBlock* end_of_turn = builder_.GetInsertBlock();
    builder_.CreateCondBr(builder_.CreateICmpSLE(next.back(), last_start), inside, after);

    builder_.SetInsertPoint(after);
    Carried results = merges(carried, before);
    for (std::size_t place = 0; place < next.size(); ++place) {
      llvm::cast<llvm::PHINode>(current[place])->addIncoming(next[place], end_of_turn);
      llvm::cast<llvm::PHINode>(results[place])->addIncoming(next[place], end_of_turn);
    }
    index = results.back();
    results.pop_back();
    return results;
  }

  /// A loop that carries nothing.
  template <class Turn>
  void repeat(Ir& index, Ir end, unsigned step, const Turn& turn) {
    repeat(index, end, step, {}, [&](Ir current, const Carried& nothing) {
      turn(current);
      return nothing;
    });
  }

  Carried merges(const Carried& values, llvm::BasicBlock* from) {
    Carried merged;
    for (Ir value : values) {
      llvm::PHINode* phi = builder_.CreatePHI(value->getType(), 2);
      phi->addIncoming(value, from);
      merged.push_back(phi);
    }
    return merged;
  }

  Ir zero() { return builder_.getInt64(0); }
  Ir plus(Ir index, std::size_t more) { return builder_.CreateNSWAdd(index, builder_.getInt64(more)); }
  Ir output_at(Ir index) { return operations_.element(dtype_, out_, index); }
  Ir identity(unsigned lanes) { return operations_.identity(loop_.reduction, dtype_, lanes); }
  Ir combine(Ir total, Ir more) { return operations_.combine(loop_.reduction, dtype_, total, more); }

  /// Vectors for each value. Several hide the latency of a chain of operations, and share the cost of a call.
  [[nodiscard]] unsigned unrolling() const {
    constexpr std::size_t long_body = 96;
    constexpr unsigned free_registers = 14;
    if (profile_.calls) {
      return loop_.instructions.size() > long_body ? 4 : 8;
    }
    const unsigned most = loop_.instructions.size() > long_body ? 2 : 4;
    return std::clamp(std::bit_floor(free_registers / profile_.most_live), 2U, most);
  }

  void emit_narrow() {
    const unsigned columns = loop_.narrow_columns;
    const Values fixed = body_.extend({}, {.column = zero(), .columns = columns});
    const unsigned together = lanes_ * std::bit_floor(std::max(1U, unrolling() / columns));
    Ir next_row = zero();
    for (const unsigned rows : {together, 1U}) {
      repeat(next_row, rows_, rows, [&](Ir row) {
        Ir values = body_.result(fixed, {row, zero(), rows, columns});
        if (loop_.ending == Ending::store) {
          operations_.store(settled(values), output_at(builder_.CreateMul(row, builder_.getInt64(columns))));
        } else {
          operations_.store(fold_columns(values, rows, columns), output_at(row));
        }
      });
    }
  }

  Ir fold_columns(Ir values, unsigned rows, unsigned columns) {
    Ir total = nullptr;
    for (unsigned column = 0; column < columns; ++column) {
      Ir more = rows == 1
                    ? builder_.CreateExtractElement(values, column)
                    : builder_.CreateShuffleVector(values, llvm::createStrideMask(column, columns, rows));
      total = total == nullptr ? more : combine(total, more);
    }
    return total;
  }

  void emit_wide() {
    const Values fixed = body_.extend({}, {});
    Ir next_row = zero();
    repeat(next_row, rows_, 1, [&](Ir row) {
      const Values known = body_.extend(fixed, {.row = row});
      if (loop_.ending == Ending::store) {
        store_row(known, row);
      } else {
        operations_.store(fold_row(known, row), output_at(row));
      }
    });
  }

  void store_row(const Values& known, Ir row) {
    Ir first = output_at(builder_.CreateMul(row, columns_));
    Ir next_column = zero();
    const auto store_until = [&](Ir end, unsigned columns, bool streams) {
      repeat(next_column, end, columns, [&](Ir column) {
        Ir values = settled(body_.result(known, {row, column, 1, columns}));
        Ir address = operations_.element(dtype_, first, column);
        streams ? operations_.stream(values, address) : operations_.store(values, address);
      });
    };
    if (loop_.streams) {
      Ir bytes = builder_.CreateAnd(builder_.CreateNeg(builder_.CreatePtrToInt(first, columns_->getType())),
                                    cache_line - 1);
      Ir unaligned = builder_.CreateUDiv(bytes, builder_.getInt64(info(dtype_).size));
      store_until(builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, unaligned, columns_), 1, false);
    }
    store_until(columns_, unrolling() * lanes_, loop_.streams);
    store_until(columns_, lanes_, loop_.streams);
    store_until(columns_, 1, false);
  }

  Ir settled(Ir values) {
    if (!loop_.settles) {
      return values;
    }
    return builder_.CreateSelect(builder_.CreateFCmpUNO(values, values),
                                 llvm::ConstantFP::getQNaN(values->getType()), values);
  }

  /// Combines adjacent vectors of a row, from `column` on, into the totals.
  Carried add_to(Carried totals, const Values& known, Ir row, Ir column) {
    const unsigned lanes = lanes_of(totals.front());
    for (std::size_t way = 0; way < totals.size(); ++way) {
      totals[way] = combine(totals[way], body_.result(known, {row, plus(column, way * lanes), 1, lanes}));
    }
    return totals;
  }

  /// Starting each stage from the identity changes no result, and spares a copy of the body.
  Ir fold_row(const Values& known, Ir row) {
    const unsigned lanes = is_floating(dtype_) ? loop_.fold_lanes : lanes_;
    Ir next_column = zero();
    const auto add_while_possible = [&](const Carried& totals) {
      const auto step = static_cast<unsigned>(totals.size()) * lanes_of(totals.front());
      return repeat(next_column, columns_, step, totals,
                    [&](Ir column, const Carried& so_far) { return add_to(so_far, known, row, column); });
    };
    Carried totals = add_while_possible(Carried(fold_ways, identity(lanes)));
    while (totals.size() > 1) {
      for (std::size_t pair = 0; pair < totals.size() / 2; ++pair) {
        totals[pair] = combine(totals[2 * pair], totals[2 * pair + 1]);
      }
      totals.resize(totals.size() / 2);
    }
    return add_while_possible({fold_lanes(add_while_possible(totals).front())}).front();
  }

  /// Neighbours first.
  Ir fold_lanes(Ir vector) {
    const unsigned lanes = lanes_of(vector);
    for (unsigned gap = 1; gap < lanes; gap *= 2) {
      std::vector<int> neighbours;
      for (unsigned lane = 0; lane < lanes; ++lane) {
        neighbours.push_back(static_cast<int>(lane ^ gap));
      }
      vector = combine(vector, builder_.CreateShuffleVector(vector, neighbours));
    }
    return lanes == 1 ? vector : builder_.CreateExtractElement(vector, std::uint64_t{0});
  }

  /// A strip of totals stays in registers while all the rows go by.
  void emit_accumulation() {
    const Values fixed = body_.extend({}, {});
    Ir next_column = zero();
    const auto add_strips = [&](unsigned ways, unsigned lanes) {
      repeat(next_column, columns_, ways * lanes, [&](Ir column) {
        Carried totals;
        for (std::size_t way = 0; way < ways; ++way) {
          Ir so_far = operations_.load(dtype_, output_at(plus(column, way * lanes)), lanes);
          totals.push_back(builder_.CreateSelect(is_fresh_, identity(lanes), so_far));
        }
        Ir next_row = zero();
        totals = repeat(next_row, rows_, 1, totals, [&](Ir row, const Carried& so_far) {
          return add_to(so_far, body_.extend(fixed, {.row = row}), row, column);
        });
        for (std::size_t way = 0; way < ways; ++way) {
          operations_.store(totals[way], output_at(plus(column, way * lanes)));
        }
      });
    };
    add_strips(fold_ways, lanes_);
    add_strips(1, lanes_);
    add_strips(1, 1);
  }

  const PatchLoop& loop_;
  Profile profile_;
  DType dtype_;
  unsigned lanes_;  // Of a register of the widest elements.
  Builder builder_;
  Operations operations_;
  BodyEmitter body_;
  Ir rows_;
  Ir columns_;
  Ir out_;
  Ir is_fresh_;
};

}  // namespace

llvm::Function* emit_patch_loop(llvm::Module& module, const PatchLoop& loop, LoopFinder loops,
                                unsigned vector_bytes) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  llvm::Type* number = llvm::Type::getInt64Ty(context);
  auto* signature = llvm::FunctionType::get(llvm::Type::getVoidTy(context),
                                            {pointer, pointer, number, number, pointer, number}, false);
  auto* function = llvm::Function::Create(signature, llvm::Function::ExternalLinkage, "", module);
  PatchEmitter(*function, loop, loops, vector_bytes).emit();
  return function;
}

}  // namespace ricci::core::jit
