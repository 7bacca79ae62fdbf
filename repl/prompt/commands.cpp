#include "repl/prompt/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "repl/prompt/topics.hpp"
#include "repl/terminal.hpp"
#include "ricci/detail/front_ends.hpp"

namespace ricci::repl {
namespace {

constexpr const char* explained_name = "<explain>";

using detail::bytes_text;
using Row = std::vector<std::string>;

[[noreturn]] void refuse(const std::string& message) {
  throw Error(Error::Kind::syntax, message);
}

std::string table_text(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    std::ranges::transform(row, widths, widths.begin(), [](const std::string& cell, std::size_t width) {
      return std::max(width, columns_of(cell));
    });
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += row[column] + std::string(widths[column] + 2 - columns_of(row[column]), ' ');
    }
    boost::trim_right(line);
    text += (&row == &rows.front() ? styled(line, Style::bold, display_of(Stream::output)) : line) + '\n';
  }
  return text;
}

std::string overview() {
  std::vector<Row> rows{{"Command", "Does"}};
  for (const Command& command : commands()) {
    rows.push_back({fmt::format("{} {}", command.name, command.argument), std::string(command.help)});
  }
  std::string text =
      table_text(rows) + "\nType an expression to see its value, which is then `ans`. Topics:\n ";
  for (const Topic& topic : topics()) {
    text += fmt::format(" {}", topic.name);
  }
  return text + '\n';
}

std::optional<std::string> builtin_help(const std::string& name) {
  std::string text;
  try {
    Session({.print = [&](std::string_view more) { text += more; }}).eval(fmt::format("help({})", name));
  } catch (const Error&) {
    return std::nullopt;
  }
  return text;
}

