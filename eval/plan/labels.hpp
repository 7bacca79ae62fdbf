#pragma once

#include <algorithm>

#include "algebra/primitive.hpp"

namespace ricci::core {

using Label = Labels::value_type;

// Wherever `extents` stands beside labels, a label is an index into it.

/// The number of labels, if it is not among them.
inline std::size_t position_of(Label label, const Labels& labels) {
  return std::find(labels.begin(), labels.end(), label) - labels.begin();
}

inline bool has_label(const Labels& labels, Label label) {
  return position_of(label, labels) < labels.size();
}

inline Labels concatenated(Labels first, const Labels& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class Predicate>
Labels labels_where(const Labels& labels, Predicate wanted) {
  Labels found;
  std::copy_if(labels.begin(), labels.end(), std::back_inserter(found), wanted);
  return found;
}

inline Shape shape_of(const Labels& labels, const Shape& extents) {
  Shape shape;
  for (const Label label : labels) {
    shape.push_back(extents[label]);
  }
  return shape;
}

/// The number of elements. It saturates far past any memory, so that sums and differences stay finite.
inline double size_of(const Labels& labels, const Shape& extents) {
  double size = 1;
  for (const Label label : labels) {
    size *= static_cast<double>(extents[label]);
  }
  return std::min(size, 1e300);
}

}  // namespace ricci::core
