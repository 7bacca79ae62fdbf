#include "backends/jit/operations.hpp"

#include <stdexcept>

namespace ricci::core::jit {
namespace {

using llvm::Constant;
using llvm::ConstantFP;
using llvm::ConstantInt;
namespace intrinsic = llvm::Intrinsic;

bool is_signed(DType dtype) {
  return info(dtype).kind == DTypeKind::signed_integer;
}

Constant* number_like(Ir model, int value) {
  llvm::Type* type = model->getType();
  return type->isFPOrFPVectorTy() ? ConstantFP::get(type, value) : ConstantInt::getSigned(type, value);
}

llvm::Type* bits_type(llvm::Type* type) {
  return type->getWithNewType(llvm::Type::getIntNTy(type->getContext(), type->getScalarSizeInBits()));
}

llvm::Align alignment(llvm::Type* stored) {
  return llvm::Align(stored->getScalarSizeInBits() / 8);
}

}  // namespace

unsigned lanes_of(Ir value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector != nullptr ? vector->getNumElements() : 1;
}

llvm::Type* Operations::type(DType dtype, unsigned lanes) const {
  llvm::Type* one =
      builder_.getIntNTy(dtype == DType::bool_ ? 1 : 8 * static_cast<unsigned>(info(dtype).size));
  if (is_floating(dtype) && !is_half(dtype)) {
    one = dtype == DType::float32 ? builder_.getFloatTy() : builder_.getDoubleTy();
  }
  return lanes == 1 ? one : llvm::FixedVectorType::get(one, lanes);
}

llvm::Type* Operations::stored_type(llvm::Type* type) const {
  return type->isIntOrIntVectorTy(1) ? type->getWithNewType(builder_.getInt8Ty()) : type;
}

Ir Operations::load(DType dtype, Ir address, unsigned lanes) {
  llvm::Type* stored = stored_type(type(dtype, lanes));
  Ir value = builder_.CreateAlignedLoad(stored, address, alignment(stored));
  return dtype == DType::bool_ ? builder_.CreateIsNotNull(value) : value;
}

void Operations::store(Ir value, Ir address) {
  llvm::Type* stored = stored_type(value->getType());
  builder_.CreateAlignedStore(builder_.CreateZExt(value, stored), address, alignment(stored));
}

void Operations::stream(Ir value, Ir address) {
  llvm::Type* stored = stored_type(value->getType());
  const llvm::Align aligned(std::min(cache_line, lanes_of(value) * stored->getScalarSizeInBits() / 8));
  llvm::StoreInst* store = builder_.CreateAlignedStore(builder_.CreateZExt(value, stored), address, aligned);
  store->setMetadata(
      llvm::LLVMContext::MD_nontemporal,
      llvm::MDNode::get(builder_.getContext(), llvm::ConstantAsMetadata::get(builder_.getInt32(1))));
}

Ir Operations::element(DType dtype, Ir address, Ir index) {
  return builder_.CreateGEP(stored_type(type(dtype)), address, index);
}

Ir Operations::map(Op op, DType operand, DType result, std::span<const Ir> operands) {
  if (!is_inlined(op, operand, result)) {
    return call_loop(loops_(op, operand, result), result, operands);
  }
  if (op == Op::cast) {
    return cast(operands[0], operand, result);
  }
  if (op == Op::where) {
    return builder_.CreateSelect(operands[0], operands[1], operands[2]);
  }
  return operands.size() == 1 ? unary(op, operand, operands[0])
                              : binary(op, operand, operands[0], operands[1]);
}

Ir Operations::cast(Ir value, DType from, DType to) {
  llvm::Type* target = type(to, lanes_of(value));
  if (to == DType::bool_) {
    return compare(Op::not_equal, from, value, number_like(value, 0));
  }
  if (is_floating(from) && !is_floating(to)) {
    const auto saturating = is_signed(to) ? intrinsic::fptosi_sat : intrinsic::fptoui_sat;
    return builder_.CreateIntrinsic(target, saturating, {value});
  }
  return builder_.CreateCast(llvm::CastInst::getCastOpcode(value, is_signed(from), target, is_signed(to)),
                             value, target);
}

Ir Operations::unary(Op op, DType dtype, Ir x) {
  const auto apply = [&](intrinsic::ID function) { return builder_.CreateUnaryIntrinsic(function, x); };
  Ir zero = number_like(x, 0);
  switch (op) {
    case Op::negative:
      return is_floating(dtype) ? builder_.CreateFNeg(x) : builder_.CreateNeg(x);
    case Op::abs:
      if (is_floating(dtype)) {
        return apply(intrinsic::fabs);
      }
      return is_signed(dtype) ? builder_.CreateBinaryIntrinsic(intrinsic::abs, x, builder_.getFalse()) : x;
    case Op::sign: {
      Ir sign = builder_.CreateSelect(compare(Op::equal, dtype, x, zero), zero, x);
      sign = builder_.CreateSelect(compare(Op::less, dtype, x, zero), number_like(x, -1), sign);
      return builder_.CreateSelect(compare(Op::greater, dtype, x, zero), number_like(x, 1), sign);
    }
    case Op::sqrt:
      return apply(intrinsic::sqrt);
    case Op::floor:
      return apply(intrinsic::floor);
    case Op::ceil:
      return apply(intrinsic::ceil);
    case Op::trunc:
      return apply(intrinsic::trunc);
    case Op::rint:
      return apply(intrinsic::nearbyint);
    case Op::isnan:
      return builder_.CreateFCmpUNO(x, x);
    case Op::isinf:
      return builder_.CreateFCmpOEQ(apply(intrinsic::fabs), ConstantFP::getInfinity(x->getType()));
    case Op::isfinite:
      return builder_.CreateFCmpOLT(apply(intrinsic::fabs), ConstantFP::getInfinity(x->getType()));
    case Op::signbit:
      return builder_.CreateIsNeg(builder_.CreateBitCast(x, bits_type(x->getType())));
    case Op::invert:
      return builder_.CreateNot(x);
    default:
      throw std::logic_error("the JIT lacks a cheap operation");
  }
}

Ir Operations::binary(Op op, DType dtype, Ir x, Ir y) {
  const bool floating = is_floating(dtype);
  switch (op) {
    case Op::add:
      if (dtype == DType::bool_) {
        return builder_.CreateOr(x, y);
      }
      return floating ? builder_.CreateFAdd(x, y) : builder_.CreateAdd(x, y);
    case Op::subtract:
      return floating ? builder_.CreateFSub(x, y) : builder_.CreateSub(x, y);
    case Op::multiply:
      return floating ? builder_.CreateFMul(x, y) : builder_.CreateMul(x, y);
    case Op::divide:
      return builder_.CreateFDiv(x, y);
    case Op::minimum:
    case Op::maximum: {
      Ir chosen =
          builder_.CreateSelect(compare(op == Op::minimum ? Op::less : Op::greater, dtype, x, y), x, y);
      return floating ? builder_.CreateSelect(builder_.CreateFCmpUNO(x, x), x, chosen) : chosen;
    }
    case Op::copysign:
      return builder_.CreateBinaryIntrinsic(intrinsic::copysign, x, y);
    case Op::bitwise_and:
      return builder_.CreateAnd(x, y);
    case Op::bitwise_or:
      return builder_.CreateOr(x, y);
    case Op::bitwise_xor:
      return builder_.CreateXor(x, y);
    case Op::left_shift:
    case Op::right_shift:
      return shift(op, dtype, x, y);
    default:
      return compare(op, dtype, x, y);
  }
}

Ir Operations::compare(Op op, DType dtype, Ir x, Ir y) {
  using enum llvm::CmpInst::Predicate;
  const auto by = [&](auto for_floats, auto for_signed, auto for_unsigned) {
    const auto for_integers = is_signed(dtype) ? for_signed : for_unsigned;
    return builder_.CreateCmp(is_floating(dtype) ? for_floats : for_integers, x, y);
  };
  switch (op) {
    case Op::less:
      return by(FCMP_OLT, ICMP_SLT, ICMP_ULT);
    case Op::less_equal:
      return by(FCMP_OLE, ICMP_SLE, ICMP_ULE);
    case Op::greater:
      return by(FCMP_OGT, ICMP_SGT, ICMP_UGT);
    case Op::greater_equal:
      return by(FCMP_OGE, ICMP_SGE, ICMP_UGE);
    case Op::equal:
      return by(FCMP_OEQ, ICMP_EQ, ICMP_EQ);
    case Op::not_equal:
      return by(FCMP_UNE, ICMP_NE, ICMP_NE);
    default:
      throw std::logic_error("the JIT lacks a cheap operation");
  }
}

Ir Operations::shift(Op op, DType dtype, Ir x, Ir count) {
  Ir most = number_like(x, 8 * static_cast<int>(info(dtype).size) - 1);
  if (op == Op::right_shift && is_signed(dtype)) {
    return builder_.CreateAShr(x, builder_.CreateBinaryIntrinsic(intrinsic::umin, count, most));
  }
  Ir shifted = op == Op::left_shift ? builder_.CreateShl(x, count) : builder_.CreateLShr(x, count);
  return builder_.CreateSelect(builder_.CreateICmpUGT(count, most), number_like(x, 0), shifted);
}

Ir Operations::combine(Op op, DType dtype, Ir total, Ir more) {
  if (!is_floating(dtype) || op == Op::add || op == Op::multiply || lanes_of(total) == 1) {
    return binary(op, dtype, total, more);
  }
  // A lane of all ones is a NaN, and setting it is quicker than choosing.
  llvm::Type* bits = bits_type(total->getType());
  Ir keeps = compare(op == Op::minimum ? Op::less : Op::greater, dtype, total, more);
  Ir chosen = builder_.CreateBitCast(builder_.CreateSelect(keeps, total, more), bits);
  Ir was_nan = builder_.CreateSExt(builder_.CreateFCmpUNO(total, total), bits);
  return builder_.CreateBitCast(builder_.CreateOr(chosen, was_nan), total->getType());
}

Ir Operations::identity(Op op, DType dtype, unsigned lanes) const {
  llvm::Type* vector = type(dtype, lanes);
  if (is_floating(dtype)) {
    if (op == Op::add || op == Op::multiply) {
      return ConstantFP::get(vector, op == Op::add ? -0.0 : 1.0);
    }
    return ConstantFP::getInfinity(vector, op == Op::maximum);
  }
  if (op == Op::add || op == Op::multiply) {
    return ConstantInt::get(vector, op == Op::add ? 0 : 1);
  }
  const unsigned bits = vector->getScalarSizeInBits();
  const auto most = is_signed(dtype) ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits);
  return ConstantInt::get(vector, op == Op::minimum ? most : ~most);
}

