#include "algebra/routines.hpp"

#include <algorithm>

#include "algebra/factorisation.hpp"

namespace ricci::core {
namespace {

Array transposed(Array matrices) {
  std::iter_swap(matrices.layout.shape.end() - 2, matrices.layout.shape.end() - 1);
  std::iter_swap(matrices.layout.strides.end() - 2, matrices.layout.strides.end() - 1);
  return matrices;
}

/// The top left corner of each matrix.
Array corner(Array matrices, std::int64_t rows, std::int64_t columns) {
  *(matrices.layout.shape.end() - 2) = rows;
  matrices.layout.shape.back() = columns;
  return matrices;
}

/// One Factorise. Routines work in the output itself wherever a factor has room for the matrix.
class Factoriser {
 public:
  Factoriser(ArrayAlgebra& algebra, IRoutines& routines, const Factorise& how,
             std::span<const Array> operands, const Array& output, const std::stop_token& stop)
      : algebra_(algebra),
        routines_(routines),
        packing_(how, operands.front().shape(), operands.back().shape()),
        source_(operands.front()),
        output_(output),
        stop_(stop),
        m_(rows_of(source_.shape())),
        n_(source_.shape().back()),
        status_(per_matrix(DType::int32, {})) {}

  void solve(const Array& sides) {
    lu(sides.size() == 0 ? Array{} : filled(factor(Factor::left), sides));
    store(status_, Factor::status);
  }

  void determinant() { routines_.determinants(lu({}), output_, stop_); }

  void cholesky() {
    run({.routine = Routine::cholesky, .matrix = filled(factor(Factor::left), source_)});
    store(status_, Factor::status);
  }

  void qr() {
    const Array q = factor(Factor::left);
    const Array r = factor(Factor::right);
    const Array tau = factor(Factor::values);
    const bool fits_in_r = rows_of(r.shape()) == m_;
    const Array reflectors = filled(fits_in_r ? r : corner(q, m_, n_), source_);
    run({.routine = Routine::householder, .matrix = reflectors, .values = tau});
    if (q.storage) {
      const std::int64_t k = std::min(m_, n_);
      algebra_.copy_into(corner(reflectors, k, k), corner(fits_in_r ? q : r, k, k), stop_);
      run({.routine = Routine::orthogonal, .matrix = q, .values = tau});
    }
  }

  void eigh() { spectrum({.routine = Routine::eigh, .matrix = filled(factor(Factor::left), source_)}); }

  void svd() {
    const Array u = factor(Factor::left);
    const Array vh = factor(Factor::right);
    if (m_ >= n_ || routines_.has_wide_svd()) {
      spectrum({.routine = Routine::svd, .matrix = working_copy(source_), .left = u, .right = vh});
      return;
    }
    // The factors of the transpose are the transposes of the factors, in the other order.
    RoutineBatch tall{.routine = Routine::svd, .matrix = working_copy(transposed(source_))};
    if (u.storage) {
      tall.left = column_major_like(transposed(vh));
      tall.right = column_major_like(transposed(u));
    }
    spectrum(tall);
    if (u.storage) {
      algebra_.copy_into(transposed(tall.left), vh, stop_);
      algebra_.copy_into(transposed(tall.right), u, stop_);
    }
  }

 private:
  RoutineBatch run(RoutineBatch batch) {
    batch.status = status_;
    routines_.run(batch, stop_);
    return batch;
  }

  RoutineBatch lu(Array sides) {
    return run({Routine::lu, working_copy(source_), std::move(sides), per_matrix(DType::int32, {n_})});
  }

  /// Runs a routine whose values are real, whatever the output's dtype.
  void spectrum(RoutineBatch batch) {
    batch.values = per_matrix(DType::float64, {std::min(m_, n_)});
    store(run(std::move(batch)).values, Factor::values);
    store(status_, Factor::status);
  }

  [[nodiscard]] Array factor(Factor which) const {
    Layout layout = output_.layout.viewed(packing_.view(which), packing_.shape(which));
    return layout.size() == 0 ? Array{} : output_.with_layout(std::move(layout));
  }

