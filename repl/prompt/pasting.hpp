#pragma once

#include <string>

namespace ricci::repl {

/// A paste with LF for each line end. Of a transcript of the prompt, only what was typed is left.
std::string cleaned_paste(std::string_view pasted);

}  // namespace ricci::repl
