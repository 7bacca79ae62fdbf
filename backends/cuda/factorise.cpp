#include "backends/cuda/factorise.hpp"

#include <fmt/core.h>

#include "device_source.hpp"

namespace ricci::core::cuda {
namespace {

class SolverRoutines final : public IRoutines {
 public:
  SolverRoutines(ArrayAlgebra& algebra, Stream& stream) : algebra_(algebra), stream_(stream) {}

  void run(const RoutineBatch& batch, const std::stop_token& stop) override {
    const std::size_t bytes = stream_.workspace_bytes(batch[0]);
    const Array workspace = algebra_.allocate({DType::uint8, {static_cast<std::int64_t>(bytes)}});
    for (std::int64_t index = 0; index < batch.size(); ++index) {
      stream_.factorise(batch[index], {workspace.data(), bytes}, stop);
    }
  }

  void determinants(const RoutineBatch& lu, const Array& output, const std::stop_token& stop) override {
    constexpr std::int64_t row_cost = 100;
    const std::int64_t n = lu.matrix.shape().back();
    Words words;
    words.assign(
        {0, lu.size(), n, word_of(lu.matrix.data()), word_of(lu.values.data()), word_of(output.data())});
    const IDriver::Function function =
        stream_.function(fmt::format("determinants {}", info(output.dtype).name),
                         [&] { return determinants_source_for(output.dtype); });
    stream_.launch(function, divide_up(lu.size(), block_threads), block_threads * n * row_cost, words, stop);
  }

  [[nodiscard]] bool has_wide_svd() const override { return false; }

 private:
  ArrayAlgebra& algebra_;
  Stream& stream_;
};

}  // namespace

void factorise_each(ArrayAlgebra& algebra, Stream& stream, const Factorise& how,
                    std::span<const Array> operands, const Array& output, const std::stop_token& stop) {
  SolverRoutines routines(algebra, stream);
  factorise_by_routines(algebra, routines, how, operands, output, stop);
}

std::string determinants_source_for(DType dtype) {
  return fmt::format("constexpr int parts = {};\n{}", is_complex(dtype) ? 2 : 1, determinants_source);
}

}  // namespace ricci::core::cuda
