#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ricci/export.hpp"
#include "ricci/value.hpp"

namespace ricci {

/// The language's functions and operators of these names. A later release may add more at the end.
/// A comparison gives 1 or 0, and `where` takes that first.
// clang-format off
enum class Operation : std::uint8_t {
  negative, abs, sign, floor, ceil, trunc, rint,
  sqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p,
  sin, cos, tan, arcsin, arccos, arctan, sinh, cosh, tanh, arcsinh, arccosh, arctanh,
  erf, erfc, erfinv, gamma, lgamma, digamma,
  add, subtract, multiply, divide, floor_divide, mod, fmod, power,
  minimum, maximum, arctan2, hypot, copysign, polygamma,
  less, less_equal, greater, greater_equal, equal, not_equal,
  where,
};
// clang-format on

/// A number in a formula. A float comes as the fraction that it exactly is: an integer times a power of 2.
struct Constant {
  std::string_view
      text;  ///< `pi`, `e`, `inf`, `-inf`, `nan`, or an integer's decimal digits after any minus sign.
  double nearest = 0;
};

/// Arithmetic on a number type of the host's own. Where it gives nothing, the evaluation throws an Error that
/// names what it lacks. Its own exceptions pass through.
template <class N>
class Algebra {
 public:
  virtual ~Algebra() = default;

  virtual std::optional<N> constant(const Constant& number) = 0;
  virtual std::optional<N> apply(Operation operation, std::span<const N> operands) = 0;
};

namespace detail {

/// An Algebra whose numbers go by their place in a list.
class RICCI_API PlacedAlgebra : public Algebra<std::size_t> {
 public:
  virtual std::optional<std::size_t> symbol(const std::string& name) = 0;

  std::size_t evaluate(const Value& formula, const std::stop_token& stop);
};

}  // namespace detail

/// The value of a scalar formula, such as that of `session.eval("sym x; sin(x) / x")`, in the algebra.
/// `values` has each of its symbols, and an element of a tensor by a name such as `A[0, 1]`. What the formula
/// shares is computed once, and both ways of a `where` are.
template <class N>
N evaluate_in(Algebra<N>& algebra, const Value& formula, const std::map<std::string, N>& values = {},
              const std::stop_token& stop = {}) {
  static_assert(!std::is_same_v<N, bool>, "a vector of bool gives no span: wrap it in a struct");
  using Place = std::optional<std::size_t>;
  class Placed final : public detail::PlacedAlgebra {
   public:
    Placed(Algebra<N>& of, const std::map<std::string, N>& by_name) : algebra_(of), values_(by_name) {}

    Place symbol(const std::string& name) override {
      const auto found = values_.find(name);
      return found != values_.end() ? keep(found->second) : std::nullopt;
    }

    Place constant(const Constant& number) override { return keep(algebra_.constant(number)); }

    Place apply(Operation operation, std::span<const std::size_t> places) override {
      std::vector<N> operands;
      for (const std::size_t place : places) {
        operands.push_back(numbers_[place]);
      }
      return keep(algebra_.apply(operation, operands));
    }

    N take(std::size_t place) { return std::move(numbers_[place]); }

   private:
    Place keep(std::optional<N> number) {
      if (!number) {
        return std::nullopt;
      }
      numbers_.push_back(*std::move(number));
      return numbers_.size() - 1;
    }

    Algebra<N>& algebra_;
    const std::map<std::string, N>& values_;
    std::vector<N> numbers_;
  };
  Placed placed(algebra, values);
  return placed.take(placed.evaluate(formula, stop));
}

}  // namespace ricci
