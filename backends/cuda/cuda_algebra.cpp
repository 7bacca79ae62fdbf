#include "backends/cuda/cuda_algebra.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>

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

/// Freeing it waits for the stream, so it outlives the copies that use it.
class PinnedStorage final : public Storage {
 public:
  PinnedStorage(std::shared_ptr<IDriver> driver, const BudgetPtr& budget, std::size_t bytes)
      : driver_(std::move(driver)), charge_(budget, bytes) {
    point_at(driver_->allocate_pinned(bytes), bytes);
    if (data() == nullptr) {
      fail(ErrorKind::limit, "out of memory: the machine cannot pin {}", format_bytes(bytes));
    }
  }
  PinnedStorage(const PinnedStorage&) = delete;
  PinnedStorage& operator=(const PinnedStorage&) = delete;
  ~PinnedStorage() override { driver_->free_pinned(data()); }

  [[nodiscard]] bool belongs_to(const IDriver& driver) const { return driver_.get() == &driver; }

 private:
  std::shared_ptr<IDriver> driver_;
  Charge charge_;
};

class CudaAlgebra final : public ArrayAlgebra {
 public:
  CudaAlgebra(const std::shared_ptr<IDriver>& driver, const AlgebraOptions& options)
      : driver_(driver),
        host_(*options.host),
        wide_from_(options.wide_from),
        allocator_(std::make_shared<Allocator>(std::make_unique<DeviceMemory>(driver, options.device),
                                               options.budget)),
        stream_(driver, options) {}

  Array allocate(const TensorType& type) override { return allocator_->allocate(type.dtype, type.shape); }
  Allocator& allocator() override { return *allocator_; }

  Array allocate_pinned(const TensorType& type) override {
    const auto count = static_cast<std::size_t>(std::max<std::int64_t>(element_count(type.shape), 1));
    return {type.dtype, Layout::dense(type.shape),
            std::make_shared<PinnedStorage>(driver_, allocator_->budget(), count * info(type.dtype).size)};
  }

  void scatter(const Scatter& how, const Array& target, std::span<const Array> indices, const Array& values,
               const std::stop_token& stop) override {
    with_room(stop, [&] { scatter_blocks(*this, stream_, how, target, indices, values, stop); });
  }

  Array to_host(const Array& array, const std::stop_token& stop) override {
    Array result = host_.allocate({array.dtype, array.shape()});
    download(array, result, stop);
    return result;
  }

  Array from_host(const Array& array, const std::stop_token& stop) override {
    Array result = allocate({array.dtype, array.shape()});
    upload(array, result, stop);
    return result;
  }

  void upload(const Array& host, const Array& target, const std::stop_token& stop) override {
    if (host.size() == 0) {
      return;
    }
    if (!target.layout.is_dense()) {
      return copy_into(from_host(host, stop), target, stop);
    }
    const Array source = host_.dense(host, stop);
    const Turn turn = take_turn(stop);
    if (is_pinned(source)) {
      driver_->upload(target.data(), source.data(), source.bytes());
    } else {
      stream_.upload(target.data(), source.data(), source.bytes(), stop);
    }
  }

  void download(const Array& source, const Array& host, const std::stop_token& stop) override {
    if (source.size() == 0) {
      return;
    }
    if (!host.layout.is_dense()) {
      return host_.copy_into(to_host(source, stop), host, stop);
    }
    const Array elements = dense(source, stop);
    const Turn turn = take_turn(stop);
    if (is_pinned(host)) {
      driver_->download(host.data(), elements.data(), host.bytes());
    } else {
      stream_.download(host.data(), elements.data(), host.bytes(), stop);
    }
  }

  void synchronize(const std::stop_token& stop) override {
    const Turn turn = take_turn(stop);
    stream_.synchronize(stop);
  }

 private:
  using Turn = std::unique_lock<std::recursive_timed_mutex>;

  /// The stream serves one operation at a time.
  Turn take_turn(const std::stop_token& stop) {
    Turn turn(mutex_, std::try_to_lock);
    while (!turn) {
      throw_if_stopped(stop);
      static_cast<void>(turn.try_lock_for(std::chrono::milliseconds(2)));
    }
    return turn;
  }

  [[nodiscard]] bool is_pinned(const Array& array) const {
    const auto* pinned = dynamic_cast<const PinnedStorage*>(array.storage.get());
    return pinned != nullptr && pinned->belongs_to(*driver_);
  }

  /// The driver and cuBLAS need memory of their own, which the pool may be keeping. `work` can be run twice.
  template <class Work>
  std::invoke_result_t<Work> with_room(const std::stop_token& stop, const Work& work) {
    const Turn turn = take_turn(stop);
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
    const Turn turn = take_turn(stop);
    const KernelForm form = geometry.form(output.data());
    const IDriver::Function function = with_room(stop, [&] {
      return stream_.function(kernel_key(body, form), [&] { return kernel_source(body, form); });
    });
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
    with_room(stop, [&] { multiply(stream_, forwards(left), forwards(right), output, stop); });
  }

  void gather(const Array& source, std::span<const Array> indices, const Array& output,
              const std::stop_token& stop) override {
    with_room(stop, [&] { gather_blocks(*this, stream_, source, indices, output, stop); });
  }

  void scan(const Scan& how, const Array& source, const Array& output, const std::stop_token& stop) override {
    with_room(stop, [&] { scan_lines(*this, stream_, how, source, output, stop); });
  }

  void sort(const Sort& how, const Array& source, const Array& output, const std::stop_token& stop) override {
    with_room(stop, [&] { sort_lines(*this, stream_, how, source, output, stop); });
  }

  void factorise(const Factorise& how, std::span<const Array> operands, const Array& output,
                 const std::stop_token& stop) override {
    with_room(stop, [&] { factorise_each(*this, stream_, how, operands, output, stop); });
  }

  std::shared_ptr<IDriver> driver_;
  ArrayAlgebra& host_;
  std::int64_t wide_from_;
  std::shared_ptr<Allocator> allocator_;
  std::recursive_timed_mutex mutex_;
  Stream stream_;
};

}  // namespace

std::unique_ptr<ArrayAlgebra> make_cuda_algebra(const std::shared_ptr<IDriver>& driver,
                                                const AlgebraOptions& options) {
  return std::make_unique<CudaAlgebra>(driver, options);
}

}  // namespace ricci::core::cuda
