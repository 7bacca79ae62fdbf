#include "tests/support/line_checks.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "algebra/lines.hpp"
#include "tests/support/algebra_checks.hpp"

namespace ricci::test {
namespace {

using namespace core;

void check_applied(Fixture& fixture, const Primitive& primitive, const ReferenceTensor& source,
                   const ReferenceTensor& expected) {
  const Array operand = fixture.upload(source);
  const Array result =
      fixture.algebra().apply(primitive, {expected.dtype, expected.shape}, {&operand, 1}, {});
  const std::string fault = difference(fixture.download(result), expected, 0, true);
  BOOST_TEST(fault.empty(), info(source.dtype).name << " " << to_string(source.shape) << ": " << fault);
}

Element draw(std::mt19937_64& random, DType dtype, Spread spread) {
  const Element lowest = info(dtype).kind <= DTypeKind::unsigned_integer ? 0 : -1;
  if (spread == Spread::few || dtype == DType::bool_) {
    return lowest + static_cast<Element>(random() % 3);
  }
  if (spread == Spread::clustered && random() % 1000 != 0) {
    const auto step = static_cast<Element>(random() % 100'000);
    return is_floating(dtype) ? 1 + std::ldexp(step, -40) : step;
  }
  if (!is_floating(dtype)) {
    const int bits = 8 * static_cast<int>(info(dtype).size);
    return static_cast<Element>(random() >> (64 - bits)) + std::ldexp(lowest, bits - 1);
  }
  constexpr Element infinity = std::numeric_limits<Element>::infinity();
  constexpr std::array special{0.0L, -0.0L, infinity, -infinity, std::numeric_limits<Element>::quiet_NaN()};
  return random() % 8 == 0 ? special.at(random() % special.size()) : std::normal_distribution()(random);
}

}  // namespace

void check_scans(Fixture& fixture, DType dtype, const Shape& shape, std::size_t axis) {
  std::mt19937_64 random(1);
  const Lines lines(shape, axis);
  for (const Op op : {Op::add, Op::multiply}) {
    const ReferenceTensor source = tabulate({dtype, shape}, [&](const Shape& /*index*/) {
      return op == Op::add ? static_cast<Element>(random() % 7) : random() % 2 == 0 ? 1.0L : -1.0L;
    });
    ReferenceTensor expected = source;
    for (std::int64_t line = 0; line < lines.count(); ++line) {
      Element* elements = &expected.elements[lines.start(line)];
      for (std::int64_t at = lines.inner; at < lines.length * lines.inner; at += lines.inner) {
        const Element before = elements[at - lines.inner];
        elements[at] = op == Op::add ? before + elements[at] : before * elements[at];
      }
    }
    check_applied(fixture, Scan{op, axis}, source, expected);
  }
}

void check_sorts(Fixture& fixture, DType dtype, const Shape& shape, std::size_t axis, Spread spread) {
  std::mt19937_64 random(2);
  const Lines lines(shape, axis);
  const ReferenceTensor source =
      tabulate({dtype, shape}, [&](const Shape& /*index*/) { return draw(random, dtype, spread); });
  ReferenceTensor sorted = source;
  ReferenceTensor positions{DType::int64, shape, source.elements};
  std::vector<std::int64_t> order(lines.length);
  for (std::int64_t line = 0; line < lines.count(); ++line) {
    const auto offset = [&](std::int64_t at) { return lines.start(line) + at * lines.inner; };
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::int64_t left, std::int64_t right) {
      const Element x = source.elements[offset(left)];
      const Element y = source.elements[offset(right)];
      return !std::isnan(x) && (std::isnan(y) || x < y);
    });
    for (std::int64_t at = 0; at < lines.length; ++at) {
      sorted.elements[offset(at)] = source.elements[offset(order[at])];
      positions.elements[offset(at)] = static_cast<Element>(order[at]);
    }
  }
  check_applied(fixture, Sort{axis}, source, sorted);
  check_applied(fixture, Sort{axis, true}, source, positions);
}

}  // namespace ricci::test
