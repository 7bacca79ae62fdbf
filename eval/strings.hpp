#pragma once

#include <string>
#include <string_view>

#include "eval/pace.hpp"
#include "eval/value.hpp"
#include "ricci/display.hpp"

namespace ricci::core {

/// The bytes of the code point that starts at `offset`.
std::string_view code_point_at(std::string_view text, std::size_t offset);

std::size_t count_code_points(std::string_view text);

/// The code points of `string` at `indices`, which lie within it.
Value pick_code_points(Context& context, const String& string, const Range& indices);

/// Grows a string in place, in amortised O(1) a byte. `more` is no part of it.
void append_to_string(Context& context, String& string, std::string_view more);

/// Text that is charged to the budget before it grows, and keeps the Pace of the work that writes it.
class StringBuilder {
 public:
  explicit StringBuilder(Context& context) : pace_(context), charge_(context.budget(), 0) {}

  [[nodiscard]] Context& context() const { return pace_.context(); }
  [[nodiscard]] std::string_view text() const { return text_; }

  /// The width within which tensors are laid out.
  [[nodiscard]] std::size_t columns() const { return columns_; }

  /// For text that is to be shown. Any other is the same on every terminal.
  void fit_display();

  /// Makes room for `bytes` more.
  void expect(std::size_t bytes);

  void append(std::string_view more);
  void repeat(std::string_view piece, std::size_t times);

  // Each leaves the builder empty.
  std::string take();
  Value finish();

 private:
  Pace pace_;
  std::string text_;
  Charge charge_;
  std::size_t columns_ = Display().columns;
};

}  // namespace ricci::core
