#pragma once

#include "repl/runner.hpp"

namespace ricci::repl {

/// Evaluates what is typed at the terminal, until the end of input.
void run_prompt(Runner& runner);

}  // namespace ricci::repl
