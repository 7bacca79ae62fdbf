#include "backends/cuda/cuda_algebra.hpp"

#include <algorithm>

#include "algebra/allocator.hpp"
#include "algebra/error.hpp"
#include "backends/cuda/factorise.hpp"
#include "backends/cuda/picks.hpp"
#include "backends/cuda/products.hpp"
#include "backends/cuda/scan.hpp"
#include "backends/cuda/sort.hpp"
#include "backends/cuda/source.hpp"

namespace ricci::core::cuda {
namespace {

/// A freed block may be handed out again at once, since all work on it is in the one stream's order.
class DeviceMemory final : public IMemorySource {
 public:
  DeviceMemory(std::shared_ptr<IDriver> driver, Device device)
      : driver_(std::move(driver)), device_(device) {}

  std::byte* acquire(std::size_t bytes) override { return driver_->allocate(bytes); }
  void release(std::byte* block, std::size_t /*bytes*/) noexcept override { driver_->free(block); }
  [[nodiscard]] Residence residence() const override { return Residence::device; }
  [[nodiscard]] std::size_t smallest_cached() const override { return 0; }
  [[nodiscard]] std::string name() const override { return device_.name(); }

 private:
  std::shared_ptr<IDriver> driver_;
  Device device_;
};

class CudaAlgebra final : public ArrayAlgebra {
 public:
  CudaAlgebra(const std::shared_ptr<IDriver>& driver, const AlgebraOptions& options)
      : host_(*options.host),
        wide_from_(options.wide_from),
        allocator_(std::make_shared<Allocator>(std::make_unique<DeviceMemory>(driver, options.device),
                                               options.budget)),
        stream_(driver, options) {}

  Array allocate(const TensorType& type) override { return allocator_->allocate(type.dtype, type.shape); }

  void scatter(const Scatter& how, const Array& target, std::span<const Array> indices, const Array& values,
               const std::stop_token& stop) override {
    with_room([&] { scatter_blocks(*this, stream_, how, target, indices, values, stop); });
  }

  Array to_host(const Array& array, const std::stop_token& stop) override {
    Array result = host_.allocate({array.dtype, array.shape()});
    if (array.size() != 0) {
      stream_.download(result.data(), dense(array, stop).data(), array.bytes(), stop);
    }
    return result;
  }

  Array from_host(const Array& array, const std::stop_token& stop) override {
    Array result = allocate({array.dtype, array.shape()});
    stream_.upload(result.data(), host_.dense(array, stop).data(), array.bytes(), stop);
    return result;
  }

  void synchronize(const std::stop_token& stop) override { stream_.synchronize(stop); }

 private:
  /// The driver and cuBLAS need memory of their own, which the pool may be keeping. `work` can be run twice.
  template <class Work>
  std::invoke_result_t<Work> with_room(const Work& work) {
    try {
      return work();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::limit || !allocator_->release_cached()) {
        throw;
      }
    }
    return work();
  }

  void launch(const Kernel& kernel, std::span<const Array> inputs, const Array& output,
              const std::stop_token& stop) override {
    if (kernel.body->reduction && !output.layout.is_dense()) {
      return copy_into(run(kernel, inputs, stop), output, stop);
    }
    const Geometry geometry(kernel, inputs, output.layout, wide_from_);
    if (geometry.parts() == 1) {
      return launch_blocks(*kernel.body, geometry, output, stop);
    }
    // The parts meet in a second reduction, since atomic additions would come in another order on each run.
    const Array partials = allocate({output.dtype, {geometry.parts(), output.size()}});
    launch_blocks(*kernel.body, geometry, partials, stop);
    const Reduce parts{*kernel.body->reduction, AxisSet(1)};
    launch({KernelBody::of(parts, output.dtype, {output.dtype}), partials.shape(), parts.axes},
           {&partials, 1}, output.with_layout({{output.size()}, {1}, output.layout.offset}), stop);
  }

  void launch_blocks(const KernelBody& body, const Geometry& geometry, const Array& output,
                     const std::stop_token& stop) {
    const KernelForm form = geometry.form(output.data());
    const IDriver::Function function = with_room(
        [&] { return stream_.function(kernel_key(body, form), [&] { return kernel_source(body, form); }); });
    Words arguments = geometry.arguments(output.data());
    const std::int64_t points = std::min(geometry.points_per_block(), stream_.slice());
    stream_.launch(function, geometry.blocks(), points * body.cost(), arguments, stop);
  }

  void matmul(const Array& left, const Array& right, const Array& output,
              const std::stop_token& stop) override {
    const auto forwards = [&](const Array& matrices) {
      const bool reversed =
          std::ranges::any_of(matrices.layout.strides, [](std::int64_t stride) { return stride < 0; });
      return reversed ? copy(matrices, stop) : matrices;
    };
    with_room([&] { multiply(stream_, forwards(left), forwards(right), output, stop); });
  }

  void gather(const Array& source, std::span<const Array> indices, const Array& output,
              const std::stop_token& stop) override {
    with_room([&] { gather_blocks(*this, stream_, source, indices, output, stop); });
  }

  void scan(const Scan& how, const Array& source, const Array& output, const std::stop_token& stop) override {
    with_room([&] { scan_lines(*this, stream_, how, source, output, stop); });
  }

  void sort(const Sort& how, const Array& source, const Array& output, const std::stop_token& stop) override {
    with_room([&] { sort_lines(*this, stream_, how, source, output, stop); });
  }

  void factorise(const Factorise& how, std::span<const Array> operands, const Array& output,
                 const std::stop_token& stop) override {
    with_room([&] { factorise_each(*this, stream_, how, operands, output, stop); });
  }

  ArrayAlgebra& host_;
  std::int64_t wide_from_;
  std::shared_ptr<Allocator> allocator_;
  Stream stream_;
};

}  // namespace

std::unique_ptr<ArrayAlgebra> make_cuda_algebra(const std::shared_ptr<IDriver>& driver,
                                                const AlgebraOptions& options) {
  return std::make_unique<CudaAlgebra>(driver, options);
}

}  // namespace ricci::core::cuda
