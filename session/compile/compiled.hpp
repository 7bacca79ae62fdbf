#pragma once

#include "session/compile/replay.hpp"
#include "session/compile/tensor_call.hpp"

namespace ricci::core {

/// A program with named inputs, and those of its session's variables that it may use. It never changes.
class Compiled {
 public:
  Compiled(Engine& engine, const Code& code, std::vector<std::string> names, const Limits& limits);

  [[nodiscard]] const ParsedPtr& program() const { return program_; }
  [[nodiscard]] const Snapshot& variables() const { return variables_; }
  [[nodiscard]] Scheduler& scheduler() const { return *scheduler_; }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }
  [[nodiscard]] const std::vector<Name>& names() const { return names_; }

  /// Each fails unless there is an input for each name, and no other.
  [[nodiscard]] std::vector<Input> in_order(const Vars& inputs) const;
  TensorDataPtr evaluate(std::span<const Input> inputs, const Limits& limits,
                         const TensorData* output = nullptr) const;

  /// Likewise, by a replay if there is one.
  [[nodiscard]] TensorDataPtr run(std::span<const Input> inputs, const Limits& limits) const;
  [[nodiscard]] TensorDataPtr replay(std::span<const Input> inputs) const {
    return replays_->run(*this, inputs);
  }

 private:
  ParsedPtr program_;
  std::shared_ptr<Scheduler> scheduler_;
  std::vector<std::string> texts_;
  std::vector<Name> names_;
  Snapshot variables_;
  std::unique_ptr<Replays> replays_ = std::make_unique<Replays>();
};

/// Fails, with a suggestion, unless the name is one of the inputs.
void require_input(std::string_view name, const std::vector<std::string>& inputs);

}  // namespace ricci::core
