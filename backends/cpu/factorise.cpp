#include "backends/cpu/factorise.hpp"

#include <cmath>

#include "backends/cpu/abandonable.hpp"
#include "backends/cpu/elimination.hpp"
#include "backends/cpu/lapack.hpp"
#include "backends/cpu/task_blocks.hpp"

namespace ricci::core::cpu {
namespace {

// A call that costs more, a millisecond or two, is too long to make without a way to stop.
constexpr std::int64_t short_call_cost = 10'000'000;

template <class T>
std::array<T, 3> determinant(const RoutineCall& lu) {
  constexpr double widest_safe_logarithm = 700;
  const std::int64_t n = lu.matrix.rows;
  T sign = 1;
  double product = 1;
  double logarithm = 0;
  double spread = 0;
  for (std::int64_t row = 0; row < n; ++row) {
    const T element = lu.matrix.elements<T>()[row * (n + 1)];
    const double size = std::abs(element);
    if (size == 0) {
      return {0, 0, -std::numeric_limits<double>::infinity()};
    }
    if constexpr (ComplexElement<T>) {
      sign *= element / size;
    } else {
      sign = element < 0 ? -sign : sign;
    }
    sign = lu.values.elements<int>()[row] == row + 1 ? sign : -sign;
    product *= size;
    logarithm += std::log(size);
    spread += std::abs(std::log(size));
  }
  return {sign * (spread < widest_safe_logarithm ? product : std::exp(logarithm)), sign, logarithm};
}

class LapackRoutines final : public IRoutines {
 public:
  LapackRoutines(ArrayAlgebra& algebra, ThreadPool& pool) : algebra_(algebra), pool_(pool) {}

  void run(const RoutineBatch& batch, const std::stop_token& stop) override {
    const RoutineCall first = batch[0];
    const Workspace workspace(first);
    const std::int64_t cost = first.cost();
    TaskBlocks blocks(algebra_, {DType::uint8, {workspace.bytes()}}, pool_.threads_for(batch.size(), cost));
    pool_.for_ranges(batch.size(), cost, stop, [&](std::int64_t begin, std::int64_t end) {
      const TaskBlocks::Lease lease(blocks);
      const Array& memory = lease.array();
      for (std::int64_t index = begin; index < end && !stop.stop_requested(); ++index) {
        if (cost <= short_call_cost) {
          workspace.run(batch[index], memory.data());
        } else if (batch.routine == Routine::lu || batch.routine == Routine::cholesky) {
          eliminate_in_blocks(batch[index], pool_, stop);
        } else {
          run_abandonable([batch, index, workspace, memory] { workspace.run(batch[index], memory.data()); },
                          stop);
        }
      }
    });
  }

  void determinants(const RoutineBatch& lu, const Array& output, const std::stop_token& stop) override {
    if (is_complex(output.dtype)) {
      write_determinants<std::complex<double>>(lu, output, stop);
    } else {
      write_determinants<double>(lu, output, stop);
    }
  }

  [[nodiscard]] bool has_wide_svd() const override { return true; }

 private:
  template <class T>
  void write_determinants(const RoutineBatch& lu, const Array& output, const std::stop_token& stop) {
    constexpr std::int64_t row_cost = 100;
    const std::int64_t cost = lu.matrix.shape().back() * row_cost;
    pool_.for_ranges(lu.size(), cost, stop, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end && !stop.stop_requested(); ++index) {
        output.elements<std::array<T, 3>>()[index] = determinant<T>(lu[index]);
      }
    });
  }

  ArrayAlgebra& algebra_;
  ThreadPool& pool_;
};

}  // namespace

void factorise_each(ArrayAlgebra& algebra, ThreadPool& pool, const Factorise& how,
                    std::span<const Array> operands, const Array& output, const std::stop_token& stop) {
  LapackRoutines routines(algebra, pool);
  factorise_by_routines(algebra, routines, how, operands, output, stop);
}

}  // namespace ricci::core::cpu
