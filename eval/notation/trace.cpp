#include "eval/notation/trace.hpp"

#include <algorithm>

#include "eval/calculus/extents.hpp"
#include "eval/containers.hpp"
#include "eval/notation/lowering.hpp"
#include "eval/pace.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core::notation {
namespace {

// A record, its stand-in, and the nodes that it is lowered to.
constexpr std::size_t bytes_per_varying = sizeof(Varying) + 4 * sizeof(GraphNode);

NodePtr ones(const TensorType& type, Device device) {
  return make_constant(Scalar::of(true).cast(type.dtype), type.shape, device);
}

const Varying* search(const Trace& trace, const Value& value, Pace& pace) {
  pace.step();
  const Tuple* members = members_of(value);
  if (members == nullptr) {
    return trace.find(value);
  }
  for (const Value& member : members->items()) {
    if (const Varying* found = search(trace, member, pace)) {
      return found;
    }
  }
  return nullptr;
}

}  // namespace

const Varying* Trace::find(const Value& value) const {
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr) {
    return nullptr;
  }
  const auto found = by_stand_in_.find(tensor->get());
  return found != by_stand_in_.end() ? found->second : nullptr;
}

const Varying* Trace::find_within(const Value& value) const {
  Pace pace(context_);
  return search(*this, value, pace);
}

void Trace::refuse(const Varying& varying, std::string_view what, std::string_view advice) const {
  fail(ErrorKind::type, "{} a value that depends on the index '{}': {}", what,
       indices_[varying.indices.front()].name, advice);
}

Shape Trace::extents(const IndexSet& indices) const {
  Shape shape;
  for (const IndexId index : indices) {
    shape.push_back(extent(index));
  }
  return shape;
}

Varying& Trace::append(Varying::Form form, Inputs operands, const Value& sample) {
  Varying varying{.form = std::move(form), .operands = std::move(operands), .plain = sample.is_number()};
  for (const Value& operand : varying.operands) {
    if (const Varying* source = find(operand)) {
      varying.indices = either(varying.indices, source->indices);
      varying.traced = varying.traced || source->traced;
      varying.holds_symbols = varying.holds_symbols || source->holds_symbols;
    } else if (const auto* tensor = operand.get_if<NodePtr>()) {
      varying.traced = varying.traced || (*tensor)->traced();
      varying.holds_symbols = varying.holds_symbols || (*tensor)->holds_symbols();
    }
  }
  if (varying.indices.size() > max_rank) {
    fail(ErrorKind::limit, "a value may depend on at most {} indices", max_rank);
  }
  // A varying integer is an int64, however long its sample has come out.
  const NodePtr kind = to_tensor(context_, sample.is<BigIntegerPtr>() ? std::int64_t{1} : sample);
  varying.stand_in = std::make_shared<GraphNode>(Data{}, kind->type(), kind->device());
  varying.place = place_;
  varying.position = values_.size();
  charge_.resize((values_.size() + 1) * bytes_per_varying);
  Varying& stored = values_.emplace_back(std::move(varying));
  by_stand_in_.emplace(stored.stand_in.get(), &stored);
  return stored;
}

Value Trace::add(Varying::Form form, Inputs operands, const Value& sample) {
  return append(std::move(form), std::move(operands), sample).stand_in;
}

Value Trace::sample(const Value& value) const {
  const Varying* varying = find(value);
  if (varying != nullptr && varying->plain) {
    // The sign decides whether a plain power is an integer, as in `2^-i`.
    const bool is_negative = varying->affine && varying->affine->is_never_positive();
    return to_number(Scalar::of(std::int64_t{is_negative ? -1 : 1}).cast(varying->dtype()));
  }
  const auto* tensor = value.get_if<NodePtr>();
  return tensor != nullptr ? ones((*tensor)->type(), (*tensor)->device()) : value;
}

