#include "backends/cuda/factorise.hpp"

#include <complex>
#include <random>

#include "eval/tensor/factorisation.hpp"
#include "eval/tensor/tensor.hpp"
#include "tests/backends/cuda/rig.hpp"

#ifdef RICCI_NVIDIA
#include "backends/cuda/nvidia/compiler.hpp"
#endif

namespace ricci::test {
namespace {

using namespace core;
using Number = std::complex<double>;
using Vectors = Factorise::Vectors;

constexpr std::int64_t batch = 3;
constexpr std::array dtypes{DType::float64, DType::complex128};

/// A batch of matrices on the host, where a vector is a diagonal one.
class Matrices {
 public:
  Matrices(std::int64_t rows, std::int64_t columns)
      : rows_(rows), columns_(columns), at_(batch * rows * columns) {}

  Matrices(Context& context, const NodePtr& tensor) : Matrices(tensor->shape()[1], tensor->shape().back()) {
    const Array array = to_host(context, tensor);
    for (std::int64_t index = 0; index < array.size(); ++index) {
      const std::int64_t place = tensor->rank() == 3 ? index : index * columns_ + index % columns_;
      at_[place] = Scalar::read(array.dtype, array.data() + index * info(array.dtype).size).as<Number>();
    }
  }

  static Matrices random(DType dtype, std::int64_t rows, std::int64_t columns) {
    std::mt19937 generator(rows * 100 + columns);
    std::normal_distribution<double> normal;
    return made(rows, columns, [&](auto... /*index*/) {
      const double real = normal(generator);
      return Number(real, is_complex(dtype) ? normal(generator) : 0);
    });
  }

  static Matrices identity(std::int64_t n) {
    return made(n, n, [](auto /*matrix*/, auto row, auto column) { return row == column ? 1 : 0; });
  }

  [[nodiscard]] NodePtr on_device(Fixture& fixture, DType dtype) const {
    const Array array = fixture.host_algebra().allocate({dtype, {batch, rows_, columns_}});
    for (std::size_t index = 0; index < at_.size(); ++index) {
      Scalar::of(at_[index]).cast(dtype).write(array.data() + index * info(dtype).size);
    }
    return from_host(fixture.context(), array, fixture.device());
  }

  [[nodiscard]] Matrices adjoint() const {
    return made(columns_, rows_,
                [&](auto matrix, auto row, auto column) { return conj(at(matrix, column, row)); });
  }

  /// Columns or rows that the other lacks are left out.
  Matrices operator*(const Matrices& right) const {
    return made(rows_, right.columns_, [&](auto matrix, auto row, auto column) {
      Number total;
      for (std::int64_t inner = 0; inner < std::min(columns_, right.rows_); ++inner) {
        total += at(matrix, row, inner) * right.at(matrix, inner, column);
      }
      return total;
    });
  }

  [[nodiscard]] bool is_near(const Matrices& other) const {
    return std::ranges::equal(at_, other.at_, [](Number x, Number y) { return std::abs(x - y) < 1e-9; });
  }

  [[nodiscard]] bool is_orthonormal() const { return (adjoint() * *this).is_near(identity(columns_)); }

 private:
  static Matrices made(std::int64_t rows, std::int64_t columns,
                       const std::function<Number(std::int64_t, std::int64_t, std::int64_t)>& element) {
    Matrices matrices(rows, columns);
    for (std::int64_t index = 0; index < batch * rows * columns; ++index) {
      matrices.at_[index] = element(index / columns / rows, index / columns % rows, index % columns);
    }
    return matrices;
  }

  [[nodiscard]] Number at(std::int64_t matrix, std::int64_t row, std::int64_t column) const {
    return at_[(matrix * rows_ + row) * columns_ + column];
  }

