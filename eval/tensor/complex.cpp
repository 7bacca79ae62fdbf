// Complex functions as formulas in real ones, so that they are vectorised, fused and the same on every
// device. Branch cuts follow the sign of zero. The inverse functions and tanh use Kahan's forms, which do not
// cancel.
//
// Their derivatives are those of the formulas, so each branch must be smooth up to and on its border.
#include "eval/tensor/complex.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "eval/tensor/term.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Parts {
  Term x;
  Term y;
};

/// `-x` where the sign bit of `by` is set.
Term flipped(const Term& x, const Term& by) {
  return where(by.map(Op::signbit), -x, x);
}

/// With the slope of one side at 0, where that of Op::abs is 0.
Term abs(const Term& x) {
  return x.node()->traced() ? flipped(x, x) : x.map(Op::abs);
}

/// Op::copysign of a size that is not negative, with a slope at 0 too.
Term with_sign_of(const Term& size, const Term& sign) {
  return size.node()->traced() ? flipped(size, sign) : size.map(Op::copysign, sign);
}

Term magnitude(const Parts& z) {
  return z.x.map(Op::hypot, z.y);
}

Term is_nan(const Parts& z) {
  return z.x.map(Op::isnan) | z.y.map(Op::isnan);
}

Term is_zero(const Parts& z) {
  return z.x.equals(0.0) & z.y.equals(0.0);
}

Parts choose(const Term& condition, const Parts& yes, const Parts& no) {
  return {where(condition, yes.x, no.x), where(condition, yes.y, no.y)};
}

Parts scaled(const Parts& z, double factor) {
  return {z.x * factor, z.y * factor};
}

Parts product(const Parts& z, const Parts& w) {
  return {z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x};
}

/// `large * small`, where an exact zero stays one even beside an overflow.
Term product_or_zero(const Term& large, const Term& small) {
  if (small.node()->holds_symbols()) {
    return large * small;
  }
  Term is_spared = small.equals(0.0);
  if (small.node()->traced()) {  // The slope at that zero is `large`.
    is_spared = is_spared & large.map(Op::isfinite).map(Op::invert);
  }
  return where(is_spared, large.map_from(1, Op::copysign), large) * small;
}

/// Smith's division, which never squares the divisor.
Parts quotient(const Parts& z, const Parts& w) {
  const Term steep = abs(w.x) < abs(w.y);
  const Term larger = where(steep, w.y, w.x);
  const Term smaller = where(steep, w.x, w.y);
  const Term ratio = smaller / larger;
  const Term divisor = larger + smaller * ratio;
  const Parts rotated =
      choose(steep, {z.x * ratio + z.y, z.y * ratio - z.x}, {z.x + z.y * ratio, z.y - z.x * ratio});
  return choose(is_zero(w), {z.x / 0.0, z.y / 0.0}, {rotated.x / divisor, rotated.y / divisor});
}

Parts square_root(const Parts& z) {
  // Scaling by a power of 4 keeps the sum below from overflowing, and a subnormal from losing bits.
  const Term root_of_scale = where(abs(z.x).map(Op::maximum, abs(z.y)) > 1.0, z.x.filled(0.5), 0x1p30);
  const Parts w{z.x * root_of_scale * root_of_scale, z.y * root_of_scale * root_of_scale};
  const Term unbounded = z.y.map(Op::isinf);
  const Term larger =
      where(unbounded, infinity, ((abs(w.x) + magnitude(w)) * 0.5).map(Op::sqrt) / root_of_scale);
  const Term smaller = where(unbounded | larger.equals(0.0), larger, abs(z.y) / (larger * 2.0));
  const Term left = z.x < 0.0;
  return {where(left, smaller, larger), with_sign_of(where(left, larger, smaller), z.y)};
}

Parts exponential(const Parts& z) {
  const Term size = z.x.map(Op::exp);
  return {size * z.y.map(Op::cos), product_or_zero(size, z.y.map(Op::sin))};
}

Parts exponential_less_one(const Parts& z) {
  const Term half_sine = (z.y * 0.5).map(Op::sin);
  return {z.x.map(Op::expm1) * z.y.map(Op::cos) - half_sine * half_sine * 2.0, exponential(z).y};
}

Parts logarithm(const Parts& z) {
  const Term size = magnitude(z);
  const Term steep = abs(z.x) < abs(z.y);
  const Term larger = where(steep, z.y, z.x);
  const Term smaller = where(steep, z.x, z.y);
  const Term near_one = ((larger - 1.0) * (larger + 1.0) + smaller * smaller).map(Op::log1p) * 0.5;
  return {where(abs(size - 1.0) < 0.3, near_one, size.map(Op::log)), z.y.map(Op::arctan2, z.x)};
}

