#include "backends/cpu/sort.hpp"

#include "algebra/error.hpp"

namespace ricci::core::cpu {

void sort_lines(ArrayAlgebra& /*algebra*/, ThreadPool& /*pool*/, const Sort& /*how*/, const Array& /*source*/,
                const Array& /*output*/, const std::stop_token& /*stop*/) {
  fail(ErrorKind::device, "this algebra cannot sort");
}

}  // namespace ricci::core::cpu
