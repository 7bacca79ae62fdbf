#pragma once

// The shim includes this in every kernel, so it includes nothing itself.
namespace ricci::test {

/// What a kernel's thread may ask of its block. `line` tells one place in the source from another.
class IRunningBlock {
 public:
  [[nodiscard]] virtual unsigned block_index() const = 0;
  [[nodiscard]] virtual unsigned thread_index() const = 0;
  virtual void barrier(int line) = 0;
  virtual long long shuffle_down(int line, long long bits, int distance) = 0;

 protected:
  ~IRunningBlock() = default;
};

/// The functions of a kernel that the host compiler built.
struct HostKernel {
  unsigned long argument_bytes;
  void (*start_block)(IRunningBlock& block);
  void (*run_thread)(const void* arguments);
};

}  // namespace ricci::test
