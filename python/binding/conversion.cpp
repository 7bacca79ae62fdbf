#include "python/binding/conversion.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

namespace ricci::python {
namespace {

using Code = nb::dlpack::dtype_code;
using Borrowed = nb::ndarray<nb::ro, nb::device::cpu>;

struct Element {
  DType dtype;
  std::string_view name;
  Code code;
  std::uint8_t bits;

  [[nodiscard]] nb::dlpack::dtype described() const { return {static_cast<std::uint8_t>(code), bits, 1}; }
  [[nodiscard]] std::size_t alignment() const { return bits / (code == Code::Complex ? 16 : 8); }
};

constexpr auto elements = std::to_array<Element>({
    {DType::float64, "float64", Code::Float, 64},
    {DType::float32, "float32", Code::Float, 32},
    {DType::float16, "float16", Code::Float, 16},
    {DType::bfloat16, "bfloat16", Code::Bfloat, 16},
    {DType::int64, "int64", Code::Int, 64},
    {DType::int32, "int32", Code::Int, 32},
    {DType::int16, "int16", Code::Int, 16},
    {DType::int8, "int8", Code::Int, 8},
    {DType::uint64, "uint64", Code::UInt, 64},
    {DType::uint32, "uint32", Code::UInt, 32},
    {DType::uint16, "uint16", Code::UInt, 16},
    {DType::uint8, "uint8", Code::UInt, 8},
    {DType::bool_, "bool", Code::Bool, 8},
    {DType::complex64, "complex64", Code::Complex, 64},
    {DType::complex128, "complex128", Code::Complex, 128},
});

const Element& element_of(DType dtype) {
  return elements.at(std::ranges::find(elements, dtype, &Element::dtype) - elements.begin());
}

/// The part of the package that is written in Python, for what is seldom needed.
nb::object helper(const char* name) {
  return nb::module_::import_("ricci._objects").attr(name);
}

/// Nothing if the elements cannot be read where they lie.
std::optional<Tensor> borrowed(nb::handle object) {
  Borrowed array;
  if (!nb::try_cast(object, array, false)) {
    return std::nullopt;
  }
  const auto* element = std::ranges::find(elements, array.dtype(), &Element::described);
  if (element == elements.end() ||
      reinterpret_cast<std::uintptr_t>(array.data()) % element->alignment() != 0) {
    return std::nullopt;
  }
  // No program writes to a blob. Letting go of the array takes the GIL by itself.
  return Tensor::from_blob(
      const_cast<void*>(array.data()), element->dtype, {array.shape_ptr(), array.shape_ptr() + array.ndim()},
      {array.stride_ptr(), array.stride_ptr() + array.ndim()}, [array](void* /*data*/) {});
}

/// A subclass, such as a masked array, may mean more than its elements.
bool is_plain_array(nb::handle object) {
  return std::string_view(Py_TYPE(object.ptr())->tp_name) == "numpy.ndarray";
}

Value integer(nb::handle object) {
  if (std::int64_t small = 0; nb::try_cast(object, small)) {
    return small;
  }
  return Session().eval(nb::cast<std::string>(nb::builtins()["hex"](object)));
}

/// Nothing for an array.
std::optional<Value> plain_value(nb::handle object, int depth);

Value member(nb::handle object, int depth) {
  constexpr int most_depth = 200;
  if (depth > most_depth) {
    throw nb::value_error("the tuples and dicts are nested too deeply, or hold themselves");
  }
  std::optional<Value> value = plain_value(object, depth + 1);
  return value ? *std::move(value) : Value(to_tensor(object));
}

std::optional<Value> plain_value(nb::handle object, int depth) {
  if (is_plain_array(object)) {
    return std::nullopt;
  }
  if (object.is_none()) {
    return Value();
  }
  if (PyFloat_CheckExact(object.ptr()) || PyComplex_CheckExact(object.ptr())) {
    return PyFloat_CheckExact(object.ptr()) ? Value(nb::cast<double>(object))
                                            : Value(nb::cast<std::complex<double>>(object));
  }
  if (PyLong_Check(object.ptr())) {
    return PyBool_Check(object.ptr()) ? Value(nb::cast<bool>(object)) : integer(nb::int_(object));
  }
  if (nb::isinstance<nb::str>(object)) {
    const auto text = nb::cast<nb::bytes>(object.attr("encode")());
    return Value(std::string_view(text.c_str(), text.size()));
  }
  if (nb::isinstance<Value>(object)) {
    return nb::cast<Value>(object);
  }
  if (nb::isinstance<nb::dict>(object)) {
    std::vector<std::pair<std::string, Value>> entries;
    for (const auto [key, item] : nb::borrow<nb::dict>(object)) {
      if (!nb::isinstance<nb::str>(key)) {
        throw nb::type_error("the keys of a dict must be strings");
      }
      entries.emplace_back(nb::cast<std::string>(key), member(item, depth));
    }
    return Value::dict(entries);
  }
  const bool is_list_of_strings =
      nb::isinstance<nb::list>(object) && nb::len(object) != 0 && nb::isinstance<nb::str>(object[0]);
  if (nb::isinstance<nb::tuple>(object) || is_list_of_strings) {
    std::vector<Value> items;
    for (const nb::handle item : object) {
      items.push_back(member(item, depth));
    }
    return Value::tuple(items);
  }
  return std::nullopt;
}

/// The whole is let go first, so that each part may be the sole holder of its elements.
nb::object container(Value whole) {
  const bool is_dict = whole.kind() == Value::Kind::dict;
  const std::vector<std::string> keys = is_dict ? whole.keys() : std::vector<std::string>();
  std::vector<Value> parts;
  for (std::size_t position = 0, size = whole.size(); position < size; ++position) {
    parts.push_back(whole[position]);
  }
  whole = {};
  nb::list items;
  for (Value& part : parts) {
    items.append(to_python(std::move(part)));
  }
  if (!is_dict) {
    return nb::tuple(items);
  }
  nb::dict entries;
  for (std::size_t position = 0; position < keys.size(); ++position) {
    entries[nb::cast(keys[position])] = items[position];
  }
  return entries;
}

}  // namespace

Tensor to_tensor(nb::handle array) {
  std::optional<Tensor> tensor = is_plain_array(array) ? borrowed(array) : std::nullopt;
  tensor = tensor ? tensor : borrowed(helper("as_array")(array));
  tensor = tensor ? tensor : borrowed(helper("copied")(array));
  return std::move(tensor).value();
}

std::variant<Value, Tensor> to_variable(nb::handle object) {
  if (std::optional<Value> value = plain_value(object, 0)) {
    return *std::move(value);
  }
  return to_tensor(object);
}

Vars to_vars(const nb::dict& variables) {
  Vars vars;
  for (const auto [name, object] : variables) {
    try {
      vars.set(nb::cast<std::string>(name),
               std::visit([](const auto& given) { return Input(given); }, to_variable(object)));
    } catch (nb::python_error& error) {
      error.value().attr("add_note")(nb::str("in the value of {}").format(name));
      throw;
    }
  }
  return vars;
}

DType to_dtype(std::string_view name) {
  const auto* element = std::ranges::find(elements, name, &Element::name);
  if (element == elements.end()) {
    throw nb::type_error(("Ricci has no dtype " + std::string(name)).c_str());
  }
  return element->dtype;
}

std::string_view numpy_name(DType dtype) {
  return element_of(dtype == DType::bfloat16 ? DType::float32 : dtype).name;
}

nb::object to_array(Tensor tensor) {
  tensor = tensor.dtype() == DType::bfloat16 ? tensor.cast(DType::float32) : tensor;
  tensor = tensor.device() == "cpu" ? tensor : tensor.to("cpu");
  auto bytes = std::make_unique<Buffer<std::byte>>(tensor.buffer());
  std::byte* data = bytes->data();
  const nb::capsule owner(bytes.release(),
                          [](void* held) noexcept { delete static_cast<Buffer<std::byte>*>(held); });
  const Extents extents = tensor.shape();
  const std::vector<std::size_t> shape(extents.begin(), extents.end());
  const Element& element = element_of(tensor.dtype());
  const nb::object array =
      nb::ndarray<nb::numpy>(data, shape.size(), shape.data(), owner, nullptr, element.described())
          .cast(nb::rv_policy::reference);

  // They would arrive as `longlong`, which to `isinstance` is no `int64`.
  const bool is_long = element.dtype == DType::int64 || element.dtype == DType::uint64;
  return is_long ? array.attr("view")(element.name) : array;
}

nb::object to_python(const Tensor& tensor) {
  const nb::object array = to_array(tensor);
  return tensor.dim() == 0 ? array[nb::tuple()] : array;
}

nb::object to_python(Value value) {
  switch (value.kind()) {
    case Value::Kind::none:
      return nb::none();
    case Value::Kind::boolean:
      return nb::bool_(value.as<bool>());
    case Value::Kind::integer:
      return helper("integer")(value.str());
    case Value::Kind::real:
      return nb::float_(value.as<double>());
    case Value::Kind::complex:
      return nb::cast(value.as<std::complex<double>>());
    case Value::Kind::string:
      return nb::cast(value.as<std::string>());
    case Value::Kind::tensor:
      return to_python(value.take_tensor());
    case Value::Kind::tuple:
    case Value::Kind::dict:
      return container(std::move(value));
    default:
      return nb::cast(std::move(value));
  }
}

}  // namespace ricci::python
