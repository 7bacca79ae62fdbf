#pragma once

#include <functional>
#include <string>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// Where text may go: it starts in the column after `margin`, as its later lines do.
struct TextFrame {
  std::size_t margin = 0;
  std::size_t columns = Display().columns;
};

/// A tensor's aligned elements with its dtype and shape; of rank 0, its bare element.
std::string tensor_text(Context& context, const NodePtr& tensor, TextFrame frame);

/// Only the brackets and elements of a tensor above rank 0, each element written by `write`.
std::string tensor_elements_text(Context& context, const NodePtr& tensor,
                                 const std::function<std::string(const Value&)>& write);

/// The element of a dense host array at `index`, in C order.
Scalar element_at(const Array& array, std::int64_t index);

}  // namespace ricci::core
