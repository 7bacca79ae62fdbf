#pragma once

#include "algebra/compiler.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace ricci::core::jit {

/// Writes a PatchFunction for registers of `vector_bytes`.
llvm::Function* emit_patch_loop(llvm::Module& module, const PatchLoop& loop, LoopFinder loops,
                                unsigned vector_bytes);

}  // namespace ricci::core::jit
