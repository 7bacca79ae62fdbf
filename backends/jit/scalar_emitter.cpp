#include "backends/jit/scalar_emitter.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "algebra/short_power.hpp"
#include "backends/jit/operations.hpp"

namespace ricci::core::jit {
namespace {

using Step = ScalarProgram::Step;
using Block = ScalarProgram::Block;
using Number = ScalarProgram::Number;
using Label = llvm::BasicBlock*;

/// A double of the compiled code's, for arithmetic that is written once for both tiers.
struct Real {
  Builder* builder;
  Ir value;

  // clang-format off
  friend Real operator-(Real x) { return {x.builder, x.builder->CreateFNeg(x.value)}; }
  friend Real operator+(Real x, Real y) { return {x.builder, x.builder->CreateFAdd(x.value, y.value)}; }
  friend Real operator-(Real x, Real y) { return {x.builder, x.builder->CreateFSub(x.value, y.value)}; }
  friend Real operator*(Real x, Real y) { return {x.builder, x.builder->CreateFMul(x.value, y.value)}; }
  friend Real operator/(Real x, Real y) { return {x.builder, x.builder->CreateFDiv(x.value, y.value)}; }
  // clang-format on

  friend Real sqrt(Real x) {
    return {x.builder, x.builder->CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x.value)};
  }
  friend Real fma(Real x, Real y, Real z) {
    return {x.builder, x.builder->CreateIntrinsic(x.value->getType(), llvm::Intrinsic::fma,
                                                  {x.value, y.value, z.value})};
  }
};

class ScalarEmitter {
 public:
  ScalarEmitter(llvm::Function& function, const ScalarProgram& program, LoopFinder loops)
      : function_(function),
        program_(program),
        builder_(new_label()),
        operations_(builder_, loops),
        computed_(program.numbers.size()) {}

  void emit(const Block& block) {
    for (const Step& step : block) {
      emit(step);
    }
  }

 private:
  void emit(const Step& step) {
    switch (step.kind) {
      case Step::Kind::map:
        return define(step, map(step));
      case Step::Kind::power:
        return define(step, power(step));
      case Step::Kind::host_call:
        return define(step, host_call(step));
      case Step::Kind::choice:
        return define(step, choice(step));
      case Step::Kind::branch:
        return branch(step, [](std::size_t /*way*/) {});
      case Step::Kind::give:
        builder_.CreateRet(read(step.operands[0]));
        return;
      case Step::Kind::give_up:
        return jump_to(program_.fallback);
    }
  }

  void define(const Step& step, Ir value) { computed_[step.result] = value; }

  /// An argument is loaded where it is used, which is no slower than saving it across calls.
  Ir read(ScalarProgram::Id id) {
    const Number& number = program_.numbers[id];
    if (number.kind == Number::Kind::computed) {
      return computed_[id];
    }
    if (number.kind == Number::Kind::argument) {
      Ir position = builder_.getInt64(number.bits);
      return operations_.load(number.dtype, operations_.element(number.dtype, function_.getArg(0), position));
    }
    llvm::Type* type = operations_.type(number.dtype);
    return builder_.CreateBitCast(builder_.getIntN(type->getScalarSizeInBits(), number.bits), type);
  }

  llvm::SmallVector<Ir> operands_of(const Step& step) {
    llvm::SmallVector<Ir> operands;
    for (const ScalarProgram::Id operand : step.operands) {
      operands.push_back(read(operand));
    }
    return operands;
  }

  Ir map(const Step& step) {
    const llvm::SmallVector<Ir> operands = operands_of(step);
    if (program_.reads_computed_sign(step)) {
      leave_unless(builder_.CreateFCmpORD(operands.back(), operands.back()), program_.on_sign_of_nan);
    }
    const DType operand = program_.numbers[step.operands.back()].dtype;
    const DType result = program_.numbers[step.result].dtype;
    if (step.function && !is_inlined(step.op, operand, result)) {
      return call(step.function, operands);
    }
    return operations_.map(step.op, operand, result, operands);
  }

  Ir call(RealFunction function, llvm::ArrayRef<Ir> operands) {
    void* address = function.unary != nullptr ? reinterpret_cast<void*>(function.unary)
                                              : reinterpret_cast<void*>(function.binary);
    return operations_.call(address, builder_.getDoubleTy(), operands);
  }

