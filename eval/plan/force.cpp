#include "eval/plan/force.hpp"

#include <algorithm>

#include "algebra/array_algebra.hpp"
#include "algebra/band.hpp"
#include "algebra/gauge.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/environment.hpp"
#include "eval/plan/from_files.hpp"
#include "eval/plan/passes.hpp"
#include "eval/plan/placement.hpp"
#include "eval/plan/plan_cache.hpp"
#include "eval/tensor/ownership.hpp"

namespace ricci::core {
namespace {

constexpr std::uint32_t max_pending = 256;

// Forcing part of a chain of products would fix its order, so its links count for less.
constexpr std::uint32_t links_per_operation = 16;

// What a launch costs beside its elements, so that many tiny recomputations add up too.
constexpr std::int64_t launch_cost = 2'000;

using Arrays = boost::container::small_vector<Array, 4>;

bool continues_product(const GraphNode& node) {
  const auto is_pending_contract = [](const NodePtr& operand) {
    return !operand->finished() && std::holds_alternative<Contract>(operand->primitive());
  };
  return std::holds_alternative<Contract>(node.primitive()) &&
         std::ranges::any_of(node.operands(), is_pending_contract);
}

class Executor {
 public:
  Executor(Context& context, PendingGraph& graph, const Plan& plan)
      : context_(context), graph_(graph), placement_(context, graph, plan) {}

  [[nodiscard]] Placement& placement() { return placement_; }

  void run(const Plan& plan) {
    const std::vector<Pass> passes = find_passes(context_, graph_, plan);
    auto pass = passes.begin();
    for (std::span<const Step> left = plan; !left.empty();) {
      std::span<const Step> steps = left.first(1);
      if (pass != passes.end() && pass->steps.data() == left.data()) {
        steps = pass->steps;
        run(*pass++);
      } else {
        run(left.front());
      }
      for (const Step& step : steps) {
        std::ranges::for_each(step.released, [&](NodeId id) { graph_.entries[id] = {}; });
      }
      left = left.subspan(steps.size());
    }
  }

 private:
  /// Does work whose errors are the node's.
  template <class Work>
  void work_for(const GraphNode& node, const Work& work) {
    try {
      context_.poll();
      Gauges* gauges = context_.environment().overrides().gauges;
      const Gauge::Offer offer(gauges != nullptr ? &gauges->kernel : nullptr);
      work();
    } catch (Error& error) {
      if (const SourcePtr& source = node.cell().source) {
        source->locate(error, node.span);
      }
      throw;
    }
  }

  void run(const Step& step) {
    GraphNode& node = graph_.node(step.node);
    if (!node.finished()) {
      work_for(node, [&] { node.finish(step.body ? run_kernel(step) : run_primitive(step)); });
    }
    finish_twins(step.node);
  }

  void finish_twins(NodeId id) {
    for (const NodePtr& twin : graph_.entries[id].twins) {
      twin->finish(graph_.node(id).value());
    }
  }

  void run(const Pass& pass) {
    for (const Step* step : pass.before) {
      run(*step);
    }
    Band band{.depth = pass.depth};
    for (const Pass::Stage& stage : pass.stages) {
      work_for(graph_.node(stage.step->node), [&] { band.stages.push_back(bind(stage, pass, band)); });
    }
    const GraphNode& last = graph_.node(pass.stages.back().step->node);
    work_for(last, [&] { context_.environment().algebra(last.device()).run_band(band, context_.stop()); });
    for (std::size_t index = 0; index < band.stages.size(); ++index) {
      const Step& step = *pass.stages[index].step;
      note_fused(step, band.stages[index].kernel);
      if (!pass.stages[index].is_transient) {
        graph_.node(step.node).finish(std::move(band.stages[index].output));
        finish_twins(step.node);
      }
    }
  }

