#pragma once

#include "algebra/array.hpp"
#include "algebra/device.hpp"
#include "eval/environment.hpp"
#include "eval/value.hpp"
#include "ricci/ricci.hpp"

namespace ricci::core {

using FrozenPtr = std::shared_ptr<const Frozen>;
using ParsedPtr = std::shared_ptr<const Parsed>;
using TensorDataPtr = std::shared_ptr<const TensorData>;

/// A program, and the session whose names it has.
struct Parsed {
  std::shared_ptr<Environment> trunk;
  Resolved resolved;
};

/// The one way between the public classes and what they hold.
struct Boundary {
  /// Null for None.
  static const FrozenPtr& frozen(const ricci::Value& value) { return value.frozen_; }

  static ricci::Value value(FrozenPtr frozen) {
    ricci::Value value;
    value.frozen_ = std::move(frozen);
    return value;
  }

  /// Null if it was default-constructed or moved from.
  static const std::shared_ptr<TensorHandle>& handle(const Tensor& tensor) { return tensor.handle_; }

  static Tensor tensor(std::shared_ptr<TensorHandle> handle) {
    Tensor tensor;
    tensor.handle_ = std::move(handle);
    return tensor;
  }

  /// An Input has a tensor, or else a value.
  static const TensorDataPtr& tensor_data(const Input& input) { return input.tensor_; }
  static const FrozenPtr& frozen(const Input& input) { return frozen(input.value_); }

  static Input input(TensorDataPtr data) {
    Input input;
    input.tensor_ = std::move(data);
    return input;
  }

  static const ParsedPtr& parsed(const ricci::NodeExpr& node) { return node.parsed_; }
  static const SyntaxNode& syntax(const ricci::NodeExpr& node) { return *node.node_; }
  static ricci::NodeExpr node(ParsedPtr parsed, const SyntaxNode& node) { return {std::move(parsed), node}; }
  static const std::variant<Script, ricci::NodeExpr>& variant(const Code& code) { return code.variant_; }

  static const Function::Start& start(const Function& function) { return function.start_; }
  static const auto& on_reals(const Function& function) { return function.on_reals_; }
  static std::optional<std::size_t> arity(const Function& function) { return function.arity_; }
  static const std::vector<Function>& derivatives(const Function& function) { return function.derivatives_; }

  static const Compiled& compiled(const Formula& formula) { return *formula.compiled_; }
  static Formula formula(std::shared_ptr<const Compiled> compiled) { return Formula(std::move(compiled)); }

  static detail::RealFormula formula(std::shared_ptr<const CompiledScalar> compiled,
                                     detail::RealEntry entry) {
    return {std::move(compiled), entry};
  }

  static const std::shared_ptr<Gauges>& gauges(const Progress& progress) { return progress.gauges_; }

  static Engine& engine(const Session& session) { return *session.engine_; }
};

}  // namespace ricci::core
