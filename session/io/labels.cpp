#include "session/io/labels.hpp"

#include <algorithm>

#include "eval/containers.hpp"
#include "session/io/cell_text.hpp"
#include "session/io/text.hpp"

namespace ricci::core {
namespace {

// These keep the tables small and quick when a column of unique names fills them.
constexpr std::size_t most_known = 1 << 16;
constexpr std::size_t most_known_to_a_reader = 1 << 10;

}  // namespace

const Value* Labels::Reader::label_of(const Cell& cell, std::size_t line) {
  // With its quotes, since the same bytes may mean another text without them.
  const std::ptrdiff_t quotes = cell.quoted ? 1 : 0;
  const std::string_view written(cell.text.begin() - quotes, cell.text.end() + quotes);
  if (const auto found = known_.find(written); found != known_.end()) {
    return found->second;
  }
  const Value* label = labels_.find_or_make(written, cell, line);
  if (known_.size() < most_known_to_a_reader) {
    known_.emplace(written, label);
  }
  return label;
}

const Value* Labels::find_or_make(std::string_view written, const Cell& cell, std::size_t line) {
  if (!cell.quoted && written.starts_with('"') && std::ranges::count(written, '"') % 2 != 0) {
    fail(ErrorKind::file, "line {} opens a quote that is not closed: {}", line, quote(written));
  }
  const std::lock_guard lock(mutex_);
  if (const auto found = known_.find(written); found != known_.end()) {
    return found->second;
  }
  charge_.resize(charge_.bytes() + sizeof(Value));
  const Value* label = &strings_.emplace_back(make_string(budget_, text_of_cell(cell, line)));
  if (known_.size() < most_known) {
    known_.emplace(written, label);
  }
  return label;
}

}  // namespace ricci::core
