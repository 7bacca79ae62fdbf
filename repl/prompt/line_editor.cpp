#include "repl/prompt/line_editor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <sstream>
#include <utility>

#include "repl/prompt/history.hpp"
#include "repl/prompt/pasting.hpp"
#include "repl/streams.hpp"
#include "repl/terminal.hpp"
#include "ricci/error.hpp"

namespace ricci::repl {
namespace {

constexpr wchar_t control_c = L'\3';
constexpr wchar_t control_d = L'\4';
constexpr wchar_t escape = L'\33';
constexpr wchar_t spare_key = L'\34';
constexpr std::string_view indentation = "  ";

/// In a prompt, it encloses what takes no columns.
constexpr wchar_t invisible = L'\1';

std::string_view prompt_text(bool continues) {
  return continues ? "... " : ">>> ";
}

/// While it is on, the terminal marks the start and end of what is pasted.
void bracket_pastes(bool on) {
  if (has_cursor(Stream::errors)) {
    write_message(on ? "\33[?2004h" : "\33[?2004l");
  }
}

/// Down the columns, as `ls` does.
std::string in_columns(const std::vector<std::string>& words, std::size_t columns) {
  constexpr std::size_t most_rows = 15;
  std::size_t width = 0;
  for (const std::string& word : words) {
    width = std::max(width, columns_of(printable(word)) + 2);
  }
  const std::size_t across = std::max<std::size_t>(1, columns / width);
  const std::size_t shown = std::min(words.size(), across * most_rows);
  const std::size_t rows = (shown + across - 1) / across;
  std::string text;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t index = row; index < shown; index += rows) {
      const std::string word = printable(words[index]);
      text += word + std::string(index + rows < shown ? width - columns_of(word) : 0, ' ');
    }
    text += '\n';
  }
  return shown < words.size() ? text + fmt::format("and {} more\n", words.size() - shown) : text;
}

}  // namespace

template <LineEditor::Action action>
void LineEditor::bind(const wchar_t* keys, const wchar_t* name) {
  // An exception must not pass through libedit's frames.
  const auto run = +[](EditLine* editor, wint_t /*key*/) noexcept -> unsigned char {
    try {
      return (owner(editor).*action)();
    } catch (const std::exception&) {
      return CC_ERROR;
    }
  };
  el_wset(editor_.get(), EL_ADDFN, name, name, run);
  el_wset(editor_.get(), EL_BIND, keys, name, nullptr);
  if (keys[0] == L'^') {  // In vi's command mode too.
    el_wset(editor_.get(), EL_BIND, L"-a", keys, name, nullptr);
  }
}

LineEditor::LineEditor(std::function<Completions(std::string_view)> complete)
    : complete_(std::move(complete)),
      history_(history_winit(), history_wend),
      editor_(el_init("ricci", stdin, stderr, stderr), el_end) {
  if (!history_ || !editor_) {
    throw Error(Error::Kind::file, "cannot set up the terminal");
  }
  HistEventW event{};
  history_w(history_.get(), &event, H_SETSIZE, static_cast<int>(HistoryFile::max_entries));
  history_w(history_.get(), &event, H_SETUNIQUE, 1);

  EditLine* editor = editor_.get();
  el_wset(editor, EL_CLIENTDATA, this);
  el_wset(editor, EL_EDITOR, L"emacs");
  el_wset(editor, EL_HIST, history_w, history_.get());
  el_wset(
      editor, EL_PROMPT_ESC, +[](EditLine* from) { return owner(from).prompt_.data(); }, invisible);
  el_wset(
      editor, EL_GETCFN, +[](EditLine* from, wchar_t* key) noexcept { return owner(from).read_key(*key); });
  el_wset(editor, EL_SETTY, L"-d", L"-isig", nullptr);
  constexpr std::array<std::array<const wchar_t*, 2>, 9> usual_keys{{
      {L"^W", L"ed-delete-prev-word"},
      {L"^U", L"vi-kill-line-prev"},
      {L"\\e[3~", L"ed-delete-next-char"},
      {L"\\e[1~", L"ed-move-to-beg"},
      {L"\\e[4~", L"ed-move-to-end"},
      {L"\\e[1;5C", L"em-next-word"},
      {L"\\e[1;5D", L"ed-prev-word"},
      {L"\\e[1;3C", L"em-next-word"},
      {L"\\e[1;3D", L"ed-prev-word"},
  }};
  for (const auto& [keys, command] : usual_keys) {
    el_wset(editor, EL_BIND, keys, command, nullptr);
  }
  el_source(editor, nullptr);  // The user's .editrc, which may choose vi's keys.
  el_wset(editor, EL_BIND, L"^R", L"em-inc-search-prev", nullptr);
  bind<&LineEditor::complete>(L"^I", L"ricci-complete");
  bind<&LineEditor::run_deferred>(L"^\\", L"ricci-deferred");
  bind<&LineEditor::close_brace>(L"}", L"ricci-close-brace");
  bind<&LineEditor::suspend>(L"^Z", L"ricci-suspend");
}

