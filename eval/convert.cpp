#include "eval/convert.hpp"

#include "eval/builtins/builtin.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/number/integer.hpp"
#include "eval/number/reading.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

std::optional<DType> dtype_called(std::string_view name) {
  return name == "int" ? DType::int64 : name == "float" ? DType::float64 : dtype_named(name);
}

}  // namespace

std::int64_t to_integer(Context& context, const Value& value, std::string_view what) {
  if (value.is<BigIntegerPtr>()) {
    fail(ErrorKind::value, "{} is out of range: it does not fit in 64 bits", what);
  }
  if (value.is_integer()) {
    return saturated_integer(value);
  }
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr || (*tensor)->rank() != 0 || !is_integer((*tensor)->dtype())) {
    fail(ErrorKind::type, "{} must be an integer, not {}", what, describe(value));
  }
  return to_integer(context, item(context, *tensor), what);
}

double to_real(Context& context, const Value& value, std::string_view what) {
  if (value.is_integer() || value.is<double>()) {
    return number_as_double(value);
  }
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr || (*tensor)->rank() != 0) {
    fail(ErrorKind::type, "{} must be a real number, not {}", what, describe(value));
  }
  if (carries_derivative(**tensor)) {
    fail(ErrorKind::type, "there is no derivative by {}: make it a constant with detach(…)", what);
  }
  return to_real(context, item(context, *tensor), what);
}

const std::string& to_text(const Value& value, std::string_view what) {
  if (!value.is<StringPtr>()) {
    fail(ErrorKind::type, "{} must be a string, not {}", what, describe(value));
  }
  return value.as<StringPtr>()->text;
}

std::string_view text_or(const Value& value, std::string_view what, std::string_view absent) {
  return value.is<None>() ? absent : to_text(value, what);
}

std::optional<DType> named_dtype(const Value& value) {
  if (const auto* builtin = value.get_if<const Builtin*>()) {
    return dtype_called((*builtin)->name);
  }
  return value.is<DType>() ? std::optional(value.as<DType>()) : std::nullopt;
}

DType to_dtype(const Value& value, std::string_view what) {
  const auto* name = value.get_if<StringPtr>();
  if (const std::optional<DType> dtype = name != nullptr ? dtype_called((*name)->text) : named_dtype(value)) {
    return *dtype;
  }
  if (name != nullptr) {
    fail(ErrorKind::type, "{} must be a dtype such as float32, and '{:.40}' names none", what, (*name)->text);
  }
  fail(ErrorKind::type, "{} must be a dtype such as float32, not {}", what, describe(value));
}

double number_as_double(const Value& number) {
  if (const auto* real = number.get_if<double>()) {
    return *real;
  }
  return number.is<BigIntegerPtr>() ? integer_as_double(number)
                                    : static_cast<double>(saturated_integer(number));
}

Value integer_from_decimal(const BudgetPtr& budget, std::string_view decimal) {
  std::optional<Value> integer = read_integer(budget, decimal);
  if (!integer) {
    fail(ErrorKind::value, "'{:.40}' is not an integer", decimal);
  }
  return std::move(*integer);
}

}  // namespace ricci::core
