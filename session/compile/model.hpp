#pragma once

#include <mutex>

#include "session/scopes/isolate.hpp"
#include "session/tensor/tensor_data.hpp"

namespace ricci::core {

/// A function, with those of its session's variables that it may use, and the names of its inputs and
/// outputs.
class Model {
 public:
  using Results = std::vector<std::pair<std::string, TensorDataPtr>>;

  struct Call {
    Vars inputs;
    std::shared_ptr<IHost> host;
    Overrides overrides;
    RunOptions options;
  };

  Model(Engine& engine, const Code& function, std::vector<std::string> output_names, const Limits& limits);

  [[nodiscard]] const std::shared_ptr<Environment>& trunk() const { return trunk_; }
  [[nodiscard]] const std::vector<std::string>& input_names() const { return input_names_; }

  /// Thread-safe. `call` outlives the coroutine.
  Awaitable<> run(const Course& course, const Call& call, Results& results) const;

 private:
  using Leaves = std::vector<std::pair<std::string, Value>>;

  void read_parameters();

  /// The text of a call with those inputs, parsed once. Fails if one is unknown or missing.
  [[nodiscard]] ProgramPtr call_with(const std::vector<std::string>& given) const;

  [[nodiscard]] Leaves outputs_in(const Value& result) const;

  std::shared_ptr<Environment> trunk_;
  ricci::Value function_;
  Snapshot variables_;
  std::string function_name_ = "model";  // In the text of a call, so unlike any input's.
  std::vector<std::string> input_names_;
  std::vector<std::string> required_names_;
  std::vector<std::string> output_names_;
  mutable std::mutex mutex_;
  mutable std::map<std::vector<std::string>, ProgramPtr> calls_;
};

}  // namespace ricci::core
