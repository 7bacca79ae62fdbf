#include "eval/calculus/derivative.hpp"

#include "eval/calculus/formulas.hpp"
#include "eval/calculus/jacobian.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/calculus/partials.hpp"
#include "eval/calculus/unknowns.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/contraction.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// The derivative of a tensor by itself.
NodePtr deltas(Context& context, const GraphNode& model) {
  const auto rank = static_cast<Label>(model.rank());
  std::vector<NodePtr> factors;
  std::vector<Labels> labels;
  Labels result(2 * model.rank());
  for (Label axis = 0; axis < rank; ++axis) {
    const auto twin = static_cast<Label>(rank + axis);
    factors.push_back(make_identity(model.shape()[axis], model.device()));
    labels.push_back({axis, twin});
    result[axis] = axis;
    result[twin] = twin;
  }
  return contract(context, factors, labels, result);
}

/// The rule of a determinant divides by it, so that of a small matrix of scalars is written out first.
NodePtr with_determinants_written_out(Context& context, const NodePtr& formula) {
  const auto is_tensor = [](const NodePtr& symbol) { return symbol->rank() > 0; };
  const bool may_help =
      holds_primitive(context, formula, MatrixFunction{MatrixFunction::Kind::determinant}) &&
      std::ranges::none_of(symbols_in(context, formula), is_tensor);
  return may_help ? simplified(context, formula, Goal::tidy) : formula;
}

class Differentiator {
 public:
  Differentiator(Context& context, NodePtr formula)
      : context_(context), formula_(std::move(formula)), symbols_(symbols_in(context, formula_)) {}

  [[nodiscard]] NodePtr by_symbol(const NodePtr& symbol) const {
    NodePtr result;
    if (symbol->rank() == 0) {
      result = along(*symbol, exact("1", {}));
    } else if (symbol->size() != 0) {
      result = formula_->rank() == 0 ? gradient(*symbol) : along_every_element(*symbol);
    }
    return result ? result : exact("0", joined(formula_->shape(), symbol->shape()));
  }

  [[nodiscard]] NodePtr by_elements(const NodePtr& variable) const {
    const Shape column = joined(formula_->shape(), {1});
    std::vector<NodePtr> columns;
    constexpr std::string_view refusal =
        "diff: a variable is a symbol, an element of one, or a tensor of those, as in [x, q[0]]";
    for (const Unknown& unknown : unknowns_in(context_, variable, refusal)) {
      const NodePtr slope = by_element(unknown);
      columns.push_back(slope ? make_reshape(slope, column) : exact("0", column));
    }
    return make_reshape(make_concatenate(columns, formula_->rank()),
                        joined(formula_->shape(), variable->shape()));
  }

 private:
  [[nodiscard]] NodePtr exact(const char* text, Shape shape) const {
    return make_cast(make_exact(text, std::move(shape), formula_->device()), formula_->dtype());
  }

  [[nodiscard]] std::vector<NodePtr> nodes_of(const GraphNode& symbol) const {
    std::vector<NodePtr> found;
    std::ranges::copy_if(symbols_, std::back_inserter(found), [&](const NodePtr& node) {
      return node->primitive() == symbol.primitive() && node->shape() == symbol.shape();
    });
    return found;
  }

  /// In one direction. Here and below, null stands for zero.
  [[nodiscard]] NodePtr along(const GraphNode& symbol, const NodePtr& direction) const {
    const std::vector<NodePtr> inputs = nodes_of(symbol);
    const std::vector tangents(inputs.size(), make_cast(direction, symbol.dtype()));
    return forward_mode(context_, {formula_level, inputs, {&formula_, 1}}, tangents).front();
  }

  [[nodiscard]] NodePtr gradient(const GraphNode& symbol) const {
    if (is_complex(formula_->dtype())) {
      return along_every_element(symbol);
    }
    const NodePtr one = exact("1", {});
    NodePtr total;
    for (NodePtr& part :
         reverse_mode(context_, {formula_level, nodes_of(symbol), {&formula_, 1}}, {&one, 1})) {
      total = sum_of(context_, std::move(total), std::move(part));
    }
    return total;
  }

  [[nodiscard]] NodePtr along_every_element(const GraphNode& symbol) const {
    const Level level = context_.environment().new_level();
    const NodePtr direction = make_placeholder(level, symbol.type(), symbol.device());
    const NodePtr slope = along(symbol, direction);
    if (!slope) {
      return nullptr;
    }
    const NodePtr basis = deltas(context_, symbol);
    const Dependence of{level, {&direction, 1}, {&slope, 1}};
    return rotated(batch_mode(context_, of, symbol.shape(), {&basis, 1}).front(), symbol.rank());
  }

  [[nodiscard]] NodePtr by_element(const Unknown& unknown) const {
    const auto& [symbol, index] = unknown;
    if (!is_symbolic(symbol->shape())) {
      return along(*symbol, make_write(exact("0", symbol->shape()), {{}, index}, exact("1", {})));
    }
    View row = whole_view(symbol->rank());
    row.starts = joined(row.starts, index);
    return along(*symbol, make_view(deltas(context_, *symbol), row, symbol->shape()));
  }

  Context& context_;
  NodePtr formula_;
  std::vector<NodePtr> symbols_;
};

}  // namespace

NodePtr derivative(Context& context, const NodePtr& formula, const NodePtr& variable) {
  const NodePtr inexact = make_cast(formula, promote(formula->dtype(), DType::float64));
  const Differentiator by(context, with_determinants_written_out(context, inexact));
  return simplified(
      context, is_one_of<Symbol>(variable->primitive()) ? by.by_symbol(variable) : by.by_elements(variable),
      Goal::tidy);
}

}  // namespace ricci::core
