#include "session/host.hpp"

#include <cstdio>

#include "backends/cpu/cpu_algebra.hpp"
#include "parser/parser.hpp"
#include "prelude.hpp"
#include "session/io/files.hpp"

namespace ricci::core {
namespace {

class Host final : public IHost {
 public:
  Host(SessionOptions options, std::shared_ptr<Allocator> allocator)
      : options_(std::move(options)),
        allocator_(std::move(allocator)),
        cpu_(make_cpu_algebra(allocator_, options_.threads)) {}

  ArrayAlgebra& algebra(Device device) override {
    if (device != Device{}) {
      fail(ErrorKind::device, "there is no device {}", device.name());
    }
    return *cpu_;
  }

  HostAlgebra& host_algebra() override { return *cpu_; }
  std::vector<Device> devices() override { return {Device{}}; }

  std::shared_ptr<Program> parse(std::string name, std::string text, NameTable& names,
                                 const std::stop_token& stop) override {
    return core::parse(std::move(name), std::move(text), names, allocator_->budget(), stop);
  }

  [[nodiscard]] std::string_view prelude() const override { return prelude_text; }

  void print(std::string_view text) override {
    if (options_.print) {
      options_.print(text);
    } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
      fail(ErrorKind::file, "cannot write to standard output");
    }
  }

  std::string read_source(const std::filesystem::path& path) override {
    require_files(path);
    return read_text(path, max_source_bytes);
  }

  Array load(const std::filesystem::path& path, const TableOptions& options,
             const std::stop_token& stop) override {
    require_files(path);
    return load_array(path, options, *allocator_, stop);
  }

  void save(const std::filesystem::path& path, const Array& array, const std::stop_token& stop) override {
    require_files(path);
    save_array(path, array, stop);
  }

 private:
  void require_files(const std::filesystem::path& path) const {
    if (!options_.allow_files) {
      fail(ErrorKind::file, "cannot use '{:.200}': the sandbox allows no file access", path.string());
    }
  }

  SessionOptions options_;
  std::shared_ptr<Allocator> allocator_;
  std::unique_ptr<HostAlgebra> cpu_;
};

}  // namespace

std::shared_ptr<Environment> make_environment(SessionOptions options,
                                              const std::shared_ptr<Allocator>& allocator) {
  return std::make_shared<Environment>(std::make_unique<Host>(std::move(options), allocator),
                                       allocator->budget());
}

}  // namespace ricci::core
