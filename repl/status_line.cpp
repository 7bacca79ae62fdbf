#include "repl/status_line.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "repl/streams.hpp"
#include "repl/terminal.hpp"

namespace ricci::repl {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr auto patience = 1s;
constexpr auto frame_time = 100ms;
constexpr std::string_view erase_line = "\r\33[K";

std::string coarse_text(Seconds time) {
  return time < 1min ? fmt::format("{:.1f} s", time.count()) : duration_text(time);
}

/// Work that comes and goes within a few frames would only flicker.
bool is_lasting(const std::optional<Progress::Reading>& reading) {
  return reading && Clock::now() - reading->start > 5 * frame_time;
}

std::string bar_text(const Progress::Reading& reading, bool shows_counts) {
  constexpr int cells = 20;
  const double fraction =
      std::min(1.0, static_cast<double>(reading.done) / static_cast<double>(reading.total));
  std::string text = "  ";
  for (int cell = 0; cell < cells; ++cell) {
    text += cell < static_cast<int>(fraction * cells) ? "█" : "░";
  }
  text += fmt::format(" {:2}%", static_cast<int>(100 * fraction));
  if (shows_counts) {
    text += fmt::format("  {} of {}", reading.done, reading.total);
  }
  if (reading.done > 0) {
    text += fmt::format("  {} left", coarse_text((Clock::now() - reading.start) * (1 / fraction - 1)));
  }
  return text;
}

std::string status_text(Seconds elapsed, const Progress& progress) {
  std::string text = coarse_text(elapsed);
  if (const auto loop = progress.loop(); is_lasting(loop)) {
    text += bar_text(*loop, true);
  } else if (const auto kernel = progress.kernel(); is_lasting(kernel)) {
    text += bar_text(*kernel, false);
  }
  // A line that wrapped could not be erased.
  const Display display = display_of(Stream::errors);
  return styled(narrowed(widened(text).substr(0, display.columns - 1)), Style::faint, display);
}

/// A job in the background would scribble over the shell.
bool is_in_foreground() {
  return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

}  // namespace

StatusLine::StatusLine() : output_is_terminal_(is_terminal(Stream::output)) {
  if (has_cursor(Stream::errors)) {
    progress_.emplace();
  }
}

StatusLine::Watch::Watch(StatusLine& line) : line_(line) {
  const std::lock_guard lock(line.mutex_);
  line.start_ = Clock::now();
  if (line.progress_ && !line.thread_.joinable()) {
    line.thread_ = std::jthread([&line](const std::stop_token& closing) { line.keep_drawing(closing); });
  }
  line.changed_.notify_one();
}

StatusLine::Watch::~Watch() {
  const std::lock_guard lock(line_.mutex_);
  line_.start_.reset();
  line_.erase();
}

void StatusLine::print(std::string_view text) {
  const std::lock_guard lock(mutex_);
  // What reads a pipe may well write to the same terminal.
  erase();
  if (output_is_terminal_ && !text.empty()) {
    line_is_open_ = !text.ends_with('\n');
  }
  write_output(text);
}

void StatusLine::end_open_line() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(line_is_open_, false)) {
    write_output("\n");
  }
}

void StatusLine::erase() {
  if (std::exchange(is_drawn_, false)) {
    write_message(erase_line);
  }
}

void StatusLine::keep_drawing(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, closing, [&] { return start_.has_value(); }) && !closing.stop_requested()) {
    if (const Seconds elapsed = Clock::now() - *start_;
        elapsed >= patience && !line_is_open_ && is_in_foreground()) {
      write_message(std::string(erase_line) + status_text(elapsed, *progress_));
      is_drawn_ = true;
    }
    changed_.wait_for(lock, closing, frame_time, [] { return false; });
  }
}

std::string duration_text(Seconds time) {
  constexpr double rounds_up = 0.9995;
  if (time < 1ms * rounds_up) {
    return fmt::format("{:.3g} µs", time / 1us);
  }
  if (time < 1s * rounds_up) {
    return fmt::format("{:.3g} ms", time / 1ms);
  }
  if (time < 1min) {
    return fmt::format("{:.3g} s", time.count());
  }
  const bool in_hours = time >= 1h;
  const double parts = std::floor(in_hours ? time / 1min : time.count());
  return fmt::format("{:.0f} {} {:.0f} {}", std::floor(parts / 60), in_hours ? "h" : "min",
                     std::fmod(parts, 60), in_hours ? "min" : "s");
}

}  // namespace ricci::repl