  void store(const Array& source, Factor which) {
    const Array target = factor(which);
    if (source.dtype == target.dtype) {
      algebra_.copy_into(source, target, stop_);
    } else {
      const Kernel cast{KernelBody::of(Map{Op::cast}, target.dtype, {source.dtype}), source.shape()};
      algebra_.run_into(cast, {&source, 1}, target, stop_);
    }
  }

  Array per_matrix(DType dtype, std::initializer_list<std::int64_t> extents) {
    Shape shape = batch_of_matrices(source_.shape());
    shape.insert(shape.end(), extents);
    return algebra_.allocate({dtype, std::move(shape)});
  }

  /// With a spare column at the end.
  Array column_major_like(const Array& matrices) {
    const Array block = algebra_.allocate({matrices.dtype, {matrices.size() + rows_of(matrices.shape())}});
    return transposed(block.with_layout(Layout::dense(transposed(matrices).shape())));
  }

  Array filled(Array target, const Array& source) {
    algebra_.copy_into(source, target, stop_);
    return target;
  }

  Array working_copy(const Array& matrices) { return filled(column_major_like(matrices), matrices); }

  ArrayAlgebra& algebra_;
  IRoutines& routines_;
  Packing packing_;
  const Array& source_;
  const Array& output_;
  const std::stop_token& stop_;
  std::int64_t m_;
  std::int64_t n_;
  Array status_;
};

}  // namespace

char RoutineCall::svd_job() const {
  if (left.data == nullptr) {
    return 'N';
  }
  return left.columns == right.rows ? 'S' : 'A';
}

std::int64_t RoutineCall::cost() const {
  // A routine passes over its operands about once for each pivot, at a cost an element that goes by Routine.
  constexpr std::array<std::int64_t, 6> quarter_additions{1, 1, 4, 4, 32, 16};
  constexpr std::int64_t extra_passes = 32;
  constexpr std::int64_t call_cost = 1'000;
  std::int64_t elements = 0;
  for (const Matrix& operand : {matrix, left, right}) {
    elements += std::int64_t{operand.rows} * operand.columns;
  }
  const std::int64_t passes = std::min(matrix.rows, matrix.columns) + extra_passes;
  const std::int64_t quarters = elements * passes * quarter_additions.at(static_cast<std::size_t>(routine));
  return call_cost + (is_complex(dtype) ? quarters : quarters / 4);
}

RoutineCall RoutineBatch::operator[](std::int64_t index) const {
  const std::size_t batch_rank = status.layout.rank();
  const auto one_of = [&](const Array& array) -> RoutineCall::Matrix {
    if (!array.storage) {
      return {};
    }
    const auto extent = [&](std::size_t axis) {
      return axis < array.layout.rank() ? static_cast<int>(array.shape()[axis]) : 1;
    };
    const std::int64_t offset = batch_rank == 0 ? 0 : index * array.layout.strides[batch_rank - 1];
    return {array.data() + offset * info(array.dtype).size, extent(batch_rank), extent(batch_rank + 1)};
  };
  return {routine, matrix.dtype, one_of(matrix), one_of(left), one_of(values), one_of(right), one_of(status)};
}

void factorise_by_routines(ArrayAlgebra& algebra, IRoutines& routines, const Factorise& how,
                           std::span<const Array> operands, const Array& output,
                           const std::stop_token& stop) {
  Factoriser factoriser(algebra, routines, how, operands, output, stop);
  switch (how.kind) {
    case Factorise::Kind::solve:
      return factoriser.solve(operands.back());
    case Factorise::Kind::determinant:
      return factoriser.determinant();
    case Factorise::Kind::cholesky:
      return factoriser.cholesky();
    case Factorise::Kind::qr:
      return factoriser.qr();
    case Factorise::Kind::eigh:
      return factoriser.eigh();
    case Factorise::Kind::svd:
      return factoriser.svd();
  }
}

}  // namespace ricci::core
