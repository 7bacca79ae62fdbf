// The Machine's work on formulas: declaring symbols, and keeping exact the constants that meet them.
#include <numbers>

#include "eval/builtins/builtin.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/machine.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/resolve.hpp"

namespace ricci::core {
namespace {

constexpr std::size_t most_remembered = 128;

bool is_arithmetic(Operator op) {
  return op == Operator::add || op == Operator::subtract || op == Operator::multiply ||
         op == Operator::divide || op == Operator::power;
}

}  // namespace

/// `2/3` has become a float by the time that it meets a symbol, so its text is read again, in exact
/// constants. Only what has no effects is evaluated a second time.
class Machine::ExactReader {
 public:
  explicit ExactReader(Machine& machine) : machine_(machine), context_(machine.context_) {}

  /// A plain integer, a float as it was written, or an exact formula; None if the text is anything else.
  Value read(const SyntaxNode& node, std::size_t operands = 0) {
    constexpr std::uint32_t most_height = 64;
    if (node.height > most_height && operands == 0) {
      return {};
    }
    if (node.kind == SyntaxKind::binary) {
      return read_chain(node, operands != 0 ? operands : node.children.size());
    }
    if (node.kind == SyntaxKind::unary && node.operators[0] == Operator::negate) {
      const Value operand = read(node.child(0));
      return operand.is<None>() ? operand : apply_unary(context_, Operator::negate, operand);
    }
    return node.kind == SyntaxKind::call ? read_call(node) : read_leaf(node);
  }

 private:
  Value read_leaf(const SyntaxNode& node) {
    if (node.kind == SyntaxKind::keyword) {
      return read(node.child(0));
    }
    if (!node.immediate) {
      return {};
    }
    Value value = machine_.evaluate(node);
    const auto* real = value.get_if<double>();
    if (real != nullptr && node.kind == SyntaxKind::name &&
        (*real == std::numbers::pi || *real == std::numbers::e)) {
      return make_exact(*real == std::numbers::pi ? "pi" : "e", {}, context_.environment().default_device());
    }
    const auto* tensor = value.get_if<NodePtr>();
    if (tensor != nullptr && (*tensor)->rank() == 0 && is_integer((*tensor)->dtype()) &&
        !(*tensor)->traced()) {
      return item(context_, *tensor);
    }
    return value.is_integer() || real != nullptr ? value : Value();
  }

  Value read_chain(const SyntaxNode& node, std::size_t operands) {
    Value result = read(node.child(0));
    for (std::size_t next = 1; next < operands && !result.is<None>(); ++next) {
      context_.poll();
      const Operator op = node.operators[next - 1];
      const Value right = read(node.child(next));
      if (right.is<None>()) {
        return {};
      }
      Value plain =
          result.is_number() && right.is_number() ? apply_binary(context_, op, result, right) : Value();
      const bool is_rounded_already = result.is<double>() || right.is<double>();
      if (plain.is_integer() || (plain.is_number() && is_rounded_already)) {
        result = std::move(plain);
      } else if (is_arithmetic(op)) {
        result = apply_binary(context_, op, to_formula(context_, result), to_formula(context_, right));
      } else {
        return {};
      }
    }
    return result;
  }

  Value read_call(const SyntaxNode& call) {
    for (std::size_t age = 1; age <= machine_.recent_integers_.size(); ++age) {
      const auto& recent = machine_.recent_integers_[(machine_.integers_remembered_ - age) % most_remembered];
      if (recent.first == &call) {
        return recent.second;
      }
    }
    const SyntaxNode& written = call.child(0);
    const Value* callee =
        written.kind == SyntaxKind::name ? machine_.frame_.scope->find_callable(written.name) : nullptr;
    const auto* builtin = callee != nullptr ? callee->get_if<const Builtin*>() : nullptr;
    if (builtin == nullptr || !is_listed(**builtin, elementwise_builtins()) ||
        (*builtin)->signature.required != (*builtin)->signature.count) {
      return {};
    }
    std::vector<Value> operands;
    for (const SyntaxNode* argument : std::span(call.children).subspan(1)) {
      const Value operand = argument->kind == SyntaxKind::keyword ? Value() : read(*argument);
      if (operand.is<None>()) {
        return {};
      }
      operands.emplace_back(to_formula(context_, operand));
    }
    return (*builtin)->run(context_, Arguments(**builtin, operands, {}));
  }

