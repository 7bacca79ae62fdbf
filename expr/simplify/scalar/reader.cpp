#include "expr/simplify/scalar/reader.hpp"

#include "expr/simplify/scalar/functions.hpp"

namespace ricci::core::canonical {
namespace {

/// Arithmetic on a longer integer could not be stopped in time, so it is an atom.
constexpr std::size_t longest_integer = 20'000;

enum class Chain : std::uint8_t { none, sum, product };

Op op_of(const GraphNode& map) {
  return std::get<Map>(map.primitive()).op;
}

bool is_map(const GraphNode& node) {
  return std::holds_alternative<Map>(node.primitive()) && is_formula(node);
}

Chain chain_of(const GraphNode& node) {
  // clang-format off
  switch (is_map(node) && node.dtype() == DType::float64 ? op_of(node) : Op::cast) {
    case Op::add: case Op::subtract: case Op::negative: return Chain::sum;
    case Op::multiply: case Op::divide: return Chain::product;
    default: return Chain::none;
  }
  // clang-format on
}

Atom atom_of(const NodePtr& node) {
  const auto* view = std::get_if<View>(&node->primitive());
  const GraphNode& source = view != nullptr && node->traced() ? *node->operands().front() : *node;
  const auto* symbol = std::get_if<Symbol>(&source.primitive());
  Atom atom{node, symbol != nullptr ? symbol->name : ""};
  if (symbol != nullptr && view != nullptr) {
    atom.position.assign(view->starts.begin(), view->starts.end());
  }
  return atom;
}

}  // namespace

Reader::Reader(Terms& terms, std::stop_token stop, Listener listener)
    : terms_(terms), stop_(std::move(stop)), listener_(std::move(listener)) {}

Term Reader::operator()(const NodePtr& root) {
  if (const Term term = known(*root)) {
    return term;
  }
  roots_.push_back(root);
  const std::vector<NodePtr> maps = operands_first(
      {&root, 1}, [&](const GraphNode& node) { return is_map(node) && !known(node); }, stop_);
  terms_.charge(2 * maps.size() * sizeof(decltype(readings_)::value_type));
  for (const NodePtr& node : maps) {
    terms_.poll();
    for (const NodePtr& operand : node->operands()) {
      if (is_map(*operand)) {
        Reading& reading = readings_[operand.get()];
        const bool is_link = chain_of(*operand) != Chain::none && chain_of(*operand) == chain_of(*node);
        reading.stands_alone = std::exchange(reading.is_used, true) || !is_link;
      }
    }
  }
  for (const NodePtr& node : maps) {
    terms_.poll();
    if (node == root || readings_[node.get()].stands_alone) {
      const Term term = map(node);
      remember(node, term);
      listener_(node, term);
    }
  }
  return term_of(root);
}

void Reader::remember(const NodePtr& node, Term term) {
  readings_[node.get()].term = term;
}

Term Reader::known(const GraphNode& node) const {
  const auto found = readings_.find(&node);
  return found != readings_.end() ? found->second.term : Term();
}

Term Reader::term_of(const NodePtr& node) {
  const Term term = known(*node);
  return term ? term : leaf(node);
}

Term Reader::leaf(const NodePtr& node) {
  if (const auto* fill = std::get_if<Fill>(&node->primitive())) {
    return terms_.literal(fill->value);
  }
  const auto* exact = std::get_if<Exact>(&node->primitive());
  if (exact != nullptr && node->dtype() == DType::float64 && exact->text.size() <= longest_integer) {
    if (exact->text == "pi" || exact->text == "e") {
      return exact->text == "pi" ? terms_.pi() : terms_.e();
    }
    return terms_.number(Number::parse(exact->text));
  }
  const Term atom = terms_.new_atom(atom_of(node), node->dtype());
  remember(node, atom);
  return atom;
}

Term Reader::map(const NodePtr& node) {
  if (chain_of(*node) == Chain::product) {
    return product(links(node));
  }
  if (chain_of(*node) == Chain::sum) {
    std::vector<Addend> addends;
    for (const Part& link : links(node)) {
      addends.push_back({link.term, link.weight.number()});
    }
    return sum_of(terms_, std::move(addends));
  }
  std::array<Term, max_arity> operands;
  std::ranges::transform(node->operands(), operands.begin(),
                         [&](const NodePtr& each) { return term_of(each); });
  return apply(op_of(*node), node->dtype(), {operands.data(), node->operands().size()});
}

std::vector<Part> Reader::links(const NodePtr& end) {
  const Term minus_one = terms_.number(-1);
  std::vector<Part> found;
  std::vector<std::pair<const NodePtr*, bool>> stack{{&end, false}};
  while (!stack.empty()) {
    terms_.poll();
    const auto [node, is_inverse] = stack.back();
    stack.pop_back();
    if (!is_map(**node) || known(**node)) {
      found.push_back({term_of(*node), is_inverse ? minus_one : terms_.one()});
      continue;
    }
    const Operands& operands = (*node)->operands();
    const Op op = op_of(**node);
    stack.emplace_back(&operands.back(), is_inverse != (op != Op::add && op != Op::multiply));
    if (operands.size() == 2) {
      stack.emplace_back(&operands.front(), is_inverse);
    }
  }
  return found;
}

// The coefficients of a long chain could overflow together, though the other factors make up for them. So
// each stretch whose coefficient has grown long is closed.
Term Reader::product(std::span<const Part> factors) {
  std::vector<Part> closed;
  std::vector<Part> stretch;
  double bits = 0;
  for (const Part& factor : factors) {
    stretch.push_back(factor);
    bits += split_coefficient(factor.term).coefficient.bits();
    if (bits > 2 * open_bits && stretch.size() > open_parts) {
      closed.push_back({product_of(terms_, std::exchange(stretch, {})), terms_.one()});
      bits = 0;
    }
  }
  closed.insert(closed.end(), stretch.begin(), stretch.end());
  return product_of(terms_, std::move(closed));
}

}  // namespace ricci::core::canonical
