#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
#include <optional>
#include <variant>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"
#include "expr/notation.hpp"

namespace ricci::core::notation {

/// Indices are numbered as they are bound, so those of an inner reduction come after all the others in it.
using IndexId = std::uint32_t;

/// In ascending order.
using IndexSet = boost::container::small_vector<IndexId, 4>;

IndexSet either(const IndexSet& left, const IndexSet& right);
IndexSet without(const IndexSet& whole, const IndexSet& part);
bool contains(const IndexSet& set, IndexId index);

/// `start + sum(step * index)`.
struct Affine {
  struct Step {
    IndexId index;
    std::int64_t step;
  };

  std::int64_t start = 0;                         ///< A number, or the code of a symbolic extent.
  boost::container::small_vector<Step, 2> steps;  ///< No index twice.

  [[nodiscard]] std::int64_t step_of(IndexId index) const;
  [[nodiscard]] bool is_never_positive() const;
};

/// Nothing if the result is not affine, or if it overflows.
std::optional<Affine> combine(Operator op, const Affine& left, const Affine& right);

/// The text that an error is about.
struct Place {
  SourcePtr source;
  Span span;
};

using Inputs = boost::container::small_vector<Value, 3>;

/// The value of an index itself.
struct Counter {};

/// A function that treats each element by itself, so that it can be given all of them at once.
struct Pointwise {
  std::function<Value(Context&, std::span<const Value>)> function;
  std::optional<Operator> op;  ///< If it is written as one.
  bool selects = false;        ///< The first operand is a condition, with no part in the result's dtype.
};

/// The first operand, subscripted by the others.
struct Read {
  /// The subscripts as written, with `:` for each that varies. Empty if that would pick everything.
  std::vector<Value> fixed;
  Shape axes;          ///< For each subscript that varies, its axis in what `fixed` picks.
  Shape written_axes;  ///< And its axis in the first operand.
};

/// The operand for every value of some indices: reduced, or else along new axes.
struct Bind {
  std::optional<Reduction> reduction;
  IndexSet indices;
};

/// A value that depends on indices, as the operation that gives it.
struct Varying {
  using Form = std::variant<Counter, Pointwise, Read, Bind>;

  Form form;
  Inputs operands;      ///< Ordinary values, and the stand-ins of earlier varying ones.
  IndexSet indices;     ///< Those that it depends on.
  NodePtr stand_in;     ///< What the program holds: the dtype and shape of the value, and no elements.
  bool plain = false;   ///< It meets tensors as a plain number does.
  bool traced = false;  ///< What it is lowered to will be.
  bool holds_symbols = false;
  std::optional<Affine> affine;
  Place place;
  std::size_t position = 0;  ///< In its Trace.

  [[nodiscard]] DType dtype() const { return stand_in->dtype(); }
  [[nodiscard]] const Shape& shape() const { return stand_in->shape(); }
};

}  // namespace ricci::core::notation
