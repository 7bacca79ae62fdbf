#pragma once

#include "eval/context.hpp"
#include "eval/environment.hpp"

namespace ricci::core {

/// Work of a session's outside any evaluation, on the calling thread.
class Errand {
 public:
  explicit Errand(std::shared_ptr<Environment> trunk, const std::stop_token& stop = {})
      : environment_(std::move(trunk)), context_(environment_, environment_.budget(), stop) {}

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] const Environment& environment() const { return environment_; }

 private:
  Environment environment_;
  Context context_;
};

}  // namespace ricci::core
