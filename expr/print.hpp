#pragma once

#include "expr/formula.hpp"

namespace ricci::core {

/// Source text with the formula's meaning, of a length that is linear in its graph.
std::string formula_text(const Workshop& workshop, const NodePtr& formula);

std::string latex_text(const Workshop& workshop, const NodePtr& formula);

}  // namespace ricci::core
