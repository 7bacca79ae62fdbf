#include "eval/calculus/formulas.hpp"

#include <cmath>

#include "eval/calculus/levels.hpp"
#include "eval/calculus/sweep.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "expr/build.hpp"
#include "expr/print.hpp"

namespace ricci::core {
namespace {

/// The value of a real constant, if that is an integer that no rounding can have made one.
std::optional<std::int64_t> whole_value(const GraphNode& node) {
  const std::optional<Scalar> known = is_complex(node.dtype()) ? std::nullopt : known_element(node);
  if (!known) {
    return std::nullopt;
  }
  const auto value = known->as<double>();
  const bool is_whole = std::abs(value) <= 0x1p53 && value == std::trunc(value);
  return is_whole ? std::optional(static_cast<std::int64_t>(value)) : std::nullopt;
}

/// The index in a view's source of the view's element at `index`.
Shape through(const View& view, const Shape& index) {
  return compose(view, {{}, index}).starts;
}

bool is_slice(const View& view) {
  return std::ranges::all_of(view.axes, [&](const View::Axis& axis) {
    return axis.step == 0 || std::ranges::count(view.axes, axis.source, &View::Axis::source) == 1;
  });
}

/// The inverse of `through`, for a slice; nothing outside it.
std::optional<Shape> back_through(const View& view, const Shape& shape, const Shape& index) {
  Shape inner(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (const auto [source, step] = view.axes[axis]; step != 0) {
      inner[axis] =
          std::clamp<std::int64_t>((index[source] - view.starts[source]) / step, 0, shape[axis] - 1);
    }
  }
  return through(view, inner) == index ? std::optional(inner) : std::nullopt;
}

/// Moves to the operand that holds the element. False if it is computed here.
bool descend(NodePtr& tensor, Shape& index) {
  const Operands& operands = tensor->operands();
  if (!is_formula(*tensor) || is_symbolic(tensor->shape())) {
    return false;
  }
  std::size_t holder = 0;
  if (const auto* view = std::get_if<View>(&tensor->primitive())) {
    index = through(*view, index);
  } else if (const auto* parts = std::get_if<Concatenate>(&tensor->primitive())) {
    for (; index[parts->axis] >= operands[holder]->shape()[parts->axis]; ++holder) {
      index[parts->axis] -= operands[holder]->shape()[parts->axis];
    }
  } else if (const auto* write = std::get_if<Write>(&tensor->primitive());
             write != nullptr && is_slice(write->view)) {
    if (std::optional<Shape> inner = back_through(write->view, operands[1]->shape(), index)) {
      index = *std::move(inner);
      holder = 1;
    }
  } else {
    return false;
  }
  tensor = NodePtr(operands[holder]);
  return true;
}

}  // namespace

NodePtr to_formula(Context& context, const Value& value) {
  if (value.is<std::int64_t>() || value.is<BigIntegerPtr>()) {
    return make_exact(to_str(context, value), {}, context.environment().default_device());
  }
  return to_tensor(context, value);
}

Value formula_value(Context& context, const NodePtr& formula) {
  if (formula->rank() != 0) {
    return formula;
  }
  if (const Scalar* value = formula->constant()) {
    return to_number(*value);
  }
  const auto* exact = std::get_if<Exact>(&formula->primitive());
  if (exact != nullptr && exact->text != "pi" && exact->text != "e") {
    return integer_from_decimal(context.budget(), exact->text);
  }
  return formula;
}

NodePtr exact_if_whole(const NodePtr& node) {
  const std::optional<std::int64_t> whole =
      node->dtype() == DType::float64 ? whole_value(*node) : std::nullopt;
  return whole ? make_exact(std::to_string(*whole), node->shape(), node->device()) : node;
}

NodePtr unless_exactly_zero(const NodePtr& node) {
  const auto* exact = std::get_if<Exact>(&node->primitive());
  return exact != nullptr && exact->text == "0" ? nullptr : node;
}

NodePtr rounded_unless_short(Context& context, const NodePtr& node) {
  constexpr std::uint32_t most_operations = 64;
  if (node->level() != formula_level || node->holds_symbols()) {
    return node;
  }
  const auto is_exact = [](const NodePtr& operand) { return operand->traced() || whole_value(*operand); };
  const bool only_arranges = is_one_of<View, Reshape, Concatenate>(node->primitive());
  const bool is_short = node->dtype() == DType::float64 && node->cell().pending <= most_operations &&
                        std::ranges::all_of(node->operands(), is_exact);
  return only_arranges || is_short ? node : untraced(context, node);
}

NodePtr element_of(NodePtr tensor, Shape index) {
  while (descend(tensor, index)) {
  }
  return make_view(tensor, {{}, std::move(index)}, {});
}

Workshop workshop_of(Context& context) {
  context.expect_wait();
  return {context.stop(), context.budget(),
          [&context](const NodePtr& node) { return to_host(context, node); }};
}

NodePtr simplified(Context& context, const NodePtr& formula, Goal goal) {
  return is_formula(*formula) ? simplify(workshop_of(context), formula, goal) : formula;
}

bool holds_primitive(Context& context, const NodePtr& formula, const Primitive& primitive) {
  return std::ranges::any_of(operands_first({&formula, 1}, &GraphNode::holds_symbols, context.stop()),
                             [&](const NodePtr& node) { return node->primitive() == primitive; });
}

NodePtr as_printed(Context& context, const NodePtr& tensor) {
  const NodePtr formula = below(context, tensor, formula_level + 1);
  // A complex function is built from the parts of its operand, which nobody wrote.
  const bool is_as_written = formula->holds_symbols() && !holds_primitive(context, formula, Map{Op::imag});
  return is_as_written ? formula : simplified(context, formula, Goal::tidy);
}

std::optional<std::string> text_if_formula(Context& context, const NodePtr& tensor) {
  if (tensor->level() != formula_level && !tensor->lacks_value()) {
    return std::nullopt;
  }
  return formula_text(workshop_of(context), as_printed(context, tensor));
}

std::vector<NodePtr> symbols_in(Context& context, const NodePtr& formula) {
  std::vector<NodePtr> symbols = sweep_order(context, {&formula, 1}, formula_level);
  std::erase_if(symbols, [](const NodePtr& node) { return !is_one_of<Symbol>(node->primitive()); });
  return symbols;
}

}  // namespace ricci::core
