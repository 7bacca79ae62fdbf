#include "expr/simplify/scalar.hpp"

namespace ricci::core {

class ScalarSimplifier::Parts {};

ScalarSimplifier::ScalarSimplifier(const Workshop& /*workshop*/, Goal /*goal*/) {}

ScalarSimplifier::~ScalarSimplifier() = default;

NodePtr ScalarSimplifier::operator()(const NodePtr& node) {
  return node;
}

}  // namespace ricci::core
