// A program's own semiring. Its traced functions are applied again to whole tensors, so that a kernel holds
// several steps of each sum, in line.
#include "eval/calculus/levels.hpp"
#include "eval/calculus/sweep.hpp"
#include "eval/plan/force.hpp"
#include "eval/semiring/semiring.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

// Two inputs a step, and the functions' own constants, stay within a kernel's arguments.
constexpr std::int64_t steps_in_a_kernel = 16;

// With fewer sums than this, each is cut into parts that run side by side.
constexpr std::int64_t fewest_partial_sums = 1 << 16;

class Own final : public Semiring {
 public:
  Own(Context& context, Description description, TracedSemiring traced)
      : Semiring(context, std::move(description)), traced_(std::move(traced)) {}

  [[nodiscard]] NodePtr add(const NodePtr& left, const NodePtr& right) const override {
    return applied(traced_.sum, left, right);
  }

  [[nodiscard]] NodePtr total(const NodePtr& left, const NodePtr& right, const AxisSet& axes) const override {
    if (const std::optional<Op> op = sum_as_reduction(); op || axes.none()) {
      return reduce(op.value_or(Op::add), right ? applied(traced_.product, left, right) : left, axes);
    }
    expect_pass(context(), static_cast<double>(left->size()));
    const std::int64_t length = reduced_count(left->shape(), axes);
    const Factors factors{summed_first(left, axes), right ? summed_first(right, axes) : nullptr};
    const std::int64_t parts =
        std::clamp<std::int64_t>(fewest_partial_sums / (left->size() / length), 1, length);
    NodePtr partial = chained(factors, parts, length / parts);
    if (const std::int64_t rest = length % parts; rest != 0) {
      partial = make_concatenate(std::array{partial, terms(factors, length - rest, rest)}, 0);
    }
    return make_reshape(halved(partial), drop_axes(left->shape(), axes));
  }

 private:
  using Factors = std::array<NodePtr, 2>;

  [[nodiscard]] NodePtr applied(const NodePtr& function, const NodePtr& left, const NodePtr& right) const {
    const Dependence of{traced_.level, traced_.placeholders, {&function, 1}};
    return make_cast(batch_mode(context(), of, left->shape(), std::array{left, right}).front(),
                     left->dtype());
  }

  /// If the sum is just one of the operations that kernels reduce by.
  [[nodiscard]] std::optional<Op> sum_as_reduction() const {
    const auto* map = std::get_if<Map>(&traced_.sum->primitive());
    constexpr std::array reductions{Op::add, Op::multiply, Op::minimum, Op::maximum};
    const bool is_one = map != nullptr && std::ranges::count(reductions, map->op) != 0 &&
                        std::ranges::is_permutation(traced_.sum->operands(), traced_.placeholders);
    return is_one ? std::optional(map->op) : std::nullopt;
  }

  /// With `axes` as one first axis. What is only broadcast along the others is not copied for that.
  [[nodiscard]] static NodePtr summed_first(const NodePtr& tensor, const AxisSet& axes) {
    Shape order;
    for (const bool is_summed : {true, false}) {
      for (std::size_t axis = 0; axis < tensor->rank(); ++axis) {
        if (axes[axis] == is_summed) {
          order.push_back(static_cast<std::int64_t>(axis));
        }
      }
    }
    const Shape length{reduced_count(tensor->shape(), axes)};
    const NodePtr distinct = without_repeats(tensor, ~axes);
    const NodePtr merged =
        make_reshape(make_permute(distinct, order), joined(length, drop_axes(distinct->shape(), axes)));
    return make_broadcast(merged, joined(length, drop_axes(tensor->shape(), axes)));
  }

  [[nodiscard]] NodePtr terms(const Factors& factors, std::int64_t first, std::int64_t count) const {
    const NodePtr left = narrowed(factors[0], 0, first, count);
    return factors[1] ? applied(traced_.product, left, narrowed(factors[1], 0, first, count)) : left;
  }

  /// Part p is the sum of the terms p, p + parts, p + 2 parts and so on.
  [[nodiscard]] NodePtr chained(const Factors& factors, std::int64_t parts, std::int64_t steps) const {
    NodePtr sums = terms(factors, 0, parts);
    for (std::int64_t step = 1; step < steps; ++step) {
      context().poll();
      if (step % steps_in_a_kernel == 0 && !sums->lacks_value()) {
        force(context(), sums);
      }
      sums = add(sums, terms(factors, step * parts, parts));
      bound_pending(context(), sums);
    }
    return sums;
  }

  /// The sum along the first axis, which is left with extent 1.
  [[nodiscard]] NodePtr halved(NodePtr parts) const {
    for (std::int64_t count = parts->shape()[0]; count > 1; count -= count / 2) {
      const std::int64_t half = count / 2;
      const NodePtr pairs = add(narrowed(parts, 0, 0, half), narrowed(parts, 0, half, half));
      parts =
          count % 2 == 0 ? pairs : make_concatenate(std::array{pairs, narrowed(parts, 0, count - 1, 1)}, 0);
      if (!parts->lacks_value()) {
        force(context(), parts);
      }
    }
    return parts;
  }

  TracedSemiring traced_;
};

}  // namespace

std::unique_ptr<Semiring> own_semiring(Context& context, TracedSemiring traced, std::string name,
                                       DType dtype) {
  Semiring::Description description{std::move(name), dtype, traced.zero, traced.one};
  return std::make_unique<Own>(context, std::move(description), std::move(traced));
}

}  // namespace ricci::core
