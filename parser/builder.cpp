#include "parser/builder.hpp"

#include <utility>

namespace ricci::core::parsing {

SyntaxNode make_node(SyntaxKind kind, Span span, std::vector<SyntaxNode*> children) {
  SyntaxNode node;
  node.span = span;
  node.kind = kind;
  node.children = std::move(children);
  return node;
}

Match Builder::start_match_at_top() const {
  Match match = start_match(operands_.back().begin);
  --match.first_operand;
  return match;
}

void Builder::push_literal(Literal literal, Span span) {
  SyntaxNode node = make_node(SyntaxKind::literal, span);
  node.literal = std::move(literal);
  push(std::move(node));
}

SyntaxNode* Builder::pop() {
  SyntaxNode* const node = operands_.back().node;
  operands_.pop_back();
  return node;
}

SyntaxNode Builder::gather(SyntaxKind kind, const Match& match) {
  SyntaxNode node = make_node(kind, match.span);
  node.children.reserve(operand_count(match));
  for (std::size_t i = match.first_operand; i < operands_.size(); ++i) {
    node.children.push_back(operands_[i].node);
  }
  operands_.resize(match.first_operand);
  node.operators.assign(operators_.begin() + static_cast<std::ptrdiff_t>(match.first_operator),
                        operators_.end());
  operators_.resize(match.first_operator);
  return node;
}

void Builder::defer(SyntaxKind kind, const Match& match) {
  // Each deferred node will hold the next, so the tree would be too high: refuse before reading on.
  if (deferred_.size() >= Program::max_height) {
    fail(ErrorKind::limit, "this chain passes the limit of {} operators; split it into statements",
         Program::max_height);
  }
  deferred_.push_back({kind, match});
}

SyntaxNode Builder::resume(const Match& match) {
  Deferred innermost = deferred_.back();
  deferred_.pop_back();
  innermost.match.span.end = match.span.end;
  return gather(innermost.kind, innermost.match);
}

}  // namespace ricci::core::parsing
