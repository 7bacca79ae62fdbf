#pragma once

#include "eval/context.hpp"
#include "eval/environment.hpp"
#include "eval/value.hpp"
#include "ricci/value.hpp"

namespace ricci {

struct Value::State {
  std::shared_ptr<core::Environment> environment;  // Declared first, so that it outlives the value.
  core::Value value;

  [[nodiscard]] core::Context context(const std::stop_token& stop) const {
    return {*environment, environment->budget(), stop};
  }
};

}  // namespace ricci
