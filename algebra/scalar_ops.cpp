#include "algebra/scalar_ops.hpp"

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/polygamma.hpp>

namespace ricci::core::scalar {
namespace {

namespace policies = boost::math::policies;

using Total =
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;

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
  return boost::math::polygamma(static_cast<int>(order), x, Total());
}

}  // namespace ricci::core::scalar
