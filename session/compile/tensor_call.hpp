#pragma once

#include "session/scopes/snapshot.hpp"
#include "session/tensor/tensor_data.hpp"

namespace ricci::core {

class Scheduler;

/// One isolated run of a program that gives a Tensor, with its history if an input requires a gradient.
struct TensorCall {
  struct Argument {
    Name name;
    Input input;
  };

  /// Runs on this thread. With an output it gives null.
  TensorDataPtr run(Scheduler& scheduler, const Snapshot& variables, const Limits& limits) const;

  ParsedPtr program;
  std::vector<Argument> inputs;
  const TensorData* output = nullptr;

  /// For a program that only rearranges elements: the result has a history, which no write makes stale, and
  /// no elements.
  bool only_history = false;
};

}  // namespace ricci::core
