#include "eval/text/text.hpp"
#include "expr/spelling.hpp"

namespace ricci::core {

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  const std::string_view meant = likely_meant(word, candidates);
  return meant.empty() ? "" : fmt::format("; did you mean '{}'?", meant);
}

}  // namespace ricci::core
