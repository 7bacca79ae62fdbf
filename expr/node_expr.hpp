#pragma once

#include "expr/source.hpp"

namespace ricci::core {

/// An expression: a SyntaxNode from the parser, or the GraphNode that evaluating one leaves.
struct NodeExpr {
  Span span;  ///< The text that it came from.
};

}  // namespace ricci::core
