#include "repl/report.hpp"

#include <fmt/core.h>

#include "repl/streams.hpp"
#include "repl/terminal.hpp"
#include "ricci/detail/front_ends.hpp"
#include "ricci/session.hpp"

namespace ricci::repl {
namespace {

void set_place(Session& session, const Position& position) {
  session.set("file", std::string_view(position.file));
  session.set("line", position.line);
  session.set("column", position.column);
}

/// Makes the variable `name` a tuple with a dict for each note, whose text is under `key`.
void set_notes(Session& session, const std::string& name, const std::string& key,
               const std::vector<Note>& notes) {
  session.eval(name + " = ()");
  const std::string add_note =
      fmt::format("{} += (dict({}=text, file=file, line=line, column=column),)", name, key);
  for (const Note& note : notes) {
    session.set("text", std::string_view(note.text));
    set_place(session, note.position);
    session.eval(add_note);
  }
}

void set_diagnosis(Session& session, const Diagnosis& diagnosis) {
  set_notes(session, "operands", "label", diagnosis.operands);
  set_notes(session, "calls", "function", diagnosis.calls);
  session.set("calls_left_out", diagnosis.calls_left_out);
  if (diagnosis.hint.empty()) {
    session.eval("hint = None");
  } else {
    session.set("hint", std::string_view(diagnosis.hint));
  }
}

/// Goes through a Session of its own, so that errors and values share one JSON writer.
std::string to_json(const Error& error) {
  Session session({.threads = 1});
  set_diagnosis(session, error.diagnosis() != nullptr ? *error.diagnosis() : Diagnosis());
  session.set("kind", detail::name_of(error.kind()));
  session.set("message", std::string_view(error.what()));
  if (const Position* position = error.position()) {
    set_place(session, *position);
  } else {
    session.eval("file = None; line = None; column = None");
  }
  return session
      .eval(
          "dict(kind=kind, message=message, file=file, line=line, column=column, hint=hint, "
          "operands=operands, calls=calls, calls_left_out=calls_left_out)")
      .json();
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
