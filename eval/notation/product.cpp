#include "eval/notation/product.hpp"

#include <algorithm>

#include "eval/notation/lowering.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/contraction.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"

namespace ricci::core::notation {
namespace {

// A longer product is contracted in parts, so that each has a bounded number of labels.
constexpr std::size_t max_summed = 256;

const Bind* as_sum(const Varying& varying) {
  const auto* bind = std::get_if<Bind>(&varying.form);
  const bool adds =
      bind != nullptr && (bind->reduction == Reduction::sum || bind->reduction == Reduction::mean);
  return adds ? bind : nullptr;
}

bool depends_on(const Trace& trace, const Value& value, const IndexSet& indices) {
  const Varying* varying = trace.find(value);
  return varying != nullptr && without(varying->indices, indices) != varying->indices;
}

/// Takes a sum, product, quotient or negation apart, leaving in `parts` what may be taken apart further.
bool take_apart(const Trace& trace, const Varying& whole, Product& product, std::vector<Value>& parts) {
  const auto* pointwise = std::get_if<Pointwise>(&whole.form);
  const std::optional<Operator> op = pointwise != nullptr ? pointwise->op : std::nullopt;
  if (const Bind* sum = as_sum(whole); sum != nullptr && product.summed.size() < max_summed) {
    product.summed = either(product.summed, sum->indices);
    if (sum->reduction == Reduction::mean) {
      const Extent count = Extent::product(trace.extents(sum->indices));
      product.divisors.push_back(count.number() ? Value(count.code())
                                                : make_length(count, whole.stand_in->device()));
    }
  } else if (op == Operator::multiply) {
    parts.push_back(whole.operands.back());
  } else if (op == Operator::divide && !depends_on(trace, whole.operands.back(), product.summed)) {
    product.divisors.push_back(whole.operands.back());
  } else if (op == Operator::negate && is_inexact(whole.dtype())) {
    product.factors.emplace_back(-1.0);
  } else {
    return false;
  }
  parts.push_back(whole.operands.front());
  return true;
}

bool is_worth_contracting(const Trace& trace, const Product& product) {
  IndexSet all;
  std::size_t summed_factors = 0;
  std::size_t widest_computed = 0;
  for (const Value& factor : product.factors) {
    if (const Varying* varying = trace.find(factor)) {
      all = either(all, varying->indices);
      summed_factors += depends_on(trace, factor, product.summed) ? 1 : 0;
      if (std::holds_alternative<Pointwise>(varying->form)) {
        widest_computed = std::max(widest_computed, varying->indices.size());
      }
    }
  }
  const auto has_terms = [&](IndexId index) { return contains(all, index) && trace.extent(index) != 0; };
  // A computed factor with every index costs the whole loop already, and a contraction might store it.
  return summed_factors > 1 && widest_computed < all.size() && std::ranges::all_of(product.summed, has_terms);
}

}  // namespace

std::optional<Product> product_under(const Trace& trace, const Varying& sum,
                                     const std::function<bool(const Varying&)>& is_shared) {
  if (as_sum(sum) == nullptr) {
    return std::nullopt;
  }
  Product product;
  std::vector<Value> parts;
  take_apart(trace, sum, product, parts);
  while (!parts.empty()) {
    Value part = std::move(parts.back());
    parts.pop_back();
    // A part of another dtype rounds or wraps in that one, so it stays whole.
    const Varying* varying = trace.find(part);
    const bool may_open = varying != nullptr && varying->dtype() == sum.dtype() && !is_shared(*varying);
    if (!may_open || !take_apart(trace, *varying, product, parts)) {
      product.factors.push_back(std::move(part));
    }
  }
  return is_worth_contracting(trace, product) ? std::optional(std::move(product)) : std::nullopt;
}

NodePtr lower_product(const Trace& trace, const Varying& sum, const Product& product,
                      const TensorOf& tensor_of) {
  Context& context = trace.context();
  const DType dtype = widened(sum.dtype());
  const IndexSet all = either(sum.indices, product.summed);
  const auto labels_of = [&](const IndexSet& indices) {
    Labels labels;
    for (const IndexId index : indices) {
      labels.push_back(static_cast<Labels::value_type>(std::ranges::find(all, index) - all.begin()));
    }
    return labels;
  };
  std::vector<NodePtr> operands;
  std::vector<Labels> labels;
  IndexSet kept;
  for (const Value& factor : product.factors) {
    if (depends_on(trace, factor, product.summed)) {
      const Varying& varying = *trace.find(factor);
      operands.push_back(make_cast(tensor_of(varying), dtype));
      labels.push_back(labels_of(varying.indices));
      kept = either(kept, without(varying.indices, product.summed));
    }
  }
  NodePtr result = align(contract(context, operands, labels, labels_of(kept)), kept, sum.indices);

  const auto scale = [&](Op op, const Value& scalar) {
    const Varying* varying = trace.find(scalar);
    const Value aligned =
        varying != nullptr ? align(tensor_of(*varying), varying->indices, sum.indices) : scalar;
    result = compute(context, op, {result, to_tensor(context, aligned, dtype, result->device())});
  };
  for (const Value& factor : product.factors) {
    if (!depends_on(trace, factor, product.summed)) {
      scale(Op::multiply, factor);
    }
  }
  for (const Value& divisor : product.divisors) {
    scale(Op::divide, divisor);
  }
  return make_cast(result, sum.dtype());
}

}  // namespace ricci::core::notation
