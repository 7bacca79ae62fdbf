#include "backends/cpu/scan.hpp"

#include "algebra/error.hpp"

namespace ricci::core::cpu {

void scan_lines(ArrayAlgebra& /*algebra*/, ThreadPool& /*pool*/, const Scan& /*how*/, const Array& /*source*/,
                const Array& /*output*/, const std::stop_token& /*stop*/) {
  fail(ErrorKind::device, "this algebra cannot scan");
}

}  // namespace ricci::core::cpu
