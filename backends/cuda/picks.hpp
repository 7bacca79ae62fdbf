#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

void gather_blocks(Stream& stream, const Array& source, std::span<const Array> indices, const Array& output,
                   const std::stop_token& stop);

/// `owners` is scratch: an int64 for each tuple of indices that there could be. Only those that occur are
/// touched.
void scatter_blocks(Stream& stream, const Array& target, std::span<const Array> indices, const Array& values,
                    const Array& owners);

}  // namespace ricci::core::cuda
