#include "session/compile/stages.hpp"

#include "eval/calculus/levels.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

using Axes = std::vector<std::optional<std::size_t>>;
using Names = std::map<const GraphNode*, std::string>;

/// A node, with the stage's axis for each of its own. One node may lie in several ways.
using Use = std::pair<NodePtr, Axes>;

[[noreturn]] void refuse(const GraphNode& node) {
  const char* work = std::visit(Overloaded{
                                    [](const View&) { return "a slice, an index or a reshape"; },
                                    [](const Reshape&) { return "a reshape"; },
                                    [](const Contract&) { return "a product such as @ or einsum"; },
                                    [](const Gather&) { return "indexing by a tensor"; },
                                    [](const Concatenate&) { return "joining tensors"; },
                                    [](const Scan&) { return "a running total"; },
                                    [](const Sort&) { return "sorting"; },
                                    [](const Write&) { return "an indexed update"; },
                                    [](const Scatter&) { return "an indexed update"; },
                                    [](const Correlate&) { return "a convolution"; },
                                    [](const Transfer&) { return "a move between devices"; },
                                    [](const auto&) { return "linear algebra"; },
                                },
                                node.primitive());
  Error error(ErrorKind::value, fmt::format("{} needs elements of other blocks", work));
  if (const SourcePtr& source = node.cell().source) {
    source->locate(error, node.span);
  }
  throw error;  // NOLINT(*-throw-by-value-catch-by-reference)
}

/// Of the view's source, if the view only reorders, adds and repeats axes.
std::optional<Axes> axes_under(const GraphNode& node, const View& view, const Axes& axes) {
  const Shape& shape = node.operands()[0]->shape();
  Axes under(shape.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (const auto [source, step] = view.axes[axis]; step != 0 && node.shape()[axis] != 1) {
      if (step != 1 || node.shape()[axis] != shape[source]) {
        return std::nullopt;
      }
      under[source] = axes[axis];
    }
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && !under[axis]) {
      return std::nullopt;
    }
  }
  return under;
}

Split::Reduction reduction_of(Op op, DType dtype) {
  using enum Split::Reduction;
  if (op == Op::minimum || op == Op::maximum) {
    return op == Op::minimum ? min : max;
  }
  if (dtype == DType::bool_) {
    return op == Op::add ? max : min;
  }
  return op == Op::add ? sum : product;
}

class StageBuilder {
 public:
  StageBuilder(Context& context, const Names& names, const std::map<const GraphNode*, std::size_t>& earlier)
      : context_(context), names_(names), earlier_(earlier) {}

