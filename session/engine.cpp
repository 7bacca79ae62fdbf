#include "session/engine.hpp"

#include "parser/parser.hpp"
#include "session/async/scheduler.hpp"
#include "session/host.hpp"
#include "session/scopes/frozen.hpp"
#include "session/scopes/in_place.hpp"
#include "session/scopes/isolate.hpp"

namespace ricci::core {
namespace {

// Parsing this much takes about a millisecond.
constexpr std::size_t quickly_parsed_bytes = 4096;

std::size_t length_to_parse(const Code& code) {
  const auto* script = std::get_if<Script>(&Boundary::variant(code));
  return script != nullptr ? script->text.size()
                           : std::get<ricci::NodeExpr>(Boundary::variant(code)).text().size();
}

/// A seed is a change too, which later evaluations must see.
bool changes_session(const Resolved& program) {
  return program.changes_variables ||
         std::ranges::any_of(program.free, [](const SyntaxNode* use) { return use->name.text() == "seed"; });
}

/// Brackets around a node may have let it span lines, which would otherwise be statements.
std::string text_alone(const ricci::NodeExpr& node) {
  using enum ricci::NodeExpr::Kind;
  constexpr std::array expressions{call,       index,       attribute,   unary,    binary,
                                   comparison, conjunction, disjunction, function, if_};
  const bool spans_lines = node.text().find('\n') != std::string_view::npos;
  const bool is_named_function = node.kind() == function && !node.name().empty();
  return spans_lines && std::ranges::count(expressions, node.kind()) != 0 && !is_named_function
             ? fmt::format("({})", node.text())
             : std::string(node.text());
}

}  // namespace

/// Notes a thread that is inside a blocking call. From a callback, another such call could wait for itself.
class Engine::Presence {
 public:
  explicit Presence(Engine& engine) : engine_(engine) {
    const std::lock_guard lock(engine.mutex_);
    if (std::ranges::count(engine.blocked_threads_, std::this_thread::get_id()) != 0 ||
        engine.scheduler_->owns_this_thread()) {
      fail(ErrorKind::value, "the session is already evaluating on this thread");
    }
    engine.blocked_threads_.push_back(std::this_thread::get_id());
  }
  Presence(const Presence&) = delete;
  Presence& operator=(const Presence&) = delete;

  ~Presence() {
    const std::lock_guard lock(engine_.mutex_);
    std::erase(engine_.blocked_threads_, std::this_thread::get_id());
  }

 private:
  Engine& engine_;
};

struct Engine::Request {
  Request(VariableStore& store, Code given_code, const EvalOptions& given_options)
      : code(std::move(given_code)),
        options(given_options),
        gauges(options.progress != nullptr ? Boundary::gauges(*options.progress) : nullptr),
        ticket(is_isolated() ? store.queue_for_snapshot() : store.queue_for_turn()) {}

  [[nodiscard]] bool is_isolated() const { return options.variables.get() != nullptr; }

  Code code;
  EvalOptions options;
  std::shared_ptr<Gauges> gauges;
  VariableStore::Ticket ticket;
};

Engine::Engine(SessionOptions options)
    : options_{options.threads, options.max_memory, options.allow_files, {},
               options.device,  options.allow_tf32, options.display},
      allocator_(Allocator::for_host(std::make_shared<MemoryBudget>(options.max_memory))),
      files_(allocator_, options.threads),
      trunk_(make_environment(std::move(options), allocator_)),
      scheduler_(std::make_shared<Scheduler>(options_.threads)),
      store_(trunk_),
      jobs_(scheduler_) {}

Name Engine::variable_named(std::string_view text) const {
  try {
    const auto program = core::parse("", std::string(text), trunk_->names(), trunk_->budget());
    const auto& statements = program->root().children;
    if (statements.size() == 1 && statements[0]->kind == SyntaxKind::name &&
        statements[0]->name.text() == text) {
      return statements[0]->name;
    }
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::limit) {
      throw;
    }
  }
  fail(ErrorKind::name, "'{:.80}' is not a valid name for a variable", text);
}

void Engine::bind(std::string_view name, Input input) {
  if (const FrozenPtr& frozen = Boundary::frozen(input)) {
    frozen->require_usable_in(*trunk_);
  }
  store_.bind(variable_named(name), std::move(input));
}

