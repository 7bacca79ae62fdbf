#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "eval/containers.hpp"
#include "session/io/cell_text.hpp"
#include "session/io/number_reader.hpp"
#include "session/io/table.hpp"
#include "session/io/table_delimiter.hpp"
#include "session/io/table_header.hpp"

namespace ricci::core {
namespace {

/// How a pass over the table stores a column.
enum class Form : std::uint8_t { reals, integers, strings };

struct Column {
  [[nodiscard]] bool has(CellKind kind) const { return (kinds & bit(kind)) != 0; }
  [[nodiscard]] bool has_gaps() const { return has(CellKind::empty) || has(CellKind::missing); }
  [[nodiscard]] bool has_numbers() const {
    return (kinds & ~(bit(CellKind::empty) | bit(CellKind::missing))) != 0;
  }
  static constexpr unsigned bit(CellKind kind) { return 1U << static_cast<unsigned>(kind); }

  Form form = Form::reals;
  unsigned kinds = 0;  ///< Those of its cells, unless it is read as strings.
  bool has_bare_gap = false;
  std::byte* elements = nullptr;
  Array array;
  std::vector<Value> strings;
  Charge strings_charge;
  std::string fault;  ///< Of the first misstyled number.
};

/// The form that loses nothing of the cells seen.
Form form_for(const Column& column) {
  if (column.form == Form::strings || column.has(CellKind::text)) {
    return Form::strings;
  }
  if (column.has(CellKind::real) || column.has(CellKind::misstyled)) {
    return Form::reals;
  }
  const bool is_quoted_text = column.has_gaps() && !column.has_bare_gap && !column.has_numbers();
  if (is_quoted_text || column.has(CellKind::code) ||
      (column.has(CellKind::long_integer) && column.has_gaps())) {
    return Form::strings;
  }
  return column.has(CellKind::long_integer) ? Form::integers : Form::reals;
}

/// Gives equal cells one string.
class Labels {
 public:
  explicit Labels(BudgetPtr budget) : budget_(std::move(budget)) {}

  Value of(const Cell& cell, std::size_t line) {
    // With its quotes, since the same bytes may mean another text without them.
    const std::string_view key(cell.text.begin() - (cell.quoted ? 1 : 0),
                               cell.text.end() + (cell.quoted ? 1 : 0));
    if (const auto found = known_.find(key); found != known_.end()) {
      return found->second;
    }
    if (!cell.quoted && key.starts_with('"') && std::ranges::count(key, '"') % 2 != 0) {
      fail(ErrorKind::file, "line {} opens a quote that is not closed: {}", line, quote(key));
    }
    Value label = make_string(budget_, text_of_cell(cell, line));
    if (known_.size() == most_known) {
      known_.clear();
    }
    known_.emplace(key, label);
    return label;
  }

 private:
  /// Keeps the table small and quick when a column of unique names fills it.
  static constexpr std::size_t most_known = 1 << 16;

  BudgetPtr budget_;
  std::unordered_map<std::string_view, Value> known_;
};

/// Reads each column in the form that its first cells suggest, and all again if later cells need another.
class ColumnsReader {
 public:
  ColumnsReader(ColumnLayout table, std::optional<char> decimal, Allocator& allocator)
      : table_(std::move(table)),
        decimal_(decimal),
        allocator_(allocator),
        numbers_(decimal, table_.body.delimiter()),
        labels_(allocator.budget()),
        columns_(table_.columns) {}

  Entries read() && {
    constexpr std::int64_t trial_rows = 4;
    read_rows(trial_rows);
    for (Column& column : columns_) {
      // Codes and gaps may yet prove to stand among reals.
      if (column.has(CellKind::text) || form_for(column) == Form::integers) {
        column.form = form_for(column);
      }
    }
    const std::int64_t most_rows = table_.most_rows();
    do {
      read_rows(most_rows);
    } while (change_forms());
    check_faults();
    Entries entries;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      entries.push_back(finish(std::move(table_.names[index]), columns_[index]));
    }
    return entries;
  }

 private:
  void prepare(Column& column, std::int64_t rows) {
    throw_if_stopped(table_.body.stop());
    column = {.form = column.form};
    if (column.form == Form::strings) {
      column.strings_charge = Charge(allocator_.budget(), rows * sizeof(Value));
      column.strings.reserve(rows);
    } else {
      column.array = allocator_.allocate(column.form == Form::reals ? DType::float64 : DType::int64, {rows});
      column.elements = column.array.data();
    }
  }

  void read_rows(std::int64_t most_rows) {
    for (Column& column : columns_) {
      prepare(column, most_rows);
    }
    numbers_ = NumberReader(decimal_, table_.body.delimiter());
    CellReader cells = table_.body;
    for (rows_ = 0; rows_ < most_rows && cells.next_row(); ++rows_) {
      note_skipped(cells);
      read_row(cells);
    }
    note_skipped(cells);
  }