Parts logarithm_of_one_plus(const Parts& z) {
  const Parts direct = logarithm({z.x + 1.0, z.y});
  const Term near_zero = (z.x * (z.x + 2.0) + z.y * z.y).map(Op::log1p) * 0.5;
  return {where(abs(z.x) + abs(z.y) < 0.5, near_zero, direct.x), direct.y};
}

Parts hyperbolic_sine(const Parts& z) {
  return {z.x.map(Op::sinh) * z.y.map(Op::cos), product_or_zero(z.x.map(Op::cosh), z.y.map(Op::sin))};
}

Parts hyperbolic_cosine(const Parts& z) {
  return {z.x.map(Op::cosh) * z.y.map(Op::cos), product_or_zero(z.x.map(Op::sinh), z.y.map(Op::sin))};
}

Parts hyperbolic_tangent(const Parts& z) {
  const Term tangent = z.y.map(Op::tan);
  const Term secant_squared = tangent * tangent + 1.0;
  const Term sinh = z.x.map(Op::sinh);
  const Term divisor = secant_squared * sinh * sinh + 1.0;
  const Parts near{secant_squared * (sinh * sinh + 1.0).map(Op::sqrt) * sinh / divisor, tangent / divisor};
  const Parts far{z.x.map_from(1, Op::copysign),
                  tangent / secant_squared * 4.0 * (abs(z.x) * -2.0).map(Op::exp)};
  return choose(abs(z.x) > 20.0, far, near);
}

Parts inverse_sine(const Parts& z) {
  const Parts below = square_root({1.0 - z.x, -z.y});
  const Parts above = square_root({z.x + 1.0, z.y});
  return {z.x.map(Op::arctan2, product(below, above).x),
          (below.x * above.y - below.y * above.x).map(Op::arcsinh)};
}

Parts inverse_cosine(const Parts& z) {
  const Parts below = square_root({1.0 - z.x, -z.y});
  const Parts above = square_root({z.x + 1.0, z.y});
  return {below.x.map(Op::arctan2, above.x) * 2.0, (below.y * above.x - below.x * above.y).map(Op::arcsinh)};
}

Parts inverse_hyperbolic_cosine(const Parts& z) {
  const Parts angle = inverse_cosine(z);
  return {abs(angle.y), with_sign_of(angle.x, z.y)};
}

Parts inverse_hyperbolic_tangent(const Parts& z) {
  const Term distance = magnitude({1.0 - abs(z.x), z.y});
  const Term real = (abs(z.x) / distance * 4.0 / distance).map(Op::log1p) * 0.25;
  return {with_sign_of(real, z.x), z.y.map(Op::arctan2, ((1.0 - z.x) * (z.x + 1.0) - z.y * z.y) * 0.5) * 0.5};
}

Parts times_i(const Parts& z) {
  return {-z.y, z.x};
}

/// `-i f(iz)`, which turns a circular function into its hyperbolic twin, and back.
Parts twin(Parts (*function)(const Parts&), const Parts& z) {
  const Parts w = function(times_i(z));
  return {w.y, -w.x};
}

Parts whole_power(const Parts& z, std::int64_t exponent) {
  if (exponent == 1) {
    return z;
  }
  const Parts half = whole_power(z, exponent / 2);
  return exponent % 2 == 0 ? product(half, half) : product(product(half, half), z);
}

/// As in NumPy, a small whole exponent multiplies, so that `z^2` is `z * z`.
Parts power(const Parts& z, const Parts& w, const Scalar* known_exponent) {
  constexpr double most_multiplied = 100;
  const Term zero = z.x.filled(0);
  const Parts one{z.x.filled(1), zero};
  if (known_exponent != nullptr) {
    const auto exponent = known_exponent->as<std::complex<double>>();
    const double size = std::abs(exponent.real());
    if (exponent.imag() == 0 && size == std::floor(size) && size >= 1 && size < most_multiplied) {
      const Parts raised = whole_power(z, static_cast<std::int64_t>(size));
      return exponent.real() > 0 ? raised : quotient(one, raised);
    }
    if (exponent == 0.5) {
      return square_root(z);
    }
  }
  const Term of_zero = where(w.x > 0.0, zero, std::numeric_limits<double>::quiet_NaN());
  const Parts log = logarithm(z);
  // Where the logarithm is finite the formula gives that 1 too, with a derivative.
  const Term is_one =
      w.x.node()->traced() ? is_zero(w) & (log.x + log.y).map(Op::isfinite).map(Op::invert) : is_zero(w);
  return choose(is_one, one, choose(is_zero(z), {of_zero, of_zero}, exponential(product(w, log))));
}

