#include "session/io/number_reader.hpp"

#include "session/io/table_layout.hpp"

namespace ricci::core {
namespace {

char usual_mark(char delimiter) {
  return delimiter == ';' ? ',' : '.';
}

}  // namespace

NumberReader::NumberReader(std::optional<char> decimal, char delimiter)
    : style_{decimal.value_or(usual_mark(delimiter)), decimal.has_value()},
      delimiter_(delimiter),
      delimiter_is_plain_(std::string_view("0123456789+-.eE").find(delimiter) == std::string_view::npos) {
  if (decimal) {
    settle_mark();
  }
}

std::string NumberReader::describe_fault(std::size_t line, std::size_t column) const {
  const std::string_view text = without_blanks(cell_.text);
  std::string fault = describe_text_cell(line, column + 1, text);
  if (is_numeric_cell(text)) {
    fault += fmt::format(
        R"( with "{}" as the decimal mark{})", style_.decimal,
        style_.grouped ? "" : "; name the mark with decimal=, and thousands may then be separated");
  }
  return fault;
}

void NumberReader::check_mark() const {
  if (!mark_is_settled_ && !doubt_.empty()) {
    fail(ErrorKind::file, R"({}; pass decimal="." or decimal=",")", doubt_);
  }
}

CellKind NumberReader::next_of_any_form(CellReader& cells, CellNumber& number) {
  cell_ = cells.next_cell();
  const std::string_view text = without_blanks(cell_.text);
  if (!mark_is_settled_) {
    learn_mark(text, cells.line());
  }
  const CellKind kind = parse_cell(text, style_, number);
  return kind == CellKind::text && !style_.grouped && is_numeric_cell(text) ? CellKind::misstyled : kind;
}

void NumberReader::learn_mark(std::string_view cell, std::size_t line) {
  CellNumber number;
  for (const char mark : {'.', ','}) {
    const bool may_be_mark = doubt_.empty() || mark == style_.decimal;
    if (!may_be_mark || cell.find(mark) == std::string_view::npos ||
        parse_cell(cell, {mark}, number) == CellKind::text) {
      continue;
    }
    style_.decimal = mark;
    if (mark == usual_mark(delimiter_) || !is_grouped_by(cell, mark)) {
      settle_mark();
    } else if (doubt_.empty()) {
      doubt_ =
          fmt::format("{} on line {} may have a decimal mark or a thousands separator", quote(cell), line);
    }
  }
}

void NumberReader::settle_mark() {
  mark_is_settled_ = true;
  sure_mark_ = style_.decimal != delimiter_ ? style_.decimal : no_mark;
}

}  // namespace ricci::core
