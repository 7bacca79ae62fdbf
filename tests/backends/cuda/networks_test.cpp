#include "eval/tensor/convolution.hpp"
#include "eval/tensor/random.hpp"
#include "expr/build.hpp"
#include "tests/backends/cuda/rig.hpp"

namespace ricci::test {
namespace {

using namespace core;

Sampler sampler(Fixture& fixture, const Shape& shape) {
  return {fixture.context(), RandomStream{7}, shape, fixture.device()};
}

void check_as_on_the_cpu(Target target, const std::function<NodePtr(Fixture&)>& build) {
  Rig rig(open_driver(target));
  Fixture cpu;
  BOOST_TEST(difference(rig.fixture().computed(build(rig.fixture())), cpu.computed(build(cpu))) == "");
}

}  // namespace

RICCI_CUDA_CASE(the_random_stream_is_the_cpus) {
  check_as_on_the_cpu(target, [](Fixture& on) { return sampler(on, {3, 50}).uniform(DType::float16); });
  check_as_on_the_cpu(target, [](Fixture& on) {
    return sampler(on, {99}).up_to(make_constant(Scalar::of(std::uint64_t{3} << 62), {}, on.device()));
  });
}

RICCI_CUDA_CASE(a_convolution_is_the_cpus) {
  check_as_on_the_cpu(target, [](Fixture& on) {
    // Multiples of 1 / 256 keep the sums exact.
    const auto values = [&](const Shape& shape) {
      return make_cast(sampler(on, shape).uniform(DType::bfloat16), DType::float32);
    };
    const Window window{.taps = 3, .stride = 2, .start = -1, .count = 4};
    return convolve(on.context(), values({2, 4, 7, 7}), values({6, 2, 3, 3}), nullptr, {window, window}, 2);
  });
}

}  // namespace ricci::test