std::string unquoted(const std::string& text) {
  const bool is_quoted =
      text.size() > 1 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front();
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

/// A name, or names joined by dots, so that evaluating it does nothing.
bool is_name(Session& session, const std::string& text) {
  using enum NodeExpr::Kind;
  bool only_names = true;
  try {
    session.parse(text).visit([&](const NodeExpr& node) {
      only_names = only_names && (node.kind() == block || node.kind() == name || node.kind() == attribute);
      return true;
    });
  } catch (const Error&) {
    return false;
  }
  return only_names;
}

void help(Desk& desk, const std::string& subject) {
  if (subject.empty()) {
    return desk.runner.print(overview());
  }
  const auto command =
      std::ranges::find(commands(), subject.starts_with(':') ? subject : ':' + subject, &Command::name);
  const auto topic = std::ranges::find(topics(), subject, &Topic::name);
  if (command != commands().end()) {
    desk.runner.print(
        fmt::format("{} {}\n  A command that {}.\n", command->name, command->argument, command->help));
  }
  if (topic != topics().end()) {
    desk.runner.print(topic->text);
  }

  // Either may be a function's name too. A variable does not hide a built-in's help.
  Session& session = desk.runner.session();
  const bool is_builtin = std::ranges::count(session.builtin_names(), subject) != 0;
  if (!is_builtin && (command != commands().end() || topic != topics().end())) {
    return;
  }
  const auto refuse_subject = [&] {
    refuse(fmt::format("{:.40} is neither a function nor a topic; see :help syntax, or :vars for variables",
                       subject));
  };
  if (!is_name(session, subject)) {
    refuse_subject();
  }
  Value function = desk.runner.evaluate(Script{input_name, subject}, desk.stop);
  if (function.kind() != Value::Kind::function && is_builtin) {
    return desk.runner.print(builtin_help(subject).value_or(fmt::format("{} is a constant.\n", subject)));
  }
  if (function.kind() != Value::Kind::function) {
    refuse_subject();
  }
  session.eval("help(f)", {.variables = Vars{{"f", std::move(function)}}});
}

void list_variables(Desk& desk, const std::string& dict) {
  std::vector<Row> rows{{"name", "type", "shape", "device", "bytes"}};
  for (const VariableInfo& variable : desk.runner.session().variables(dict, desk.stop)) {
    if (dict.empty() && variable.name == "args" && desk.runner.options().arguments.empty()) {
      continue;
    }
    const std::string bytes = variable.bytes != 0 ? bytes_text(variable.bytes) : "";
    rows.push_back({printable(variable.name), variable.type, variable.shape, variable.device,
                    bytes + (variable.is_deferred ? " (deferred)" : "")});
  }
  desk.runner.print(
      rows.size() > 1 ? table_text(rows)
      : dict.empty()  ? "There are no variables.\n"
                      : fmt::format("There is no dict {} with entries. Name one as in model.layer.\n", dict));
}

/// The variables that a program's own statements set or change.
std::set<std::string> names_assigned(const NodeExpr& program) {
  using enum NodeExpr::Kind;
  std::set<std::string> names;
  const auto add_target = [&](const NodeExpr& node) {
    if (node.kind() == name) {
      names.emplace(node.name());
    }
    return true;
  };
  program.visit([&](const NodeExpr& node) {
    if (node.kind() == assign || node.kind() == update || node.kind() == define || node.kind() == let) {
      const std::vector<NodeExpr> children = node.children();
      std::for_each(children.begin(), children.end() - 1,
                    [&](const NodeExpr& target) { target.visit(add_target); });
    }
    return node.kind() != function;
  });
  return names;
}

void time(Desk& desk, const std::string& source) {
  using Clock = std::chrono::steady_clock;
  Session& session = desk.runner.session();
  const NodeExpr program = session.parse(Script{input_name, source}, desk.stop);
  const std::set<std::string> assigned = names_assigned(program);
  Clock::time_point start = Clock::now();
  const Value value = desk.runner.evaluate(program, desk.stop);
  Clock::duration taken = Clock::now() - start;

  // Otherwise `y = A @ B` would take no time.
  std::string deferred;
  for (const VariableInfo& variable : session.variables({}, desk.stop)) {
    deferred += variable.is_deferred && assigned.contains(variable.name) ? variable.name + "," : "";
  }
  if (!deferred.empty()) {
    start = Clock::now();
    desk.runner.evaluate(Script{":time", fmt::format("realize(({})); None", deferred)}, desk.stop);
    taken += Clock::now() - start;
  }
  desk.show(value);
  desk.runner.print(styled(duration_text(taken), Style::faint, display_of(Stream::output)) + '\n');
}

/// An error as if the line that `:explain` puts before the source were not there.
Error without_wrapper(const Error& error) {
  if (error.position() != nullptr && error.position()->excerpt.starts_with("explain({\n")) {
    return {error.kind(), error.what()};
  }
  const auto move_up = [](Position& position) { position.line -= position.file == explained_name ? 1 : 0; };
  Error moved = error;
  if (error.position() != nullptr) {
    Position position = *error.position();
    move_up(position);
    moved.set_position(std::move(position));
  }
  if (error.diagnosis() != nullptr) {
    Diagnosis diagnosis = *error.diagnosis();
    std::ranges::for_each(diagnosis.operands, move_up, &Note::position);
    std::ranges::for_each(diagnosis.calls, move_up, &Note::position);
    moved.set_diagnosis(std::move(diagnosis));
  }
  return moved;
}

void explain(Desk& desk, const std::string& source) {
  // Parsed alone first, so that it is whole, and cannot close the brackets around it.
  static_cast<void>(desk.runner.session().parse(Script{input_name, source}, desk.stop));
  try {
    const Value steps =
        desk.runner.evaluate(Script{explained_name, "explain({\n" + source + "\n})"}, desk.stop);
    desk.runner.print(boost::trim_right_copy(steps.str()) + '\n');
  } catch (const Error& error) {
    throw without_wrapper(error);  // NOLINT(misc-throw-by-value-catch-by-reference)
  }
}

void memory(Desk& desk, const std::string& /*argument*/) {
  const MemoryUsage usage = desk.runner.session().memory();
  const std::optional<std::size_t> limit = desk.runner.options().max_memory;
  desk.runner.print(fmt::format("{} in use, {} at the peak{}\n", bytes_text(usage.live),
                                bytes_text(usage.peak), limit ? ", of at most " + bytes_text(*limit) : ""));
}

void device(Desk& desk, const std::string& name) {
  Session& session = desk.runner.session();
  if (!name.empty()) {
    session.set_device(unquoted(name));
  }
  const Value all = Session().eval("join(devices(), ', ')", desk.stop);
  desk.runner.print(fmt::format("New tensors are made on {}. Devices: {}.\n", session.device(), all.str()));
}

void load(Desk& desk, const std::string& path) {
  Script script = Script::read(with_home(unquoted(path)));
  script.value_unused = true;
  desk.runner.evaluate(std::move(script), desk.stop);
}

void reset(Desk& desk, const std::string& /*argument*/) {
  desk.runner.reset(desk.stop);
}

void quit(Desk& desk, const std::string& /*argument*/) {
  desk.leaves = true;
}

constexpr auto table = std::to_array<Command>({
    {":help", "[NAME]", "describes a function or a topic", help},
    {":vars", "[DICT]", "lists the variables, or the entries of one", list_variables},
    {":time", "EXPR", "runs it once, deferred work too, and shows how long that took", time},
    {":explain", "EXPR", "shows the kernels that would compute it", explain},
    {":memory", "", "shows what values hold", memory},
    {":device", "[NAME]", "shows or sets where new tensors are made", device},
    {":load", "FILE", "runs a script here, and keeps its variables", load},
    {":reset", "", "starts again, with only what the command line binds", reset},
    {":quit", "", "leaves, as Ctrl-D does", quit},
});

}  // namespace

void Desk::show(const Value& value) {
  if (!value.is_none()) {
    runner.session().set("ans", value);
    const StatusLine::Watch watch(runner.status_line());
    runner.print((runner.options().json ? value.json(stop) : value.repr(stop)) + '\n');
  }
}

std::span<const Command> commands() {
  return table;
}

const Command* find_command(std::string_view start) {
  const auto starts_so = [&](const Command& command) { return command.name.starts_with(start); };
  return std::ranges::count_if(table, starts_so) == 1 ? &*std::ranges::find_if(table, starts_so) : nullptr;
}

std::string with_home(std::string_view path) {
  const char* home = std::getenv("HOME");
  return path.starts_with("~/") && home != nullptr ? home + std::string(path.substr(1)) : std::string(path);
}

void run_command(Desk& desk, std::string_view input) {
  const std::string_view name = input.substr(0, input.find_first_of(" \t\n"));
  const std::string argument = boost::trim_copy(std::string(input.substr(name.size())));
  const Command* found = find_command(name);
  if (found == nullptr) {
    refuse(fmt::format("there is no command {:.40}; :help lists them", name));
  }
  const Command& command = *found;
  if (argument.empty() ? !command.argument.empty() && !command.argument.starts_with('[')
                       : command.argument.empty()) {
    refuse(boost::trim_copy(fmt::format("usage: {} {}", command.name, command.argument)));
  }
  command.run(desk, argument);
}

}  // namespace ricci::repl
