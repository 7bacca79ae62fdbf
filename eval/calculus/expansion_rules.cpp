// How each node's series follows from its operands', and where it has none.
#include <cmath>

#include "eval/calculus/expansion.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/calculus/series_identities.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/term.hpp"
#include "expr/entries/arithmetic.hpp"

namespace ricci::core {
namespace {

constexpr std::int64_t highest_pole = 10'000;

bool is_linear(const Primitive& primitive) {
  return std::visit(
      Overloaded{[](const Reduce& how) { return how.op == Op::add; },
                 [](const Scan& how) { return how.op == Op::add; },
                 [](const Scatter& how) { return how.combine.value_or(Op::add) == Op::add; },
                 [&](const auto& /*how*/) {
                   return is_one_of<View, Reshape, Concatenate, Write, Gather, Transfer>(primitive);
                 }},
      primitive);
}

bool is_whole(double value) {
  return std::abs(value) < 0x1p53 && value == std::rint(value);
}

/// By repeated squaring.
NodePtr whole_power(NodePtr base, std::int64_t exponent) {
  const NodePtr one = make_whole_like(1, *base);
  NodePtr power = one;
  for (std::int64_t left = std::abs(exponent); left != 0; left /= 2) {
    power = left % 2 != 0 ? sparse_multiply(power, base) : power;
    base = make_map(Op::multiply, {base, base});
  }
  return exponent < 0 ? make_map(Op::divide, {one, power}) : power;
}

/// Whether an infinite value is only one that is too large for a float.
bool overflows(const Primitive& primitive, double operand) {
  const auto* map = std::get_if<Map>(&primitive);
  return operand > 1 ||
         (map != nullptr && (map->op == Op::sinh || map->op == Op::cosh || map->op == Op::power));
}

std::string_view name_of(const GraphNode& node) {
  const auto* map = std::get_if<Map>(&node.primitive());
  return map != nullptr ? info(map->op).name : "a function of a tensor";
}

}  // namespace

void Expansion::decide(Series& series) {
  const GraphNode& node = *series.node;
  if (series.is_constant) {
    give(series, coefficients_.constant(series.node));
  } else if (series.is_copy) {
    start(series, Rule::copy);
  } else if (const auto* map = std::get_if<Map>(&node.primitive());
             map != nullptr && is_inexact(node.operands().back()->dtype())) {
    decide_map(series, map->op);
  } else if (is_inexact(node.dtype()) && is_linear(node.primitive())) {
    start(series, Rule::linear);
  } else if (is_inexact(node.dtype()) && is_one_of<Contract, MatMul>(node.primitive())) {
    start(series, Rule::product);
  } else {
    decide_function(series);
  }
}

void Expansion::decide_map(Series& series, Op op) {
  const Operands& operands = series.node->operands();
  Series& first = *series.operands.front();
  if (const NodePtr equal = in_simpler_operations(context_, *series.node, op)) {
    return copy(series, equal);
  }
  if (op == Op::sign || info(op).rule == TypeRule::comparison) {
    return decide_comparison(series, op);
  }
  if (!has(first, 0) || (op != Op::where && !operands_have(series, 0))) {
    return;
  }
  const double at_point = first.lowest == 0 ? coefficients_.number(first.term(0)).value_or(NAN) : NAN;
  const Term x(context_, operands.front());
  switch (op) {
    case Op::negative:
    case Op::add:
    case Op::subtract:
    case Op::imag:
    case Op::complex:
      return start(series, Rule::linear);
    case Op::cast:
      if (series.node->dtype() == DType::bool_) {
        return copy(series, x.map(Op::not_equal, 0.0).node());
      }
      return is_inexact(series.node->dtype()) ? start(series, Rule::linear)
                                              : decide_rounding(series, Op::trunc);
    case Op::where:
      // The branch that is not taken need not have a series.
      return std::isnan(at_point) ? start(series, Rule::linear)
                                  : copy(series, operands[at_point != 0 ? 1 : 2]);
    case Op::multiply:
      return start(series, Rule::product);
    case Op::divide:
      return decide_quotient(series);
    case Op::sqrt:
    case Op::cbrt:
      return decide_power(
          series, make_constant(Scalar::of(op == Op::sqrt ? 0.5 : 1.0 / 3), {}, series.node->device()));
    case Op::power:
      if (series.operands[1]->is_constant) {
        return decide_power(series, operands[1]);
      }
      if (series.operands[1]->lowest < 0) {  // Its pole may cancel, as in (1 + x)^(1 / x).
        return copy(series, (x.map(Op::log) * operands[1]).map(Op::exp).node());
      }
      break;
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
    case Op::rint:
      return decide_rounding(series, op);
    // The poles of these two may cancel, as a quotient's do.
    case Op::tan:
      if (first.lowest == 0 && first.term(0) && coefficients_.vanishes(make_map(Op::cos, {first.term(0)}))) {
        return copy(series, (x.map(Op::sin) / x.map(Op::cos)).node());
      }
      break;
    case Op::gamma:
      if (at_point <= 0 && at_point > -highest_pole && is_whole(at_point)) {
        return copy(series, ((x + 1.0).map(Op::gamma) / x).node());
      }
      break;
    case Op::arctan2:
      if (at_point == 0.0 && coefficients_.number(series.operands[1]->term(0)).value_or(0) < 0) {
        refuse_series("a jump in arctan2");
      }
      break;
    default:
      break;
  }
  decide_function(series);
}

void Expansion::decide_quotient(Series& series) {
  Series& divisor = *series.operands[1];
  if (series.is_in_slope && divisor.lowest == 0 && coefficients_.vanishes(divisor.term(0))) {
    refuse_series("a branch point");
  }
  const std::optional<Leading> first = leading(divisor);
  if (!first) {
    return;
  }
  const NodePtr& coefficient = first->coefficient;
  if (!coefficient) {
    fail(ErrorKind::value,
         "series: a division by zero, or by what is zero up to degree {}, which is the limit",
         farthest_leading_degree);
  }
  if (coefficient->rank() > 0 && !coefficient->lacks_value() &&
      any_true(context_, Term(context_, untraced(context_, coefficient)).equals(0.0).node())) {
    refuse_series("a division by zero");
  }
  series.rule = Rule::quotient;
  series.lowest = std::min<std::int64_t>(series.operands[0]->lowest - first->degree, 0);
}

/// Where the base is `h^k * rest`, the power is `h^(k * exponent) * rest^exponent`, if that holds on both
/// sides.
void Expansion::decide_power(Series& series, const NodePtr& exponent) {
  const NodePtr& base = series.node->operands()[0];
  const std::optional<double> value =
      coefficients_.number(is_one_of<Fill, Exact>(exponent->primitive())
                               ? make_view(exponent, View{{}, Shape(exponent->rank())}, {})
                               : exponent);
  if (value && is_whole(*value)) {
    return copy(series, whole_power(base, std::llround(*value)));
  }
  const std::optional<Leading> first = leading(*series.operands[0]);
  if (!first) {
    return;
  }
  if (first->coefficient && first->degree == 0) {
    return decide_function(series);
  }
  constexpr double rounding = 1e-9;
  const double degree = value.value_or(NAN) * static_cast<double>(first->degree);
  if (!first->coefficient || !(std::abs(degree - std::rint(degree)) < rounding) ||
      std::abs(degree) > highest_pole) {
    refuse_series(fmt::format("a branch point of {}", name_of(*series.node)));
  }
  const std::int64_t whole = std::llround(degree);
  if (series.node->primitive() != Primitive(Map{Op::cbrt}) && (first->degree % 2 != 0 || whole % 2 != 0)) {
    refuse_series(fmt::format("a kink in {}", name_of(*series.node)));
  }
  const NodePtr offset = make_broadcast(make_cast(offset_, base->dtype()), base->shape());
  Operands rest = series.node->operands();
  rest[0] = make_map(Op::divide, {base, whole_power(offset, first->degree)});
  copy(series,
       make_map(Op::multiply, {whole_power(offset, whole), with_operands(series.node, std::move(rest))}));
}

/// The first term of the difference decides, near the point if not at it.
void Expansion::decide_comparison(Series& series, Op op) {
  const Operands& operands = series.node->operands();
  if (series.helper == nullptr) {
    series.helper = &series_of(op == Op::sign ? operands[0] : make_map(Op::subtract, operands));
  }
  const std::optional<Leading> first = leading(*series.helper);
  if (!first) {
    return;
  }
  if (first->degree % 2 != 0 && op != Op::equal && op != Op::not_equal) {
    refuse_series("a kink or a jump");
  }
  Operands sides(operands.size(), make_whole_like(0, *operands[0]));
  sides[0] = first->coefficient ? first->coefficient : sides[0];
  const NodePtr value = make_map(op, std::move(sides));
  const std::optional<double> known = coefficients_.number(value);
  give(series, coefficients_.reduced(known && is_whole(*known) ? make_whole_like(std::llround(*known), *value)
                                                               : value));
}

void Expansion::decide_rounding(Series& series, Op op) {
  const std::optional<double> at_point = coefficients_.number(series.operands[0]->term(0));
  if (at_point && is_whole(op == Op::rint ? *at_point + 0.5 : *at_point) &&
      (op != Op::trunc || *at_point != 0)) {
    for (std::int64_t degree = 1; degree <= farthest_leading_degree; ++degree) {
      if (!has(*series.operands[0], degree)) {
        return;
      }
      if (series.operands[0]->term(degree)) {
        refuse_series(fmt::format("a jump in {}", info(op).name));
      }
    }
  }
  decide_function(series);
}

void Expansion::decide_function(Series& series) {
  if (!operands_have(series, 0)) {
    return;
  }
  Operands values;
  for (const Series* operand : series.operands) {
    if (operand->lowest < 0) {
      refuse_series(fmt::format("a pole inside {}", name_of(*series.node)));
    }
    values.push_back(operand->term(0) ? operand->term(0) : make_whole_like(0, *operand->node));
  }
  const NodePtr value = applied(series.node, values);
  if (const std::optional<double> known = coefficients_.number(value); known && !std::isfinite(*known)) {
    if (std::isnan(*known) ||
        !overflows(series.node->primitive(), coefficients_.number(values.back()).value_or(0))) {
      refuse_series(fmt::format("{}, which is not {} there", name_of(*series.node),
                                std::isnan(*known) ? "real" : "finite"));
    }
  }
  series.rule = Rule::integral;
  series.terms = {coefficients_.reduced(value)};
}

void Expansion::start(Series& series, Rule rule) {
  if (!operands_have(series, -1)) {
    return;
  }
  for (const Series* operand : series.operands) {
    series.lowest =
        rule == Rule::product ? series.lowest + operand->lowest : std::min(series.lowest, operand->lowest);
  }
  if (series.lowest < -highest_pole) {
    fail(ErrorKind::limit, "series: a part of the formula has a pole of an order above {}", highest_pole);
  }
  series.rule = rule;
}

void Expansion::copy(Series& series, const NodePtr& equal) {
  series.operands = {&series_of(equal)};
  series.is_copy = true;
}

void Expansion::give(Series& series, NodePtr value) {
  series.terms = {std::move(value)};
  series.rule = Rule::given;
}

}  // namespace ricci::core
