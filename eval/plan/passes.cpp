#include "eval/plan/passes.hpp"

#include "algebra/array_algebra.hpp"
#include "eval/environment.hpp"
#include "eval/plan/factor.hpp"
#include "eval/plan/from_files.hpp"

namespace ricci::core {
namespace {

// Less than this stays in a core's own cache from one kernel to the next, and less than that in the shared
// one.
constexpr std::size_t large_bytes = std::size_t{512} << 10;
constexpr std::size_t huge_bytes = std::size_t{8} << 20;

// A row is one thread's work, and must itself stay in the cache.
constexpr std::int64_t fewest_rows = 64;
constexpr std::size_t most_row_bytes = std::size_t{1} << 20;

constexpr std::size_t most_stages = 32;
constexpr std::int64_t least_reuse_in_a_product = 16;

/// Whether a layout, a view of the dense `source`, stays within the same index of the first `depth` axes.
bool keeps_to_its_row(const Layout& read, const Layout& source, std::size_t depth) {
  std::int64_t lowest = read.offset;
  std::int64_t highest = read.offset;
  for (std::size_t axis = 0; axis < read.rank(); ++axis) {
    if (axis >= depth) {
      (read.strides[axis] < 0 ? lowest : highest) += read.strides[axis] * (read.shape[axis] - 1);
    } else if (read.shape[axis] != 1 && read.strides[axis] != source.strides[axis]) {
      return false;
    }
  }
  return lowest >= 0 && highest < source.strides[depth - 1];
}

/// Whether the first `depth` axes are outermost in memory, so that a few rows are read as well as all.
bool has_rows_outermost(const Layout& layout, std::size_t depth) {
  std::int64_t inside = 0;
  for (std::size_t axis = layout.rank(); axis-- > 0;) {
    const std::int64_t stride = layout.shape[axis] == 1 ? 0 : std::abs(layout.strides[axis]);
    if (axis < depth && stride != 0 && stride < inside) {
      return false;
    }
    inside = std::max(inside, stride);
  }
  return true;
}

class Finder {
 public:
  Finder(Context& context, const PendingGraph& graph) : context_(context), graph_(graph) {}

  std::vector<Pass> find(const Plan& plan) {
    for (const Step& step : plan) {
      if (open_.stages.empty() || !extend(step)) {
        close();
        begin(step);
      }
    }
    close();
    return std::move(passes_);
  }

 private:
  [[nodiscard]] const GraphNode& domain(const Step& step) const {
    const GraphNode& node = graph_.node(step.node);
    return step.body->reduction ? *node.operands()[0] : node;
  }

  /// Whether it reduces far more points than it reads or writes. The algebra blocks such work for itself.
  [[nodiscard]] bool is_like_a_product(const Step& step) const {
    const std::int64_t most = domain(step).size() / least_reuse_in_a_product;
    return step.inputs.size() == 2 && graph_.node(step.node).size() <= most &&
           std::ranges::all_of(step.inputs,
                               [&](const Access& input) { return graph_.node(input.node).size() <= most; });
  }

  [[nodiscard]] bool may_be_stage(const Step& step) const {
    const auto is_in_a_file = [&](const Access& input) {
      return file_of(graph_.node(input.node)) != nullptr;
    };
    if (!step.body || std::ranges::any_of(step.inputs, is_in_a_file)) {
      return false;
    }
    return step.body->reduction ? !is_like_a_product(step)
                                : step.body->instructions.back().kind != Instruction::Kind::input;
  }

  [[nodiscard]] bool is_stage(NodeId id) const {
    return std::ranges::any_of(open_.stages,
                               [&](const Pass::Stage& stage) { return stage.step->node == id; });
  }

  [[nodiscard]] bool needs_a_stage(const Step& step) const {
    if (!step.body) {
      return std::ranges::any_of(graph_.outline[step.node].operands, [&](NodeId id) { return is_stage(id); });
    }
    return std::ranges::any_of(step.inputs, [&](const Access& input) { return is_stage(input.node); });
  }

  [[nodiscard]] bool shares_input(const Step& step, std::size_t least_bytes) const {
    return std::ranges::any_of(step.inputs, [&](const Access& input) {
      const auto reads_it = [&](const Pass::Stage& stage) {
        return std::ranges::count(stage.step->inputs, input.node, &Access::node) != 0;
      };
      return graph_.node(input.node).bytes() >= least_bytes && std::ranges::any_of(open_.stages, reads_it);
    });
  }

