#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include "ricci/dtype.hpp"

namespace ricci {

namespace core {
struct Array;
}

/// A handle to a tensor in the host's memory. Copies of a handle share the elements.
class Tensor {
 public:
  /// Borrows `data`, dense and in C order, which must outlive the handle and any Session variable set to it.
  /// No program writes to it. The host may change it between evaluations; only the variable itself follows.
  static Tensor from_blob(void* data, DType dtype, const std::vector<std::int64_t>& shape);

  [[nodiscard]] DType dtype() const;
  [[nodiscard]] std::vector<std::int64_t> shape() const;

  /// The only element, converted as by `to_vector`. Throws Error unless there is exactly one.
  template <class T>
  [[nodiscard]] T item() const {
    require_one_element();
    return to_vector<T>().front();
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

 private:
  friend class Session;
  friend class Value;
  explicit Tensor(core::Array array);

  void require_one_element() const;
  [[nodiscard]] std::vector<std::int64_t> integers() const;
  [[nodiscard]] std::vector<double> reals() const;
  [[nodiscard]] std::vector<std::complex<double>> complexes() const;

  std::shared_ptr<const core::Array> array_;
};

}  // namespace ricci
