#pragma once

#include <thread>

#include "session/io/value_files.hpp"
#include "session/scopes/variable_store.hpp"

namespace ricci::core {

/// What a Session is. Thread-safe.
class Engine {
 public:
  explicit Engine(SessionOptions options);

  /// Without `print`, which is the trunk's alone.
  [[nodiscard]] const SessionOptions& options() const { return options_; }

  [[nodiscard]] const std::shared_ptr<Environment>& trunk() const { return trunk_; }
  [[nodiscard]] const std::shared_ptr<Scheduler>& scheduler() const { return scheduler_; }

  /// The host's own, which no sandbox forbids.
  [[nodiscard]] ValueFiles& files() { return files_; }

  /// Fails unless a program could refer to the variable.
  [[nodiscard]] Name variable_named(std::string_view text) const;

  void bind(std::string_view name, Input input);

  void set_device(Device device);

  [[nodiscard]] ParsedPtr parse(const Code& code, const std::stop_token& stop) const;

  ricci::Value evaluate(const Code& code, const EvalOptions& options);
  void start(Code code, const EvalOptions& options, Completion<ricci::Value> done);

  /// Runs a job on this thread, with the variables as earlier calls leave them.
  void with_snapshot(const Limits& limits, const std::function<Awaitable<>(const Course&, Snapshot)>& job);

 private:
  class Presence;
  struct Request;

  Awaitable<> serve(const Course& course, const Request& request, ricci::Value& result);

  SessionOptions options_;
  std::shared_ptr<Allocator> allocator_;
  ValueFiles files_;
  std::shared_ptr<Environment> trunk_;
  std::shared_ptr<Scheduler> scheduler_;
  VariableStore store_;
  std::mutex mutex_;
  std::vector<std::thread::id> blocked_threads_;
  JobGroup jobs_;  // Declared last, so that they end before anything that they use.
};

}  // namespace ricci::core
