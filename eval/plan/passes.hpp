#pragma once

#include <span>

#include "eval/plan/pending_graph.hpp"

namespace ricci::core {

/// Adjacent steps of a plan, whose large kernels make one Band.
struct Pass {
  struct Stage {
    const Step* step = nullptr;
    bool is_transient = false;  ///< Nothing but the band needs its node, which is left unfinished.
  };

  std::span<const Step> steps;
  std::vector<const Step*> before;  ///< The small ones among them, which need no stage and so run first.
  std::vector<Stage> stages;        ///< Two or more.
  std::size_t depth = 0;
};

/// In the plan's order. Steps outside them run alone. They follow from extents and strides, which a plan
/// does not know, and change no result.
std::vector<Pass> find_passes(Context& context, const PendingGraph& graph, const Plan& plan);

}  // namespace ricci::core
