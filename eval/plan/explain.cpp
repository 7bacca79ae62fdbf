#include <fmt/format.h>

#include "eval/plan/force.hpp"
#include "eval/plan/lowering.hpp"
#include "eval/plan/passes.hpp"

namespace ricci::core {
namespace {

std::string_view factorisation_name(Factorise::Kind kind) {
  constexpr auto names = std::to_array({"solve", "determinant", "cholesky", "qr", "eigh", "svd"});
  return names.at(static_cast<std::size_t>(kind));
}

std::string describe_primitive(const GraphNode& node) {
  const auto shape = [&](std::size_t operand) { return to_string(node.operands()[operand]->shape()); };
  return std::visit(
      Overloaded{
          [](const Fill&) -> std::string { return "fill (folded on the host)"; },
          [](const Count&) -> std::string { return "count"; },
          [&](const Reshape&) { return fmt::format("copy of {} to merge axes", shape(0)); },
          [&](const MatMul&) { return fmt::format("matmul of {} by {}", shape(0), shape(1)); },
          [&](const Correlate&) { return fmt::format("correlate {} with {}", shape(0), shape(1)); },
          [&](const Gather&) { return fmt::format("gather from {}", shape(0)); },
          [](const Concatenate& join) { return fmt::format("concatenate along axis {}", join.axis); },
          [&](const Scatter& scatter) {
            return fmt::format("scatter of {}{}{}", shape(1), scatter.combine ? " by " : "",
                               scatter.combine ? info(*scatter.combine).name : "");
          },
          [](const Scan& scan) {
            return fmt::format("scan by {} along axis {}", info(scan.op).name, scan.axis);
          },
          [](const Sort& sort) {
            return fmt::format("{} along axis {}", sort.positions ? "argsort" : "sort", sort.axis);
          },
          [&](const Factorise& factorise) {
            return fmt::format("factorise {} for {}", shape(0), factorisation_name(factorise.kind));
          },
          [](const auto&) -> std::string { return "view"; },
      },
      node.primitive());
}

std::string describe_kernel(const KernelBody& body, const GraphNode& node) {
  std::vector<std::string> operations;
  for (const Instruction& instruction : body.instructions) {
    if (instruction.kind == Instruction::Kind::map) {
      operations.emplace_back(info(instruction.op).name);
    }
  }
  if (body.reduction) {
    operations.push_back(fmt::format("reduce by {}", info(*body.reduction).name));
  }
  return fmt::format("kernel over {} [{}]", to_string((body.reduction ? *node.operands()[0] : node).shape()),
                     fmt::join(operations, ", "));
}

/// The operands by number, in brackets that show which are multiplied first.
std::string describe_order(const Order& order) {
  std::vector<std::string> products;
  for (std::size_t index = 0; index <= order.size(); ++index) {
    products.push_back(std::to_string(index + 1));
  }
  for (const Join join : order) {
    products[join.left] = fmt::format("({} {})", products[join.left], products[join.right]);
  }
  return products[order.back().left];
}

std::string describe_contraction(const Contraction& contraction) {
  std::vector<std::string> shapes;
  for (const Factor& factor : contraction.factors()) {
    shapes.push_back(to_string(factor.node->shape()));
  }
  const Network& network = contraction.network();
  std::string text =
      fmt::format("contraction of {} in the order {}: {:.12g} multiplications", fmt::join(shapes, ", "),
                  describe_order(contraction.order()), multiplications(network, contraction.order()));
  if (contraction.order() != network.written) {
    text += fmt::format(", against {:.12g} as written", multiplications(network, network.written));
  }
  return text;
}

/// An element that is broadcast counts once.
std::size_t distinct_bytes(const Layout& layout, DType dtype) {
  std::size_t bytes = info(dtype).size;
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    bytes *= layout.strides[axis] == 0 && layout.shape[axis] != 0 ? 1 : layout.shape[axis];
  }
  return bytes;
}

class Explanation {
 public:
  Explanation(Context& context, const NodePtr& root)
      : graph_(context, {&root, 1}), is_transient_(graph_.outline.size()), numbers_(graph_.outline.size()) {
    for (const PendingGraph::Entry& entry : graph_.entries) {
      const auto twin = std::ranges::find_if(entry.twins, [](const NodePtr& node) {
        return std::holds_alternative<Contract>(node->primitive());
      });
      if (twin != entry.twins.end()) {
        if (const Contraction contraction(context, **twin); !contraction.order().empty()) {
          lines_.push_back(describe_contraction(contraction));
        }
      }
    }
    const Plan plan = make_plan(graph_.outline);
    const std::vector<Pass> passes = find_passes(context, graph_, plan);
    for (const Pass& pass : passes) {
      for (const Pass::Stage& stage : pass.stages) {
        is_transient_[stage.step->node] = stage.is_transient;
      }
    }
    for (const Step& step : plan) {
      if (!is_view(step)) {
        add(step);
      }
    }
    for (const Pass& pass : passes) {
      add(pass);
    }
    lines_.push_back(steps_ == 0 ? fmt::format("a view, on {}", root->device().name())
                                 : fmt::format("in all, reads {} and stores {}", format_bytes(read_),
                                               format_bytes(stored_)));
  }

