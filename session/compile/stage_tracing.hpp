#pragma once

#include "eval/environment.hpp"
#include "session/compile/compiled.hpp"
#include "session/compile/stages.hpp"

namespace ricci::core {

/// Runs the program once, with a placeholder for each input in `unknown`, whose own is ignored. Fails if it
/// has an effect, or needs the elements of one.
Stages trace_stages(const Compiled& compiled, const TensorSpecs& unknown, std::span<const Input> inputs,
                    const Limits& limits, const Overrides& overrides = {});

}  // namespace ricci::core
