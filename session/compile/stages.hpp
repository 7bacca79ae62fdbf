#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"
#include "ricci/detail/split.hpp"

namespace ricci::core {

using detail::Split;

/// One value in a stage. Every axis is the stage's, so that views have gone.
struct Piece {
  struct FromSource {
    std::size_t number;
  };

  /// An Array and a Count are over the stage's whole shape.
  std::variant<Map, Fill, Count, Array, FromSource> what;
  DType dtype;
  std::vector<std::size_t> operands;  ///< Earlier pieces.
};

/// A graph cut at its reductions. It holds no node, so threads can share it.
struct Stages {
  std::shared_ptr<Environment> trunk;
  std::vector<Split::Stage> described;
  std::vector<std::vector<Piece>> pieces;  ///< By stage. The last is the value that is stored or reduced.
  bool gives_tensor = true;                ///< Else the result was a plain number.
};

/// Of any reduction, or of none, which is a sum along no axis.
Op operation_of(Split::Reduction reduction);
AxisSet reduced_axes_of(const Split::Stage& stage);

/// `names` has those of the placeholders under the root. Fails with the reason if there are no such stages.
Stages cut_into_stages(Context& context, const NodePtr& root,
                       const std::map<const GraphNode*, std::string>& names);

}  // namespace ricci::core
