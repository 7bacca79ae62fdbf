#pragma once

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/formula.hpp"
#include "expr/simplify.hpp"

// Between values and formulas.
namespace ricci::core {

inline bool is_formula(const Value& value) {
  const auto* node = value.get_if<NodePtr>();
  return node != nullptr && is_formula(**node);
}

inline bool any_formula(std::span<const Value> values) {
  return std::ranges::any_of(values, [](const Value& value) { return is_formula(value); });
}

/// As to_tensor, but a plain integer stays exact.
NodePtr to_formula(Context& context, const Value& value);

/// A scalar that has come down to an integer or a float is a plain number.
Value formula_value(Context& context, const NodePtr& formula);

/// A float64 constant with a whole value as an Exact, so that arithmetic on it is not rounded.
NodePtr exact_if_whole(const NodePtr& node);
NodePtr unless_exactly_zero(const NodePtr& node);

/// The result of an operation on exact constants stays exact only while it is short. Other nodes pass.
NodePtr rounded_unless_short(Context& context, const NodePtr& node);

/// One element of a formula: the very scalar, if the tensor was put together from scalars.
NodePtr element_of(NodePtr tensor, Shape index);

Workshop workshop_of(Context& context);
NodePtr simplified(Context& context, const NodePtr& formula, Goal goal);

/// Whether some node of the formula is that primitive.
bool holds_primitive(Context& context, const NodePtr& formula, const Primitive& primitive);

/// The formula that is printed for a tensor: as it was written, if that can be told.
NodePtr as_printed(Context& context, const NodePtr& tensor);

/// The text of a tensor that has no numbers to show, or whose exact ones would be rounded; else nothing.
std::optional<std::string> text_if_formula(Context& context, const NodePtr& tensor);

/// The Symbol nodes of a formula. One symbol may have several.
std::vector<NodePtr> symbols_in(Context& context, const NodePtr& formula);

}  // namespace ricci::core
