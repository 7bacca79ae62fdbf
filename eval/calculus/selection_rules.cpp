#include "eval/calculus/rules.hpp"

namespace ricci::core {

NodePtr reapply(const Gather& /*how*/, Reapplication& /*given*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr reapply(const Scatter& /*how*/, Reapplication& /*given*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr push_forward(const Gather& /*how*/, const Site& /*site*/, Nodes /*tangents*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr push_forward(const Scatter& /*how*/, const Site& /*site*/, Nodes /*tangents*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr push_forward(const Sort& /*how*/, const Site& /*site*/, Nodes /*tangents*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr pull_back(const Gather& /*how*/, const Site& /*site*/, std::size_t /*operand*/,
                  const NodePtr& /*cotangent*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr pull_back(const Scatter& /*how*/, const Site& /*site*/, std::size_t /*operand*/,
                  const NodePtr& /*cotangent*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr batch(const Gather& /*how*/, Batching& /*given*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr batch(const Scatter& /*how*/, Batching& /*given*/) {
  fail(ErrorKind::type, "no rule yet");
}

}  // namespace ricci::core
