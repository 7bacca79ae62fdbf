#include "session/host.hpp"

#include <cstdio>
#include <map>
#include <mutex>

#include "algebra/device_module.hpp"
#include "algebra/real_program.hpp"
#include "algebra/shared_library.hpp"
#include "backends/cpu/cpu_algebra.hpp"
#include "backends/cpu/loops.hpp"
#include "parser/parser.hpp"
#include "prelude.hpp"
#include "session/io/files.hpp"
#include "session/io/value_files.hpp"

namespace ricci::core {
namespace {

template <class Module>
const Module& open_module(const char* file, std::string_view purpose) {
  const Module& module = *SharedLibrary(file, purpose).function<const Module* (*)()>(Module::entry_point)();
  if (module.version != version()) {
    fail(ErrorKind::device, "{} is of Ricci {}, not {}", file, module.version, version());
  }
  return module;
}

const DeviceModule& cuda_module() {
  return open_module<DeviceModule>("libricci-cuda.so",
                                   "CUDA needs Ricci's module, built where the CUDA Toolkit is found");
}

class Host final : public IHost {
 public:
  Host(SessionOptions options, std::shared_ptr<Allocator> allocator)
      : options_(std::move(options)),
        allocator_(std::move(allocator)),
        files_(allocator_, options_.threads),
        cpu_(make_cpu_algebra(
            allocator_, options_.threads,
            std::make_shared<cpu::CodeCache>(options_.jit, open_compiler, cpu::CodeCache::Policy()))) {}

  ArrayAlgebra& algebra(Device device) override {
    if (device.kind == Device::Kind::cpu) {
      return *cpu_;
    }
    const std::lock_guard lock(gpus_mutex_);
    std::unique_ptr<ArrayAlgebra>& gpu = gpus_[device.index];
    if (!gpu) {
      gpu = cuda_module().open(device, allocator_->budget(), *cpu_, options_.allow_tf32);
    }
    return *gpu;
  }

  HostAlgebra& host_algebra() override { return *cpu_; }

  const IntervalModule& intervals() override {
    return open_module<IntervalModule>("libricci-intervals.so",
                                       "evalf and bounds need Ricci's module, and MPFI");
  }

  std::vector<Device> devices() override {
    std::vector<Device> found{Device{}};
    try {
      for (int index = 0, count = cuda_module().count_devices(); index < count; ++index) {
        found.push_back({Device::Kind::cuda, static_cast<std::uint8_t>(index)});
      }
    } catch (const Error&) {
      // Without a working driver no GPU can be used. Asking for one gives the reason.
    }
    return found;
  }

  std::vector<Device> devices_in_use() override {
    const std::lock_guard lock(gpus_mutex_);
    std::vector<Device> used;
    for (const auto& [index, gpu] : gpus_) {
      if (gpu) {
        used.push_back({Device::Kind::cuda, index});
      }
    }
    return used;
  }

  std::shared_ptr<Program> parse(std::string name, std::string text, NameTable& names,
                                 const BudgetPtr& budget, const std::stop_token& stop) override {
    return core::parse(std::move(name), std::move(text), names, budget, stop);
  }

  [[nodiscard]] std::string_view prelude() const override { return prelude_text; }

  void print(std::string_view text) override {
    const std::lock_guard lock(print_mutex_);
    if (options_.print) {
      options_.print(text);
    } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
      fail(ErrorKind::file, "cannot write to standard output");
    }
  }

  Display display() override { return options_.display ? options_.display() : Display(); }

  std::string read_source(const std::filesystem::path& path) override {
    require_files(fmt::format("'{:.200}'", path.string()));
    return read_text(path, max_source_bytes);
  }

  IFiles& files() override {
    require_files("files");
    return files_;
  }

 private:
  void require_files(std::string_view what) const {
    if (!options_.allow_files) {
      fail(ErrorKind::file, "cannot use {}: the sandbox allows no file access", what);
    }
  }

  SessionOptions options_;
  std::shared_ptr<Allocator> allocator_;
  ValueFiles files_;
  std::unique_ptr<HostAlgebra> cpu_;
  std::recursive_mutex print_mutex_;
  std::mutex gpus_mutex_;
  std::map<std::uint8_t, std::unique_ptr<ArrayAlgebra>> gpus_;
};

}  // namespace

std::unique_ptr<ICompiler> open_compiler() {
  return open_module<JitModule>("libricci-jit.so",
                                "the JIT needs Ricci's module, built where LLVM 19 is found")
      .open(cpu::find_loop);
}

std::unique_ptr<IHost> make_host(SessionOptions options, const std::shared_ptr<Allocator>& allocator) {
  const Device device = Device::parse(options.device);
  auto host = std::make_unique<Host>(std::move(options), allocator);
  host->algebra(device);  // A missing device is an error even if no kernel ever runs.
  return host;
}

std::vector<Allocator*> allocators_of(IHost& host) {
  std::vector<Allocator*> allocators{&host.host_algebra().allocator()};
  for (const Device device : host.devices_in_use()) {
    allocators.push_back(&host.algebra(device).allocator());
  }
  return allocators;
}

std::shared_ptr<Environment> make_environment(SessionOptions options,
                                              const std::shared_ptr<Allocator>& allocator) {
  const Device device = Device::parse(options.device);
  return std::make_shared<Environment>(make_host(std::move(options), allocator), allocator->budget(), device);
}

}  // namespace ricci::core
