#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "session/io/cell_reader.hpp"

namespace ricci::core {

/// What one row holds. Empty cells count in `cells` alone.
struct RowSummary {
  std::size_t line = 0;
  std::size_t cells = 0;
  std::size_t numbers = 0;
  std::size_t texts = 0;
  std::size_t near_numbers = 0;  ///< Texts such as `1.5x` and `(2)`.
  std::size_t fractions = 0;     ///< Bare digits after bare digits, which a decimal comma could have joined.
  bool has_point = false;
  bool starts_like_number = false;
  bool ends_empty = false;
  bool counts_columns = true;  ///< Whether it is `,0,1,…`, the header that pandas gives unnamed columns.
  std::string_view first_text;
  std::size_t first_text_column = 0;  ///< Counted from 1.
};

using Sample = std::vector<RowSummary>;

/// The first rows that `reader` gives: enough to judge a table by, at a bounded cost.
Sample sample_rows(CellReader reader);

}  // namespace ricci::core
