#pragma once

#include "eval/strings.hpp"

namespace ricci::core {

// As to_str and to_repr, at the end of text that is being built.

void write_str(StringBuilder& out, const Value& value);
void write_repr(StringBuilder& out, const Value& value);

}  // namespace ricci::core
