#include "eval/ambito.hpp"
#include "eval/containers.hpp"

namespace ricci::core {
namespace {

/// Moves out the values that would die with the closure.
void release_into(Closure& closure, std::vector<Value>& out) {
  for (const AmbitoPtr* scope = &closure.scope; scope->use_count() == 1; scope = &(*scope)->parent()) {
    (*scope)->release_into(out);
  }
  if (closure.defaults) {
    out.emplace_back(std::move(closure.defaults));
  }
}

template <class Pointer>
bool is_sole(const Value& value) {
  return value.is<Pointer>() && value.as<Pointer>().use_count() == 1;
}

}  // namespace

// Every chain of values without a bound on its length passes through closures, so this alone is iterative.
Closure::~Closure() {
  std::vector<Value> dying;
  release_into(*this, dying);
  while (!dying.empty()) {
    const Value value = std::move(dying.back());
    dying.pop_back();
    if (is_sole<ClosurePtr>(value)) {
      release_into(*value.as<ClosurePtr>(), dying);
    } else if (is_sole<TuplePtr>(value) || is_sole<DictPtr>(value)) {
      members_of(value)->release_into(dying);
    }
  }
}

}  // namespace ricci::core
