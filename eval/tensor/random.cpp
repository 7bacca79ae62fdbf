#include "eval/tensor/random.hpp"

#include <cmath>
#include <numbers>

#include "eval/tensor/arithmetic.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// Random integers below 2^count, in uint64.
struct Bits {
  NodePtr values;
  int count = 0;
};

Bits high_bits(Context& context, const NodePtr& word, int count) {
  return {compute(context, Op::right_shift, {word, std::int64_t{64 - count}}), count};
}

Bits low_bits(Context& context, const NodePtr& word, int count) {
  return {compute(context, Op::bitwise_and, {word, (std::int64_t{1} << count) - 1}), count};
}

/// By way of the narrowest signed integer, which processors convert fastest.
NodePtr as_float(const Bits& bits, DType dtype) {
  return make_cast(make_cast(bits.values, bits.count < 32 ? DType::int32 : DType::int64), dtype);
}

int significant_bits(DType dtype) {
  switch (dtype) {
    case DType::bfloat16:
      return 8;
    case DType::float16:
      return 11;
    case DType::float32:
      return 24;
    default:
      return 53;
  }
}

/// Takes no more bits than the dtype holds, so nothing rounds up to 1.
NodePtr fraction(Context& context, const NodePtr& word, DType dtype) {
  const Bits bits = high_bits(context, word, significant_bits(dtype));
  const NodePtr whole = as_float(bits, widened(dtype));
  return make_cast(compute(context, Op::multiply, {whole, std::ldexp(1.0, -bits.count)}), dtype);
}

/// Box and Muller's transform, on the middles of the cells: the logarithm never sees 0, and the angles are
/// symmetric about it. The radius has more bits than the dtype, for the tails: they reach 7.5 standard
/// deviations from one word in float32, and 9.4 from two in float64.
NodePtr gaussian(Context& context, std::span<const NodePtr> words, DType dtype, double variance) {
  const bool is_double = dtype == DType::float64;
  const Bits radial = high_bits(context, words.front(), is_double ? 63 : 40);
  const Bits angular = low_bits(context, words.back(), significant_bits(dtype));
  const auto affine = [&](const Bits& bits, double offset, double range) {
    const NodePtr middle = compute(context, Op::add, {as_float(bits, dtype), 0.5 + offset});
    return compute(context, Op::multiply, {middle, std::ldexp(range, -bits.count)});
  };
  const NodePtr logarithm = compute(context, Op::log, {affine(radial, 0, 1)});
  const NodePtr radius =
      compute(context, Op::sqrt, {compute(context, Op::multiply, {logarithm, -2 * variance})});
  const NodePtr angle = affine(angular, -std::ldexp(0.5, angular.count), std::numbers::pi);
  return compute(context, Op::multiply, {radius, compute(context, Op::sin, {angle})});
}

}  // namespace

Sampler::Words Sampler::take(std::int64_t words_each) {
  const std::int64_t size = element_count(shape_);
  const NodePtr key = make_constant(Scalar::of(stream_.key), {}, device_);
  const NodePtr start = make_constant(Scalar::of(stream_.position), {}, device_);
  Words words;
  for (std::int64_t word = 0; word < words_each; ++word) {
    const NodePtr offset = make_reshape(make_count(size, device_, word, words_each), shape_);
    const NodePtr counter = compute(context_, Op::add, {make_cast(offset, DType::uint64), start});
    words.push_back(compute(context_, Op::threefry, {key, counter}));
  }
  stream_.position += size * words_each;
  return words;
}

NodePtr Sampler::uniform(DType dtype) {
  if (!is_complex(dtype)) {
    return fraction(context_, take(1).front(), dtype);
  }
  const Words words = take(2);
  const DType part = real_dtype(dtype);
  return compute(context_, Op::complex,
                 {fraction(context_, words[0], part), fraction(context_, words[1], part)});
}

NodePtr Sampler::normal(DType dtype) {
  const DType part = widened(real_dtype(dtype));
  const std::int64_t per_part = part == DType::float64 ? 2 : 1;
  const Words taken = take(is_complex(dtype) ? 2 * per_part : per_part);
  const std::span words(taken.data(), taken.size());
  if (!is_complex(dtype)) {
    return make_cast(gaussian(context_, words, part, 1), dtype);
  }
  return compute(context_, Op::complex,
                 {gaussian(context_, words.first(per_part), part, 0.5),
                  gaussian(context_, words.last(per_part), part, 0.5)});
}

// The whole part of `last + 1` times a fraction of 128 bits. That leaves each value's chance within a part in
// 2^64 of the rest, with no rejection. It is long multiplication in digits of 32 bits, keeping only the
// carry.
NodePtr Sampler::up_to(const NodePtr& last) {
  const auto high = [&](const NodePtr& x) { return high_bits(context_, x, 32).values; };
  const auto low = [&](const NodePtr& x) { return low_bits(context_, x, 32).values; };
  const auto add = [&](const NodePtr& x, const Value& y) { return compute(context_, Op::add, {x, y}); };
  const auto times = [&](const NodePtr& x, const NodePtr& y) {
    return compute(context_, Op::multiply, {x, y});
  };

  const NodePtr upper = high(last);
  const NodePtr lower = add(low(last), std::int64_t{1});
  const bool is_short = upper->constant() != nullptr && !upper->constant()->as<bool>();
  const Words words = take(2);
  NodePtr carry = make_zeros({DType::uint64, {}}, device_);
  for (const NodePtr& digit : {low(words[1]), high(words[1]), low(words[0]), high(words[0])}) {
    if (is_short) {
      carry = high(add(times(digit, lower), carry));
    } else {
      carry = add(add(times(digit, upper), high(carry)), high(add(times(digit, lower), low(carry))));
    }
  }
  return carry;
}

// Threefry is a bijection of the counter, so there are no ties to bias the order.
NodePtr Sampler::order() {
  return make_node(Sort{shape_.size() - 1, true}, {DType::int64, shape_}, {take(1).front()});
}

}  // namespace ricci::core
