#include "eval/calculus/levels.hpp"
#include "eval/environment.hpp"
#include "eval/semiring/semiring.hpp"
#include "eval/tensor/product.hpp"
#include "eval/tensor/term.hpp"
#include "tests/backends/cuda/rig.hpp"

namespace ricci::test {
namespace {

using namespace core;

using SemiringMaker = std::function<std::unique_ptr<Semiring>(Fixture&)>;

ReferenceTensor product_on(Fixture& fixture, const SemiringMaker& make) {
  const std::unique_ptr<Semiring> semiring = make(fixture);
  int count = 0;
  const auto digits = [&](const Shape& shape) {
    return fixture.data(tabulate({semiring->dtype(), shape}, [&](const Shape&) {
      count = (count * 75 + 74) % 65'537;
      return static_cast<Element>(count % 7);
    }));
  };
  const NodePtr left = digits({2, 40, 4});
  return fixture.computed(matmul(fixture.context(), left, digits({4, 33}), semiring.get()));
}

}  // namespace

RICCI_CUDA_CASE(semiring_products_are_the_cpus) {
  Rig rig(open_driver(target));
  Fixture cpu;
  const auto check = [&](const SemiringMaker& make, double ulps) {
    BOOST_TEST(difference(product_on(rig.fixture(), make), product_on(cpu, make), ulps) == "");
  };
  check([](Fixture& on) { return standard_semiring(on.context(), Standard::minplus, "", DType::int32); }, 0);
  check([](Fixture& on) { return standard_semiring(on.context(), Standard::logsum, "", DType::float32); }, 8);
  check(
      [](Fixture& on) {
        const Level level = on.environment().new_level();
        const Term x(on.context(), make_placeholder(level, {DType::int64, {}}, on.device()));
        const Term y(on.context(), make_placeholder(level, {DType::int64, {}}, on.device()));
        const TracedSemiring parity{
            level, {x.node(), y.node()}, x.map(Op::bitwise_xor, y).node(), (x & y).node()};
        return own_semiring(on.context(), parity, "", DType::int64);
      },
      0);
}

}  // namespace ricci::test
