// A step may be run again, even after its built-in has returned. So a draw leaves the stream alone and gives
// its value with the position after it, and the prelude moves there in a step that cannot fail.
#include "eval/tensor/random.hpp"

#include <random>

#include "eval/builtins/parameters.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/number/integer.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

RandomStream& stream_of(Context& context) {
  context.expect_effect();
  std::optional<RandomStream>& stream = context.environment().random();
  if (!stream) {
    std::random_device entropy;
    stream = RandomStream{std::uniform_int_distribution<std::uint64_t>()(entropy)};
  }
  return *stream;
}

/// With neither a shape nor a dtype the value is a plain number.
Value drawn(Context& context, const Sampler& sampler, const NodePtr& values, bool is_plain) {
  const auto position = static_cast<std::int64_t>(sampler.position());
  return make_tuple(context.budget(), {is_plain ? item(context, values) : values, position});
}

Value move_stream(Context& context, const Arguments& arguments) {
  stream_of(context).position = arguments[0].as<std::int64_t>();
  return {};
}

/// A plain integer of any size, or a tensor of integers, as a plain one if its rank is 0.
Value to_whole(Context& context, const Value& value, std::string_view what) {
  if (value.is_integer()) {
    return value;
  }
  if (value.is<NodePtr>() || value.is<TuplePtr>() || value.is<RangePtr>()) {
    if (const NodePtr tensor = to_tensor(context, value); !is_inexact(tensor->dtype())) {
      return tensor->rank() == 0 ? item(context, tensor) : tensor;
    }
  }
  fail(ErrorKind::type, "{} must be an integer, not {}", what, describe(value));
}

Value power_of_two(Context& context, std::size_t exponent) {
  return integer_operator(context, Operator::shift_left, std::int64_t{1},
                          static_cast<std::int64_t>(exponent));
}

/// Integers modulo 2^64.
NodePtr wrapped(Context& context, const Value& whole, Device device) {
  if (const auto* tensor = whole.get_if<NodePtr>()) {
    return make_cast(*tensor, DType::uint64);
  }
  const std::uint64_t word =
      whole.is<BigIntegerPtr>()
          ? integer_as_word(integer_operator(context, Operator::modulo, whole, power_of_two(context, 64)))
          : static_cast<std::uint64_t>(saturated_integer(whole));
  return make_constant(Scalar::of(word), {}, device);
}

/// A seed of up to 64 bits is the key. A longer one is hashed, from its highest word down.
Value seed(Context& context, const Arguments& arguments) {
  const Value number = to_whole(context, arguments[0], "seed: n");
  if (!number.is_integer()) {
    fail(ErrorKind::type, "seed: n must be an integer, not {}", describe(number));
  }
  if (integer_sign(number) < 0) {
    fail(ErrorKind::value, "seed: n must not be negative");
  }
  const auto word_at = [&](std::int64_t shift) {
    return wrapped(context, integer_operator(context, Operator::shift_right, number, shift), {});
  };
  auto shift = static_cast<std::int64_t>((std::max<std::size_t>(integer_bits(number), 1) - 1) / 64 * 64);
  NodePtr key = word_at(shift);
  for (shift -= 64; shift >= 0; shift -= 64) {
    context.poll();
    key = compute(context, Op::threefry, {key, word_at(shift)});
  }
  context.expect_effect();
  context.environment().random() = RandomStream{key->constant()->as<std::uint64_t>()};
  return {};
}

/// Takes `extents, dtype`, where the extents are a tuple of integers, or of one shape.
Value draw_floats(Context& context, const Arguments& arguments, std::string_view name,
                  NodePtr (Sampler::*distribution)(DType)) {
  const DType dtype = optional_dtype(arguments[1]).value_or(DType::float64);
  if (!is_inexact(dtype)) {
    fail(ErrorKind::type, "{}: the dtype must be floating or complex, not {}: for integers use randint", name,
         info(dtype).name);
  }
  const std::span<const Value> extents = arguments[0].as<TuplePtr>()->items();
  Sampler sampler(context, stream_of(context),
                  to_integers(context, extents.size() == 1 ? extents[0] : arguments[0], "an extent"),
                  context.environment().default_device());
  return drawn(context, sampler, (sampler.*distribution)(dtype), extents.empty() && !arguments.has(1));
}

Value extreme(Context& context, Op op, const Value& whole) {
  const auto* tensor = whole.get_if<NodePtr>();
  return tensor == nullptr ? whole : item(context, reduce(op, *tensor, all_axes((*tensor)->rank())));
}

