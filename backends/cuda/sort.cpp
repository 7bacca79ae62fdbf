#include "backends/cuda/sort.hpp"

#include "algebra/error.hpp"

namespace ricci::core::cuda {

void sort_lines(ArrayAlgebra& /*algebra*/, Stream& /*stream*/, const Sort& /*how*/, const Array& /*source*/,
                const Array& /*output*/, const std::stop_token& /*stop*/) {
  fail(ErrorKind::device, "this algebra cannot sort");
}

}  // namespace ricci::core::cuda