  /// `band` holds the stages before it.
  Band::Stage bind(const Pass::Stage& stage, const Pass& pass, const Band& band) {
    const Step& step = *stage.step;
    const GraphNode& node = graph_.node(step.node);
    Band::Stage bound{kernel_of(step)};
    for (const Access& access : step.inputs) {
      const auto gives_it = [&](const Pass::Stage& other) { return other.step->node == access.node; };
      const std::size_t source = std::ranges::find_if(pass.stages, gives_it) - pass.stages.begin();
      const Array& value =
          source < band.stages.size() ? band.stages[source].output : graph_.node(access.node).value();
      bound.inputs.push_back(value.with_layout(graph_.through_views(value.layout, access)));
      bound.sources.push_back(source);
    }
    bound.output = stage.is_transient ? Array{node.dtype(), Layout::dense(node.shape())}
                                      : placement_.output_of(step.node);
    return bound;
  }

  /// Whether the step is a Scatter too short to need stopping, into a tensor that only it and the graph hold.
  /// So a loop of `x = add_at(x, …)` does not copy x.
  [[nodiscard]] bool scatters_in_place(const Step& step) const {
    constexpr std::int64_t most_unstoppable = std::int64_t{1} << 18;
    const GraphNode& node = graph_.node(step.node);
    if (!std::holds_alternative<Scatter>(node.primitive())) {
      return false;
    }
    const NodePtr& target = graph_.entries[graph_.outline[step.node].operands[0]].node;
    return target == node.operands()[0] && target.use_count() == 2 && owns_storage(*target) &&
           node.operands()[1]->size() <= most_unstoppable;
  }

  Array run_primitive(const Step& step) {
    const GraphNode& node = graph_.node(step.node);
    for (const NodeId id : graph_.outline[step.node].operands) {
      read_whole(context_, graph_.node(id));
    }
    if (is_one_of<Concatenate>(node.primitive())) {
      return placement_.concatenated(step.node);
    }
    const bool in_place = scatters_in_place(step);
    Arrays operands;
    for (const NodeId id : graph_.outline[step.node].operands) {
      operands.push_back(graph_.node(id).value());
    }
    ArrayAlgebra& algebra = context_.environment().algebra(node.device());
    const std::span<const Array> all(operands.data(), operands.size());
    if (in_place) {
      algebra.scatter(std::get<Scatter>(node.primitive()), all[0], all.subspan(2), all[1], {});
      return all[0];
    }
    return algebra.apply(node.primitive(), node.type(), all, context_.stop());
  }

  Array run_kernel(const Step& step) {
    const GraphNode& node = graph_.node(step.node);
    Arrays inputs;
    for (const Access& access : step.inputs) {
      if (file_of(graph_.node(access.node)) != nullptr) {
        return run_kernel_from_files(step);
      }
      const Array& value = graph_.node(access.node).value();
      inputs.push_back(value.with_layout(graph_.through_views(value.layout, access)));
    }
    if (!step.body->reduction && step.body->instructions.back().kind == Instruction::Kind::input) {
      return inputs.front();  // A view of what is stored anyway.
    }
    const Kernel kernel = kernel_of(step);
    ArrayAlgebra& algebra = context_.environment().algebra(node.device());
    Array result = placement_.output_of(step.node);
    algebra.run_into(kernel, {inputs.data(), inputs.size()}, result, context_.stop());
    note_fused(step, kernel);
    return result;
  }

  Array run_kernel_from_files(const Step& step) {
    std::vector<Array> inputs;
    std::vector<const IElementFile*> files;
    for (const Access& access : step.inputs) {
      const GraphNode& input = graph_.node(access.node);
      const Array value =
          input.finished() ? input.value() : Array{input.dtype(), Layout::dense(input.shape())};
      inputs.push_back(value.with_layout(graph_.through_views(value.layout, access)));
      files.push_back(file_of(input));
    }
    Array result = placement_.output_of(step.node);
    run_from_files(context_, kernel_of(step), inputs, files, result);
    return result;
  }

