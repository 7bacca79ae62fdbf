#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ricci/number.hpp"
#include "ricci/tensor.hpp"

namespace ricci {

namespace core {
class Frozen;
}

template <class T>
concept Text = std::convertible_to<const T&, std::string_view>;

/// A finished, immutable value of the language. Any thread may use it, and it may outlive its Session.
class RICCI_API Value {
 public:
  enum class Kind : std::uint8_t {
    none,
    boolean,
    integer,
    real,
    complex,
    tensor,
    formula,  ///< A scalar or tensor that depends on symbols.
    string,
    tuple,
    dict,
    function,
    other,  ///< A range, slice, ellipsis or dtype.
  };

  /// None.
  Value() = default;

  Value(Number number);

  template <Numeric T>
  Value(T number) : Value(Number(number)) {}

  template <Text T>
  Value(const T& text) : Value(string(text)) {}

  /// With a copy of the elements.
  Value(const Tensor& tensor);

  static Value tuple(const std::vector<Value>& items);
  static Value dict(const std::vector<std::pair<std::string, Value>>& entries);

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool is_none() const;

  /// A number, or the element of a tensor that has one, as an arithmetic type or std::complex; a string as
  /// std::string; or a Tensor. Throws Error if it is of another kind, or is no integer in an integral T's
  /// range.
  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::same_as<T, Value>) {
      return *this;
    } else if constexpr (std::same_as<T, Tensor>) {
      return tensor();
    } else if constexpr (std::same_as<T, std::string>) {
      return text();
    } else if constexpr (ComplexNumber<T>) {
      return static_cast<T>(complex());
    } else if constexpr (std::floating_point<T>) {
      return static_cast<T>(real());
    } else {
      return static_cast<T>(word(dtype_for<T>));
    }
  }

  /// A copy of `array(value)`: a plain number has rank 0. Throws Error if the value is not numeric.
  [[nodiscard]] Tensor tensor() const;

  /// The same, but with the elements themselves if nothing else holds them. This is left None.
  [[nodiscard]] Tensor take_tensor();

  // The parts of a tuple or dict. Each throws Error for any other value, or if there is no such part.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Value operator[](std::size_t position) const;
  [[nodiscard]] Value operator[](std::string_view key) const;
  [[nodiscard]] std::vector<std::string> keys() const;

  /// The text of `str(value)`, which is what `print` shows.
  [[nodiscard]] std::string str(const std::stop_token& stop = {}) const;

  /// The text of `repr(value)`.
  [[nodiscard]] std::string repr(const std::stop_token& stop = {}) const;

  /// The value as JSON. Tensors and tuples are arrays; `nan`, `inf` and `-inf` are those strings.
  [[nodiscard]] std::string json(const std::stop_token& stop = {}) const;

  /// The text of `latex(value)`.
  [[nodiscard]] std::string latex(const std::stop_token& stop = {}) const;

  /// Writes `str()`.
  template <std::same_as<Value> Exactly>
  friend std::ostream& operator<<(std::ostream& out, const Exactly& value) {
    return out << value.str();
  }

 private:
  friend struct core::Boundary;

  static Value string(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] std::complex<double> complex() const;

  /// The bits of an integer that `dtype` holds.
  [[nodiscard]] std::uint64_t word(DType dtype) const;

  std::shared_ptr<const core::Frozen> frozen_;  // Null for None.
};

}  // namespace ricci
