#pragma once

#include <memory>

#include "backends/cuda/driver.hpp"

namespace ricci::test {

/// A driver that runs the generated source on the host. It checks indexing, geometry and the order of work,
/// and says nothing of what a GPU computes. Work runs as late as it may, and any misuse is a device error.
std::shared_ptr<core::cuda::IDriver> make_stand_in(std::size_t capacity = std::size_t{1} << 30);

}  // namespace ricci::test
