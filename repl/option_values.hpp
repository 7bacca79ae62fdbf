#pragma once

#include <string_view>

#include "repl/options.hpp"

// Each throws UsageError, saying what the option takes.

namespace ricci::repl {

unsigned parse_threads(std::string_view text);
Jit parse_jit(std::string_view text);
Seconds parse_timeout(std::string_view text);

/// `4096`, `512M`, `2g`, `1.5GiB`: all units are powers of 1024.
std::size_t parse_memory_size(std::string_view text);

/// `meaning` is what the option calls the part after `=`.
Binding parse_binding(std::string_view option, std::string_view meaning, std::string_view text);

/// `NAME=FILE`, or a file of named tensors alone.
Binding parse_input(std::string_view text);

}  // namespace ricci::repl
