#pragma once

#include "expr/print/phrases.hpp"

namespace ricci::core::printing {

/// An operand of a Contract, in its full shape.
struct Factor {
  Id phrase;
  Labels labels;
};

/// The product in matrix notation, if it has one. No factor is a scalar.
std::optional<Id> matrix_notation(Phrases& phrases, std::span<const Factor> factors, const Labels& result);

}  // namespace ricci::core::printing
