#include "eval/tensor/tensor.hpp"

#include <algorithm>

#include "algebra/array_algebra.hpp"
#include "eval/comparison.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/number/integer.hpp"
#include "eval/plan/force.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

NodePtr convert_value(Context& context, const Value& value, std::optional<DType> dtype, Device device,
                      std::size_t depth);

/// The elements of a tensor that the host can read without waiting, or null.
const Array* host_elements(const GraphNode& node) {
  return node.finished() && node.value().storage->on_host() ? &node.value() : nullptr;
}

NodePtr vector_of_numbers(Context& context, std::span<const Value> numbers, std::optional<DType> wanted,
                          Device device) {
  DType dtype = wanted.value_or(numbers.empty() ? DType::float64 : DType::bool_);
  if (!wanted) {
    for (const Value& number : numbers) {
      dtype = promote(dtype, dtype_of_number(number));
    }
    const auto is_word = [](const Value& number) {
      return number.is_integer() && holds_integer(DType::uint64, number);
    };
    if (dtype == DType::float64 && !numbers.empty() && std::ranges::all_of(numbers, is_word)) {
      dtype = DType::uint64;
    }
  }
  Array array =
      context.environment().algebra({}).allocate({dtype, {static_cast<std::int64_t>(numbers.size())}});
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    to_scalar(numbers[index], dtype).write(array.data() + index * info(dtype).size);
  }
  return from_host(context, std::move(array), device);
}

/// Small parts that are at hand are copied at once: a graph and a kernel for each would cost far more.
std::optional<Array> stack_on_host(Context& context, std::span<const NodePtr> parts, const TensorType& type) {
  constexpr std::int64_t small = 4096;
  const auto at_hand = [](const NodePtr& part) {
    const Array* elements = host_elements(*part);
    return part->size() <= small && !part->traced() &&
           (part->constant() != nullptr || (elements != nullptr && elements->layout.is_dense()));
  };
  if (!std::ranges::all_of(parts, at_hand)) {
    return std::nullopt;
  }
  Array stacked = context.environment().algebra({}).allocate(type);
  std::byte* out = stacked.data();
  for (const NodePtr& part : parts) {
    for (std::int64_t index = 0; index < part->size(); ++index, out += info(type.dtype).size) {
      const Scalar* constant = part->constant();
      const Scalar element =
          constant != nullptr
              ? *constant
              : Scalar::read(part->dtype(), part->value().data() + index * info(part->dtype()).size);
      element.cast(type.dtype).write(out);
    }
  }
  return stacked;
}

NodePtr stack_items(Context& context, std::span<const Value> items, std::optional<DType> dtype, Device device,
                    std::size_t depth) {
  context.poll();
  if (depth >= max_rank) {
    fail(ErrorKind::shape, "a tensor has at most {} axes", max_rank);
  }
  expect_pass(context, 10.0 * static_cast<double>(items.size()));
  if (std::ranges::all_of(items, &Value::is_number)) {
    return vector_of_numbers(context, items, dtype, device);
  }
  device = device_among(items).value_or(device);
  std::vector<NodePtr> parts;
  DType common = DType::bool_;
  for (const Value& item : items) {
    parts.push_back(convert_value(context, item, dtype, device, depth + 1));
    common = promote(common, parts.back()->dtype());
    if (parts.back()->shape() != parts.front()->shape()) {
      fail(ErrorKind::shape,
           "the items of a tensor must have one shape, but item 0 has {} and item {} has {}",
           to_string(parts.front()->shape()), parts.size() - 1, to_string(parts.back()->shape()));
    }
  }
  device = common_device(parts);
  Shape shape = parts.front()->shape();
  shape.insert(shape.begin(), static_cast<std::int64_t>(parts.size()));
  if (std::optional<Array> stacked = stack_on_host(context, parts, {common, shape})) {
    return from_host(context, std::move(*stacked), device);
  }
  shape.front() = 1;
  for (NodePtr& part : parts) {
    part = make_reshape(make_cast(part, common), shape);
  }
  return make_concatenate(parts, 0);
}

NodePtr convert_value(Context& context, const Value& value, std::optional<DType> dtype, Device device,
                      std::size_t depth) {
  if (const auto* tensor = value.get_if<NodePtr>()) {
    return make_cast(*tensor, dtype.value_or((*tensor)->dtype()));
  }
  if (value.is_number()) {
    return make_constant(to_scalar(value, dtype ? *dtype : dtype_of_number(value)), {}, device);
  }
  if (const auto* tuple = value.get_if<TuplePtr>()) {
    return stack_items(context, (*tuple)->items(), dtype, device, depth);
  }
  if (const auto* range = value.get_if<RangePtr>()) {
    return make_cast(make_count((*range)->size, device, (*range)->start, (*range)->step),
                     dtype.value_or(DType::int64));
  }
  fail(ErrorKind::type, "expected a tensor or a number, not {}", describe(value));
}

/// The first value, among the items or in their tuples, that no tensor can hold.
const Value* first_without_elements(Context& context, std::span<const Value> items) {
  for (const Value& item : items) {
    context.poll();
    const auto* tuple = item.get_if<TuplePtr>();
    // Only its own items, since tuples that share their parts may stand for very many.
    for (const Value& member : tuple != nullptr ? (*tuple)->items() : std::span(&item, 1)) {
      if (!converts_to_tensor(member)) {
        return &member;
      }
    }
  }
  return nullptr;
}

}  // namespace

