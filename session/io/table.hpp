#pragma once

#include "algebra/allocator.hpp"
#include "eval/table_options.hpp"
#include "session/io/file.hpp"

namespace ricci::core {

/// Reads a text table as a float64 matrix, or a vector if it has one column.
Array read_table(InputFile& file, const TableOptions& options, Allocator& allocator,
                 const std::stop_token& stop);

/// Writes a dense host array of rank 0 to 2, a vector as a column, in the fewest digits that read back the
/// same.
void write_table(OutputFile& file, const Array& array, char delimiter);

}  // namespace ricci::core
