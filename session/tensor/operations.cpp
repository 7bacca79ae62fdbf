// Tensor's operators and functions, each a formula of the language.
#include "session/tensor/handle.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci {
namespace {

using core::Boundary;
using core::input_of;
using core::Workbench;

Tensor result_of(std::string_view formula, std::initializer_list<Input> inputs) {
  return core::make_tensor(Workbench::compute(formula, inputs));
}

Tensor binary(std::string_view formula, const Operand& left, const Operand& right) {
  return result_of(formula, {input_of(left), input_of(right)});
}

Tensor reduced(std::string_view name, const Tensor& tensor, const Extents& axes, bool keepdims) {
  return result_of(fmt::format("{}(a, axis=b, keepdims=c)", name),
                   {tensor, axes.empty() ? Input() : input_of(axes), keepdims});
}

Tensor joined(std::string_view name, const std::vector<Tensor>& parts, std::int64_t axis) {
  std::vector<std::string> names;
  names.reserve(parts.size());
  std::vector<Workbench::Argument> arguments{{"axis", axis}};
  std::string list;
  for (const Tensor& part : parts) {
    arguments.push_back({names.emplace_back(fmt::format("part{}", names.size())), part});
    list += names.back() + ",";
  }
  return core::make_tensor(Workbench::compute(fmt::format("{}(({}), axis)", name, list), arguments));
}

/// A leaf may be updated, as a step of training does. That has no part in any gradient.
Tensor& updated(Tensor& target, std::string_view formula, const Operand& other) {
  const core::TensorDataPtr data = core::data_of(target);
  Workbench::compute(formula, {Boundary::input(core::share(data->detached())), input_of(other)}, data.get());
  return target;
}

}  // namespace

bool Tensor::equal(const Tensor& other) const {
  const core::TensorDataPtr same =
      Workbench::compute("to(array_equal(a, to(b, a.device)), 'cpu')", {*this, other});
  return *same->array.elements<bool>();
}

Tensor Tensor::abs() const {
  return result_of("abs(a)", {*this});
}

Tensor Tensor::sqrt() const {
  return result_of("sqrt(a)", {*this});
}

Tensor Tensor::exp() const {
  return result_of("exp(a)", {*this});
}

Tensor Tensor::log() const {
  return result_of("log(a)", {*this});
}

Tensor Tensor::sin() const {
  return result_of("sin(a)", {*this});
}

Tensor Tensor::cos() const {
  return result_of("cos(a)", {*this});
}

Tensor Tensor::tanh() const {
  return result_of("tanh(a)", {*this});
}

Tensor Tensor::sigmoid() const {
  return result_of("sigmoid(a)", {*this});
}

Tensor Tensor::relu() const {
  return result_of("relu(a)", {*this});
}

Tensor Tensor::pow(const Operand& exponent) const {
  return binary("a ^ b", *this, exponent);
}

Tensor Tensor::minimum(const Operand& other) const {
  return binary("minimum(a, b)", *this, other);
}

Tensor Tensor::maximum(const Operand& other) const {
  return binary("maximum(a, b)", *this, other);
}

Tensor Tensor::clip(const Operand& low, const Operand& high) const {
  return result_of("clip(a, b, c)", {*this, input_of(low), input_of(high)});
}

Tensor Tensor::matmul(const Tensor& other) const {
  return binary("a @ b", *this, other);
}

Tensor Tensor::softmax(std::int64_t axis) const {
  return result_of("softmax(a, b)", {*this, axis});
}

Tensor Tensor::where(const Tensor& condition, const Operand& yes, const Operand& no) {
  return result_of("where(a, b, c)", {condition, input_of(yes), input_of(no)});
}

Tensor Tensor::concatenate(const std::vector<Tensor>& parts, std::int64_t axis) {
  return joined("concatenate", parts, axis);
}

Tensor Tensor::stack(const std::vector<Tensor>& parts, std::int64_t axis) {
  return joined("stack", parts, axis);
}

Tensor Tensor::sum(const Extents& axes, bool keepdims) const {
  return reduced("sum", *this, axes, keepdims);
}

Tensor Tensor::prod(const Extents& axes, bool keepdims) const {
  return reduced("prod", *this, axes, keepdims);
}

Tensor Tensor::mean(const Extents& axes, bool keepdims) const {
  return reduced("mean", *this, axes, keepdims);
}

Tensor Tensor::min(const Extents& axes, bool keepdims) const {
  return reduced("min", *this, axes, keepdims);
}

Tensor Tensor::max(const Extents& axes, bool keepdims) const {
  return reduced("max", *this, axes, keepdims);
}

Tensor Tensor::all(const Extents& axes, bool keepdims) const {
  return reduced("all", *this, axes, keepdims);
}

Tensor Tensor::any(const Extents& axes, bool keepdims) const {
  return reduced("any", *this, axes, keepdims);
}

Tensor Tensor::argmin(std::optional<std::int64_t> axis) const {
  return result_of("argmin(a, b)", {*this, input_of(axis)});
}

Tensor Tensor::argmax(std::optional<std::int64_t> axis) const {
  return result_of("argmax(a, b)", {*this, input_of(axis)});
}

Tensor Tensor::operator-() const {
  return result_of("-a", {*this});
}

Tensor Tensor::operator~() const {
  return result_of("~a", {*this});
}

Tensor& Tensor::operator+=(const Operand& other) {
  return updated(*this, "a + b", other);
}

Tensor& Tensor::operator-=(const Operand& other) {
  return updated(*this, "a - b", other);
}

Tensor& Tensor::operator*=(const Operand& other) {
  return updated(*this, "a * b", other);
}

Tensor& Tensor::operator/=(const Operand& other) {
  return updated(*this, "a / b", other);
}

Tensor operator+(const Operand& left, const Operand& right) {
  return binary("a + b", left, right);
}

Tensor operator-(const Operand& left, const Operand& right) {
  return binary("a - b", left, right);
}

Tensor operator*(const Operand& left, const Operand& right) {
  return binary("a * b", left, right);
}

Tensor operator/(const Operand& left, const Operand& right) {
  return binary("a / b", left, right);
}

Tensor operator%(const Operand& left, const Operand& right) {
  return binary("a % b", left, right);
}

Tensor operator&(const Operand& left, const Operand& right) {
  return binary("a & b", left, right);
}

Tensor operator|(const Operand& left, const Operand& right) {
  return binary("a | b", left, right);
}

Tensor operator<(const Operand& left, const Operand& right) {
  return binary("a < b", left, right);
}

Tensor operator<=(const Operand& left, const Operand& right) {
  return binary("a <= b", left, right);
}

Tensor operator>(const Operand& left, const Operand& right) {
  return binary("a > b", left, right);
}

Tensor operator>=(const Operand& left, const Operand& right) {
  return binary("a >= b", left, right);
}

Tensor operator==(const Operand& left, const Operand& right) {
  return binary("a == b", left, right);
}

Tensor operator!=(const Operand& left, const Operand& right) {
  return binary("a != b", left, right);
}

}  // namespace ricci
