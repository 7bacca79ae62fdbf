#include "ricci/tensor.hpp"

#include "algebra/error.hpp"
#include "algebra/scalar.hpp"
#include "session/borrowed_storage.hpp"

namespace ricci {
namespace {

template <class T>
std::vector<T> converted(const core::Array& dense) {
  if (core::is_complex(dense.dtype) && !core::ComplexElement<T>) {
    core::fail(Error::Kind::type, "the elements of a {} tensor are read as std::complex",
               core::info(dense.dtype).name);
  }
  std::vector<T> result(dense.size());
  core::visit_dtype(dense.dtype, [&]<class From>(From) {
    std::transform(dense.elements<From>(), dense.elements<From>() + dense.size(), result.begin(),
                   core::convert<T, From>);
  });
  return result;
}

}  // namespace

Tensor::Tensor(core::Array array) : array_(std::make_shared<const core::Array>(std::move(array))) {}

Tensor Tensor::from_blob(void* data, DType dtype, const std::vector<std::int64_t>& shape) {
  const core::Shape extents(shape.begin(), shape.end());
  const std::size_t size = core::info(dtype).size;
  const std::size_t bytes = static_cast<std::size_t>(core::element_count(extents)) * size;
  if ((data == nullptr && bytes != 0) ||
      reinterpret_cast<std::uintptr_t>(data) % core::info(core::real_dtype(dtype)).size != 0) {
    core::fail(Error::Kind::value, "from_blob: the data is null or not aligned for {}",
               core::info(dtype).name);
  }
  return Tensor({dtype, core::Layout::dense(extents),
                 std::make_shared<core::BorrowedStorage>(static_cast<std::byte*>(data), bytes)});
}

DType Tensor::dtype() const {
  return array_->dtype;
}

std::vector<std::int64_t> Tensor::shape() const {
  return {array_->shape().begin(), array_->shape().end()};
}

void Tensor::require_one_element() const {
  if (array_->size() != 1) {
    core::fail(Error::Kind::shape, "item: the tensor has shape {}, not one element",
               core::to_string(array_->shape()));
  }
}

std::vector<std::int64_t> Tensor::integers() const {
  return converted<std::int64_t>(*array_);
}

std::vector<std::complex<double>> Tensor::complexes() const {
  return converted<std::complex<double>>(*array_);
}

std::vector<double> Tensor::reals() const {
  return converted<double>(*array_);
}

}  // namespace ricci
