#pragma once

#include "algebra/scalar_program.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace ricci::core::jit {

llvm::Function* emit_scalar_program(llvm::Module& module, const ScalarProgram& program, LoopFinder loops);

}  // namespace ricci::core::jit
