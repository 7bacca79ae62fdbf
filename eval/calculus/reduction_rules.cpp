#include "eval/calculus/rules.hpp"

namespace ricci::core {

NodePtr push_forward(const Reduce& /*how*/, const Site& /*site*/, Nodes /*tangents*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr push_forward(const Scan& /*how*/, const Site& /*site*/, Nodes /*tangents*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr pull_back(const Reduce& /*how*/, const Site& /*site*/, std::size_t /*operand*/,
                  const NodePtr& /*cotangent*/) {
  fail(ErrorKind::type, "no rule yet");
}

NodePtr pull_back(const Scan& /*how*/, const Site& /*site*/, std::size_t /*operand*/,
                  const NodePtr& /*cotangent*/) {
  fail(ErrorKind::type, "no rule yet");
}

}  // namespace ricci::core
