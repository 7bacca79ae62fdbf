#include "session/compile/forks.hpp"

#include "eval/comparison.hpp"

namespace ricci::core {
namespace {

/// It ends a recursion whose depth depends on the arguments.
constexpr std::size_t max_open_forks = 128;

/// Whether evaluation is sure to come out at their end, if at all, and to change only the frame's variables.
bool are_self_contained(std::span<SyntaxNode* const> ways) {
  std::vector<const SyntaxNode*> unseen(ways.begin(), ways.end());
  while (!unseen.empty()) {
    const SyntaxNode& node = *unseen.back();
    unseen.pop_back();
    if (node.kind == SyntaxKind::break_ || node.kind == SyntaxKind::continue_ ||
        node.kind == SyntaxKind::return_ || node.kind == SyntaxKind::import) {
      return false;
    }
    if (node.kind != SyntaxKind::function) {
      unseen.insert(unseen.end(), node.children.begin(), node.children.end());
    }
  }
  return true;
}

}  // namespace

bool Forks::open(const Frame& frame, Id test, bool truth, std::span<SyntaxNode* const> ways) {
  if (sites_ == nullptr) {
    return false;
  }
  const auto [site, is_new] = sites_->try_emplace(ways.front());
  if (is_new) {
    site->second = are_self_contained(ways);
  }
  if (!site->second) {
    return false;
  }
  if (open_.size() == max_open_forks) {
    refuse_to_record();
  }
  Fork fork{ways.front(), test, truth};
  for (AmbitoPtr scope = frame.scope; scope; scope = scope.get() == frame.owner ? nullptr : scope->parent()) {
    Saved& saved = fork.saved.emplace_back(Saved{scope});
    std::ranges::transform(scope->variables(), std::back_inserter(saved.values), &Ambito::Variable::value);
  }
  open_.push_back(std::move(fork));
  return true;
}

// A scope's variables keep their positions, and new ones come last.
void Forks::turn(const Value& first) {
  Fork& fork = open_.back();
  fork.first = first;
  fork.truth = !fork.truth;
  for (auto& [scope, values] : fork.saved) {
    values.resize(scope->variables().size());
    for (std::size_t position = 0; position < values.size(); ++position) {
      std::swap(values[position], scope->variables()[position].value);
    }
  }
}

Value Forks::join(Context& context, const Value& second) {
  Fork& fork = open_.back();
  for (auto& [scope, values] : fork.saved) {
    values.resize(scope->variables().size());
    for (std::size_t position = 0; position < values.size(); ++position) {
      const std::optional<Value>& first = values[position];
      std::optional<Value>& value = scope->variables()[position].value;
      if (first && value) {
        value = joined(context, fork, *first, *value);
      } else if (first || value) {
        // What only one way assigns is dropped. Reading it must then be an error, and not find something
        // else.
        const bool is_callable = first ? first->is_callable() : value->is_callable();
        value.reset();
        if (is_callable || scope->find(scope->variables()[position].name) != nullptr) {
          refuse_to_record();
        }
      }
    }
  }
  Value result = joined(context, fork, fork.first, second);
  open_.pop_back();
  placeholders_.note_join();
  return result;
}

Value Forks::joined(Context& context, const Fork& fork, const Value& first, const Value& second) {
  if (comparison_holds(context, Operator::is, first, second)) {
    return second;
  }
  const std::optional<Value> number = fork.truth ? placeholders_.join(context, fork.test, second, first)
                                                 : placeholders_.join(context, fork.test, first, second);
  if (!number) {
    refuse_to_record();
  }
  return *number;
}

std::optional<Forks::Id> Forks::guard() {
  Recording& recording = placeholders_.recording();
  std::optional<Id> all;
  for (const Fork& fork : open_) {
    const Id own = fork.truth ? fork.test : recording.map(Op::invert, {fork.test});
    all = all ? recording.map(Op::bitwise_and, {*all, own}) : own;
  }
  return all;
}

void Forks::shun_open_sites() {
  for (const Fork& fork : open_) {
    (*sites_)[fork.site] = false;
  }
}

}  // namespace ricci::core
