#pragma once

#include "session/io/table_sample.hpp"

namespace ricci::core {

/// The most frequent number of cells among the rows that have several, or 1.
std::size_t usual_width(const Sample& sample);

/// Finds the delimiter of a table that may hold text, by the rows that it gives an equal number of cells.
Splitting split_mixed_table(std::string_view text, const TableOptions& options, bool blanks_are_likely,
                            const std::stop_token& stop);

}  // namespace ricci::core
