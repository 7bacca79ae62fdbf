#include "expr/simplify/tensor/pass.hpp"

#include <cmath>
#include <limits>

#include "algebra/error.hpp"
#include "expr/build.hpp"
#include "expr/entries/small_matrix.hpp"

namespace ricci::core::indexed {
namespace {

// What a pass may spend, at the start and for each node: steps of the rules, and entries written out.
constexpr std::int64_t first_steps = 50'000;
constexpr std::int64_t steps_per_node = 2;
constexpr std::int64_t entries_per_node = 4;

// What counts as small.
constexpr std::int64_t most_listed_elements = 4096;
constexpr std::int64_t longest_listed_axis = 64;
constexpr std::int64_t most_symbol_elements = 16;

/// Listing symbols is only a trial, so it has to be cheap.
std::int64_t first_entries(const Strategy& strategy) {
  if (strategy.lists_symbols) {
    return std::int64_t{1} << 11;
  }
  return std::int64_t{1} << (strategy.goal == Goal::tidy ? 17 : 20);
}

/// Of a matrix whose determinant or inverse is written out.
std::int64_t largest_order(const Strategy& strategy) {
  if (strategy.lists_symbols) {
    return 2;
  }
  return strategy.goal == Goal::tidy ? 3 : SmallMatrix::max_order;
}

enum class Operation : std::uint8_t { other, sum, product };

Operation operation_of(const NodePtr& node) {
  if (is_map(node, Op::add, Op::subtract)) {
    return Operation::sum;
  }
  return is_map(node, Op::multiply, Op::divide, Op::negative) ? Operation::product : Operation::other;
}

std::int64_t longest_axis(const NodePtr& node) {
  return node->rank() == 0 ? 0 : std::ranges::max(node->shape());
}

bool is_small_symbol(const NodePtr& node) {
  return as<Symbol>(node) != nullptr && node->rank() > 0 && !is_symbolic(node->shape()) &&
         node->size() <= most_symbol_elements;
}

/// Roughly, the entries that are read in writing the node out.
double entries_read_by(const NodePtr& node) {
  const auto size = [](const NodePtr& tensor) { return static_cast<double>(tensor->size()); };
  if (const auto* contract = as<Contract>(node)) {
    boost::unordered_flat_set<Label> seen;
    double terms = 1;
    for (std::size_t operand = 0; operand < contract->operands.size(); ++operand) {
      for (std::size_t axis = 0; axis < contract->operands[operand].size(); ++axis) {
        if (seen.insert(contract->operands[operand][axis]).second) {
          terms *= static_cast<double>(node->operands()[operand]->shape()[axis]);
        }
      }
    }
    return terms * static_cast<double>(contract->operands.size());
  }
  if (as<Write>(node) != nullptr) {
    return size(node->operands()[1]) + size(node) / 16;
  }
  if (as<Scatter>(node) != nullptr) {
    return size(node) * size(node->operands()[2]);
  }
  if (as<MatrixFunction>(node) != nullptr) {
    return size(node->operands()[0]) * std::exp2(node->operands()[0]->shape().back());
  }
  return size(as<Reduce>(node) != nullptr ? node->operands()[0] : node);
}

/// The node on other operands; or as it was, if that would leave a primitive of formulas on constants alone.
NodePtr rebuilt(const NodePtr& node, Operands operands) {
  if (operands == node->operands()) {
    return node;
  }
  NodePtr result =
      std::make_shared<GraphNode>(node->primitive(), node->type(), node->device(), std::move(operands));
  return is_formula(*result) || is_one_of<Map, Reshape, Reduce, Concatenate>(node->primitive()) ? result
                                                                                                : node;
}

}  // namespace

Pass::Pass(const Workshop& workshop, NodeTable& table, ScalarSimplifier& scalar, Strategy strategy)
    : workshop_(workshop),
      table_(table),
      strategy_(strategy),
      rules_(workshop, table, scalar, strategy.distributes),
      entries_(workshop,
               [this](const GraphNode& node) {
                 return &node == being_written_ || (node.rank() > 0 && !table_.is_one_element(node));
               }),
      spare_entries_(first_entries(strategy)),
      charge_(workshop.budget, 0) {
  rules_.grant(strategy.goal == Goal::expanded ? std::numeric_limits<std::int64_t>::max() / 2 : first_steps);
}

NodePtr Pass::run(const NodePtr& formula) {
  const std::vector<NodePtr> order = operands_first({&formula, 1}, is_formula, workshop_.stop);
  charge_.resize(2 * order.size() * sizeof(Outcome));
  outcomes_.reserve(order.size());
  outcomes_[formula.get()] = {.ends_region = true, .ends_operation = true};
  for (const NodePtr& node : order) {
    throw_if_stopped(workshop_.stop);
    note_uses(node);
  }
  for (const NodePtr& node : order) {
    throw_if_stopped(workshop_.stop);
    rules_.grant(steps_per_node);
    spare_entries_ += entries_per_node;
    visit(node);
  }
  const NodePtr normal = settled(formula);
  return strategy_.goal == Goal::expanded ? normal : rules_.factored(normal);
}

void Pass::note_uses(const NodePtr& node) {
  const Operation operation = operation_of(node);
  for (const NodePtr& operand : node->operands()) {
    Outcome& used = outcomes_[operand.get()];
    used.users = std::min<std::uint8_t>(used.users, 1) + 1;
    used.ends_region = used.ends_region || as<Map>(node) == nullptr || is_complex(node->dtype());
    used.ends_operation =
        used.ends_operation || operation == Operation::other || operation != operation_of(operand);
  }
}

/// A leaf, or a constant, has its outcome when it is first asked for.
Pass::Outcome& Pass::outcome(const NodePtr& node) {
  Outcome& known = outcomes_.at(node.get());
  if (!known.node) {
    known.node = table_.intern(node);
    known.content = content_of_leaf(known.node);
  }
  return known;
}

Pass::Content Pass::content_of_leaf(const NodePtr& leaf) const {
  if (leaf->rank() == 0 || is_one_of<Fill, Exact>(leaf->primitive()) || table_.facts(leaf).has_delta) {
    return Content::uniform;
  }
  if (!leaf->traced() && longest_axis(leaf) <= SmallMatrix::max_order) {
    return strategy_.goal == Goal::tidy ? Content::numbers : Content::listed;
  }
  return strategy_.lists_symbols && is_small_symbol(leaf) ? Content::listed : Content::opaque;
}

Pass::Content Pass::content_of(const NodePtr& node) {
  Content content = Content::uniform;
  std::int64_t longest = std::max(longest_listed_axis, std::ssize(node->operands()));
  bool has_small_symbol = false;
  bool has_list = is_one_of<Concatenate, Write>(node->primitive()) ||
                  (as<View>(node) && node->size() < node->operands()[0]->size());
  for (const NodePtr& operand : node->operands()) {
    const Content given = outcome(operand).content;
    content = std::max(content, given);
    longest = given == Content::listed ? std::max(longest, longest_axis(operand)) : longest;
    has_small_symbol = has_small_symbol || is_small_symbol(operand);
    has_list = has_list || given == Content::listed;
  }
  could_list_symbols_ = could_list_symbols_ || (has_small_symbol && has_list);
  const bool would_swell =
      as<MatrixFunction>(node) != nullptr && node->operands()[0]->shape().back() > largest_order(strategy_);
  const bool must_stay_whole = content != Content::listed && looks_for_extreme(node);
  if (content == Content::opaque || !Entries::sees_through(*node) || would_swell || must_stay_whole) {
    return Content::opaque;
  }
  const bool is_row_of_identity = as<View>(node) != nullptr && node->rank() == 1 &&
                                  as<Identity>(outcome(node->operands()[0]).node) != nullptr;
  if (content != Content::listed && !is_row_of_identity &&
      is_one_of<Map, View, Reduce, Contract>(node->primitive())) {
    return content;
  }
  const double cost = entries_read_by(node);
  if (node->size() > most_listed_elements || longest_axis(node) > longest ||
      cost > static_cast<double>(spare_entries_)) {
    return Content::opaque;
  }
  spare_entries_ -= static_cast<std::int64_t>(cost);
  return Content::listed;
}

void Pass::visit(const NodePtr& node) {
  if (node->operands().empty()) {
    outcome(node);
    return;
  }
  Outcome result = outcomes_.at(node.get());
  result.content = content_of(node);
  Operands operands;
  for (const NodePtr& operand : node->operands()) {
    operands.push_back(result.content == Content::listed ? outcome(operand).node : settled(operand));
  }
  if (result.content == Content::listed) {
    // Entries that are summed are simplified at once, which keeps those that use them small.
    result.node = rebuilt(node, std::move(operands));
    result.is_deferred = node->rank() > 0 && !is_one_of<Reduce, Contract, MatrixFunction>(node->primitive());
    result.node = result.is_deferred ? result.node : written_out(result.node);
  } else if (const auto* view = as<View>(node)) {
    result.node = rules_.view(operands[0], *view, node->shape());
  } else {
    result.node = rewritten(table_.intern(rebuilt(node, std::move(operands))), result);
    if (result.users > 1) {
      rules_.note_reuse(result.node);
    }
  }
  if (!result.is_deferred && result.node->operands().empty()) {
    result.content = content_of_leaf(result.node);
  } else if (!result.is_deferred && table_.facts(result.node).varies.none() &&
             result.content != Content::listed) {
    result.content = is_symbolic(node->shape()) ? Content::opaque : Content::uniform;
  } else if (node->rank() == 0) {
    result.content = Content::uniform;
  }
  outcomes_.at(node.get()) = std::move(result);
}

/// The table's node for one that has been visited.
NodePtr Pass::settled(const NodePtr& node) {
  Outcome& known = outcome(node);
  if (!known.is_deferred) {
    return known.node;
  }
  if (const auto* view = as<View>(node); view != nullptr && node->size() > node->operands()[0]->size()) {
    return rules_.view(settled(node->operands()[0]), *view, node->shape());
  }
  known.node = written_out(known.node);
  known.is_deferred = false;
  return known.node;
}

NodePtr Pass::written_out(const NodePtr& listed) {
  being_written_ = listed.get();
  std::vector<NodePtr> entries = entries_.all(listed);
  being_written_ = nullptr;
  for (NodePtr& entry : entries) {
    entry = rules_.elementwise(table_.intern(entry));
  }
  const NodePtr& first = entries.front();
  const bool is_constant =
      is_one_of<Fill, Exact>(first->primitive()) && std::ranges::count(entries, first) == listed->size();
  return table_.intern(is_constant ? make_broadcast(first, listed->shape())
                                   : make_tensor_of(entries, listed->shape()));
}

/// Element-wise work is left as it is until it is whole, so that it is simplified once.
NodePtr Pass::rewritten(const NodePtr& node, const Outcome& uses) {
  const Facts facts = table_.facts(node);
  const bool is_real = node->dtype() == DType::float64;
  if (as<Map>(node) != nullptr) {
    if (is_real && facts.has_structure && uses.ends_operation && operation_of(node) != Operation::other) {
      return rules_.combination(node);
    }
    if (is_real && facts.has_delta && is_map(node, Op::where)) {
      return rules_.choice(node);
    }
    return uses.ends_region ? rules_.elementwise(node) : node;
  }
  if (facts.is_zero) {
    return table_.intern(make_zeros(node->type(), node->device()));
  }
  if (const auto* reduce = as<Reduce>(node);
      is_real && (as<Contract>(node) || (reduce && reduce->op == Op::add))) {
    return rules_.contraction(node);
  }
  if (as<Reshape>(node) != nullptr) {
    const NodePtr& source = node->operands()[0];
    return table_.intern(make_reshape(as<Reshape>(source) ? source->operands()[0] : source, node->shape()));
  }
  return is_real && as<MatrixFunction>(node) != nullptr ? rules_.matrix_function(node) : node;
}

}  // namespace ricci::core::indexed
