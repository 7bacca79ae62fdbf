#include "algebra/device_module.hpp"
#include "backends/cuda/cuda_algebra.hpp"
#include "backends/cuda/nvidia/nvidia_driver.hpp"

namespace ricci::core::cuda {
namespace {

std::unique_ptr<ArrayAlgebra> open(Device device, const BudgetPtr& budget, ArrayAlgebra& host, bool tf32) {
  return make_cuda_algebra(open_device(device.index, tf32),
                           {.device = device, .budget = budget, .host = &host});
}

constexpr DeviceModule description{RICCI_VERSION, count_devices, open};

}  // namespace

extern "C" __attribute__((visibility("default"))) const DeviceModule* ricci_device_module() {
  return &description;
}

}  // namespace ricci::core::cuda