  std::int64_t rows_;
  std::int64_t columns_;
  std::vector<Number> at_;
};

std::vector<Number> determinants_on(Fixture& fixture, const Matrices& a, DType dtype) {
  const Determinant found = determinant(fixture.context(), a.on_device(fixture, dtype), "det");
  std::vector<Number> numbers;
  for (const NodePtr& part : {found.value, found.sign, found.logarithm}) {
    const Array array = to_host(fixture.context(), part);
    for (std::int64_t index = 0; index < batch; ++index) {
      numbers.push_back(
          Scalar::read(array.dtype, array.data() + index * info(array.dtype).size).as<Number>());
    }
  }
  return numbers;
}

}  // namespace

RICCI_CUDA_CASE(square_factors_multiply_back) {
  Rig rig(open_driver(target));
  Context& context = rig.fixture().context();
  for (const DType dtype : dtypes) {
    const auto on_device = [&](const Matrices& matrices) { return matrices.on_device(rig.fixture(), dtype); };
    const Matrices a = Matrices::random(dtype, 5, 5);
    const Matrices b = Matrices::random(dtype, 5, 3);
    BOOST_TEST((a * Matrices(context, solve(context, on_device(a), on_device(b)))).is_near(b));

    const Matrices positive = a * a.adjoint();
    const Matrices lower(context, cholesky(context, on_device(positive), false));
    BOOST_TEST((lower * lower.adjoint()).is_near(positive));

    const std::vector<NodePtr> pairs = eigh(context, on_device(positive), false);
    const Matrices vectors(context, pairs[1]);
    BOOST_TEST(vectors.is_orthonormal());
    BOOST_TEST((positive * vectors).is_near(vectors * Matrices(context, pairs[0])));
  }
}

RICCI_CUDA_CASE(tall_and_wide_factors_multiply_back) {
  Rig rig(open_driver(target));
  Context& context = rig.fixture().context();
  for (const DType dtype : dtypes) {
    for (const Matrices& a : {Matrices::random(dtype, 5, 3), Matrices::random(dtype, 3, 5)}) {
      const NodePtr tensor = a.on_device(rig.fixture(), dtype);
      const Matrices values(context, svd(context, tensor, Vectors::none, "svd")[0]);
      for (const Vectors vectors : {Vectors::reduced, Vectors::full}) {
        const std::vector<NodePtr> pair = qr(context, tensor, vectors);
        const Matrices q(context, pair[0]);
        BOOST_TEST(q.is_orthonormal());
        BOOST_TEST((q * Matrices(context, pair[1])).is_near(a));

        const std::vector<NodePtr> triple = svd(context, tensor, vectors, "svd");
        const Matrices u(context, triple[0]);
        const Matrices vh(context, triple[2]);
        BOOST_TEST((u.is_orthonormal() && vh.adjoint().is_orthonormal()));
        BOOST_TEST(Matrices(context, triple[1]).is_near(values));
        BOOST_TEST((u * values * vh).is_near(a));
      }
    }
  }
}

RICCI_CUDA_CASE(determinants_are_the_cpus) {
  Rig rig(open_driver(target));
  Fixture cpu;
  for (const DType dtype : dtypes) {
    for (const Matrices& a : {Matrices::random(dtype, 5, 5), Matrices(5, 5)}) {
      BOOST_TEST(std::ranges::equal(determinants_on(rig.fixture(), a, dtype), determinants_on(cpu, a, dtype),
                                    [](Number x, Number y) { return x == y || std::abs(x - y) < 1e-9; }));
    }
  }
}

RICCI_CUDA_CASE(a_failed_factorisation_is_reported) {
  Rig rig(open_driver(target));
  Context& context = rig.fixture().context();
  const NodePtr zeros = Matrices(5, 5).on_device(rig.fixture(), DType::float64);
  BOOST_TEST(failure(Error::Kind::value, [&] {
               solve(context, zeros, zeros);
             }).starts_with("solve: matrix [0] of the batch is singular"));
  BOOST_TEST(
      failure(Error::Kind::value, [&] { cholesky(context, zeros, false); }).ends_with("positive definite"));
}

#ifdef RICCI_NVIDIA
BOOST_AUTO_TEST_SUITE(nvrtc)

BOOST_AUTO_TEST_CASE(determinants_compile) {
  for (const DType dtype : dtypes) {
    BOOST_TEST(cuda::Compiler(90).compile(cuda::determinants_source_for(dtype)).starts_with("\177ELF"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
#endif

}  // namespace ricci::test
