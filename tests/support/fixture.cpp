#include "tests/support/fixture.hpp"

#include "algebra/allocator.hpp"
#include "eval/plan/force.hpp"
#include "expr/build.hpp"
#include "session/host.hpp"
#include "tests/support/reference_operations.hpp"

namespace ricci::test {
namespace {

using namespace core;

/// A session's host, with one more device.
class HostWithDevice final : public IHost {
 public:
  HostWithDevice(IHost& host, ArrayAlgebra* algebra, Device device)
      : host_(host), algebra_(algebra), device_(device) {}

  ArrayAlgebra& algebra(Device device) override {
    return algebra_ != nullptr && device == device_ ? *algebra_ : host_.algebra(device);
  }

  HostAlgebra& host_algebra() override { return host_.host_algebra(); }
  const IntervalModule& intervals() override { return host_.intervals(); }

  std::vector<Device> devices() override {
    return device_ == Device{} ? std::vector{device_} : std::vector{Device{}, device_};
  }

  std::vector<Device> devices_in_use() override { return host_.devices_in_use(); }

  std::shared_ptr<Program> parse(std::string name, std::string text, NameTable& names,
                                 const BudgetPtr& budget, const std::stop_token& stop) override {
    return host_.parse(std::move(name), std::move(text), names, budget, stop);
  }

  [[nodiscard]] std::string_view prelude() const override { return host_.prelude(); }
  void print(std::string_view text) override { host_.print(text); }
  Display display() override { return host_.display(); }
  std::string read_source(const std::filesystem::path& path) override { return host_.read_source(path); }
  IFiles& files() override { return host_.files(); }

 private:
  IHost& host_;
  ArrayAlgebra* algebra_;
  Device device_;
};

}  // namespace

Fixture::Fixture(unsigned threads, Jit jit) : Fixture(threads, jit, nullptr, {}) {}

Fixture::Fixture(ArrayAlgebra& algebra, Device device) : Fixture(0, Jit::off, &algebra, device) {}

Fixture::Fixture(unsigned threads, Jit jit, ArrayAlgebra* algebra, Device device)
    : cpu_(make_environment({.threads = threads, .jit = jit},
                            Allocator::for_host(std::make_shared<MemoryBudget>()))),
      environment_(std::make_unique<HostWithDevice>(cpu_->host(), algebra, device), cpu_->budget(), device),
      context_(environment_, cpu_->budget(), {}) {}

Array Fixture::upload(const ReferenceTensor& tensor) const {
  const Array array = host_algebra().allocate({tensor.dtype, tensor.shape});
  visit_dtype(tensor.dtype, [&]<class T>(T) {
    for (std::size_t index = 0; index < tensor.elements.size(); ++index) {
      array.elements<T>()[index] = narrowed<T>(tensor.elements[index]);
    }
  });
  return algebra().from_host(array, {});
}

ReferenceTensor Fixture::download(const Array& array) const {
  const auto capacity = static_cast<std::int64_t>(array.storage->bytes() / info(array.dtype).size);
  const Array whole = algebra().to_host(array.with_layout(Layout::dense({capacity})), {});
  return visit_dtype(array.dtype, [&]<class T>(T) {
    return tabulate({array.dtype, array.shape()}, [&](const Shape& index) {
      return to_element(whole.elements<T>()[array.layout.offset + dot(index, array.layout.strides)]);
    });
  });
}

NodePtr Fixture::data(const ReferenceTensor& tensor) const {
  return make_data(upload(tensor), device());
}

ReferenceTensor Fixture::computed(const NodePtr& node) {
  return download(force(context_, node));
}

ReferenceTensor Fixture::expected(const NodePtr& node) const {
  return evaluate_naively(*node, [this](const Array& array) { return download(array); });
}

}  // namespace ricci::test
