#pragma once

#include "eval/notation/elements.hpp"

namespace ricci::core::notation {

/// The sum over some indices of the product of the factors, over the divisors.
struct Product {
  IndexSet summed;
  std::vector<Value> factors;
  std::vector<Value> divisors;  ///< None depends on a summed index.
};

/// A sum or mean as a contraction, through any products and sums under it that nothing else uses. Nothing for
/// any other value, and where one fused loop is as quick.
std::optional<Product> product_under(const Trace& trace, const Varying& sum,
                                     const std::function<bool(const Varying&)>& is_shared);

NodePtr lower_product(const Trace& trace, const Varying& sum, const Product& product,
                      const TensorOf& tensor_of);

}  // namespace ricci::core::notation