Ir Operations::call(void* function, llvm::Type* result, llvm::ArrayRef<Ir> arguments) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (Ir argument : arguments) {
    parameters.push_back(argument->getType());
  }
  Ir address = builder_.getInt64(reinterpret_cast<std::uintptr_t>(function));
  return builder_.CreateCall(llvm::FunctionType::get(result, parameters, false),
                             builder_.CreateIntToPtr(address, builder_.getPtrTy()), arguments);
}

Ir Operations::call_loop(MapLoop loop, DType result, std::span<const Ir> operands) {
  const unsigned lanes = lanes_of(operands[0]);
  const unsigned bytes = lanes * sizeof(double);
  llvm::SmallVector<Ir> arguments(max_arity, Constant::getNullValue(builder_.getPtrTy()));
  for (std::size_t position = 0; position < operands.size(); ++position) {
    arguments[position] = slot(position, bytes);
    store(operands[position], arguments[position]);
  }
  Ir results = slot(max_arity, bytes);
  arguments.append({results, builder_.getInt64(lanes)});
  call(reinterpret_cast<void*>(loop), builder_.getVoidTy(), arguments);
  return load(result, results, lanes);
}

Ir Operations::slot(std::size_t position, unsigned bytes) {
  Ir& slot = slots_[{position, bytes}];
  if (slot == nullptr) {
    llvm::BasicBlock& entry = builder_.GetInsertBlock()->getParent()->getEntryBlock();
    Builder at_entry(&entry, entry.begin());
    llvm::AllocaInst* memory = at_entry.CreateAlloca(llvm::ArrayType::get(at_entry.getInt8Ty(), bytes));
    memory->setAlignment(llvm::Align(cache_line));
    slot = memory;
  }
  return slot;
}

}  // namespace ricci::core::jit
