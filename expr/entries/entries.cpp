#include "expr/entries.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "algebra/error.hpp"
#include "expr/build.hpp"
#include "expr/entries/arithmetic.hpp"
#include "expr/entries/indices.hpp"
#include "expr/entries/small_matrix.hpp"

namespace ricci::core {
namespace {

using Values = std::span<const NodePtr>;

struct Element {
  NodePtr node;
  Shape index;
};

/// How an element follows from others.
struct Recipe {
  std::vector<Element> needs;
  std::function<NodePtr(Values)> combine = [](Values values) { return values.front(); };
};

Recipe ready(NodePtr value) {
  return {{}, [value = std::move(value)](Values /*none*/) { return value; }};
}

Recipe copy_of(NodePtr node, Shape index) {
  return {{{std::move(node), std::move(index)}}};
}

Recipe folded(Op op, std::vector<Element> needs) {
  return {std::move(needs), [op](Values values) { return sparse_fold(op, values); }};
}

bool has_numeric_shape(const NodePtr& node) {
  return !is_symbolic(node->shape());
}

bool has_constant_indices(const GraphNode& node, std::size_t first) {
  return std::none_of(node.operands().begin() + first, node.operands().end(),
                      [](const NodePtr& index) { return index->traced(); });
}

}  // namespace

class Entries::Walker {
 public:
  Walker(Workshop workshop, Filter enters)
      : workshop_(std::move(workshop)), enters_(std::move(enters)), charge_(workshop_.budget, 0) {}

  NodePtr at(const Element& wanted) {
    struct Step {
      Key key;
      Recipe recipe;
      std::vector<NodePtr> values;
    };
    std::vector<Step> stack{{{}, copy_of(wanted.node, wanted.index), {}}};
    while (true) {
      throw_if_stopped(workshop_.stop);
      Step& step = stack.back();
      if (step.values.size() == step.recipe.needs.size()) {
        NodePtr value = step.recipe.combine(step.values);
        if (stack.size() == 1) {
          return value;
        }
        known_.emplace(std::move(step.key), value);
        stack.pop_back();
        stack.back().values.push_back(std::move(value));
        continue;
      }
      const Element& need = step.recipe.needs[step.values.size()];
      Key key{need.node, flat_index(need.index, need.node->shape())};
      if (const auto found = known_.find(key); found != known_.end()) {
        step.values.push_back(found->second);
      } else {
        Recipe recipe = recipe_of(need);
        reserve(1);
        stack.push_back({std::move(key), std::move(recipe), {}});
      }
    }
  }

  /// Counts nodes that are about to be built.
  void reserve(std::int64_t nodes) {
    throw_if_stopped(workshop_.stop);
    charge_.resize(charge_.bytes() + static_cast<std::size_t>(nodes) * sizeof(GraphNode));
  }

 private:
  using Key = std::pair<NodePtr, std::int64_t>;

  bool opens(const GraphNode& node) const { return (!enters_ || enters_(node)) && sees_through(node); }

  Recipe recipe_of(const Element& element) {
    const auto& [node, index] = element;
    if (!node->traced()) {
      return ready(make_number(number_at(node, index), {}, node->device()));
    }
    if (!opens(*node)) {
      return ready(make_view(node, View{{}, index}, {}));
    }
    return std::visit([&](const auto& how) { return this->recipe(how, element.node, element.index); },
                      node->primitive());
  }

  Scalar number_at(const NodePtr& constant, const Shape& index) {
    if (const Scalar* value = constant->constant()) {
      return *value;
    }
    auto found = numbers_.find(constant);
    if (found == numbers_.end()) {
      found = numbers_.emplace(constant, workshop_.elements(constant)).first;
    }
    const Array& numbers = found->second;
    return Scalar::read(numbers.dtype,
                        numbers.data() + flat_index(index, constant->shape()) * info(numbers.dtype).size);
  }

  /// What the index operands from `first` on select in the first operand, at one of their positions.
  Shape selected(const GraphNode& node, std::size_t first, const Shape& position) {
    Shape index;
    for (std::size_t operand = first; operand < node.operands().size(); ++operand) {
      const auto given = number_at(node.operands()[operand], position).as<std::int64_t>();
      index.push_back(given < 0 ? given + node.operands()[0]->shape()[index.size()] : given);
    }
    return index;
  }

  template <class Opaque>
  static Recipe recipe(const Opaque& /*how*/, const NodePtr& /*node*/, const Shape& /*index*/) {
    throw std::logic_error("a primitive that Entries sees through has no recipe");
  }

  static Recipe recipe(const Identity& /*how*/, const NodePtr& node, const Shape& index) {
    return ready(make_exact(index[0] == index[1] ? "1" : "0", {}, node->device()));
  }

