#pragma once

#include "algebra/array.hpp"
#include "algebra/ialgebra.hpp"
#include "algebra/loops.hpp"

namespace ricci::core {

class Allocator;
class ICompiler;
struct Band;

/// A matrix as BLAS takes it: row-major, or the transpose of that, with `leading` elements between rows.
struct BlasMatrix {
  bool transposed = false;
  std::int64_t leading = 0;

  /// Of the last two axes, if their strides allow.
  static std::optional<BlasMatrix> of(const Layout& layout);
};

/// An algebra over Arrays. It turns every primitive into the few things that a device has to do.
/// Thread-safe.
class ArrayAlgebra : public IAlgebra<Array> {
 public:
  Array constant(const Scalar& value, const Shape& shape, const std::stop_token& stop) final;
  Array apply(const Primitive& primitive, const TensorType& result, std::span<const Array> operands,
              const std::stop_token& stop) final;
  Array run(const Kernel& kernel, std::span<const Array> inputs, const std::stop_token& stop) final;

  /// Dense, with its elements not initialised.
  virtual Array allocate(const TensorType& type) = 0;
  virtual Allocator& allocator() = 0;

  /// Likewise, in host memory that the device reaches without help.
  virtual Array allocate_pinned(const TensorType& type) { return allocate(type); }

  /// Runs a kernel into `output`, which may be strided. It shares no element with an input, unless that input
  /// has exactly its layout and nothing is reduced.
  void run_into(const Kernel& kernel, std::span<const Array> inputs, const Array& output,
                const std::stop_token& stop);

  void fill(const Scalar& value, const Array& target, const std::stop_token& stop);
  void copy_into(const Array& source, const Array& target, const std::stop_token& stop);
  Array copy(const Array& source, const std::stop_token& stop);

  /// The array itself if it is dense, else a copy.
  Array dense(const Array& source, const std::stop_token& stop);

  /// No array is empty, each has a BlasMatrix, and the output is dense.
  virtual void matmul(const Array& left, const Array& right, const Array& output,
                      const std::stop_token& stop) = 0;

  /// Scatter, in place. No array is empty, and any may be strided. A stop leaves the target half written.
  virtual void scatter(const Scatter& how, const Array& target, std::span<const Array> indices,
                       const Array& values, const std::stop_token& stop) = 0;

  // Between this algebra and the host's memory. Both give dense arrays, and may share elements with the
  // source.
  virtual Array to_host(const Array& array, const std::stop_token& stop) = 0;
  virtual Array from_host(const Array& array, const std::stop_token& stop) = 0;

  // The same, into an array that exists. If the host's side is dense and from `allocate_pinned`, the copy may
  // go on until `synchronize`.
  virtual void upload(const Array& host, const Array& target, const std::stop_token& stop) = 0;
  virtual void download(const Array& source, const Array& host, const std::stop_token& stop) = 0;

  /// Whether it applies Correlate.
  [[nodiscard]] virtual bool correlates() const { return false; }

  /// Whether it is worth giving it a Band, and not only one kernel at a time.
  [[nodiscard]] virtual bool runs_bands() const { return false; }
  virtual void run_band(const Band& band, const std::stop_token& stop);

  /// Waits until all the work handed over so far is done.
  virtual void synchronize(const std::stop_token& stop) = 0;

 private:
  // No array given to these is empty, and every output but that of `launch` is dense.
  virtual void launch(const Kernel& kernel, std::span<const Array> inputs, const Array& output,
                      const std::stop_token& stop) = 0;

  virtual void gather(const Array& source, std::span<const Array> indices, const Array& output,
                      const std::stop_token& stop) = 0;

  virtual void scan(const Scan& how, const Array& source, const Array& output,
                    const std::stop_token& stop) = 0;
  virtual void sort(const Sort& how, const Array& source, const Array& output,
                    const std::stop_token& stop) = 0;
  virtual void factorise(const Factorise& how, std::span<const Array> operands, const Array& output,
                         const std::stop_token& stop) = 0;

  virtual void correlate(const Correlate& how, std::span<const Array> operands, const Array& output,
                         const std::stop_token& stop);

  Array blas_operand(const Array& matrices, const std::stop_token& stop);
  Array concatenated(std::span<const Array> operands, std::size_t axis, const TensorType& result,
                     const std::stop_token& stop);
};

/// The algebra of the host's own memory, which also folds constants for every device.
class HostAlgebra : public ArrayAlgebra {
 public:
  // The loops that kernels are made of, for dense operands of `dtype`. Null where there is none.
  [[nodiscard]] virtual MapLoop map_loop(Op op, DType dtype) const = 0;
  [[nodiscard]] virtual MapLoop cast_loop(DType dtype, DType to) const = 0;
  [[nodiscard]] virtual FoldLoop fold_loop(Op op, DType dtype) const = 0;

  /// One element of a Map, with the bits that a kernel would give.
  virtual Scalar fold(Op op, std::span<const Scalar> operands) = 0;

  /// The JIT module's, which is loaded on first need. Null if that is missing or turned off.
  virtual ICompiler* compiler() = 0;
};

}  // namespace ricci::core
