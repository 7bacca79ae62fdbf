#pragma once

#include "algebra/array.hpp"
#include "algebra/kernel.hpp"

namespace ricci::core {

/// Kernels that are run together, a little of each in turn, so that what they share is still in the cache.
///
/// Their first `depth` axes are the same, and none is reduced; each index of those is a *row*. A row of a
/// stage reads only the same row of earlier stages. At depth 0 they only have inputs in common.
struct Band {
  /// No array is empty. One without storage is, or is a view of, an output that only the band needs. That is
  /// dense, and is kept a few rows at a time.
  struct Stage {
    Kernel kernel;
    boost::container::small_vector<Array, 4> inputs;
    boost::container::small_vector<std::size_t, 4> sources;  ///< By input: its stage, if it has no storage.
    Array output;
  };

  std::vector<Stage> stages;
  std::size_t depth = 0;
};

}  // namespace ricci::core