  Machine& machine_;
  Context& context_;
};

Value Machine::for_formula(const Value& value, const SyntaxNode& node, std::size_t operands) {
  constexpr std::int64_t largest_exact_float = std::int64_t{1} << 53;
  const auto* integer = value.get_if<std::int64_t>();
  if (value.is<BigIntegerPtr>() ||
      (integer != nullptr && (*integer > largest_exact_float || *integer < -largest_exact_float))) {
    return to_formula(context_, value);
  }
  const auto* tensor = value.get_if<NodePtr>();
  const bool is_plain_real =
      tensor != nullptr && !(*tensor)->traced() && (*tensor)->dtype() == DType::float64;
  if (is_plain_real && node.kind == SyntaxKind::tensor &&
      (*tensor)->shape()[0] == std::ssize(node.children)) {
    return exact_items(*tensor, node);
  }
  if (!value.is<double>() && !(is_plain_real && (*tensor)->rank() == 0 && node.kind == SyntaxKind::binary)) {
    return value;
  }
  const Span place = span_;
  const Value exact = ExactReader(*this).read(node, operands);
  at(place);
  if (!is_formula(exact) || exact.as<NodePtr>()->lacks_value()) {
    return value;
  }
  // A variable may have changed since, and a recursion may have replaced a remembered integer.
  constexpr double tolerance = 1e-12;
  const double was = to_real(context_, value, "a constant");
  const double now = to_real(context_, exact, "a constant");
  return now == was || std::abs(now - was) <= tolerance * std::abs(was) ? exact : value;
}

Value Machine::exact_items(const NodePtr& tensor, const SyntaxNode& literal) {
  constexpr std::int64_t most_elements = 1024;
  if (tensor->size() > most_elements) {
    return tensor;
  }
  std::vector<Value> items;
  for (const SyntaxNode* written : literal.children) {
    const NodePtr part = index_tensor(context_, tensor, std::ssize(items));
    items.push_back(for_formula(part->rank() == 0 ? item(context_, part) : Value(part), *written));
  }
  return any_formula(items) ? tensor_literal(context_, items) : Value(tensor);
}

void Machine::remember(const SyntaxNode& node, const Value& value) {
  if (node.kind != SyntaxKind::call || !value.is_integer()) {
    return;
  }
  if (integers_remembered_ < most_remembered) {
    recent_integers_.emplace_back();
  }
  auto& [call, integer] = recent_integers_[integers_remembered_++ % most_remembered];
  call = &node;
  assign(integer, value);
}

Value Machine::binary_of_formula(const SyntaxNode& node, std::size_t next, const Value& left,
                                 const Value& right) {
  const Operator op = node.operators[next - 1];
  if (is_formula(left)) {
    return binary(op, left, for_formula(right, node.child(next)));
  }
  const bool is_prefix = node.kind == SyntaxKind::binary && next > 1;
  return binary(op, is_prefix ? for_formula(left, node, next) : for_formula(left, node.child(next - 1)),
                right);
}

Value Machine::extent_named(const SyntaxNode& name) {
  if (const Value* held = frame_.scope->find(name.name)) {
    const auto* tensor = held->get_if<NodePtr>();
    if (held->is_integer() ||
        (tensor != nullptr && (*tensor)->rank() == 0 && is_integer((*tensor)->dtype()))) {
      return *held;
    }
  }
  Value extent =
      make_length(Extent::named(std::string(name.name.text())), context_.environment().default_device());
  assign_name(name.name, extent);
  return extent;
}

void Machine::declare_symbol(const SyntaxNode& target, std::span<const Value> extents) {
  at(target.span);
  Shape shape;
  for (const Value& extent : extents) {
    require_fixed(extent, "a symbol's extent cannot be", "declare it outside the index notation");
    shape.push_back(to_extent(context_, extent, "an extent"));
  }
  const Name name = root_of(target).name;
  assign_name(name, make_symbol(std::string(name.text()), shape, context_.environment().default_device()));
  context_.environment().symbol_shapes().insert_or_assign(std::string(name.text()), shape);
}

}  // namespace ricci::core
