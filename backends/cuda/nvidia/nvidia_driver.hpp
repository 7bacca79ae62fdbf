#pragma once

#include <memory>

#include "backends/cuda/driver.hpp"

namespace ricci::core::cuda {

/// Fails with a device error if there is no driver, or it cannot start.
int count_devices();

/// Fails with a device error if there is no such device. With `tf32`, float32 products may round their
/// operands to 10 bits of mantissa.
std::shared_ptr<IDriver> open_device(int index, bool tf32 = false);

}  // namespace ricci::core::cuda
