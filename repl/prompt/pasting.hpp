#pragma once

#include <string>
#include <vector>

namespace ricci::repl {

/// At the start of a line, it begins another entry of the same input.
inline constexpr std::string_view entry_mark = ">>> ";

/// A paste with LF for each line end. Of a transcript of the prompt, only what was typed is left, with its
/// marks.
std::string cleaned_paste(std::string_view pasted);

/// The parts of an input that run one after the other: commands, the source between them, and a transcript's
/// entries. None is blank.
std::vector<std::string> entries_of(const std::string& input);

}  // namespace ricci::repl
