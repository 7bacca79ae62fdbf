#pragma once

#include "algebra/scalar_program.hpp"
#include "session/compile/recording.hpp"

namespace ricci::core {

/// Puts each operation where it is first needed, and leaves out those that never are. What only one side of a
/// `where` needs goes in a way of its own. The program's fallbacks are left null.
ScalarProgram schedule(const Recording& recording);

/// Its own, and those within its ways.
std::size_t count_steps(const ScalarProgram::Block& block);

}  // namespace ricci::core
