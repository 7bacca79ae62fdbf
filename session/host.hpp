#pragma once

#include "algebra/allocator.hpp"
#include "eval/environment.hpp"
#include "ricci/session.hpp"

namespace ricci::core {

class ICompiler;

/// Loads the JIT module, or fails with a device error.
std::unique_ptr<ICompiler> open_compiler();

/// The real parser, back ends and files, as the options ask.
std::unique_ptr<IHost> make_host(SessionOptions options, const std::shared_ptr<Allocator>& allocator);

/// The CPU's, and those of the devices in use.
std::vector<Allocator*> allocators_of(IHost& host);

/// An Environment on such a host.
std::shared_ptr<Environment> make_environment(SessionOptions options,
                                              const std::shared_ptr<Allocator>& allocator);

}  // namespace ricci::core
