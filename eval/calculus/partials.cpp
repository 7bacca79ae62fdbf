#include "eval/calculus/partials.hpp"

#include "eval/calculus/levels.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tensor/term.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

using Change = std::optional<Term>;

/// For `z = op(x, y)`, a change `g` times a partial derivative. That is its own transpose, so one rule serves
/// both modes.
class Partials {
 public:
  Partials(const Site& site, const NodePtr& change) : site_(site), g_(site.context(), change) {}

  // NOLINTNEXTLINE(readability-function-size)
  [[nodiscard]] Change of(Op op, bool by_x) const {
    const Term& g = g_;
    // clang-format off
    switch (op) {
      case Op::negative: return -g;
      case Op::abs: return g * x().map(Op::sign);
      case Op::sqrt: return g / (z() * 2.0);
      case Op::cbrt: return g / (square(z()) * 3.0);
      case Op::exp: return g * z();
      case Op::exp2: return g * z() * exact("2").map(Op::log);
      case Op::expm1: return g * x().map(Op::exp);
      case Op::log: return g / x();
      case Op::log2: return g / (x() * exact("2").map(Op::log));
      case Op::log10: return g / (x() * exact("10").map(Op::log));
      case Op::log1p: return g / (x() + 1.0);
      case Op::sin: return g * x().map(Op::cos);
      case Op::cos: return -g * x().map(Op::sin);
      case Op::tan: return g * (square(z()) + 1.0);
      case Op::arcsin: return g / (1.0 - square(x())).map(Op::sqrt);
      case Op::arccos: return -g / (1.0 - square(x())).map(Op::sqrt);
      case Op::arctan: return g / (square(x()) + 1.0);
      case Op::sinh: return g * x().map(Op::cosh);
      case Op::cosh: return g * x().map(Op::sinh);
      case Op::tanh: return g * (1.0 - square(z()));
      case Op::arcsinh: return g / (square(x()) + 1.0).map(Op::sqrt);
      case Op::arccosh: return g / (square(x()) - 1.0).map(Op::sqrt);
      case Op::arctanh: return g / (1.0 - square(x()));
      case Op::erf: return g * (-square(x())).map(Op::exp) * erf_slope();
      case Op::erfc: return -g * (-square(x())).map(Op::exp) * erf_slope();
      case Op::erfinv: return g * square(z()).map(Op::exp) / erf_slope();
      case Op::gamma: return g * z() * x().map(Op::digamma);
      case Op::lgamma: return g * x().map(Op::digamma);
      case Op::digamma: return g * x().map_from(1.0, Op::polygamma);
      case Op::polygamma: return by_x ? refuse_order() : g * (x() + 1.0).map(Op::polygamma, y());
      case Op::add: return g;
      case Op::subtract: return by_x ? g : -g;
      case Op::multiply: return is_square() ? by_base_of_square(by_x) : g * (by_x ? y() : x());
      case Op::divide: return by_x ? g / y() : -g * z() / y();
      case Op::mod: return by_x ? g : -g * x().map(Op::floor_divide, y());
      case Op::fmod: return by_x ? g : -g * (x() / y()).map(Op::trunc);
      case Op::power: return by_x ? by_base() : g * z() * unless_zero(x()).map(Op::log);
      case Op::minimum: return share(by_x ? x() < y() : y() < x());
      case Op::maximum: return share(by_x ? x() > y() : y() > x());
      case Op::arctan2: return (by_x ? g * y() : -g * x()) / (square(x()) + square(y()));
      case Op::hypot: return g * ((by_x ? x() : y()) / unless_zero(z()));
      case Op::copysign: return by_x ? Change(g * x().map(Op::sign) * z().map(Op::sign)) : std::nullopt;

      // Constant between their jumps.
      case Op::sign: case Op::floor: case Op::ceil: case Op::trunc: case Op::rint: case Op::floor_divide:
      // Of integers or bools.
      case Op::isnan: case Op::isinf: case Op::isfinite: case Op::signbit: case Op::invert:
      case Op::less: case Op::less_equal: case Op::greater: case Op::greater_equal: case Op::equal:
      case Op::not_equal: case Op::bitwise_and: case Op::bitwise_or: case Op::bitwise_xor:
      case Op::left_shift: case Op::right_shift: case Op::gcd: case Op::threefry:
      // No products, so each mode has a rule of its own.
      case Op::cast: case Op::imag: case Op::complex: case Op::where:
        break;
    }
    // clang-format on
    return std::nullopt;
  }

