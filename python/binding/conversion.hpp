#pragma once

#include <nanobind/nanobind.h>

#include <ricci/ricci.hpp>

// Between Python's objects and Ricci's. Each needs the GIL.
namespace ricci::python {

namespace nb = nanobind;

/// Shares the elements of a NumPy array or DLPack tensor, and keeps it alive. Only one that is byte-swapped
/// or not aligned is copied.
Tensor to_tensor(nb::handle array);

std::variant<Value, Tensor> to_variable(nb::handle object);
Vars to_vars(const nb::dict& variables);

/// Of NumPy's name for it.
DType to_dtype(std::string_view name);
std::string_view numpy_name(DType dtype);

/// A NumPy array with the tensor's own elements.
nb::object to_array(Tensor tensor);

/// A tensor of rank 0 is a NumPy scalar. What Python has no type for stays a Value.
nb::object to_python(const Tensor& tensor);
nb::object to_python(Value value);

}  // namespace ricci::python
