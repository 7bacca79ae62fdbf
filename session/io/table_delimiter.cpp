#include "session/io/table_delimiter.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace ricci::core {
namespace {

/// ASCII's unit separator, which leaves the lines of any ordinary table whole.
constexpr char no_delimiter = '\x1f';

/// How well one delimiter splits the sample.
struct Merit {
  explicit Merit(const Sample& sample) : width(usual_width(sample)), rows(sample.size()) {
    for (const RowSummary& row : sample) {
      const bool fits = row.cells == width;
      fitting += fits ? 1 : 0;
      numbers += fits ? row.numbers : 0;
      number_rows += is_all_numbers(row) ? 1 : 0;
      with_stray_quotes += row.has_stray_quote ? 1 : 0;
      has_names = has_names || (fits && row.numbers == 0);
    }
    if (!sample.empty()) {
      splits_first_row = sample.front().cells > 1;
      starts_with_quote = sample.front().first_cell.quoted;
    }
  }

  std::size_t width;
  std::size_t rows;
  std::size_t fitting = 0;
  std::size_t numbers = 0;
  std::size_t number_rows = 0;
  std::size_t with_stray_quotes = 0;
  bool has_names = false;
  bool splits_first_row = false;
  bool starts_with_quote = false;
};

/// Whether a tab, semicolon or comma is more than something that a few cells of one column hold.
bool delimits(const Merit& merit) {
  return merit.width > 1 && (2 * merit.fitting >= merit.rows || merit.splits_first_row || merit.numbers > 0);
}

bool beats(const Merit& merit, const Merit& other) {
  if (merit.with_stray_quotes != other.with_stray_quotes) {
    return merit.with_stray_quotes < other.with_stray_quotes;
  }
  return merit.fitting > other.fitting;
}

/// Text holds blanks of its own, so they delimit only where more speaks for them than for `other`.
bool blanks_win(const Merit& blanks, const Merit& other, bool likely) {
  if (blanks.width == 1 || blanks.with_stray_quotes > other.with_stray_quotes) {
    return false;
  }
  if (blanks.with_stray_quotes == 0 && other.with_stray_quotes > 0 && blanks.fitting + 1 >= blanks.rows) {
    return true;
  }
  const bool finds_numbers = blanks.numbers > other.numbers;
  if (other.width > 1) {
    return finds_numbers &&
           std::pair(blanks.fitting, blanks.number_rows) > std::pair(other.fitting, other.number_rows);
  }
  const bool has_top = blanks.has_names || blanks.splits_first_row || blanks.starts_with_quote;
  return blanks.number_rows > 0 || (has_top && 2 * blanks.fitting > blanks.rows && (finds_numbers || likely));
}

}  // namespace

std::size_t usual_width(const Sample& sample) {
  std::map<std::size_t, std::size_t, std::greater<>> counts{{1, 0}};  // The wider wins a tie.
  for (const RowSummary& row : sample) {
    counts[row.cells] += row.cells > 1 ? 1 : 0;
  }
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

Splitting split_mixed_table(std::string_view text, const TableOptions& options, bool blanks_are_likely,
                            const std::stop_token& stop) {
  const auto split = [&](char delimiter) {
    return split_table(text, delimiter, TableContent::mixed, options, stop);
  };
  if (options.delimiter) {
    return split(*options.delimiter);
  }
  Splitting best = split(no_delimiter);
  for (const char delimiter : candidate_delimiters(text, options)) {
    Splitting candidate = split(delimiter);
    const Merit merit(candidate.sample);
    const Merit other(best.sample);
    if (delimiter == ' ' ? blanks_win(merit, other, blanks_are_likely)
                         : delimits(merit) && (other.width == 1 || beats(merit, other))) {
      best = std::move(candidate);
    }
  }
  return best;
}

}  // namespace ricci::core
