#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "ricci/dtype.hpp"
#include "ricci/export.hpp"
#include "ricci/number.hpp"

namespace ricci {

namespace core {
struct Boundary;
class TensorHandle;
}  // namespace core

/// A shape, strides, axes or an index.
using Extents = std::vector<std::int64_t>;

/// For a new tensor.
struct TensorOptions {
  std::optional<DType> dtype{};  ///< By default that of the elements given, or else float64.
  std::string device = "cpu";
  bool requires_grad = false;
};

/// Whether a copy between the host and a device is waited for.
enum class Copying : std::uint8_t {
  blocking,

  /// It may go on until `synchronize`. Until then, leave pinned memory on either side of it alone.
  non_blocking,
};

/// Elements in the host's memory, which stay there for as long as this does.
template <class T>
class Buffer : public std::span<T> {
 public:
  Buffer(std::span<T> elements, std::shared_ptr<const void> owner)
      : std::span<T>(elements), owner_(std::move(owner)) {}

 private:
  std::shared_ptr<const void> owner_;
};

/// Numbers in nested braces: `{{1, 2}, {3, 4}}`.
struct NestedList {
  template <Numeric T>
  NestedList(T leaf) : number(leaf) {}
  NestedList(std::initializer_list<NestedList> list) : items(list) {}

  std::optional<Number> number;
  std::vector<NestedList> items;
};

class Operand;

/// A handle to a mutable tensor. Copies of a handle are the same tensor; views of it share its elements.
///
/// Any thread may use any handle, though elements that one thread writes are no other's to touch meanwhile.
/// Operations run at once, with the language's rules for dtypes and shapes, and throw Error as it does. So
/// does any use of a handle that is not valid.
class RICCI_API Tensor {
 public:
  /// Not valid.
  Tensor() = default;
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) noexcept = default;
  ~Tensor() = default;

  /// Changes what the handle stands for, so `x[0] = y` does not compile: write `x[0].copy_from(y)`.
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & noexcept = default;

  // Creation.

  /// Borrows `data`, dense and in C order, which must outlive the handle, its views, any Session variable set
  /// to it, and any result that requires a gradient and was computed from it. No program writes to it. The
  /// host may change it between evaluations; only the variable itself follows.
  static Tensor from_blob(void* data, DType dtype, const Extents& shape);

  /// Owns `data`: calls `deleter` on it once nothing uses it, or if this throws.
  static Tensor from_blob(void* data, DType dtype, const Extents& shape, std::function<void(void*)> deleter);

  /// Likewise for elements that are `strides` elements apart, which may be zero or negative. `data` is the
  /// one whose indices are all zero. The deleter may be empty.
  static Tensor from_blob(void* data, DType dtype, const Extents& shape, const Extents& strides,
                          std::function<void(void*)> deleter);

  /// Of rank 0.
  template <Numeric T>
  static Tensor from_scalar(T number, TensorOptions options = {}) {
    options.dtype = options.dtype.value_or(dtype_for<T>);
    return full({}, number, options);
  }

  /// A copy of the elements, in C order. One extent may be -1.
  template <Numeric T>
  static Tensor from_vector(const std::vector<T>& elements, const Extents& shape = {-1},
                            const TensorOptions& options = {}) {
    if constexpr (std::is_same_v<T, bool>) {
      const std::vector<std::uint8_t> bytes(elements.begin(), elements.end());
      return copy_of(bytes.data(), DType::bool_, bytes.size(), shape, options);
    } else {
      return copy_of(elements.data(), dtype_for<T>, elements.size(), shape, options);
    }
  }

  /// As the language's `[[1, 2], [3, 4]]`: by default bool, int64, float64 or complex128.
  static Tensor from_list(std::initializer_list<NestedList> list, const TensorOptions& options = {});

  static Tensor zeros(const Extents& shape, const TensorOptions& options = {});
  static Tensor ones(const Extents& shape, const TensorOptions& options = {});
  static Tensor full(const Extents& shape, Number value, const TensorOptions& options = {});

  /// The language's `rand`, `randn` and `randint`. With a seed, each gives what that does after `seed`.
  /// Only `random_integers`, which leaves `high` out, takes every dtype; the others take no integer or bool.
  static Tensor random(const Extents& shape, const TensorOptions& options = {},
                       std::optional<std::uint64_t> seed = {});
  static Tensor random_normal(const Extents& shape, const TensorOptions& options = {},
                              std::optional<std::uint64_t> seed = {});
  static Tensor random_integers(Number low, Number high, const Extents& shape,
                                const TensorOptions& options = {}, std::optional<std::uint64_t> seed = {});

  /// In the format that the extension names: .npy, .png, .csv, .tsv or .txt.
  static Tensor load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;

  // What it is.

  /// False if it was default-constructed, moved from or disposed of.
  [[nodiscard]] bool is_valid() const noexcept;

  /// Makes this handle and its copies invalid now. See DisposeScope.
  void dispose() noexcept;

