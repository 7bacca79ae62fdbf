#include "algebra/scalar_ops.hpp"

#include <boost/math/special_functions/bernoulli.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <numbers>

namespace ricci::core::scalar {
namespace {

namespace policies = boost::math::policies;

using Total =
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;

/// The sum of `(x / (x + k))^s` over k from 0, for positive x: term by term, until the rest is negligible or
/// smooth enough for Euler and Maclaurin's formula. Either comes within some hundred terms.
double scaled_zeta(double s, double x) {
  constexpr double negligible = 0x1p-60;
  constexpr int corrections = 8;
  double total = 0;
  double term = 1;
  double k = 0;
  while (x + k < 2 * s + 16) {
    total += term;
    term = std::exp(-s * std::log1p(++k / x));
    if (term * (1 + (x + k) / (s - 1)) < negligible) {
      return total;
    }
  }
  const double from = x + k;
  double rest = 0.5;
  double factor = s / from / 2;
  for (int j = 1; j <= corrections; ++j) {
    rest += boost::math::unchecked_bernoulli_b2n<double>(j) * factor;
    factor *= (s + 2 * j - 1) / from * ((s + 2 * j) / from) / ((2 * j + 1) * (2 * j + 2));
  }
  return total + term * (from / (s - 1) + rest);
}

/// `abs(polygamma(n, x))` for positive x. Boost's throws at high orders, and takes time that grows with them.
double polygamma_size(double n, double x) {
  if (n == 1) {
    return boost::math::trigamma(x, Total());
  }
  if (n <= boost::math::max_factorial<double>::value) {
    const double root =
        std::pow(x, -(n + 1) / 2);  // The whole power could underflow where the result does not.
    return boost::math::unchecked_factorial<double>(static_cast<unsigned>(n)) * root * scaled_zeta(n + 1, x) *
           root;
  }
  const double stirling = (1. / 12 - (1. / 360 - 1 / (1260 * n * n)) / (n * n)) / n;
  return std::exp(n * std::log(n / std::numbers::e / x) + stirling) * std::sqrt(2 * std::numbers::pi) *
         std::sqrt(n) * (scaled_zeta(n + 1, x) / x);
}

}  // namespace

double erfinv(double x) {
  return x == 0 || std::isnan(x) ? x : boost::math::erf_inv(x, Total());
}

double digamma(double x) {
  if (x == 0) {
    return -1 / x;
  }
  return std::isfinite(x) ? boost::math::digamma(x, Total()) : std::sqrt(x);
}

double polygamma(double order, double x) {
  if (order == 0) {
    return digamma(x);
  }
  if (!std::isfinite(order) || order < 0 || order != std::floor(order) || !(x > -HUGE_VAL)) {
    return NAN;
  }
  const double sign = std::fmod(order, 2) == 1 ? 1 : -1;
  if (x > 0) {
    return sign * (std::isinf(x) ? 0 : polygamma_size(order, x));
  }
  if (x == std::floor(x)) {
    return sign * HUGE_VAL;
  }
  // The poles at all the integers, from the left and from the right, less those at the positive ones.
  const double left = x - std::floor(x);
  const double right = std::ceil(x) - x;
  if (sign < 0 && left == right) {
    return -polygamma_size(order, 1 - x);
  }
  const double nearer = (left < right ? sign : 1) * polygamma_size(order, std::min(left, right));
  const double further = (left < right ? 1 : sign) * polygamma_size(order, std::max(left, right));
  return std::isinf(nearer) ? nearer : nearer + further - polygamma_size(order, 1 - x);
}

}  // namespace ricci::core::scalar
