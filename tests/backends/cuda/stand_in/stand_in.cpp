#include "tests/backends/cuda/stand_in/stand_in.hpp"

#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>
#include <cstring>
#include <deque>
#include <functional>
#include <map>

#include "algebra/dtype.hpp"
#include "algebra/error.hpp"
#include "backends/cpu/lapack.hpp"
#include "tests/backends/cuda/stand_in/block_runner.hpp"
#include "tests/backends/cuda/stand_in/host_compiler.hpp"

namespace ricci::test {
namespace {

using namespace core;
using cuda::Gemm;

void require(bool condition, std::string_view rule) {
  if (!condition) {
    fail(ErrorKind::device, "the stand-in requires that {}", rule);
  }
}

/// Blocks that start out poisoned, with guard bytes on either side.
class GuardedMemory {
 public:
  explicit GuardedMemory(std::size_t capacity) : room_(capacity) {}

  std::byte* allocate(std::size_t bytes) {
    if (bytes > room_) {
      return nullptr;
    }
    room_ -= bytes;
    Block block{std::make_unique_for_overwrite<std::byte[]>(bytes + 2 * guard_bytes), bytes};
    std::memset(block.guarded.get(), poison, bytes + 2 * guard_bytes);
    std::byte* data = block.guarded.get() + guard_bytes;
    blocks_.emplace(data, std::move(block));
    return data;
  }

  void free(const std::byte* data) {
    const auto node = blocks_.extract(data);
    require(!node.empty(), "only an allocated block is freed");
    const std::size_t bytes = node.mapped().bytes;
    room_ += bytes;
    const auto intact = [](const std::byte* guard) {
      return std::count(guard, guard + guard_bytes, std::byte{poison}) == guard_bytes;
    };
    require(intact(data - guard_bytes) && intact(data + bytes), "nothing is written outside a block");
  }

  void require_inside(const std::byte* data, std::size_t bytes) const {
    const auto block = blocks_.lower_bound(data);
    require(block != blocks_.end() && data + bytes <= block->first + block->second.bytes,
            "an operand lies within one block of the right kind of memory");
  }

  [[nodiscard]] bool empty() const { return blocks_.empty(); }

 private:
  static constexpr int poison = 0x7b;  // A huge number in every dtype.
  static constexpr std::ptrdiff_t guard_bytes = 256;

  struct Block {
    std::unique_ptr<std::byte[]> guarded;
    std::size_t bytes;
  };

  std::map<const std::byte*, Block, std::greater<>> blocks_;
  std::size_t room_;
};

template <class T>
T& element(const Gemm::Matrices& matrices, std::int64_t batch, std::int64_t row, std::int64_t column) {
  const std::int64_t within =
      matrices.transposed ? column + row * matrices.leading : row + column * matrices.leading;
  return reinterpret_cast<T*>(matrices.data)[batch * matrices.batch_stride + within];
}

template <class T>
void multiply(const Gemm& product) {
  for (int batch = 0; batch < product.batch; ++batch) {
    for (int column = 0; column < product.n; ++column) {
      for (int row = 0; row < product.m; ++row) {
        T total = 0;
        for (int inner = 0; inner < product.k; ++inner) {
          total += element<T>(product.a, batch, row, inner) * element<T>(product.b, batch, inner, column);
        }
        T& result = element<T>(product.c, batch, row, column);
        result = product.accumulate ? result + total : total;
      }
    }
  }
}

class StandIn final : public cuda::IDriver {
 public:
  explicit StandIn(std::size_t capacity) : device_(capacity), pinned_(std::size_t{1} << 30) {}

  ~StandIn() override {
    report([&] { require(device_.empty() && pinned_.empty(), "every block is freed"); });
  }

  [[nodiscard]] int multiprocessors() const override { return 2; }

  std::byte* allocate(std::size_t bytes) override { return device_.allocate(bytes); }
  void free(std::byte* block) noexcept override { release(device_, block); }
  std::byte* allocate_pinned(std::size_t bytes) override { return pinned_.allocate(bytes); }
  void free_pinned(std::byte* block) noexcept override { release(pinned_, block); }

  void upload(std::byte* device, const std::byte* pinned, std::size_t bytes) override {
    device_.require_inside(device, bytes);
    pinned_.require_inside(pinned, bytes);
    queue_.emplace_back([=] { std::memcpy(device, pinned, bytes); });
  }

  void download(std::byte* pinned, const std::byte* device, std::size_t bytes) override {
    device_.require_inside(device, bytes);
    pinned_.require_inside(pinned, bytes);
    queue_.emplace_back([=] { std::memcpy(pinned, device, bytes); });
  }

  Function load(const std::string& source) override {
    kernels_.push_back(&compile_for_host(source));
    return Function{kernels_.size() - 1};
  }

  void unload(Function function) override {
    finish();
    loaded(function) = nullptr;
  }

