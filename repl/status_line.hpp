#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "ricci/progress.hpp"

namespace ricci::repl {

/// Shows on standard error, if that is a terminal, how long work has run and how far it has come.
class StatusLine {
 public:
  /// The work that it is about, for as long as this lives.
  class Watch {
   public:
    explicit Watch(StatusLine& line);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

   private:
    StatusLine& line_;
  };

  StatusLine();

  /// Null if there is nowhere to show it.
  [[nodiscard]] const Progress* progress() const { return progress_ ? &*progress_ : nullptr; }

  /// Writes to standard output, with the line out of the way.
  void print(std::string_view text);

  /// Ends a line that the program's output has left open on the terminal.
  void end_open_line();

 private:
  using Clock = std::chrono::steady_clock;

  void keep_drawing(const std::stop_token& closing);
  void erase();

  std::optional<Progress> progress_;
  bool output_is_terminal_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Clock::time_point> start_;
  bool is_drawn_ = false;
  bool line_is_open_ = false;  // Drawing would overwrite what is on it.
  std::jthread thread_;
};

/// `12 µs`, `1.25 s`, `3 min 20 s`.
std::string duration_text(std::chrono::duration<double> time);

}  // namespace ricci::repl
