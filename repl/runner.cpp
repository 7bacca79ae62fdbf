#include "repl/runner.hpp"

#include <fmt/core.h>

#include <new>
#include <utility>

#include "repl/streams.hpp"
#include "repl/terminal.hpp"
#include "ricci/detail/front_ends.hpp"

namespace ricci::repl {
namespace {

Script read_program(const Options& options) {
  if (options.source) {
    return {"<expr>", *options.source};
  }
  if (options.script && *options.script != "-") {
    return Script::read(*options.script);
  }
  return {"<stdin>", read_input()};
}

Script script_of(const Binding& definition) {
  return {fmt::format("<-D {}>", definition.name), definition.text};
}

}  // namespace

Runner::Runner(const Options& options, Watcher::StuckHandler on_stuck)
    : options_(options), watcher_(std::move(on_stuck)), session_(make_session()) {}

Session Runner::make_session() {
  return Session({.threads = options_.threads,
                  .max_memory = options_.max_memory,
                  .allow_files = !options_.sandbox,
                  .print = [this](std::string_view text) { print(text); },
                  .device = options_.device,
                  .allow_tf32 = options_.tf32,
                  .display = [shown = is_terminal(
                                  Stream::output)] { return shown ? display_of(Stream::output) : Display(); },
                  .jit = options_.jit});
}

Value Runner::evaluate(const Code& code, const std::stop_token& stop) {
  const StatusLine::Watch watch(status_line_);
  return session_.eval(code, {.stop = stop, .progress = status_line_.progress()});
}

void Runner::reset(const std::stop_token& stop) {
  session_ = make_session();
  bind_names(stop);
}

Status Runner::attempt(const std::function<void(const std::stop_token&)>& work) {
  const auto fail = [&](const Error& error) {
    status_line_.end_open_line();
    if (error.kind() == Error::Kind::cancelled && has_cursor(Stream::errors)) {
      write_message("\r\33[K");  // The terminal has echoed ^C.
    }
    report(error, options_.json);
    return status_of(error);
  };
  try {
    work(watcher_.begin(options_.timeout));
    return Status::done;
  } catch (const Error& error) {
    return fail(error.kind() == Error::Kind::cancelled ? watcher_.reason(&error) : error);
  } catch (const std::bad_alloc&) {
    return fail(Error(Error::Kind::limit, "out of memory: the machine has no more to give"));
  }
}

void Runner::bind_names(const std::stop_token& stop) {
  session_.set("args", options_.arguments);
  for (const Binding& input : options_.inputs) {
    if (input.name.empty()) {
      session_.load_variables(input.text, stop);
    } else {
      session_.set(input.name, session_.load(input.text, stop));
    }
  }
  for (const Binding& definition : options_.definitions) {
    session_.set(definition.name, evaluate(script_of(definition), stop));
  }
}

void Runner::run_program(const std::stop_token& stop) {
  Script script = read_program(options_);
  script.value_unused = !options_.source && !options_.output && !options_.json;
  // Ctrl-C also ends whatever writes to a pipe, and half a program must not run.
  if (stop.stop_requested()) {
    throw Cancelled();
  }
  if (options_.check) {
    check_program(std::move(script), stop);
    return;
  }
  // A slip in the name must not cost a long run its result.
  if (options_.output) {
    detail::check_destination(*options_.output);
  }
  bind_names(stop);
  const Value value = evaluate(std::move(script), stop);
  if (options_.output) {
    session_.save(*options_.output, value, stop);
  } else if (options_.json) {
    write_output(value.json(stop) + '\n');
  } else if (options_.source && !value.is_none()) {
    write_output(value.str(stop) + '\n');
  }
}

void Runner::check_program(Script script, const std::stop_token& stop) {
  // Names resolve whatever they hold, so nothing is evaluated, and a file is loaded only for its names.
  constexpr int placeholder = 0;
  session_.set("args", options_.arguments);
  for (const Binding& input : options_.inputs) {
    if (input.name.empty()) {
      session_.load_variables(input.text, stop);
    } else {
      session_.set(input.name, placeholder);
    }
  }
  for (const Binding& definition : options_.definitions) {
    session_.check(script_of(definition), stop);
    session_.set(definition.name, placeholder);
  }
  session_.check(std::move(script), stop);
}

}  // namespace ricci::repl
