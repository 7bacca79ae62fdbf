#include "repl/prompt.hpp"

#include <fmt/core.h>

#include "repl/streams.hpp"

namespace ricci::repl {
namespace {

constexpr const char* input_name = "<input>";

/// An imported file that ends too soon is not mended by typing more.
bool needs_more_lines(const Error& error) {
  return error.kind() == Error::Kind::incomplete &&
         (error.position() == nullptr || error.position()->file == input_name);
}

class Prompt {
 public:
  explicit Prompt(Runner& runner) : runner_(runner) {}

  void run() {
    write_message(fmt::format("Ricci {}. Ctrl-D leaves.\n", version()));
    while (read_more()) {
      runner_.attempt([&](const std::stop_token& stop) { evaluate(stop); });
    }
    write_message("\n");
    if (unfinished_) {
      report(*unfinished_, runner_.options().json);
    }
  }

 private:
  /// Adds a line to the unfinished text, or starts a new one. Returns false at the end of input.
  bool read_more() {
    while (true) {
      const std::stop_token stop = runner_.watcher().begin(std::nullopt);
      write_message(unfinished_ ? "... " : ">>> ");
      try {
        const std::optional<std::string> line = read_line(stop);
        if (line) {
          text_ = unfinished_ ? text_ + *line : *line;
        }
        return line.has_value();
      } catch (const Cancelled&) {
        unfinished_.reset();
        write_message("\n");
      }
    }
  }

  void evaluate(const std::stop_token& stop) {
    unfinished_.reset();
    try {
      const Value value = runner_.session().eval(Script{input_name, text_}, stop);
      if (!value.is_none()) {
        write_output((runner_.options().json ? value.json(stop) : value.repr(stop)) + '\n');
      }
    } catch (const Error& error) {
      if (!needs_more_lines(error)) {
        throw;
      }
      unfinished_ = error;
    }
  }

  Runner& runner_;
  std::string text_;
  std::optional<Error> unfinished_;  // What `text_` lacks.
};

}  // namespace

void run_prompt(Runner& runner) {
  Prompt(runner).run();
}

}  // namespace ricci::repl
