#include <boost/test/unit_test.hpp>
#include <map>
#include <random>

#include "algebra/allocator.hpp"
#include "algebra/array_algebra.hpp"
#include "algebra/device.hpp"
#include "algebra/error.hpp"
#include "tests/support/reference_algebra.hpp"

namespace ricci::test {
namespace {

using namespace core;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

bool is_limit(const Error& error) {
  return error.kind() == ErrorKind::limit;
}

/// Of the elements, in C order.
std::vector<std::int64_t> offsets(const Layout& layout) {
  std::vector<std::int64_t> all;
  for_each_index(layout.shape,
                 [&](const Shape& index) { all.push_back(layout.offset + dot(index, layout.strides)); });
  return all;
}

/// The only strides that could work are the distances to the next element along each axis.
bool strides_can_express(const std::vector<std::int64_t>& wanted, const Shape& shape) {
  Layout candidate{shape, Layout::dense(shape).strides, wanted.front()};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    candidate.strides[axis] = shape[axis] == 1 ? 0 : wanted[candidate.strides[axis]] - wanted.front();
  }
  return offsets(candidate) == wanted;
}

class RandomLayouts {
 public:
  /// Of up to four axes.
  Shape shape_of_size(std::int64_t size) {
    Shape shape(1 + below(4), 1);
    for (const std::int64_t prime : {2, 3}) {
      for (; size % prime == 0; size /= prime) {
        shape[below(std::ssize(shape))] *= prime;
      }
    }
    return shape;
  }

  /// Dense in places, and elsewhere padded, reversed, broadcast or transposed.
  Layout layout_of_size(std::int64_t size) {
    constexpr std::array factors{1, 1, 1, 1, 2, -1, 0};
    Layout layout = Layout::dense(shape_of_size(size));
    layout.offset = below(100);
    std::int64_t stride = 1;
    for (std::size_t axis = layout.rank(); axis-- > 0;) {
      layout.strides[axis] = stride * factors.at(below(factors.size()));
      stride = layout.strides[axis] * layout.shape[axis];
    }
    if (below(4) == 0) {
      std::swap(layout.shape.front(), layout.shape.back());
      std::swap(layout.strides.front(), layout.strides.back());
    }
    return layout;
  }

 private:
  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_()) % bound; }

  std::mt19937 random_{1};  // NOLINT(cert-msc51-cpp, cert-msc32-c): repeatable
};

struct Ledger {
  std::size_t capacity = 1024 * mebibyte;
  std::size_t held = 0;
  std::size_t acquisitions = 0;
};

/// A device's memory, of which only the amounts matter.
class CountedMemory final : public IMemorySource {
 public:
  explicit CountedMemory(Ledger& ledger) : ledger_(ledger) {}

  std::byte* acquire(std::size_t bytes) override {
    if (ledger_.held + bytes > ledger_.capacity) {
      return nullptr;
    }
    ledger_.held += bytes;
    ++ledger_.acquisitions;
    return &block_;
  }

  void release(std::byte* /*block*/, std::size_t bytes) noexcept override { ledger_.held -= bytes; }
  [[nodiscard]] Residence residence() const override { return Residence::device; }
  [[nodiscard]] std::size_t smallest_cached() const override { return 1024; }
  [[nodiscard]] std::string name() const override { return "the mock"; }

 private:
  Ledger& ledger_;
  std::byte block_{};
};

struct Allocation {
  [[nodiscard]] Array take(std::size_t bytes) const {
    return allocator->allocate(DType::bool_, {static_cast<std::int64_t>(bytes)});
  }

  void take_and_drop(std::size_t bytes) const { static_cast<void>(take(bytes)); }

  Ledger ledger;
  BudgetPtr budget = std::make_shared<MemoryBudget>(100 * mebibyte);
  std::shared_ptr<Allocator> allocator =
      std::make_shared<Allocator>(std::make_unique<CountedMemory>(ledger), budget);
};

}  // namespace

BOOST_AUTO_TEST_SUITE(dtypes_and_shapes)

