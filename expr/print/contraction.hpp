#pragma once

#include "expr/print/phrases.hpp"

namespace ricci::core::printing {

/// The phrase of a Contract, from those of its operands in their full shapes.
Id contract_phrase(Phrases& phrases, const Contract& how, const Ids& operands, DType dtype);

}  // namespace ricci::core::printing
