#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>

#include "algebra/array.hpp"
#include "eval/ambito.hpp"
#include "eval/pace.hpp"

namespace ricci::core {

/// Scopes that may hold one another through closures. They are emptied with this, unless they were handed on.
class OwnedScopes {
 public:
  OwnedScopes() = default;
  OwnedScopes(OwnedScopes&& other) noexcept = default;
  OwnedScopes& operator=(OwnedScopes&& other) = delete;
  ~OwnedScopes();

  void add(AmbitoPtr scope) { scopes_.push_back(std::move(scope)); }

  /// Leaves them to the environment's collector.
  void hand_to(Environment& environment);

 private:
  std::vector<AmbitoPtr> scopes_;
};

/// Copies by their originals, which must outlive this.
using ClosureCopies = boost::unordered_flat_map<const Closure*, ClosurePtr>;

/// Copies all in a value that evaluation writes to: graph nodes, closures, their scopes, and the containers
/// around those. Elements, strings and settled containers of plain values are shared, since only a sole
/// holder changes them. So a copy and its original may be used by two threads.
///
/// The original is only read, apart from being settled the first time. If it throws, the Copier is spent.
class Copier {
 public:
  struct Options {
    /// Stands in the copy for the outermost scope of every closure but the prelude's.
    AmbitoPtr top;

    /// An outermost scope that is copied like any other, to lie inside `top`.
    const Ambito* inner = nullptr;

    /// Whether deferred tensors of a modest size are first finished, in the original, so that each copy does
    /// not compute them again.
    bool finishes = false;

    /// Those of earlier Copiers, to which each finished copy adds. Functions compare by identity.
    ClosureCopies* earlier = nullptr;

    /// Whether strings and plain containers are copied too. One that grows counts against the budget of
    /// whoever made it.
    bool shares_only_elements = false;

    /// Gives the elements of a finished tensor's copy; by default they are shared.
    std::function<Array(const GraphNode&)> elements_of;
  };

  Copier(Context& context, Options options)
      : context_(context), options_(std::move(options)), pace_(context) {}

  Value copy(const Value& value);

  /// Every closure in the copies.
  [[nodiscard]] const std::vector<ClosurePtr>& closures() const { return closures_; }

  [[nodiscard]] OwnedScopes& scopes() { return scopes_; }

 private:
  /// These leave closures' defaults and scopes' variables to `copy`, since their chains have no bound.
  Value begin(const Value& value);
  Value copy_string(const String& string);
  Value begin_container(const Value& container);
  ClosurePtr begin_closure(const ClosurePtr& closure);
  NodePtr copy_graph(const NodePtr& root);
  NodePtr copy_node(const GraphNode& node);

  Context& context_;
  Options options_;
  Pace pace_;
  // Each original is held beside its copy, since finishing a tensor may free it, and its address be used
  // again.
  boost::unordered_flat_map<const GraphNode*, std::pair<NodePtr, NodePtr>> nodes_;
  boost::unordered_flat_map<const void*, Value> values_;
  boost::unordered_flat_map<const Ambito*, AmbitoPtr> scope_copies_;
  std::vector<std::pair<Ambito*, Ambito*>> unfilled_scopes_;
  std::vector<Closure*> unfilled_defaults_;
  std::vector<ClosurePtr> closures_;
  ClosureCopies closure_copies_;
  OwnedScopes scopes_;
};

}  // namespace ricci::core
