#include "expr/simplify/scalar/writer.hpp"

#include "expr/build.hpp"

namespace ricci::core::canonical {
namespace {

/// With its control block and its entries in the tables.
constexpr std::size_t node_bytes = sizeof(GraphNode) + 128;

}  // namespace

std::size_t Writer::Hash::operator()(const Place& place) const {
  return boost::hash_range(place.shape.begin(), place.shape.end());
}

std::size_t Writer::Hash::operator()(const MapKey& key) const {
  std::size_t seed = boost::hash_range(key.operands.begin(), key.operands.end());
  boost::hash_combine(seed, key.op);
  return seed;
}

Writer::MapKey Writer::key_of(Op op, DType dtype, const Operands& operands) {
  MapKey key{op, dtype, {}};
  std::ranges::transform(operands, key.operands.begin(),
                         [](const NodePtr& operand) { return operand.get(); });
  return key;
}

Writer::Writer(Terms& terms, Goal goal, Listener listener)
    : terms_(terms), phrasing_(goal != Goal::expanded), listener_(std::move(listener)) {}

NodePtr Writer::operator()(Term root, const GraphNode& model) {
  place_ = {model.shape(), model.device()};
  place_id_ = places_.try_emplace(place_, places_.size()).first->second;
  wanted_ = {root};
  while (!wanted_.empty()) {
    terms_.poll();
    const Term term = wanted_.back();
    if (nodes_.contains({place_id_, term->id})) {
      wanted_.pop_back();
    } else if (const NodePtr node = compose(term)) {
      nodes_.emplace(std::pair(place_id_, term->id), node);
      listener_(node, term);
    }
  }
  return node_of(root);
}

void Writer::notice(const NodePtr& map, Term term) {
  if (term.is(Kind::call)) {
    maps_.try_emplace(key_of(std::get<Map>(map->primitive()).op, map->dtype(), map->operands()), map);
  }
  phrasing_.notice(term);
}

NodePtr Writer::node_of(Term term) {
  if (term.is(Kind::atom)) {
    return term.atom().node;
  }
  if (const auto found = nodes_.find({place_id_, term->id}); found != nodes_.end()) {
    return found->second;
  }
  wanted_.push_back(term);
  return nullptr;
}

NodePtr Writer::compose(Term term) {
  switch (term->kind) {
    case Kind::number:
      return number(term);
    case Kind::literal:
      return make_constant(term.literal(), place_.shape, place_.device);
    case Kind::constant:
      return exact(term == terms_.pi() ? "pi" : "e");
    case Kind::atom:
      return term.atom().node;
    case Kind::call: {
      Operands operands;
      for (const Part& part : term.parts()) {
        operands.push_back(node_of(part.term));
      }
      return map(term->op, std::move(operands), term->dtype);
    }
    default:
      return is_wide_sum(term) ? sum(term) : quotient(split_coefficient(term));
  }
}

NodePtr Writer::number(Term term) {
  const Number& value = term.number();
  if (!value.is_exact()) {
    terms_.charge(node_bytes);
    return make_constant(Scalar::of(value.approximate()), place_.shape, place_.device);
  }
  if (value.is_integer()) {
    return exact(value.digits());
  }
  return map(Op::divide,
             {node_of(terms_.number(value.numerator())), node_of(terms_.number(value.denominator()))});
}

NodePtr Writer::sum(Term term) {
  if (const std::optional<Addend> multiple = phrasing_.as_multiple(term)) {
    return quotient(*multiple);
  }
  const std::vector<Addend> addends = Phrasing::ordered(term);
  NodePtr total = quotient(addends.front());
  for (const auto& [addend, coefficient] : std::span(addends).subspan(1)) {
    terms_.poll();
    Quotient written = phrasing_.quotient({addend, coefficient}, false);
    total = map(written.is_negated ? Op::subtract : Op::add, {total, fraction(written, false)});
  }
  return total;
}

NodePtr Writer::quotient(const Addend& addend) {
  const Quotient written = phrasing_.quotient(addend, true);
  return fraction(written, written.is_negated);
}

NodePtr Writer::fraction(const Quotient& written, bool is_negated) {
  const NodePtr above = product(written.above, is_negated);
  return written.below.empty() ? above : map(Op::divide, {above, product(written.below, false)});
}

NodePtr Writer::product(std::span<const Part> factors, bool is_negated) {
  const Part& first = factors.front();
  const bool is_number = first.term.is(Kind::number) && first.weight == 1;
  NodePtr total = is_negated && is_number ? node_of(-first.term) : power(first);
  total = is_negated && !is_number ? map(Op::negative, {total}) : total;
  for (const Part& factor : factors.subspan(1)) {
    terms_.poll();
    total = map(Op::multiply, {total, power(factor)});
  }
  return total;
}

NodePtr Writer::power(const Part& factor) {
  const auto [base, exponent] = factor;
  if (exponent == 1) {
    return node_of(base);
  }
  if (base == terms_.e()) {
    return map(Op::exp, {node_of(exponent)});
  }
  if (exponent == half()) {
    return map(Op::sqrt, {node_of(base)});
  }
  return exponent == 2 ? map(Op::multiply, {node_of(base), node_of(base)})
                       : map(Op::power, {node_of(base), node_of(exponent)});
}

NodePtr Writer::map(Op op, Operands operands, DType dtype) {
  if (std::ranges::count(operands, nullptr) > 0) {
    return nullptr;
  }
  NodePtr& node = maps_[key_of(op, dtype, operands)];
  if (!node) {
    terms_.charge(node_bytes);
    node = make_node(Map{op}, {dtype, place_.shape}, std::move(operands));
  }
  return node;
}

NodePtr Writer::exact(std::string text) {
  terms_.charge(node_bytes + text.size());
  return make_exact(std::move(text), place_.shape, place_.device);
}

}  // namespace ricci::core::canonical
