// Copies of Tensors, on one device and between two.
#include "algebra/array_algebra.hpp"
#include "eval/plan/force.hpp"
#include "expr/build.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci {
namespace {

using core::Array;
using core::data_of;
using core::Device;
using core::TensorData;
using core::TensorDataPtr;
using core::Workbench;

void copy_elements(const TensorData& source, const TensorData& target, Copying copying) {
  Workbench bench;
  const core::NodePtr node =
      core::make_broadcast(core::make_cast(core::make_data(source.array, source.device), target.array.dtype),
                           target.array.shape());
  target.note_write();
  if (source.device == target.device) {
    return core::write_into(bench.context(), node, target, core::may_overlap(source.array, target.array));
  }
  const Array& elements = core::force(bench.context(), node);
  const Device waited = target.device == Device{} ? source.device : target.device;
  if (target.device == Device{}) {
    bench.algebra(source.device).download(elements, target.array, {});
  } else {
    bench.algebra(target.device).upload(bench.algebra(source.device).to_host(elements, {}), target.array, {});
  }
  if (copying == Copying::blocking) {
    bench.algebra(waited).synchronize({});
  }
}

TensorData pinned_like(const TensorData& model, Device gpu) {
  TensorData pinned(Workbench::trunk()->algebra(gpu).allocate_pinned(model.type()), {});
  pinned.is_pinned = gpu != Device{};
  return pinned;
}

}  // namespace

void Tensor::copy_from(const Tensor& source, Copying copying) {
  copy_elements(*data_of(source), *data_of(*this), copying);
}

Tensor Tensor::clone() const {
  return copy_to(device(), Copying::non_blocking);
}

Tensor Tensor::clone_empty() const {
  return zeros(shape(), {.dtype = dtype(), .device = device()});
}

Tensor Tensor::contiguous() const {
  return is_contiguous() ? *this : clone();
}

Tensor Tensor::cast(DType dtype) const {
  return dtype == this->dtype()
             ? *this
             : core::make_tensor(Workbench::compute("astype(a, b)", {*this, core::input_of(dtype)}));
}

Tensor Tensor::to(std::string_view device, Copying copying) const {
  return Device::parse(device) == data_of(*this)->device ? *this : copy_to(device, copying);
}

Tensor Tensor::copy_to(std::string_view device, Copying copying) const {
  const TensorDataPtr source = data_of(*this);
  if (source->gradient) {
    return core::make_tensor(Workbench::compute("to(a, b)", {*this, device}));
  }
  const Device where = Device::parse(device);
  // Only pinned memory can be written while the host goes on.
  TensorData copy = where == Device{} && copying == Copying::non_blocking
                        ? pinned_like(*source, source->device)
                        : TensorData(Workbench::trunk()->algebra(where).allocate(source->type()), where);
  copy_elements(*source, copy, copying);
  return core::make_tensor(core::share(std::move(copy)));
}

Tensor Tensor::pin_memory() const {
  const TensorDataPtr source = data_of(*this);
  if (source->is_pinned) {
    return *this;
  }
  const std::vector<Device> devices = Workbench::trunk()->host().devices();
  const Device first_gpu = devices.size() > 1 ? devices[1] : Device{};
  TensorData pinned = pinned_like(*source, source->device == Device{} ? first_gpu : source->device);
  copy_elements(*source, pinned, Copying::blocking);
  pinned.gradient = Workbench::history("to(a, b)", source, "cpu");
  return core::make_tensor(core::share(std::move(pinned)));
}

bool Tensor::is_pinned() const {
  return data_of(*this)->is_pinned;
}

void Tensor::synchronize(std::string_view device) {
  Workbench::trunk()->algebra(Device::parse(device)).synchronize({});
}

}  // namespace ricci
