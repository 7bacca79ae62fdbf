// The derivatives of reductions and running totals. Those of products hold at zeros, to any order.
#include <cmath>
#include <limits>

#include "algebra/extent.hpp"
#include "eval/calculus/rules.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/scan.hpp"
#include "eval/tensor/term.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// Whether a product's derivative is to be the textbook's, which divides by the factors. With symbolic
/// extents it is the readable form. On numbers it is the quick one, and sound if no product has left the
/// normal range and nothing will differentiate it again.
bool may_divide(const Site& site) {
  const DType dtype = site.node().dtype();
  if (is_symbolic(site.node().operands()[0]->shape())) {
    return true;
  }
  if (is_complex(dtype) || site.operand(0)->traced()) {
    return false;
  }
  const double least =
      dtype == DType::float32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  const Term products(site.context(), site.result());
  force(site.context(), products.node());
  const Term is_normal = (products.map(Op::abs) > least) & products.map(Op::isfinite);
  return !any_true(site.context(), is_normal.map(Op::invert).node());
}

/// Each result of a reduction, in the places of the elements that went into it.
NodePtr unreduced(const Reduce& how, const Site& site, const NodePtr& reduced) {
  const Shape& shape = site.node().operands()[0]->shape();
  View view{{}, Shape(reduced->rank())};
  int kept = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    view.axes.push_back(how.axes[axis] ? View::Axis{} : View::Axis{kept++, 1});
  }
  return make_view(reduced, std::move(view), shape);
}

/// `count` indices of an axis, `step` apart.
NodePtr stepped(const NodePtr& tensor, std::size_t axis, std::int64_t start, std::int64_t step,
                std::int64_t count) {
  View view = whole_view(tensor->rank());
  view.starts[axis] = start;
  view.axes[axis].step = step;
  Shape shape = tensor->shape();
  shape[axis] = count;
  return make_view(tensor, std::move(view), std::move(shape));
}

NodePtr reversed(const NodePtr& tensor, std::size_t axis) {
  const std::int64_t extent = tensor->shape()[axis];
  return stepped(tensor, axis, extent_sum(extent, -1), -1, extent);
}

NodePtr sums_from_the_end(const NodePtr& tensor, std::size_t axis) {
  return reversed(make_scan(Op::add, reversed(tensor, axis), axis), axis);
}

/// Moved on by one place along an axis, behind a 1.
NodePtr delayed(const NodePtr& tensor, std::size_t axis) {
  Shape border = tensor->shape();
  border[axis] = 1;
  const std::array parts{make_constant(Scalar::of(1.0).cast(tensor->dtype()), border, tensor->device()),
                         narrowed(tensor, axis, 0, tensor->shape()[axis] - 1)};
  return make_concatenate(parts, axis);
}

/// For each element, the product of the others that it is reduced with.
Term cofactors(const Reduce& how, const Site& site) {
  Context& context = site.context();
  const NodePtr factors = site.operand(0);
  if (may_divide(site)) {
    return Term(context, unreduced(how, site, site.result())) / factors;
  }
  Shape order;
  Shape places(factors->rank());
  for (const bool reduced : {false, true}) {
    for (std::size_t axis = 0; axis < factors->rank(); ++axis) {
      if (how.axes[axis] == reduced) {
        places[axis] = std::ssize(order);
        order.push_back(static_cast<std::int64_t>(axis));
      }
    }
  }
  const NodePtr arranged = make_permute(factors, order);
  Shape shape = site.node().shape();
  const std::size_t last = shape.size();
  shape.push_back(factors->size() / site.node().size());
  const NodePtr lines = make_reshape(arranged, shape);
  const auto of_earlier = [&](const NodePtr& of) { return delayed(make_scan(Op::multiply, of, last), last); };
  const Term products = Term(context, of_earlier(lines)) * reversed(of_earlier(reversed(lines, last)), last);
  return {context, make_permute(make_reshape(products.node(), arranged->shape()), places)};
}

/// The elements that reach a minimum or a maximum, and share its derivative equally.
class Ties {
 public:
  Ties(const Reduce& how, const Site& site)
      : how_(how),
        site_(site),
        elements_(site.context(), site.operand(0)),
        extremes_(unreduced(how, site, site.result())) {}

  [[nodiscard]] Term only_at_ties(const NodePtr& values) const {
    return where(elements_.map(how_.op == Op::maximum ? Op::less : Op::greater, extremes_), 0.0, values);
  }

