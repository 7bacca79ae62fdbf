#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

// Nothing is buffered, so output and errors keep their order, and a killed run loses nothing that it printed.

namespace ricci::repl {

/// Throws Error if the text cannot be written.
void write_output(std::string_view text);

/// Writes to standard error. A failure is ignored, as there is nowhere to report it.
void write_message(std::string_view text) noexcept;

[[nodiscard]] bool input_is_terminal();

/// All of standard input. Throws Error past the limit on source size.
std::string read_input();

/// The next line from the terminal, with its newline; nothing at the end of input. Throws Cancelled on a
/// stop.
std::optional<std::string> read_line(const std::stop_token& stop);

}  // namespace ricci::repl
