#include "backends/cuda/picks.hpp"

#include "eval/tensor/gathering.hpp"
#include "eval/tensor/mask.hpp"
#include "expr/build.hpp"
#include "tests/backends/cuda/rig.hpp"

#ifdef RICCI_NVIDIA
#include "backends/cuda/nvidia/compiler.hpp"
#endif

namespace ricci::test {
namespace {

using namespace core;

/// Small integers, whose sums are exact in any order.
ReferenceTensor digits(const TensorType& type) {
  std::int64_t state = 1;
  return tabulate(type, [&](const Shape& /*index*/) {
    state = state * 75 % 65'537;
    return static_cast<Element>(state % 10);
  });
}

/// Scatters rows of two into a matrix of `extent` rows. Two thirds go to its last, and the rest in short
/// runs.
void check_rows(Fixture& fixture, std::optional<Op> combine, DType dtype, std::int64_t extent,
                std::int64_t picks) {
  const auto row_of = [](std::int64_t pick) { return pick % 3 == 0 ? pick % 37 : -1; };
  const ReferenceTensor values = digits({dtype, {picks, 2}});
  ReferenceTensor expected = digits({dtype, {extent, 2}});
  const NodePtr index =
      fixture.data(tabulate({DType::int64, {picks}}, [&](const Shape& at) { return row_of(at[0]); }));
  const NodePtr scattered =
      make_scatter(fixture.context(), {combine}, fixture.data(expected), {&index, 1}, fixture.data(values));
  for_each_index(values.shape, [&](const Shape& at) {
    Element& element = expected.elements[expected.position({(row_of(at[0]) + extent) % extent, at[1]})];
    const Element value = values.at(at);
    if (combine == Op::add) {
      element += value;
    } else {
      element = !combine || (value < element) == (combine == Op::minimum) ? value : element;
    }
  });
  BOOST_TEST(difference(fixture.computed(scattered), expected) == "",
             info(dtype).name << ", " << picks << " picks");
}

}  // namespace

RICCI_CUDA_CASE_AND_SHRUNK(scatter_combines_runs_of_any_length) {
  for (const std::int64_t picks : {1, 32, 33, 1025, 2500}) {
    check_rows(rig.fixture(), Op::add, DType::float32, 40, picks);
  }
  check_rows(rig.fixture(), Op::minimum, DType::int8, 40, 100);
  check_rows(rig.fixture(), Op::maximum, DType::float16, 40, 100);
}

RICCI_CUDA_CASE(the_last_of_few_indices_into_a_large_tensor_wins) {
  Rig rig(open_driver(target));
  check_rows(rig.fixture(), std::nullopt, DType::float32, 70'000, 200);
}

RICCI_CUDA_CASE(broadcast_indices_and_values_are_read_where_they_lie) {
  Rig rig(open_driver(target));
  Fixture& fixture = rig.fixture();
  const std::array indices{make_broadcast(fixture.data({DType::int64, {2, 1}, {2, 0}}), {2, 2}),
                           make_broadcast(fixture.data({DType::int64, {2}, {-1, 0}}), {2, 2})};
  const NodePtr matrix = fixture.data({DType::float32, {3, 2}, {1, 2, 3, 4, 5, 6}});
  BOOST_TEST(difference(fixture.computed(make_gather(matrix, indices)),
                        {DType::float32, {2, 2}, {6, 5, 2, 1}}) == "");
  const NodePtr nines = make_constant(Scalar::of(9.0F), {2, 2}, fixture.device());
  BOOST_TEST(difference(fixture.computed(make_scatter(fixture.context(), {}, matrix, indices, nines)),
                        {DType::float32, {3, 2}, {9, 9, 3, 4, 9, 9}}) == "");
}

RICCI_CUDA_CASE(a_mask_gives_its_true_positions) {
  Rig rig(open_driver(target));
  const NodePtr mask =
      rig.fixture().data(tabulate({DType::bool_, {1001}}, [](const Shape& at) { return at[0] % 5 == 0; }));
  const ReferenceTensor expected = tabulate({DType::int64, {201}}, [](const Shape& at) { return 5 * at[0]; });
  BOOST_TEST(difference(rig.fixture().computed(true_positions(rig.fixture().context(), mask)), expected) ==
             "");
}

#ifdef RICCI_NVIDIA
BOOST_AUTO_TEST_SUITE(nvrtc)

BOOST_AUTO_TEST_CASE(combining_scatters_compile) {
  for (const auto& [op, dtype] : {std::pair{Op::add, DType::complex128},
                                  {Op::add, DType::bool_},
                                  {Op::minimum, DType::float32},
                                  {Op::maximum, DType::uint8}}) {
    BOOST_TEST(cuda::Compiler(90).compile(cuda::picks_source_for(dtype, 2, 2, op)).starts_with("\177ELF"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
#endif

}  // namespace ricci::test
