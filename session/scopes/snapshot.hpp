#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>

#include "eval/ambito.hpp"
#include "eval/context.hpp"
#include "eval/copier.hpp"
#include "session/boundary.hpp"

namespace ricci::core {

/// The variables that programs have assigned. An evaluation changes them only while it is their sole holder.
struct Globals {
  explicit Globals(std::shared_ptr<Environment> trunk);
  Globals(const Globals&) = delete;
  Globals& operator=(const Globals&) = delete;
  ~Globals();

  Environment environment;
  AmbitoPtr scope;
  std::timed_mutex copying;  ///< Held while a value is copied out, which may finish its deferred work.
};

/// Waits, as Context's rule has it, for `copying`.
std::unique_lock<std::timed_mutex> lock_for_copying(Context& context, Globals& globals);

/// A session's variables at one time, which any number of evaluations may read. Either part may be null.
struct Snapshot {
  using Bindings = boost::unordered_flat_map<Name, Input>;
  using TensorSource = std::function<NodePtr(const TensorData&)>;

  [[nodiscard]] bool has(Name name) const;
  void list(std::vector<Name>& names) const;

  /// A copy of a variable for the context's evaluation, in which `top` is the session's scope.
  std::optional<Value> fetch(Context& context, Name name, const AmbitoPtr& top, const TensorSource& tensor_of,
                             ClosureCopies& earlier) const;

  /// Only the variables that the syntax may reach, through functions too, with nothing of the host's among
  /// them. The roots themselves reach none of the `hidden` names.
  [[nodiscard]] Snapshot part_reached(Context& context, const std::vector<const SyntaxNode*>& roots,
                                      std::span<const Name> hidden = {}) const;

  std::shared_ptr<Globals> globals;
  std::shared_ptr<Bindings> bindings;  ///< What the host has set. They hide the globals.
};

/// Whether every other holder has let go, and what it did before is seen. `use_count` alone orders nothing.
template <class T>
bool is_sole_holder(const std::shared_ptr<T>& pointer) {
  return pointer.use_count() == 1 && std::shared_ptr<T>(pointer).use_count() == 2;
}

/// An input as the context's evaluation has it.
Value value_of(Context& context, const Input& input, const AmbitoPtr& top,
               const Snapshot::TensorSource& tensor_of);

/// Fails on the first name that the program, or one that it imports, would find in neither these nor the
/// library.
void check_names(const Parsed& parsed, const Snapshot& snapshot, std::vector<Name> inputs,
                 const std::stop_token& stop);

/// A copy that one evaluation may change while others go on reading the original.
std::shared_ptr<Globals> copy_of(Context& context, Globals& original);

/// The syntax of the functions in a value, the prelude's apart. It lives as long as they do.
std::vector<const SyntaxNode*> functions_in(Context& context, const Value& value);

}  // namespace ricci::core
