#include "session/io/table_parts.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

namespace ricci::core {
namespace {

constexpr std::size_t least_part_bytes = std::size_t{1} << 20;

/// So that what a reader keeps for each column of each part stays small beside the text.
constexpr std::size_t least_part_bytes_per_column = 256;

/// Each row takes a line, and each whole one a byte a cell.
std::int64_t most_rows_in(std::string_view text, std::size_t columns, const std::stop_token& stop) {
  const std::size_t lines = count_line_ends(text, stop) + (text.ends_with('\n') ? 0 : 1);
  return static_cast<std::int64_t>(std::min(lines, text.size() / columns + 1));
}

}  // namespace

TableParts::TableParts(const TableLayout& table, const TableOptions& options)
    : body_(table.body), decimal_(options.decimal), numbers_(new_numbers()), threads_(options.threads) {
  const std::size_t part_bytes = std::max(least_part_bytes, least_part_bytes_per_column * table.columns);
  std::string_view rest = body_.rest();
  do {
    parts_.push_back({parts_.size(), rest.substr(0, std::min(rest.find('\n', part_bytes), rest.size()) + 1)});
    rest.remove_prefix(parts_.back().text.size());
  } while (!rest.empty());
  for_each([&](const TablePart& part) {
    parts_[part.index].rows = most_rows_in(part.text, table.columns, body_.stop());
  });
  for (TablePart& part : parts_) {
    part.first_row = std::exchange(most_rows_, most_rows_ + part.rows);
  }
}

void TableParts::for_each(const std::function<void(const TablePart&)>& action) {
  threads_.for_ranges(
      std::ssize(parts_), least_part_bytes, body_.stop(), [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t index = begin; index < end && !body_.stop().stop_requested(); ++index) {
          action(parts_[index]);
        }
      });
}

void TableParts::read(const Read& read_part) {
  if (parts_.size() > 1 && read_apart(read_part)) {
    return;
  }
  parts_ = {{0, body_.rest()}};
  numbers_ = new_numbers();
  CellReader cells = body_;
  read_part(parts_.front(), cells, numbers_);
}

bool TableParts::read_apart(const Read& read_part) {
  std::atomic<bool> stand_alone = true;
  std::atomic<char> mark = 0;
  for_each([&](const TablePart& part) {
    CellReader cells = body_.over(part.text);
    NumberReader numbers = new_numbers();
    try {
      if (!stand_alone || !read_part(parts_[part.index], cells, numbers) || cells.met_open_quote()) {
        stand_alone = false;
      }
      numbers.check_mark();
    } catch (const Error&) {
      stand_alone = false;
    }
    if (const std::optional<char> own = numbers.settled_mark()) {
      if (const char other = mark.exchange(*own); other != 0 && other != *own) {
        stand_alone = false;
      }
    }
  });
  return stand_alone;
}

std::int64_t TableParts::rows() const {
  std::int64_t rows = 0;
  for (const TablePart& part : parts_) {
    rows += part.rows;
  }
  return rows;
}

void TableParts::close_gaps(std::byte* data, std::size_t row_bytes) const {
  std::int64_t rows = 0;
  for (const TablePart& part : parts_) {
    throw_if_stopped(body_.stop());
    if (part.first_row != rows) {
      std::memmove(data + rows * row_bytes, data + part.first_row * row_bytes, part.rows * row_bytes);
    }
    rows += part.rows;
  }
}

}  // namespace ricci::core
