#include <boost/test/unit_test.hpp>
#include <cmath>

#include "algebra/scalar.hpp"
#include "tests/support/reference_operations.hpp"

namespace ricci::test {
namespace {

/// Every finite half, and the doubles at and on both sides of the tie above it.
template <class Half>
int count_wrong_roundings() {
  constexpr DType dtype = core::dtype_of<Half>();
  int wrong = 0;
  for (std::uint16_t bits = 0; std::isfinite(Half{bits}.widened()); ++bits) {
    const double value = Half{bits}.widened();
    const auto step = static_cast<double>(last_place(value, dtype));
    const double next = Half{static_cast<std::uint16_t>(bits + 1)}.widened();
    wrong += std::isfinite(next) && next != value + step ? 1 : 0;
    const double tie = value + step / 2;
    for (const double real : {value, tie, -tie, std::nextafter(tie, 0), -std::nextafter(tie, HUGE_VAL)}) {
      wrong += core::convert<Half>(real).widened() != reference_cast(real, dtype) ? 1 : 0;
    }
  }
  return wrong;
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_half_rounds_once_with_ties_to_even) {
  BOOST_TEST(count_wrong_roundings<core::Float16>() == 0);
  BOOST_TEST(count_wrong_roundings<core::BFloat16>() == 0);
  BOOST_TEST(core::Float16::nearest(1).bits == 0x3c00);
  BOOST_TEST(core::BFloat16::nearest(-2).bits == 0xc000);
}

}  // namespace ricci::test
