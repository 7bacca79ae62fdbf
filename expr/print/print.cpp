#include "expr/print.hpp"

namespace ricci::core {

std::string formula_text(const Workshop& /*workshop*/, const NodePtr& /*formula*/) {
  return "<formula>";
}

std::string latex_text(const Workshop& /*workshop*/, const NodePtr& /*formula*/) {
  return "<formula>";
}

}  // namespace ricci::core
