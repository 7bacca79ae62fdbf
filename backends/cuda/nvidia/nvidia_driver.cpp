#include "backends/cuda/nvidia/nvidia_driver.hpp"

#include <cuda.h>

#include <array>
#include <atomic>
#include <map>
#include <optional>

#include "algebra/error.hpp"
#include "backends/cuda/disk_cache.hpp"
#include "backends/cuda/nvidia/blas.hpp"
#include "backends/cuda/nvidia/compiler.hpp"
#include "backends/cuda/nvidia/entry_point.hpp"
#include "backends/cuda/nvidia/solver.hpp"

namespace ricci::core::cuda {
namespace {

struct Api {
  SharedLibrary library{"libcuda.so.1", "CUDA needs an NVIDIA driver, and none was found"};
  RICCI_ENTRY_POINT(cuInit);
  RICCI_ENTRY_POINT(cuGetErrorName);
  RICCI_ENTRY_POINT(cuGetErrorString);
  RICCI_ENTRY_POINT(cuDeviceGetCount);
  RICCI_ENTRY_POINT(cuDeviceGet);
  RICCI_ENTRY_POINT(cuDeviceGetAttribute);
  RICCI_ENTRY_POINT(cuDevicePrimaryCtxRetain);
  RICCI_ENTRY_POINT(cuDevicePrimaryCtxRelease);
  RICCI_ENTRY_POINT(cuCtxPushCurrent);
  RICCI_ENTRY_POINT(cuCtxPopCurrent);
  RICCI_ENTRY_POINT(cuStreamCreate);
  RICCI_ENTRY_POINT(cuStreamDestroy);
  RICCI_ENTRY_POINT(cuStreamSynchronize);
  RICCI_ENTRY_POINT(cuEventCreate);
  RICCI_ENTRY_POINT(cuEventDestroy);
  RICCI_ENTRY_POINT(cuEventRecord);
  RICCI_ENTRY_POINT(cuEventQuery);
  RICCI_ENTRY_POINT(cuMemAlloc);
  RICCI_ENTRY_POINT(cuMemFree);
  RICCI_ENTRY_POINT(cuMemAllocHost);
  RICCI_ENTRY_POINT(cuMemFreeHost);
  RICCI_ENTRY_POINT(cuMemcpyHtoDAsync);
  RICCI_ENTRY_POINT(cuMemcpyDtoHAsync);
  RICCI_ENTRY_POINT(cuModuleLoadData);
  RICCI_ENTRY_POINT(cuModuleUnload);
  RICCI_ENTRY_POINT(cuModuleGetFunction);
  RICCI_ENTRY_POINT(cuLaunchKernel);

  void check(CUresult result, std::string_view doing) const {
    if (result == CUDA_SUCCESS) {
      return;
    }
    const char* name = nullptr;
    const char* meaning = nullptr;
    const bool known =
        cuGetErrorName(result, &name) == CUDA_SUCCESS && cuGetErrorString(result, &meaning) == CUDA_SUCCESS;
    fail(result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorKind::limit : ErrorKind::device, "CUDA could not {}: {}",
         doing,
         known ? fmt::format("{} ({})", meaning, name) : fmt::format("error {}", static_cast<int>(result)));
  }

