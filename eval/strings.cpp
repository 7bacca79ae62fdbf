#include "eval/strings.hpp"

#include <algorithm>
#include <utility>

#include "eval/containers.hpp"
#include "eval/environment.hpp"

namespace ricci::core {
namespace {

constexpr std::size_t string_overhead = sizeof(String) + 48;

/// Code points between marks: the most that an index has to walk.
constexpr std::size_t mark_spacing = 256;

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char byte : text) {
    bits |= static_cast<unsigned char>(byte);
  }
  return bits < 0x80;
}

/// Brings the length and marks up to date with the text from `offset` on.
void measure_from(String& string, std::size_t offset) {
  const std::string_view text = string.text;
  if (string.marks.empty() && is_ascii(text.substr(offset))) {
    string.length = static_cast<std::int64_t>(text.size());
    return;
  }
  std::size_t at = 0;
  if (!string.marks.empty()) {
    at = string.marks.back();
    string.marks.pop_back();
  }
  std::size_t count = string.marks.size() * mark_spacing;
  for (; at < text.size(); at += code_point_at(text, at).size(), ++count) {
    if (count % mark_spacing == 0) {
      string.marks.push_back(at);
    }
  }
  string.length = static_cast<std::int64_t>(count);
}

/// Where the code point at `index` starts.
std::size_t offset_of(const String& string, std::size_t index) {
  if (string.marks.empty()) {
    return index;
  }
  std::size_t offset = string.marks[index / mark_spacing];
  for (std::size_t left = index % mark_spacing; left > 0; --left) {
    offset += code_point_at(string.text, offset).size();
  }
  return offset;
}

void reserve_charged(std::string& text, Charge& charge, std::size_t more) {
  if (more > text.capacity() - text.size()) {
    const std::size_t capacity = std::max(text.size() + more, 2 * text.capacity());
    charge.resize(string_overhead + capacity);
    text.reserve(capacity);
  }
}

}  // namespace

std::string_view code_point_at(std::string_view text, std::size_t offset) {
  std::size_t end = offset + 1;
  while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) {
    ++end;
  }
  return text.substr(offset, end - offset);
}

std::size_t count_code_points(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t offset = 0; offset < text.size(); offset += code_point_at(text, offset).size()) {
    ++count;
  }
  return count;
}

Value make_string(const BudgetPtr& budget, std::string text) {
  auto string = std::make_shared<String>();
  string->charge = Charge(budget, string_overhead + text.capacity());
  string->text = std::move(text);
  measure_from(*string, 0);
  return string;
}

Value pick_code_points(Context& context, const String& string, const Range& indices) {
  StringBuilder picked(context);
  const auto append_run = [&](std::int64_t first, std::int64_t last) {
    const std::size_t begin = offset_of(string, first);
    const std::size_t final = offset_of(string, last);
    const std::size_t bytes = final - begin + code_point_at(string.text, final).size();
    picked.append(std::string_view(string.text).substr(begin, bytes));
  };
  if (indices.step == 1 && indices.size > 0) {
    append_run(indices.start, indices.at(indices.size - 1));
  } else {
    for (std::int64_t index = 0; index < indices.size; ++index) {
      picked.append(code_point_at(string.text, offset_of(string, indices.at(index))));
    }
  }
  return picked.finish();
}

void append_to_string(Context& context, String& string, std::string_view more) {
  const std::size_t old_size = string.text.size();
  const bool moves = more.size() > string.text.capacity() - old_size;
  Pace(context).step_over_bytes(more.size() + (moves ? old_size : 0));
  reserve_charged(string.text, string.charge, more.size());
  string.text += more;
  measure_from(string, old_size);
}

void StringBuilder::fit_display() {
  columns_ = context().environment().host().display().columns;
}

void StringBuilder::expect(std::size_t bytes) {
  pace_.step_over_bytes(bytes);
  reserve_charged(text_, charge_, bytes);
}

void StringBuilder::append(std::string_view more) {
  expect(more.size());
  text_ += more;
}

void StringBuilder::repeat(std::string_view piece, std::size_t times) {
  constexpr std::size_t block_bytes = std::size_t{1} << 20U;
  const std::size_t total = saturated_product(times, piece.size());
  if (total == 0) {
    return;
  }
  expect(total);
  const std::size_t start = text_.size();
  text_ += piece;
  // Copies what is already written, in whole pieces, doubling up to a block between polls.
  for (std::size_t run = piece.size(); text_.size() < start + total;) {
    pace_.step_over_bytes(run);
    text_.append(text_, start, std::min(run, start + total - text_.size()));
    run *= run < block_bytes ? 2 : 1;
  }
}

std::string StringBuilder::take() {
  charge_.resize(0);
  return std::exchange(text_, {});
}

Value StringBuilder::finish() {
  return make_string(context().budget(), take());
}

}  // namespace ricci::core
