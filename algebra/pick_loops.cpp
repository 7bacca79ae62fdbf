#include "algebra/pick_loops.hpp"

namespace ricci::core {

LoopNest pick_loops(const Layout& indexed, std::span<const Array> indices, const Layout& listed) {
  const std::size_t index_rank = indices.front().layout.rank();
  LoopNest loops;
  for (std::size_t axis = 0; axis < listed.rank(); ++axis) {
    if (listed.shape[axis] == 1) {
      continue;
    }
    const bool moves_indices = axis < index_rank;
    Loop& loop = loops.emplace_back(Loop{listed.shape[axis], false, {}});
    for (const Array& index : indices) {
      loop.strides.push_back(moves_indices ? index.layout.strides[axis] : 0);
    }
    loop.strides.push_back(moves_indices ? 0 : indexed.strides[axis - index_rank + indices.size()]);
    loop.strides.push_back(listed.strides[axis]);
  }
  if (loops.empty()) {
    loops.push_back({1, false, PerOperand(indices.size() + 2, 0)});
  }
  merge_loops(loops);
  return loops;
}

}  // namespace ricci::core
