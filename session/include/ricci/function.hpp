#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "ricci/value.hpp"

namespace ricci {

/// Told how asynchronous work ended: with an exception, or else with a result.
template <class Result>
using Completion = std::function<void(std::exception_ptr failure, Result result)>;

namespace detail {

/// How the arguments of a call reach a callable with these parameters.
template <class Callable>
struct Parameters : Parameters<decltype(std::function(std::declval<Callable>()))> {};

template <class Returned, class... Declared>
struct Parameters<std::function<Returned(Declared...)>> {
  using Result = Returned;

  static constexpr bool is_variadic = (std::same_as<std::decay_t<Declared>, std::span<const Value>> || ...);
  static constexpr bool is_real =
      std::floating_point<Result> && (std::floating_point<std::decay_t<Declared>> && ...);
  static constexpr std::size_t count = (!std::same_as<std::decay_t<Declared>, std::stop_token> + ... + 0);
  static constexpr std::optional<std::size_t> arity = is_variadic ? std::nullopt : std::optional(count);

  template <class Argument>
  static std::tuple<std::decay_t<Declared>...> convert([[maybe_unused]] std::span<const Argument> arguments,
                                                       [[maybe_unused]] const std::stop_token& stop) {
    [[maybe_unused]] std::size_t next = 0;
    return {take<std::decay_t<Declared>>(arguments, next, stop)...};
  }

 private:
  template <class T, class Argument>
  static T take(std::span<const Argument> arguments, std::size_t& next, const std::stop_token& stop) {
    if constexpr (std::same_as<T, std::stop_token>) {
      return stop;
    } else if constexpr (std::same_as<T, std::span<const Value>>) {
      return arguments;
    } else if constexpr (std::same_as<Argument, Value>) {
      return arguments[next++].template as<T>();
    } else {
      return static_cast<T>(arguments[next++]);
    }
  }
};

}  // namespace detail

/// A function of the host's, for `Session::define`. Evaluations call it on their own threads, perhaps several
/// at once. An exception from it becomes an Error at the place of the call.
class Function {
 public:
  /// Begins a call. It calls `done` once, then or later, from any thread; after a stop nobody waits for that.
  /// If every copy of `done` is destroyed uncalled, the call fails.
  using Start =
      std::function<void(std::vector<Value> arguments, const std::stop_token& stop, Completion<Value> done)>;

  /// A plain function, which should be quick. Each parameter is a type that `Value::as` gives, or else one
  /// `std::span<const Value>` takes all the arguments. A `std::stop_token` may follow. The result is void, or
  /// converts to a Value.
  ///
  /// A function of floating-point numbers alone is applied to tensors element by element, with broadcasting.
  /// A compiled formula takes it to depend on nothing but its arguments.
  template <class Callable>
  requires requires(Callable callable) { std::function(callable); }
  Function(Callable callable) : arity_(detail::Parameters<Callable>::arity) {
    using Parameters = detail::Parameters<Callable>;
    if constexpr (Parameters::is_real && Parameters::count != 0) {
      on_reals_ = [callable](std::span<const double> arguments) mutable {
        return static_cast<double>(std::apply(callable, Parameters::convert(arguments, {})));
      };
    } else {
      start_ = [callable](const std::vector<Value>& arguments, const std::stop_token& stop,
                          const Completion<Value>& done) mutable {
        if constexpr (std::is_void_v<typename Parameters::Result>) {
          std::apply(callable, Parameters::convert(std::span(arguments), stop));
          done(nullptr, {});
        } else {
          done(nullptr, std::apply(callable, Parameters::convert(std::span(arguments), stop)));
        }
      };
    }
  }

  /// A function that answers later, and holds no thread meanwhile. <ricci/async.hpp> makes one of a
  /// coroutine.
  static Function deferred(Start start, std::optional<std::size_t> arity = {}) {
    Function function;
    function.start_ = std::move(start);
    function.arity_ = arity;
    return function;
  }

  /// The same, with its derivative by each argument, from the first. Each takes the function's own arguments.
  /// It gives the Jacobian, with the result's axes first; or, if the function works element by element, the
  /// derivative of each element. One that has derivatives itself makes the next order possible.
  [[nodiscard]] Function with_derivatives(std::vector<Function> derivatives) const {
    Function function = *this;
    function.derivatives_ = std::move(derivatives);
    return function;
  }

 private:
  friend struct core::Boundary;

  Function() = default;

  Start start_;
  std::function<double(std::span<const double>)> on_reals_;
  std::optional<std::size_t> arity_;
  std::vector<Function> derivatives_;
};

}  // namespace ricci
