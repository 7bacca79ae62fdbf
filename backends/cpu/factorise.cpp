#include "backends/cpu/factorise.hpp"

#include "algebra/error.hpp"

namespace ricci::core::cpu {

void factorise_each(ArrayAlgebra& /*algebra*/, ThreadPool& /*pool*/, const Factorise& /*how*/,
                    std::span<const Array> /*operands*/, const Array& /*output*/,
                    const std::stop_token& /*stop*/) {
  fail(ErrorKind::device, "this algebra cannot factorise");
}

}  // namespace ricci::core::cpu
