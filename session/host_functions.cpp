#include "session/host_functions.hpp"

#include <atomic>

#include "algebra/array_algebra.hpp"
#include "eval/convert.hpp"
#include "eval/host_function.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "session/engine.hpp"
#include "session/scopes/frozen.hpp"
#include "session/scopes/isolate.hpp"

namespace ricci::core {
namespace {

using Reals = boost::container::small_vector<double, 8>;

double call_on_reals(const HostFunction& function, const Reals& reals) {
  return function.on_reals({reals.data(), reals.size()});
}

Value map_elements(Context& context, const HostFunction& function, std::span<const Value> arguments) {
  std::vector<NodePtr> tensors;
  Shape shape;
  for (const Value& argument : arguments) {
    const NodePtr& tensor = tensors.emplace_back(to_tensor(context, argument));
    const std::optional<Shape> both = broadcast_shapes(shape, tensor->shape());
    if (!both) {
      fail(ErrorKind::shape, "{}: shapes {} and {} do not broadcast together", function.name,
           to_string(shape), to_string(tensor->shape()));
    }
    shape = *both;
  }
  // Nothing is known of the cost of a call.
  constexpr std::int64_t few_calls = 64;
  if (element_count(shape) > few_calls) {
    context.expect_wait();
  }
  std::vector<Array> columns;
  columns.reserve(tensors.size());
  for (const NodePtr& tensor : tensors) {
    columns.push_back(to_host(context, make_broadcast(make_cast(tensor, DType::float64), shape)));
  }
  const Array results = context.environment().algebra({}).allocate({DType::float64, shape});
  Reals reals(columns.size());
  for (std::int64_t index = 0, size = results.size(); index < size; ++index) {
    context.poll();
    std::ranges::transform(columns, reals.begin(),
                           [&](const Array& column) { return column.elements<double>()[index]; });
    results.elements<double>()[index] = call_on_reals(function, reals);
  }
  return from_host(context, results,
                   device_among(arguments).value_or(context.environment().default_device()));
}

Value apply_to_reals(Context& context, const HostFunction& function, std::span<const Value> arguments) {
  for (const Value& argument : arguments) {
    const auto* tensor = argument.get_if<NodePtr>();
    if (tensor != nullptr ? is_complex((*tensor)->dtype()) || (*tensor)->lacks_value()
                          : !argument.is_number() || argument.is<Complex>()) {
      fail(ErrorKind::type, "{} takes real numbers or tensors, not {}", function.name, describe(argument));
    }
  }
  if (!std::ranges::all_of(arguments, &Value::is_number)) {
    return map_elements(context, function, arguments);
  }
  Reals reals;
  std::ranges::transform(arguments, std::back_inserter(reals), number_as_double);
  return call_on_reals(function, reals);
}

HostFunction::Outcome outcome_of(std::string name, std::exception_ptr failure, ricci::Value result) {
  return
      [name = std::move(name), failure = std::move(failure), result = std::move(result)](Context& context) {
        if (failure) {
          fail_for_host(name, failure);
        }
        const FrozenPtr& frozen = Boundary::frozen(result);
        if (frozen && frozen->holds_functions()) {
          fail(ErrorKind::type, "{}: a function of the host's cannot give a function", name);
        }
        return frozen ? frozen->thaw(context, nullptr) : Value();
      };
}

/// The host's way to end one call. If the host lets go of it unused, the call fails, rather than wait for
/// ever.
class Reply {
 public:
  Reply(std::string name, HostFunction::Finish finish) : name_(std::move(name)), finish_(std::move(finish)) {}
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;

  ~Reply() {
    if (!is_sent_) {
      send(std::make_exception_ptr(Error(ErrorKind::value, "the host dropped the call without an answer")),
           {});
    }
  }

  void send(std::exception_ptr failure, ricci::Value result) {
    is_sent_ = true;
    finish_(outcome_of(name_, std::move(failure), std::move(result)));
  }

