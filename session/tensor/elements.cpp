// What a Tensor is, and reading and writing its elements.
#include <ostream>

#include "algebra/array_algebra.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "expr/build.hpp"
#include "session/scopes/frozen.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/views.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci {
namespace {

using core::Array;
using core::data_of;
using core::TensorDataPtr;

core::ArrayAlgebra& algebra_of(const core::TensorData& data) {
  return core::Workbench::trunk()->algebra(data.device);
}

void require_readable_as(DType wanted, DType dtype) {
  if (core::is_complex(dtype) && !core::is_complex(wanted)) {
    core::fail(Error::Kind::type, "the elements of a {} tensor are read as std::complex",
               core::info(dtype).name);
  }
}

template <class T>
std::vector<T> converted(const Tensor& tensor) {
  const TensorDataPtr data = data_of(tensor);
  require_readable_as(dtype_for<T>, data->array.dtype);
  const Array dense = algebra_of(*data).to_host(data->array, {});
  std::vector<T> result(dense.size());
  core::visit_dtype(dense.dtype, [&]<class From>(From) {
    std::transform(dense.elements<From>(), dense.elements<From>() + dense.size(), result.begin(),
                   core::convert<T, From>);
  });
  return result;
}

/// Of rank 0.
Array element_at(const Array& array, const Extents& index) {
  if (index.size() != array.layout.rank()) {
    core::fail(Error::Kind::shape, "an index into shape {} has {} entries, not {}",
               core::to_string(array.shape()), array.layout.rank(), index.size());
  }
  std::int64_t offset = array.layout.offset;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    offset +=
        core::position_among(index[axis], array.shape()[axis], "the index") * array.layout.strides[axis];
  }
  return array.with_layout({{}, {}, offset});
}

void fill_part(const core::TensorData& data, const Array& part, const Number& value) {
  const core::Scalar element = core::to_scalar(core::plain_number(value), part.dtype);
  data.note_write();
  if (part.size() == 1 && part.storage->on_host()) {
    element.write(part.data());
  } else {
    algebra_of(data).fill(element, part, {});
  }
}

}  // namespace

bool Tensor::is_valid() const noexcept {
  return handle_ && handle_->data();
}

void Tensor::dispose() noexcept {
  if (handle_) {
    handle_->dispose();
  }
}

DType Tensor::dtype() const {
  return data_of(*this)->array.dtype;
}

Extents Tensor::shape() const {
  const TensorDataPtr data = data_of(*this);
  return {data->array.shape().begin(), data->array.shape().end()};
}

Extents Tensor::strides() const {
  const TensorDataPtr data = data_of(*this);
  return {data->array.layout.strides.begin(), data->array.layout.strides.end()};
}

std::size_t Tensor::dim() const {
  return data_of(*this)->array.layout.rank();
}

std::int64_t Tensor::size() const {
  return data_of(*this)->array.size();
}

std::string Tensor::device() const {
  return data_of(*this)->device.name();
}

bool Tensor::is_contiguous() const {
  const TensorDataPtr data = data_of(*this);
  return data->array.size() == 0 || data->array.layout.is_dense();
}

std::string Tensor::str() const {
  const TensorDataPtr data = data_of(*this);
  core::Workbench bench;
  return core::to_str(bench.context(), core::make_data(data->array, data->device));
}

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  return out << tensor.str();
}

void Tensor::require_one_element() const {
  if (const TensorDataPtr data = data_of(*this); data->array.size() != 1) {
    core::fail(Error::Kind::shape, "item: the tensor has shape {}, not one element",
               core::to_string(data->array.shape()));
  }
}

Number Tensor::read(const Extents& index, DType through) const {
  const TensorDataPtr data = data_of(*this);
  require_readable_as(through, data->array.dtype);
  const Array element = algebra_of(*data).to_host(element_at(data->array, index), {});
  const core::Scalar scalar = core::Scalar::read(element.dtype, element.data());
  if (through == DType::complex128) {
    return scalar.as<std::complex<double>>();
  }
  return through == DType::int64 ? Number(scalar.as<std::int64_t>()) : Number(scalar.as<double>());
}

std::vector<std::int64_t> Tensor::integers() const {
  return converted<std::int64_t>(*this);
}

std::vector<std::complex<double>> Tensor::complexes() const {
  return converted<std::complex<double>>(*this);
}

std::vector<double> Tensor::reals() const {
  return converted<double>(*this);
}

Buffer<std::byte> Tensor::bytes(DType dtype) const {
  const TensorDataPtr data = data_of(*this);
  const Array& array = data->array;
  if (dtype != array.dtype) {
    core::fail(Error::Kind::type, "buffer: the elements are {}, not {}", core::info(array.dtype).name,
               core::info(dtype).name);
  }
  if (data->device != core::Device{}) {
    core::fail(Error::Kind::device, "buffer: the tensor is on {}; call to(\"cpu\") first",
               data->device.name());
  }
  if (array.size() != 0 && !array.layout.is_dense()) {
    core::fail(Error::Kind::value, "buffer: the elements are not adjacent; call contiguous() first");
  }
  return {{array.data(), array.bytes()}, array.storage};
}

void Tensor::set(const Extents& index, Number value) {
  const TensorDataPtr data = data_of(*this);
  fill_part(*data, element_at(data->array, index), value);
}

void Tensor::fill(Number value) {
  const TensorDataPtr data = data_of(*this);
  fill_part(*data, data->array, value);
}

}  // namespace ricci
