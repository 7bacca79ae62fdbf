#include "session/compile/exploration.hpp"

#include <deque>

#include "eval/tracer.hpp"
#include "session/compile/compiled.hpp"
#include "session/compile/forks.hpp"
#include "session/compile/plain_rules.hpp"
#include "session/scopes/isolate.hpp"

namespace ricci::core {
namespace {

using Id = Recording::Id;
using Operation = Recording::Operation;
using Branch = Recording::Branch;

/// The outcomes of a run's first tests.
using Path = std::vector<bool>;

constexpr std::size_t max_fresh_starts = 16;
constexpr std::size_t max_paths = 256;
constexpr std::size_t max_tests_on_a_path = 64;
constexpr std::size_t max_steps_on_a_path = 20'000;

/// Follows one run, and adds it to the recording. Past its path, every test holds.
class PathTracer final : public ITracer {
 public:
  PathTracer(Placeholders& placeholders, Forks& forks, Path path, std::deque<Path>& unexplored)
      : recording_(placeholders.recording()),
        placeholders_(placeholders),
        forks_(forks),
        path_(std::move(path)),
        unexplored_(unexplored) {}

  void declare_parameters(Isolate& isolate, const std::vector<Name>& names) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      isolate.declare(names[index], placeholders_.plain(recording_.add({.bits = index})));
    }
  }

  bool decide(Context& context, const NodePtr& condition) override {
    const Id test = placeholders_.truth_id_of(context, condition);
    if (const auto known = outcomes_.find(test); known != outcomes_.end()) {
      return known->second;
    }
    const std::size_t depth = outcomes_.size();
    if (depth == max_tests_on_a_path || forks_.is_open()) {
      refuse_to_record();
    }
    if (depth == path_.size()) {
      const std::size_t first = recording_.branches.size();
      recording_.branches.resize(first + 2);
      recording_.branches[place_] = {Branch::Kind::test, test, {first, first + 1}, host_calls_};
      unexplored_.emplace_back(path_).push_back(false);
      path_.push_back(true);
    }
    host_calls_.clear();
    place_ = recording_.branches[place_].next.at(path_[depth] ? 1 : 0);
    return outcomes_[test] = path_[depth];
  }

  bool fork(Context& context, const Frame& frame, const Value& condition, bool truth,
            std::span<SyntaxNode* const> ways) override {
    if (!Placeholders::is_unknown(condition) || condition.as<NodePtr>()->rank() != 0) {
      return false;
    }
    const Id test = placeholders_.truth_id_of(context, condition.as<NodePtr>());
    return !outcomes_.contains(test) && forks_.open(frame, test, truth, ways);
  }

  void turn(const Value& first) override { forks_.turn(first); }
  Value join(Context& context, const Value& second) override { return forks_.join(context, second); }

  Value call(Context& context, const HostFunction& function, std::span<const Value> arguments) override {
    if (arguments.size() > ScalarProgram::max_host_arguments) {
      refuse_to_record();
    }
    const std::optional<Id> guard = forks_.guard();
    Operation operation{
        .kind = Operation::Kind::host_call, .bits = guard ? *guard + 1U : 0U, .function = &function};
    bool is_plain = true;
    for (const Value& argument : arguments) {
      if (placeholders_.is_transformed(argument)) {
        refuse_to_record();  // Its derivative would be lost.
      }
      is_plain = is_plain && placeholders_.is_plain(argument);
      operation.operands.push_back(placeholders_.real_id_of(context, argument));
    }
    Id id = recording_.add(operation);
    if (guard) {
      id = recording_.map(Op::where, {*guard, id, recording_.constant(0.0)});  // Its only user, so its way.
    }
    host_calls_.push_back(id);
    return is_plain ? placeholders_.plain(id) : placeholders_.tensor(id);
  }

  std::optional<Value> binary(Context& context, Operator op, const Value& left, const Value& right) override {
    return PlainRules(context, placeholders_).binary(op, left, right);
  }

