#pragma once

#include "eval/builtins/builtin.hpp"
#include "eval/semiring/semiring.hpp"

namespace ricci::core {

/// What the prelude's `_prepared` gave, for these operands, which are cast to its dtype. Null for None, which
/// stands for the ordinary sum and product.
std::unique_ptr<Semiring> to_semiring(Context& context, const Value& prepared, Operands& operands);

}  // namespace ricci::core
