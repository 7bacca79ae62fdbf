#pragma once

#include <memory>

#include "algebra/array_algebra.hpp"
#include "algebra/budget.hpp"
#include "algebra/device.hpp"

namespace ricci::core {

/// What a back end that is loaded on first need gives the session. Its functions fail with device errors.
struct DeviceModule {
  /// The name of the module's one symbol, a function that returns a pointer to this.
  static constexpr const char* entry_point = "ricci_device_module";

  /// Ricci's own. Nothing after this field may be read unless it matches.
  const char* version;

  int (*count_devices)();

  /// `host` must outlive every call of the new algebra. With `tf32`, float32 products may use TensorFloat-32.
  std::unique_ptr<ArrayAlgebra> (*open)(Device device, const BudgetPtr& budget, ArrayAlgebra& host,
                                        bool tf32);
};

}  // namespace ricci::core
