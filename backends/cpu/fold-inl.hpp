// Reductions of adjacent elements, for one instruction set. Highway includes this once for each.
#if defined(RICCI_FOLD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RICCI_FOLD_INL
#undef RICCI_FOLD_INL
#else
#define RICCI_FOLD_INL
#endif

#include <hwy/highway.h>

#include <array>

#include "algebra/scalar_ops.hpp"

HWY_BEFORE_NAMESPACE();
namespace ricci::core::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// How an element lies in memory. Compilers vectorise bytes better than bools.
template <class T>
using Lane = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;

/// 32 bytes even under AVX-512, so that it sums in the order that AVX2 does.
template <class T>
using FoldTag = hn::CappedTag<T, 32 / sizeof(T)>;

/// Highway's own Min and Max drop NaN.
template <Op op, class V>
HWY_INLINE V combine(V x, V y) {
  if constexpr (op == Op::add) {
    return hn::Add(x, y);
  } else if constexpr (op == Op::multiply) {
    return hn::Mul(x, y);
  } else {
    return hn::IfThenElse(hn::Or(op == Op::minimum ? hn::Lt(x, y) : hn::Gt(x, y), hn::IsNaN(x)), x, y);
  }
}

template <Op op, class T>
HWY_INLINE T fold_in_order(T total, const Lane<T>* elements, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    total = scalar::definition<op>(total, static_cast<T>(elements[index]));
  }
  return total;
}

template <Op op, class T, std::size_t count>
HWY_INLINE T fold_in_halves(const T* elements) {
  if constexpr (count == 1) {
    return elements[0];
  } else {
    return scalar::definition<op>(fold_in_halves<op, T, count / 2>(elements),
                                  fold_in_halves<op, T, count / 2>(elements + count / 2));
  }
}

/// Eight vectors of partial results hide the latency, and keep a tile's chains as short as NumPy's.
/// `length` is at least one vector. Compiled loops keep to the same order.
template <Op op, class D>
HWY_INLINE hn::TFromD<D> fold_vectors(D tag, const hn::TFromD<D>* elements, std::size_t length) {
  using T = hn::TFromD<D>;
  constexpr std::size_t lanes = hn::MaxLanes(D());
  constexpr std::size_t ways = 8;
  auto total = hn::LoadU(tag, elements);
  std::size_t done = lanes;
  if (length >= ways * lanes) {
    std::array<hn::Vec<D>, ways> partial;
    for (std::size_t way = 0; way < ways; ++way) {
      partial[way] = hn::LoadU(tag, elements + way * lanes);
    }
    for (done = ways * lanes; done + ways * lanes <= length; done += ways * lanes) {
      for (std::size_t way = 0; way < ways; ++way) {
        partial[way] = combine<op>(partial[way], hn::LoadU(tag, elements + done + way * lanes));
      }
    }
    const auto low = combine<op>(combine<op>(partial[0], partial[1]), combine<op>(partial[2], partial[3]));
    const auto high = combine<op>(combine<op>(partial[4], partial[5]), combine<op>(partial[6], partial[7]));
    total = combine<op>(low, high);
  }
  for (; done + lanes <= length; done += lanes) {
    total = combine<op>(total, hn::LoadU(tag, elements + done));
  }
  std::array<T, lanes> spilled;
  hn::StoreU(total, tag, spilled.data());
  return fold_in_order<op, T>(fold_in_halves<op, T, lanes>(spilled.data()), elements + done, length - done);
}

template <Op op, class T>
HWY_INLINE void fold_each_in_order(const Lane<T>* in, Lane<T>* out, std::size_t runs, std::size_t length) {
  for (std::size_t run = 0; run < runs; ++run) {
    const Lane<T>* first = in + run * length;
    out[run] = fold_in_order<op, T>(static_cast<T>(*first), first + 1, length - 1);
  }
}

/// Pairwise, like the sums of reals.
template <Op op, class T>
T fold_complex(const T* elements, std::size_t length) {
  constexpr std::size_t longest_chain = 16;
  if (length <= longest_chain) {
    return fold_in_order<op, T>(*elements, elements + 1, length - 1);
  }
  const std::size_t half = length / 2;
  return scalar::definition<op>(fold_complex<op>(elements, half),
                                fold_complex<op>(elements + half, length - half));
}

template <Op op, ComplexElement T>
void fold_loop(const void* elements, void* results, std::size_t runs, std::size_t length) {
  for (std::size_t run = 0; run < runs; ++run) {
    static_cast<T*>(results)[run] = fold_complex<op>(static_cast<const T*>(elements) + run * length, length);
  }
}

template <Op op, class T>
requires(!ComplexElement<T>) void fold_loop(const void* elements, void* results, std::size_t runs,
                                            std::size_t length) {
  const auto* in = static_cast<const Lane<T>*>(elements);
  auto* out = static_cast<Lane<T>*>(results);
  if constexpr (std::floating_point<T>) {
    // With a constant length the compiler vectorises across the runs.
    switch (length) {
      case 2:
        return fold_each_in_order<op, T>(in, out, runs, 2);
      case 3:
        return fold_each_in_order<op, T>(in, out, runs, 3);
      case 4:
        return fold_each_in_order<op, T>(in, out, runs, 4);
      default:
        break;
    }
    const FoldTag<T> tag;
    if (length >= hn::Lanes(tag)) {
      for (std::size_t run = 0; run < runs; ++run) {
        out[run] = fold_vectors<op>(tag, in + run * length, length);
      }
      return;
    }
  }
  fold_each_in_order<op, T>(in, out, runs, length);
}

}  // namespace ricci::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