  Ir power(const Step& step) {
    const llvm::SmallVector<Ir> operands = operands_of(step);
    const auto exponent = std::bit_cast<double>(program_.numbers[step.operands[1]].bits);
    const auto constant = [&](double value) {
      return Real{&builder_, llvm::ConstantFP::get(builder_.getDoubleTy(), value)};
    };
    const auto [nearest, moved] = short_power::estimate(Real{&builder_, operands[0]}, exponent, constant);
    Ir bits = builder_.CreateBitCast(nearest.value, builder_.getInt64Ty());
    Ir field = builder_.CreateLShr(builder_.CreateShl(bits, 1), 53);
    Ir is_in_range = builder_.CreateICmpULT(
        builder_.CreateSub(field, builder_.getInt64(short_power::least_exponent_field)),
        builder_.getInt64(short_power::exponent_fields));
    Label unsure = new_label();
    Label done = new_label();
    expect(is_in_range, unsure);
    expect(builder_.CreateFCmpUEQ(moved.value, nearest.value), unsure);  // Neither can be NaN by now.
    Label sure = builder_.GetInsertBlock();
    builder_.CreateBr(done);

    builder_.SetInsertPoint(unsure);
    Ir exact = call({.binary = &::pow}, operands);
    builder_.CreateBr(done);

    builder_.SetInsertPoint(done);
    llvm::PHINode* result = builder_.CreatePHI(builder_.getDoubleTy(), 2);
    result->addIncoming(nearest.value, sure);
    result->addIncoming(exact, unsure);
    return result;
  }

  Ir host_call(const Step& step) {
    if (host_memory_ == nullptr) {
      llvm::BasicBlock& entry = function_.getEntryBlock();
      host_memory_ =
          Builder(&entry, entry.begin())
              .CreateAlloca(builder_.getDoubleTy(), builder_.getInt64(ScalarProgram::max_host_arguments + 1));
    }
    const auto cell = [&](std::size_t position) {
      return operations_.element(DType::float64, host_memory_, builder_.getInt64(position));
    };
    const std::size_t count = step.operands.size();
    for (std::size_t position = 0; position < count; ++position) {
      operations_.store(read(step.operands[position]), cell(position));
    }
    Ir succeeded =
        operations_.call(reinterpret_cast<void*>(program_.call_host), builder_.getInt8Ty(),
                         {pointer(step.host_function), cell(0), builder_.getInt64(count), cell(count)});
    leave_unless(builder_.CreateIsNotNull(succeeded), program_.fallback);
    return operations_.load(DType::float64, cell(count));
  }

  Ir choice(const Step& step) {
    Label done = new_label();
    llvm::PHINode* result = Builder(done).CreatePHI(operations_.type(program_.numbers[step.result].dtype), 2);
    branch(step, [&](std::size_t way) {
      result->addIncoming(read(step.operands[way + 1]), builder_.GetInsertBlock());
      builder_.CreateBr(done);
    });
    builder_.SetInsertPoint(done);
    return result;
  }

  void branch(const Step& step, llvm::function_ref<void(std::size_t)> end_way) {
    const std::array labels{new_label(), new_label()};
    builder_.CreateCondBr(read(step.operands[0]), labels[0], labels[1]);
    for (std::size_t way = 0; way < labels.size(); ++way) {
      builder_.SetInsertPoint(labels[way]);
      emit(step.ways[way]);
      end_way(way);
    }
  }

  /// Goes on where the condition holds, as it mostly does.
  void expect(Ir condition, Label otherwise) {
    Label next = new_label();
    builder_.CreateCondBr(condition, next, otherwise,
                          llvm::MDBuilder(function_.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(next);
  }

  void leave_unless(Ir condition, void* target) {
    Label leaving = new_label();
    expect(condition, leaving);
    const Builder::InsertPointGuard come_back(builder_);
    builder_.SetInsertPoint(leaving);
    jump_to(target);
  }

  void jump_to(void* target) {
    llvm::CallInst* call =
        builder_.CreateCall(function_.getFunctionType(), pointer(target),
                            {function_.getArg(0), function_.getArg(1), function_.getArg(2)});
    call->setTailCallKind(llvm::CallInst::TCK_MustTail);
    builder_.CreateRet(call);
  }

  Ir pointer(const void* address) {
    return builder_.CreateIntToPtr(builder_.getInt64(reinterpret_cast<std::uintptr_t>(address)),
                                   builder_.getPtrTy());
  }

  Label new_label() { return llvm::BasicBlock::Create(function_.getContext(), "", &function_); }

  llvm::Function& function_;
  const ScalarProgram& program_;
  Builder builder_;
  Operations operations_;
  std::vector<Ir> computed_;  // By Id.
  Ir host_memory_ = nullptr;  // For a host function's arguments, and then its result.
};

}  // namespace

llvm::Function* emit_scalar_program(llvm::Module& module, const ScalarProgram& program, LoopFinder loops) {
  llvm::Type* pointer = llvm::PointerType::getUnqual(module.getContext());
  auto* signature = llvm::FunctionType::get(llvm::Type::getDoubleTy(module.getContext()),
                                            {pointer, pointer, pointer}, false);
  auto* function = llvm::Function::Create(signature, llvm::Function::ExternalLinkage, "", module);
  ScalarEmitter(*function, program, loops).emit(program.body);
  return function;
}

}  // namespace ricci::core::jit
