#include "backends/cuda/nvidia/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <array>

#include "algebra/error.hpp"
#include "backends/cuda/nvidia/entry_point.hpp"

namespace ricci::core::cuda {
namespace {

// Without --fmad=false, a * b + c would round once instead of twice. Division and sqrt are IEEE by default.
constexpr std::array fixed_options{"--std=c++17", "--fmad=false"};

}  // namespace

struct Compiler::Api {
  SharedLibrary library{"libnvrtc.so." RICCI_CUDA_MAJOR, "CUDA kernels need NVRTC, from the CUDA Toolkit"};
  RICCI_ENTRY_POINT(nvrtcVersion);
  RICCI_ENTRY_POINT(nvrtcGetErrorString);
  RICCI_ENTRY_POINT(nvrtcCreateProgram);
  RICCI_ENTRY_POINT(nvrtcDestroyProgram);
  RICCI_ENTRY_POINT(nvrtcCompileProgram);
  RICCI_ENTRY_POINT(nvrtcGetProgramLogSize);
  RICCI_ENTRY_POINT(nvrtcGetProgramLog);
  RICCI_ENTRY_POINT(nvrtcGetCUBINSize);
  RICCI_ENTRY_POINT(nvrtcGetCUBIN);

  void check(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS) {
      fail(ErrorKind::device, "NVRTC failed: {}", nvrtcGetErrorString(result));
    }
  }

  /// The program's log or its code.
  template <class GetSize, class Get>
  std::string fetch(nvrtcProgram program, GetSize get_size, Get get) const {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  }
};

Compiler::Compiler(int architecture)
    : api_(std::make_unique<const Api>()),
      architecture_option_(fmt::format("--gpu-architecture=sm_{}", architecture)) {
  int major = 0;
  int minor = 0;
  api_->check(api_->nvrtcVersion(&major, &minor));
  identity_ =
      fmt::format("NVRTC {}.{} {} {}", major, minor, architecture_option_, fmt::join(fixed_options, " "));
}

Compiler::~Compiler() = default;

std::string Compiler::compile(const std::string& source) const {
  nvrtcProgram program = nullptr;
  api_->check(api_->nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  // Destroying fails only for an invalid handle.
  const std::unique_ptr<nvrtcProgram, decltype(api_->nvrtcDestroyProgram)> owner(&program,
                                                                                 api_->nvrtcDestroyProgram);

  const std::array options{architecture_option_.c_str(), fixed_options[0], fixed_options[1]};
  const nvrtcResult result = api_->nvrtcCompileProgram(program, options.size(), options.data());
  if (result != NVRTC_SUCCESS) {
    const std::string log = api_->fetch(program, api_->nvrtcGetProgramLogSize, api_->nvrtcGetProgramLog);
    fail(ErrorKind::device, "{} could not compile a kernel ({}): {:.1000}", identity_,
         api_->nvrtcGetErrorString(result), log.c_str());
  }
  return api_->fetch(program, api_->nvrtcGetCUBINSize, api_->nvrtcGetCUBIN);
}

}  // namespace ricci::core::cuda
