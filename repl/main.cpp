#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>

#include "repl/options.hpp"
#include "repl/prompt/prompt.hpp"
#include "repl/runner.hpp"
#include "repl/streams.hpp"
#include "repl/terminal.hpp"

namespace ricci::repl {
namespace {

/// Nothing is buffered, so there is no need to wait while values are freed and threads are joined.
[[noreturn]] void leave(Status status) {
  std::quick_exit(static_cast<int>(status));
}

/// Ends a run whose main thread waits on a pipe or terminal. That may be the very stream that reports go to.
[[noreturn]] void abandon(const Error& reason, bool as_json) {
  constexpr std::chrono::milliseconds patience(100);
  const std::future<void> reported = std::async(std::launch::async, [&] { report(reason, as_json); });
  reported.wait_for(patience);
  leave(status_of(reason));
}

[[noreturn]] void run_batch(const Options& options) {
  Runner runner(options, [&](const Error& reason) { abandon(reason, options.json); });
  leave(runner.attempt([&](const std::stop_token& stop) { runner.run_program(stop); }));
}

[[noreturn]] void run_interactive(const Options& options) {
  if (options.output || options.check) {
    throw UsageError("-o and --check need a FILE or -e SOURCE");
  }
  use_utf8();
  Runner runner(options, {});
  const Status status = runner.attempt([&](const std::stop_token& stop) { runner.bind_names(stop); });
  if (status == Status::done) {
    run_prompt(runner);
  }
  leave(status);
}

Status run(int argc, const char* const* argv) {
  Options options;
  try {
    options = parse_options(argc, argv);
    if (options.reply) {
      write_output(*options.reply);
      return Status::done;
    }
    if (options.source || options.script || !is_terminal(Stream::input)) {
      run_batch(options);
    }
    run_interactive(options);
  } catch (const UsageError& error) {
    write_message(fmt::format("ricci: {}\nSee ricci --help.\n", error.what()));
    return Status::usage;
  } catch (const Error& error) {
    // The session could not start. The only value that it checks is the device's name.
    report(error, options.json);
    return error.kind() == Error::Kind::value ? Status::usage : status_of(error);
  } catch (const std::exception& error) {
    write_message(fmt::format("error: {}\n", error.what()));
    return Status::error;
  }
}

}  // namespace
}  // namespace ricci::repl

int main(int argc, char** argv) {
  // OpenBLAS reads this when it is loaded. Kernels call it on one thread, and its own would spin idly.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  std::signal(SIGPIPE, SIG_DFL);  // A closed pipe ends the program quietly, whatever the parent chose.
  std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` is a failed write, which cleans up after itself.
  return static_cast<int>(ricci::repl::run(argc, argv));
}