LineEditor& LineEditor::owner(EditLine* editor) {
  void* data = nullptr;
  el_wget(editor, EL_CLIENTDATA, &data);
  return *static_cast<LineEditor*>(data);
}

LineEditor::Line LineEditor::read(bool continues, std::size_t indent) {
  if (!is_terminal(Stream::errors)) {
    return read_unedited(continues);
  }
  const bool has_colour = display_of(Stream::errors).colour;
  // libedit drops an invisible part that ends a prompt, so the space comes last.
  prompt_ = widened(has_colour ? fmt::format("\1\33[32m\1{:.3}\1\33[0m\1 ", prompt_text(continues))
                               : std::string(prompt_text(continues)));
  is_indented_ = preset_.empty() && keyboard_.typed_ahead().empty();
  if (is_indented_) {
    preset_.assign(indent * indentation.size(), ' ');
  }
  if (!preset_.empty()) {
    el_wpush(editor_.get(), widened(std::exchange(preset_, {})).c_str());
  }
  columns_ = display_of(Stream::errors).columns;
  deferred_ = nullptr;
  el_resize(editor_.get());
  // libedit would show the prompt first, and a Ctrl-D or Ctrl-C just then would be lost.
  el_wset(editor_.get(), EL_PREP_TERM, 1);
  bracket_pastes(true);
  int count = 0;
  const wchar_t* typed = el_wgets(editor_.get(), &count);
  std::fflush(stderr);
  bracket_pastes(false);

  Line line = std::exchange(outcome_, std::nullopt).value_or(Line{});
  if (line.end == Line::End::pasted) {
    echo_paste(line.text, continues);
  } else if (line.end == Line::End::cancelled) {
    write_message("^C\n");
  } else if (line.end == Line::End::end_of_input || typed == nullptr || count <= 0) {
    line.end = Line::End::end_of_input;
  } else {
    line.text = narrowed({typed, static_cast<std::size_t>(count)});
    line.text.erase(line.text.find_last_not_of('\n') + 1);
  }
  return line;
}

void LineEditor::remember(const std::string& entry) {
  HistEventW event{};
  history_w(history_.get(), &event, H_ENTER, widened(entry).c_str());
}

LineEditor::Line LineEditor::read_unedited(bool continues) {
  write_message(prompt_text(continues));
  std::wstring text;
  for (std::optional<wchar_t> key = keyboard_.read(); key != L'\n'; key = keyboard_.read()) {
    if (!key) {
      return {Line::End::end_of_input, narrowed(text)};
    }
    text += *key;
  }
  return {Line::End::entered, narrowed(text)};
}

int LineEditor::read_key(wchar_t& key) {
  try {
    // In a search, libedit asks again after a failure.
    while (!outcome_) {
      const std::optional<wchar_t> next = keyboard_.read();
      if (!next) {
        break;
      }
      follow_resize();
      if (const std::optional<wchar_t> meant = translated(*next)) {
        key = *meant;
        return 1;
      }
    }
  } catch (const Error&) {
    // The terminal has gone, which is the end of input.
  }
  return 0;
}

std::optional<wchar_t> LineEditor::translated(wchar_t key) {
  if (key == control_c) {
    outcome_ = Line{Line::End::cancelled};
    return deferred([this] { el_cursor(editor_.get(), static_cast<int>(whole_line().size())); });
  }
  if (key == control_d && whole_line().find_first_not_of(L' ') == std::wstring_view::npos) {
    outcome_ = Line{Line::End::end_of_input};
    return std::nullopt;
  }
  return key == escape ? translated_sequence() : key;
}

// Binding the mark of a paste in libedit would leave vi's keys without Escape.
std::optional<wchar_t> LineEditor::translated_sequence() {
  constexpr auto bound = std::to_array<std::string_view>(
      {"A", "B", "C", "D", "H", "F", "1~", "3~", "4~", "1;3C", "1;3D", "1;5C", "1;5D"});
  const std::string sequence(keyboard_.sequence_ahead());
  if (sequence.empty()) {
    return escape;
  }
  const std::string name = sequence.substr(1);
  const bool goes_up = name == "A" && before_cursor().find(L'\n') != std::wstring_view::npos;
  const bool goes_down =
      name == "B" && whole_line().find(L'\n', before_cursor().size()) != std::wstring_view::npos;
  if (!goes_up && !goes_down && std::ranges::count(bound, name) != 0) {
    return escape;
  }
  keyboard_.skip(sequence.size());
  if (goes_up || goes_down) {
    return deferred([this, goes_up] { move_by_line(goes_up); });
  }
  if (name == "200~") {
    return deferred([this, text = cleaned_paste(keyboard_.read_through("\33[201~"))] { paste(text); });
  }
  return std::nullopt;
}

wchar_t LineEditor::deferred(std::function<void()> step) {
  deferred_ = std::move(step);
  return spare_key;
}

unsigned char LineEditor::run_deferred() {
  if (deferred_) {
    std::exchange(deferred_, nullptr)();
  }
  return CC_REFRESH;
}

