#include <algorithm>
#include <map>

#include "eval/plan/plan.hpp"

namespace ricci::core {
namespace {

using Kind = Sketch::Kind;

// Storing an element and loading it again costs about this many additions: in the cache, and in memory.
constexpr std::size_t store_cost = 4;
constexpr std::size_t spill_cost = 10;

// These bound recomputation, and the size of a kernel, whatever the graph.
constexpr std::size_t max_passes = 8;
constexpr std::size_t max_uses = 32;
constexpr std::size_t max_fused = 512;

class Planner {
 public:
  explicit Planner(const Outline& outline) : outline_(outline), nodes_(outline.size()) {}

  Plan plan() {
    const auto count = static_cast<NodeId>(outline_.size());
    for (NodeId id = count; id-- > 0;) {
      place(id);
    }
    for (NodeId id = 0; id < count; ++id) {
      emit(id);
    }
    return collect_steps();
  }

 private:
  /// The views between a kernel's loops and a node, as a tree whose root, path 0, is no view at all.
  struct Path {
    std::size_t parent = 0;
    NodeId view = 0;
    bool repeats = false;
    bool sliver = false;
  };

  /// A node's value is needed in the kernel that stores `kernel`, at the indices that `path` gives.
  struct Use {
    NodeId kernel;
    std::size_t path;
    std::uint16_t instruction = 0;
  };

  struct NodeState {
    boost::container::small_vector<Use, 2> uses;
    bool stored = false;
    bool has_kernel = false;
    std::size_t open_uses = 0;  // Of its kernel: those that will be arguments unless they are fused.
    std::size_t fused = 0;
    KernelBody body;
    Step step;
  };

  /// Users come first, so every use of the node is known.
  void place(NodeId id) {
    const Sketch& sketch = outline_[id];
    NodeState& node = nodes_[id];
    if (sketch.kind == Kind::data) {
      return;
    }
    node.stored = node.stored || sketch.wanted || should_store(sketch, node);
    if (!node.stored) {
      if (!sketch.operands.empty()) {
        for (const Use& use : node.uses) {
          --nodes_[use.kernel].open_uses;
          ++nodes_[use.kernel].fused;
          use_operands(id, use);
        }
      }
    } else if (sketch.kind == Kind::map || sketch.kind == Kind::reduce ||
               (sketch.kind == Kind::view && !sketch.covers)) {
      node.has_kernel = true;
      use_operands(id, {id, 0});
    } else {
      for (const NodeId operand : sketch.operands) {
        nodes_[operand].stored = outline_[operand].kind != Kind::data;
      }
    }
  }

  [[nodiscard]] bool should_store(const Sketch& sketch, const NodeState& node) const {
    if (sketch.kind == Kind::reduce || sketch.kind == Kind::barrier) {
      return true;
    }
    if (sketch.kind != Kind::map) {
      return false;
    }
    const auto overfills = [&](const Use& use) {
      const NodeState& kernel = nodes_[use.kernel];
      return kernel.fused >= max_fused ||
             kernel.open_uses + (max_arity - 1) * node.uses.size() > max_kernel_arguments;
    };
    const std::size_t passes =
        std::ranges::count_if(node.uses, [&](const Use& use) { return !paths_[use.path].sliver; });
    if (passes > max_passes || node.uses.size() > max_uses || std::ranges::any_of(node.uses, overfills)) {
      return true;
    }
    const bool repeated =
        std::ranges::any_of(node.uses, [&](const Use& use) { return paths_[use.path].repeats; });
    const std::size_t recomputed = sketch.cost * (std::max<std::size_t>(passes, 1) - 1);
    return !sketch.oversized && (repeated || recomputed > (sketch.spills ? spill_cost : store_cost));
  }

  /// The path by which `user`, itself reached by `path`, reads `operand`.
  std::size_t path_to(NodeId operand, NodeId user, std::size_t path) {
    if (outline_[operand].kind == Kind::fill) {
      return 0;
    }
    if (outline_[user].kind != Kind::view) {
      return path;
    }
    const auto [found, added] = path_ids_.try_emplace({path, user}, paths_.size());
    if (added) {
      paths_.push_back({path, user, paths_[path].repeats || outline_[user].repeats,
                        paths_[path].sliver || outline_[user].sliver});
    }
    return found->second;
  }

