#include "repl/report.hpp"

#include "repl/streams.hpp"
#include "repl/terminal.hpp"
#include "ricci/session.hpp"

namespace ricci::repl {
namespace {

std::string_view name_of(Error::Kind kind) {
  using enum Error::Kind;
  switch (kind) {
    case syntax:
      return "syntax";
    case incomplete:
      return "incomplete";
    case name:
      return "name";
    case type:
      return "type";
    case shape:
      return "shape";
    case value:
      return "value";
    case file:
      return "file";
    case device:
      return "device";
    case limit:
      return "limit";
    case cancelled:
      return "cancelled";
  }
  return "unknown";
}

/// Goes through a Session of its own, so that errors and values share one JSON writer.
std::string to_json(const Error& error) {
  Session session({.threads = 1});
  session.set("kind", name_of(error.kind()));
  session.set("message", std::string_view(error.what()));
  if (const Position* position = error.position()) {
    session.set("file", std::string_view(position->file));
    session.set("line", position->line);
    session.set("column", position->column);
  } else {
    session.eval("file = None; line = None; column = None");
  }
  return session.eval("dict(kind=kind, message=message, file=file, line=line, column=column)").json();
}

}  // namespace

Status status_of(const Error& error) {
  switch (error.kind()) {
    case Error::Kind::limit:
      return Status::limit;
    case Error::Kind::cancelled:
      return Status::interrupted;
    default:
      return Status::error;
  }
}

void report(const Error& error, bool as_json) {
  if (as_json) {
    try {
      write_output(to_json(error) + '\n');
      return;
    } catch (const Error& failure) {
      write_message(failure.report() + '\n');
    }
  }
  write_message(error.report(display_of(Stream::errors)) + '\n');
}

}  // namespace ricci::repl
