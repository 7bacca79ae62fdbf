#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "eval/plan/force.hpp"
#include "eval/plan/pending_graph.hpp"
#include "eval/plan/plan_cache.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"
#include "tests/support/algebra_checks.hpp"

namespace ricci::test {
namespace {

using namespace core;

/// How many times the plan's kernels compute `op` for each of their points.
std::ptrdiff_t uses_of(Op op, const Plan& plan) {
  std::ptrdiff_t count = 0;
  for (const Step& step : plan) {
    if (step.body) {
      count += std::ranges::count_if(step.body->instructions, [&](const Instruction& instruction) {
        return instruction.kind == Instruction::Kind::map && instruction.op == op;
      });
    }
  }
  return count;
}

struct Planning : Fixture {
  [[nodiscard]] NodePtr ramp(const Shape& shape, Element start = 0) const {
    return data(tabulate({DType::float64, shape}, [&](const Shape&) { return start++; }));
  }

  template <class... Values>
  NodePtr map(Op op, const Values&... operands) {
    return compute(context(), op, {core::Value(operands)...});
  }

  Plan plan(const NodePtr& root) { return make_plan(PendingGraph(context(), {&root, 1}).outline); }

  void check_value(const NodePtr& root) {
    const ReferenceTensor wanted = expected(root);
    BOOST_TEST(difference(computed(root), wanted) == "");
  }
};

NodePtr window(const NodePtr& vector, std::int64_t start, std::int64_t size) {
  return make_view(vector, {{{0, 1}}, {start}}, {size});
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(planner, Planning)

BOOST_AUTO_TEST_CASE(producers_and_views_fuse_into_a_reduction) {
  const NodePtr gaps = map(Op::subtract, ramp({5, 1, 7}), ramp({1, 6, 7}));
  const NodePtr distances = reduce(Op::add, make_swap(map(Op::power, gaps, 2.0), 0, 1), 0b100);
  const Plan steps = plan(distances);
  BOOST_REQUIRE_EQUAL(steps.size(), 1U);
  BOOST_CHECK(steps[0].body->reduction == Op::add);
  BOOST_TEST(steps[0].inputs.size() == 2U);
  check_value(distances);
  BOOST_TEST(!gaps->finished());
}

BOOST_AUTO_TEST_CASE(equal_subexpressions_are_computed_once) {
  const NodePtr x = ramp({9});
  const auto root = [&](double shift) { return map(Op::sqrt, map(Op::add, x, shift)); };
  const NodePtr total = map(Op::add, map(Op::multiply, root(1), root(1)), root(2));
  BOOST_TEST(uses_of(Op::sqrt, plan(total)) == 2);
  check_value(total);

  const std::array twins{root(3), root(3)};
  force(context(), twins);
  BOOST_CHECK(twins[0]->value().storage == twins[1]->value().storage);
}

BOOST_AUTO_TEST_CASE(constants_that_only_compare_equal_are_kept_apart) {
  const NodePtr x = ramp({3}, 1);
  check_value(map(Op::subtract, map(Op::divide, x, 0.0), map(Op::divide, x, -0.0)));
}

BOOST_AUTO_TEST_CASE(costly_or_repeated_work_is_stored_and_cheap_work_redone) {
  const auto centred = [&](Op op) {
    const NodePtr shared = map(op, ramp({9}));
    return plan(map(Op::subtract, shared, reduce(Op::add, shared, 1)));
  };
  BOOST_TEST(uses_of(Op::exp, centred(Op::exp)) == 1);
  BOOST_TEST(centred(Op::negative).size() == 2U);
  BOOST_TEST(plan(map(Op::add, ramp({50, 9}), map(Op::sin, ramp({9})))).size() == 2U);
}

BOOST_AUTO_TEST_CASE(one_plan_serves_any_extents_and_numbers) {
  for (std::int64_t size = 2; size < 40; ++size) {
    const NodePtr scaled = map(Op::multiply, window(ramp({50}), size / 4, size), static_cast<double>(size));
    check_value(reduce(Op::add, scaled, 1));
  }
  BOOST_TEST(environment().plans().misses() == 1U);
}

BOOST_AUTO_TEST_CASE(wide_expressions_are_split) {
  for (const bool balanced : {false, true}) {
    std::vector<NodePtr> terms(150);
    for (int term = 0; term < std::ssize(terms); ++term) {
      terms[term] = map(Op::multiply, ramp({7}, term), term + 0.5);
    }
    while (terms.size() > 1) {
      const NodePtr sum = map(Op::add, terms[0], terms[1]);
      terms.erase(terms.begin(), terms.begin() + 2);
      terms.insert(balanced ? terms.end() : terms.begin(), sum);
    }
    const Plan steps = plan(terms[0]);
    for (const Step& step : steps) {
      BOOST_TEST(step.inputs.size() + step.scalars.size() + step.counters.size() <= max_kernel_arguments);
    }
    BOOST_TEST(steps.size() < 100U);
    BOOST_TEST(uses_of(Op::add, steps) == 149);
    check_value(terms[0]);
  }
}

BOOST_AUTO_TEST_CASE(stencils_of_stencils_do_not_swell) {
  constexpr std::int64_t levels = 40;
  NodePtr row = data(tabulate({DType::float64, {levels + 2}}, [](const Shape&) { return 1; }));
  for (std::int64_t size = levels + 1; size > 1; --size) {
    row = map(Op::add, window(row, 0, size), window(row, 1, size));
  }
  BOOST_TEST(uses_of(Op::add, plan(row)) <= 8 * levels);
  BOOST_TEST(computed(row).elements[1] == 0x1p40L);
}

BOOST_AUTO_TEST_CASE(a_held_tensor_is_stored_once_recomputing_has_cost_as_much) {
  const NodePtr held = map(Op::add, ramp({100'000}), 1.0);
  int reads = 0;
  for (; reads < 20 && !held->finished(); ++reads) {
    BOOST_TEST(computed(reduce(Op::maximum, held, 1)).elements[0] == 100'000);
  }
  BOOST_TEST(reads > 1);
  BOOST_TEST(reads < 8);
}

BOOST_AUTO_TEST_CASE(pending_work_is_bounded) {
  NodePtr chain = ramp({3});
  for (int turn = 0; turn < 2000; ++turn) {
    chain = map(Op::add, chain, 1.0);
    bound_pending(context(), chain);
  }
  int nodes = 0;
  for_each_node(*chain, [&](const GraphNode&) { ++nodes; });
  BOOST_TEST(nodes < 600);
  BOOST_TEST(computed(chain).elements[2] == 2002);
}

BOOST_AUTO_TEST_CASE(a_stopped_graph_can_be_forced_again) {
  std::stop_source source;
  source.request_stop();
  Context stopped(environment(), context().budget(), source.get_token());
  const NodePtr total = reduce(Op::add, map(Op::negative, ramp({9})), 1);
  BOOST_CHECK_THROW(force(stopped, total), Cancelled);
  check_value(total);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
