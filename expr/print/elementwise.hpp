#pragma once

#include "expr/print/phrases.hpp"

namespace ricci::core::printing {

/// The phrase of a Map, from those of its operands. It leaves out the casts and broadcasts that the language
/// would put back.
Id map_phrase(Phrases& phrases, const GraphNode& node, Op op, Ids operands);

}  // namespace ricci::core::printing
