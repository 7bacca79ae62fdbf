#include "expr/syntax.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace ricci::core {
namespace {

constexpr std::size_t nodes_per_charge = 32;

/// A node, its entry among its parent's children, and an allowance for the heap blocks of its own vectors.
constexpr std::size_t bytes_per_node = sizeof(SyntaxNode) + 4 * sizeof(void*);

std::size_t text_bytes(const Literal& literal) {
  if (const auto* text = std::get_if<std::string>(&literal)) {
    return text->size();
  }
  const auto* integer = std::get_if<LongDigits>(&literal);
  return integer != nullptr ? integer->digits.size() : 0;
}

}  // namespace

std::string_view spelling(Operator op) {
  static constexpr auto spellings = std::to_array<std::string_view>(
      {"-",  "+", "~", "not", "^",  "*", "/",  "//", "%",  "@",  "+",      "-",  "<<",
       ">>", "&", "|", "<",   "<=", ">", ">=", "==", "!=", "in", "not in", "is", "is not"});
  static_assert(spellings.size() == static_cast<std::size_t>(Operator::is_not) + 1);
  return spellings.at(static_cast<std::size_t>(op));
}

Program::Program(SourcePtr source, BudgetPtr budget)
    : source_(std::move(source)), charge_(std::move(budget), source_->text.size()) {}

SyntaxNode* Program::add(SyntaxNode node) {
  node.height = 0;
  for (const SyntaxNode* child : node.children) {
    node.height = std::max(node.height, child->height + 1);
  }
  if (node.height > max_height) {
    fail(ErrorKind::limit, "this expression passes the limit of {} levels of depth; split it into statements",
         max_height);
  }
  const std::size_t chunk = nodes_.size() % nodes_per_charge == 0 ? nodes_per_charge * bytes_per_node : 0;
  charge_.resize(charge_.bytes() + chunk + text_bytes(node.literal));
  return &nodes_.emplace_back(std::move(node));
}

void Program::refuse_signed_result() const {
  if (signed_result_ != nullptr) {
    refuse_signed_statement(*source_, *signed_result_);
  }
}

void refuse_signed_statement(const Source& source, const SyntaxNode& statement) {
  Error error(
      ErrorKind::syntax,
      fmt::format("this statement starts with `{0}` and its value is thrown away; to continue the line "
                  "before, end that line with the `{0}`",
                  source.text[statement.span.begin]));
  source.locate(error, statement.span);
  throw Error(error);
}

}  // namespace ricci::core
