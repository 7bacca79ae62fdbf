#include "algebra/compiler.hpp"
#include "backends/jit/engine.hpp"
#include "backends/jit/patch_emitter.hpp"
#include "backends/jit/scalar_emitter.hpp"

namespace ricci::core::jit {
namespace {

class Compiler final : public ICompiler {
 public:
  explicit Compiler(LoopFinder loops) : loops_(loops) {}

  std::unique_ptr<const NativeCode> compile(const PatchLoop& loop) override {
    return engine_->compile(
        [&](llvm::Module& module) { return emit_patch_loop(module, loop, loops_, engine_->vector_bytes()); });
  }

  std::unique_ptr<const NativeCode> compile(const ScalarProgram& program) override {
    return engine_->compile(
        [&](llvm::Module& module) { return emit_scalar_program(module, program, loops_); });
  }

 private:
  LoopFinder loops_;
  std::shared_ptr<Engine> engine_ = std::make_shared<Engine>();
};

std::unique_ptr<ICompiler> open(LoopFinder loops) {
  return std::make_unique<Compiler>(loops);
}

constexpr JitModule description{RICCI_VERSION, open};

}  // namespace

extern "C" __attribute__((visibility("default"))) const JitModule* ricci_jit_module() {
  return &description;
}

/// LLVM's static objects are never destroyed, so a program may exit while a kernel compiles in the
/// background.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses the name.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) {
  return 0;
}

}  // namespace ricci::core::jit
