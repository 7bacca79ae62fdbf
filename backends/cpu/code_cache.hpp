#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>

#include "algebra/compiler.hpp"
#include "algebra/patch_loop.hpp"
#include "ricci/jit.hpp"

namespace ricci::core::cpu {

/// The compiled forms of kernels, and the choice of when to compile. Thread-safe.
///
/// Under `automatic` a loop is compiled on a thread of its own, once interpreting it has cost more than that
/// will. Nothing waits for that thread, not even the destructor.
class CodeCache {
 public:
  using Duration = std::chrono::nanoseconds;

  /// Fails if there is no compiler.
  using Opener = std::function<std::unique_ptr<ICompiler>()>;

  struct Policy {
    Duration before_first =
        std::chrono::milliseconds(100);                   ///< Spent on all loops: it pays for loading LLVM.
    Duration before_each = std::chrono::milliseconds(6);  ///< Spent on the one.
    std::size_t most_bytes = std::size_t{16} << 20;  ///< Past it, the loops that were used least lately go.
  };

  struct Usage {
    std::size_t compiled = 0;  ///< So far, evicted ones included.
    std::size_t bytes = 0;
  };

  /// One loop. Whoever holds it keeps its code, even if it is evicted.
  class Entry {
   public:
    /// Null until it is compiled.
    [[nodiscard]] PatchFunction function() const { return function_.load(std::memory_order_acquire); }

   private:
    friend CodeCache;

    std::atomic<PatchFunction> function_ = nullptr;
    PatchLoop loop_;
    std::unique_ptr<const NativeCode> code_;
    Duration spent_{};
    std::uint64_t last_use_ = 0;
    std::size_t bytes_ = 0;  // Counted against the cap; zero once it is evicted.
    bool is_requested_ = false;
  };

  /// Under `always`, fails as `open` does.
  CodeCache(Jit mode, Opener open, Policy policy);
  CodeCache(const CodeCache&) = delete;
  CodeCache& operator=(const CodeCache&) = delete;
  ~CodeCache();

  /// `off` once the compiler is known to be missing.
  [[nodiscard]] Jit mode() const;

  /// Opens it on first need. Null under `off`.
  ICompiler* compiler();

  /// Under `always` it is compiled on return.
  std::shared_ptr<Entry> find(PatchLoop loop);

  /// Records time that interpreting the loop took, or is sure to take.
  void spend(const std::shared_ptr<Entry>& entry, Duration time);

  [[nodiscard]] Usage usage() const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace ricci::core::cpu
