#pragma once

#include <string_view>
#include <vector>

#include "eval/context.hpp"
#include "expr/graph.hpp"

// What a formula can be differentiated by, or be made a function of.
namespace ricci::core {

/// One element of a symbol.
struct Unknown {
  NodePtr symbol;
  Shape index;
};

const std::string& name_of(const GraphNode& symbol);

/// The elements, in C order, of a tensor that was put together from symbols and their elements. Fails with
/// `refusal` on any other.
std::vector<Unknown> unknowns_in(Context& context, const NodePtr& tensor, std::string_view refusal);

}  // namespace ricci::core
