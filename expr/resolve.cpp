#include "expr/resolve.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "algebra/shape.hpp"
#include "expr/notation.hpp"

namespace ricci::core {
namespace {

// Bounds the native stack that evaluating an immediate node takes, and the time between two yields.
constexpr std::uint32_t max_immediate_height = 32;
constexpr std::size_t max_immediate_children = 256;

bool is_immediate(const SyntaxNode& node) {
  const auto immediate = [](const SyntaxNode* child) { return child->immediate; };
  switch (node.kind) {
    case SyntaxKind::function:
      return std::all_of(node.children.begin(), node.children.end() - 1, immediate);
    case SyntaxKind::assign:
    case SyntaxKind::let:
      if (node.children.size() != 2 || node.child(0).kind == SyntaxKind::tuple) {
        return false;
      }
      return std::ranges::all_of(node.children, immediate);
    case SyntaxKind::call:
    case SyntaxKind::block:
    case SyntaxKind::if_:
    case SyntaxKind::while_:
    case SyntaxKind::for_:
    case SyntaxKind::break_:
    case SyntaxKind::continue_:
    case SyntaxKind::return_:
    case SyntaxKind::del:
    case SyntaxKind::import:
    case SyntaxKind::sym:
    case SyntaxKind::define:
      return false;
    default:
      return node.height <= max_immediate_height && node.children.size() <= max_immediate_children &&
             std::ranges::all_of(node.children, immediate);
  }
}

/// Walks a program in the order of its evaluation, noting how each scope uses each name.
class Resolver {
 public:
  Resolved run(std::shared_ptr<Program> program, const std::stop_token& stop) {
    source_ = program->source().get();
    scopes_.emplace_back();
    then_each(Action::visit, program->root());
    std::reverse(tasks_.begin(), tasks_.end());
    while (!tasks_.empty()) {
      throw_if_stopped(stop);
      const Task task = tasks_.back();
      tasks_.pop_back();
      const std::size_t before = tasks_.size();
      perform(task.action, *task.node);
      std::reverse(tasks_.begin() + static_cast<std::ptrdiff_t>(before), tasks_.end());
    }
    result_.changes_variables = !result_.imports.empty();
    for (const auto& [name, use] : scopes_.back()) {
      result_.changes_variables = result_.changes_variables || use.changed || use.defined || use.declared;
      if (use.defined || use.declared) {
        result_.defined.push_back(name);
      } else {
        result_.free.push_back(use.first);
      }
    }
    result_.program = std::move(program);
    return std::move(result_);
  }

 private:
  enum class Action : std::uint8_t { visit, assign, change, declare, open, close, finish };

  struct Task {
    Action action;
    SyntaxNode* node;
  };

  struct Use {
    const SyntaxNode* first = nullptr;
    bool read_first = false;  // Its value from before the scope is used.
    bool changed = false;
    bool defined = false;   // Assigned whole.
    bool declared = false;  // By `let`, a loop or a parameter list of this very scope.
    bool deferred = false;  // Used only by nested functions, so perhaps before its declaration.
  };

  using Scope = boost::unordered_flat_map<Name, Use>;

  void then(Action action, SyntaxNode& node) { tasks_.push_back({action, &node}); }

  void then_each(Action action, const SyntaxNode& node, std::size_t skip_last = 0) {
    std::for_each(node.children.begin(), node.children.end() - static_cast<std::ptrdiff_t>(skip_last),
                  [&](SyntaxNode* child) { then(action, *child); });
  }

  static void merge(Scope& scope, Name name, const Use& later) {
    Use& use = scope.try_emplace(name, later).first->second;
    use.changed = use.changed || later.changed;
    use.defined = use.defined || later.defined;
    use.deferred = use.deferred && later.deferred;
  }

  void perform(Action action, SyntaxNode& node) {
    switch (action) {
      case Action::visit:
        return visit(node);
      case Action::assign:
        return assign(node);
      case Action::change: {
        const SyntaxNode& root = root_of(node);
        return merge(scopes_.back(), root.name, {.first = &root, .read_first = true, .changed = true});
      }
      case Action::declare:
        return declare(node);
      case Action::open:
        scopes_.emplace_back();
        return;
      case Action::close:
        return close(node);
      case Action::finish:
        node.immediate = is_immediate(node);
        return;
    }
  }

  void visit(SyntaxNode& node) {
    std::vector<SyntaxNode*>& children = node.children;
    switch (node.kind) {
      case SyntaxKind::name:
        merge(scopes_.back(), node.name, {.first = &node, .read_first = true});
        break;
      case SyntaxKind::function:
        then_each(Action::visit, node, 1);
        then(Action::open, node);
        then_each(Action::declare, node, 1);
        then(Action::visit, *children.back());
        then(Action::close, node);
        break;
      case SyntaxKind::block:
      case SyntaxKind::while_:
        then(Action::open, node);
        then_each(Action::visit, node);
        then(Action::close, node);
        break;
      case SyntaxKind::for_:
        then(Action::visit, *children[1]);
        then(Action::open, node);
        then(Action::declare, *children[0]);
        then(Action::visit, *children[2]);
        then(Action::close, node);
        break;
      case SyntaxKind::assign:
      case SyntaxKind::let:
        then(Action::visit, *children.back());
        then_each(node.kind == SyntaxKind::let ? Action::declare : Action::assign, node, 1);
        break;
      case SyntaxKind::update:
        then_each(Action::visit, node);
        then(Action::change, *children[0]);
        break;
      case SyntaxKind::del:
        then_each(Action::visit, node);
        then_each(Action::change, node);
        break;
      case SyntaxKind::import:
        result_.imports.push_back(&node);
        break;
      case SyntaxKind::sym:
        visit_symbols(node);
        break;
      case SyntaxKind::define:
        visit_notation(node);
        then(Action::assign, head_name(node));
        break;
      case SyntaxKind::call:
        if (is_reduction(node)) {
          then(Action::visit, head_name(node));
          visit_notation(node);
        } else {
          then_each(Action::visit, node);
        }
        break;
      default:
        then_each(Action::visit, node);
    }
    if (children.empty()) {
      node.immediate = is_immediate(node);
    } else {
      then(Action::finish, node);
    }
  }

