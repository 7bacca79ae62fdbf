#include "eval/plan/pair_product.hpp"

#include <cstdlib>
#include <limits>

#include "algebra/array_algebra.hpp"
#include "algebra/error.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

// Times, in those of one multiplication inside a large GEMM.
constexpr double call_cost = 2'500;     // For each matrix of a batch.
constexpr double packing_cost = 8;      // For each element that a GEMM reads or writes.
constexpr double copy_cost = 24;        // For each element.
constexpr double disorder_cost = 4;     // For each element of a product whose axes are not as wanted.
constexpr double fused_cost = 16;       // For each multiplication in a kernel.
constexpr double launch_cost = 30'000;  // For a kernel, however small.

/// How one factor enters a MatMul. Its other labels are batch axes.
struct Matrices {
  Labels free;  ///< Merged into the rows or columns of the product.
  bool copied = false;
};

/// With an axis of extent 1 for a side that has no label.
Labels matrix_labels(Labels batch, const Labels& rows, const Labels& columns) {
  for (const Labels* side : {&rows, &columns}) {
    batch = concatenated(std::move(batch), side->empty() ? Labels{unit_label} : *side);
  }
  return batch;
}

/// A factor, and what its strides allow.
class Side {
 public:
  Side(const Factor& factor, const Shape& extents)
      : factor_(factor), extents_(extents), strides_(expected_layout(*factor.node).strides) {}

  [[nodiscard]] bool has(Label label) const { return has_label(factor_.labels, label); }
  [[nodiscard]] double size() const { return static_cast<double>(factor_.node->size()); }

  /// Outermost in memory first.
  [[nodiscard]] Labels by_stride(Labels labels) const {
    std::sort(labels.begin(), labels.end(), [this](Label first, Label second) {
      return std::pair(std::abs(stride(first)), second) > std::pair(std::abs(stride(second)), first);
    });
    return labels;
  }

  /// The ways to make matrices of some of the `free` labels by all of `summed`; `free` is in the order of
  /// `kept`.
  [[nodiscard]] boost::container::small_vector<Matrices, 2> options(const Labels& free, const Labels& summed,
                                                                    const Labels& kept) const {
    boost::container::small_vector<Matrices, 2> found;
    const Labels lying = by_stride(free);
    if (is_matrix(lying, summed)) {
      found.push_back({lying});
      return found;
    }
    Labels run;
    for (std::size_t index = 0; index < lying.size(); ++index) {
      run.push_back(lying[index]);
      if (index + 1 == lying.size() || !adjoin(lying[index], lying[index + 1])) {
        if (is_matrix(run, summed)) {
          found.push_back({run});
        }
        run.clear();
      }
    }
    found.push_back({free, true});
    // Merging only the last that are neighbours in `kept` may leave the product in that order.
    for (std::size_t index = free.size(); index-- > 1;) {
      if (position_of(free[index - 1], kept) + 1 != position_of(free[index], kept)) {
        found.push_back({{free.begin() + index, free.end()}, true});
        break;
      }
    }
    return found;
  }

  /// A batch of matrices, broadcast along the labels of `batch` that the factor lacks.
  [[nodiscard]] NodePtr stacked(const Labels& batch, const Labels& rows, const Labels& columns,
                                bool copied) const {
    Labels own = batch;
    for (Label& label : own) {
      label = has(label) ? label : unit_label;
    }
    // A copy is quickest if it leaves the innermost axis innermost.
    const bool transposed = copied && has_label(rows, by_stride(concatenated(rows, columns)).back());
    NodePtr matrices = transposed ? make_swap(merged(own, columns, rows), batch.size(), batch.size() + 1)
                                  : merged(own, rows, columns);
    if (own == batch) {
      return matrices;
    }
    // Not make_broadcast, which would fold it into a constant or a view that is then stored whole.
    Shape shape = matrices->shape();
    View view{decltype(View::axes)(shape.size()), Shape(shape.size())};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != 1) {
        view.axes[axis] = {static_cast<int>(axis), 1};
      } else if (axis < batch.size()) {
        shape[axis] = extents_[batch[axis]];
      }
    }
    return make_node(std::move(view), {matrices->dtype(), std::move(shape)}, {matrices});
  }

 private:
  [[nodiscard]] NodePtr merged(const Labels& batch, const Labels& rows, const Labels& columns) const {
    NodePtr split = arranged(factor_, matrix_labels(batch, rows, columns), extents_);
    if (split->rank() == batch.size() + 2) {
      return split;
    }
    Shape shape = shape_of(batch, extents_);
    shape.insert(shape.end(), {extent(rows), extent(columns)});
    return make_reshape(split, shape);
  }

  [[nodiscard]] std::int64_t stride(Label label) const {
    return strides_[position_of(label, factor_.labels)];
  }

  [[nodiscard]] std::int64_t extent(const Labels& group) const {
    return element_count(shape_of(group, extents_));
  }

  [[nodiscard]] bool adjoin(Label outer, Label inner) const {
    return stride(outer) == stride(inner) * extents_[inner];
  }

  /// Whether BLAS can read those rows and columns where they lie.
  [[nodiscard]] bool is_matrix(const Labels& rows, const Labels& columns) const {
    const auto apart = [this](Label outer, Label inner) { return !adjoin(outer, inner); };
    Layout matrix;
    for (const Labels* group : {&rows, &columns}) {
      if (std::adjacent_find(group->begin(), group->end(), apart) != group->end()) {
        return false;
      }
      matrix.shape.push_back(extent(*group));
      matrix.strides.push_back(group->empty() ? 0 : stride(group->back()));
    }
    return BlasMatrix::of(matrix).has_value();
  }

  const Factor& factor_;
  const Shape& extents_;
  Strides strides_;
};

