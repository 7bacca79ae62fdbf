#include "eval/calculus/expansion.hpp"

#include "eval/tensor/arithmetic.hpp"
#include "expr/build.hpp"
#include "expr/entries/arithmetic.hpp"

namespace ricci::core {
namespace {

NodePtr or_zeros(const NodePtr& term, const GraphNode& like) {
  return term ? term : make_whole_like(0, like);
}

NodePtr plus(const NodePtr& total, const NodePtr& term) {
  return total ? make_map(Op::add, {total, term}) : term;
}

NodePtr placeholder_like(const GraphNode& node) {
  return std::make_shared<GraphNode>(Symbol{}, node.type(), node.device());
}

}  // namespace

void refuse_series(std::string_view what) {
  fail(ErrorKind::value,
       "series: there is no Taylor series at this point, because of {}: choose another point", what);
}

bool Expansion::Series::knows(std::int64_t degree) const {
  return rule == Rule::given ||
         (rule != Rule::undecided && (lowest == 0 || !terms.empty()) && degree < next_degree());
}

NodePtr Expansion::Series::term(std::int64_t degree) const {
  return degree >= lowest && degree < next_degree() ? terms[degree - lowest] : nullptr;
}

Expansion::Expansion(Context& context, const Workshop& workshop, NodePtr symbol, const NodePtr& point)
    : context_(context),
      symbol_(std::move(symbol)),
      offset_(placeholder_like(*symbol_)),
      coefficients_(context, workshop),
      charge_(workshop.budget, 0) {
  const NodePtr one = make_whole_like(1, *symbol_);
  by_node_[symbol_] =
      &add({.node = symbol_, .rule = Rule::given, .terms = {coefficients_.constant(point), one}});
  by_node_[offset_] = &add({.node = offset_, .rule = Rule::given, .terms = {nullptr, one}});
}

std::vector<NodePtr> Expansion::coefficients(const NodePtr& formula, std::int64_t count) {
  Series& whole = series_of(formula);
  // A branch point shows only in a derivative.
  std::vector<Demand> stack{{&whole, std::max<std::int64_t>(count - 1, 1)}};
  while (!stack.empty()) {
    context_.poll();
    Series& series = *stack.back().series;
    series.is_waiting = !series.knows(stack.back().degree);
    if (!series.is_waiting) {
      stack.pop_back();
      continue;
    }
    if (series.rule == Rule::undecided) {
      decide(series);
    } else {
      extend(series);
    }
    if (const std::optional<Demand> demand = std::exchange(demand_, std::nullopt)) {
      if (demand->series->is_waiting) {
        refuse_series("a branch point");  // A term that depends on itself.
      }
      stack.push_back(*demand);
    }
  }
  if (whole.lowest < 0) {
    refuse_series(fmt::format("a pole of order {}", -whole.lowest));
  }
  std::vector<NodePtr> finished;
  for (std::int64_t degree = 0; degree < std::min(count, whole.next_degree()); ++degree) {
    finished.push_back(coefficients_.finished(whole.term(degree)));
  }
  return finished;
}

Expansion::Series& Expansion::add(Series series) {
  charge_.resize(charge_.bytes() + sizeof(Series) + sizeof(GraphNode));
  return all_.emplace_back(std::move(series));
}

Expansion::Series& Expansion::series_of(const NodePtr& formula, bool is_in_slope) {
  std::vector<NodePtr> stack{formula};
  while (!stack.empty()) {
    context_.poll();
    const NodePtr node = stack.back();
    const std::size_t height = stack.size();
    if (!by_node_.contains(node) && node->holds_symbols()) {
      std::ranges::copy_if(node->operands(), std::back_inserter(stack),
                           [&](const NodePtr& operand) { return !by_node_.contains(operand); });
    }
    if (stack.size() == height) {
      stack.pop_back();
      if (!by_node_.contains(node)) {
        by_node_.emplace(node, &series_of_node(node, is_in_slope));
      }
    }
  }
  return *by_node_.at(formula);
}

Expansion::Series& Expansion::series_of_node(const NodePtr& node, bool is_in_slope) {
  if (node->primitive() == symbol_->primitive() && node->type() == symbol_->type()) {
    return *by_node_.at(symbol_);
  }
  std::vector<Series*> operands;
  if (node->holds_symbols()) {
    for (const NodePtr& operand : node->operands()) {
      operands.push_back(by_node_.at(operand));
    }
  }
  if (std::ranges::all_of(operands, &Series::is_constant)) {
    return add({.node = node, .is_constant = true});
  }
  // The derivative of cos is built anew for each sin, and has to find the sin that it came from.
  const auto [first, last] = by_operands_.equal_range(operands);
  for (auto twin = first; twin != last; ++twin) {
    const Series& other = *twin->second;
    if (other.node->primitive() == node->primitive() && other.node->type() == node->type() &&
        (other.is_in_slope == is_in_slope || node->primitive() != Primitive(Map{Op::divide}))) {
      return *twin->second;
    }
  }
  return *by_operands_
              .emplace(operands, &add({.node = node, .operands = operands, .is_in_slope = is_in_slope}))
              ->second;
}

bool Expansion::has(Series& series, std::int64_t degree) {
  if (!series.knows(degree)) {
    demand_ = {&series, degree};
  }
  return !demand_;
}

bool Expansion::operands_have(Series& series, std::int64_t degree) {
  return std::ranges::all_of(series.operands, [&](Series* operand) { return has(*operand, degree); });
}

std::optional<Expansion::Leading> Expansion::leading(Series& series) {
  if (!has(series, -1)) {
    return std::nullopt;
  }
  if (series.lowest < 0) {
    return Leading{series.lowest, series.terms.front()};
  }
  for (; series.searched <= farthest_leading_degree; ++series.searched) {
    if (!has(series, series.searched)) {
      return std::nullopt;
    }
    if (NodePtr term = series.term(series.searched); !coefficients_.vanishes(term)) {
      return Leading{series.searched, std::move(term)};
    }
  }
  return Leading();
}

void Expansion::extend(Series& series) {
  const std::optional<NodePtr> next = next_term(series);
  if (!next) {
    return;
  }
  charge_.resize(charge_.bytes() + sizeof(GraphNode));
  NodePtr term = coefficients_.reduced(*next);
  if (series.terms.empty() && series.lowest < 0 && coefficients_.vanishes(term)) {
    ++series.lowest;
  } else {
    series.terms.push_back(std::move(term));
  }
}

std::optional<NodePtr> Expansion::next_term(Series& series) {
  const std::int64_t degree = series.next_degree();
  Series& first = *series.operands.front();
  switch (series.rule) {
    case Rule::linear:
      return linear_term(series);
    case Rule::product:
      return product_term(series);
    case Rule::quotient:
      return quotient_term(series);
    case Rule::integral:
      return integral_term(series);
    case Rule::derivative:
      if (!has(first, degree + 1)) {
        return std::nullopt;
      }
      if (const NodePtr term = first.term(degree + 1)) {
        return make_map(Op::multiply, {make_whole_like(degree + 1, *term), term});
      }
      return nullptr;
    default:
      return has(first, degree) ? std::optional(first.term(degree)) : std::nullopt;
  }
}

/// Conditions and indices are as they are at the point.
std::optional<NodePtr> Expansion::linear_term(Series& series) {
  const std::int64_t degree = series.next_degree();
  Operands terms;
  bool is_zero = true;
  for (Series* operand : series.operands) {
    const bool is_summand = is_inexact(operand->node->dtype());
    if (!has(*operand, is_summand ? degree : 0)) {
      return std::nullopt;
    }
    const NodePtr term = operand->term(is_summand ? degree : 0);
    is_zero = is_zero && !(is_summand && term);
    terms.push_back(or_zeros(term, *operand->node));
  }
  return is_zero ? nullptr : applied(series.node, std::move(terms));
}

std::optional<NodePtr> Expansion::product_term(Series& series) {
  std::int64_t lowest = 0;
  for (const Series* operand : series.operands) {
    lowest += operand->lowest;
  }
  const std::int64_t above_lowest = series.next_degree() - lowest;
  if (!std::ranges::all_of(series.operands,
                           [&](Series* operand) { return has(*operand, operand->lowest + above_lowest); })) {
    return std::nullopt;
  }
  NodePtr total;
  Operands factors;
  add_products(series, factors, above_lowest, total);
  return total;
}

/// Adds the products that start with `factors`, and whose others lie `degree` above their lowest in all.
void Expansion::add_products(const Series& series, Operands& factors, std::int64_t degree, NodePtr& total) {
  context_.poll();
  if (factors.size() == series.operands.size()) {
    total = plus(total, with_operands(series.node, factors));
    return;
  }
  const Series& operand = *series.operands[factors.size()];
  const bool is_last = factors.size() + 1 == series.operands.size();
  for (std::int64_t own = is_last ? degree : 0; own <= degree && own < std::ssize(operand.terms); ++own) {
    if (const NodePtr& term = operand.terms[own]) {
      factors.push_back(term);
      add_products(series, factors, degree - own, total);
      factors.pop_back();
    }
  }
}

/// Long division.
std::optional<NodePtr> Expansion::quotient_term(Series& series) {
  Series& dividend = *series.operands[0];
  Series& divisor = *series.operands[1];
  const std::int64_t shift = divisor.lowest < 0 ? divisor.lowest : divisor.searched;
  const std::int64_t degree = series.next_degree() + shift;
  if (!has(dividend, degree) || !has(divisor, degree - series.lowest)) {
    return std::nullopt;
  }
  NodePtr rest = dividend.term(degree);
  for (std::int64_t earlier = series.lowest; earlier < series.next_degree(); ++earlier) {
    if (const NodePtr factor = divisor.term(degree - earlier); factor && series.term(earlier)) {
      rest = plus(rest, make_map(Op::negative, {make_map(Op::multiply, {series.term(earlier), factor})}));
    }
  }
  return rest ? make_map(Op::divide, {rest, divisor.term(shift)}) : nullptr;
}

std::optional<NodePtr> Expansion::integral_term(Series& series) {
  const std::int64_t degree = series.next_degree();
  if (series.helper == nullptr) {
    const NodePtr slope = slope_of(series);
    series.helper = &series_of(or_zeros(slope, *series.node), true);
  }
  if (!has(*series.helper, degree - 1)) {
    return std::nullopt;
  }
  const NodePtr term = series.helper->term(degree - 1);
  if (term && is_complex(term->dtype())) {
    return compute(context_, Op::divide, {term, degree});  // Which goes by parts.
  }
  return term ? make_map(Op::divide, {term, make_whole_like(degree, *term)}) : nullptr;
}

/// The node on terms of its operands. Some primitives stand only in formulas, so on numbers they are worked
/// out.
NodePtr Expansion::applied(const NodePtr& node, Operands terms) {
  if (is_one_of<Map>(node->primitive()) || std::ranges::any_of(terms, &GraphNode::traced)) {
    return with_operands(node, std::move(terms));
  }
  return reapply(node->primitive(), {context_, node->type(), node->device(), std::move(terms)});
}

/// The derivative as a formula in the node, its operands, and placeholders for their derivatives.
NodePtr Expansion::slope_of(const Series& series) {
  const NodePtr& node = series.node;
  Operands tangents;
  for (Series* operand : series.operands) {
    const bool moves = !operand->is_constant && is_inexact(operand->node->dtype());
    const NodePtr& tangent = tangents.emplace_back(moves ? placeholder_like(*operand->node) : nullptr);
    if (tangent) {
      by_node_[tangent] = &add({.node = tangent, .operands = {operand}, .rule = Rule::derivative});
    }
  }
  if (!is_inexact(node->dtype()) || std::ranges::count(tangents, nullptr) == std::ssize(tangents)) {
    return nullptr;
  }
  // The rule of a power brings in the next lower one, so each term would start a series of its own.
  if (node->primitive() == Primitive(Map{Op::power}) && !tangents[1]) {
    const NodePtr ratio = make_map(Op::divide, {tangents[0], node->operands()[0]});
    return make_map(Op::multiply, {node->operands()[1], make_map(Op::multiply, {node, ratio})});
  }
  return push_forward(Site(context_, node, formula_level), {tangents.data(), tangents.size()});
}

}  // namespace ricci::core