  /// A name among the extents is declared only if it holds no integer, so it does not hide an outer one.
  void visit_symbols(const SyntaxNode& node) {
    for (SyntaxNode* target : node.children) {
      for (SyntaxNode* extent : extents_of(*target)) {
        if (extent->kind == SyntaxKind::name) {
          merge(scopes_.back(), extent->name, {.first = extent, .defined = true});
        } else {
          then(Action::visit, *extent);
        }
      }
      then(Action::assign, target->kind == SyntaxKind::name ? *target : *target->children.front());
    }
  }

  /// `C` in `C[i] := …`, and `sum` in `sum[k](…)`.
  static SyntaxNode& head_name(const SyntaxNode& notation) {
    SyntaxNode& head = *notation.children.front();
    return head.kind == SyntaxKind::name ? head : *head.children.front();
  }

  void visit_notation(SyntaxNode& node) {
    const std::span binders = binders_of(node);
    if (binders.size() > max_rank) {
      refuse(node.child(0), fmt::format("at most {} indices can be bound at once", max_rank));
    }
    then(Action::open, node);
    std::vector<Name> names;
    for (SyntaxNode* written : binders) {
      const std::optional<Binder> binder = as_binder(*written);
      if (!binder) {
        refuse(*written, "expected an index, as in `i` or `i < n`: := defines a whole tensor");
      }
      if (std::ranges::find(names, binder->name->name) != names.end()) {
        refuse(*written, fmt::format("the index '{}' is bound twice", binder->name->name.text()));
      }
      names.push_back(binder->name->name);
      if (binder->extent != nullptr) {
        then(Action::visit, *binder->extent);
      }
      then(Action::declare, *binder->name);
    }
    then(Action::visit, *node.children.back());
    then(Action::close, node);
  }

  [[noreturn]] void refuse(const SyntaxNode& node, const std::string& message) const {
    Error error(ErrorKind::syntax, message);
    source_->locate(error, node.span);
    throw Error(error);
  }

  void assign(SyntaxNode& target) {
    if (target.kind == SyntaxKind::name) {
      target.immediate = true;
      merge(scopes_.back(), target.name, {.first = &target, .changed = true, .defined = true});
    } else if (target.kind == SyntaxKind::tuple) {
      then_each(Action::assign, target);
    } else {
      then(Action::visit, target);
      then(Action::change, target);
    }
  }

  void declare(SyntaxNode& target) {
    if (target.kind == SyntaxKind::tuple) {
      return then_each(Action::declare, target);
    }
    target.immediate = target.immediate || target.kind == SyntaxKind::name;
    Use& use = scopes_.back()[target.name];
    // What the scope did with the name before this, it did to an outer variable.
    if (use.first != nullptr && !use.declared && !use.deferred && scopes_.size() > 1) {
      merge(scopes_[scopes_.size() - 2], target.name, use);
    }
    use = {.first = &target, .declared = true};
  }

  void close(SyntaxNode& node) {
    const Scope scope = std::move(scopes_.back());
    scopes_.pop_back();
    const bool is_function = node.kind == SyntaxKind::function;
    for (auto [name, use] : scope) {
      if (use.declared) {
        node.declares = true;
      } else if (is_function && use.changed) {
        node.variables.push_back(name);
        if (!use.defined) {
          result_.unset.push_back(use.first);
        }
      } else {
        if (node.kind != SyntaxKind::block && use.changed && use.read_first) {
          node.variables.push_back(name);
        }
        use.deferred = use.deferred || is_function;
        merge(scopes_.back(), name, use);
      }
    }
    // The map's order follows addresses, and the order of forcing must not differ between runs.
    std::ranges::sort(node.variables, {}, &Name::text);
  }

  const Source* source_ = nullptr;
  std::vector<Task> tasks_;
  std::vector<Scope> scopes_;
  Resolved result_;
};

}  // namespace

Resolved resolve(std::shared_ptr<Program> program, const std::stop_token& stop) {
  return Resolver().run(std::move(program), stop);
}

std::span<SyntaxNode* const> extents_of(const SyntaxNode& symbol) {
  if (symbol.kind == SyntaxKind::name) {
    return {};
  }
  return symbol.child(1).kind == SyntaxKind::tuple ? symbol.child(1).children
                                                   : std::span(symbol.children).subspan(1);
}

const SyntaxNode& root_of(const SyntaxNode& target) {
  const SyntaxNode* root = &target;
  while (root->kind == SyntaxKind::index || root->kind == SyntaxKind::attribute) {
    root = root->children.front();
  }
  return *root;
}

}  // namespace ricci::core