  /// Whether the step can be a stage if the rows are the first `depth` axes of `first`.
  [[nodiscard]] bool goes_by_rows(const Step& step, const Shape& first, std::size_t depth) const {
    const GraphNode& node = graph_.node(step.node);
    const Shape& extents = domain(step).shape();
    const auto* reduce = std::get_if<Reduce>(&node.primitive());
    std::int64_t rows = 1;
    for (std::size_t axis = 0; axis < depth; ++axis) {
      if (axis >= extents.size() || extents[axis] != first[axis] ||
          (reduce != nullptr && reduce->axes[axis])) {
        return false;
      }
      rows *= extents[axis];
    }
    return rows >= fewest_rows && node.bytes() / rows <= most_row_bytes &&
           std::ranges::all_of(step.inputs, [&](const Access& input) {
             const Layout source = expected_layout(graph_.node(input.node));
             const Layout read = graph_.through_views(source, input);
             if (is_stage(input.node)) {
               return source.is_dense() && source.offset == 0 && keeps_to_its_row(read, source, depth);
             }
             return graph_.node(input.node).bytes() < large_bytes || has_rows_outermost(read, depth);
           });
  }

  /// The most axes, up to the open band's, with which all its stages and this one go by rows.
  [[nodiscard]] std::size_t depth_with(const Step& step) const {
    const Shape& first = domain(open_.stages.empty() ? step : *open_.stages.front().step).shape();
    std::size_t depth = open_.stages.empty() ? first.size() : open_.depth;
    const auto fits = [&](const Pass::Stage& stage) { return goes_by_rows(*stage.step, first, depth); };
    while (depth > 0 &&
           !(fits({&step}) && (depth == open_.depth || std::ranges::all_of(open_.stages, fits)))) {
      --depth;
    }
    return depth;
  }

  void begin(const Step& step) {
    if (may_be_stage(step) && domain(step).bytes() >= large_bytes &&
        context_.environment().algebra(graph_.node(step.node).device()).runs_bands()) {
      open_.depth = depth_with(step);
      open_.stages.push_back({&step});
    }
  }

  bool extend(const Step& step) {
    const GraphNode& node = graph_.node(step.node);
    const bool depends = needs_a_stage(step);
    if (may_be_stage(step) && domain(step).size() != 0 && open_.stages.size() < most_stages &&
        node.device() == graph_.node(open_.stages.front().step->node).device()) {
      const std::size_t depth = depends || shares_input(step, large_bytes) ? depth_with(step) : 0;
      const bool goes_abreast = !depends && !is_chained_ && domain(step).bytes() >= huge_bytes &&
                                domain(*open_.stages.front().step).bytes() >= huge_bytes &&
                                shares_input(step, huge_bytes);
      if (depth != 0 || goes_abreast) {
        open_.depth = depth;
        open_.stages.push_back({&step});
        is_chained_ = is_chained_ || depends;
        return true;
      }
    }
    if (depends || node.bytes() >= large_bytes || (step.body && domain(step).bytes() >= large_bytes)) {
      return false;
    }
    open_.before.push_back(&step);
    return true;
  }

  void close() {
    Pass pass = std::exchange(open_, {});
    is_chained_ = false;
    if (pass.stages.size() < 2) {
      return;
    }
    const Step* last = pass.stages.back().step;
    pass.steps = {pass.stages.front().step, last + 1};
    std::erase_if(pass.before, [&](const Step* step) { return step > last; });
    for (Pass::Stage& stage : pass.stages) {
      const NodeId id = stage.step->node;
      const auto releases_it = [&](const Step& step) { return std::ranges::count(step.released, id) != 0; };
      stage.is_transient = pass.depth != 0 && graph_.node(id).bytes() >= large_bytes &&
                           std::ranges::any_of(pass.steps, releases_it) && !may_be_needed_again(id);
    }
    passes_.push_back(std::move(pass));
  }

  /// Whether the program holds the node, or anything above it that this plan leaves unfinished.
  bool may_be_needed_again(NodeId id) {
    if (is_needed_.empty()) {
      is_needed_.resize(graph_.outline.size());
      for (auto user = static_cast<NodeId>(is_needed_.size()); user-- > 0;) {
        const Sketch& sketch = graph_.outline[user];
        is_needed_[user] = is_needed_[user] || graph_.entries[user].is_held || sketch.wanted;
        const bool may_stay_unfinished =
            sketch.kind == Sketch::Kind::map || sketch.kind == Sketch::Kind::view;
        for (const NodeId operand : sketch.operands) {
          is_needed_[operand] =
              is_needed_[operand] || (is_needed_[user] && may_stay_unfinished && !sketch.wanted);
        }
      }
    }
    return is_needed_[id];
  }

  Context& context_;
  const PendingGraph& graph_;
  Pass open_;
  bool is_chained_ = false;  // Whether one of its stages reads another.
  std::vector<Pass> passes_;
  std::vector<bool> is_needed_;
};

}  // namespace

std::vector<Pass> find_passes(Context& context, const PendingGraph& graph, const Plan& plan) {
  return plan.size() < 2 ? std::vector<Pass>() : Finder(context, graph).find(plan);
}

}  // namespace ricci::core
