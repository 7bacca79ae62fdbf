#include "eval/builtins/builtin.hpp"
#include "eval/tensor/arithmetic.hpp"

namespace ricci::core {
namespace {

Value matrix_product(Context& context, const Arguments& arguments) {
  return tensor_operator(context, Operator::matmul, arguments[0], arguments[1]);
}

constexpr auto builtins = std::to_array<Builtin>({
    {"matmul", "a, b", "a @ b: the matrix product, over any leading axes.", matrix_product},
});

}  // namespace

std::span<const Builtin> contraction_builtins() {
  return builtins;
}

}  // namespace ricci::core
