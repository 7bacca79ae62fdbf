#include "ricci/expression.hpp"

#include <algorithm>
#include <ostream>

#include "eval/operators.hpp"
#include "parser/parser.hpp"
#include "session/io/files.hpp"
#include "session/scopes/frozen.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci {
namespace {

using core::SyntaxKind;
using Kind = NodeExpr::Kind;

struct KindRow {
  SyntaxKind inner;
  Kind kind;
  std::string_view label;
};

// clang-format off
#define RICCI_KIND(name) KindRow{SyntaxKind::name, Kind::name, #name}
constexpr std::array kinds{
    RICCI_KIND(literal), RICCI_KIND(name), RICCI_KIND(format_string), RICCI_KIND(format_field), RICCI_KIND(tuple),
    RICCI_KIND(tensor), RICCI_KIND(spread), RICCI_KIND(keyword), RICCI_KIND(slice), RICCI_KIND(call),
    RICCI_KIND(index), RICCI_KIND(attribute), RICCI_KIND(unary), RICCI_KIND(binary), RICCI_KIND(comparison),
    RICCI_KIND(conjunction), RICCI_KIND(disjunction), RICCI_KIND(function), RICCI_KIND(parameter),
    RICCI_KIND(rest_parameter), RICCI_KIND(block), RICCI_KIND(if_), RICCI_KIND(while_), RICCI_KIND(for_),
    RICCI_KIND(break_), RICCI_KIND(continue_), RICCI_KIND(return_), RICCI_KIND(assign), RICCI_KIND(update),
    RICCI_KIND(let), RICCI_KIND(del), RICCI_KIND(import), RICCI_KIND(sym), RICCI_KIND(define)};
#undef RICCI_KIND
// clang-format on
static_assert(kinds.size() == static_cast<std::size_t>(SyntaxKind::define) + 1);

const KindRow& row_of(SyntaxKind kind) {
  return *std::ranges::find(kinds, kind, &KindRow::inner);
}

/// A node's operators or else its kind, and then what it has besides children.
std::string heading(const NodeExpr& node) {
  std::string text;
  for (const std::string_view op : node.operators()) {
    text += fmt::format("{}{}{}", text.empty() ? "" : " ", op, node.kind() == Kind::update ? "=" : "");
  }
  if (text.empty()) {
    text = row_of(core::Boundary::syntax(node).kind).label;
    text.erase(text.find_last_not_of('_') + 1);
  }
  if (!node.name().empty()) {
    text += fmt::format(" {}", node.name());
  }
  const Value literal = node.literal();
  return literal.is_none() ? text : fmt::format("{} {}", text, literal.repr());
}

}  // namespace

Script Script::read(const std::filesystem::path& path) {
  return {path.string(), core::read_text(path, core::max_source_bytes), path.parent_path()};
}

Kind NodeExpr::kind() const {
  return row_of(node_->kind).kind;
}

std::vector<NodeExpr> NodeExpr::children() const {
  std::vector<NodeExpr> nodes;
  for (const core::SyntaxNode* child : node_->children) {
    nodes.push_back({parsed_, *child});
  }
  return nodes;
}

std::string_view NodeExpr::name() const {
  return node_->name.text();
}

std::vector<std::string_view> NodeExpr::operators() const {
  std::vector<std::string_view> spellings;
  for (const core::Operator op : node_->operators) {
    spellings.push_back(core::spelling(op));
  }
  return spellings;
}

Value NodeExpr::literal() const {
  if (std::holds_alternative<core::None>(node_->literal)) {
    return {};
  }
  core::Workbench bench;
  return core::published(bench.context(), core::literal_value(bench.context(), node_->literal));
}

Position NodeExpr::position() const {
  return parsed_->resolved.program->source()->position(node_->span);
}

std::string_view NodeExpr::text() const {
  const core::Program& program = *parsed_->resolved.program;
  const std::string_view whole = program.source()->text;
  return node_ == &program.root() ? whole
                                  : whole.substr(node_->span.begin, node_->span.end - node_->span.begin);
}

std::string NodeExpr::tree() const {
  std::string text;
  std::vector<const core::SyntaxNode*> stack{node_};  // Null closes a bracket.
  while (!stack.empty()) {
    const core::SyntaxNode* next = stack.back();
    stack.pop_back();
    if (next == nullptr) {
      text += ')';
      continue;
    }
    const NodeExpr node(parsed_, *next);
    text += text.empty() ? "" : " ";
    if (node.kind() == Kind::name) {
      text += node.name();
    } else if (node.kind() == Kind::literal) {
      text += node.literal().repr();
    } else {
      text += '(' + heading(node);
      stack.push_back(nullptr);
      stack.insert(stack.end(), next->children.rbegin(), next->children.rend());
    }
  }
  return text;
}

std::vector<std::string> NodeExpr::free_names() const {
  std::vector<std::string> names;
  for (const core::SyntaxNode* use : parsed_->resolved.free) {
    names.emplace_back(use->name.text());
  }
  std::ranges::sort(names);
  return names;
}

void NodeExpr::visit(const std::function<bool(const NodeExpr&)>& visitor) const {
  std::vector<const core::SyntaxNode*> stack{node_};
  while (!stack.empty()) {
    const core::SyntaxNode& next = *stack.back();
    stack.pop_back();
    if (visitor({parsed_, next})) {
      stack.insert(stack.end(), next.children.rbegin(), next.children.rend());
    }
  }
}

std::ostream& operator<<(std::ostream& out, const NodeExpr& node) {
  return out << node.text();
}

}  // namespace ricci
