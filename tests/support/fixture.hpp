#pragma once

#include <memory>

#include "algebra/array_algebra.hpp"
#include "eval/context.hpp"
#include "eval/environment.hpp"
#include "expr/graph.hpp"
#include "ricci/jit.hpp"
#include "tests/support/reference_algebra.hpp"

namespace ricci::test {

/// An Environment whose default device is the one under test. The CPU is always its host algebra.
/// Elements reach the device only through `from_host` and `to_host`.
class Fixture {
 public:
  /// Tests the CPU itself.
  explicit Fixture(unsigned threads = 2, Jit jit = Jit::off);

  /// `algebra` must outlive the fixture.
  Fixture(core::ArrayAlgebra& algebra, core::Device device);

  [[nodiscard]] core::Environment& environment() { return environment_; }
  [[nodiscard]] core::Context& context() { return context_; }
  [[nodiscard]] core::Device device() const { return environment_.default_device(); }
  [[nodiscard]] core::ArrayAlgebra& algebra() const { return environment_.algebra(device()); }
  [[nodiscard]] core::HostAlgebra& host_algebra() const { return environment_.host().host_algebra(); }

  /// A dense array on the device.
  [[nodiscard]] core::Array upload(const ReferenceTensor& tensor) const;

  /// Follows the array's strides itself, so that no kernel has a part in the answer.
  [[nodiscard]] ReferenceTensor download(const core::Array& array) const;

  /// A finished node on the device.
  [[nodiscard]] core::NodePtr data(const ReferenceTensor& tensor) const;

  /// Forces the node, and gives its elements.
  ReferenceTensor computed(const core::NodePtr& node);

  /// What the reference algebra makes of a graph. Call it first: forcing a node drops its operands.
  [[nodiscard]] ReferenceTensor expected(const core::NodePtr& node) const;

 private:
  Fixture(unsigned threads, Jit jit, core::ArrayAlgebra* algebra, core::Device device);

  std::shared_ptr<core::Environment> cpu_;
  core::Environment environment_;
  core::Context context_;
};

}  // namespace ricci::test
