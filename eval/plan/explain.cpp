#include <fmt/format.h>

#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/plan/pending_graph.hpp"

namespace ricci::core {
namespace {

std::string primitive_name(const Primitive& primitive) {
  return std::visit(Overloaded{
                        [](const Fill&) { return "fill (folded on the host)"; },
                        [](const Count&) { return "count"; },
                        [](const Reshape&) { return "reshape"; },
                        [](const MatMul&) { return "matmul"; },
                        [](const Gather&) { return "gather"; },
                        [](const Concatenate&) { return "concatenate"; },
                        [](const auto&) { return "view"; },
                    },
                    primitive);
}

std::string describe_kernel(const Step& step, const GraphNode& node) {
  std::vector<std::string> operations;
  for (const Instruction& instruction : step.body->instructions) {
    if (instruction.kind == Instruction::Kind::map) {
      operations.emplace_back(info(instruction.op).name);
    }
  }
  const std::optional<Op> reduction = step.body->reduction;
  if (reduction) {
    operations.push_back(fmt::format("reduce by {}", info(*reduction).name));
  }
  if (operations.empty()) {
    return "view";
  }
  return fmt::format("kernel over {} reading {} [{}]",
                     to_string((reduction ? *node.operands()[0] : node).shape()), step.inputs.size(),
                     fmt::join(operations, ", "));
}

}  // namespace

std::string explain(Context& context, const NodePtr& root) {
  if (root->finished()) {
    return fmt::format("finished, on {}", root->device().name());
  }
  const PendingGraph graph({&root, 1}, *context.budget());
  std::vector<std::string> lines;
  for (const Step& step : make_plan(graph.outline)) {
    const GraphNode& node = graph.node(step.node);
    lines.push_back(fmt::format("{}. {} on {} -> {} {}, {}", lines.size() + 1,
                                step.body ? describe_kernel(step, node) : primitive_name(node.primitive()),
                                node.device().name(), info(node.dtype()).name, to_string(node.shape()),
                                format_bytes(node.bytes())));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace ricci::core
