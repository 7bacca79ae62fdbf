#include "eval/tensor/scan.hpp"

#include "expr/build.hpp"

namespace ricci::core {

NodePtr make_scan(Op op, const NodePtr& tensor, std::size_t axis) {
  if (tensor->shape()[axis] == 1) {
    return tensor;
  }
  const NodePtr wide = make_cast(tensor, widened(tensor->dtype()));
  return make_cast(make_node(Scan{op, axis}, wide->type(), {wide}), tensor->dtype());
}

}  // namespace ricci::core
