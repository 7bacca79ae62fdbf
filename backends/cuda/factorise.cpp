#include "backends/cuda/factorise.hpp"

#include "algebra/error.hpp"

namespace ricci::core::cuda {

void factorise_each(ArrayAlgebra& /*algebra*/, Stream& /*stream*/, const Factorise& /*how*/,
                    std::span<const Array> /*operands*/, const Array& /*output*/,
                    const std::stop_token& /*stop*/) {
  fail(ErrorKind::device, "this algebra cannot factorise");
}

}  // namespace ricci::core::cuda
