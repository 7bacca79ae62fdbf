#pragma once

#include <cstddef>
#include <vector>

#include "expr/syntax.hpp"

namespace ricci::core::parsing {

/// The text that a rule has matched so far, and where its parts start on the Builder's stacks.
struct Match {
  Span span;
  std::size_t first_operand = 0;
  std::size_t first_operator = 0;
  std::size_t first_deferred = 0;
};

/// A node that waits for its last operand, as `-` does in `- -x`.
struct Deferred {
  SyntaxKind kind;
  Match match;
};

SyntaxNode make_node(SyntaxKind kind, Span span, std::vector<SyntaxNode*> children = {});

/// Builds the tree from the leaves up: each rule leaves one node on a stack, for the rule around it to
/// gather.
class Builder {
 public:
  explicit Builder(Program& program) : program_(program) {}

  [[nodiscard]] Match start_match(std::uint32_t begin) const {
    return {{begin, begin}, operands_.size(), operators_.size(), deferred_.size()};
  }

  /// A match that starts with the topmost operand, and with its parentheses.
  [[nodiscard]] Match start_match_at_top() const;

  /// Adds a node to the program without putting it on the stack.
  SyntaxNode* add(SyntaxNode node) { return program_.add(std::move(node)); }

  void push(SyntaxNode node) { push(add(std::move(node))); }
  void push(SyntaxNode* node) { operands_.push_back({node, node->span.begin}); }
  void push_literal(Literal literal, Span span);
  void push_operator(Operator op) { operators_.push_back(op); }
  SyntaxNode* pop();

  [[nodiscard]] const SyntaxNode& top() const { return *operands_.back().node; }
  [[nodiscard]] std::size_t operand_count(const Match& match) const {
    return operands_.size() - match.first_operand;
  }

  /// Records that the topmost operand stands in parentheses which open at `begin`.
  void parenthesize(std::uint32_t begin) { operands_.back().begin = begin; }

  /// Takes the operands and operators of `match` off the stacks, as a node.
  SyntaxNode gather(SyntaxKind kind, const Match& match);

  /// Lets a chain that nests to the right be read in a loop. Fails with a limit error if it is too long.
  void defer(SyntaxKind kind, const Match& match);

  /// Gathers the innermost node deferred within `match`, which ends where `match` does.
  SyntaxNode resume(const Match& match);

  [[nodiscard]] bool has_deferred(const Match& match) const {
    return deferred_.size() > match.first_deferred;
  }

 private:
  struct Operand {
    SyntaxNode* node;
    std::uint32_t begin;
  };

  Program& program_;
  std::vector<Operand> operands_;
  std::vector<Operator> operators_;
  std::vector<Deferred> deferred_;
};

}  // namespace ricci::core::parsing