  static Recipe recipe(const Map& how, const NodePtr& node, const Shape& index) {
    Recipe mapped{{}, [how, node](Values values) {
                    Operands operands(values.begin(), values.end());
                    return node->rank() == 0 ? with_operands(node, std::move(operands))
                                             : make_node(how, {node->dtype(), {}}, std::move(operands));
                  }};
    for (const NodePtr& operand : node->operands()) {
      mapped.needs.push_back({operand, index});
    }
    return mapped;
  }

  static Recipe recipe(const View& how, const NodePtr& node, const Shape& index) {
    return copy_of(node->operands()[0], index_through(how, index));
  }

  static Recipe recipe(const Reshape& /*how*/, const NodePtr& node, const Shape& index) {
    const NodePtr& source = node->operands()[0];
    return copy_of(source, index_at(flat_index(index, node->shape()), source->shape()));
  }

  Recipe recipe(const Concatenate& how, const NodePtr& node, const Shape& index) {
    std::vector<std::int64_t>& starts = part_starts_[node];
    if (starts.empty()) {
      std::int64_t start = 0;
      for (const NodePtr& part : node->operands()) {
        starts.push_back(std::exchange(start, start + part->shape()[how.axis]));
      }
    }
    const auto part = std::ranges::upper_bound(starts, index[how.axis]) - 1;
    Shape within = index;
    within[how.axis] -= *part;
    return copy_of(node->operands()[part - starts.begin()], std::move(within));
  }

  /// Passes over the writes that miss the element without remembering them, since a loop makes many.
  Recipe recipe(const Write& how, const NodePtr& node, const Shape& index) const {
    const GraphNode* written = node.get();
    for (const Write* write = &how;;) {
      const NodePtr& value = written->operands()[1];
      if (std::optional<Shape> within = index_within(write->view, value->shape(), index)) {
        return copy_of(value, *std::move(within));
      }
      const NodePtr& target = written->operands()[0];
      write = std::get_if<Write>(&target->primitive());
      if (write == nullptr || !opens(*target)) {
        return copy_of(target, index);
      }
      written = target.get();
    }
  }

  Recipe recipe(const Gather& /*how*/, const NodePtr& node, const Shape& index) {
    const auto rest = index.begin() + node->operands()[1]->rank();
    Shape source = selected(*node, 1, {index.begin(), rest});
    source.insert(source.end(), rest, index.end());
    return copy_of(node->operands()[0], std::move(source));
  }

  Recipe recipe(const Scatter& how, const NodePtr& node, const Shape& index) {
    const auto rest = index.begin() + (node->operands().size() - 2);
    const Shape leading(index.begin(), rest);
    std::vector<Element> needs{{node->operands()[0], index}};
    for_each_index(node->operands()[2]->shape(), [&](const Shape& position) {
      throw_if_stopped(workshop_.stop);
      if (selected(*node, 2, position) == leading) {
        Shape& value = needs.emplace_back(Element{node->operands()[1], position}).index;
        value.insert(value.end(), rest, index.end());
      }
    });
    return how.combine ? folded(*how.combine, std::move(needs)) : Recipe{{needs.back()}};
  }

  Recipe recipe(const Reduce& how, const NodePtr& node, const Shape& index) {
    const NodePtr& source = node->operands()[0];
    std::vector<Element> needs;
    for_each_index(drop_axes(source->shape(), ~how.axes), [&](const Shape& reduced) {
      reserve(1);
      Shape& whole = needs.emplace_back(Element{source, {}}).index;
      for (std::size_t axis = 0, kept = 0; axis < source->rank(); ++axis) {
        whole.push_back(how.axes[axis] ? reduced[axis - kept] : index[kept++]);
      }
    });
    return folded(how.op, std::move(needs));
  }

  static Recipe recipe(const Scan& how, const NodePtr& node, const Shape& index) {
    if (index[how.axis] == 0) {
      return copy_of(node->operands()[0], index);
    }
    Shape before = index;
    --before[how.axis];
    return folded(how.op, {{node, before}, {node->operands()[0], index}});
  }

  Recipe recipe(const Contract& how, const NodePtr& node, const Shape& index) {
    const Operands& factors = node->operands();
    Shape ranges;
    for (std::size_t factor = 0; factor < factors.size(); ++factor) {
      for (std::size_t axis = 0; axis < factors[factor]->rank(); ++axis) {
        const std::size_t label = how.operands[factor][axis];
        ranges.resize(std::max(ranges.size(), label + 1), 1);
        ranges[label] = factors[factor]->shape()[axis];
      }
    }
    for (const std::size_t label : how.result) {
      ranges[label] = 1;
    }
    std::vector<Element> needs;
    for_each_index(ranges, [&](Shape values) {
      reserve(1);
      for (std::size_t axis = 0; axis < index.size(); ++axis) {
        values[how.result[axis]] = index[axis];
      }
      for (std::size_t factor = 0; factor < factors.size(); ++factor) {
        Shape& within = needs.emplace_back(Element{factors[factor], {}}).index;
        for (const std::size_t label : how.operands[factor]) {
          within.push_back(values[label]);
        }
      }
    });
    return {std::move(needs), [this, count = factors.size()](Values values) {
              std::vector<NodePtr> terms;
              for (; !values.empty(); values = values.subspan(count)) {
                throw_if_stopped(workshop_.stop);
                terms.push_back(sparse_fold(Op::multiply, values.first(count)));
              }
              return sparse_fold(Op::add, terms);
            }};
  }

