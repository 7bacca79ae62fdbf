#include "eval/calculus/series_identities.hpp"

#include "eval/tensor/complex.hpp"
#include "eval/tensor/term.hpp"

namespace ricci::core {
namespace {

/// The real or imaginary part of complex arithmetic, in those of its operands; null for anything else.
NodePtr part_of(Context& context, const GraphNode& whole, bool is_real) {
  const auto* map = std::get_if<Map>(&whole.primitive());
  if (map == nullptr) {
    return nullptr;
  }
  const auto part = [&](std::size_t index, bool real) {
    const NodePtr& operand = whole.operands()[index];
    return Term(context,
                make_cast(real ? real_part(operand) : imaginary_part(operand), real_dtype(whole.dtype())));
  };
  switch (map->op) {
    case Op::complex:
      return whole.operands()[is_real ? 0 : 1];
    case Op::cast:
      return part(0, is_real).node();
    case Op::negative:
      return (-part(0, is_real)).node();
    case Op::add:
    case Op::subtract:
      return part(0, is_real).map(map->op, part(1, is_real)).node();
    case Op::multiply:
      return (part(0, true) * part(1, is_real))
          .map(is_real ? Op::subtract : Op::add, part(0, false) * part(1, !is_real))
          .node();
    default:
      return nullptr;
  }
}

}  // namespace

NodePtr in_simpler_operations(Context& context, const GraphNode& node, Op op) {
  const Operands& operands = node.operands();
  const Term x(context, operands.front());
  const Term y(context, operands.back());
  switch (op) {
    case Op::cast:
    case Op::imag: {
      const bool is_part = is_complex(x.node()->dtype()) && node.dtype() == real_dtype(x.node()->dtype());
      return is_part ? part_of(context, *x.node(), op == Op::cast) : nullptr;
    }
    case Op::abs:
      return (x * x.map(Op::sign)).node();
    case Op::copysign:
      return (x.map(Op::abs) * y.map(Op::sign)).node();
    case Op::signbit:
      return (x < 0.0).node();
    case Op::minimum:
      return where(x < y, x, y).node();
    case Op::maximum:
      return where(x > y, x, y).node();
    case Op::hypot:
      return (x * x + y * y).map(Op::sqrt).node();
    case Op::floor_divide:
      return (x / y).map(Op::floor).node();
    case Op::mod:
    case Op::fmod:
      return (x - y * (x / y).map(op == Op::mod ? Op::floor : Op::trunc)).node();
    default:
      return nullptr;
  }
}

}  // namespace ricci::core
