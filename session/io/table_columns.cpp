#include <bit>
#include <utility>

#include "eval/containers.hpp"
#include "session/io/table.hpp"
#include "session/io/table_delimiter.hpp"
#include "session/io/table_parts.hpp"
#include "session/io/table_rows.hpp"

namespace ricci::core {
namespace {

using table::Column;
using table::Form;
using table::Kinds;
using table::Pass;
using table::read_rows;
using table::Word;

/// Reads each column in the form that its first cells suggest, and all again if later cells need another.
class ColumnsReader {
 public:
  ColumnsReader(const ColumnLayout& table, const TableOptions& options, Allocator& allocator)
      : table_(table),
        stop_(table.body.stop()),
        budget_(allocator.budget()),
        parts_(table, options),
        labels_(budget_) {
    for (std::size_t index = 0; index < table.columns; ++index) {
      throw_if_stopped(stop_);
      arrays_.push_back(allocator.allocate(DType::int64, {parts_.most_rows()}));
      columns_.push_back({.words = arrays_.back().elements<Word>()});
    }
    guess_forms(options);
  }

  Entries read() && {
    Pass whole = read_all();
    while (change_forms(whole)) {
      whole = read_all();
    }
    check(whole);
    parts_.for_each([&](const TablePart& part) { make_integers(whole, part); });
    Entries entries;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      entries.push_back(finish(index, whole.columns[index]));
    }
    return entries;
  }

 private:
  void guess_forms(const TableOptions& options) {
    constexpr std::int64_t trial_rows = 4;
    Pass trial{columns_};
    CellReader cells = table_.body;
    NumberReader numbers(options.decimal, cells.delimiter());
    read_rows(table_, cells, numbers, labels_, trial, 0, trial_rows);
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      // Codes and gaps may yet prove to stand among reals.
      if (const Kinds kinds = trial.columns[index].kinds;
          kinds.has(CellKind::text) || kinds.form() == Form::integers) {
        columns_[index].form = kinds.form();
      }
    }
  }

  Pass read_all() {
    std::vector<Pass> passes(parts_.count());
    parts_.read([&](TablePart& part, CellReader& cells, NumberReader& numbers) {
      Pass pass{columns_};
      part.rows = read_rows(table_, cells, numbers, labels_, pass, part.first_row, parts_.most_rows() + 1);
      const bool names_no_line = pass.fault.empty() && pass.doubtful_comment == 0;
      passes[part.index] = std::move(pass);
      return names_no_line;
    });
    Pass whole = std::move(passes.front());
    for (const TablePart& part : parts_.parts().subspan(1)) {
      for (std::size_t index = 0; index < columns_.size(); ++index) {
        whole.columns[index].kinds.add(passes[part.index].columns[index].kinds);
      }
    }
    return whole;
  }

  bool change_forms(const Pass& whole) {
    bool changed = false;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (Form& form = columns_[index].form; form != Form::strings) {
        const Form needed = whole.columns[index].kinds.form();
        changed = std::exchange(form, needed) != needed || changed;
      }
    }
    return changed;
  }

  void check(const Pass& whole) const {
    parts_.check_mark();
    if (!whole.fault.empty()) {
      fail(ErrorKind::file, "{}", whole.fault);
    }
    if (whole.doubtful_comment != 0 && (columns_.front().form == Form::strings || parts_.rows() == 0)) {
      fail(ErrorKind::file,
           "line {} may be a comment or a row; put a space after its #, or quotes around its first cell",
           whole.doubtful_comment);
    }
  }

  void make_integers(const Pass& whole, const TablePart& part) const {
    for (const Column& column : whole.columns) {
      if (column.kinds.has_only(CellKind::integer)) {
        for (Word& word : std::span(column.words + part.first_row, part.rows)) {
          throw_if_stopped(stop_);
          word = static_cast<std::int64_t>(std::bit_cast<double>(word));
        }
      }
    }
  }

  Entry finish(std::size_t index, const Column& column) {
    Array array = std::move(arrays_[index]);
    parts_.close_gaps(array.data(), sizeof(Word));
    array.layout = Layout::dense({parts_.rows()});
    if (column.form == Form::strings) {
      return {table_.names[index], {}, tuple_of({column.words, static_cast<std::size_t>(array.size())})};
    }
    if (column.form == Form::reals && !column.kinds.has_only(CellKind::integer)) {
      array.dtype = DType::float64;
    }
    return {table_.names[index], std::move(array)};
  }

  [[nodiscard]] TuplePtr tuple_of(std::span<const Word> words) const {
    static_cast<void>(
        Charge(budget_, words.size() * sizeof(Value)));  // The tuple charges only once it is made.
    std::vector<Value> strings;
    strings.reserve(words.size());
    for (const Word word : words) {
      throw_if_stopped(stop_);
      strings.push_back(*std::bit_cast<const Value*>(word));
    }
    return std::make_shared<Tuple>(budget_, std::move(strings));
  }

  const ColumnLayout& table_;
  std::stop_token stop_;
  BudgetPtr budget_;
  TableParts parts_;
  Labels labels_;
  std::vector<Array> arrays_;
  std::vector<Column> columns_;  // As each pass starts with them.
};

}  // namespace

Entries read_columns(InputFile& file, const TableOptions& options, bool blanks_are_likely,
                     Allocator& allocator) {
  const PaddedText input = file.read_rest(allocator);
  const Splitting splitting = split_mixed_table(input.text, options, blanks_are_likely, file.stop());
  Charge columns_charge(allocator.budget(), 0);
  const ColumnLayout table = find_column_layout(splitting, options, columns_charge);
  return ColumnsReader(table, options, allocator).read();
}

}  // namespace ricci::core
