#pragma once

#include "expr/print/phrases.hpp"

namespace ricci::core::printing {

/// The phrase that has the formula's value and shape, and its dtype unless that is a scalar integer.
Id translate(Phrases& phrases, const NodePtr& formula);

}  // namespace ricci::core::printing
