#include "algebra/array_algebra.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "algebra/error.hpp"

namespace ricci::core {

std::optional<BlasMatrix> BlasMatrix::of(const Layout& layout) {
  const auto with_rows_along = [&](std::size_t rows, std::size_t columns) -> std::optional<BlasMatrix> {
    const std::int64_t width = layout.shape[columns];
    const std::int64_t leading = layout.shape[rows] == 1 ? width : layout.strides[rows];
    if ((width != 1 && layout.strides[columns] != 1) || leading < width ||
        leading > std::numeric_limits<int>::max()) {
      return std::nullopt;
    }
    return BlasMatrix{rows > columns, leading};
  };
  const std::size_t last = layout.rank() - 1;
  const std::optional<BlasMatrix> plain = with_rows_along(last - 1, last);
  return plain ? plain : with_rows_along(last, last - 1);
}

Array ArrayAlgebra::constant(const Scalar& value, const Shape& shape, const std::stop_token& stop) {
  Array result = allocate({value.dtype(), shape});
  fill(value, result, stop);
  return result;
}

Array ArrayAlgebra::apply(const Primitive& primitive, const TensorType& result,
                          std::span<const Array> operands, const std::stop_token& stop) {
  const auto alone = [&](const Shape& extents, const AxisSet& reduced) {
    std::vector<DType> dtypes;
    for (const Array& operand : operands) {
      dtypes.push_back(operand.dtype);
    }
    return run({KernelBody::of(primitive, result.dtype, dtypes), extents, reduced}, operands, stop);
  };
  const auto written_by = [&](const auto& write) {
    Array output = allocate(result);
    if (output.size() != 0) {
      write(output);
    }
    return output;
  };
  return std::visit(
      Overloaded{
          [](const auto&) -> Array { throw std::logic_error("no algebra applies this primitive"); },
          [&](const Fill& fill) { return constant(fill.value, result.shape, stop); },
          [&](const Count& count) {
            const auto body = KernelBody::reading(Instruction::Kind::counter, DType::int64);
            return run({.body = body, .extents = result.shape, .counters = {count}}, {}, stop);
          },
          [&](const Map&) { return alone(result.shape, {}); },
          [&](const Reduce& reduce) { return alone(operands[0].shape(), reduce.axes); },
          [&](const View& view) {
            return operands[0].with_layout(operands[0].layout.viewed(view, result.shape));
          },
          [&](const Reshape&) {
            const std::optional<Layout> layout = operands[0].layout.reshaped(result.shape);
            return layout ? operands[0].with_layout(*layout)
                          : copy(operands[0], stop).with_layout(Layout::dense(result.shape));
          },
          [&](const MatMul&) {
            Array product = allocate(result);
            matmul(blas_operand(operands[0], stop), blas_operand(operands[1], stop), product, stop);
            return product;
          },
          [&](const Gather&) {
            return written_by([&](const Array& out) { gather(operands[0], operands.subspan(1), out, stop); });
          },
          [&](const Scatter& how) {
            Array target = copy(operands[0], stop);
            scatter(how, target, operands.subspan(2), operands[1], stop);
            return target;
          },
          [&](const Scan& how) {
            return written_by([&](const Array& out) { scan(how, operands[0], out, stop); });
          },
          [&](const Sort& how) {
            return written_by([&](const Array& out) { sort(how, operands[0], out, stop); });
          },
          [&](const Factorise& how) {
            return written_by([&](const Array& out) { factorise(how, operands, out, stop); });
          },
          [&](const Correlate& how) {
            return written_by([&](const Array& out) { correlate(how, operands, out, stop); });
          },
          [&](const Concatenate& join) { return concatenated(operands, join.axis, result, stop); },
      },
      primitive);
}

Array ArrayAlgebra::run(const Kernel& kernel, std::span<const Array> inputs, const std::stop_token& stop) {
  Array output = allocate(kernel.result());
  run_into(kernel, inputs, output, stop);
  return output;
}

void ArrayAlgebra::run_into(const Kernel& kernel, std::span<const Array> inputs, const Array& output,
                            const std::stop_token& stop) {
  if (output.size() != 0) {
    launch(kernel, inputs, output, stop);
  }
}

void ArrayAlgebra::fill(const Scalar& value, const Array& target, const std::stop_token& stop) {
  if (target.size() == 1 && target.storage->on_host()) {
    value.write(target.data());
    return;
  }
  const auto body = KernelBody::reading(Instruction::Kind::scalar, value.dtype());
  run_into({.body = body, .extents = target.shape(), .scalars = {value}}, {}, target, stop);
}

void ArrayAlgebra::copy_into(const Array& source, const Array& target, const std::stop_token& stop) {
  const auto body = KernelBody::reading(Instruction::Kind::input, source.dtype);
  run_into({.body = body, .extents = source.shape()}, {&source, 1}, target, stop);
}

Array ArrayAlgebra::copy(const Array& source, const std::stop_token& stop) {
  Array target = allocate({source.dtype, source.shape()});
  copy_into(source, target, stop);
  return target;
}

Array ArrayAlgebra::dense(const Array& source, const std::stop_token& stop) {
  return source.layout.is_dense() ? source : copy(source, stop);
}

void ArrayAlgebra::correlate(const Correlate& /*how*/, std::span<const Array> /*operands*/,
                             const Array& /*output*/, const std::stop_token& /*stop*/) {
  throw std::logic_error("a Correlate was built for an algebra that has none");
}

void ArrayAlgebra::run_band(const Band& /*band*/, const std::stop_token& /*stop*/) {
  throw std::logic_error("a Band was built for an algebra that runs none");
}

Array ArrayAlgebra::blas_operand(const Array& matrices, const std::stop_token& stop) {
  if (BlasMatrix::of(matrices.layout)) {
    return matrices;
  }
  // A matrix that is broadcast over a batch is copied once.
  Array distinct = matrices;
  for (std::size_t axis = 0; axis + 2 < distinct.layout.rank(); ++axis) {
    if (distinct.layout.strides[axis] == 0) {
      distinct.layout.shape[axis] = 1;
    }
  }
  Array packed = copy(distinct, stop);
  for (std::size_t axis = 0; axis + 2 < packed.layout.rank(); ++axis) {
    if (distinct.layout.strides[axis] == 0) {
      packed.layout.strides[axis] = 0;
    }
  }
  packed.layout.shape = matrices.shape();
  if (!BlasMatrix::of(packed.layout)) {
    fail(ErrorKind::limit, "a matrix in a product has at most 2^31 - 1 columns");
  }
  return packed;
}

Array ArrayAlgebra::concatenated(std::span<const Array> operands, std::size_t axis, const TensorType& result,
                                 const std::stop_token& stop) {
  Array output = allocate(result);
  Array part = output;
  for (const Array& operand : operands) {
    part.layout.shape = operand.shape();
    copy_into(operand, part, stop);
    part.layout.offset += operand.shape()[axis] * part.layout.strides[axis];
  }
  return output;
}

}  // namespace ricci::core
