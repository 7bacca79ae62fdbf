#pragma once

#include <concepts>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ricci/expression.hpp"
#include "ricci/function.hpp"
#include "ricci/limits.hpp"
#include "ricci/tensor.hpp"
#include "ricci/variables.hpp"

namespace ricci {

class Session;

struct TensorSpec {
  Extents shape;
  DType dtype = DType::float64;

  bool operator==(const TensorSpec&) const = default;
};

/// By the name of an input or output.
using TensorSpecs = std::map<std::string, TensorSpec>;

/// What a Worker gave, by name. The tensors are the caller's own, and require no gradient.
class RICCI_API Outputs {
 public:
  using Entry = std::pair<std::string, Tensor>;

  Outputs() = default;
  explicit Outputs(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  /// Throws Error if there is none of that name.
  [[nodiscard]] Tensor operator[](std::string_view name) const;

  /// The default output, which is the first.
  [[nodiscard]] Tensor front() const;

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

/// Of the tensors that a Worker has made, in bytes.
struct WorkerMemory {
  std::size_t live = 0;
  std::size_t reserved = 0;     ///< Freed, and kept for the next execution.
  std::size_t allocations = 0;  ///< How many blocks it has ever taken from the system.
};

/// A Worker's tensor memory through one execution. Fused work counts where its result is needed.
struct RICCI_API MemoryReport {
  struct Snapshot {
    std::size_t line = 0;  ///< 0 for the last, in which the outputs are computed.
    std::string statement;
    std::size_t live = 0;  ///< After it.
    std::size_t peak = 0;  ///< During it.
  };

  std::vector<Snapshot> snapshots;

  /// As a table.
  [[nodiscard]] std::string str() const;
};

/// Runs a Ricci function as a model, in memory of its own that counts against the Session's limit.
///
/// The inputs are the function's parameters. The outputs are the entries of the dict that it gives, the items
/// of a tuple, or else its one value. The `const` methods may be called from many threads at once.
class RICCI_API Worker {
 public:
  /// `function` is a program that gives one: a name, or `x -> relu(x @ W)`. The Worker keeps the Session's
  /// variables as they are now. `output_names` name a tuple's items or the one value, or pick among a dict's
  /// entries; by default items are `output0`, `output1` and so on, and one value is `output`.
  Worker(Session& session, const Code& function, std::vector<std::string> output_names = {},
         const Limits& limits = {});
  Worker(Worker&& other) noexcept;
  Worker& operator=(Worker&& other) noexcept;

  /// Cancels its executions, waits for them, and frees all but the outputs that the caller still holds.
  ~Worker();

  [[nodiscard]] const std::vector<std::string>& input_names() const;

  /// For executions that leave the input out, in place of any default of the function's own.
  void set_default(std::string_view input, Input value);

  /// Gives the outputs' shapes for such inputs, and plans and reserves so that executing with them takes no
  /// new tensor memory. It rehearses the function on made-up elements: it prints nothing and cannot use
  /// files, but does call the host's functions. Inputs that have defaults may be left out.
  TensorSpecs prepare(const TensorSpecs& inputs, const Limits& limits = {});

  /// Likewise on samples, for a function that refuses made-up elements, or whose work depends on them.
  TensorSpecs prepare_on(const Vars& samples, const Limits& limits = {});

  Outputs execute(const Vars& inputs = {}, const Limits& limits = {}) const;

  /// With the default input, which is the first. A template only so that `execute({}, limits)` means the
  /// above.
  template <std::same_as<Tensor> Exactly>
  Outputs execute(const Exactly& input, const Limits& limits = {}) const {
    return execute(Vars{{default_input(), input}}, limits);
  }

  /// Executes on the Session's threads, as `Session::start` does. <ricci/async.hpp> has it for Asio.
  void start(const Vars& inputs, const Limits& limits, Completion<Outputs> done) const;

  /// Executes once, with a snapshot after each statement of the function. Nothing else should run meanwhile.
  MemoryReport profile(const Vars& inputs = {}, const Limits& limits = {});

  [[nodiscard]] WorkerMemory memory() const;

  /// Gives what is reserved back to the system.
  void reset_allocator();

 private:
  class State;

  [[nodiscard]] const std::string& default_input() const;

  std::unique_ptr<State> state_;
};

}  // namespace ricci
