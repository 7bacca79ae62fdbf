#pragma once

#include <functional>
#include <span>
#include <vector>

#include "backends/cpu/thread_pool.hpp"
#include "session/io/number_reader.hpp"
#include "session/io/table_layout.hpp"

namespace ricci::core {

/// A run of whole lines, which one thread reads.
struct TablePart {
  std::size_t index;
  std::string_view text;
  std::int64_t first_row = 0;  ///< Where its rows go: after as many as the parts before could have.
  std::int64_t rows = 0;
};

/// The body of a table, cut into parts by its size alone. Wherever a part might be read otherwise than in one
/// pass from the top, which includes every error, the body is read again as one part.
class TableParts {
 public:
  /// Counts the part's rows, and says whether they mean the same whatever stands above them.
  using Read = std::function<bool(TablePart& part, CellReader& cells, NumberReader& numbers)>;

  TableParts(const TableLayout& table, const TableOptions& options);

  [[nodiscard]] std::size_t count() const { return parts_.size(); }

  /// No fewer than the rows that a reader will start on before it meets one that is too short.
  [[nodiscard]] std::int64_t most_rows() const { return most_rows_; }

  /// Afterwards there may be only one part.
  void read(const Read& read_part);

  // Once they are read.
  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::span<const TablePart> parts() const { return parts_; }
  void for_each(const std::function<void(const TablePart&)>& action);

  /// Fails if the decimal mark stayed in doubt.
  void check_mark() const { numbers_.check_mark(); }

  /// Moves the rows of the parts together, since empty lines and comments leave room between them.
  void close_gaps(std::byte* data, std::size_t row_bytes) const;

 private:
  bool read_apart(const Read& read_part);
  [[nodiscard]] NumberReader new_numbers() const { return {decimal_, body_.delimiter()}; }

  CellReader body_;
  std::optional<char> decimal_;
  NumberReader numbers_;  // Of the last reading as one part.
  cpu::ThreadPool threads_;
  std::vector<TablePart> parts_;
  std::int64_t most_rows_ = 0;
};

}  // namespace ricci::core