BOOST_AUTO_TEST_CASE(promotion_is_that_of_numpy) {
  using enum DType;
  constexpr std::array dtypes{bool_, int64, float32, float64};
  constexpr std::array<std::array<DType, 4>, 4> table{{{bool_, int64, float32, float64},
                                                       {int64, int64, float64, float64},
                                                       {float32, float64, float32, float64},
                                                       {float64, float64, float64, float64}}};
  for (std::size_t row = 0; row < dtypes.size(); ++row) {
    for (std::size_t column = 0; column < dtypes.size(); ++column) {
      BOOST_TEST(info(promote(dtypes[row], dtypes[column])).name == info(table[row][column]).name);
    }
    BOOST_CHECK(dtype_named(info(dtypes[row]).name) == dtypes[row]);
  }
  BOOST_CHECK(!dtype_named("float"));
}

BOOST_AUTO_TEST_CASE(operations_compute_in_a_dtype_that_back_ends_define) {
  using enum DType;
  BOOST_CHECK(compute_dtype(Op::divide, int64) == float64);
  BOOST_CHECK(compute_dtype(Op::sin, float32) == float32);
  BOOST_CHECK(compute_dtype(Op::add, bool_) == bool_);
  BOOST_CHECK_THROW(compute_dtype(Op::subtract, bool_), Error);
  BOOST_CHECK_THROW(compute_dtype(Op::bitwise_or, float64), Error);
  for (std::size_t row = 0; row < op_table.size(); ++row) {
    const Op op = op_table[row].op;
    BOOST_TEST(static_cast<std::size_t>(op) == row);
    const TypeRule rule = info(op).rule;
    const DType given = rule == TypeRule::part                                 ? complex64
                        : rule == TypeRule::word                               ? uint64
                        : rule == TypeRule::pair || rule == TypeRule::rounding ? float32
                                                                               : int64;
    BOOST_CHECK(computes_in(op, compute_dtype(op, given)));
  }
}

BOOST_AUTO_TEST_CASE(shapes_broadcast_and_are_bounded) {
  BOOST_TEST(to_string(broadcast_shapes({2, 1, 0}, {5, 1}).value()) == "(2, 5, 0)");
  BOOST_TEST(to_string(broadcast_shapes({}, {4}).value()) == "(4,)");
  BOOST_CHECK(!broadcast_shapes({2, 3}, {2}));
  BOOST_TEST(element_count({}) == 1);
  BOOST_TEST(element_count({7, 0}) == 0);
  BOOST_CHECK_THROW(element_count({2, -1}), Error);
  BOOST_CHECK_THROW(element_count(Shape(max_rank + 1, 1)), Error);
  BOOST_CHECK_EXCEPTION(element_count({1L << 32, 1L << 32}), Error, is_limit);
}

BOOST_AUTO_TEST_CASE(a_view_moves_strides_and_offset) {
  // x[3:0:-2, None, 1].T of a (4, 5) matrix, with the new axis broadcast.
  const Layout viewed = Layout::dense({4, 5}).viewed({{{}, {0, -2}}, {3, 1}}, {3, 2});
  BOOST_TEST(offsets(viewed) == (std::vector<std::int64_t>{16, 6, 16, 6, 16, 6}));
}

BOOST_AUTO_TEST_CASE(reshaping_and_density_agree_with_brute_force) {
  RandomLayouts random;
  std::map<bool, int> outcomes;
  for (const std::int64_t size : {1, 2, 6, 12, 16, 36, 72}) {
    for (int turn = 0; turn < 400; ++turn) {
      const Layout layout = random.layout_of_size(size);
      const Shape shape = random.shape_of_size(size);
      const std::vector<std::int64_t> before = offsets(layout);
      const std::optional<Layout> reshaped = layout.reshaped(shape);
      BOOST_TEST_CONTEXT(to_string(layout.shape)
                         << " by " << to_string(layout.strides) << " as " << to_string(shape)) {
        BOOST_CHECK(layout.is_dense() == (before == offsets({{size}, {1}, layout.offset})));
        BOOST_CHECK(reshaped.has_value() == strides_can_express(before, shape));
        BOOST_CHECK(!reshaped || offsets(*reshaped) == before);
      }
      ++outcomes[reshaped.has_value()];
    }
  }
  BOOST_TEST(std::min(outcomes[false], outcomes[true]) > 300);
}

