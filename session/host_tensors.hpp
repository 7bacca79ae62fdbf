#pragma once

#include <vector>

#include "eval/ambito.hpp"
#include "eval/context.hpp"
#include "session/borrowed_storage.hpp"

namespace ricci::core {

/// The variables that are set to the host's own tensors. Each is read afresh by every evaluation, without a
/// copy, until a program gives the variable another value.
class HostTensors {
 public:
  void set(Name name, Array array);
  void forget(Name name);

  /// Gives each variable its tensor, for one evaluation.
  void lend(Context& context, Ambito& globals);

  /// Takes the tensors back. Whatever else still depends on one gets a copy of it.
  void reclaim(Ambito& globals, const BudgetPtr& budget);

 private:
  struct Binding {
    Name name;
    Array array;
    std::shared_ptr<BorrowedStorage> storage;  // While it is lent.
    NodePtr node;
  };

  std::vector<Binding> bindings_;
};

}  // namespace ricci::core
