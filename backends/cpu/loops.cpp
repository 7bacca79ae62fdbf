#include "backends/cpu/loops.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "algebra/scalar.hpp"
#include "algebra/scalar_ops.hpp"

// Highway compiles the rest of this file once for AVX-512, once for AVX2 and once for any CPU.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_TARGET_INCLUDE "backends/cpu/loops.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backends/cpu/elementary-inl.hpp"
#include "backends/cpu/fold-inl.hpp"
#include "backends/cpu/real_functions-inl.hpp"
#include "backends/cpu/vector_math-inl.hpp"

// Sound because an output is either exactly one of the operands or apart from them all.
#if HWY_COMPILER_CLANG
#define RICCI_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define RICCI_UNROLLED
#else
#define RICCI_INDEPENDENT _Pragma("GCC ivdep")
#define RICCI_UNROLLED _Pragma("GCC unroll 4")
#endif

HWY_BEFORE_NAMESPACE();
namespace ricci::core::cpu::HWY_NAMESPACE {
namespace {

template <Op op, class T>
using Result = std::tuple_element_t<static_cast<std::size_t>(result_dtype(op, dtype_of<T>())), ElementTypes>;

template <class T>
HWY_INLINE T element(const void* elements, std::size_t index) {
  return static_cast<T>(static_cast<const Lane<T>*>(elements)[index]);
}

template <Op op, class T, Uniform uniform>
void map_loop(const void* x, const void* y, const void* z, void* results, std::size_t count) {
  constexpr auto definition = scalar::definition<op>;
  auto* out = static_cast<Lane<Result<op, T>>*>(results);
  const T fixed = uniform == Uniform::neither ? T{} : element<T>(uniform == Uniform::first ? x : y, 0);
  const auto step = [&](std::size_t index) __attribute__((always_inline)) {
    if constexpr (info(op).arity == 1) {
      out[index] = definition(element<T>(x, index));
    } else if constexpr (info(op).arity == 2) {
      out[index] = definition(uniform == Uniform::first ? fixed : element<T>(x, index),
                              uniform == Uniform::second ? fixed : element<T>(y, index));
    } else {
      out[index] = definition(element<bool>(x, index), element<T>(y, index), element<T>(z, index));
    }
  };
  // Unrolling every dtype's loops would triple the time to compile them.
  if constexpr (std::floating_point<T>) {
    RICCI_INDEPENDENT RICCI_UNROLLED for (std::size_t index = 0; index < count; ++index) {
      step(index);
    }
  } else {
    RICCI_INDEPENDENT for (std::size_t index = 0; index < count; ++index) {
      step(index);
    }
  }
}

template <class From, class To>
void cast_loop(const void* x, const void* /*unused*/, const void* /*unused*/, void* results,
               std::size_t count) {
  auto* out = static_cast<Lane<To>*>(results);
  RICCI_INDEPENDENT
  for (std::size_t index = 0; index < count; ++index) {
    out[index] = convert<To>(element<From>(x, index));
  }
}

template <class T>
void splat_loop(const void* x, const void* /*unused*/, const void* /*unused*/, void* results,
                std::size_t count) {
  const Lane<T> value = element<T>(x, 0);
  auto* out = static_cast<Lane<T>*>(results);
  for (std::size_t index = 0; index < count; ++index) {
    out[index] = value;
  }
}

template <std::floating_point T>
void settle_loop(void* elements, std::size_t count) {
  auto* values = static_cast<T*>(elements);

  // A sum is NaN if a term is, and is the quickest way to look at them all.
  T total = 0;
  fold_loop<Op::add, T>(values, &total, 1, count);
  if (std::isnan(total)) {
    for (std::size_t index = 0; index < count; ++index) {
      values[index] = std::isnan(values[index]) ? std::numeric_limits<T>::quiet_NaN() : values[index];
    }
  }
}

template <HalfElement T>
void settle_loop(void* elements, std::size_t count) {
  constexpr std::uint16_t infinity = T::nearest(std::numeric_limits<float>::infinity()).bits;
  const std::uint16_t plain = T::nearest(std::numeric_limits<float>::quiet_NaN()).bits;
  auto* values = static_cast<T*>(elements);
  for (std::size_t index = 0; index < count; ++index) {
    values[index].bits = (values[index].bits & 0x7fff) > infinity ? plain : values[index].bits;
  }
}

/// Where the bits of the result do not depend on the sign, signed integers use the loops of unsigned ones.
template <Op op, class T>
constexpr auto loop_element() {
  constexpr std::array ignoring_sign{Op::negative,   Op::invert,      Op::add,        Op::subtract,
                                     Op::multiply,   Op::equal,       Op::not_equal,  Op::bitwise_and,
                                     Op::bitwise_or, Op::bitwise_xor, Op::left_shift, Op::where};
  if constexpr (std::signed_integral<T> && std::ranges::count(ignoring_sign, op) != 0) {
    return std::make_unsigned_t<T>();
  } else if constexpr (HalfElement<T>) {
    return std::uint16_t();
  } else {
    return T();
  }
}

template <Op op, class T>
using LoopElement = decltype(loop_element<op, T>());

template <Op op, class T>
constexpr void add_loops(DTypeLoops& loops) {
  constexpr auto row = static_cast<std::size_t>(op);
  if constexpr (op == Op::cast || !computes_in(op, dtype_of<T>())) {
    return;
  } else if constexpr (!std::same_as<LoopElement<op, T>, T>) {
    add_loops<op, LoopElement<op, T>>(loops);
  } else if constexpr (is_elementary(op)) {
    loops.maps[row] = {&elementary_loop<op, T>};
  } else if constexpr (std::floating_point<T> && requires { Sleef<op>::defined; }) {
    loops.maps[row] = {&sleef_loop<op, T>};
  } else if constexpr (info(op).arity == 2 && info(op).cost <= info(Op::divide).cost) {
    loops.maps[row] = {&map_loop<op, T, Uniform::neither>, &map_loop<op, T, Uniform::first>,
                       &map_loop<op, T, Uniform::second>};
  } else {
    loops.maps[row] = {&map_loop<op, T, Uniform::neither>};
  }
  constexpr bool folds = op == Op::add || op == Op::multiply || op == Op::minimum || op == Op::maximum;
  if constexpr (folds && computes_in(op, dtype_of<T>())) {
    loops.folds[row] = &fold_loop<op, LoopElement<op, T>>;
  }
}

template <class T, std::size_t... ops, class... Targets>
constexpr DTypeLoops loops_of(std::index_sequence<ops...> /*rows*/, std::tuple<Targets...> /*types*/) {
  DTypeLoops loops{.casts = {&cast_loop<T, Targets>...}, .splat = &splat_loop<T>};
  (add_loops<static_cast<Op>(ops), T>(loops), ...);
  if constexpr (is_floating(dtype_of<T>())) {
    loops.settle = &settle_loop<T>;
  }
  if constexpr (std::floating_point<T>) {
    loops.fold_lanes = static_cast<std::uint8_t>(hn::MaxLanes(FoldTag<T>()));
  }
  if constexpr (std::same_as<T, double>) {
    loops.reals = &functions_of_doubles;
  }
  return loops;
}

template <class... Types>
constexpr std::array<DTypeLoops, dtype_count> loops_of_each(std::tuple<Types...> types) {
  return {loops_of<Types>(std::make_index_sequence<op_table.size()>(), types)...};
}

}  // namespace

const DTypeLoops* all_loops() {
  static constexpr auto table = loops_of_each(ElementTypes());
  return table.data();
}

}  // namespace ricci::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ricci::core::cpu {

namespace {

/// Highway's own dispatch is in libhwy, whose loading calibrates a timer for 4 ms. Only its headers are used.
const DTypeLoops* widest_loops() {
#if HWY_TARGETS & HWY_AVX3
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    return N_AVX3::all_loops();
  }
#endif
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    return N_AVX2::all_loops();
  }
#endif
  return HWY_STATIC_DISPATCH(all_loops)();
}

}  // namespace

const DTypeLoops& loops_for(DType dtype) {
  static const DTypeLoops* const loops = widest_loops();
  return loops[static_cast<std::size_t>(dtype)];
}

MapLoop find_loop(Op op, DType operand, DType result) {
  return op == Op::cast ? loops_for(operand).cast(result) : loops_for(operand).map(op);
}

}  // namespace ricci::core::cpu
#endif