// The terminal has wrapped the line anew.
void LineEditor::follow_resize() {
  if (const std::size_t columns = display_of(Stream::errors).columns;
      std::exchange(columns_, columns) != columns) {
    el_resize(editor_.get());
    const std::size_t row = row_of(before_cursor());
    write_message(row != 0 ? fmt::format("\33[{}A\r\33[J", row) : "\r\33[J");
    el_wset(editor_.get(), EL_REFRESH);
  }
}

std::size_t LineEditor::row_of(std::wstring_view text) const {
  std::istringstream lines(std::string(prompt_text(false)) + narrowed(text) + '\n');
  std::size_t rows = 0;
  for (std::string line; std::getline(lines, line);) {
    rows += columns_of(line) / columns_ + 1;
  }
  return rows - 1;
}

void LineEditor::leave_line() const {
  write_message(std::string(row_of(whole_line()) - row_of(before_cursor()) + 1, '\n'));
}

void LineEditor::move_by_line(bool up) {
  const std::wstring_view text = whole_line();
  const std::size_t cursor = before_cursor().size();
  const auto start_of_line = [&](std::size_t place) { return text.substr(0, place).rfind(L'\n') + 1; };
  const std::size_t column = cursor - start_of_line(cursor);
  const std::size_t start = up ? start_of_line(cursor - column - 1) : text.find(L'\n', cursor) + 1;
  const std::size_t target = std::min({start + column, text.find(L'\n', start), text.size()});
  el_cursor(editor_.get(), static_cast<int>(target) - static_cast<int>(cursor));
}

std::wstring_view LineEditor::whole_line() const {
  const LineInfoW* line = el_wline(editor_.get());
  return {line->buffer, line->lastchar};
}

std::wstring_view LineEditor::before_cursor() const {
  const LineInfoW* line = el_wline(editor_.get());
  return {line->buffer, line->cursor};
}

void LineEditor::insert(std::string_view text) {
  if (!text.empty()) {
    el_winsertstr(editor_.get(), widened(text).c_str());
  }
}

unsigned char LineEditor::complete() {
  const std::string before = narrowed(before_cursor());
  if (before.find_first_not_of(' ', before.rfind('\n') + 1) == std::string::npos) {
    insert(indentation);
    return CC_REFRESH;
  }
  const Completions completions = complete_(before);
  if (completions.words.empty()) {
    insert(keyboard_.typed_ahead().empty() ? "" : " ");  // A tab in a paste that the terminal did not mark.
    return CC_REFRESH;
  }
  if (const std::string common = completions.common_start(); common != completions.typed) {
    el_deletestr(editor_.get(), static_cast<int>(widened(completions.typed).size()));
    insert(common);
    return CC_REFRESH;
  }
  if (completions.words.size() == 1) {
    return CC_NORM;
  }
  leave_line();
  write_message(in_columns(completions.words, columns_));
  return CC_REDISPLAY;
}

void LineEditor::paste(const std::string& text) {
  const std::size_t last_break = text.rfind('\n');
  if (last_break == std::string::npos) {
    return insert(text);
  }
  // libedit shows no more than a screenful, so whole lines pass it by.
  const LineInfoW* line = el_wline(editor_.get());
  outcome_ = Line{Line::End::pasted, narrowed(before_cursor()) + text.substr(0, last_break)};
  preset_ = text.substr(last_break + 1) + narrowed({line->cursor, line->lastchar});
  std::ranges::replace_if(
      preset_, [](char byte) { return byte == '\t' || byte == '\n'; }, ' ');
  el_cursor(editor_.get(), static_cast<int>(line->lastchar - line->cursor));
  el_deletestr(editor_.get(), static_cast<int>(before_cursor().size()));
}

void LineEditor::echo_paste(std::string_view lines, bool continues) {
  const Display display = display_of(Stream::errors);
  std::string text = "\r\33[K";
  for (std::size_t start = 0; start <= lines.size(); continues = true) {
    const std::size_t end = std::min(lines.find('\n', start), lines.size());
    std::string_view line = lines.substr(start, end - start);
    const bool starts_entry = line.starts_with(entry_mark);
    line.remove_prefix(starts_entry ? entry_mark.size() : 0);
    text += styled(prompt_text(continues && !starts_entry), Style::green, display) + printable(line) + '\n';
    start = end + 1;
  }
  write_message(text);
}

unsigned char LineEditor::close_brace() {
  const std::wstring_view before = before_cursor();
  if (before.size() >= indentation.size() && before.find_first_not_of(L' ') == std::wstring_view::npos &&
      is_indented_) {
    el_deletestr(editor_.get(), static_cast<int>(indentation.size()));
  }
  insert("}");
  return CC_REFRESH;
}

unsigned char LineEditor::suspend() {
  bracket_pastes(false);
  el_wset(editor_.get(), EL_PREP_TERM, 0);
  kill(0, SIGTSTP);
  el_wset(editor_.get(), EL_PREP_TERM, 1);
  bracket_pastes(true);
  return CC_REDISPLAY;
}

}  // namespace ricci::repl
