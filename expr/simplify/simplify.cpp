#include "expr/simplify.hpp"

namespace ricci::core {

NodePtr simplify(const Workshop& /*workshop*/, const NodePtr& formula, Goal /*goal*/) {
  return formula;
}

}  // namespace ricci::core