DType dtype_of_number(const Value& number) {
  if (number.is<bool>()) {
    return DType::bool_;
  }
  if (number.is<BigIntegerPtr>() && holds_integer(DType::uint64, number)) {
    return DType::uint64;
  }
  if (number.is<Complex>()) {
    return DType::complex128;
  }
  return number.is_integer() ? DType::int64 : DType::float64;
}

bool holds_integer(DType dtype, const Value& integer) {
  if (integer.is<BigIntegerPtr>()) {
    return dtype == DType::uint64 && integer_sign(integer) > 0 && integer_bits(integer) <= 64;
  }
  const Scalar wide = Scalar::of(saturated_integer(integer));
  return wide.cast(dtype).cast(DType::int64) == wide &&
         (dtype != DType::uint64 || integer_sign(integer) >= 0);
}

std::optional<Device> device_among(std::span<const Value> values) {
  const auto found = std::ranges::find_if(values, &Value::is<NodePtr>);
  return found == values.end() ? std::nullopt : std::optional(found->as<NodePtr>()->device());
}

NodePtr to_tensor(Context& context, const Value& value, std::optional<DType> dtype,
                  std::optional<Device> device) {
  return convert_value(context, value, dtype, device.value_or(context.environment().default_device()), 0);
}

Value tensor_literal(Context& context, std::span<const Value> items) {
  if (!items.empty() && std::ranges::all_of(items, &Value::is<StringPtr>)) {
    return make_tuple(context.budget(), {items.begin(), items.end()});
  }
  try {
    return stack_items(context, items, std::nullopt, context.environment().default_device(), 0);
  } catch (const Error& error) {
    const bool is_mismatch = error.kind() == ErrorKind::type || error.kind() == ErrorKind::shape;
    if (const Value* misfit = is_mismatch ? first_without_elements(context, items) : nullptr) {
      fail(ErrorKind::type, "[…] is a tensor, and cannot hold {}: write a tuple, as in (a, b)",
           describe(*misfit));
    }
    throw;
  }
}

Scalar to_scalar(const Value& number, DType dtype) {
  if (const auto* real = number.get_if<double>()) {
    return Scalar::of(*real).cast(dtype);
  }
  if (const auto* complex = number.get_if<Complex>()) {
    if (!is_complex(dtype) && dtype != DType::bool_) {
      fail(ErrorKind::type, "a complex number cannot become {}: use real, imag or abs", info(dtype).name);
    }
    return Scalar::of(*complex).cast(dtype);
  }
  const auto* integer = number.get_if<std::int64_t>();
  if (is_integer(dtype) && (integer == nullptr || dtype != DType::int64) && !holds_integer(dtype, number)) {
    fail(ErrorKind::value,
         "the integer{} is out of range for {}: convert it with float(), or use a wider dtype",
         integer != nullptr ? fmt::format(" {}", *integer) : "", info(dtype).name);
  }
  if (!number.is<BigIntegerPtr>()) {
    return Scalar::of(integer != nullptr ? *integer : std::int64_t{number.as<bool>()}).cast(dtype);
  }
  return is_integer(dtype) ? Scalar::of(integer_as_word(number))
                           : Scalar::of(number_as_double(number)).cast(dtype);
}

Value to_number(const Scalar& scalar) {
  switch (info(scalar.dtype()).kind) {
    case DTypeKind::boolean:
      return scalar.as<bool>();
    case DTypeKind::unsigned_integer:
      return integer_from_word(scalar.as<std::uint64_t>());
    case DTypeKind::signed_integer:
      return scalar.as<std::int64_t>();
    case DTypeKind::floating:
      return scalar.as<double>();
    default:
      return scalar.as<Complex>();
  }
}

std::optional<Scalar> known_element(const GraphNode& tensor) {
  if (const Scalar* value = tensor.constant()) {
    return *value;
  }
  const Array* elements = tensor.size() == 1 ? host_elements(tensor) : nullptr;
  return elements != nullptr ? std::optional(Scalar::read(elements->dtype, elements->data())) : std::nullopt;
}

Value item(Context& context, const NodePtr& tensor) {
  if (tensor->size() != 1) {
    fail(ErrorKind::shape, "only a tensor of one element is a number, not one of shape {}",
         to_string(tensor->shape()));
  }
  const std::optional<Scalar> known = known_element(*tensor);
  return to_number(known ? *known : Scalar::read(tensor->dtype(), to_host(context, tensor).data()));
}

Array to_host(Context& context, const NodePtr& tensor) {
  const Array& value = force(context, tensor);
  if (!value.storage->on_host()) {
    context.expect_wait();
  } else if (!value.layout.is_dense()) {
    expect_pass(context, static_cast<double>(value.size()));
  }
  return context.environment().algebra(tensor->device()).to_host(value, context.stop());
}

NodePtr from_host(Context& context, Array array, Device device) {
  if (device != Device{} && array.size() != 0) {
    expect_pass(context, static_cast<double>(array.size()));
    array = context.environment().algebra(device).from_host(array, context.stop());
  }
  return make_data(std::move(array), device);
}

NodePtr to_device(Context& context, const NodePtr& tensor, Device device) {
  if (tensor->device() == device) {
    return tensor;
  }
  context.expect_wait();
  static_cast<void>(context.environment().algebra(device));  // A missing device is this statement's error.
  if (const Scalar* value = tensor->constant()) {
    return make_constant(*value, tensor->shape(), device);
  }
  if (tensor->traced()) {
    return std::make_shared<GraphNode>(Transfer{}, tensor->type(), device, Operands{tensor});
  }
  return from_host(context, to_host(context, tensor), device);
}

}  // namespace ricci::core
