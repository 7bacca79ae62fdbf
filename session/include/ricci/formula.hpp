#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ricci/limits.hpp"
#include "ricci/tensor.hpp"
#include "ricci/variables.hpp"

namespace ricci {

namespace core {
class Compiled;
class CompiledScalar;
}  // namespace core

/// A program over tensors, from `Session::compile`. It is parsed once, and its plans serve every shape. Any
/// number of threads may call it at once, and it may outlive its Session.
///
/// If an input requires a gradient so does the result, and `backward` differentiates the whole program.
class RICCI_API Formula {
 public:
  [[nodiscard]] const std::vector<std::string>& input_names() const;

  /// With the inputs in the order of their names.
  template <std::convertible_to<Input>... Inputs>
  Tensor operator()(const Inputs&... inputs) const {
    return call(std::array<Input, sizeof...(Inputs)>{Input(inputs)...});
  }

  /// With the inputs by name.
  [[nodiscard]] Tensor run(const Vars& inputs, const Limits& limits = {}) const;

  /// Writes the result into `output`, which has its shape, and a dtype of its kind or a wider one. It may be
  /// an input too. A stop can leave it half written. No input may require a gradient.
  ///
  /// One fused kernel of element-wise work or a reduction, into an output that is no input, takes no tensor
  /// memory.
  void run_into(const Tensor& output, const Vars& inputs, const Limits& limits = {}) const;

 private:
  friend struct core::Boundary;

  explicit Formula(std::shared_ptr<const core::Compiled> compiled) : compiled_(std::move(compiled)) {}

  [[nodiscard]] Tensor call(std::span<const Input> inputs) const;

  std::shared_ptr<const core::Compiled> compiled_;
};

/// Runs a program on tensors with no Session, as Tensor's own operations do, and so with any built-in but
/// those for files: `evaluate("solve(A, b)", {{"A", A}, {"b", b}})`.
RICCI_API Tensor evaluate(std::string_view source, const Vars& inputs = {}, const Limits& limits = {});

namespace detail {

/// What `run` would give, if for such inputs it is a tensor that takes only microseconds. Else nothing, and
/// the program has had no effect. The one call that finds that out may take up to 20 ms.
RICCI_API std::optional<Tensor> try_replay(const Formula& formula, const Vars& inputs);

/// The limits may be null.
using RealEntry = double (*)(const double* arguments, const core::CompiledScalar*, const Limits*);

class RICCI_API RealFormula {
 public:
  /// Whether no call allocates. It is so for arithmetic, comparisons and element-wise functions, under a
  /// modest number of branches. A call that takes a branch with anything else in it is evaluated like any
  /// program.
  [[nodiscard]] bool is_direct() const;

  /// Whether it was compiled for this CPU. Under `Jit::off`, without the JIT module, or if it is very large,
  /// it is interpreted, to the same bits.
  [[nodiscard]] bool is_native() const;

 protected:
  RealFormula(std::shared_ptr<const core::CompiledScalar> compiled, RealEntry entry)
      : compiled_(std::move(compiled)), entry_(entry) {}

  double call(const double* arguments, const Limits* limits) const {
    return entry_(arguments, compiled_.get(), limits);
  }

 private:
  friend struct core::Boundary;

  std::shared_ptr<const core::CompiledScalar> compiled_;
  RealEntry entry_;
};

}  // namespace detail

template <class Signature>
class ScalarFormula;

/// A program over numbers, from `Session::compile`. It sees each argument as a float, and gives a real number
/// or a bool, with the bits that `eval` would. Any number of threads may call it at once, and it may outlive
/// its Session.
template <class Result, class... Parameters>
class ScalarFormula<Result(Parameters...)> : public detail::RealFormula {
  static_assert(std::floating_point<Result> || std::same_as<Result, bool>);
  static_assert((std::is_arithmetic_v<Parameters> && ...));

 public:
  static constexpr std::size_t arity = sizeof...(Parameters);

  explicit ScalarFormula(detail::RealFormula formula) : RealFormula(std::move(formula)) {}

  Result operator()(Parameters... arguments) const { return with(nullptr, arguments...); }

  /// For a program that may take long.
  Result operator()(const Limits& limits, Parameters... arguments) const {
    return with(&limits, arguments...);
  }

 private:
  Result with(const Limits* limits, Parameters... arguments) const {
    const std::array<double, arity> reals{static_cast<double>(arguments)...};
    return static_cast<Result>(call(reals.data(), limits));
  }
};

}  // namespace ricci