  void read_row(CellReader& cells) {
    std::size_t index = 0;
    for (Column& column : columns_) {
      if (!cells.has_cell()) {
        table_.fail_on_ragged_row(cells, index);
      }
      if (column.form == Form::strings) {
        column.strings.push_back(labels_.of(cells.next_cell(), cells.line()));
      } else if (column.has(CellKind::text)) {
        cells.next_cell();  // The next pass reads it.
      } else {
        read_number(cells, column, index);
      }
      ++index;
    }
    for (; cells.has_cell(); ++index) {
      if (!cells.next_cell().text.empty()) {
        table_.fail_on_ragged_row(cells, index + 1);
      }
    }
  }

  void read_number(CellReader& cells, Column& column, std::size_t index) {
    CellNumber number;
    const CellKind kind = numbers_.next(cells, number);
    if (kind < CellKind::integer || kind > CellKind::real) {
      note_odd_cell(kind, column, index, cells.line());
    }
    column.kinds |= Column::bit(kind);
    const auto word = column.form == Form::reals ? std::bit_cast<std::int64_t>(number.real) : number.integer;
    std::memcpy(column.elements + rows_ * sizeof word, &word, sizeof word);
  }

  void note_odd_cell(CellKind kind, Column& column, std::size_t index, std::size_t line) const {
    const Cell& cell = numbers_.odd_cell();
    column.has_bare_gap = column.has_bare_gap || !cell.quoted;
    if (kind == CellKind::misstyled && column.fault.empty()) {
      column.fault = numbers_.describe_fault(line, index);
    }
    if (kind == CellKind::text && column.has_numbers() && cell.text == table_.names[index]) {
      fail(ErrorKind::file, "line {} repeats the header, as in tables that were joined; remove it", line);
    }
  }

  /// Remembers the first comment that looks like a row, as `#ff0000,red` does.
  void note_skipped(const CellReader& cells) {
    for (std::string_view text = cells.skipped(); !text.empty() && doubtful_comment_ == 0;) {
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      if (line.size() > 1 && line[0] == '#' && line[1] != '#' && line[1] != ' ' &&
          std::ranges::count(line, cells.delimiter()) + 1 == std::ssize(columns_)) {
        doubtful_comment_ = cells.line() - count_line_ends(text, cells.stop());
      }
      throw_if_stopped(cells.stop());
      text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
  }

  bool change_forms() {
    bool changed = false;
    for (Column& column : columns_) {
      const Form form = form_for(column);
      changed = std::exchange(column.form, form) != form || changed;
    }
    return changed;
  }

  void check_faults() const {
    numbers_.check_mark();
    for (const Column& column : columns_) {
      if (!column.fault.empty()) {
        fail(ErrorKind::file, "{}", column.fault);
      }
    }
    if (doubtful_comment_ != 0 && (columns_.front().form == Form::strings || rows_ == 0)) {
      fail(ErrorKind::file,
           "line {} may be a comment or a row; put a space after its #, or quotes around its first cell",
           doubtful_comment_);
    }
  }

  Entry finish(std::string name, Column& column) const {
    throw_if_stopped(table_.body.stop());
    if (column.form == Form::strings) {
      column.strings_charge = {};
      return {std::move(name), {}, std::make_shared<Tuple>(allocator_.budget(), std::move(column.strings))};
    }
    if (column.kinds == Column::bit(CellKind::integer)) {
      for (std::int64_t row = 0; row < rows_; ++row) {
        throw_if_stopped(table_.body.stop());
        std::byte* element = column.elements + row * sizeof(double);
        double real = 0;
        std::memcpy(&real, element, sizeof real);
        const auto integer = static_cast<std::int64_t>(real);
        std::memcpy(element, &integer, sizeof integer);
      }
      column.array.dtype = DType::int64;
    }
    return {std::move(name), column.array.with_layout(Layout::dense({rows_}))};
  }

  ColumnLayout table_;
  std::optional<char> decimal_;
  Allocator& allocator_;
  NumberReader numbers_;
  Labels labels_;
  std::vector<Column> columns_;
  std::int64_t rows_ = 0;
  std::size_t doubtful_comment_ = 0;  // Its line, or 0.
};

}  // namespace

Entries read_columns(InputFile& file, const TableOptions& options, bool blanks_are_likely,
                     Allocator& allocator) {
  const PaddedText input = file.read_rest(allocator);
  const Splitting splitting = split_mixed_table(input.text, options, blanks_are_likely, file.stop());
  Charge columns_charge(allocator.budget(), 0);
  ColumnLayout table = find_column_layout(splitting, options, columns_charge);
  return ColumnsReader(std::move(table), options.decimal, allocator).read();
}

}  // namespace ricci::core