Parts direction(const Parts& z) {
  const Term size = where(is_zero(z), 1.0, magnitude(z));
  return {z.x / size, z.y / size};
}

/// By real part, then by imaginary part.
Term ordered(Op op, const Parts& z, const Parts& w) {
  return where(z.x.equals(w.x), z.y.map(op, w.y), z.x.map(op, w.x) & z.y.equals(z.y) & w.y.equals(w.y));
}

std::optional<Term> real_valued(Op op, const Parts& z, const Parts& w) {
  // clang-format off
  switch (op) {
    case Op::abs: return magnitude(z);
    case Op::isnan: return is_nan(z);
    case Op::isinf: return z.x.map(op) | z.y.map(op);
    case Op::isfinite: return z.x.map(op) & z.y.map(op);
    case Op::equal: return z.x.map(op, w.x) & z.y.map(op, w.y);
    case Op::not_equal: return z.x.map(op, w.x) | z.y.map(op, w.y);
    case Op::less: case Op::less_equal: case Op::greater: case Op::greater_equal: return ordered(op, z, w);
    default: return std::nullopt;
  }
  // clang-format on
}

Parts complex_valued(Op op, const Parts& z, const Parts& w, const Scalar* known_second) {
  // clang-format off
  switch (op) {
    case Op::sign: return direction(z);
    case Op::sqrt: return square_root(z);
    case Op::exp: return exponential(z);
    case Op::exp2: return exponential(scaled(z, std::numbers::ln2));
    case Op::expm1: return exponential_less_one(z);
    case Op::log: return logarithm(z);
    case Op::log2: return scaled(logarithm(z), std::numbers::log2e);
    case Op::log10: return scaled(logarithm(z), std::numbers::log10e);
    case Op::log1p: return logarithm_of_one_plus(z);
    case Op::sin: return twin(hyperbolic_sine, z);
    case Op::cos: return hyperbolic_cosine(times_i(z));
    case Op::tan: return twin(hyperbolic_tangent, z);
    case Op::arcsin: return inverse_sine(z);
    case Op::arccos: return inverse_cosine(z);
    case Op::arctan: return twin(inverse_hyperbolic_tangent, z);
    case Op::sinh: return hyperbolic_sine(z);
    case Op::cosh: return hyperbolic_cosine(z);
    case Op::tanh: return hyperbolic_tangent(z);
    case Op::arcsinh: return twin(inverse_sine, z);
    case Op::arccosh: return inverse_hyperbolic_cosine(z);
    case Op::arctanh: return inverse_hyperbolic_tangent(z);
    case Op::rint: return {z.x.map(op), z.y.map(op)};
    case Op::divide: return quotient(z, w);
    case Op::power: return power(z, w, known_second);
    case Op::minimum: return choose(is_nan(z) | ordered(Op::less_equal, z, w), z, w);
    case Op::maximum: return choose(is_nan(z) | ordered(Op::greater_equal, z, w), z, w);
    default: fail(ErrorKind::type, "{} does not take complex numbers: use real, imag or abs", info(op).name);
  }
  // clang-format on
}

}  // namespace

NodePtr real_part(const NodePtr& tensor) {
  return make_cast(tensor, real_dtype(tensor->dtype()));
}

NodePtr imaginary_part(const NodePtr& tensor) {
  if (!is_complex(tensor->dtype())) {
    return make_zeros(tensor->type(), tensor->device());
  }
  if (const Scalar* value = tensor->constant()) {
    const Scalar part = Scalar::of(value->as<std::complex<double>>().imag()).cast(real_dtype(value->dtype()));
    return make_constant(part, tensor->shape(), tensor->device());
  }
  return make_map(Op::imag, {tensor});
}

NodePtr conjugate(Context& context, const NodePtr& tensor) {
  if (!is_complex(tensor->dtype())) {
    return tensor;
  }
  return compute(context, Op::complex, {real_part(tensor), -Term(context, imaginary_part(tensor))});
}

NodePtr complex_operation(Context& context, Op op, std::span<const NodePtr> operands) {
  const auto parts = [&](const NodePtr& tensor) {
    return Parts{{context, real_part(tensor)}, {context, imaginary_part(tensor)}};
  };
  const Parts z = parts(operands.front());
  const Parts w = parts(operands.back());
  if (const std::optional<Term> real = real_valued(op, z, w)) {
    return real->node();
  }
  const Parts result = complex_valued(op, z, w, operands.back()->constant());
  return result.x.map(Op::complex, result.y).node();
}

}  // namespace ricci::core
