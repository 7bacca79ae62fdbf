#include "eval/tensor/mask.hpp"

#include <bit>

#include "algebra/array_algebra.hpp"
#include "algebra/loop_nest.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/gathering.hpp"
#include "eval/tensor/scan.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

static_assert(std::endian::native == std::endian::little,
              "a word's first bool is taken to be its lowest byte");

constexpr std::int64_t bools_in_word = 8;

/// Multiplying by it sums a word's bytes: each byte of the product is the sum up to that one.
constexpr std::int64_t every_byte = 0x0101'0101'0101'0101;

NodePtr no_positions(Device device) {
  return make_zeros({DType::int64, {0}}, device);
}

/// For each place in runs that lie end to end, the number of its run: how many of them have ended by then.
NodePtr runs_of_places(Context& context, const NodePtr& ends) {
  const Device device = ends->device();
  force(context, ends);
  const auto places = item(context, narrowed(ends, 0, ends->size() - 1, 1)).as<std::int64_t>();
  if (places == 0) {
    return no_positions(device);
  }
  const NodePtr endings =
      make_scatter(context, {Op::add}, make_zeros({DType::int64, {places + 1}}, device), {&ends, 1},
                   make_constant(Scalar::of(std::int64_t{1}), ends->shape(), device));
  return make_scan(Op::add, narrowed(endings, 0, 0, places), 0);
}

/// The mask in C order and padded with false, read as int64.
NodePtr as_words(Context& context, const NodePtr& mask) {
  const Array& elements = force(context, mask);
  expect_pass(context, static_cast<double>(mask->size()));
  ArrayAlgebra& algebra = context.environment().algebra(mask->device());
  const std::int64_t count = divide_up(mask->size(), bools_in_word);
  const Array words = algebra.allocate({DType::int64, {count}});
  algebra.fill(Scalar::of(std::int64_t{0}), words.with_layout({{}, {}, count - 1}), context.stop());
  algebra.copy_into(elements, {DType::bool_, Layout::dense(mask->shape()), words.storage}, context.stop());
  return make_data(words, mask->device());
}

/// The mask is scanned a word at a time, so no index is ever stored for each of its elements.
NodePtr deferred_true_positions(Context& context, const NodePtr& mask) {
  const auto map = [&](Op op, const Value& left, const Value& right) {
    return compute(context, op, {left, right});
  };
  const auto last_byte = [&](const NodePtr& words) { return map(Op::right_shift, words, std::int64_t{56}); };

  const NodePtr trues_so_far = map(Op::multiply, as_words(context, mask), every_byte);
  const NodePtr ends = make_scan(Op::add, last_byte(trues_so_far), 0);
  NodePtr word = runs_of_places(context, ends);
  if (word->size() == 0) {
    return word;
  }
  // The true that has r others before it in its word comes after each byte whose count so far is at most r.
  // Those are the bytes of 16 + r - trues_so_far in which the bit for 16 stays set.
  constexpr std::int64_t flag_bit = 4;
  const NodePtr starts = map(Op::subtract, ends, last_byte(trues_so_far));
  const NodePtr bias = map(Op::multiply, map(Op::subtract, std::int64_t{1} << flag_bit, starts), every_byte);
  const NodePtr margins =
      map(Op::add, map(Op::multiply, make_count(word->size(), word->device()), every_byte),
          make_gather(map(Op::subtract, bias, trues_so_far), {&word, 1}));
  const NodePtr passed = map(Op::bitwise_and, map(Op::right_shift, margins, flag_bit), every_byte);
  return map(Op::add, map(Op::multiply, word, bools_in_word),
             last_byte(map(Op::multiply, passed, every_byte)));
}

}  // namespace

NodePtr true_positions(Context& context, const NodePtr& mask) {
  if (mask->size() == 0) {
    return no_positions(mask->device());
  }
  NodePtr positions = deferred_true_positions(context, mask);
  force(context, positions);  // The work under it holds several times its size.
  return positions;
}

std::vector<NodePtr> nonzero(Context& context, const NodePtr& tensor) {
  if (tensor->rank() == 0) {
    fail(ErrorKind::shape, "nonzero: a scalar has no indices; make it a vector with ravel(x)");
  }
  std::vector<NodePtr> indices(tensor->rank());
  NodePtr rest = true_positions(context, make_cast(tensor, DType::bool_));
  for (std::size_t axis = tensor->rank() - 1; axis > 0; --axis) {
    const std::int64_t extent = tensor->shape()[axis];
    NodePtr outer = compute(context, Op::floor_divide, {rest, extent});
    indices[axis] = compute(context, Op::subtract, {rest, compute(context, Op::multiply, {outer, extent})});
    rest = std::move(outer);
  }
  indices.front() = std::move(rest);
  return indices;
}

Value nonzero_tuple(Context& context, const Value& x) {
  const std::vector<NodePtr> indices = nonzero(context, to_tensor(context, x));
  return make_tuple(context.budget(), {indices.begin(), indices.end()});
}

NodePtr repeated_positions(Context& context, const NodePtr& counts) {
  return counts->size() == 0 ? counts : runs_of_places(context, make_scan(Op::add, counts, 0));
}

}  // namespace ricci::core