 private:
  [[nodiscard]] Term x() const { return {site_.context(), site_.operand(0)}; }
  [[nodiscard]] Term y() const { return {site_.context(), site_.operand(1)}; }
  [[nodiscard]] Term z() const { return {site_.context(), site_.result()}; }

  static Term square(const Term& term) { return term * term; }

  [[noreturn]] static Term refuse_order() {
    fail(ErrorKind::type, "polygamma has no derivative by its order");
  }

  [[nodiscard]] Term exact(const char* text) const {
    const GraphNode& node = site_.node();
    Context& context = site_.context();
    if (site_.is_symbolic()) {
      return {context, make_exact(text, {}, node.device())};
    }
    return {context, reapply_in_numbers(Exact{text}, {context, {node.dtype(), {}}, node.device(), {}})};
  }

  /// That of erf at 0.
  [[nodiscard]] Term erf_slope() const { return 2.0 / exact("pi").map(Op::sqrt); }

  /// 1 in place of 0, where the other factors make the derivative 0. A formula is left plain.
  [[nodiscard]] Term unless_zero(const Term& term) const {
    return site_.is_symbolic() ? term : where(term.equals(0.0), 1.0, term);
  }

  [[nodiscard]] bool is_square() const { return site_.node().operands()[0] == site_.node().operands()[1]; }

  /// The first operand takes the part of both.
  [[nodiscard]] Change by_base_of_square(bool is_first) const {
    return is_first ? Change(g_ * 2.0 * x()) : std::nullopt;
  }

  /// Ties share equally.
  [[nodiscard]] Term share(const Term& wins) const {
    return where(wins, g_, where(x().equals(y()), g_ / 2.0, 0.0));
  }

  /// x^0 is constant even at 0, where x^-1 is infinite.
  [[nodiscard]] Change by_base() const {
    const Term exponent = y();
    const std::optional<Scalar> known = known_element(*site_.node().operands()[1]);
    if (known && known->as<double>() == 0) {
      return std::nullopt;
    }
    Term lowered = exponent - 1.0;
    if (!known && !site_.is_symbolic()) {
      lowered = where(exponent.equals(0.0) & x().equals(0.0), 1.0, lowered);
    }
    return g_ * exponent * x().map(Op::power, lowered);
  }

  const Site& site_;
  Term g_;
};

NodePtr scaled(Op op, const Site& site, std::size_t operand, const NodePtr& change) {
  const Change product = Partials(site, change).of(op, operand == 0);
  return product ? make_cast(product->node(), change->dtype()) : nullptr;
}

Value or_zero(const NodePtr& tangent) {
  return tangent ? Value(tangent) : Value(0.0);
}

}  // namespace

NodePtr sum_of(Context& context, NodePtr left, NodePtr right) {
  if (left && right) {
    return compute(context, Op::add, {std::move(left), std::move(right)});
  }
  return left ? left : right;
}

NodePtr push_forward(const Map& how, const Site& site, Nodes tangents) {
  Context& context = site.context();
  switch (how.op) {
    case Op::cast:
      return make_cast(tangents[0], site.node().dtype());
    case Op::imag:
      return imaginary_part(tangents[0]);
    case Op::complex:
      return compute(context, Op::complex, {or_zero(tangents[0]), or_zero(tangents[1])});
    case Op::where:
      return compute(context, Op::where, {site.operand(0), or_zero(tangents[1]), or_zero(tangents[2])});
    default:
      break;
  }
  NodePtr total;
  for (std::size_t operand = 0; operand < tangents.size(); ++operand) {
    if (tangents[operand]) {
      total = sum_of(context, std::move(total), scaled(how.op, site, operand, tangents[operand]));
    }
  }
  return total;
}

// As in JAX, a complex cotangent pairs with a tangent as the real part of their product, without conjugation.
NodePtr pull_back(const Map& how, const Site& site, std::size_t operand, const NodePtr& cotangent) {
  Context& context = site.context();
  switch (how.op) {
    case Op::cast:
      return make_cast(cotangent, site.node().operands()[0]->dtype());
    case Op::imag:
      return compute(context, Op::complex, {0.0, -Term(context, cotangent)});
    case Op::complex:
      return operand == 0 ? real_part(cotangent) : (-Term(context, imaginary_part(cotangent))).node();
    case Op::where:
      return transposed_push(site, operand, cotangent);
    default:
      return scaled(how.op, site, operand, cotangent);
  }
}

}  // namespace ricci::core