  [[nodiscard]] DType dtype() const;
  [[nodiscard]] Extents shape() const;
  [[nodiscard]] Extents strides() const;  ///< In elements.
  [[nodiscard]] std::size_t dim() const;
  [[nodiscard]] std::int64_t size() const;   ///< The number of elements.
  [[nodiscard]] std::string device() const;  ///< `cpu` or `cuda:N`.
  [[nodiscard]] bool is_contiguous() const;
  [[nodiscard]] bool shares_storage_with(const Tensor& other) const;

  /// Whether the shapes and the values of the elements are the same, whatever the dtypes and devices.
  [[nodiscard]] bool equal(const Tensor& other) const;

  /// As the language prints it.
  [[nodiscard]] std::string str() const;

  // Elements. An index has an entry for each axis; negative ones count from the end.

  /// The only element, converted as by `to_vector`. Throws Error unless there is exactly one.
  template <class T>
  [[nodiscard]] T item() const {
    require_one_element();
    return to_vector<T>().front();
  }

  /// Converted as by `to_vector`.
  template <Numeric T>
  [[nodiscard]] T at(const Extents& index) const {
    using Real = std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, std::int64_t, double>;
    using Wide = std::conditional_t<ComplexNumber<T>, std::complex<double>, Real>;
    return static_cast<T>(std::get<Wide>(read(index, dtype_for<Wide>).variant()));
  }

  /// The elements in C order, converted to T, an arithmetic type or a std::complex. Throws Error if they are
  /// complex and T is not.
  template <class T>
  [[nodiscard]] std::vector<T> to_vector() const {
    if constexpr (!std::is_arithmetic_v<T>) {
      static_assert(std::is_same_v<T, std::complex<typename T::value_type>>);
      const std::vector<std::complex<double>> elements = complexes();
      return std::vector<T>(elements.begin(), elements.end());
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      const std::vector<std::int64_t> elements = integers();
      return {elements.begin(), elements.end()};
    } else {
      const std::vector<double> elements = reals();
      return {elements.begin(), elements.end()};
    }
  }

  /// The elements themselves, of a contiguous tensor on the CPU. T is the dtype's own type, or std::byte.
  template <class T = std::byte>
  [[nodiscard]] Buffer<T> buffer() const {
    if constexpr (std::is_same_v<T, std::byte>) {
      return bytes(dtype());
    } else {
      const Buffer<std::byte> raw = bytes(dtype_for<T>);
      return {{reinterpret_cast<T*>(raw.data()), raw.size() / sizeof(T)},
              std::make_shared<Buffer<std::byte>>(raw)};
    }
  }

  // Writing, which every view sees. It has no part in any gradient: a leaf may be written to, as a step of
  // training does, but no other tensor that requires one.

  void set(const Extents& index, Number value);
  void fill(Number value);

  /// Writes the source's elements, broadcast and cast, from whatever device it is on.
  void copy_from(const Tensor& source, Copying copying = Copying::blocking);

  /// Makes this handle stand for the other's elements, dtype, shape and device, which it then shares.
  void set_data(const Tensor& other);

  Tensor& operator+=(const Operand& other);
  Tensor& operator-=(const Operand& other);
  Tensor& operator*=(const Operand& other);
  Tensor& operator/=(const Operand& other);

  // Views.

  /// A view if strides can express it, else a copy. One extent may be -1.
  [[nodiscard]] Tensor reshape(const Extents& shape) const;

  /// With the axes in that order, or else reversed.
  [[nodiscard]] Tensor transpose(const Extents& axes = {}) const;

  /// `start:stop:step` along an axis, clipped as in Python.
  [[nodiscard]] Tensor slice(std::int64_t axis, std::optional<std::int64_t> start,
                             std::optional<std::int64_t> stop, std::int64_t step = 1) const;

  /// The slice at an index of the first axis.
  [[nodiscard]] Tensor operator[](std::int64_t index) const;

  // Copies. `contiguous`, `cast`, `to` and `pin_memory` give this very handle if it is what they would make.

  [[nodiscard]] Tensor clone() const;
  [[nodiscard]] Tensor clone_empty() const;  ///< Zeros of the same dtype, shape and device.
  [[nodiscard]] Tensor contiguous() const;
  [[nodiscard]] Tensor cast(DType dtype) const;
  [[nodiscard]] Tensor to(std::string_view device, Copying copying = Copying::blocking) const;
  [[nodiscard]] Tensor copy_to(std::string_view device, Copying copying = Copying::blocking) const;

  /// A copy in host memory that a GPU reads and writes without help. With no GPU it is a plain copy.
  [[nodiscard]] Tensor pin_memory() const;
  [[nodiscard]] bool is_pinned() const;

  /// Waits for the work and the copies that tensors have queued on a device.
  static void synchronize(std::string_view device);

  // Derivatives.

