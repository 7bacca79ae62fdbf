#include "backends/cpu/elimination.hpp"

#include <algorithm>

#include "algebra/loop_nest.hpp"
#include "backends/cpu/lapack.hpp"

namespace ricci::core::cpu {
namespace {

// LAPACK factorises a panel of columns, and then each strip of columns to its right is one thread's to
// update.
constexpr int panel_width = 128;
constexpr int strip_width = 256;
constexpr int rows_between_polls = 2048;

class Elimination {
 public:
  Elimination(const RoutineCall& call, ThreadPool& pool, const std::stop_token& stop)
      : matrix_(block_of(call.dtype, call.matrix)),
        sides_(block_of(call.dtype, call.left)),
        pivots_(call.values.elements<int>()),
        n_(call.matrix.rows),
        pool_(pool),
        stop_(stop) {}

  /// The right sides are eliminated along with the matrix, so only U is needed afterwards.
  int lu() {
    factor_panel(0);
    for (int start = 0; start < n_; start += panel_width) {
      eliminate_right_of(start);
      std::for_each(pivots_ + start, pivots_ + end_of_panel(start), [&](int& pivot) { pivot += start; });
    }
    if (status_ == 0) {
      share(strips_in(sides_), [&](int strip) { substitute_backwards(strip_of(sides_, strip)); });
    }
    return status_;
  }

  int cholesky() {
    for (int start = 0; start < n_; start += panel_width) {
      const Block panel = panel_at(start);
      const Block square = panel.rows_from(0, panel.columns);
      if (const int status = factor_cholesky(square); status != 0) {
        return start + status;
      }
      const Block below = panel.rows_from(panel.columns);
      const auto count = static_cast<int>(divide_up(below.rows, panel_width));
      share(count, [&](int part) {
        divide_by_triangle(below.rows_from(part * panel_width, panel_width), Triangle::adjoint_of_lower,
                           square);
      });
      share(count, [&](int part) {
        const Block left = below.rows_from(part * panel_width);
        subtract(panel_at(start + (part + 1) * panel_width), left, left.rows_from(0, panel_width), true);
      });
    }
    return 0;
  }

 private:
  static Block block_of(DType dtype, const RoutineCall::Matrix& matrix) {
    return {dtype, matrix.data, matrix.rows, matrix.columns, matrix.rows};
  }

  static int strips_in(const Block& block) { return static_cast<int>(divide_up(block.columns, strip_width)); }

  static Block strip_of(const Block& block, int strip) {
    return block.columns_from(strip * strip_width, strip_width);
  }

  [[nodiscard]] int end_of_panel(int start) const { return std::min(n_, start + panel_width); }

  /// From the diagonal down.
  [[nodiscard]] Block panel_at(int start) const {
    return matrix_.rows_from(start).columns_from(start, panel_width);
  }

  template <class Job>
  void share(int count, const Job& job) {
    const std::int64_t cost = std::int64_t{n_} * panel_width * std::min(n_, panel_width);
    pool_.for_ranges(count, cost, stop_, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t number = begin; number < end && !stop_.stop_requested(); ++number) {
        job(static_cast<int>(number));
      }
    });
  }

  void subtract(const Block& target, const Block& left, const Block& right, bool adjoint = false) const {
    for (int row = 0; row < target.rows && !stop_.stop_requested(); row += rows_between_polls) {
      subtract_product(target.rows_from(row, rows_between_polls), left.rows_from(row), right, adjoint);
    }
  }

  void factor_panel(int start) {
    const int status = factor_lu(panel_at(start), pivots_ + start);
    if (status != 0 && status_ == 0) {
      status_ = start + status;
    }
  }

  /// The first job also factorises the next panel, so that the other threads do not wait for that.
  void eliminate_right_of(int start) {
    const int next = end_of_panel(start);
    const Block rest = matrix_.columns_from(end_of_panel(next));
    const int strips = strips_in(rest);
    share(1 + strips + strips_in(sides_), [&](int job) {
      if (job > 0) {
        eliminate(start, job <= strips ? strip_of(rest, job - 1) : strip_of(sides_, job - 1 - strips));
      } else if (next < n_) {
        eliminate(start, matrix_.columns_from(next, panel_width));
        factor_panel(next);
      }
    });
  }

  void eliminate(int start, const Block& strip) const {
    const Block panel = panel_at(start);
    const Block lower = strip.rows_from(start);
    const Block top = lower.rows_from(0, panel.columns);
    exchange_rows(lower, pivots_ + start, panel.columns);
    divide_by_triangle(top, Triangle::unit_lower, panel);
    subtract(lower.rows_from(panel.columns), panel.rows_from(panel.columns), top);
  }

  void substitute_backwards(const Block& strip) const {
    for (int start = (n_ - 1) / panel_width * panel_width; start >= 0 && !stop_.stop_requested();
         start -= panel_width) {
      const Block solved = strip.rows_from(start, panel_width);
      divide_by_triangle(solved, Triangle::upper, panel_at(start));
      subtract(strip.rows_from(0, start), matrix_.columns_from(start, panel_width), solved);
    }
  }

  Block matrix_;
  Block sides_;
  int* pivots_;
  int n_;
  ThreadPool& pool_;
  const std::stop_token& stop_;
  int status_ = 0;
};

}  // namespace

void eliminate_in_blocks(const RoutineCall& call, ThreadPool& pool, const std::stop_token& stop) {
  Elimination elimination(call, pool, stop);
  *call.status.elements<int>() = call.routine == Routine::lu ? elimination.lu() : elimination.cholesky();
}

}  // namespace ricci::core::cpu
