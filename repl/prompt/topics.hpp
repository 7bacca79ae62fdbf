#pragma once

#include <span>
#include <string_view>

namespace ricci::repl {

/// A page of `:help`. Its indented lines, in order, are a program.
struct Topic {
  std::string_view name;
  std::string_view text;
};

std::span<const Topic> topics();

}  // namespace ricci::repl
