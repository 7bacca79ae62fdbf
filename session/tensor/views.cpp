// Tensors that share another's elements.
#include "session/tensor/views.hpp"

#include "algebra/array_algebra.hpp"
#include "session/tensor/gradient.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci::core {

Shape shape_of(const Extents& extents) {
  // The lowest numbers would pass for symbolic extents.
  if (const auto negative = std::ranges::find_if(extents, [](std::int64_t extent) { return extent < 0; });
      negative != extents.end()) {
    fail(ErrorKind::shape, "an extent cannot be {}", *negative);
  }
  Shape shape(extents.begin(), extents.end());
  element_count(shape);
  return shape;
}

Shape shape_holding(const Extents& wanted, const Shape& source) {
  const std::int64_t count = element_count(source);
  Extents extents = wanted;
  if (const auto unknown = std::ranges::find(extents, -1); unknown != extents.end()) {
    *unknown = 1;
    *unknown = count / std::max<std::int64_t>(1, element_count(shape_of(extents)));
  }
  Shape shape = shape_of(extents);
  if (element_count(shape) != count) {
    fail(ErrorKind::shape, "cannot reshape {} elements of shape {} to {}", count, to_string(source),
         to_string({wanted.begin(), wanted.end()}));
  }
  return shape;
}

std::int64_t position_among(std::int64_t index, std::int64_t count, std::string_view what) {
  if (index < -count || index >= count) {
    fail(ErrorKind::value, "{} {} is out of range: there are {}", what, index, count);
  }
  return index < 0 ? index + count : index;
}

}  // namespace ricci::core

namespace ricci {
namespace {

using core::input_of;
using core::Layout;
using core::TensorDataPtr;

/// `formula`, in the source `a` and in `b`, gives the view's history if the source has one.
Tensor view_of(const TensorDataPtr& source, Layout layout, std::string_view formula,
               const Extents& argument) {
  core::TensorData view = source->viewed(std::move(layout));
  if (source->gradient) {
    view.gradient = core::Workbench::history(formula, source, input_of(argument));
  }
  return core::make_tensor(core::share(std::move(view)));
}

}  // namespace

Tensor Tensor::reshape(const Extents& shape) const {
  const TensorDataPtr data = core::data_of(*this);
  const core::Shape extents = core::shape_holding(shape, data->array.shape());
  const Extents known(extents.begin(), extents.end());
  const std::optional<Layout> layout =
      data->array.size() == 0 ? Layout::dense(extents) : data->array.layout.reshaped(extents);
  return layout ? view_of(data, *layout, "reshape(a, b)", known)
                : core::make_tensor(core::Workbench::compute("reshape(a, b)", {*this, input_of(known)}));
}

Tensor Tensor::transpose(const Extents& axes) const {
  const TensorDataPtr data = core::data_of(*this);
  const Layout& source = data->array.layout;
  const auto rank = static_cast<std::int64_t>(source.rank());
  Extents order;
  Layout layout{{}, {}, source.offset};
  for (std::int64_t place = 0; place < (axes.empty() ? rank : std::ssize(axes)); ++place) {
    const std::int64_t axis =
        axes.empty() ? rank - 1 - place : core::position_among(axes[place], rank, "the axis");
    if (std::ranges::count(order, axis) != 0 || (!axes.empty() && std::ssize(axes) != rank)) {
      core::fail(Error::Kind::shape, "transpose: the axes must name each of {} once", rank);
    }
    order.push_back(axis);
    layout.shape.push_back(source.shape[axis]);
    layout.strides.push_back(source.strides[axis]);
  }
  return view_of(data, std::move(layout), "transpose(a, b)", order);
}

Tensor Tensor::slice(std::int64_t axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                     std::int64_t step) const {
  const TensorDataPtr data = core::data_of(*this);
  Layout layout = data->array.layout;
  axis = core::position_among(axis, static_cast<std::int64_t>(layout.rank()), "the axis");
  const core::Range range = core::Slice{start, stop, step}.over(layout.shape[axis]);
  layout.offset += range.size == 0 ? 0 : range.start * layout.strides[axis];
  layout.shape[axis] = range.size;
  const std::int64_t stride = range.size > 1 ? range.step : 1;  // A step past the end may be of any size.
  layout.strides[axis] *= stride;
  return view_of(data, std::move(layout), "swapaxes(swapaxes(a, 0, b[0])[b[1]::b[2]][:b[3]], 0, b[0])",
                 {axis, range.start, stride, range.size});
}

Tensor Tensor::operator[](std::int64_t index) const {
  const TensorDataPtr data = core::data_of(*this);
  Layout layout = data->array.layout;
  if (layout.rank() == 0) {
    core::fail(Error::Kind::shape, "a tensor of rank 0 has no axis to index");
  }
  layout.offset += core::position_among(index, layout.shape.front(), "the index") * layout.strides.front();
  layout.shape.erase(layout.shape.begin());
  layout.strides.erase(layout.strides.begin());
  return view_of(data, std::move(layout), "a[b[0]]", {index});
}

void Tensor::set_data(const Tensor& other) {
  const TensorDataPtr old = core::data_of(*this);
  core::TensorData data = core::data_of(other)->detached();
  if (old->gradient && (!old->gradient->is_leaf() || !core::is_floating(data.array.dtype))) {
    core::fail(Error::Kind::type,
               "set_data: a tensor that requires a gradient must be a leaf, and stay floating");
  }
  const bool gradient_fits = data.type() == old->type() && data.device == old->device;
  data.gradient = gradient_fits || !old->gradient ? old->gradient : std::make_shared<core::GradientNode>();
  handle_->replace(core::share(std::move(data)));
}

bool Tensor::shares_storage_with(const Tensor& other) const {
  return core::data_of(*this)->array.storage == core::data_of(other)->array.storage;
}

}  // namespace ricci
