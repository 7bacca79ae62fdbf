#include "backends/cpu/cpu_algebra.hpp"

#include "backends/cpu/band.hpp"
#include "backends/cpu/correlate.hpp"
#include "backends/cpu/factorise.hpp"
#include "backends/cpu/gather.hpp"
#include "backends/cpu/launch.hpp"
#include "backends/cpu/loops.hpp"
#include "backends/cpu/matmul.hpp"
#include "backends/cpu/scan.hpp"
#include "backends/cpu/sort.hpp"
#include "backends/cpu/tiled_product.hpp"

namespace ricci::core {
namespace {

class CpuAlgebra final : public HostAlgebra {
 public:
  CpuAlgebra(std::shared_ptr<Allocator> allocator, unsigned threads, std::shared_ptr<cpu::CodeCache> code)
      : allocator_(std::move(allocator)), pool_(threads), code_(std::move(code)) {}

  Array allocate(const TensorType& type) override { return allocator_->allocate(type.dtype, type.shape); }
  Allocator& allocator() override { return *allocator_; }

  void scatter(const Scatter& how, const Array& target, std::span<const Array> indices, const Array& values,
               const std::stop_token& stop) override {
    cpu::scatter_blocks(*this, pool_, how, target, indices, values, stop);
  }

  Array to_host(const Array& array, const std::stop_token& stop) override { return dense(array, stop); }
  Array from_host(const Array& array, const std::stop_token& stop) override { return dense(array, stop); }

  void upload(const Array& host, const Array& target, const std::stop_token& stop) override {
    copy_into(host, target, stop);
  }

  void download(const Array& source, const Array& host, const std::stop_token& stop) override {
    copy_into(source, host, stop);
  }

  /// Every call has finished its work when it returns.
  void synchronize(const std::stop_token& /*stop*/) override {}

  [[nodiscard]] bool correlates() const override { return cpu::can_correlate(); }

  [[nodiscard]] bool runs_bands() const override { return true; }

  void run_band(const Band& band, const std::stop_token& stop) override {
    cpu::launch_band(band, pool_, *code_, stop);
  }

  ICompiler* compiler() override { return code_->compiler(); }

  [[nodiscard]] MapLoop map_loop(Op op, DType dtype) const override { return cpu::loops_for(dtype).map(op); }
  [[nodiscard]] MapLoop cast_loop(DType dtype, DType to) const override {
    return cpu::loops_for(dtype).cast(to);
  }
  [[nodiscard]] FoldLoop fold_loop(Op op, DType dtype) const override {
    return cpu::loops_for(dtype).fold(op);
  }

  Scalar fold(Op op, std::span<const Scalar> operands) override {
    std::array<const void*, max_arity> elements{};
    for (std::size_t index = 0; index < operands.size(); ++index) {
      elements[index] = operands[index].data();
    }
    const DType dtype = operands.back().dtype();
    std::complex<double> widest;
    cpu::loops_for(dtype).map(op)(elements[0], elements[1], elements[2], &widest, 1);
    return Scalar::read(result_dtype(op, dtype), &widest);
  }

 private:
  void launch(const Kernel& kernel, std::span<const Array> inputs, const Array& output,
              const std::stop_token& stop) override {
    const auto product = cpu::TiledProduct::of(kernel, inputs, output);
    if (!product || !product->run(pool_, stop)) {
      cpu::launch_tiles(kernel, inputs, output, pool_, *code_, stop);
    }
  }

  void matmul(const Array& left, const Array& right, const Array& output,
              const std::stop_token& stop) override {
    cpu::blocked_matmul(left, right, output, pool_, stop);
  }

  void gather(const Array& source, std::span<const Array> indices, const Array& output,
              const std::stop_token& stop) override {
    cpu::gather_blocks(*this, pool_, source, indices, output, stop);
  }

  void scan(const Scan& how, const Array& source, const Array& output, const std::stop_token& stop) override {
    cpu::scan_lines(*this, pool_, how, source, output, stop);
  }

  void sort(const Sort& how, const Array& source, const Array& output, const std::stop_token& stop) override {
    cpu::sort_lines(*this, pool_, how, source, output, stop);
  }

  void factorise(const Factorise& how, std::span<const Array> operands, const Array& output,
                 const std::stop_token& stop) override {
    cpu::factorise_each(*this, pool_, how, operands, output, stop);
  }

  void correlate(const Correlate& how, std::span<const Array> operands, const Array& output,
                 const std::stop_token& stop) override {
    cpu::correlate_images(*this, pool_, how, operands, output, stop);
  }

  std::shared_ptr<Allocator> allocator_;
  cpu::ThreadPool pool_;
  std::shared_ptr<cpu::CodeCache> code_;
};

}  // namespace

std::unique_ptr<HostAlgebra> make_cpu_algebra(std::shared_ptr<Allocator> allocator, unsigned threads,
                                              std::shared_ptr<cpu::CodeCache> code) {
  return std::make_unique<CpuAlgebra>(std::move(allocator), threads, std::move(code));
}

}  // namespace ricci::core
