#pragma once

#include "algebra/allocator.hpp"
#include "eval/table_options.hpp"
#include "session/io/entry.hpp"
#include "session/io/file.hpp"

namespace ricci::core {

/// Reads a text table as a float64 matrix, or a vector if it has one column.
Array read_matrix(InputFile& file, const TableOptions& options, Allocator& allocator);

/// Reads a text table as columns of int64, float64 or strings. Unless `blanks_are_likely`, words that only
/// blanks separate are one cell.
Entries read_columns(InputFile& file, const TableOptions& options, bool blanks_are_likely,
                     Allocator& allocator);

/// Writes a dense host array of rank 0 to 2, a vector as a column, in the fewest digits that read back the
/// same.
void write_matrix(OutputFile& file, const Array& array, char delimiter);

/// Writes a header and columns of one length, such that `read_columns` gives them back.
void write_columns(OutputFile& file, const Entries& columns, char delimiter);

}  // namespace ricci::core
