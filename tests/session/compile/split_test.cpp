#include "ricci/detail/split.hpp"

#include "tests/session/checks.hpp"

namespace ricci::test {
namespace {

using namespace checks;
using detail::Split;
using Axes = std::vector<std::optional<std::size_t>>;

Split split_of(const char* source) {
  return {Session().compile(source, {"x", "k"}), {{"x", {{4, 6}}}}, Vars{{"k", 10}}};
}

BOOST_AUTO_TEST_SUITE(split)

BOOST_AUTO_TEST_CASE(a_block_knows_its_place_and_the_whole_shape) {
  const Split split = split_of("x.T * k + arange(len(x))");
  BOOST_REQUIRE_EQUAL(split.stages().size(), 1U);
  const Split::Stage& stage = split.stages().front();
  BOOST_TEST((stage.shape == Extents{6, 4} && stage.sources.at(0).axes == Axes{1, 0}));
  BOOST_TEST(reals(split.run(0, {5, 2}, {1, 2}, {counting({1, 2})})) == (Reals{2, 13}));
  RICCI_CHECK_FAILS(split.run(0, {5, 3}, {1, 2}, {counting({1, 2})}), shape, "not within");
  RICCI_CHECK_FAILS(split.run(0, {0, 0}, {1, 2}, {counting({2, 1})}), shape, "the block of x");
}

BOOST_AUTO_TEST_CASE(each_reduction_ends_a_stage) {
  const Split split = split_of("x - max(x * x, axis=0)");
  BOOST_REQUIRE_EQUAL(split.stages().size(), 2U);
  BOOST_TEST((split.stages()[0].reduction == Split::Reduction::max));
  BOOST_TEST((split.stages()[1].sources.at(1).axes == Axes{1} && !split.stages()[1].sources[1].input));
  const Tensor partial = split.run(0, {0, 0}, {2, 2}, {counting({2, 2})});
  BOOST_TEST((partial.shape() == Extents{1, 2} && reals(partial) == Reals{4, 9}));
}

BOOST_AUTO_TEST_CASE(what_crosses_blocks_is_refused) {
  RICCI_CHECK_FAILS(split_of("x[1:] - x[:-1]"), value, "a slice");
  RICCI_CHECK_FAILS(split_of("x[::-1]"), value, "a slice");
  RICCI_CHECK_FAILS(split_of("x @ x.T"), value, "a product");
  RICCI_CHECK_FAILS(split_of("if sum(x) > 0 { x } else { -x }"), type, "a condition");
  RICCI_CHECK_FAILS(split_of("x + rand(6)"), value, "random");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(a_blob_may_have_any_strides) {
  Reals elements{0, 1, 2, 3, 4, 5};
  const Tensor tensor = Tensor::from_blob(&elements[4], DType::float64, {3, 2, 2}, {-2, 0, 1}, nullptr);
  BOOST_TEST(reals(tensor + 0) == (Reals{4, 5, 4, 5, 2, 3, 2, 3, 0, 1, 0, 1}));
  RICCI_CHECK_FAILS(Tensor::from_blob(elements.data(), DType::float64, {3}, {1, 1}, nullptr), shape,
                    "strides");
}

BOOST_AUTO_TEST_CASE(a_taken_tensor_is_a_copy_only_if_its_elements_are_shared) {
  Session session;
  Value value = session.eval("arange(1e5) * 2");
  const std::size_t peak = session.memory().peak;
  BOOST_TEST(value.take_tensor().at<double>({7}) == 14);
  BOOST_TEST((value.is_none() && session.memory().peak == peak));
  session.eval("x = realize(arange(4.0)); x").take_tensor().fill(9);
  BOOST_TEST(session.eval("sum(x)").as<double>() == 6);
}

}  // namespace
}  // namespace ricci::test
