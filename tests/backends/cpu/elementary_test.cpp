#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numbers>
#include <random>

#include "backends/cpu/loops.hpp"
#include "tests/support/reference_operations.hpp"

namespace ricci::test {
namespace {

using namespace core;

struct Function {
  Op op;
  Element (*exact)(Element);
  double reach;  ///< Of the arguments at which it is not flat.
};

constexpr std::array functions = std::to_array<Function>({{Op::exp, expl, 750},
                                                          {Op::log, logl, 4},
                                                          {Op::sin, sinl, 1e5},
                                                          {Op::cos, cosl, 1e5},
                                                          {Op::tanh, tanhl, 22},
                                                          {Op::erf, erfl, 7}});

/// Even over three ranges, of every size, and next to multiples of pi / 2.
template <class T>
std::vector<T> arguments(double reach) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::vector<T> all;
  for (int turn = 0; turn < 20'000; ++turn) {
    const double sized = std::exp2(std::numeric_limits<T>::max_exponent * unit(random));
    for (const double x : {1.5 * unit(random), reach * unit(random), reach / 8 * unit(random), sized,
                           turn * std::numbers::pi / 2}) {
      all.push_back(static_cast<T>(x));
    }
  }
  return all;
}

template <class T>
void check_accuracy(const Function& function, DType dtype) {
  const std::vector<T> x = arguments<T>(function.reach);
  std::vector<T> y(x.size());
  const MapLoop loop = cpu::loops_for(dtype).map(function.op);
  loop(x.data(), nullptr, nullptr, y.data(), x.size());
  Element worst = 0;
  std::size_t strays = 0;
  for (std::size_t index = 0; index < x.size(); ++index) {
    T alone{};
    loop(&x[index], nullptr, nullptr, &alone, 1);
    const Element exact = function.exact(x[index]);
    if (std::isnan(exact)) {
      strays += std::isnan(y[index]) && std::isnan(alone) ? 0 : 1;
    } else if (y[index] != static_cast<T>(exact)) {
      worst = std::max(worst, std::abs(y[index] - exact) / last_place(exact, dtype));
    }
    strays += !std::isnan(exact) && alone != y[index] ? 1 : 0;
  }
  BOOST_TEST(worst <= 1, info(function.op).name << " of " << info(dtype).name << " is out by " << worst);
  BOOST_TEST(strays == 0U, info(function.op).name << " is wrongly NaN, or depends on its neighbours");
}

BOOST_AUTO_TEST_CASE(the_commonest_functions_are_within_one_unit_in_the_last_place) {
  for (const Function& function : functions) {
    check_accuracy<float>(function, DType::float32);
    check_accuracy<double>(function, DType::float64);
  }
}

}  // namespace
}  // namespace ricci::test
