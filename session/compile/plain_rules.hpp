#pragma once

#include <functional>
#include <optional>

#include "eval/builtins/builtin.hpp"
#include "expr/syntax.hpp"
#include "session/compile/placeholders.hpp"

namespace ricci::core {

/// The evaluator takes a placeholder for a traced tensor, where a call would have a plain number. These
/// answer as for the number, give nothing where the usual rule agrees, and refuse all that is not known to.
class PlainRules {
 public:
  PlainRules(Context& context, Placeholders& placeholders) : context_(context), placeholders_(placeholders) {}

  std::optional<Value> binary(Operator op, const Value& left, const Value& right);
  std::optional<Value> combine(const SyntaxNode& node, std::span<const Value> operands);
  std::optional<Value> call(const Value& callee, std::span<const Value> positional,
                            std::span<const Keyword> keywords);

 private:
  using Rule = std::function<Value(std::span<const Value> operands)>;

  /// Applies a rule to plain operands, of which some may be mixed. On integers it gives the number that it
  /// gives on the same as floats, but perhaps for the sign of a zero, which only a float has.
  Value on_either_kind(std::span<const Value> operands, const Rule& rule, bool signs_zeros = false);

  Value integer_power(const Value& base, const Value& exponent);
  Value arithmetic(Operator op, const Value& left, const Value& right);
  Value unary(Operator op, const Value& operand);
  std::optional<Value> elementwise(const Builtin& builtin, const Arguments& arguments,
                                   std::span<const Value> leaves);
  Value elementwise_of_mixed(const Builtin& builtin, std::span<const Value> positional);
  std::optional<Value> of_one(std::string_view name, const Value& value);
  Value extreme(Operator beats, std::span<const Value> candidates);

  /// Nothing if the condition is known, or has to be decided.
  std::optional<Value> choice_of(const Value& condition, const Value& yes, const Value& no);

  /// A result of the rules for tensors, as a plain number.
  Value as_plain(const Value& result);

  [[nodiscard]] bool are_plain(std::span<const Value> values) const;
  [[nodiscard]] bool any_mixed(std::span<const Value> values) const;
  [[nodiscard]] bool holds_unknown(const Value& tree) const;

  Context& context_;
  Placeholders& placeholders_;
};

}  // namespace ricci::core
