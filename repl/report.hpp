#pragma once

#include <cstdint>

#include "ricci/error.hpp"

namespace ricci::repl {

enum class Status : std::uint8_t { done = 0, error = 1, usage = 2, limit = 3, interrupted = 130 };

Status status_of(const Error& error);

/// Writes the error to standard error or, as a JSON object, to standard output.
void report(const Error& error, bool as_json);

}  // namespace ricci::repl
