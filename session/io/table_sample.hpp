#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "eval/table_options.hpp"
#include "session/io/cell_number.hpp"
#include "session/io/cell_reader.hpp"

namespace ricci::core {

/// What one row holds. Empty cells count in `cells` alone.
struct RowSummary {
  std::size_t line = 0;
  std::size_t cells = 0;
  std::size_t used = 0;     ///< The cells up to the last that is not empty.
  std::size_t numbers = 0;  ///< Missing ones too.
  std::size_t texts = 0;
  std::size_t near_numbers = 0;  ///< Texts such as `1.5x` and `(2)`.
  std::size_t fractions = 0;     ///< Bare digits after bare digits, which a decimal comma could have joined.
  bool has_point = false;
  bool starts_like_number = false;
  bool has_stray_quote = false;  ///< A sign that this is not the table's delimiter.
  bool counts_columns = true;    ///< Whether it is `,0,1,…`, the header that pandas gives unnamed columns.
  std::vector<CellKind> kinds;
  std::string_view skipped_above;
  Cell first_cell;
  std::string_view first_text;
  std::size_t first_text_column = 0;  ///< Counted from 1.
};

using Sample = std::vector<RowSummary>;

/// Whether the row holds several numbers and no text.
inline bool is_all_numbers(const RowSummary& row) {
  return row.numbers > 1 && row.texts == 0;
}

/// A table as one delimiter splits it.
struct Splitting {
  CellReader reader;  ///< At the start of the sample.
  Sample sample;      ///< The first rows: enough to judge a table by, at a bounded cost.
};

/// Checks the options and the encoding, passes over `skip_rows`, and samples what follows.
Splitting split_table(std::string_view text, char delimiter, TableContent content,
                      const TableOptions& options, const std::stop_token& stop);

/// The delimiters worth trying, the one that wins a tie first.
std::string candidate_delimiters(std::string_view text, const TableOptions& options);

}  // namespace ricci::core
