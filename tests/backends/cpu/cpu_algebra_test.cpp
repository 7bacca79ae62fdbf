#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/product.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"
#include "tests/support/algebra_checks.hpp"
#include "tests/support/reference_operations.hpp"

namespace ricci::test {
namespace {

using namespace core;

/// Uses every bit of the dtype, so that any change in the order of a sum shows.
ReferenceTensor noise(const TensorType& type, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  return tabulate(type, [&](const Shape&) { return static_cast<Element>(random()) * 0x1p-62L - 1; });
}

Scalar scalar_of(Element element, DType dtype) {
  return Scalar::of(static_cast<double>(element)).cast(dtype);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(cpu_algebra, Fixture)

BOOST_AUTO_TEST_CASE(random_expressions_match_the_reference) {
  check_random_expressions(*this, 1, 1000);
}

BOOST_AUTO_TEST_CASE(every_operation_matches_the_reference_on_special_values) {
  check_every_operation(*this);
  check_complex_arithmetic(*this);
}

BOOST_AUTO_TEST_CASE(scatter_lets_the_last_index_win) {
  check_scatter(*this);
}

BOOST_AUTO_TEST_CASE(fused_and_default_runs_agree) {
  check_default_run(*this);
}

BOOST_AUTO_TEST_CASE(kernels_write_in_place_and_through_strides) {
  check_run_into(*this);
}

BOOST_AUTO_TEST_CASE(long_sums_are_accurate_along_either_axis) {
  check_long_sums(*this);
}

BOOST_AUTO_TEST_CASE(large_arguments_do_not_overflow_early) {
  const auto at = [&](Op op, double x) {
    return static_cast<double>(computed(make_map(op, {data({DType::float64, {3}, {1, x, 1}})})).elements[1]);
  };
  const auto close = boost::test_tools::tolerance(1e-15);
  BOOST_TEST(at(Op::sinh, 710) == 1.1169973830808557e308, close);
  BOOST_TEST(at(Op::cosh, -710) == 1.1169973830808557e308, close);
  BOOST_TEST(at(Op::arcsinh, 1e200) == 461.2101657793691, close);
  BOOST_TEST(at(Op::arccosh, 1e200) == 461.2101657793691, close);
  BOOST_TEST(at(Op::log1p, 1e308) == 709.1962086421661, close);
}

BOOST_AUTO_TEST_CASE(a_nan_anywhere_wins_minimum_and_maximum) {
  for (const std::int64_t place : {0, 1, 7, 64, 1024, 69'999, 70'000}) {
    ReferenceTensor values = noise({DType::float32, {70'001}}, 1);
    values.elements[place] = std::nanl("");
    const NodePtr node = data(values);
    for (const Op op : {Op::minimum, Op::maximum}) {
      BOOST_TEST(std::isnan(computed(reduce(op, node, 1)).elements[0]));
      BOOST_TEST(computed(arg_reduce(context(), op, node, 1, false)).elements[0] == place);
    }
  }
}

BOOST_AUTO_TEST_CASE(products_cut_into_blocks_match_the_reference) {
  const auto whole = [&](const Shape& shape) {
    const NodePtr scaled = compute(context(), Op::multiply, {data(noise({DType::float32, shape}, 1)), 3.0});
    return data(computed(compute(context(), Op::floor, {scaled})));
  };
  for (const Shape& sides :
       {Shape{530, 20, 530}, Shape{3, 70'001, 5}, Shape{1100, 1030, 1}, Shape{1, 1030, 1100}}) {
    const NodePtr product =
        matmul(context(), make_swap(whole({sides[1], sides[0]}), 0, 1), whole({sides[1], sides[2]}));
    const ReferenceTensor wanted = expected(product);
    BOOST_TEST(difference(computed(product), wanted) == "");
  }
}

BOOST_AUTO_TEST_CASE(bits_do_not_depend_on_the_thread_count) {
  const auto results = [](unsigned threads) {
    Fixture fixture(threads);
    std::vector<ReferenceTensor> all;
    for (const Shape& shape : {Shape{300'001, 1}, Shape{100'001, 3}, Shape{3, 100'001}, Shape{600, 513}}) {
      const NodePtr x = fixture.data(noise({DType::float32, shape}, 2));
      for (const AxisSet axes : {0b00, 0b01, 0b10, 0b11}) {
        all.push_back(fixture.computed(reduce(Op::add, compute(fixture.context(), Op::sin, {x}), axes)));
      }
      const NodePtr tall = shape[0] > shape[1] ? x : make_swap(x, 0, 1);
      all.push_back(fixture.computed(matmul(fixture.context(), make_swap(tall, 0, 1), tall)));
    }
    return all;
  };
  const std::vector<ReferenceTensor> alone = results(1);
  const std::vector<ReferenceTensor> together = results(2);
  for (std::size_t index = 0; index < alone.size(); ++index) {
    BOOST_TEST(difference(together[index], alone[index], 0, true) == "", "result " << index);
  }
}

BOOST_AUTO_TEST_CASE(folding_gives_the_bits_of_whole_vectors_and_tails) {
  constexpr std::int64_t length = 16 * 4 + 15;
  for (const DType dtype : {DType::float32, DType::float64}) {
    const ReferenceTensor x = noise({dtype, {length}}, 3);
    const ReferenceTensor y = noise({dtype, {length}}, 4);
    for (const OpInfo& row : op_table) {
      if (row.op == Op::cast || row.op == Op::where || !computes_in(row.op, dtype)) {
        continue;
      }
      const NodePtr mapped =
          make_map(row.op, row.arity == 1 ? Operands{data(x)} : Operands{data(x), data(y)});
      const ReferenceTensor folded = tabulate(mapped->type(), [&](const Shape& index) {
        const std::array operands{scalar_of(x.at(index), dtype), scalar_of(y.at(index), dtype)};
        return to_element(host_algebra().fold(row.op, {operands.data(), row.arity}));
      });
      const std::string found = difference(computed(mapped), folded, 0, true);
      BOOST_TEST(found.empty(), row.name << ": " << found);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_stop_ends_kernels_products_and_gathers) {
  std::stop_source source;
  source.request_stop();
  const Shape square{1500, 1500};
  const Array ones = algebra().constant(Scalar::of(1.0), square, {});
  const Array rows = algebra().constant(Scalar::of(std::int64_t{0}), {1500}, {});
  const auto run = [&](const Primitive& primitive, const std::vector<Array>& operands) {
    algebra().apply(primitive, {DType::float64, square}, operands, source.get_token());
  };
  BOOST_CHECK_THROW(run(Map{Op::sin}, {ones}), Cancelled);
  BOOST_CHECK_THROW(run(MatMul{}, {ones, ones}), Cancelled);
  BOOST_CHECK_THROW(run(Gather{}, {ones, rows}), Cancelled);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