  [[nodiscard]] std::string text() const { return fmt::format("{}", fmt::join(lines_, "\n")); }

 private:
  /// Whether the step moves no element.
  [[nodiscard]] bool is_view(const Step& step) const {
    if (step.body) {
      return !step.body->reduction && step.body->instructions.back().kind == Instruction::Kind::input;
    }
    const GraphNode& node = graph_.node(step.node);
    if (std::holds_alternative<Reshape>(node.primitive())) {
      const GraphNode& source = graph_.node(graph_.outline[step.node].operands[0]);
      return expected_layout(source).reshaped(node.shape()).has_value();
    }
    return std::holds_alternative<View>(node.primitive());
  }

  [[nodiscard]] std::size_t bytes_read(const Step& step) const {
    std::vector<Access> inputs = step.inputs;
    if (!step.body) {
      for (const NodeId operand : graph_.outline[step.node].operands) {
        inputs.push_back({operand, {}});
      }
    }
    const GraphNode& node = graph_.node(step.node);
    const bool gathers = std::holds_alternative<Gather>(node.primitive());
    std::size_t total = 0;
    for (const Access& access : inputs) {
      if (is_transient_[access.node]) {
        continue;
      }
      const GraphNode& input = graph_.node(access.node);
      const std::size_t bytes = std::min(
          input.bytes(), distinct_bytes(graph_.through_views(expected_layout(input), access), input.dtype()));
      total += gathers && &access == &inputs.front() ? std::min(bytes, node.bytes()) : bytes;
    }
    return total;
  }

  void add(const Step& step) {
    const GraphNode& node = graph_.node(step.node);
    const std::size_t read = bytes_read(step);
    const std::size_t stored = is_transient_[step.node] ? 0 : node.bytes();
    numbers_[step.node] = ++steps_;
    lines_.push_back(fmt::format("{}. {} on {} -> {} {}, reads {}, stores {}", steps_,
                                 step.body ? describe_kernel(*step.body, node) : describe_primitive(node),
                                 node.device().name(), info(node.dtype()).name, to_string(node.shape()),
                                 format_bytes(read), format_bytes(stored)));
    read_ += read;
    stored_ += stored;
  }

  void add(const Pass& pass) {
    std::vector<std::size_t> numbers;
    for (const Pass::Stage& stage : pass.stages) {
      numbers.push_back(numbers_[stage.step->node]);
    }
    lines_.push_back(fmt::format("steps {} share one pass over memory", fmt::join(numbers, ", ")));
  }

  PendingGraph graph_;
  std::vector<bool> is_transient_;    // By node, as is `numbers_`.
  std::vector<std::size_t> numbers_;  // Of its step, as printed.
  std::vector<std::string> lines_;
  std::size_t steps_ = 0;
  std::size_t read_ = 0;
  std::size_t stored_ = 0;
};

}  // namespace

std::string explain(Context& context, const NodePtr& root) {
  if (root->finished()) {
    return fmt::format("finished, on {}", root->device().name());
  }
  return Explanation(context, root).text();
}

}  // namespace ricci::core