  Use* find_use(NodeId id, NodeId kernel, std::size_t path) {
    auto& uses = nodes_[id].uses;
    const auto found =
        std::ranges::find_if(uses, [&](Use use) { return use.kernel == kernel && use.path == path; });
    return found == uses.end() ? nullptr : &*found;
  }

  void use_operands(NodeId id, const Use& use) {
    for (const NodeId operand : outline_[id].operands) {
      const std::size_t path = path_to(operand, id, use.path);
      if (find_use(operand, use.kernel, path) == nullptr) {
        nodes_[operand].uses.push_back({use.kernel, path});
        ++nodes_[use.kernel].open_uses;
      }
    }
  }

  /// Operands come first, so their instructions are there.
  void emit(NodeId id) {
    NodeState& node = nodes_[id];
    if (node.has_kernel) {
      emit_operation(id, {id, 0});
    }
    for (Use& use : node.uses) {
      const bool is_argument = node.stored || outline_[id].operands.empty();
      use.instruction = is_argument ? emit_argument(id, use) : emit_operation(id, use);
    }
  }

  std::uint16_t append(NodeId kernel, const Instruction& instruction) {
    std::vector<Instruction>& instructions = nodes_[kernel].body.instructions;
    instructions.push_back(instruction);
    return static_cast<std::uint16_t>(instructions.size() - 1);
  }

  std::uint16_t emit_argument(NodeId id, const Use& use) {
    const Sketch& sketch = outline_[id];
    Step& step = nodes_[use.kernel].step;
    const auto argument = [&](Instruction::Kind kind, auto& arguments, auto value) {
      arguments.push_back(std::move(value));
      const auto number = static_cast<std::uint16_t>(arguments.size() - 1);
      return append(use.kernel, {.kind = kind, .dtype = sketch.dtype, .operands = {number}});
    };
    if (sketch.kind == Kind::fill) {
      return argument(Instruction::Kind::scalar, step.scalars, id);
    }
    Access access{id, {}};
    for (std::size_t path = use.path; path != 0; path = paths_[path].parent) {
      access.views.push_back(paths_[path].view);
    }
    return sketch.kind == Kind::count ? argument(Instruction::Kind::counter, step.counters, std::move(access))
                                      : argument(Instruction::Kind::input, step.inputs, std::move(access));
  }

  std::uint16_t emit_operation(NodeId id, const Use& use) {
    const Sketch& sketch = outline_[id];
    Instruction map{Instruction::Kind::map, sketch.dtype, sketch.op};
    for (std::size_t index = 0; index < sketch.operands.size(); ++index) {
      const NodeId operand = sketch.operands[index];
      map.operands[index] = find_use(operand, use.kernel, path_to(operand, id, use.path))->instruction;
    }
    if (sketch.kind == Kind::reduce) {
      nodes_[id].body.reduction = sketch.op;
    }
    if (sketch.kind != Kind::map) {
      return map.operands[0];
    }
    if (use.kernel != id) {
      nodes_[use.kernel].step.fused.push_back(id);
    }
    return append(use.kernel, map);
  }

  Plan collect_steps() {
    // Steps run in the order of their nodes, so the highest node that needs another is its last user.
    std::vector<NodeId> last_user(nodes_.size());
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      last_user[id] = nodes_[id].stored ? id : 0;
      for (const Use& use : nodes_[id].uses) {
        last_user[id] = std::max(last_user[id], use.kernel);
      }
      if (nodes_[id].stored) {
        for (const NodeId operand : outline_[id].operands) {
          last_user[operand] = std::max(last_user[operand], id);
        }
      }
    }
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      nodes_[last_user[id]].step.released.push_back(id);
    }
    Plan steps;
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      NodeState& node = nodes_[id];
      if (node.stored) {
        node.step.node = id;
        node.step.body = node.has_kernel ? std::make_shared<KernelBody>(std::move(node.body)) : nullptr;
        steps.push_back(std::move(node.step));
      }
    }
    return steps;
  }

  const Outline& outline_;
  std::vector<NodeState> nodes_;
  std::vector<Path> paths_{Path{}};
  std::map<std::pair<std::size_t, NodeId>, std::size_t> path_ids_;
};

}  // namespace

Plan make_plan(const Outline& outline) {
  return Planner(outline).plan();
}

}  // namespace ricci::core
