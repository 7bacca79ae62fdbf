#pragma once

#include "ricci/limits.hpp"
#include "session/compile/recording.hpp"

namespace ricci::core {

class Compiled;

/// Runs the program on placeholders. The two ways of a condition are joined again where they can be, and for
/// the other conditions it is run once for each path, up to a limit.
Recording record(const Compiled& compiled, const Limits& limits);

}  // namespace ricci::core
