#pragma once

#include "eval/builtins/builtin.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

// The kinds of argument that many of NumPy's functions share.

/// An integer, or a tuple or vector of them.
Shape to_integers(Context& context, const Value& value, std::string_view what);

/// As to_integers, where an extent may be symbolic.
Shape to_shape(Context& context, const Value& value);

/// An axis of a tensor of that rank; a negative one counts from the end.
std::size_t normal_axis(std::int64_t axis, std::size_t rank);
std::size_t to_axis(Context& context, const Value& value, std::size_t rank);

/// One axis or several, none twice.
Shape to_axis_list(Context& context, const Value& value, std::size_t rank);

/// As to_axis_list, with None for all.
AxisSet to_axes(Context& context, const Value& value, std::size_t rank);

/// Plain numbers and tuples go to the device of the tensors among them.
Operands to_tensors(Context& context, std::span<const Value> values);

/// A `dtype=` argument, which may be None.
std::optional<DType> optional_dtype(const Value& value);

/// The name of a file.
const std::string& to_path(const Value& value);

}  // namespace ricci::core