void Engine::set_device(Device device) {
  static_cast<void>(trunk_->algebra(device));
  const Presence presence(*this);
  const VariableStore::Ticket ticket = store_.queue_for_turn();
  run_blocking(*scheduler_, {}, [&](const Course& course) -> Awaitable<> {
    const VariableStore::Turn turn = co_await ticket.turn(course.stop);
    trunk_->set_default_device(device);
    turn.variables().globals->environment.set_default_device(device);
  });
}

ParsedPtr Engine::parse(const Code& code, const std::stop_token& stop) const {
  if (const auto* node = std::get_if<ricci::NodeExpr>(&Boundary::variant(code))) {
    const ParsedPtr& parsed = Boundary::parsed(*node);
    const Program& program = *parsed->resolved.program;
    if (parsed->trunk == trunk_ && &Boundary::syntax(*node) == &program.root()) {
      return parsed;
    }
    return parse(Script{program.source()->name, text_alone(*node), program.folder()}, stop);
  }
  const auto& script = std::get<Script>(Boundary::variant(code));
  Resolved resolved = trunk_->compile(script.name, script.text, script.folder, stop);
  if (script.value_unused) {
    resolved.program->refuse_signed_result();
  }
  return std::make_shared<const Parsed>(Parsed{trunk_, std::move(resolved)});
}

ricci::Value Engine::evaluate(const Code& code, const EvalOptions& options) {
  const Presence presence(*this);
  const Request request(store_, code, options);
  ricci::Value result;
  run_blocking(*scheduler_, {options.stop, options.deadline},
               [&](const Course& course) { return serve(course, request, result); });
  return result;
}

void Engine::start(Code code, const EvalOptions& options, Completion<ricci::Value> done) {
  const Limits limits{options.stop, options.deadline};
  auto request = std::make_shared<const Request>(store_, std::move(code), options);
  const auto result = std::make_shared<ricci::Value>();
  jobs_.start(
      limits,
      [this, request = std::move(request), result](const Course& course) {
        return serve(course, *request, *result);
      },
      [result, done = std::move(done)](std::exception_ptr failure) {
        done(std::move(failure), std::move(*result));
      });
}

void Engine::with_snapshot(const Limits& limits,
                           const std::function<Awaitable<>(const Course&, Snapshot)>& job) {
  const Presence presence(*this);
  const VariableStore::Ticket ticket = store_.queue_for_snapshot();
  run_blocking(*scheduler_, limits, [&](const Course& course) -> Awaitable<> {
    Snapshot snapshot = co_await ticket.snapshot(course.stop);
    Awaitable<> work = job(course, std::move(snapshot));
    co_await std::move(work);
  });
}

Awaitable<> Engine::serve(const Course& course, const Request& request, ricci::Value& result) {
  Isolate::Setup setup{.trunk = trunk_, .variables = request.options.variables.get()};
  setup.overrides.print = request.options.print.get();
  setup.overrides.gauges = request.gauges.get();
  std::optional<VariableStore::Turn> turn;
  if (request.is_isolated()) {
    setup.snapshot = co_await request.ticket.snapshot(course.stop);
  } else {
    turn.emplace(co_await request.ticket.turn(course.stop));
  }

  ParsedPtr parsed;
  const Work read = [&](Context& context) {
    if (length_to_parse(request.code) > quickly_parsed_bytes) {
      context.expect_wait();
    }
    parsed = parse(request.code, context.stop());
  };
  co_await course.step(*trunk_, read);
  const Resolved& resolved = parsed->resolved;

  // A blocking call stays in place even if it assigns nothing, where it copies nothing and defers the most.
  if (turn && (!course.workers || changes_session(resolved))) {
    Awaitable<ricci::Value> running = run_in_place(course, store_, *turn, resolved.program, setup.overrides);
    result = co_await std::move(running);
    co_return;
  }
  if (turn) {
    setup.snapshot = turn->variables();
    turn.reset();
  }
  Isolate isolate(course, std::move(setup));
  std::optional<VariableStore::StreamLease> lease;
  if (!request.is_isolated()) {
    lease.emplace(store_, isolate.environment(), VariableStore::Claim::if_free);
  }
  Awaitable<Value> running = isolate.run(resolved.program);
  const Value value = co_await std::move(running);
  const Work publish = [&](Context&) { result = isolate.publish(value, resolved); };
  co_await isolate.step(publish);
}

}  // namespace ricci::core
