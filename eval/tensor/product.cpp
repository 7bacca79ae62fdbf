#include "eval/tensor/product.hpp"

#include <numeric>

#include "algebra/extent.hpp"
#include "eval/tensor/contraction.hpp"

namespace ricci::core {
namespace {

Labels consecutive_labels(std::size_t first, std::size_t count) {
  Labels labels(count);
  std::iota(labels.begin(), labels.end(), static_cast<Label>(first));
  return labels;
}

Shape batch_of(const GraphNode& matrices) {
  return {matrices.shape().begin(), matrices.shape().end() - std::min<std::size_t>(matrices.rank(), 2)};
}

/// The axis of a right operand that `matmul` and `dot` sum over.
std::size_t inner_axis(const GraphNode& right) {
  return right.rank() == 1 ? 0 : right.rank() - 2;
}

[[noreturn]] void refuse(std::string_view function, const GraphNode& left, const GraphNode& right,
                         std::string_view reason) {
  fail(ErrorKind::shape, "{}: cannot multiply shapes {} and {}: {}", function, to_string(left.shape()),
       to_string(right.shape()), reason);
}

void require_equal_inner_extents(std::string_view function, const GraphNode& left, const GraphNode& right) {
  const std::int64_t inner = right.shape()[inner_axis(right)];
  if (left.shape().back() != inner) {
    refuse(function, left, right,
           fmt::format("the inner extents {} and {} differ", Extent(left.shape().back()).text(),
                       Extent(inner).text()));
  }
}

}  // namespace

NodePtr matmul(Context& context, const NodePtr& left, const NodePtr& right, const Semiring* semiring) {
  if (left->rank() == 0 || right->rank() == 0) {
    refuse("matmul", *left, *right, "scale by a scalar with *");
  }
  require_equal_inner_extents("matmul", *left, *right);
  const Shape left_batch = batch_of(*left);
  const Shape right_batch = batch_of(*right);
  if (!broadcast_shapes(left_batch, right_batch)) {
    refuse("matmul", *left, *right, "the leading axes do not broadcast together");
  }
  const std::size_t leading = std::max(left_batch.size(), right_batch.size());
  const auto row = static_cast<Label>(leading);
  const auto inner = static_cast<Label>(leading + 1);
  const auto column = static_cast<Label>(leading + 2);
  std::array labels{consecutive_labels(leading - left_batch.size(), left_batch.size()),
                    consecutive_labels(leading - right_batch.size(), right_batch.size())};
  Labels result = consecutive_labels(0, leading);
  if (left->rank() > 1) {
    labels[0].push_back(row);
    result.push_back(row);
  }
  labels[0].push_back(inner);
  labels[1].push_back(inner);
  if (right->rank() > 1) {
    labels[1].push_back(column);
    result.push_back(column);
  }
  return contract(context, std::array{left, right}, labels, result, semiring);
}

NodePtr dot(Context& context, const NodePtr& left, const NodePtr& right) {
  if (left->rank() == 0 || right->rank() == 0) {
    return tensordot(context, left, right, {}, {});
  }
  require_equal_inner_extents("dot", *left, *right);
  return tensordot(context, left, right, {static_cast<std::int64_t>(left->rank() - 1)},
                   {static_cast<std::int64_t>(inner_axis(*right))});
}

NodePtr tensordot(Context& context, const NodePtr& left, const NodePtr& right, const Shape& left_axes,
                  const Shape& right_axes) {
  if (left_axes.size() != right_axes.size()) {
    refuse("tensordot", *left, *right,
           fmt::format("the axes {} and {} do not pair up", to_string(left_axes), to_string(right_axes)));
  }
  std::array labels{consecutive_labels(0, left->rank()), consecutive_labels(left->rank(), right->rank())};
  for (std::size_t pair = 0; pair < left_axes.size(); ++pair) {
    const std::int64_t first = left_axes[pair];
    const std::int64_t second = right_axes[pair];
    if (left->shape()[first] != right->shape()[second]) {
      refuse("tensordot", *left, *right,
             fmt::format("axis {} of the first has extent {}, but axis {} of the second has {}", first,
                         Extent(left->shape()[first]).text(), second, Extent(right->shape()[second]).text()));
    }
    labels[1][second] = labels[0][first];
  }
  const auto is_free = [&](Label label) {
    return has_label(labels[0], label) != has_label(labels[1], label);
  };
  return contract(context, std::array{left, right}, labels,
                  labels_where(concatenated(labels[0], labels[1]), is_free));
}

}  // namespace ricci::core
