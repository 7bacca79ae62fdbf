#pragma once

#include "session/boundary.hpp"

namespace ricci::core {

/// Binds a function of the host's, as `Session::define` describes.
void define_host_function(Engine& engine, std::string_view signature, const Function& function);

/// Throws what the host threw, in `place`, as an Error that has no position yet.
[[noreturn]] void fail_for_host(std::string_view place, const std::exception_ptr& thrown);

}  // namespace ricci::core
