// The operations on single doubles, for one instruction set. Highway includes this once for each.
#if defined(RICCI_REAL_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RICCI_REAL_FUNCTIONS_INL
#undef RICCI_REAL_FUNCTIONS_INL
#else
#define RICCI_REAL_FUNCTIONS_INL
#endif

#include "algebra/scalar_ops.hpp"
#include "algebra/short_power.hpp"
#include "backends/cpu/elementary-inl.hpp"
#include "backends/cpu/loops.hpp"
#include "backends/cpu/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ricci::core::cpu::HWY_NAMESPACE {

template <Op op, class... More>
double by_definition(double x, More... y) {
  return scalar::definition<op>(x, y...);
}

template <Op op, class... More>
double by_sleef_where_trusted(double x, More... y) {
  const double result = Sleef<op>::of_one(x, y...);
  return needs_libm<op>(x, result) ? scalar::definition<op>(x, y...) : result;
}

template <Op op>
double by_elementary(double x) {
  return hn::GetLane(elementary<op, double>(hn::Set(hn::ScalableTag<double>(), x)));
}

/// A function with the bits of the operation's loop. `More` is the second operand, if there is one.
template <Op op, class... More>
constexpr auto function_of_doubles() -> double (*)(double, More...) {
  if constexpr (is_elementary(op)) {
    return &by_elementary<op>;
  } else if constexpr (!requires { Sleef<op>::defined; }) {
    return &by_definition<op, More...>;
  } else if constexpr (overflows_early<op, double> || trusted_up_to<op, double>() < HUGE_VAL) {
    return &by_sleef_where_trusted<op, More...>;
  } else {
    return Sleef<op>::of_one;
  }
}

template <Op op>
constexpr RealFunction real_function() {
  if constexpr (op == Op::cast || op == Op::where || !computes_in(op, DType::float64) ||
                result_dtype(op, DType::float64) != DType::float64) {
    return {};
  } else if constexpr (info(op).arity == 1) {
    return {.unary = function_of_doubles<op>()};
  } else {
    return {.binary = function_of_doubles<op, double>()};
  }
}

inline double power_by_estimate(double base, double exponent) {
  const auto [nearest, moved] = short_power::estimate(base, exponent, [](double value) { return value; });
  const std::uint64_t field = std::bit_cast<std::uint64_t>(nearest) << 1 >> 53;
  const bool is_in_range = field - short_power::least_exponent_field < short_power::exponent_fields;
  return HWY_LIKELY(is_in_range && moved == nearest) ? nearest : std::pow(base, exponent);
}

template <std::size_t... ops>
constexpr RealFunctions real_functions_of(std::index_sequence<ops...> /*rows*/) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || defined(FP_FAST_FMA)
  return {{real_function<static_cast<Op>(ops)>()...}, {.binary = &power_by_estimate}};
#else
  return {{real_function<static_cast<Op>(ops)>()...}, {}};
#endif
}

inline constexpr RealFunctions functions_of_doubles =
    real_functions_of(std::make_index_sequence<op_table.size()>());

}  // namespace ricci::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
