#pragma once

#include "algebra/loop_nest.hpp"

namespace ricci::core {

/// The loops of a Gather or Scatter, which pair the elements that `indices` pick from `indexed` with those of
/// `listed`: the Gather's result or the Scatter's values. They run over `listed` in C order, merged wherever
/// they can be, and there is at least one. Each has a stride for every index array, then one for `indexed`
/// and one for `listed`.
LoopNest pick_loops(const Layout& indexed, std::span<const Array> indices, const Layout& listed);

}  // namespace ricci::core
