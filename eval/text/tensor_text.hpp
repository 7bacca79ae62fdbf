#pragma once

#include <functional>
#include <string>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// A tensor's aligned elements with its dtype and shape; of rank 0, its bare element.
/// Lines after the first start with `margin` spaces, for text that starts in that column.
std::string tensor_text(Context& context, const NodePtr& tensor, std::size_t margin);

/// Only the brackets and elements of a tensor above rank 0, each element written by `write`.
std::string tensor_elements_text(Context& context, const NodePtr& tensor,
                                 const std::function<std::string(const Value&)>& write);

/// The element of a dense host array at `index`, in C order.
Scalar element_at(const Array& array, std::int64_t index);

}  // namespace ricci::core
