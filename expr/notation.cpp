#include "expr/notation.hpp"

#include <algorithm>
#include <array>

namespace ricci::core {
namespace {

constexpr auto reduction_names = std::to_array<std::string_view>(
    {"sum", "prod", "min", "max", "mean", "logsumexp", "any", "all", "argmin", "argmax"});
static_assert(reduction_names.size() == static_cast<std::size_t>(Reduction::argmax) + 1);

}  // namespace

std::string_view spelling(Reduction reduction) {
  return reduction_names.at(static_cast<std::size_t>(reduction));
}

std::optional<Reduction> reduction_named(std::string_view name) {
  const auto* found = std::ranges::find(reduction_names, name);
  if (found == reduction_names.end()) {
    return std::nullopt;
  }
  return static_cast<Reduction>(found - reduction_names.begin());
}

std::optional<Binder> as_binder(SyntaxNode& node) {
  if (node.kind == SyntaxKind::name) {
    return Binder{&node};
  }
  if (node.kind == SyntaxKind::comparison && node.children.size() == 2 &&
      node.operators[0] == Operator::less && node.child(0).kind == SyntaxKind::name) {
    return Binder{node.children[0], node.children[1]};
  }
  return std::nullopt;
}

std::span<SyntaxNode* const> binders_of(const SyntaxNode& notation) {
  const SyntaxNode& head = notation.child(0);
  if (head.kind != SyntaxKind::index) {
    return {};
  }
  return head.child(1).kind == SyntaxKind::tuple ? std::span(head.child(1).children)
                                                 : std::span(head.children).subspan(1);
}

std::optional<Reduction> reduction_called(const SyntaxNode& call) {
  const SyntaxNode& callee = call.child(0);
  if (callee.kind != SyntaxKind::index || callee.child(0).kind != SyntaxKind::name) {
    return std::nullopt;
  }
  return reduction_named(callee.child(0).name.text());
}

bool is_reduction(const SyntaxNode& call) {
  if (!reduction_called(call) || call.children.size() != 2 || call.child(1).kind == SyntaxKind::spread ||
      call.child(1).kind == SyntaxKind::keyword) {
    return false;
  }
  const std::span binders = binders_of(call);
  return !binders.empty() &&
         std::ranges::all_of(binders, [](SyntaxNode* node) { return as_binder(*node).has_value(); });
}

}  // namespace ricci::core
