#pragma once

#include <string>

#include "algebra/error.hpp"

namespace ricci::core {

/// A copy to add to, which is empty if the error has none.
Diagnosis diagnosis_of(const Error& error);

/// Does nothing if the hint is empty, or the error has one.
void add_hint(Error& error, std::string hint);

[[noreturn]] void fail_with_hint(ErrorKind kind, const std::string& message, std::string hint);

/// Gives an error that stands in for `original` its position and diagnosis.
void inherit_origin(Error& error, const Error& original);

}  // namespace ricci::core