  [[nodiscard]] Kernel kernel_of(const Step& step) const {
    const GraphNode& node = graph_.node(step.node);
    const auto* reduce = std::get_if<Reduce>(&node.primitive());
    const GraphNode& domain = reduce != nullptr ? *node.operands()[0] : node;
    Kernel kernel{step.body, domain.shape(), reduce != nullptr ? reduce->axes : AxisSet()};
    for (const NodeId id : step.scalars) {
      kernel.scalars.push_back(*graph_.node(id).constant());
    }
    for (const Access& access : step.counters) {
      const GraphNode& counted = graph_.node(access.node);
      const auto& count = std::get<Count>(counted.primitive());
      Layout layout = graph_.through_views({counted.shape(), count.steps, count.start}, access);
      kernel.counters.push_back({layout.offset, std::move(layout.strides)});
    }
    return kernel;
  }

  void note_fused(const Step& step, const Kernel& kernel) {
    const std::int64_t points = element_count(kernel.extents);
    for (const NodeId id : step.fused) {
      graph_.node(id).cell().recomputed += points + launch_cost;
    }
  }

  Context& context_;
  PendingGraph& graph_;
  Placement placement_;
};

}  // namespace

void expect_pass(const Context& context, double elements) {
  constexpr double elements_in_a_millisecond = 2e6;
  if (elements > elements_in_a_millisecond) {
    context.expect_wait();
  }
}

void force(Context& context, std::span<const NodePtr> roots) {
  if (std::ranges::all_of(roots, &GraphNode::finished)) {
    return;
  }
  if (std::ranges::any_of(roots, &GraphNode::traced)) {
    Operands plain;
    for (const NodePtr& root : roots) {
      plain.push_back(untraced(context, root));
    }
    return force(context, {plain.data(), plain.size()});
  }
  for (const NodePtr& root : roots) {
    read_whole(context, *root);
  }
  PendingGraph graph(context, roots);
  expect_pass(context, graph.work());
  const std::shared_ptr<const Plan> plan = context.environment().plans().plan_for(graph.outline);
  Executor(context, graph, *plan).run(*plan);
}

const Array& force(Context& context, const NodePtr& root) {
  force(context, {&root, 1});
  return root->traced() ? untraced(context, root)->value() : root->value();
}

void force_into(Context& context, const NodePtr& root, const Array& target) {
  read_whole(context, *root);
  if (!root->finished()) {
    PendingGraph graph(context, {&root, 1});
    expect_pass(context, graph.work());
    const std::shared_ptr<const Plan> plan = context.environment().plans().plan_for(graph.outline);
    Executor executor(context, graph, *plan);
    if (!plan->empty() && graph.entries[plan->back().node].node == root) {
      executor.placement().reserve(plan->back().node, target);
    }
    executor.run(*plan);
  }
  if (root->value().data() != target.data() || root->value().layout.strides != target.layout.strides) {
    expect_pass(context, static_cast<double>(root->size()));
    context.environment().algebra(root->device()).copy_into(root->value(), target, context.stop());
  }
}

void bound_pending(Context& context, const NodePtr& node) {
  if (node->traced()) {
    // It is kept for as long as its users are, and so is the node beneath it.
    if (Charge& charge = node->cell().charge; charge.bytes() == 0) {
      charge = Charge(context.budget(), (node->lacks_value() ? 1 : 2) * sizeof(GraphNode));
    }
    return;
  }
  std::uint32_t& pending = node->cell().pending;
  if (pending <= max_pending) {
    return;
  }
  // The running bound counts a shared node once for each path to it.
  std::uint32_t exact = 0;
  std::uint32_t links = 0;
  for_each_node(*node, [&](const GraphNode& under) {
    if (!under.operands().empty()) {
      ++(continues_product(under) ? links : exact);
    }
  });
  exact += links / links_per_operation;
  pending = exact;
  if (exact > max_pending / 2) {
    force(context, node);
  }
}

}  // namespace ricci::core
