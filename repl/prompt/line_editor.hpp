#pragma once

#include <histedit.h>

#include <functional>
#include <memory>
#include <string>

#include "repl/prompt/completion.hpp"
#include "repl/prompt/keyboard.hpp"

namespace ricci::repl {

/// libedit, with completion, pasting, and Ctrl-C as a key.
class LineEditor {
 public:
  struct Line {
    enum class End : std::uint8_t {
      entered,
      pasted,  ///< It is the whole lines of a paste. What follows them is in the next line.
      cancelled,
      end_of_input,
    };

    End end = End::entered;
    std::string text;  ///< Without a final line break. It has inner ones if it was pasted or recalled.
  };

  /// `complete` is given the text before the cursor.
  explicit LineEditor(std::function<Completions(std::string_view)> complete);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  /// A line that continues an input has another prompt, and starts with `indent` levels unless more is typed
  /// already.
  Line read(bool continues, std::size_t indent);

  /// Adds to what the arrow keys and Ctrl-R reach.
  void remember(const std::string& entry);

  [[nodiscard]] std::string_view typed_ahead() { return keyboard_.typed_ahead(); }

 private:
  using Action = unsigned char (LineEditor::*)();

  template <Action action>
  void bind(const wchar_t* keys, const wchar_t* name);
  static LineEditor& owner(EditLine* editor);

  Line read_unedited(bool continues);
  int read_key(wchar_t& key);

  /// What libedit is to get for a key; nothing for one that it would insert as rubbish.
  std::optional<wchar_t> translated(wchar_t key);
  std::optional<wchar_t> translated_sequence();

  /// Gives a key that makes libedit run the step, so that it then shows the result.
  wchar_t deferred(std::function<void()> step);
  unsigned char run_deferred();

  void follow_resize();
  [[nodiscard]] std::size_t row_of(std::wstring_view text) const;

  /// Puts the terminal's cursor under all the rows of the line.
  void leave_line() const;

  void move_by_line(bool up);
  void paste(const std::string& text);
  unsigned char complete();
  unsigned char close_brace();
  unsigned char suspend();
  void insert(std::string_view text);
  [[nodiscard]] std::wstring_view before_cursor() const;
  [[nodiscard]] std::wstring_view whole_line() const;
  void echo_paste(std::string_view lines, bool continues);

  std::function<Completions(std::string_view)> complete_;
  Keyboard keyboard_;
  std::unique_ptr<HistoryW, decltype(&history_wend)> history_;
  std::unique_ptr<EditLine, decltype(&el_end)> editor_;
  std::function<void()> deferred_;
  std::wstring prompt_;
  std::string preset_;           // Goes into the next line before any key does.
  std::optional<Line> outcome_;  // Of a line that something other than Enter has ended.
  bool is_indented_ = false;     // By the editor, and not by the user.
  std::size_t columns_ = 0;
};

}  // namespace ricci::repl
