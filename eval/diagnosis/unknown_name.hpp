#pragma once

#include "eval/ivars.hpp"
#include "expr/syntax.hpp"

namespace ricci::core {

/// "unknown name 'x'" for a name or method, with the nearest of the `visible` ones, which include `built_in`.
/// A name from NumPy, SymPy, MATLAB or Python gets a hint instead.
[[noreturn]] void refuse_unknown_name(const SyntaxNode& use, const Source& source, IVars& visible,
                                      IVars& built_in);

}  // namespace ricci::core
