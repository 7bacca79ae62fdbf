#include "parser/bindings.hpp"

#include <algorithm>
#include <unordered_set>

#include "expr/resolve.hpp"
#include "parser/characters.hpp"

namespace ricci::core::parsing {
namespace {

/// Refuses a name that it has seen before.
class DistinctNames {
 public:
  explicit DistinctNames(std::string_view role) : role_(role) {}

  void add(const State& state, const SyntaxNode& node) {
    if (!seen_.insert(node.name.text()).second) {
      state.reject(node.span, fmt::format("the {} {} is given twice", role_, quoted(node.name.text())));
    }
  }

  [[nodiscard]] bool empty() const { return seen_.empty(); }

 private:
  std::string_view role_;
  std::unordered_set<std::string_view> seen_;
};

void require_name(const State& state, const SyntaxNode& node, std::string_view expected) {
  if (node.kind != SyntaxKind::name) {
    const std::string_view text = state.reader.text(node.span);
    state.reject(node.span, fmt::format("expected {}, found {}", expected,
                                        quoted(text.substr(0, text.find_first_of("\r\n")))));
  }
}

SyntaxNode make_parameter(const State& state, const SyntaxNode& argument) {
  const bool rest = argument.kind == SyntaxKind::spread;
  const SyntaxNode& named = rest ? argument.child(0) : argument;
  if (named.kind != SyntaxKind::keyword) {
    require_name(state, named, "a parameter name");
  }
  SyntaxNode parameter =
      make_node(rest ? SyntaxKind::rest_parameter : SyntaxKind::parameter, argument.span, named.children);
  parameter.name = named.name;
  return parameter;
}

}  // namespace

void check_target(const State& state, const SyntaxNode& target, TargetForm form) {
  if (target.kind == SyntaxKind::tuple && (form == TargetForm::any || form == TargetForm::names)) {
    // Tuples nest no deeper than their brackets, which the stack has just held.
    for (const SyntaxNode* item : target.children) {
      check_target(state, *item, form);
    }
  } else if (form == TargetForm::names) {
    require_name(state, target, "a name to declare");
  } else if (form == TargetForm::indexed_name) {
    require_name(state, target.kind == SyntaxKind::index ? target.child(0) : target,
                 "a name, as in `A` or `A[m, n]`");
  } else {
    require_name(state, root_of(target), "a variable, or an index or attribute of one, as the target");
  }
}

SyntaxNode make_function(State& state, Span span, std::span<SyntaxNode* const> arguments, SyntaxNode* body) {
  SyntaxNode function = make_node(SyntaxKind::function, span);
  DistinctNames names("parameter");
  bool after_default = false;
  bool after_rest = false;
  for (const SyntaxNode* argument : arguments) {
    SyntaxNode* const parameter = state.tree.add(make_parameter(state, *argument));
    names.add(state, *parameter);
    if (parameter->kind == SyntaxKind::rest_parameter) {
      if (after_rest) {
        state.reject(parameter->span, "a function takes only one `*` parameter");
      }
      after_rest = true;
    } else if (!parameter->children.empty()) {
      after_default = true;
    } else if (after_default && !after_rest) {
      state.reject(parameter->span,
                   fmt::format("the parameter {} needs a default, since one before it has one",
                               quoted(parameter->name.text())));
    }
    function.children.push_back(parameter);
  }
  function.children.push_back(body);
  return function;
}

void arrange_arguments(const State& state, std::span<SyntaxNode*> arguments) {
  DistinctNames keywords("keyword");
  for (const SyntaxNode* argument : arguments) {
    if (argument->kind == SyntaxKind::keyword) {
      keywords.add(state, *argument);
    } else if (argument->kind != SyntaxKind::spread && !keywords.empty()) {
      state.reject(argument->span,
                   "a positional argument cannot follow a keyword; move it before the keywords");
    }
  }
  if (!keywords.empty()) {
    std::stable_partition(arguments.begin(), arguments.end(),
                          [](const SyntaxNode* node) { return node->kind != SyntaxKind::keyword; });
  }
}

}  // namespace ricci::core::parsing