  Recipe recipe(const MatrixFunction& how, const NodePtr& node, const Shape& index) {
    const NodePtr& matrices = node->operands()[0];
    const std::int64_t order = matrices->shape().back();
    const std::size_t lead = matrices->rank() - 2;
    std::vector<Element> needs;
    for_each_index({order, order}, [&](const Shape& place) {
      Shape& within = needs.emplace_back(Element{matrices, {index.begin(), index.begin() + lead}}).index;
      within.insert(within.end(), place.begin(), place.end());
    });
    for (std::int64_t row = 0; how.kind == MatrixFunction::Kind::solve && row < order; ++row) {
      needs.emplace_back(Element{node->operands()[1], index}).index[lead] = row;
    }
    const Key key{matrices, flat_index(needs.front().index, matrices->shape())};
    return {std::move(needs),
            [this, how, key, order, place = Shape(index.begin() + lead, index.end())](Values values) {
              const Values entries = values.first(order * order);
              const auto [found, added] =
                  matrices_.try_emplace(key, std::vector(entries.begin(), entries.end()), order);
              reserve(added ? order * order << order : order);
              return function_of(found->second, how, place, values.subspan(entries.size()));
            }};
  }

  static NodePtr function_of(SmallMatrix& matrix, MatrixFunction how, const Shape& place, Values target) {
    switch (how.kind) {
      case MatrixFunction::Kind::solve:
        return matrix.solution(place[0], target);
      case MatrixFunction::Kind::inverse:
        return matrix.inverse(place[0], place[1]);
      case MatrixFunction::Kind::cholesky:
        return matrix.cholesky(place[0], place[1]);
      case MatrixFunction::Kind::sign:
        return make_map(Op::sign, {matrix.determinant()});
      case MatrixFunction::Kind::log_determinant:
        return make_map(Op::log, {make_map(Op::abs, {matrix.determinant()})});
      case MatrixFunction::Kind::determinant:
        break;
    }
    return matrix.determinant();
  }

  Workshop workshop_;
  Filter enters_;
  Charge charge_;
  boost::unordered_flat_map<Key, NodePtr> known_;
  boost::unordered_flat_map<NodePtr, Array> numbers_;
  boost::unordered_flat_map<NodePtr, std::vector<std::int64_t>> part_starts_;
  boost::unordered_flat_map<Key, SmallMatrix> matrices_;
};

Entries::Entries(const Workshop& workshop, Filter enters)
    : walker_(std::make_unique<Walker>(workshop, std::move(enters))) {}

Entries::~Entries() = default;

NodePtr Entries::at(const NodePtr& tensor, const Shape& index) {
  return walker_->at({tensor, index});
}

std::vector<NodePtr> Entries::all(const NodePtr& tensor) {
  std::vector<NodePtr> entries;
  for_each_index(tensor->shape(), [&](const Shape& index) { entries.push_back(at(tensor, index)); });
  return entries;
}

bool Entries::sees_through(const GraphNode& node) {
  if (!is_formula(node) || is_symbolic(node.shape())) {
    return false;
  }
  const auto fits = Overloaded{
      [](const View& how) { return !is_symbolic(how.starts); },
      [&](const Write& how) {
        return !is_symbolic(how.view.starts) && has_nested_steps(how.view, node.operands()[1]->shape());
      },
      [&](const Gather& /*how*/) { return has_constant_indices(node, 1); },
      [&](const Scatter& /*how*/) { return has_constant_indices(node, 2); },
      [&](const MatrixFunction& /*how*/) {
        return is_floating(node.dtype()) && node.operands()[0]->shape().back() <= SmallMatrix::max_order;
      },
      [&](const auto& /*how*/) {
        return is_one_of<Identity, Map, Reshape, Concatenate, Reduce, Scan, Contract>(node.primitive());
      }};
  // The parts of a Concatenate, which may be very many, have numeric shapes if it has one.
  return (is_one_of<Concatenate>(node.primitive()) ||
          std::ranges::all_of(node.operands(), has_numeric_shape)) &&
         std::visit(fits, node.primitive());
}

}  // namespace ricci::core
