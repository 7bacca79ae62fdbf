#include "ricci/session.hpp"

#include "eval/evaluate_visitor.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

#include "eval/check.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/library.hpp"
#include "parser/parser.hpp"
#include "session/host.hpp"
#include "session/host_tensors.hpp"
#include "session/io/files.hpp"
#include "session/io/value_files.hpp"
#include "session/value_state.hpp"

namespace ricci {

class Session::State {
 public:
  explicit State(SessionOptions options)
      : allocator(core::Allocator::for_host(std::make_shared<core::MemoryBudget>(options.max_memory))),
        files(allocator, options.threads),
        environment(core::make_environment(std::move(options), allocator)),
        globals(std::make_shared<core::Ambito>(environment->library())) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    std::vector<core::Value> values;  // Among them are closures that hold the scope.
    globals->release_into(values);
  }

  [[nodiscard]] core::Context context(const std::stop_token& stop = {}) const {
    return {*environment, environment->budget(), stop};
  }

  [[nodiscard]] Value wrap(core::Value value) const {
    return Value(std::make_shared<const Value::State>(Value::State{environment, std::move(value)}));
  }

  /// Fails unless a program could refer to the variable.
  [[nodiscard]] core::Name variable_named(std::string_view text) const {
    try {
      const auto program = core::parse("", std::string(text), environment->names(), environment->budget());
      const auto& statements = program->root().children;
      if (statements.size() == 1 && statements[0]->kind == core::SyntaxKind::name &&
          statements[0]->name.text() == text) {
        return statements[0]->name;
      }
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::limit) {
        throw;
      }
    }
    core::fail(Error::Kind::name, "'{:.80}' is not a valid name for a variable", text);
  }

  void set(std::string_view text, core::Value value) {
    const core::Name name = variable_named(text);
    host_tensors.forget(name);
    globals->declare(name).value = std::move(value);
  }

  [[nodiscard]] core::Resolved compile(Script script, const std::stop_token& stop) const {
    core::Resolved compiled =
        environment->compile(std::move(script.name), std::move(script.text), script.folder, stop);
    if (script.value_unused) {
      compiled.program->refuse_signed_result();
    }
    return compiled;
  }

  /// Runs `work` while the host's tensors are lent to their variables.
  template <class Work>
  void with_host_tensors(const std::stop_token& stop, const Work& work) {
    if (std::exchange(busy, true)) {
      core::fail(Error::Kind::value, "the session is already evaluating");
    }
    std::exception_ptr failure;
    try {
      core::Context lending = context(stop);
      host_tensors.lend(lending, *globals);
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    busy = false;
    host_tensors.reclaim(*globals, environment->budget());
    if (failure) {
      std::rethrow_exception(failure);
    }
  }

  /// The caller waits anyway, so the coroutine and its kernels use the caller's thread.
  core::Value run(const core::ProgramPtr& program, const std::stop_token& stop) {
    core::EvaluateVisitor visitor(*environment, globals, stop);
    core::Value result;
    executor.restart();
    boost::asio::co_spawn(executor, visitor.run(program),
                          [&](const std::exception_ptr& failure, core::Value value) {
                            if (failure) {
                              std::rethrow_exception(failure);
                            }
                            result = std::move(value);
                          });
    executor.run();
    return result;
  }

  std::shared_ptr<core::Allocator> allocator;
  core::ValueFiles files;  ///< The host's own, which no sandbox forbids.
  std::shared_ptr<core::Environment> environment;
  core::AmbitoPtr globals;
  core::HostTensors host_tensors;
  boost::asio::io_context executor{1};
  bool busy = false;
};

Script Script::read(const std::filesystem::path& path) {
  return {path.string(), core::read_text(path, core::max_source_bytes), path.parent_path()};
}

Session::Session(SessionOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

void Session::set(std::string_view name, const Tensor& tensor) {
  state_->host_tensors.set(state_->variable_named(name), *tensor.array_);
}

void Session::set(std::string_view name, const Value& value) {
  const core::Value& held = value.state_->value;
  if (value.state_->environment == state_->environment) {
    state_->set(name, held);
  } else if (held.is<core::NodePtr>()) {
    set(name, value.tensor());
  } else if (held.is_number() || held.is<core::None>()) {
    state_->set(name, held);
  } else if (const auto* string = held.get_if<core::StringPtr>()) {
    set(name, (*string)->text);
  } else {
    core::fail(Error::Kind::type, "{} cannot move between sessions", core::describe(held));
  }
}

void Session::set(std::string_view name, std::string_view text) {
  state_->set(name, core::make_string(state_->environment->budget(), std::string(text)));
}

void Session::set(std::string_view name, const std::vector<std::string>& texts) {
  const core::BudgetPtr& budget = state_->environment->budget();
  std::vector<core::Value> strings;
  strings.reserve(texts.size());
  for (const std::string& text : texts) {
    strings.push_back(core::make_string(budget, text));
  }
  state_->set(name, core::make_tuple(budget, std::move(strings)));
}

void Session::set_bool(std::string_view name, bool truth) {
  state_->set(name, truth);
}

void Session::set_real(std::string_view name, double number) {
  state_->set(name, number);
}

void Session::set_integer(std::string_view name, const std::string& decimal) {
  state_->set(name, core::integer_from_decimal(state_->environment->budget(), decimal));
}

Value Session::eval(std::string_view source, const std::stop_token& stop) {
  return eval(Script{"<expr>", std::string(source), {}}, stop);
}

Value Session::eval(Script script, const std::stop_token& stop) {
  const core::ProgramPtr program = state_->compile(std::move(script), stop).program;
  core::Value result;
  state_->with_host_tensors(stop, [&] { result = state_->run(program, stop); });
  return state_->wrap(std::move(result));
}

void Session::check(Script script, const std::stop_token& stop) {
  core::Environment& environment = *state_->environment;
  const core::Resolved program = state_->compile(std::move(script), stop);
  state_->with_host_tensors(stop, [&] { core::check_names(environment, program, *state_->globals, stop); });
}

Value Session::load(const std::filesystem::path& path, const std::stop_token& stop) {
  core::Context context = state_->context(stop);
  return state_->wrap(state_->files.load(context, path, {}));
}

void Session::load_variables(const std::filesystem::path& path, const std::stop_token& stop) {
  const Value loaded = load(path, stop);
  core::naming_the_file("bind the entries of", path, [&] {
    const auto* flat = loaded.state_->value.get_if<core::DictPtr>();
    if (flat == nullptr) {
      core::fail(Error::Kind::type, "it holds one tensor, which has no name");
    }
    core::Context context = state_->context(stop);
    const core::DictPtr variables = core::nest_at_dots(context, **flat);
    for (const std::string& name : variables->keys()) {
      context.poll();
      static_cast<void>(state_->variable_named(name));  // A bad name binds none of them.
    }
    for (const std::string& name : variables->keys()) {
      state_->set(name, *variables->find(name));
    }
  });
}

void Session::save(const std::filesystem::path& path, const Value& value, const std::stop_token& stop) {
  core::Context context = value.state_->context(stop);
  state_->files.save(context, path, value.state_->value);
}

std::string_view version() {
  return RICCI_VERSION;
}

}  // namespace ricci
