#include "expr/views.hpp"

#include <algorithm>
#include <numeric>

#include "expr/build.hpp"

namespace ricci::core {
namespace {

Layout layout_of(const Walk& walk, const Layout& source) {
  const auto distance = [&](const Shape& move) {
    return std::inner_product(move.begin(), move.end(), source.strides.begin(), std::int64_t{0});
  };
  Layout layout{walk.shape, {}, source.offset + distance(walk.starts)};
  std::ranges::transform(walk.moves, std::back_inserter(layout.strides), distance);
  return layout;
}

/// Nothing for a diagonal, since each axis of a View moves along only one of its source's.
std::optional<View> as_view(const Walk& walk) {
  View view{decltype(View::axes)(walk.moves.size()), walk.starts};
  for (std::size_t axis = 0; axis < walk.moves.size(); ++axis) {
    for (std::size_t source = 0; source < walk.starts.size(); ++source) {
      if (const std::int64_t step = walk.moves[axis][source]; step != 0) {
        if (view.axes[axis].source != View::no_axis) {
          return std::nullopt;
        }
        view.axes[axis] = {static_cast<int>(source), step};
      }
    }
  }
  return view;
}

}  // namespace

View whole_view(std::size_t rank) {
  View view;
  view.starts.resize(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    view.axes.push_back({static_cast<int>(axis), 1});
  }
  return view;
}

NodePtr narrowed(const NodePtr& tensor, std::size_t axis, std::int64_t start, std::int64_t count) {
  View view = whole_view(tensor->rank());
  view.starts[axis] = start;
  Shape shape = tensor->shape();
  shape[axis] = count;
  return make_view(tensor, std::move(view), std::move(shape));
}

NodePtr make_walk(const NodePtr& source, const Walk& walk) {
  if (std::optional<View> view = as_view(walk)) {
    return make_view(source, *std::move(view), walk.shape);
  }
  if (source->finished()) {
    return make_data(source->value().with_layout(layout_of(walk, source->value().layout)), source->device());
  }
  const Layout layout = layout_of(walk, Layout::dense(source->shape()));
  View view{{}, {layout.offset}};
  for (const std::int64_t stride : layout.strides) {
    view.axes.push_back({0, stride});
  }
  return make_view(make_reshape(source, {source->size()}), std::move(view), walk.shape);
}

}  // namespace ricci::core
