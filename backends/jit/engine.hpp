#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "algebra/compiler.hpp"

namespace llvm {
class Function;
class Module;
class TargetMachine;
namespace orc {
class LLJIT;
}
}  // namespace llvm

namespace ricci::core::jit {

/// Turns LLVM's IR into code for this CPU. It runs no optimiser, only the code generator: the emitters write
/// their vectors and hoist their invariants themselves. Thread-safe. Its code keeps it alive.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  /// Adds one function to an empty module, and returns it.
  using Emitter = std::function<llvm::Function*(llvm::Module&)>;

  Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  std::unique_ptr<const NativeCode> compile(const Emitter& emit);

  /// The size of a vector register.
  [[nodiscard]] unsigned vector_bytes() const { return vector_bytes_; }

 private:
  std::mutex mutex_;  // A TargetMachine serves one thread at a time.
  std::unique_ptr<llvm::TargetMachine> machine_;
  std::unique_ptr<llvm::orc::LLJIT> linker_;
  unsigned vector_bytes_ = 16;
  std::uint64_t functions_ = 0;
};

}  // namespace ricci::core::jit