  std::optional<Value> combine(Context& context, const SyntaxNode& node,
                               std::span<const Value> operands) override {
    return PlainRules(context, placeholders_).combine(node, operands);
  }

  std::optional<Value> call_native(Context& context, const Value& callee, std::span<const Value> positional,
                                   std::span<const Keyword> keywords) override {
    return PlainRules(context, placeholders_).call(callee, positional, keywords);
  }

  void finish(Context& context, const Value& result) {
    if (forks_.is_open()) {
      refuse_to_record();
    }
    const Id value = placeholders_.real_id_of(context, result);
    recording_.branches[place_] = {Branch::Kind::result, value, {}, host_calls_};
  }

 private:
  Recording& recording_;
  Placeholders& placeholders_;
  Forks& forks_;
  Path path_;
  std::deque<Path>& unexplored_;
  std::size_t place_ = 0;  // Among the branches.
  std::map<Id, bool> outcomes_;
  std::vector<Id> host_calls_;  // Since the last test.
};

Awaitable<> trace(const Course& course, const Compiled& compiled, PathTracer& tracer) {
  Isolate isolate(course, {.trunk = compiled.program()->trunk, .snapshot = compiled.variables()});
  isolate.environment().overrides().tracer = &tracer;
  tracer.declare_parameters(isolate, compiled.names());
  Awaitable<Value> running = isolate.run(compiled.program()->resolved.program,
                                         {.speculates = true, .max_steps = max_steps_on_a_path});
  const Value result = co_await std::move(running);
  const Work finish = [&](Context& context) { tracer.finish(context, result); };
  co_await isolate.step(finish);
}

/// One try at every path.
struct Exploration {
  Recording recording;
  bool is_abandoned = false;  ///< A fork could not be joined, and its site is now known for that.
  bool has_joined = false;
  bool failed_after_join = false;  ///< Perhaps for want of a value that a path of its own would have known.
};

/// Without sites, nothing is joined.
Awaitable<> explore(const Course& course, const Compiled& compiled, Forks::Sites* sites, Exploration& found) {
  std::deque<Path> unexplored(1);
  for (std::size_t paths = 0; paths < max_paths && !unexplored.empty(); ++paths) {
    Placeholders placeholders(found.recording, *compiled.program()->trunk, sites != nullptr);
    Forks forks(placeholders, sites);
    PathTracer tracer(placeholders, forks, std::move(unexplored.front()), unexplored);
    unexplored.pop_front();
    bool is_in_doubt = false;
    try {
      co_await trace(course, compiled, tracer);
    } catch (const Cancelled&) {
      throw_if_stopped(course.stop);
      unexplored.clear();  // It ran out of steps, and so might every other path.
      is_in_doubt = true;
    } catch (const Error& error) {
      // A call that comes this way runs the program, and has the error if it is a real one.
      is_in_doubt = error.kind() != ErrorKind::value;
    }
    if (forks.is_open()) {
      forks.shun_open_sites();
      found.is_abandoned = true;
      break;
    }
    found.has_joined = found.has_joined || placeholders.has_joined();
    found.failed_after_join = found.failed_after_join || (is_in_doubt && placeholders.has_joined());
  }
}

}  // namespace

Recording record(const Compiled& compiled, const Limits& limits) {
  Exploration joined{.is_abandoned = true};
  run_blocking(compiled.scheduler(), limits, [&](const Course& course) -> Awaitable<> {
    Forks::Sites sites;
    for (std::size_t starts = 0; joined.is_abandoned && starts < max_fresh_starts; ++starts) {
      joined = {};
      co_await explore(course, compiled, &sites, joined);
    }
    if (joined.is_abandoned || (joined.has_joined && !joined.recording.is_whole())) {
      Exploration apart;
      co_await explore(course, compiled, nullptr, apart);
      if (joined.is_abandoned || joined.failed_after_join || apart.recording.is_whole()) {
        joined = std::move(apart);
      }
    }
  });
  return std::move(joined.recording);
}

}  // namespace ricci::core
