#include "ricci/algebra.hpp"

#include <cmath>

#include "eval/reals/lowering.hpp"
#include "expr/formula.hpp"
#include "session/scopes/frozen.hpp"

namespace ricci::core {
namespace {

constexpr std::string_view caller = "evaluate_in";

// In the order of Operation.
constexpr auto offered = std::to_array<Op>(
    {Op::negative, Op::abs,        Op::sign,         Op::floor,         Op::ceil,     Op::trunc,
     Op::rint,     Op::sqrt,       Op::cbrt,         Op::exp,           Op::exp2,     Op::expm1,
     Op::log,      Op::log2,       Op::log10,        Op::log1p,         Op::sin,      Op::cos,
     Op::tan,      Op::arcsin,     Op::arccos,       Op::arctan,        Op::sinh,     Op::cosh,
     Op::tanh,     Op::arcsinh,    Op::arccosh,      Op::arctanh,       Op::erf,      Op::erfc,
     Op::erfinv,   Op::gamma,      Op::lgamma,       Op::digamma,       Op::add,      Op::subtract,
     Op::multiply, Op::divide,     Op::floor_divide, Op::mod,           Op::fmod,     Op::power,
     Op::minimum,  Op::maximum,    Op::arctan2,      Op::hypot,         Op::copysign, Op::polygamma,
     Op::less,     Op::less_equal, Op::greater,      Op::greater_equal, Op::equal,    Op::not_equal,
     Op::where});
static_assert(offered.size() == static_cast<std::size_t>(Operation::where) + 1);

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
    const std::size_t place = std::ranges::find(offered, op) - offered.begin();
    return required(
        place < offered.size() ? host_.apply(static_cast<Operation>(place), operands) : std::nullopt,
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
