#pragma once

#include <optional>
#include <utility>

#include "algebra/shape.hpp"

// Indices of single elements, in shapes whose extents are numbers.
namespace ricci::core {

/// Calls `visit` with each index of the shape, in C order.
template <class Visit>
void for_each_index(const Shape& shape, Visit visit) {
  Shape index(shape.size());
  for (bool is_within = std::ranges::count(shape, 0) == 0; is_within;) {
    visit(std::as_const(index));
    is_within = false;
    for (std::size_t axis = shape.size(); !is_within && axis-- > 0;) {
      index[axis] = (index[axis] + 1) % shape[axis];
      is_within = index[axis] != 0;
    }
  }
}

/// The place of an index in C order.
std::int64_t flat_index(const Shape& index, const Shape& shape);
Shape index_at(std::int64_t flat, const Shape& shape);

/// The index in the source of an element of a view.
Shape index_through(const View& view, const Shape& index);

/// Whether each step of a view passes all that its shorter steps along the same axis can reach.
bool has_nested_steps(const View& view, const Shape& shape);

/// The index in a view with nested steps of an element of its source.
std::optional<Shape> index_within(const View& view, const Shape& shape, const Shape& index);

}  // namespace ricci::core
