#pragma once

#include <boost/test/unit_test.hpp>
#include <vector>

#include "ricci/ricci.hpp"

namespace ricci::test {

/// Whether the JIT module was built. If so it must load: that is no reason to skip a test.
#ifdef RICCI_HAS_JIT
inline constexpr bool has_jit = true;
#else
inline constexpr bool has_jit = false;
#endif

/// The settings under which a kernel's tier is known.
inline std::vector<Jit> fixed_tiers() {
  return has_jit ? std::vector{Jit::off, Jit::always} : std::vector{Jit::off};
}

/// Whether two tensors have one dtype, one shape and the same bytes, NaNs included.
inline bool have_same_bits(const Value& left, const Value& right) {
  const Tensor x = left.tensor().contiguous();
  const Tensor y = right.tensor().contiguous();
  return x.dtype() == y.dtype() && x.shape() == y.shape() && std::ranges::equal(x.buffer(), y.buffer());
}

}  // namespace ricci::test
