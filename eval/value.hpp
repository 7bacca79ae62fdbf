#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "algebra/budget.hpp"
#include "expr/syntax.hpp"
#include "ricci/dtype.hpp"

namespace ricci::core {

class Ambito;
class BigInteger;
class Dict;
class GraphNode;
class Tuple;
struct Builtin;
struct HostFunction;

/// Made by make_string or a StringBuilder, which keep the fields in step.
struct String {
  std::string text;  ///< UTF-8. Lengths and indices count code points.
  std::int64_t length = 0;
  std::vector<std::size_t> marks;  ///< The offsets of evenly spaced code points; none if the text is ASCII.
  Charge charge;
};

struct Range {
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::int64_t size = 0;
  std::int64_t stop = 0;  ///< As it was written; only for printing.

  /// Python's `range`. Fails on a zero step, or on more items than int64 counts.
  static Range between(std::int64_t start, std::int64_t stop, std::int64_t step);

  [[nodiscard]] std::int64_t at(std::int64_t index) const {
    // In unsigned arithmetic, since the product alone may overflow.
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(start) +
                                     static_cast<std::uint64_t>(index) * static_cast<std::uint64_t>(step));
  }
};

struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::optional<std::int64_t> step;

  /// The indices that it picks from `length` items, clipped as in Python. Fails on a zero step.
  [[nodiscard]] Range over(std::int64_t length) const;
};

/// A function written in Ricci, with the scope where its text stands.
struct Closure {
  Closure() = default;
  Closure(const Closure&) = delete;
  Closure& operator=(const Closure&) = delete;
  ~Closure();

  ProgramPtr program;
  const SyntaxNode* node = nullptr;
  std::shared_ptr<Ambito> scope;
  std::shared_ptr<Tuple> defaults;           ///< One for each parameter, if any has one.
  bool in_prelude = false;                   ///< Its errors are reported at its caller.
  std::shared_ptr<const HostFunction> host;  ///< Is called in place of the body, if there is one.
  Charge charge;
};

using BigIntegerPtr = std::shared_ptr<const BigInteger>;
using ClosurePtr = std::shared_ptr<Closure>;
using Complex = std::complex<double>;
using DictPtr = std::shared_ptr<Dict>;
using NodePtr = std::shared_ptr<GraphNode>;
using RangePtr = std::shared_ptr<const Range>;
using SlicePtr = std::shared_ptr<const Slice>;
using StringPtr = std::shared_ptr<String>;
using TuplePtr = std::shared_ptr<Tuple>;

/// A value of the language. Values never change as far as a program can see: a string, tuple, dict or tensor
/// is modified only through the sole pointer to it. An integer is a BigInteger only outside int64.
class Value {
 public:
  using Variant =
      std::variant<None, bool, std::int64_t, double, Complex, BigIntegerPtr, NodePtr, StringPtr, TuplePtr,
                   DictPtr, RangePtr, SlicePtr, Ellipsis, DType, ClosurePtr, const Builtin*>;

  Value() = default;

  template <class T>
  requires(!std::is_same_v<std::remove_cvref_t<T>, Value> && std::is_constructible_v<Variant, T>)
      Value(T&& alternative)  // NOLINT(*-forwarding-reference-overload)
      : variant_(std::forward<T>(alternative)) {}

  template <class T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(variant_);
  }

  template <class T>
  [[nodiscard]] const T* get_if() const {
    return std::get_if<T>(&variant_);
  }

  template <class T>
  [[nodiscard]] T* get_if() {
    return std::get_if<T>(&variant_);
  }

  template <class T>
  [[nodiscard]] const T& as() const {
    return std::get<T>(variant_);
  }

  [[nodiscard]] const Variant& variant() const { return variant_; }

  [[nodiscard]] bool is_integer() const { return is<std::int64_t>() || is<bool>() || is<BigIntegerPtr>(); }
  [[nodiscard]] bool is_number() const { return is_integer() || is<double>() || is<Complex>(); }
  [[nodiscard]] bool is_callable() const { return is<ClosurePtr>() || is<const Builtin*>() || is<DType>(); }

  /// Whether it is None or a number other than a BigInteger, and so needs no destruction.
  [[nodiscard]] bool is_inline() const {
    constexpr std::size_t inline_alternatives = 5;
    static_assert(std::is_same_v<std::variant_alternative_t<inline_alternatives, Variant>, BigIntegerPtr>);
    return variant_.index() < inline_alternatives;
  }

  /// Assigns to a value that `is_inline`, without a look at what it held.
  template <class T>
  void overwrite(T alternative) {
    std::construct_at(&variant_, std::in_place_type<T>, std::move(alternative));
  }

 private:
  Variant variant_;
};

/// `target = source`, at once for everyday numbers.
inline void assign(Value& target, const Value& source) {
  if (target.is_inline() && source.is<std::int64_t>()) {
    target.overwrite(source.as<std::int64_t>());
  } else if (target.is_inline() && source.is<double>()) {
    target.overwrite(source.as<double>());
  } else {
    target = source;
  }
}

/// A named argument of a call.
struct Keyword {
  std::string_view name;
  Value value;
};

/// For errors, with its article: "an integer", "a float32 tensor of shape (2, 3)", "None".
std::string describe(const Value& value);

}  // namespace ricci::core
