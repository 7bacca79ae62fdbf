#include "ricci/algebra.hpp"

#include <cmath>

#include "eval/reals/lowering.hpp"
#include "expr/formula.hpp"
#include "session/scopes/frozen.hpp"

namespace ricci::core {
namespace {

constexpr std::string_view caller = "evaluate_in";

/// Nothing for one that is not offered to hosts.
std::optional<Operation> offered_as(Op op) {
  // clang-format off
  switch (op) {
    case Op::negative: return Operation::negative;
    case Op::abs: return Operation::abs;
    case Op::sign: return Operation::sign;
    case Op::floor: return Operation::floor;
    case Op::ceil: return Operation::ceil;
    case Op::trunc: return Operation::trunc;
    case Op::rint: return Operation::rint;
    case Op::sqrt: return Operation::sqrt;
    case Op::cbrt: return Operation::cbrt;
    case Op::exp: return Operation::exp;
    case Op::exp2: return Operation::exp2;
    case Op::expm1: return Operation::expm1;
    case Op::log: return Operation::log;
    case Op::log2: return Operation::log2;
    case Op::log10: return Operation::log10;
    case Op::log1p: return Operation::log1p;
    case Op::sin: return Operation::sin;
    case Op::cos: return Operation::cos;
    case Op::tan: return Operation::tan;
    case Op::arcsin: return Operation::arcsin;
    case Op::arccos: return Operation::arccos;
    case Op::arctan: return Operation::arctan;
    case Op::sinh: return Operation::sinh;
    case Op::cosh: return Operation::cosh;
    case Op::tanh: return Operation::tanh;
    case Op::arcsinh: return Operation::arcsinh;
    case Op::arccosh: return Operation::arccosh;
    case Op::arctanh: return Operation::arctanh;
    case Op::erf: return Operation::erf;
    case Op::erfc: return Operation::erfc;
    case Op::erfinv: return Operation::erfinv;
    case Op::gamma: return Operation::gamma;
    case Op::lgamma: return Operation::lgamma;
    case Op::digamma: return Operation::digamma;
    case Op::add: return Operation::add;
    case Op::subtract: return Operation::subtract;
    case Op::multiply: return Operation::multiply;
    case Op::divide: return Operation::divide;
    case Op::floor_divide: return Operation::floor_divide;
    case Op::mod: return Operation::mod;
    case Op::fmod: return Operation::fmod;
    case Op::power: return Operation::power;
    case Op::minimum: return Operation::minimum;
    case Op::maximum: return Operation::maximum;
    case Op::arctan2: return Operation::arctan2;
    case Op::hypot: return Operation::hypot;
    case Op::copysign: return Operation::copysign;
    case Op::polygamma: return Operation::polygamma;
    case Op::less: return Operation::less;
    case Op::less_equal: return Operation::less_equal;
    case Op::greater: return Operation::greater;
    case Op::greater_equal: return Operation::greater_equal;
    case Op::equal: return Operation::equal;
    case Op::not_equal: return Operation::not_equal;
    case Op::where: return Operation::where;
    default: return std::nullopt;
  }
  // clang-format on
}

class HostsAlgebra final : public IAlgebra<std::size_t> {
 public:
  explicit HostsAlgebra(detail::PlacedAlgebra& host) : host_(host) {}

  std::size_t constant(const Scalar& value, const Shape& /*shape*/,
                       const std::stop_token& /*stop*/) override {
    const auto real = value.as<double>();
    const char* infinite = real < 0 ? "-inf" : "inf";
    return number({std::isnan(real) ? "nan" : infinite, real});
  }

  std::size_t apply(const Primitive& primitive, const TensorType& /*result*/,
                    std::span<const std::size_t> operands, const std::stop_token& stop) override {
    throw_if_stopped(stop);
    if (const auto* exact = std::get_if<Exact>(&primitive)) {
      return number({exact->text, nearest_double(*exact)});
    }
    if (const auto* symbol = std::get_if<Symbol>(&primitive)) {
      return required(host_.symbol(symbol->name), "no value is given for the symbol", symbol->name);
    }
    const Op op = std::get<Map>(primitive).op;
    const std::optional<Operation> operation = offered_as(op);
    return required(operation ? host_.apply(*operation, operands) : std::nullopt,
                    "the algebra lacks the operation", info(op).name);
  }

 private:
  static std::size_t required(std::optional<std::size_t> place, std::string_view lack,
                              std::string_view name) {
    if (!place) {
      fail(ErrorKind::value, "{}: {} {:.80}", caller, lack, name);
    }
    return *place;
  }

  std::size_t number(const Constant& given) {
    return required(host_.constant(given), "the algebra lacks the constant", given.text);
  }

  detail::PlacedAlgebra& host_;
};

}  // namespace
}  // namespace ricci::core

std::size_t ricci::detail::PlacedAlgebra::evaluate(const Value& formula, const std::stop_token& stop) {
  core::RealProgram program;
  core::inspect(formula, stop, [&](core::Context& context, const core::Value& copy) {
    const auto as_symbol = [](const core::Unknown& unknown) {
      return core::make_symbol(name_of(unknown), {}, {});
    };
    program = real_program(context, in_exact_scalars(context, copy, core::caller, as_symbol), core::caller);
  });
  core::HostsAlgebra algebra(*this);
  return program.run_in(algebra, stop);
}
