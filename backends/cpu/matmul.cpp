#include "backends/cpu/matmul.hpp"

#include <cblas.h>

#include <algorithm>
#include <functional>

#include "algebra/array_algebra.hpp"
#include "algebra/loop_nest.hpp"
#include "backends/cpu/openblas.hpp"
#include "backends/cpu/scratch.hpp"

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
    const SharedLibrary library = open_openblas();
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
    if (batches_ * blocks == 1 && k_ >= 2 * shallowest_part && cost_of(k_) >= worthwhile_cost) {
      run_in_parts(pool, stop);
      return;
    }
    pool.for_ranges(batches_ * blocks, cost_of(k_), stop, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t job = begin; job < end && !stop.stop_requested(); ++job) {
        const Block block{job / blocks, job % blocks / across * rows_, job % across * columns_};
        multiply(block, 0, k_, output_.at(block.batch, block.row, block.column), stop);
      }
    });
  }

 private:
  static constexpr std::int64_t large_block = 512;
  static constexpr std::int64_t small_block = 128;
  // About 7 ms between polls.
  static constexpr std::int64_t products_per_call = (std::int64_t{1} << 27) / (ComplexElement<T> ? 4 : 1);
  static constexpr std::int64_t call_cost = 1'000;
  static constexpr std::int64_t most_parts = 16;
  static constexpr std::int64_t shallowest_part = 1024;
  static constexpr std::int64_t worthwhile_cost = 500'000;

  /// A block of the output, by its first element.
  struct Block {
    std::int64_t batch = 0;
    std::int64_t row = 0;
    std::int64_t column = 0;
  };

  /// Of one block, in additions.
  [[nodiscard]] std::int64_t cost_of(std::int64_t depth) const {
    return rows_ * columns_ * depth / (std::min(m_, n_) == 1 ? 1 : 4) + call_cost;
  }

  /// An output of one block, such as that of `x.T @ x` for a tall x, is shared out along the sum instead.
  void run_in_parts(ThreadPool& pool, const std::stop_token& stop) const {
    const std::int64_t depth = std::max(shallowest_part, divide_up(k_, most_parts));
    const std::int64_t parts = divide_up(k_, depth);
    const std::int64_t size = m_ * n_;
    const Scratch partials(parts, size * sizeof(T));
    const auto partial = [&](std::int64_t part) { return reinterpret_cast<T*>(partials[part]); };
    pool.for_ranges(parts, cost_of(depth), stop, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t part = begin; part < end; ++part) {
        multiply({}, part * depth, std::min(k_, (part + 1) * depth), partial(part), stop);
      }
    });
    T* total = output_.at(0, 0, 0);
    std::copy_n(partial(0), size, total);
    for (std::int64_t part = 1; part < parts; ++part) {
      std::transform(total, total + size, partial(part), total, std::plus());
    }
  }

  /// Stores at `c` the block's sums over the inner indices from `begin` to `end`.
  void multiply(const Block& block, std::int64_t begin, std::int64_t end, T* c,
                const std::stop_token& stop) const {
    for (std::int64_t inner = begin; inner < end && !stop.stop_requested(); inner += depth_) {
      call_blas(block, inner, static_cast<int>(std::min(depth_, end - inner)), c, inner != begin);
    }
  }

  void call_blas(const Block& block, std::int64_t inner, int k, T* c, bool adds) const {
    const auto m = static_cast<int>(std::min(rows_, m_ - block.row));
    const auto n = static_cast<int>(std::min(columns_, n_ - block.column));
    const T* a = left_.at(block.batch, block.row, inner);
    const T* b = right_.at(block.batch, inner, block.column);
    // OpenBLAS 0.3.21's complex gemv reads past the end of its vector.
    if (ComplexElement<T> || std::min(m_, n_) > 1) {
      blas_.gemm(CblasRowMajor, transpose_if(left_.transposed()), transpose_if(right_.transposed()), m, n, k,
                 one_, a, left_.leading(), b, right_.leading(), Blas<T>::one_if(adds), c, output_.leading());
      return;
    }
    if (!adds) {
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
    std::vector<T> adjacent;  // BLAS would round a strided vector's products otherwise.
    for (std::int64_t index = 0; stride != 1 && index < columns; ++index) {
      adjacent.push_back(vector[index * stride]);
    }
    blas_.gemv(transposed ? CblasColMajor : CblasRowMajor, CblasNoTrans, rows, columns, one_, matrix, leading,
               stride != 1 ? adjacent.data() : vector, 1, one_, out, 1);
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