BOOST_AUTO_TEST_CASE(blas_takes_rows_or_columns_that_are_adjacent) {
  const BlasMatrix padded = BlasMatrix::of({{3, 4}, {10, 1}}).value();
  BOOST_CHECK(!padded.transposed && padded.leading == 10);
  const BlasMatrix transposed = BlasMatrix::of({{3, 4}, {1, 3}}).value();
  BOOST_CHECK(transposed.transposed && transposed.leading == 3);
  for (const Strides& strides : {Strides{8, 2}, Strides{0, 1}, Strides{-4, 1}, Strides{1, 1}}) {
    BOOST_CHECK(!BlasMatrix::of({{3, 4}, strides}));
  }
}

BOOST_AUTO_TEST_CASE(devices_are_read_and_named) {
  BOOST_TEST(Device::parse("CPU").name() == "cpu");
  BOOST_TEST(Device::parse("cuda").name() == "cuda:0");
  BOOST_TEST(Device::parse("cuda:3").name() == "cuda:3");
  for (const char* text : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:999"}) {
    BOOST_CHECK_THROW(Device::parse(text), Error);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(memory, Allocation)

BOOST_AUTO_TEST_CASE(charges_count_while_they_live) {
  {
    Charge first(budget, 60 * mebibyte);
    Charge moved = std::move(first);
    BOOST_CHECK_EXCEPTION(moved.resize(100 * mebibyte + 1), Error, is_limit);
    BOOST_TEST(moved.bytes() == 60 * mebibyte);
    BOOST_TEST(budget->room() == 40 * mebibyte);
    moved.resize(mebibyte);
    BOOST_TEST(budget->live() == mebibyte);
  }
  BOOST_TEST(budget->live() == 0U);
  BOOST_TEST(budget->peak() == 60 * mebibyte);
  BOOST_TEST(format_bytes(512) == "512 B");
  BOOST_TEST(format_bytes(1536 * mebibyte) == "1.5 GiB");
}

BOOST_AUTO_TEST_CASE(only_the_host_is_bounded_by_the_machine) {
  const auto uncapped = std::make_shared<MemoryBudget>();
  constexpr std::size_t pebibyte = std::size_t{1} << 50;
  BOOST_CHECK_EXCEPTION(Charge(uncapped, pebibyte), Error, is_limit);
  const Charge on_device(uncapped, pebibyte, Residence::device);
  BOOST_CHECK_NO_THROW(Charge(uncapped, mebibyte));
}

BOOST_AUTO_TEST_CASE(freed_blocks_serve_requests_of_nearly_their_size) {
  take_and_drop(mebibyte + 100);
  BOOST_TEST(budget->live() == 0U);
  BOOST_TEST(allocator->usage().cached == ledger.held);
  const Array again = take(mebibyte + 900);
  BOOST_TEST(ledger.acquisitions == 1U);
  BOOST_TEST(allocator->usage().cached == 0U);
  BOOST_TEST(!again.storage->on_host());
  take_and_drop(100);
  BOOST_TEST(allocator->usage().cached == 0U);
}

BOOST_AUTO_TEST_CASE(cached_and_live_blocks_stay_within_the_limit) {
  for (std::size_t size = 1; size < 98; size += 3) {
    take_and_drop(size * mebibyte);
    BOOST_TEST(ledger.held <= std::min(100 * mebibyte, budget->peak() / 2 * 3));
  }
  BOOST_CHECK_EXCEPTION(take_and_drop(101 * mebibyte), Error, is_limit);
  BOOST_TEST(budget->live() == 0U);
}

BOOST_AUTO_TEST_CASE(the_cache_is_given_up_before_memory_runs_out) {
  take_and_drop(16 * mebibyte);
  ledger.capacity = 17 * mebibyte;
  const Array held = take(2 * mebibyte);
  BOOST_TEST(ledger.held == 2 * mebibyte);
  const std::size_t live = budget->live();
  BOOST_CHECK_EXCEPTION(take_and_drop(16 * mebibyte), Error, is_limit);
  BOOST_TEST(budget->live() == live);
}

BOOST_AUTO_TEST_CASE(storage_outlives_its_allocator_and_then_frees_everything) {
  take_and_drop(mebibyte);
  Array last = take(4096);
  allocator.reset();
  BOOST_TEST(ledger.held >= 4096U);
  last = {};
  BOOST_TEST(ledger.held == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