  void add_to(Stages& stages, const NodePtr& values, const Reduce* reduce) && {
    stage_ = {.shape = {values->shape().begin(), values->shape().end()}, .dtype = values->dtype()};
    Axes axes(values->rank());
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      axes[axis] = values->shape()[axis] == 1 ? std::nullopt : std::optional(axis);
      if (reduce != nullptr && reduce->axes[axis]) {
        stage_.reduced_axes.push_back(axis);
        stage_.reduction = reduction_of(reduce->op, values->dtype());
      }
    }
    for (std::vector<Use> stack{{values, axes}}; !stack.empty();) {
      context_.poll();
      visit(stack);
    }
    stages.described.push_back(std::move(stage_));
    stages.pieces.push_back(std::move(pieces_));
  }

 private:
  /// Makes a piece of the top use, or else puts an operand of it above.
  void visit(std::vector<Use>& stack) {
    const Use use = stack.back();
    const std::vector<Use> operands = operands_of(use);
    std::vector<std::size_t> numbers;
    for (const Use& operand : operands) {
      const auto known = numbers_.find(operand);
      if (known == numbers_.end()) {
        stack.push_back(operand);
        return;
      }
      numbers.push_back(known->second);
    }
    stack.pop_back();
    const GraphNode& node = *use.first;
    if (const auto* map = std::get_if<Map>(&node.primitive());
        map != nullptr && operands.size() == info(map->op).arity && !is_rounded(node)) {
      pieces_.push_back({*map, node.dtype(), numbers});
    } else if (operands.empty()) {
      pieces_.push_back({leaf(use), node.dtype()});
    } else {
      numbers_.emplace(use, numbers.front());
      return;
    }
    numbers_.emplace(use, pieces_.size() - 1);
  }

  /// Whether it is a constant in exact form, which stands for its value in floats.
  static bool is_rounded(const GraphNode& node) { return node.traced() && !node.lacks_value(); }

  [[nodiscard]] std::vector<Use> operands_of(const Use& use) const {
    const auto& [node, axes] = use;
    if (is_rounded(*node)) {
      return {{untraced(context_, node), axes}};
    }
    std::vector<Use> operands;
    if (is_one_of<Map, Detach>(node->primitive())) {
      for (const NodePtr& operand : node->operands()) {
        operands.emplace_back(operand, axes);
      }
    } else if (const auto* view = std::get_if<View>(&node->primitive());
               view != nullptr && !node->finished()) {
      if (std::optional<Axes> under = axes_under(*node, *view, axes)) {
        operands.emplace_back(node->operands()[0], *std::move(under));
      }
    }
    return operands;
  }

  decltype(Piece::what) leaf(const Use& use) {
    const auto& [node, axes] = use;
    if (const Scalar* value = node->constant()) {
      return Fill{*value};
    }
    if (const auto* count = std::get_if<Count>(&node->primitive())) {
      return Count{count->start, along_stage(count->steps, axes)};
    }
    if (!node->traced()) {
      const Array whole = to_host(context_, node);
      const Shape shape(stage_.shape.begin(), stage_.shape.end());
      return whole.with_layout({shape, along_stage(whole.layout.strides, axes), whole.layout.offset});
    }
    if (const auto name = names_.find(node.get()); name != names_.end()) {
      stage_.sources.push_back({.input = name->second, .axes = axes});
    } else if (const auto stage = earlier_.find(node.get()); stage != earlier_.end()) {
      stage_.sources.push_back({.stage = stage->second, .axes = axes});
    } else {
      refuse(*node);
    }
    return Piece::FromSource{stage_.sources.size() - 1};
  }

  [[nodiscard]] Strides along_stage(const Strides& strides, const Axes& axes) const {
    Strides along(stage_.shape.size());
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (const std::optional<std::size_t> place = axes[axis]) {
        along[*place] = strides[axis];
      }
    }
    return along;
  }

  Context& context_;
  const Names& names_;
  const std::map<const GraphNode*, std::size_t>& earlier_;
  Split::Stage stage_;
  std::vector<Piece> pieces_;
  std::map<Use, std::size_t> numbers_;
};

}  // namespace

Op operation_of(Split::Reduction reduction) {
  constexpr std::array operations{Op::add, Op::add, Op::multiply, Op::minimum, Op::maximum};
  return operations.at(static_cast<std::size_t>(reduction));
}

AxisSet reduced_axes_of(const Split::Stage& stage) {
  AxisSet axes;
  for (const std::size_t axis : stage.reduced_axes) {
    axes.set(axis);
  }
  return axes;
}

Stages cut_into_stages(Context& context, const NodePtr& root, const Names& names) {
  if (root->holds_symbols()) {
    fail(ErrorKind::type, "the result depends on {}", describe_unknown(*root));
  }
  Stages stages{context.environment().trunk()};
  std::map<const GraphNode*, std::size_t> reductions;
  for (const NodePtr& node : operands_first({&root, 1}, &GraphNode::lacks_value, context.stop())) {
    if (const auto* reduce = std::get_if<Reduce>(&node->primitive())) {
      StageBuilder(context, names, reductions).add_to(stages, node->operands()[0], reduce);
      reductions.emplace(node.get(), stages.described.size() - 1);
    }
  }
  if (!reductions.contains(root.get())) {
    StageBuilder(context, names, reductions).add_to(stages, root, nullptr);
  }
  return stages;
}

}  // namespace ricci::core
