#include "expr/spelling.hpp"

#include <algorithm>
#include <array>

namespace ricci::core {
namespace {

constexpr std::size_t max_word_bytes = 64;

// Edits are counted in halves, so that a slip of case weighs less than any other.
constexpr std::size_t edit = 2;

std::size_t replacement_cost(char from, char to) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return from == to ? 0 : lower(from) == lower(to) ? 1 : edit;
}

/// The cost of the insertions, deletions, replacements and swaps of neighbours that turn one into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  using Row = std::array<std::size_t, max_word_bytes + 1>;
  Row earlier{};
  Row previous{};
  for (std::size_t column = 0; column <= to.size(); ++column) {
    previous[column] = column * edit;
  }
  for (std::size_t row = 1; row <= from.size(); ++row) {
    Row current{row * edit};
    for (std::size_t column = 1; column <= to.size(); ++column) {
      current[column] = std::min({previous[column] + edit, current[column - 1] + edit,
                                  previous[column - 1] + replacement_cost(from[row - 1], to[column - 1])});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1]) {
        current[column] = std::min(current[column], earlier[column - 2] + edit);
      }
    }
    earlier = previous;
    previous = current;
  }
  return previous[to.size()];
}

}  // namespace

std::string_view likely_meant(std::string_view word, std::span<const std::string_view> candidates) {
  // A third of the word may be wrong, so in the shortest only the case.
  const std::size_t allowed = word.size() < 3 ? 1 : (word.size() + 1) / 3 * edit;
  std::size_t least = allowed + 1;
  std::string_view best;
  for (const std::string_view candidate : candidates) {
    const std::size_t longer = std::max(word.size(), candidate.size());
    const std::size_t shorter = std::min(word.size(), candidate.size());
    if (longer > max_word_bytes || (longer - shorter) * edit >= least || candidate == word) {
      continue;
    }
    if (const std::size_t distance = edit_distance(word, candidate); distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace ricci::core
