#include "eval/tensor/contraction.hpp"

#include <fmt/format.h>

#include <numeric>
#include <random>

#include "eval/plan/force.hpp"
#include "eval/plan/network.hpp"
#include "eval/plan/plan_cache.hpp"
#include "eval/tensor/product.hpp"
#include "expr/build.hpp"
#include "tests/eval/as_numpy.hpp"
#include "tests/support/algebra_checks.hpp"

namespace ricci::test {
namespace {

using namespace core;

struct Contracting : Fixture {
  std::mt19937 random{7};

  std::size_t below(std::size_t limit) { return random() % limit; }

  /// Some of the labels below `count`, in any order.
  Labels some_labels(std::size_t count, std::size_t most) {
    Labels labels(count);
    std::iota(labels.begin(), labels.end(), Label{0});
    std::shuffle(labels.begin(), labels.end(), random);
    labels.resize(below(std::min(count, most) + 1));
    return labels;
  }

  /// Small whole numbers, whose sums are exact in any order, with the axes in any order in memory.
  NodePtr scrambled(DType dtype, const Labels& labels, const Shape& extents) {
    Labels stored = labels;
    std::shuffle(stored.begin(), stored.end(), random);
    Shape axes;
    for (const Label label : labels) {
      axes.push_back(static_cast<std::int64_t>(position_of(label, stored)));
    }
    const auto whole = [&](const Shape&) { return static_cast<Element>(below(5)) - 2; };
    const NodePtr values = data(tabulate({dtype, shape_of(stored, extents)}, whole));
    return make_permute(below(2) == 0 ? values : make_map(Op::negative, {values}), axes);
  }
};

/// Joins the tensors from left to right.
void write_in_order(Network& network) {
  for (std::uint32_t next = 1; next < network.tensors.size(); ++next) {
    network.written.push_back({0, next});
  }
}

Network chain_of(const Shape& extents) {
  Network network{.result = {0, static_cast<Label>(extents.size() - 1)}, .extents = extents};
  for (std::size_t label = 1; label < extents.size(); ++label) {
    network.tensors.push_back({static_cast<Label>(label - 1), static_cast<Label>(label)});
  }
  write_in_order(network);
  return network;
}

double fewest_of_all_orders(const JoinedNetwork& network, const std::vector<std::uint32_t>& tensors) {
  double fewest = tensors.size() == 1 ? 0 : std::numeric_limits<double>::infinity();
  for (const std::uint32_t left : tensors) {
    for (const std::uint32_t right : tensors) {
      if (left < right) {
        JoinedNetwork joined = network;
        joined.apply({left, right});
        std::vector<std::uint32_t> rest = tensors;
        std::erase(rest, right);
        fewest =
            std::min(fewest, network.multiplications({left, right}) + fewest_of_all_orders(joined, rest));
      }
    }
  }
  return fewest;
}

/// Each source's value is explained by a text that holds the expected one, or lacks it if that starts with !.
void check_explained(std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    const std::string text =
        shown(fmt::format("a, v, t = realize((ones((40, 40)) + arange(40), arange(40.0), "
                          "arange(64000.0).reshape(40, 40, 40)))\n"
                          "explain({{ {} }})",
                          source));
    const bool lacks = expected.starts_with('!');
    BOOST_CHECK_MESSAGE((text.find(expected.substr(lacks ? 1 : 0)) == std::string::npos) == lacks,
                        source << " gave: " << text);
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(contraction, Contracting)

BOOST_AUTO_TEST_CASE(random_contractions_match_the_reference) {
  for (int turn = 0; turn < 300; ++turn) {
    Shape extents(1 + below(4));
    std::ranges::generate(extents, [&] { return std::array{1, 2, 3, 9, 12}[below(5)]; });
    const DType dtype = std::array{DType::float64, DType::float32, DType::int32}[below(3)];
    std::vector<Labels> labels(1 + below(4));
    std::vector<NodePtr> operands;
    Labels used;
    for (Labels& axes : labels) {
      axes = some_labels(extents.size(), 3);
      operands.push_back(scrambled(dtype, axes, extents));
      used = concatenated(used, axes);
    }
    const Labels result =
        labels_where(some_labels(extents.size(), 4), [&](Label label) { return has_label(used, label); });
    const NodePtr node = contract(context(), operands, labels, result);
    const ReferenceTensor wanted = expected(node);
    const std::string plan = explain(context(), node);
    BOOST_TEST(difference(computed(node), wanted) == "", "turn " << turn << '\n' << plan);
  }
}

BOOST_AUTO_TEST_CASE(few_tensors_get_the_best_of_all_orders) {
  for (int turn = 0; turn < 30; ++turn) {
    Network network{.tensors = decltype(Network::tensors)(5)};
    for (Label label = 0; label < 8; ++label) {
      network.extents.push_back(2 + static_cast<std::int64_t>(below(20)));
      const Labels holders = some_labels(5, 3);
      for (const Label holder : holders) {
        network.tensors[holder].push_back(label);
      }
      if (holders.size() == 1) {
        network.result.push_back(label);
      }
    }
    write_in_order(network);
    BOOST_TEST(multiplications(network, cheapest_order(network, {})) ==
               fewest_of_all_orders(JoinedNetwork(network), {0, 1, 2, 3, 4}));
  }
}

BOOST_AUTO_TEST_CASE(chains_of_any_length_are_ordered) {
  const auto fewest = [](const Shape& extents) {
    const Network network = chain_of(extents);
    return multiplications(network, cheapest_order(network, {}));
  };
  BOOST_TEST(fewest({30, 35, 15, 5, 10, 20, 25}) == 15'125);
  for (const std::size_t matrices : {12, 63, 64, 1000}) {
    Shape extents(matrices + 1, 50);
    extents.back() = 2;
    BOOST_TEST(fewest(extents) == 5000.0 * static_cast<double>(matrices - 1));
  }
  const Network squares = chain_of(Shape(20, 7));
  BOOST_CHECK(cheapest_order(squares, {}) == squares.written);
}

BOOST_AUTO_TEST_CASE(a_loop_orders_and_plans_once) {
  const NodePtr matrix = scrambled(DType::float64, {0, 1}, {5, 5});
  const NodePtr vector = scrambled(DType::float64, {0}, {5});
  force(context(), std::array{matrix, vector});
  const std::size_t before = environment().plans().misses();
  for (int turn = 0; turn < 10; ++turn) {
    const NodePtr chain = matmul(context(), matmul(context(), matrix, matrix), vector);
    force(context(), chain);
  }
  BOOST_TEST(environment().plans().misses() == before + 2);
}

BOOST_AUTO_TEST_CASE(the_products_of_one_expression_are_ordered_as_one) {
  check_explained({
      {"a @ a @ a @ v", "(1 (2 (3 4))): 4800 multiplications, against 129600 as written"},
      {"v @ (a @ a)", "((1 2) 3)"},
      {"dot(dot(a, a), v)", "(1 (2 3))"},
      {"(a @ a).T @ v", "(2 (1 3))"},
      {"outer(v, v) @ v", "(1 (2 3))"},
      {"einsum('ij->', a @ a)", "!matmul"},
      {"a @ (a @ a)", "(1 (2 3))"},
      {"p = a @ a; p @ v", "!against"},
      {"(() -> { p = a @ a; p @ v })()", "!against"},
      {"float16(a) @ float16(a) @ float16(v)", "!against"},
      {"(a @ a)[::-1] @ v", "!against"},
  });
  check_explained(
      {{fmt::format("{} @ v", fmt::join(std::vector(500, 'a'), " @ ")), ": 800000 multiplications"}});
}

BOOST_AUTO_TEST_CASE(each_pair_takes_its_cheapest_form) {
  check_explained({
      {"einsum('pi,qj,ijk,rk->pqr', a, a, t, a)", "!copy"},
      {"einsum('ijk,lj->ilk', t, a)", "matmul of (40, 40, 40) by (40, 40, 40)"},
      {"t @ a.T", "matmul of (1600, 40) by (40, 40)"},
      {"einsum('ijk,kjl->il', t, t)", "copy"},
      {"x = t.reshape(-1, 2, 2); x @ x", "!matmul"},
      {"exp(v) @ v", "[exp, multiply, reduce by add]"},
      {"sum(outer(v, v))", "in all, reads 640 B and stores 8 B"},
      {"int32(a) @ int32(a)", "!matmul"},
      {"complex64(a) @ complex64(a)", "matmul"},
      {"p = einsum('ijk,kl->lji', t, a); realize(sum(p)); p", "finished"},
  });
}

BOOST_AUTO_TEST_CASE(products_are_numpys) {
  check_as_numpy({
      {"einsum('ij,kj', A, A)", "int64 (2, 2) 26 44 44 107"},
      {"einsum('bA', A)", "int64 (3, 2) 3 1 1 5 4 9"},
      {"einsum('iji->j', T)", "int64 (3,) 7 11 15"},
      {"einsum('iji->ij', T + 0)", "int64 (2, 3) 0 2 4 7 9 11"},
      {"einsum(' ...j , j -> ... ', A, v, optimize=True)", "float64 (2,) 9.25 15.25"},
      {"einsum('ij,ij->i', A, A[:, :1])", "int64 (2,) 24 15"},
      {"einsum(A, (..., 1), n, [1], (...,))", "int64 (2,) 26 10"},
      {"einsum('i,i', int8([100, 100]), int8([2, 1]))", "int8 () 44"},
      {"einsum('i,i', int8([100, 100]), int8([2, 1]), dtype=int32)", "int32 () 300"},
      {"einsum('i,j->i', b, b)", "bool (3,) 1 0 1"},
      {"einsum('ij,k->ik', zeros((1, 0)), u)", "float64 (1, 2) 0 0"},
      {"dot(A, T)", "int64 (2, 2, 2) 18 26 66 74 46 61 136 151"},
      {"dot(f, 2)", "float64 (3,) 0.5 -3 5"},
      {"tensordot(A, T)", "int64 (2,) 154 177"},
      {"tensordot(T, A, ([1, 0], [-1, 0]))", "int64 (2,) 154 177"},
      {"outer(u, n)", "float64 (2, 3) 1.75 -0.75 0.5 3.5 -1.5 1"},
      {"kron([[1], [2]], n)", "int64 (2, 3) 7 -3 2 14 -6 4"},
      {"cross(A, n)", "int64 (2, 3) 14 22 -16 37 61 -38"},
      {"cross(A.T, n, axis=0)", "int64 (3, 2) 14 37 22 61 -16 -38"},
  });
}

BOOST_AUTO_TEST_CASE(complex_and_deep_products_match_their_sums) {
  check_shown({
      {"same(x, y) = bool(all(x @ y == sum(x[:, :, None] * y, axis=1)))\n"
       "fn agree(dtype, rows) {\n"
       "  k = arange(rows * 20).reshape(rows, 20); z = dtype(k % 5 + 1j * (k % 3))\n"
       "  same(z.T, z) and same(z.T, z[:, :1]) and same(z[:, :1].T, z)\n"
       "}\n"
       "(agree(complex64, 300), agree(complex128, 300), agree(complex128, 30_001))",
       "(True, True, True)"},
      {"p = [[0.0, 1], [1, 0]]; float(einsum(join(('ij',) * 500, ',') + '->', *((p,) * 500)))", "2.0"},
  });
}

BOOST_AUTO_TEST_CASE(errors_name_the_label_and_the_extents) {
  check_refused({
      {"einsum('ij,jk', ones((2, 3)), ones((4, 5)))", "'j' has extent 3 in operand 0, but 4 in operand 1"},
      {"einsum('...,...', ones(2), ones(3))", "axis -1 of '...' has extent 2"},
      {"einsum('ii', ones((1, 3)))", "has extents 1 and 3"},
      {"einsum('i', ones((2, 3)))", "'i' do not fit operand 0, which has shape (2, 3)"},
      {"einsum('i,i', ones(2))", "for 2 operands, not 1"},
      {"einsum('i->j', ones(2))", "has 'j', but no operand does"},
      {"einsum('i->ii', ones(2))", "has 'i' twice"},
      {"einsum('...i->i', ones((2, 3)))", "needs '...' too"},
      {"einsum('i-j', ones(2))", "from '-j'"},
      {"einsum('i', ones(2), dtype=float32)", "float32 does not hold every float64"},
      {"einsum(',' * 5000, 1)", "at most 4096 operands"},
      {"dot(ones((2, 3)), ones(1))", "the inner extents 3 and 1 differ"},
      {"tensordot(ones((2, 3)), ones((2, 3)), 1)", "axis 1 of the first has extent 3, but axis 0"},
      {"tensordot(ones(2), ones(2))", "cannot sum over 2 axes"},
      {"cross([1, 2], [3, 4])", "vectors of 3 elements"},
      {"x = ones((99_999,) * 3); einsum('abc,ade,bdf,cef', x, x, x, x)", "in the best order found"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
