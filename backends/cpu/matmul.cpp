#include "backends/cpu/matmul.hpp"

#include <cblas.h>

#include <algorithm>

#include "algebra/array_algebra.hpp"
#include "algebra/loop_nest.hpp"
#include "algebra/shared_library.hpp"

namespace ricci::core::cpu {
namespace {

/// BLAS's routines for one element type. The complex ones take their scalars by address.
template <class T>
struct Blas {
  using Factor = std::conditional_t<ComplexElement<T>, const T*, T>;

  void (*gemm)(CBLAS_ORDER, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int, int, int, Factor, const T*, int, const T*,
               int, Factor, T*, int);
  void (*gemv)(CBLAS_ORDER, CBLAS_TRANSPOSE, int, int, Factor, const T*, int, const T*, int, Factor, T*, int);

  static Factor one_if(bool condition) {
    static constexpr std::array<T, 2> values{T{0}, T{1}};
    if constexpr (ComplexElement<T>) {
      return &values[condition];
    } else {
      return values[condition];
    }
  }
};

template <class T>
const Blas<T>& blas() {
  static const Blas<T> functions = [] {
    const SharedLibrary library("libopenblas.so.0", "matrix products need OpenBLAS");
    library.function<decltype(&openblas_set_num_threads)>("openblas_set_num_threads")(1);
    const std::string prefix = ComplexElement<T> ? (sizeof(T) == 8 ? "cblas_c" : "cblas_z")
                                                 : (sizeof(T) == 4 ? "cblas_s" : "cblas_d");
    Blas<T> found{};
    library.bind(found.gemm, (prefix + "gemm").c_str());
    library.bind(found.gemv, (prefix + "gemv").c_str());
    return found;
  }();
  return functions;
}

/// A batch of matrices.
template <class T>
class Operand {
 public:
  explicit Operand(const Array& array) : array_(array), form_(BlasMatrix::of(array.layout).value()) {}

  [[nodiscard]] T* at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    const Layout& layout = array_.layout;
    std::int64_t offset = row * row_stride() + column * column_stride();
    for (std::size_t axis = layout.rank() - 2; axis-- > 0;) {
      offset += batch % layout.shape[axis] * layout.strides[axis];
      batch /= layout.shape[axis];
    }
    return array_.elements<T>() + offset;
  }

  [[nodiscard]] bool transposed() const { return form_.transposed; }
  [[nodiscard]] int leading() const { return static_cast<int>(form_.leading); }
  [[nodiscard]] int row_stride() const { return transposed() ? 1 : leading(); }
  [[nodiscard]] int column_stride() const { return transposed() ? leading() : 1; }

 private:
  const Array& array_;
  BlasMatrix form_;
};

constexpr CBLAS_TRANSPOSE transpose_if(bool transposed) {
  return transposed ? CblasTrans : CblasNoTrans;
}

/// The size of the even blocks, of at most about `most`, that cover `extent`.
std::int64_t block_size(std::int64_t extent, std::int64_t most) {
  constexpr std::int64_t multiple = 16;
  return std::min(extent, divide_up(divide_up(extent, divide_up(extent, most)), multiple) * multiple);
}

template <class T>
class Product {
 public:
  Product(const Array& left, const Array& right, const Array& output)
      : left_(left),
        right_(right),
        output_(output),
        m_(*(left.shape().end() - 2)),
        k_(left.shape().back()),
        n_(right.shape().back()),
        batches_(output.size() / (m_ * n_)) {
    // Smaller blocks repack their operands more often, so they are used only to give several threads work.
    const bool plenty = batches_ * divide_up(m_, large_block) * divide_up(n_, large_block) >= 4;
    rows_ = block_size(m_, plenty ? large_block : small_block);
    columns_ = block_size(n_, plenty || m_ > small_block ? large_block : small_block);
    depth_ = block_size(k_, products_per_call / (rows_ * columns_));
  }

  void run(ThreadPool& pool, const std::stop_token& stop) const {
    const std::int64_t across = divide_up(n_, columns_);
    const std::int64_t blocks = divide_up(m_, rows_) * across;
    const std::int64_t cost = rows_ * columns_ * depth_ / (std::min(m_, n_) == 1 ? 1 : 4) + call_cost;
    pool.for_ranges(batches_ * blocks, cost, stop, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t job = begin; job < end; ++job) {
        for (std::int64_t inner = 0; inner < k_; inner += depth_) {
          if (stop.stop_requested()) {
            return;
          }
          accumulate(job / blocks, job % blocks / across * rows_, job % across * columns_, inner);
        }
      }
    });
  }

 private:
  static constexpr std::int64_t large_block = 512;
  static constexpr std::int64_t small_block = 128;
  // About 7 ms between polls.
  static constexpr std::int64_t products_per_call = (std::int64_t{1} << 27) / (ComplexElement<T> ? 4 : 1);
  static constexpr std::int64_t call_cost = 1'000;

  void accumulate(std::int64_t batch, std::int64_t row, std::int64_t column, std::int64_t inner) const {
    const auto m = static_cast<int>(std::min(rows_, m_ - row));
    const auto n = static_cast<int>(std::min(columns_, n_ - column));
    const auto k = static_cast<int>(std::min(depth_, k_ - inner));
    const T* a = left_.at(batch, row, inner);
    const T* b = right_.at(batch, inner, column);
    T* c = output_.at(batch, row, column);
    if (std::min(m_, n_) > 1) {
      blas_.gemm(CblasRowMajor, transpose_if(left_.transposed()), transpose_if(right_.transposed()), m, n, k,
                 one_, a, left_.leading(), b, right_.leading(), Blas<T>::one_if(inner != 0), c,
                 output_.leading());
      return;
    }
    if (inner == 0) {
      std::fill_n(c, m * n, T{});  // Some builds of gemv scale by a zero beta, which would keep stray NaNs.
    }
    if (n_ == 1) {
      add_matrix_times_vector(left_.transposed(), m, k, a, left_.leading(), b, right_.row_stride(), c);
    } else {
      add_matrix_times_vector(!right_.transposed(), n, k, b, right_.leading(), a, left_.column_stride(), c);
    }
  }

  void add_matrix_times_vector(bool transposed, int rows, int columns, const T* matrix, int leading,
                               const T* vector, int stride, T* out) const {
    blas_.gemv(transposed ? CblasColMajor : CblasRowMajor, CblasNoTrans, rows, columns, one_, matrix, leading,
               vector, stride, one_, out, 1);
  }

  const Blas<T>& blas_ = blas<T>();
  typename Blas<T>::Factor one_ = Blas<T>::one_if(true);
  Operand<T> left_;
  Operand<T> right_;
  Operand<T> output_;
  std::int64_t m_;
  std::int64_t k_;
  std::int64_t n_;
  std::int64_t batches_;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t depth_ = 0;
};

}  // namespace

void blocked_matmul(const Array& left, const Array& right, const Array& output, ThreadPool& pool,
                    const std::stop_token& stop) {
  if (output.dtype == DType::float32) {
    Product<float>(left, right, output).run(pool, stop);
  } else if (output.dtype == DType::float64) {
    Product<double>(left, right, output).run(pool, stop);
  } else if (output.dtype == DType::complex64) {
    Product<std::complex<float>>(left, right, output).run(pool, stop);
  } else {
    Product<std::complex<double>>(left, right, output).run(pool, stop);
  }
}

}  // namespace ricci::core::cpu
