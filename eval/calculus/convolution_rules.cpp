#include "eval/calculus/rules.hpp"

namespace ricci::core {

NodePtr reapply(const Correlate& /*how*/, Reapplication& /*given*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr push_forward(const Correlate& /*how*/, const Site& /*site*/, Nodes /*tangents*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr pull_back(const Correlate& /*how*/, const Site& /*site*/, std::size_t /*operand*/,
                  const NodePtr& /*cotangent*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr batch(const Correlate& /*how*/, Batching& /*given*/) {
  fail(ErrorKind::type, "no rule yet");
}

}  // namespace ricci::core
