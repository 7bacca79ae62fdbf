#pragma once

#include <memory>
#include <string>

namespace ricci::core::cuda {

/// NVRTC, which needs neither a driver nor a GPU.
class Compiler {
 public:
  /// `architecture` is 90 for sm_90. Fails with a device error if NVRTC is not installed.
  explicit Compiler(int architecture);
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  ~Compiler();

  /// Machine code, as a cubin.
  [[nodiscard]] std::string compile(const std::string& source) const;

  /// All but the source that the result depends on: NVRTC's version, the architecture and the options.
  [[nodiscard]] const std::string& identity() const { return identity_; }

 private:
  struct Api;

  std::unique_ptr<const Api> api_;
  std::string architecture_option_;
  std::string identity_;
};

}  // namespace ricci::core::cuda
