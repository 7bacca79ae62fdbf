#include "algebra/array_algebra.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "session/value_state.hpp"

namespace ricci {

bool Value::is_none() const {
  return state_->value.is<core::None>();
}

Tensor Value::tensor() const {
  core::Context context = state_->context({});
  const core::Array elements =
      core::to_host(context, core::to_tensor(context, state_->value, {}, core::Device{}));
  return Tensor(state_->environment->algebra({}).copy(elements, {}));
}

std::string Value::str(const std::stop_token& stop) const {
  core::Context context = state_->context(stop);
  return core::to_str(context, state_->value);
}

std::string Value::repr(const std::stop_token& stop) const {
  core::Context context = state_->context(stop);
  return core::to_repr(context, state_->value);
}

std::string Value::json(const std::stop_token& stop) const {
  core::Context context = state_->context(stop);
  return core::to_json(context, state_->value);
}

}  // namespace ricci
