#pragma once

#include <string>
#include <string_view>

// Nothing is buffered, so output and errors keep their order, and a killed run loses nothing that it printed.

namespace ricci::repl {

/// Throws Error if the text cannot be written.
void write_output(std::string_view text);

/// Writes to standard error. A failure is ignored, as there is nowhere to report it.
void write_message(std::string_view text) noexcept;

/// Appends what one read of standard input gives. False at the end of input.
bool read_more_input(std::string& text);

/// Whether that would not wait.
bool input_is_ready();

/// All of standard input. Throws Error past the limit on source size.
std::string read_input();

}  // namespace ricci::repl
