#pragma once

#include <functional>
#include <stop_token>

#include "repl/options.hpp"
#include "repl/report.hpp"
#include "repl/status_line.hpp"
#include "repl/watcher.hpp"
#include "ricci/session.hpp"

namespace ricci::repl {

/// A Session set up as the command line says, and the watch over its work.
class Runner {
 public:
  Runner(const Options& options, Watcher::StuckHandler on_stuck);

  /// Runs `work` under Ctrl-C and the time limit, and reports its failure.
  Status attempt(const std::function<void(const std::stop_token&)>& work);

  /// Binds `args`, then each -i, then each -D.
  void bind_names(const std::stop_token& stop);

  /// Binds the names, runs or checks the program, and saves or prints its last value.
  void run_program(const std::stop_token& stop);

  /// Evaluates under the status line.
  Value evaluate(const Code& code, const std::stop_token& stop);

  /// Replaces the Session by a new one, and binds the names.
  void reset(const std::stop_token& stop);

  void print(std::string_view text) { status_line_.print(text); }

  [[nodiscard]] StatusLine& status_line() { return status_line_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Session& session() { return session_; }

 private:
  Session make_session();
  void check_program(Script script, const std::stop_token& stop);

  const Options& options_;
  Watcher watcher_;  // Before the Session, which may start threads.
  StatusLine status_line_;
  Session session_;
};

}  // namespace ricci::repl