  /// An extreme that is NaN equals no element, and its shares are NaN too.
  [[nodiscard]] Term share_of(const NodePtr& totals) const {
    const NodePtr ties = make_cast(elements_.equals(extremes_).node(), totals->dtype());
    const Term count(site_.context(), make_reduce(Op::add, ties, how_.axes));
    return Term(site_.context(), totals) / (site_.is_symbolic() ? count : where(count > 0.0, count, NAN));
  }

 private:
  const Reduce& how_;
  const Site& site_;
  Term elements_;
  NodePtr extremes_;
};

/// `first[0], second[0], first[1], …` along an axis.
NodePtr interleaved(const NodePtr& first, const NodePtr& second, std::size_t axis) {
  Shape column = first->shape();
  column.insert(column.begin() + axis + 1, 1);
  Shape shape = first->shape();
  shape[axis] *= 2;
  const std::array parts{make_reshape(first, column), make_reshape(second, column)};
  return make_reshape(make_concatenate(parts, axis + 1), shape);
}

/// `h[0] = terms[0]` and `h[i] = factors[i] * h[i - 1] + terms[i]`, along an axis. Two steps in a row are one
/// of a recurrence of half the length, so the work is linear and the graph logarithmic.
NodePtr recurrence(Context& context, const NodePtr& factors, const NodePtr& terms, std::size_t axis) {
  const std::int64_t length = terms->shape()[axis];
  if (length == 1) {
    return terms;
  }
  const auto every_other = [&](const NodePtr& tensor, std::int64_t start, std::int64_t count) {
    return Term(context, stepped(tensor, axis, start, 2, count));
  };
  const std::int64_t pairs = length / 2;
  const Term second = every_other(factors, 1, pairs);
  const NodePtr odd =
      recurrence(context, (second * every_other(factors, 0, pairs)).node(),
                 (second * every_other(terms, 0, pairs) + every_other(terms, 1, pairs)).node(), axis);

  const std::int64_t followed = (length - 1) / 2;
  std::vector<NodePtr> parts{narrowed(terms, axis, 0, 1)};
  if (followed > 0) {
    const NodePtr before = narrowed(odd, axis, 0, followed);
    const Term even = every_other(factors, 2, followed) * before + every_other(terms, 2, followed);
    parts.push_back(interleaved(before, even.node(), axis));
  }
  if (followed < pairs) {
    parts.push_back(narrowed(odd, axis, followed, 1));
  }
  return make_concatenate(parts, axis);
}

}  // namespace

NodePtr push_forward(const Reduce& how, const Site& site, Nodes tangents) {
  if (how.op == Op::add) {
    return make_reduce(Op::add, tangents[0], how.axes);
  }
  if (how.op == Op::multiply) {
    return make_reduce(Op::add, (cofactors(how, site) * tangents[0]).node(), how.axes);
  }
  const Ties ties(how, site);
  return ties.share_of(make_reduce(Op::add, ties.only_at_ties(tangents[0]).node(), how.axes)).node();
}

NodePtr pull_back(const Reduce& how, const Site& site, std::size_t /*operand*/, const NodePtr& cotangent) {
  if (how.op == Op::add) {
    return unreduced(how, site, cotangent);
  }
  if (how.op == Op::multiply) {
    return (cofactors(how, site) * unreduced(how, site, cotangent)).node();
  }
  const Ties ties(how, site);
  return ties.only_at_ties(unreduced(how, site, ties.share_of(cotangent).node())).node();
}

NodePtr push_forward(const Scan& how, const Site& site, Nodes tangents) {
  if (how.op == Op::add) {
    return make_scan(Op::add, tangents[0], how.axis);
  }
  const Term tangent(site.context(), tangents[0]);
  if (may_divide(site)) {
    const NodePtr relative = make_scan(Op::add, (tangent / site.operand(0)).node(), how.axis);
    return (Term(site.context(), site.result()) * relative).node();
  }
  return recurrence(site.context(), site.operand(0), (tangent * delayed(site.result(), how.axis)).node(),
                    how.axis);
}

NodePtr pull_back(const Scan& how, const Site& site, std::size_t /*operand*/, const NodePtr& cotangent) {
  if (how.op == Op::add) {
    return sums_from_the_end(cotangent, how.axis);
  }
  Context& context = site.context();
  if (may_divide(site)) {
    const NodePtr weighted = (Term(context, site.result()) * cotangent).node();
    return (Term(context, sums_from_the_end(weighted, how.axis)) / site.operand(0)).node();
  }
  const NodePtr backwards = recurrence(context, delayed(reversed(site.operand(0), how.axis), how.axis),
                                       reversed(cotangent, how.axis), how.axis);
  return (Term(context, reversed(backwards, how.axis)) * delayed(site.result(), how.axis)).node();
}

}  // namespace ricci::core