  void launch(Function function, std::uint32_t blocks, std::span<const std::int64_t> arguments) override {
    const HostKernel* kernel = loaded(function);
    require(arguments.size_bytes() == kernel->argument_bytes, "the arguments fill the kernel's structure");
    require(arguments.size_bytes() <= 32'764, "the arguments are within CUDA's limit");
    require(blocks != 0 && blocks < 1U << 31, "a grid has from 1 to 2^31 - 1 blocks");
    // Backwards, so that nothing can lean on the order of blocks.
    queue_.emplace_back([this, kernel, blocks, words = std::vector(arguments.begin(), arguments.end())] {
      for (std::uint32_t block = blocks; block-- > 0;) {
        runner_.run(*kernel, block, words.data());
      }
    });
  }

  void gemm(const Gemm& product) override {
    require(std::min({product.m, product.n, product.k, product.batch}) > 0, "a product is not empty");
    require(!product.c.transposed, "a product's output is not transposed");
    require(product.batch == 1 || product.c.batch_stride != 0, "the outputs of a batch are distinct");
    check_matrices(product, product.a, product.m, product.k);
    check_matrices(product, product.b, product.k, product.n);
    check_matrices(product, product.c, product.m, product.n);
    queue_.emplace_back([product] {
      core::visit_dtype(product.dtype, [&]<class T>(T) {
        if constexpr (std::floating_point<T> || core::ComplexElement<T>) {
          multiply<T>(product);
        } else {
          require(false, "a product is of a dtype that cuBLAS has");
        }
      });
    });
  }

  std::size_t workspace_bytes(const RoutineCall& call) override { return cpu::Workspace(call).bytes(); }

  /// The host's LAPACK, held to cuSOLVER's rules.
  void factorise(const RoutineCall& call, std::span<std::byte> workspace) override {
    require(call.dtype == DType::float64 || call.dtype == DType::complex128, "a routine is of doubles");
    require(call.routine != Routine::svd || call.matrix.rows >= call.matrix.columns, "an svd is not wide");
    require(workspace.size() >= workspace_bytes(call), "a routine has the workspace that it asked for");
    device_.require_inside(workspace.data(), workspace.size());
    for (const RoutineCall::Matrix& matrix : {call.matrix, call.left, call.right}) {
      check_operand(matrix, call.dtype);
    }
    const bool is_qr = call.routine == Routine::householder || call.routine == Routine::orthogonal;
    check_operand(call.values, call.routine == Routine::lu ? DType::int32
                               : is_qr                     ? call.dtype
                                                           : DType::float64);
    check_operand(call.status, DType::int32);
    queue_.emplace_back([=] { cpu::Workspace(call).run(call, workspace.data()); });
  }

  void place(Marker marker) override { places_.at(static_cast<std::size_t>(marker)) = done_ + queue_.size(); }

  /// Each poll lets one piece of work run, and none from beyond the marker.
  bool reached(Marker marker) override {
    if (done_ >= places_.at(static_cast<std::size_t>(marker))) {
      return true;
    }
    step();
    return false;
  }

 private:
  /// For where nothing may be thrown.
  template <class Action>
  static void report(const Action& action) noexcept {
    try {
      action();
    } catch (const std::exception& error) {
      BOOST_ERROR(error.what());
    }
  }

  void release(GuardedMemory& memory, const std::byte* block) noexcept {
    report([&] {
      finish();
      memory.free(block);
    });
  }

  const HostKernel*& loaded(Function function) {
    const HostKernel*& kernel = kernels_.at(static_cast<std::size_t>(function));
    require(kernel != nullptr, "a function is not used after it is unloaded");
    return kernel;
  }

  void check_matrices(const Gemm& product, const Gemm::Matrices& matrices, std::int64_t rows,
                      std::int64_t columns) const {
    if (matrices.transposed) {
      std::swap(rows, columns);
    }
    require(matrices.leading >= rows, "a leading dimension is at least the number of rows as stored");
    require(matrices.batch_stride >= 0, "a batch runs forwards");
    const std::int64_t count =
        (product.batch - 1) * matrices.batch_stride + (columns - 1) * matrices.leading + rows;
    device_.require_inside(matrices.data, count * info(product.dtype).size);
  }

  void check_operand(const RoutineCall::Matrix& matrix, DType dtype) const {
    if (matrix.data != nullptr) {
      device_.require_inside(matrix.data, info(dtype).size * matrix.rows * matrix.columns);
    }
  }

  void step() {
    const std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    ++done_;
    work();
  }

  void finish() {
    while (!queue_.empty()) {
      step();
    }
  }

  GuardedMemory device_;
  GuardedMemory pinned_;
  BlockRunner runner_;
  std::vector<const HostKernel*> kernels_;
  std::deque<std::function<void()>> queue_;
  std::size_t done_ = 0;
  std::array<std::size_t, marker_count> places_{};  // In pieces of work from the start.
};

}  // namespace

std::shared_ptr<cuda::IDriver> make_stand_in(std::size_t capacity) {
  return std::make_shared<StandIn>(capacity);
}

}  // namespace ricci::test