  /// Makes this a leaf whose gradient `backward` works out. Throws Error unless the dtype is floating.
  Tensor& set_requires_grad(bool requires_grad = true);

  /// Whether it is such a leaf, or is floating or complex and was computed from one.
  [[nodiscard]] bool requires_grad() const;

  /// Adds the derivative of this tensor's one element to the `grad` of each leaf that it was computed from.
  /// Throws Error, and adds nothing, if a tensor on the way has been written to since it was used. A write
  /// through a Buffer or to a blob goes unnoticed.
  void backward() const;

  /// Likewise for `sum(*this * cotangent)`, of any shape.
  void backward(const Tensor& cotangent) const;

  /// Of a leaf. Empty before the first `backward` that reaches it, and after `clear_grad`.
  [[nodiscard]] std::optional<Tensor> grad() const;
  void clear_grad();

  /// A view that does not require a gradient.
  [[nodiscard]] Tensor detach() const;

  // The language's functions of these names. For any other there is `evaluate`, in <ricci/formula.hpp>.

  [[nodiscard]] Tensor abs() const;
  [[nodiscard]] Tensor sqrt() const;
  [[nodiscard]] Tensor exp() const;
  [[nodiscard]] Tensor log() const;
  [[nodiscard]] Tensor sin() const;
  [[nodiscard]] Tensor cos() const;
  [[nodiscard]] Tensor tanh() const;
  [[nodiscard]] Tensor sigmoid() const;
  [[nodiscard]] Tensor relu() const;
  [[nodiscard]] Tensor pow(const Operand& exponent) const;
  [[nodiscard]] Tensor minimum(const Operand& other) const;
  [[nodiscard]] Tensor maximum(const Operand& other) const;
  [[nodiscard]] Tensor clip(const Operand& low, const Operand& high) const;
  [[nodiscard]] Tensor matmul(const Tensor& other) const;
  [[nodiscard]] Tensor softmax(std::int64_t axis = -1) const;
  static Tensor where(const Tensor& condition, const Operand& yes, const Operand& no);
  static Tensor concatenate(const std::vector<Tensor>& parts, std::int64_t axis = 0);
  static Tensor stack(const std::vector<Tensor>& parts, std::int64_t axis = 0);

  // Along those axes, or else all.
  [[nodiscard]] Tensor sum(const Extents& axes = {}, bool keepdims = false) const;
  [[nodiscard]] Tensor prod(const Extents& axes = {}, bool keepdims = false) const;
  [[nodiscard]] Tensor mean(const Extents& axes = {}, bool keepdims = false) const;
  [[nodiscard]] Tensor min(const Extents& axes = {}, bool keepdims = false) const;
  [[nodiscard]] Tensor max(const Extents& axes = {}, bool keepdims = false) const;
  [[nodiscard]] Tensor all(const Extents& axes = {}, bool keepdims = false) const;
  [[nodiscard]] Tensor any(const Extents& axes = {}, bool keepdims = false) const;
  [[nodiscard]] Tensor argmin(std::optional<std::int64_t> axis = {}) const;
  [[nodiscard]] Tensor argmax(std::optional<std::int64_t> axis = {}) const;

  // Element by element, the comparisons too.
  [[nodiscard]] Tensor operator-() const;
  [[nodiscard]] Tensor operator~() const;
  friend RICCI_API Tensor operator+(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator-(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator*(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator/(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator%(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator&(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator|(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator<(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator<=(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator>(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator>=(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator==(const Operand& left, const Operand& right);
  friend RICCI_API Tensor operator!=(const Operand& left, const Operand& right);
  friend RICCI_API std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

 private:
  friend struct core::Boundary;

  static Tensor copy_of(const void* data, DType dtype, std::size_t count, const Extents& shape,
                        const TensorOptions& options);
  void require_one_element() const;
  [[nodiscard]] Number read(const Extents& index, DType through) const;
  [[nodiscard]] Buffer<std::byte> bytes(DType dtype) const;
  [[nodiscard]] std::vector<std::int64_t> integers() const;
  [[nodiscard]] std::vector<double> reals() const;
  [[nodiscard]] std::vector<std::complex<double>> complexes() const;

  std::shared_ptr<core::TensorHandle> handle_;
};

/// A tensor or a number.
class Operand {
 public:
  Operand(Tensor tensor) : variant_(std::move(tensor)) {}

  template <Numeric T>
  Operand(T number) : variant_(Number(number)) {}

  [[nodiscard]] const std::variant<Tensor, Number>& variant() const { return variant_; }

 private:
  std::variant<Tensor, Number> variant_;
};

/// In bytes.
struct MemoryUsage {
  std::size_t live = 0;
  std::size_t peak = 0;
};

/// Of all that the process has made through Tensor and Value. What a Session makes counts as the Session's.
RICCI_API MemoryUsage tensor_memory();

/// Gives back to the system the freed blocks that are kept for such tensors to come.
RICCI_API void release_tensor_memory();

}  // namespace ricci
