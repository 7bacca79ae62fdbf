#include "eval/calculus/rules.hpp"

namespace ricci::core {

NodePtr reapply(const Factorise& /*how*/, Reapplication& /*given*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr reapply(const FactorOf& /*how*/, Reapplication& /*given*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr push_forward(const FactorOf& /*how*/, const Site& /*site*/, Nodes /*tangents*/) {
  fail(ErrorKind::type, "no rule yet");
}

}  // namespace ricci::core