/// Fails unless some integer lies in each range, and the dtype holds all that do.
void check_ranges(Context& context, const Value& low, const Value& high, DType dtype) {
  const bool is_plain = low.is_integer() && high.is_integer();
  if (is_plain ? compare_integers(low, high) >= 0
               : any_true(context, compute(context, Op::greater_equal, {low, high}))) {
    fail(ErrorKind::value, "randint: the range is empty: low must be less than high, which is left out");
  }
  const bool is_signed = info(dtype).kind == DTypeKind::signed_integer;
  const Value end =
      power_of_two(context, dtype == DType::bool_ ? 1 : 8 * info(dtype).size - (is_signed ? 1 : 0));
  const Value begin =
      is_signed ? integer_operator(context, Operator::subtract, std::int64_t{0}, end) : std::int64_t{0};
  if (compare_integers(extreme(context, Op::minimum, low), begin) < 0 ||
      compare_integers(extreme(context, Op::maximum, high), end) > 0) {
    fail(
        ErrorKind::value, "randint: the range does not fit {}: low must be at least {}{} and high at most {}",
        info(dtype).name, is_signed ? "-" : "", integer_digits(context, begin), integer_digits(context, end));
  }
}

/// Takes `low, high, shape, dtype`.
Value draw_integers(Context& context, const Arguments& arguments) {
  const DType dtype = optional_dtype(arguments[3]).value_or(DType::int64);
  if (is_inexact(dtype)) {
    fail(ErrorKind::type,
         "randint: the dtype must be an integer or bool, not {}: cast the result with astype",
         info(dtype).name);
  }
  const Value low = arguments.has(1) ? to_whole(context, arguments[0], "randint: low") : std::int64_t{0};
  const Value high = to_whole(context, arguments[arguments.has(1) ? 1 : 0], "randint: high");
  const Device device = device_among(std::array{low, high}).value_or(context.environment().default_device());
  const NodePtr first = wrapped(context, low, device);
  const NodePtr count = compute(context, Op::subtract, {wrapped(context, high, device), first});
  const Shape shape = arguments.has(2) ? to_integers(context, arguments[2], "an extent") : count->shape();
  if (broadcast_shapes(count->shape(), shape) != shape) {
    fail(ErrorKind::shape, "randint: bounds of shape {} do not broadcast to {}", to_string(count->shape()),
         to_string(shape));
  }
  if (element_count(shape) != 0) {
    check_ranges(context, low, high, dtype);
  }
  Sampler sampler(context, stream_of(context), shape, device);
  const NodePtr offsets = sampler.up_to(compute(context, Op::subtract, {count, std::int64_t{1}}));
  return drawn(context, sampler, make_cast(compute(context, Op::add, {first, offsets}), dtype),
               shape.empty() && !arguments.has(2) && !arguments.has(3));
}

/// Takes `x, dtype`.
Value draw_permutation(Context& context, const Arguments& arguments) {
  const NodePtr items = to_tensor(context, arguments[0]);
  const DType dtype =
      optional_dtype(arguments[1]).value_or(items->rank() == 0 ? DType::int64 : items->dtype());
  const std::int64_t count =
      items->rank() == 0 ? to_integer(context, arguments[0], "permutation: n") : items->shape().front();
  if (count < 0) {
    fail(ErrorKind::value, "permutation: n must not be negative, but is {}", count);
  }
  Sampler sampler(context, stream_of(context), {count}, items->device());
  const NodePtr order = sampler.order();
  if (items->rank() != 0) {
    return drawn(context, sampler, make_cast(make_gather(items, {&order, 1}), dtype), false);
  }
  const auto holds = [&](std::int64_t index) {
    return index < 0 || Scalar::of(index).cast(dtype).as<std::int64_t>() == index;
  };
  // A float may skip odd numbers, so one of each parity is tried.
  if (!holds(count - 1) || !holds(count - 2)) {
    fail(ErrorKind::value, "permutation: {} does not hold every integer below {}", info(dtype).name, count);
  }
  return drawn(context, sampler, make_cast(order, dtype), false);
}

constexpr auto builtins = std::to_array<Builtin>({
    {"seed", "n",
     "Starts the random stream that a non-negative integer names. Without it, each run has its own.", seed,
     "seed(0); rand()  # 0.600499"},
    {"_move_stream", "position", "Goes to that word of the stream.", move_stream},
    {"_rand", "extents, dtype", "The draw.",
     [](Context& context, const Arguments& given) {
       return draw_floats(context, given, "rand", &Sampler::uniform);
     }},
    {"_randn", "extents, dtype", "The draw.",
     [](Context& context, const Arguments& given) {
       return draw_floats(context, given, "randn", &Sampler::normal);
     }},
    {"_randint", "low, high, shape, dtype", "The draw.", draw_integers},
    {"_permutation", "x, dtype", "The draw.", draw_permutation},
});

}  // namespace

std::span<const Builtin> random_builtins() {
  return builtins;
}

}  // namespace ricci::core
