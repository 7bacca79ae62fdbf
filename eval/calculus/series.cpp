#include "eval/calculus/series.hpp"

#include <cmath>

#include "eval/calculus/expansion.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/convert.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/entries.hpp"
#include "expr/entries/arithmetic.hpp"
#include "expr/simplify/tensor/node_table.hpp"

namespace ricci::core {
namespace {

/// Entries are expanded one by one, since each may have a zero or a pole of its own. Larger tensors, and
/// those of tensor symbols, have tensors for coefficients.
bool is_small(const GraphNode& node) {
  constexpr std::int64_t most_entries = 1024;
  return !is_symbolic(node.shape()) && node.size() > 0 && node.size() <= most_entries;
}

bool has_small_operands(const GraphNode& node) {
  return std::ranges::all_of(node.operands(), [](const NodePtr& operand) { return is_small(*operand); });
}

/// Of a point that holds symbols, only the constants in it can be judged.
bool is_finite(Context& context, const NodePtr& point) {
  if (!point->lacks_value()) {
    return std::isfinite(to_real(context, item(context, point), "the point"));
  }
  const auto is_unbounded = [](const NodePtr& node) {
    return node->constant() != nullptr && !std::isfinite(node->constant()->as<double>());
  };
  return std::ranges::none_of(
      operands_first({&point, 1}, &GraphNode::holds_symbols, context.stop()),
      [&](const NodePtr& node) { return std::ranges::any_of(node->operands(), is_unbounded); });
}

/// `coefficient * power`, with the power over the fraction's bar: `2 * x^5 / 15`.
NodePtr term_of(const NodePtr& coefficient, const NodePtr& power) {
  if (indexed::is_map(coefficient, Op::negative, Op::divide)) {
    Operands operands = coefficient->operands();
    operands[0] = term_of(operands[0], power);
    return with_operands(coefficient, std::move(operands));
  }
  return is_whole_leaf(*coefficient, -1) ? make_map(Op::negative, {power})
                                         : sparse_multiply(coefficient, power);
}

NodePtr polynomial(const Workshop& workshop, Nodes coefficients, const NodePtr& offset,
                   const GraphNode& like) {
  NodePtr total = make_whole_like(0, like);
  Charge charge(workshop.budget, 0);
  for (std::int64_t degree = 0; degree < std::ssize(coefficients); ++degree) {
    if (!coefficients[degree]) {
      continue;
    }
    charge.resize(charge.bytes() + 4 * sizeof(GraphNode));
    NodePtr term = coefficients[degree];
    if (degree > 0) {
      const NodePtr power =
          degree == 1 ? offset : make_map(Op::power, {offset, make_whole_like(degree, *offset)});
      term = term_of(term, make_broadcast(make_cast(power, like.dtype()), like.shape()));
    }
    total = sparse_add(total, term);
  }
  return total;
}

}  // namespace

NodePtr taylor_polynomial(Context& context, const NodePtr& formula, const NodePtr& variable,
                          const NodePtr& at, std::int64_t order) {
  if (is_complex(formula->dtype())) {
    return make_map(Op::complex, {taylor_polynomial(context, real_part(formula), variable, at, order),
                                  taylor_polynomial(context, imaginary_part(formula), variable, at, order)});
  }
  const auto is_variable = [&](const NodePtr& symbol) {
    return symbol->primitive() == variable->primitive();
  };
  if (std::ranges::any_of(symbols_in(context, at), is_variable)) {
    fail(ErrorKind::value, "series: the point depends on the variable: use another symbol for it");
  }
  const Workshop workshop = workshop_of(context);
  const NodePtr point = simplify(workshop, at, Goal::tidy);
  if (!is_finite(context, point)) {
    fail(ErrorKind::value,
         "series: the point must be finite; for large x, expand subs(expr, x=1 / t) about t = 0");
  }
  Expansion expansion(context, workshop, variable, point);
  const NodePtr offset = sparse_subtract(variable, point);
  const auto expanded = [&](const NodePtr& part) {
    return polynomial(workshop, expansion.coefficients(part, order), offset, *part);
  };
  const auto is_tensor = [](const NodePtr& symbol) { return symbol->rank() > 0; };
  if (!is_small(*formula) || std::ranges::any_of(symbols_in(context, formula), is_tensor)) {
    return expanded(formula);
  }
  std::vector<NodePtr> entries = Entries(workshop, has_small_operands).all(formula);
  std::ranges::transform(entries, entries.begin(), expanded);
  return make_tensor_of(entries, formula->shape());
}

}  // namespace ricci::core
