#pragma once

#include <memory>
#include <vector>

#include "algebra/kernel.hpp"

namespace ricci::core {

/// A node's place in a PendingGraph and its Outline. Operands come before their users.
using NodeId = std::uint32_t;
using NodeIds = boost::container::small_vector<NodeId, max_arity>;

/// All that the planner may know of a node: no extent, stride or number, so one plan serves a whole loop.
struct Sketch {
  enum class Kind : std::uint8_t {
    data,  ///< Finished.
    fill,
    count,
    map,
    view,
    reduce,
    barrier,  ///< Needs its operands in memory, and puts its result there.
  };

  Kind kind = Kind::data;
  DType dtype = DType::float64;
  Op op = Op::cast;
  std::uint8_t cost = 0;  ///< Of computing one element from stored values; saturates.
  bool wanted = false;  ///< Asked for, or held by the program and by now cheaper to store than to recompute.
  bool oversized = false;  ///< So large beside what is in memory that it had better be recomputed.
  bool repeats = false;    ///< A view that reads elements more than once.
  bool covers = false;     ///< A view that is at least as large as its source.
  bool sliver = false;     ///< A view of so little of its source that computing that part costs nothing.
  bool spills = false;     ///< Too large for the cache, so storing it costs more.
  NodeIds operands;

  bool operator==(const Sketch&) const = default;
};

using Outline = std::vector<Sketch>;

/// A node as a kernel reads it: through views, the one nearest the node first.
struct Access {
  NodeId node = 0;
  NodeIds views;
};

/// Finishes one node.
struct Step {
  NodeId node = 0;
  std::shared_ptr<const KernelBody> body;  ///< Null if the node's own primitive is applied to its operands.
  std::vector<Access> inputs;
  std::vector<Access> counters;
  std::vector<NodeId> scalars;
  std::vector<NodeId> fused;     ///< The maps that the kernel computes without storing.
  std::vector<NodeId> released;  ///< The nodes that no later step needs.
};

using Plan = std::vector<Step>;

/// Decides which nodes are stored, and fuses the rest into the kernels of those.
Plan make_plan(const Outline& outline);

}  // namespace ricci::core