 private:
  std::string name_;
  HostFunction::Finish finish_;
  std::atomic<bool> is_sent_ = false;
};

HostFunction::Call prepare_general(Context& context, const std::string& name, const Function::Start& start,
                                   std::span<const Value> arguments) {
  std::vector<ricci::Value> given;
  for (const Value& argument : arguments) {
    given.push_back(published(context, argument, {.copies_borrowed = true}));
  }
  return [&name, &start, given = std::move(given)](const std::stop_token& stop,
                                                   const HostFunction::Finish& finish) {
    const auto reply = std::make_shared<Reply>(name, finish);
    try {
      start(given, stop, [reply](std::exception_ptr failure, ricci::Value result) {
        reply->send(std::move(failure), std::move(result));
      });
    } catch (...) {
      reply->send(std::current_exception(), {});
    }
  };
}

HostFunction::Call prepare_for_reals(const HostFunction& function, std::span<const Value> arguments) {
  // The visitor holds the function and the arguments until it has taken the outcome.
  return [&function, arguments](const std::stop_token& /*stop*/, const HostFunction::Finish& finish) {
    finish([&function, arguments](Context& context) { return apply_to_reals(context, function, arguments); });
  };
}

std::shared_ptr<const HostFunction> adapted(const std::string& name, const Function& given) {
  auto function = std::make_shared<HostFunction>();
  function->name = name;
  if (const auto& on_reals = Boundary::on_reals(given)) {
    function->on_reals = [name, on_reals](std::span<const double> reals) {
      try {
        return on_reals(reals);
      } catch (...) {
        fail_for_host(name, std::current_exception());
      }
    };
  }
  function->arity = Boundary::arity(given);
  function->prepare = [&self = *function, start = Boundary::start(given)](Context& context,
                                                                          std::span<const Value> arguments) {
    return self.on_reals ? prepare_for_reals(self, arguments)
                         : prepare_general(context, self.name, start, arguments);
  };
  for (const Function& derivative : Boundary::derivatives(given)) {
    function->derivatives.push_back(adapted("the derivative of " + name, derivative));
  }
  return function;
}

/// Fails unless it is one function's name and parameters.
ParsedPtr parse_signature(const Engine& engine, std::string_view signature,
                          std::optional<std::size_t> arity) {
  std::string head(signature);
  if (head.find('(') == std::string::npos) {
    static_cast<void>(engine.variable_named(head));
    head += arity ? "(" : "(*arguments";
    for (std::size_t number = 1; number <= arity.value_or(0); ++number) {
      head += fmt::format("{}x{}", number > 1 ? ", " : "", number);
    }
    head += ")";
  }
  ParsedPtr parsed = engine.parse(Script{"<signature>", head + " = None", {}}, {});
  const auto& statements = parsed->resolved.program->root().children;
  const SyntaxNode* function = statements.size() == 1 && statements[0]->kind == SyntaxKind::assign
                                   ? statements[0]->children.back()
                                   : nullptr;
  if (function == nullptr || function->kind != SyntaxKind::function || !function->name ||
      function->children.back()->span.begin <= head.size()) {
    fail(ErrorKind::syntax, "'{:.80}' is no signature, such as f(x, scale=1)", signature);
  }
  const std::size_t count = function->children.size() - 1;
  if (arity && count != *arity) {
    fail(ErrorKind::type, "the signature '{:.80}' has {} parameters, but the function takes {}", signature,
         count, *arity);
  }
  return parsed;
}

}  // namespace

void define_host_function(Engine& engine, std::string_view signature, const Function& function) {
  const ParsedPtr definition = parse_signature(engine, signature, Boundary::arity(function));
  const std::string name(definition->resolved.defined.front().text());
  const ParsedPtr use = engine.parse(name, {});
  ricci::Value defined;
  run_blocking(*engine.scheduler(), {}, [&](const Course& course) -> Awaitable<> {
    Isolate isolate(course, {.trunk = engine.trunk()});
    Awaitable<Value> defining = isolate.run(definition->resolved.program);
    co_await std::move(defining);
    Awaitable<Value> finding = isolate.run(use->resolved.program);
    const Value closure = co_await std::move(finding);
    closure.as<ClosurePtr>()->host = adapted(name, function);
    const Work publish = [&](Context& context) { defined = published(context, closure); };
    co_await isolate.step(publish);
  });
  engine.bind(name, defined);
}

void fail_for_host(std::string_view place, const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Cancelled&) {
    throw Cancelled();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", place, error.what());
  } catch (const std::exception& error) {
    fail(ErrorKind::value, "{}: {}", place, error.what());
  } catch (...) {
    fail(ErrorKind::value, "{}: the host threw something that is no std::exception", place);
  }
}

}  // namespace ricci::core
