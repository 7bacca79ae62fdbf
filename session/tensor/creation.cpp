// New Tensors, from the host's elements, constants, random numbers and files.
#include <cstring>

#include "algebra/array_algebra.hpp"
#include "eval/containers.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "session/engine.hpp"
#include "session/scopes/frozen.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/views.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci {
namespace {

using core::input_of;
using core::Workbench;

/// Memory from the host application.
class BlobStorage final : public core::Storage {
 public:
  explicit BlobStorage(std::shared_ptr<void> blob) : blob_(std::move(blob)) {
    point_at(static_cast<std::byte*>(blob_.get()), 0);
  }

  void cover(std::span<std::byte> bytes) { point_at(bytes.data(), bytes.size()); }

  [[nodiscard]] bool writable() const override { return false; }

 private:
  std::shared_ptr<void> blob_;
};

std::shared_ptr<void> owning(void* data, std::function<void(void*)> deleter) {
  return {data, [deleter = std::move(deleter)](void* owned) {
            if (deleter) {
              deleter(owned);
            }
          }};
}

Tensor of_blob(std::shared_ptr<void> blob, DType dtype, core::Layout layout) {
  auto* data = static_cast<std::byte*>(blob.get());
  if ((data == nullptr && layout.size() != 0) ||
      reinterpret_cast<std::uintptr_t>(data) % core::info(core::real_dtype(dtype)).size != 0) {
    core::fail(Error::Kind::value, "from_blob: the data is null or not aligned for {}",
               core::info(dtype).name);
  }
  const auto storage = std::make_shared<BlobStorage>(std::move(blob));
  core::Array array{dtype, std::move(layout), storage};
  storage->cover(core::bytes_reached(array));
  array.layout.offset = (data - storage->data()) / static_cast<std::int64_t>(core::info(dtype).size);
  return core::make_tensor(core::share({std::move(array), {}}));
}

Tensor finished(core::TensorDataPtr data, const TensorOptions& options) {
  Tensor tensor = core::make_tensor(std::move(data));
  tensor.set_requires_grad(options.requires_grad);
  return tensor;
}

/// A tensor with the elements of a node that nothing else holds.
Tensor computed(Workbench& bench, core::NodePtr node, const TensorOptions& options) {
  const core::Device device = core::Device::parse(options.device);
  node = core::make_cast(node, options.dtype.value_or(node->dtype()));
  node = core::to_device(bench.context(), node, device);
  const core::Array elements = core::force(bench.context(), node);
  node = nullptr;
  return finished(core::adopt_elements(bench.context(), elements, device), options);
}

core::Value value_of(const core::BudgetPtr& budget, std::span<const NestedList> list) {
  std::vector<core::Value> items;
  for (const NestedList& item : list) {
    items.push_back(item.number ? core::plain_number(*item.number) : value_of(budget, item.items));
  }
  return core::make_tuple(budget, std::move(items));
}

/// `draw` is in the extents `shape` and `dtype`, and `low` and `high`.
Tensor drawn(std::string_view draw, const Extents& shape, DType dtype, const TensorOptions& options,
             std::optional<std::uint64_t> seed, const Input& low = {}, const Input& high = {}) {
  const std::array<Workbench::Argument, 6> arguments{{{"shape", input_of(shape)},
                                                      {"dtype", input_of(options.dtype.value_or(dtype))},
                                                      {"device", options.device},
                                                      {"key", input_of(seed)},
                                                      {"low", low},
                                                      {"high", high}}};
  return finished(
      Workbench::compute(fmt::format("if key is not None {{ seed(key) }}; to({}, device)", draw), arguments),
      options);
}

}  // namespace

Tensor Tensor::from_blob(void* data, DType dtype, const Extents& shape) {
  return from_blob(data, dtype, shape, nullptr);
}

Tensor Tensor::from_blob(void* data, DType dtype, const Extents& shape, std::function<void(void*)> deleter) {
  std::shared_ptr<void> blob = owning(data, std::move(deleter));
  return of_blob(std::move(blob), dtype, core::Layout::dense(core::shape_of(shape)));
}

Tensor Tensor::from_blob(void* data, DType dtype, const Extents& shape, const Extents& strides,
                         std::function<void(void*)> deleter) {
  std::shared_ptr<void> blob = owning(data, std::move(deleter));
  if (strides.size() != shape.size()) {
    core::fail(Error::Kind::shape, "from_blob: there are {} strides for {} axes", strides.size(),
               shape.size());
  }
  return of_blob(std::move(blob), dtype, {core::shape_of(shape), {strides.begin(), strides.end()}});
}

Tensor Tensor::copy_of(const void* data, DType dtype, std::size_t count, const Extents& shape,
                       const TensorOptions& options) {
  Workbench bench;
  core::Array array =
      bench.algebra({}).allocate({dtype, core::shape_holding(shape, {static_cast<std::int64_t>(count)})});
  if (count != 0) {
    std::memcpy(array.data(), data, array.bytes());
  }
  core::NodePtr node = core::make_data(std::move(array), {});
  return computed(bench, std::move(node), options);
}

Tensor Tensor::from_list(std::initializer_list<NestedList> list, const TensorOptions& options) {
  Workbench bench;
  const core::Value items = value_of(bench.context().budget(), list);
  return computed(bench, core::to_tensor(bench.context(), items, options.dtype), options);
}

Tensor Tensor::zeros(const Extents& shape, const TensorOptions& options) {
  return full(shape, 0.0, options);
}

Tensor Tensor::ones(const Extents& shape, const TensorOptions& options) {
  return full(shape, 1.0, options);
}

Tensor Tensor::full(const Extents& shape, Number value, const TensorOptions& options) {
  Workbench bench;
  const core::Value number = core::plain_number(value);
  const core::Scalar element = core::to_scalar(number, options.dtype.value_or(core::dtype_of_number(number)));
  return computed(bench, core::make_constant(element, core::shape_of(shape), {}), options);
}

Tensor Tensor::random(const Extents& shape, const TensorOptions& options, std::optional<std::uint64_t> seed) {
  return drawn("rand(shape, dtype=dtype)", shape, DType::float64, options, seed);
}

Tensor Tensor::random_normal(const Extents& shape, const TensorOptions& options,
                             std::optional<std::uint64_t> seed) {
  return drawn("randn(shape, dtype=dtype)", shape, DType::float64, options, seed);
}

Tensor Tensor::random_integers(Number low, Number high, const Extents& shape, const TensorOptions& options,
                               std::optional<std::uint64_t> seed) {
  const bool is_cast = options.dtype && core::is_inexact(*options.dtype);
  return drawn(
      is_cast ? "astype(randint(low, high, shape, int64), dtype)" : "randint(low, high, shape, dtype)", shape,
      DType::int64, options, seed, low, high);
}

Tensor Tensor::load(const std::filesystem::path& path) {
  Workbench bench;
  core::Value loaded = Workbench::engine().files().load(bench.context(), path, {});
  if (!loaded.is<core::NodePtr>()) {
    core::fail(Error::Kind::type, "'{}' holds tensors by name: read it with Session::load", path.string());
  }
  return computed(bench, std::move(*loaded.get_if<core::NodePtr>()), {});
}

void Tensor::save(const std::filesystem::path& path) const {
  Workbench bench;
  const core::TensorDataPtr data = core::data_of(*this);
  Workbench::engine().files().save(bench.context(), path, core::make_data(data->array, data->device));
}

}  // namespace ricci
