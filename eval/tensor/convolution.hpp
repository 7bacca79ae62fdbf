#pragma once

#include "eval/tensor/windows.hpp"

namespace ricci::core {

/// The cross-correlation of images (N, C, H, W) with filters (O, C / groups, rows, columns), whose taps are
/// the windows', in their common dtype. `bias` is of shape (O,), or null. Large results are finished at once.
/// Of traced operands it is a Correlate, whatever their dtype and device.
NodePtr convolve(Context& context, const NodePtr& images, const NodePtr& filters, const NodePtr& bias,
                 const Windows& windows, std::int64_t groups);

}  // namespace ricci::core