std::optional<Affine> Trace::affine_of(const Value& value) const {
  if (const Varying* varying = find(value)) {
    return varying->affine;
  }
  if (const Extent* extent = symbolic_extent(value)) {
    return Affine{extent->code()};
  }
  const auto unless_like_code = [](std::int64_t start) {
    return is_symbolic(start) ? std::nullopt : std::optional(Affine{start});
  };
  if (const auto* integer = value.get_if<std::int64_t>()) {
    return unless_like_code(*integer);
  }
  const auto* tensor = value.get_if<NodePtr>();
  const std::optional<Scalar> known = tensor != nullptr ? known_element(**tensor) : std::nullopt;
  return known ? unless_like_code(known->as<std::int64_t>()) : std::nullopt;
}

Value Trace::apply(Pointwise form, Inputs operands) {
  Inputs samples;
  for (const Value& operand : operands) {
    samples.push_back(sample(operand));
  }
  const Value result = form.function(context_, {samples.data(), samples.size()});
  const std::optional<Operator> op = form.op;
  Varying& varying = append(std::move(form), std::move(operands), result);
  if (op && varying.dtype() == DType::int64 && varying.shape().empty()) {
    const std::optional<Affine> left =
        varying.operands.size() == 2 ? affine_of(varying.operands.front()) : Affine{};
    const std::optional<Affine> right = affine_of(varying.operands.back());
    varying.affine = left && right ? combine(*op, *left, *right) : std::nullopt;
  }
  return varying.stand_in;
}

Value Trace::bind(Opening& opening, std::string_view name, std::optional<std::int64_t> extent) {
  if (extent && *extent < 0 && !is_symbolic(*extent)) {
    fail(ErrorKind::value, "the index '{}' has the negative extent {}", name, *extent);
  }
  const auto index = static_cast<IndexId>(indices_.size());
  Varying& counter = append(Counter{}, {}, std::int64_t{1});
  counter.indices = {index};
  counter.affine = Affine{0, {{index, 1}}};
  indices_.push_back({name, extent, extent.has_value(), place_});
  opening.indices.push_back(index);
  return counter.stand_in;
}

void Trace::meet_axis(IndexId index, std::int64_t extent) {
  Index& known = indices_[index];
  if (!known.is_explicit && known.extent.value_or(extent) != extent) {
    fail(ErrorKind::shape, "the index '{}' subscripts an axis of size {}, and here one of size {}",
         known.name, Extent(*known.extent).text(), Extent(extent).text());
  }
  known.extent = known.extent.value_or(extent);
}

void Trace::require_extent(const Index& index) const {
  if (!index.extent) {
    Error error(ErrorKind::shape,
                fmt::format("the index '{0}' has no extent, since it subscripts no axis alone: write {0} < n",
                            index.name));
    index.place.source->locate(error, index.place.span);
    throw Error(error);
  }
}

Value Trace::close(const Opening& opening, std::optional<Reduction> reduction, const Value& body) {
  for (const IndexId index : opening.indices) {
    require_extent(indices_[index]);
  }
  const NodePtr operand = to_tensor(context_, body);
  const NodePtr example =
      reduction ? reduce_last(context_, *reduction, ones({operand->dtype(), {1}}, operand->device()), 1)
                : ones({operand->dtype(), extents(opening.indices)}, operand->device());
  Varying& bound = append(Bind{reduction, opening.indices}, {operand}, example);
  bound.indices = without(bound.indices, opening.indices);
  if (!bound.indices.empty()) {
    return bound.stand_in;
  }
  NodePtr tensor = lower(*this, opening.first_varying, bound);
  forget_since(opening);
  return tensor;
}

void Trace::forget_since(const Opening& opening) {
  for (; values_.size() > opening.first_varying; values_.pop_back()) {
    by_stand_in_.erase(values_.back().stand_in.get());
  }
  indices_.resize(opening.first_index);
  charge_.resize(values_.size() * bytes_per_varying);
}

}  // namespace ricci::core::notation