  [[nodiscard]] int count_devices() const {
    const CUresult started = cuInit(0);
    if (started == CUDA_ERROR_NO_DEVICE) {
      return 0;
    }
    check(started, "start");
    int count = 0;
    check(cuDeviceGetCount(&count), "count the devices");
    return count;
  }
};

CUdeviceptr device_address(const std::byte* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

class NvidiaDriver final : public IDriver {
 public:
  explicit NvidiaDriver(bool tf32) : tf32_(tf32) {}
  NvidiaDriver(const NvidiaDriver&) = delete;
  NvidiaDriver& operator=(const NvidiaDriver&) = delete;

  // Nothing is left to report a failure to, so each resource is given back whatever became of the last.
  ~NvidiaDriver() override {
    if (context_ == nullptr) {
      return;
    }
    release([&] {
      blas_.reset();
      solver_.reset();
      for (const auto& [function, module] : modules_) {
        api_.cuModuleUnload(module);
      }
      for (CUevent event : events_) {
        if (event != nullptr) {
          api_.cuEventDestroy(event);
        }
      }
      return stream_ != nullptr ? api_.cuStreamDestroy(stream_) : CUDA_SUCCESS;
    });
    api_.cuDevicePrimaryCtxRelease(device_);
  }

  /// Apart from the constructor, so that the destructor cleans up after a failure part way.
  void open(int index) {
    if (const int count = api_.count_devices(); index >= count) {
      fail(ErrorKind::device, "there is no device cuda:{}: the driver sees {} GPU{}", index, count,
           count == 1 ? "" : "s");
    }
    api_.check(api_.cuDeviceGet(&device_, index), "find the device");
    multiprocessors_ = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    compiler_.emplace(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    api_.check(api_.cuDevicePrimaryCtxRetain(&context_, device_), "open the device");
    call("create a stream", api_.cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
    for (CUevent& event : events_) {
      call("create an event", api_.cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    }
  }

  [[nodiscard]] int multiprocessors() const override { return multiprocessors_; }

  std::byte* allocate(std::size_t bytes) override {
    CUdeviceptr block = 0;
    const bool granted = call_unless(CUDA_ERROR_OUT_OF_MEMORY, "allocate", api_.cuMemAlloc, &block, bytes);
    return granted ? reinterpret_cast<std::byte*>(block) : nullptr;  // NOLINT(performance-no-int-to-ptr)
  }

  void free(std::byte* block) noexcept override {
    release([&] { return api_.cuMemFree(device_address(block)); });
  }

  std::byte* allocate_pinned(std::size_t bytes) override {
    void* block = nullptr;
    const bool granted =
        call_unless(CUDA_ERROR_OUT_OF_MEMORY, "pin memory", api_.cuMemAllocHost, &block, bytes);
    return granted ? static_cast<std::byte*>(block) : nullptr;
  }

  void free_pinned(std::byte* block) noexcept override {
    release([&] { return api_.cuMemFreeHost(block); });
  }

  void upload(std::byte* device, const std::byte* pinned, std::size_t bytes) override {
    call("copy to the device", api_.cuMemcpyHtoDAsync, device_address(device), pinned, bytes, stream_);
  }

  void download(std::byte* pinned, const std::byte* device, std::size_t bytes) override {
    call("copy from the device", api_.cuMemcpyDtoHAsync, pinned, device_address(device), bytes, stream_);
  }

  Function load(const std::string& source) override {
    const std::string key = compiler_->identity() + '\n' + source;
    std::optional<std::string> code = disk_.find(key);
    if (!code) {
      code = compiler_->compile(source);
      disk_.store(key, *code);
    }
    CUmodule module = nullptr;
    call("load a kernel", api_.cuModuleLoadData, &module, code->data());
    CUfunction function = nullptr;
    try {
      call("load a kernel", api_.cuModuleGetFunction, &function, module, kernel_name);
    } catch (const Error&) {
      release([&] { return api_.cuModuleUnload(module); });
      throw;
    }
    const auto handle = static_cast<Function>(reinterpret_cast<std::uintptr_t>(function));
    modules_.emplace(handle, module);
    return handle;
  }

  void unload(Function function) override {
    call("finish its work", api_.cuStreamSynchronize, stream_);
    call("unload a kernel", api_.cuModuleUnload, modules_.extract(function).mapped());
  }

  void launch(Function function, std::uint32_t blocks, std::span<const std::int64_t> arguments) override {
    void* parameter = const_cast<std::int64_t*>(arguments.data());  // The driver only reads it.
    auto* const kernel = reinterpret_cast<CUfunction>(function);    // NOLINT(performance-no-int-to-ptr)
    call("launch a kernel", api_.cuLaunchKernel, kernel, blocks, 1, 1, block_threads, 1, 1, 0, stream_,
         &parameter, nullptr);
  }

  void gemm(const Gemm& product) override {
    const Current current(*this);
    if (!blas_) {
      blas_.emplace(stream_, tf32_);
    }
    blas_->gemm(product);
  }

  std::size_t workspace_bytes(const RoutineCall& call) override {
    const Current current(*this);
    return solver().workspace_bytes(call);
  }

  void factorise(const RoutineCall& call, std::span<std::byte> workspace) override {
    const Current current(*this);
    solver().run(call, workspace);
  }

  void place(Marker marker) override { call("record an event", api_.cuEventRecord, event(marker), stream_); }

  bool reached(Marker marker) override {
    return call_unless(CUDA_ERROR_NOT_READY, "finish its work", api_.cuEventQuery, event(marker));
  }

 private:
  /// Makes the device's context current on this thread, and then restores the application's own.
  class Current {
   public:
    explicit Current(NvidiaDriver& driver) : driver_(driver) {
      driver.api_.check(driver.api_.cuCtxPushCurrent(driver.context_), "select the device");
    }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() { driver_.remember(driver_.api_.cuCtxPopCurrent(nullptr)); }

   private:
    NvidiaDriver& driver_;
  };

  Solver& solver() { return solver_ ? *solver_ : solver_.emplace(stream_); }

  [[nodiscard]] CUevent event(Marker marker) const { return events_.at(static_cast<std::size_t>(marker)); }

  [[nodiscard]] int attribute(CUdevice_attribute which) const {
    int value = 0;
    api_.check(api_.cuDeviceGetAttribute(&value, which, device_), "query the device");
    return value;
  }

  /// False if the result is `expected`. Fails on any other error, or on one that could not be thrown earlier.
  template <class... Parameters>
  bool call_unless(CUresult expected, std::string_view doing, CUresult (*function)(Parameters...),
                   std::type_identity_t<Parameters>... arguments) {
    api_.check(unreported_.exchange(CUDA_SUCCESS), "release a resource");
    const Current current(*this);
    const CUresult result = function(arguments...);
    if (result != expected) {
      api_.check(result, doing);
    }
    return result == CUDA_SUCCESS;
  }

  template <class... Parameters>
  void call(std::string_view doing, CUresult (*function)(Parameters...),
            std::type_identity_t<Parameters>... arguments) {
    call_unless(CUDA_SUCCESS, doing, function, arguments...);
  }

  void remember(CUresult result) noexcept {
    if (result != CUDA_SUCCESS) {
      unreported_ = result;
    }
  }

  /// Gives something back once the stream no longer uses it. A failure is reported by the next call.
  template <class GiveBack>
  void release(const GiveBack& give_back) noexcept {
    const CUresult selected = api_.cuCtxPushCurrent(context_);
    remember(selected);
    if (selected == CUDA_SUCCESS) {
      remember(api_.cuStreamSynchronize(stream_));
      remember(give_back());
      remember(api_.cuCtxPopCurrent(nullptr));
    }
  }

  Api api_;
  bool tf32_;
  CUdevice device_ = 0;
  int multiprocessors_ = 0;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  std::array<CUevent, marker_count> events_{};
  std::map<Function, CUmodule> modules_;
  std::optional<Compiler> compiler_;
  std::optional<Blas> blas_;
  std::optional<Solver> solver_;
  DiskCache disk_{DiskCache::default_folder()};
  std::atomic<CUresult> unreported_ = CUDA_SUCCESS;  // Arrays may be freed on any thread.
};

}  // namespace

int count_devices() {
  return Api().count_devices();
}

std::shared_ptr<IDriver> open_device(int index, bool tf32) {
  auto driver = std::make_shared<NvidiaDriver>(tf32);
  driver->open(index);
  return driver;
}

}  // namespace ricci::core::cuda
