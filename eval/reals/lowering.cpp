#include "eval/reals/lowering.hpp"

#include <fmt/ranges.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "eval/calculus/formulas.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/entries.hpp"

namespace ricci::core {
namespace {

NodePtr real_map(Op op, Operands operands) {
  return make_node(Map{op}, {DType::float64, {}}, std::move(operands));
}

NodePtr whole(auto integer) {
  return make_exact(std::to_string(integer), {}, {});
}

/// An infinity or NaN stays as it is.
NodePtr exactly(const Scalar& number) {
  if (!is_inexact(number.dtype())) {
    return number.dtype() == DType::uint64 ? whole(number.as<std::uint64_t>())
                                           : whole(number.as<std::int64_t>());
  }
  const auto real = number.as<double>();
  if (!std::isfinite(real)) {
    return make_constant(Scalar::of(real), {}, {});
  }
  constexpr int bits = std::numeric_limits<double>::digits;
  if (real == std::trunc(real) && std::abs(real) < std::ldexp(1, bits)) {
    return whole(static_cast<std::int64_t>(real));
  }
  int exponent = 0;
  const auto mantissa = static_cast<std::int64_t>(std::ldexp(std::frexp(real, &exponent), bits));
  return real_map(Op::multiply, {whole(mantissa), real_map(Op::power, {whole(2), whole(exponent - bits)})});
}

std::vector<NodePtr> scalars_under(Context& context, const NodePtr& root) {
  return operands_first(
      {&root, 1}, [](const GraphNode& node) { return node.rank() == 0; }, context.stop());
}

/// Writes a formula's instructions, with what it does to truths and integers in operations on reals.
class Writer {
 public:
  using Id = std::uint16_t;

  explicit Writer(std::string_view caller) : caller_(caller) {}

  void add(const GraphNode& node) {
    if (const auto* map = std::get_if<Map>(&node.primitive())) {
      std::array<Id, max_arity> operands{};
      std::ranges::transform(node.operands(), operands.begin(),
                             [&](const NodePtr& one) { return ids_.at(one.get()); });
      ids_[&node] = mapped(map->op, node.operands().back()->dtype(), node.dtype(), operands);
    } else {
      ids_[&node] = node.constant() != nullptr ? constant(*node.constant()) : input(node.primitive());
    }
  }

  RealProgram finish(const GraphNode& root) && {
    if (const Id result = ids_.at(&root); result + 1U != body_.instructions.size()) {
      append(Instruction(body_.instructions[result]));
    }
    program_.kernel.body = std::make_shared<KernelBody>(std::move(body_));
    return std::move(program_);
  }

 private:
  Id append(const Instruction& instruction) {
    if (body_.instructions.size() == std::numeric_limits<Id>::max()) {
      fail(ErrorKind::limit, "{}: a formula has at most {} operations on scalars", caller_,
           body_.instructions.size());
    }
    body_.instructions.push_back(instruction);
    return static_cast<Id>(body_.instructions.size() - 1);
  }

  Id constant(const Scalar& value) {
    program_.kernel.scalars.push_back(value);
    return append({.kind = Instruction::Kind::scalar,
                   .operands = {static_cast<Id>(program_.kernel.scalars.size() - 1)}});
  }

  /// Equal ones are one, so that an algebra can tell that `x * x` is a square.
  Id input(const Primitive& leaf) {
    const auto* symbol = std::get_if<Symbol>(&leaf);
    const auto [found, is_new] =
        leaves_.try_emplace(symbol != nullptr ? '$' + symbol->name : std::get<Exact>(leaf).text);
    if (is_new) {
      found->second =
          append({.kind = Instruction::Kind::input, .operands = {static_cast<Id>(program_.inputs.size())}});
      program_.inputs.push_back(leaf);
    }
    return found->second;
  }

  Id map(Op op, const std::array<Id, max_arity>& operands) {
    return append({Instruction::Kind::map, DType::float64, op, operands});
  }

  Id mapped(Op op, DType from, DType to, const std::array<Id, max_arity>& operands) {
    const Id x = operands[0];
    if (op == Op::cast && to == DType::bool_) {
      return map(Op::not_equal, {x, input(Exact{"0"})});
    }
    if (op == Op::cast) {
      return is_inexact(from) && !is_inexact(to) ? map(Op::trunc, {x}) : x;
    }
    if (from != DType::bool_) {
      return map(op, operands);
    }
    switch (op) {
      case Op::invert:
        return map(Op::equal, {x, input(Exact{"0"})});
      case Op::bitwise_and:
        return map(Op::minimum, operands);
      case Op::add:
      case Op::bitwise_or:
        return map(Op::maximum, operands);
      case Op::bitwise_xor:
        return map(Op::not_equal, operands);
      default:
        return map(op, operands);
    }
  }

  std::string_view caller_;
  RealProgram program_;
  KernelBody body_;
  boost::unordered_flat_map<const GraphNode*, Id> ids_;
  boost::unordered_flat_map<std::string, Id> leaves_;
};

}  // namespace

std::string name_of(const Unknown& unknown) {
  const std::string& name = name_of(*unknown.symbol);
  return unknown.index.empty() ? name : fmt::format("{}[{}]", name, fmt::join(unknown.index, ", "));
}

NodePtr in_exact_scalars(Context& context, const Value& formula, std::string_view caller,
                         const std::function<NodePtr(const Unknown&)>& value_of) {
  const NodePtr given = formula.is_number() || formula.is<NodePtr>() ? to_formula(context, formula) : nullptr;
  if (!given || given->rank() != 0) {
    fail(ErrorKind::type, "{} takes a scalar formula or a number, not {}", caller, describe(formula));
  }
  const NodePtr root = Entries(workshop_of(context)).at(below(context, given, formula_level + 1), {});
  boost::unordered_flat_map<const GraphNode*, NodePtr> images;
  const auto image_of = [&](const NodePtr& node) -> NodePtr {
    if (is_complex(node->dtype())) {
      fail(ErrorKind::type, "{} computes with real numbers, but the formula holds a complex one", caller);
    }
    if (!node->traced()) {
      const Array number = to_host(context, node);
      return make_cast(exactly(Scalar::read(number.dtype, number.data())),
                       node->dtype() == DType::bool_ ? DType::bool_ : DType::float64);
    }
    const auto* view = std::get_if<View>(&node->primitive());
    if (const NodePtr& leaf = view != nullptr ? node->operands()[0] : node;
        is_one_of<Symbol>(leaf->primitive()) && !is_symbolic(leaf->shape())) {
      return value_of({leaf, view != nullptr ? view->starts : Shape()});
    }
    if (const auto* number = std::get_if<Exact>(&node->primitive())) {
      return make_exact(number->text, {}, {});
    }
    if (!is_one_of<Map>(node->primitive())) {
      fail(ErrorKind::type, "{} cannot write {:.80} in operations on scalars", caller,
           text_if_formula(context, node).value_or("the formula"));
    }
    Operands operands;
    for (const NodePtr& operand : node->operands()) {
      operands.push_back(images.at(operand.get()));
    }
    return make_node(node->primitive(), node->type(), std::move(operands));
  };
  for (const NodePtr& node : scalars_under(context, root)) {
    images.emplace(node.get(), image_of(node));
  }
  return images.at(root.get());
}

RealProgram real_program(Context& context, const NodePtr& scalars, std::string_view caller) {
  Writer writer(caller);
  for (const NodePtr& node : scalars_under(context, scalars)) {
    writer.add(*node);
  }
  return std::move(writer).finish(*scalars);
}

}  // namespace ricci::core
