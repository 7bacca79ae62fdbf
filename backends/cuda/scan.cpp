#include "backends/cuda/scan.hpp"

#include "algebra/error.hpp"

namespace ricci::core::cuda {

void scan_lines(ArrayAlgebra& /*algebra*/, Stream& /*stream*/, const Scan& /*how*/, const Array& /*source*/,
                const Array& /*output*/, const std::stop_token& /*stop*/) {
  fail(ErrorKind::device, "this algebra cannot scan");
}

}  // namespace ricci::core::cuda
