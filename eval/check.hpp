#pragma once

#include "eval/environment.hpp"
#include "eval/ivars.hpp"

namespace ricci::core {

/// Fails at the first name that the program, or a file that it imports, uses and nothing could give a value.
void check_names(Environment& environment, Resolved program, IVars& globals, const std::stop_token& stop);

}  // namespace ricci::core