class PairProduct {
 public:
  PairProduct(const Factor& left, const Factor& right, const Labels& kept, const Labels& summed,
              const Shape& extents)
      : left_(left, extents),
        right_(right, extents),
        kept_(kept),
        extents_(extents),
        left_free_(labels_where(kept, [this](Label label) { return !right_.has(label); })),
        right_free_(labels_where(kept, [this](Label label) { return !left_.has(label); })) {
    // Inner products are better fused with their neighbours.
    if (left_free_.empty() && right_free_.empty()) {
      return;
    }
    const Labels as_on_left = left_.by_stride(summed);
    consider(as_on_left);
    if (const Labels as_on_right = right_.by_stride(summed); as_on_right != as_on_left) {
      consider(as_on_right);
    }
  }

  [[nodiscard]] double cost() const { return best_.cost; }

  [[nodiscard]] Factor product() const {
    const auto& [first, second] = best_.swapped ? std::tie(right_, left_) : std::tie(left_, right_);
    const Labels batch = batch_of(best_);
    NodePtr node = make_matmul(first.stacked(batch, best_.rows.free, best_.summed, best_.rows.copied),
                               second.stacked(batch, best_.summed, best_.columns.free, best_.columns.copied));
    Labels labels = matrix_labels(batch, best_.rows.free, best_.columns.free);
    if (labels.size() != node->rank()) {
      labels = labels_of(best_);
      node = make_reshape(node, shape_of(labels, extents_));
    }
    return {std::move(node), std::move(labels)};
  }

 private:
  struct Choice {
    Matrices rows;
    Matrices columns;
    Labels summed;
    bool swapped = false;  // The right factor gives the rows.
    double cost = std::numeric_limits<double>::infinity();
  };

  [[nodiscard]] Labels batch_of(const Choice& choice) const {
    return labels_where(kept_, [&](Label label) {
      return !has_label(choice.rows.free, label) && !has_label(choice.columns.free, label);
    });
  }

  [[nodiscard]] Labels labels_of(const Choice& choice) const {
    return concatenated(concatenated(batch_of(choice), choice.rows.free), choice.columns.free);
  }

  void consider(const Labels& summed) {
    for (const Matrices& left : left_.options(left_free_, summed, kept_)) {
      for (const Matrices& right : right_.options(right_free_, summed, kept_)) {
        const bool swapped = !left.free.empty() && !right.free.empty() &&
                             position_of(right.free.back(), kept_) < position_of(left.free.back(), kept_);
        Choice choice{swapped ? right : left, swapped ? left : right, summed, swapped};
        const double copied = (left.copied ? left_.size() : 0) + (right.copied ? right_.size() : 0);
        choice.cost = copy_cost * copied + cost_of_calls(choice);
        if (choice.cost < best_.cost) {
          best_ = std::move(choice);
        }
      }
    }
  }

  [[nodiscard]] double cost_of_calls(const Choice& choice) const {
    const double m = size_of(choice.rows.free, extents_);
    const double n = size_of(choice.columns.free, extents_);
    const double k = size_of(choice.summed, extents_);
    const double disorder = labels_of(choice) == kept_ ? 0 : disorder_cost;
    const double each = call_cost + m * n * k + packing_cost * (m * k + k * n + m * n) + disorder * m * n;
    return each * size_of(kept_, extents_) / (m * n);
  }

  Side left_;
  Side right_;
  const Labels& kept_;
  const Shape& extents_;
  Labels left_free_;
  Labels right_free_;
  Choice best_;
};

}  // namespace

Factor multiply_pair(const Factor& left, const Factor& right, const Labels& kept, const Shape& extents) {
  const Labels summed =
      labels_where(left.labels, [&](Label label) { return label != unit_label && !has_label(kept, label); });
  const Labels all = concatenated(kept, summed);
  // BLAS has no integers.
  if (is_inexact(left.node->dtype()) && !summed.empty()) {
    const PairProduct pair(left, right, kept, summed, extents);
    const double fused = launch_cost + fused_cost * size_of(all, extents);
    if (pair.cost() < (all.size() > max_rank ? std::numeric_limits<double>::infinity() : fused)) {
      return pair.product();
    }
  }
  if (all.size() > max_rank) {
    fail(ErrorKind::limit, "in the best order found, a step of this contraction runs over {} axes, past {}",
         all.size(), max_rank);
  }
  const NodePtr terms = make_map(Op::multiply, {arranged(left, all, extents), arranged(right, all, extents)});
  return {make_reduce(Op::add, terms, all_axes(summed.size()) << kept.size()), kept};
}

}  // namespace ricci::core
