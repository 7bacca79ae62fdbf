#include "expr/print/translation.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "algebra/error.hpp"
#include "expr/build.hpp"
#include "expr/entries/indices.hpp"
#include "expr/print/contraction.hpp"
#include "expr/print/elementwise.hpp"
#include "expr/print/linear_algebra.hpp"
#include "expr/print/literals.hpp"
#include "expr/print/subscripts.hpp"
#include "expr/views.hpp"

namespace ricci::core::printing {
namespace {

/// Whether a node is printed by its primitive. Any other is printed as its elements.
bool shows_structure(const GraphNode& node) {
  return node.traced() || is_one_of<Fill, Count>(node.primitive()) ||
         (is_one_of<View>(node.primitive()) && !node.finished());
}

class Translator {
 public:
  explicit Translator(Phrases& phrases) : phrases_(phrases) {}

  Id run(const NodePtr& formula) {
    const Workshop& workshop = phrases_.workshop();
    const std::vector<NodePtr> order = operands_first({&formula, 1}, shows_structure, workshop.stop);
    const Charge charge(workshop.budget, order.size() * 4 * sizeof(NodePtr));
    home_ = formula->device();
    for (const NodePtr& node : order) {
      if (const auto* symbol = std::get_if<Symbol>(&node->primitive())) {
        phrases_.symbol(symbol->name, node->type());
        home_ = node->device();
      }
    }
    for (const NodePtr& node : order) {
      node_ = node.get();
      // Taking a constant's elements may have finished a view under it.
      const Id id = shows_structure(*node)
                        ? std::visit([&](const auto& how) { return of(how); }, node->primitive())
                        : loose(node);
      known_[node_] = node->operands().empty() ? placed(id, *node) : id;
    }
    const Id id = loose(formula);
    const bool is_whole_number = formula->rank() == 0 && phrases_[id].type.dtype == DType::int64;
    return is_whole_number && formula->dtype() == DType::float64 ? id : full(formula);
  }

 private:
  /// What gives the node's value once it is broadcast and promoted.
  Id loose(const NodePtr& node) {
    if (const auto found = known_.find(node.get()); found != known_.end()) {
      return found->second;
    }
    Shape distinct = node->shape();
    for (std::size_t axis = 0; node->finished() && axis < distinct.size(); ++axis) {
      distinct[axis] = node->value().layout.strides[axis] == 0 ? 1 : distinct[axis];
    }
    Array elements = phrases_.workshop().elements(make_view(node, whole_view(node->rank()), distinct));
    distinct.erase(distinct.begin(), std::ranges::find_if(distinct, [](auto extent) { return extent != 1; }));
    elements.layout = *elements.layout.reshaped(distinct);
    const Id id = placed(tensor_literal(phrases_, elements), *node);
    known_.emplace(node.get(), id);
    return id;
  }

  Id shaped(const NodePtr& node) {
    const Id id = loose(node);
    const Id spread = in_shape(phrases_, id, node->type());
    return phrases_[id].is_plain() ? placed(spread, *node) : spread;
  }

  Id full(const NodePtr& node) { return in_dtype(phrases_, shaped(node), node->dtype()); }

  /// A tensor that the text creates lies where the symbols do, unless it is moved.
  Id placed(Id id, const GraphNode& node) {
    const Phrase& phrase = phrases_[id];
    const bool stays = node.device() == home_ || phrase.is_scalar() || phrase.is(Kind::call, "to");
    return stays ? id : moved(id, node.device());
  }

  Id moved(Id id, Device device) {
    return phrases_.call("to", {id, phrases_.word('"' + device.name() + '"')}, phrases_[id].type);
  }

  [[nodiscard]] const NodePtr& operand(std::size_t index) const { return node_->operands()[index]; }

  /// The phrases of the operands from `first` on.
  Ids each(Id (Translator::*phrase_of)(const NodePtr&), std::size_t first = 0) {
    Ids ids;
    for (std::size_t index = first; index < node_->operands().size(); ++index) {
      ids.push_back((this->*phrase_of)(operand(index)));
    }
    return ids;
  }

  Id call(std::string_view function, Ids arguments) {
    return phrases_.call(function, std::move(arguments), node_->type());
  }

  Id axis_keyword(std::size_t axis) {
    return phrases_.keyword("axis", phrases_.integer(static_cast<std::int64_t>(axis)));
  }

  /// A sum or product, which the language makes wide if it is of integers.
  Id total(std::string_view function, Ids arguments) {
    const TensorType wide{total_dtype(node_->dtype()), node_->shape()};
    return in_dtype(phrases_, phrases_.call(function, std::move(arguments), wide), node_->dtype());
  }

  Id updated(Id value, const Ids& indices) {
    Ids parts{full(operand(0)), value};
    parts.insert(parts.end(), indices.begin(), indices.end());
    return phrases_.add({Kind::update, {}, std::move(parts), node_->type()});
  }

  /// The scalars of a small tensor that is a literal.
  std::optional<Ids> entries(const NodePtr& node) {
    return is_plain_dtype(node->dtype()) ? entries_of(phrases_, loose(node), node->shape()) : std::nullopt;
  }

  Id literal(const Ids& all) { return nested_list(phrases_, {all.data(), all.size()}, node_->shape()); }

  /// Puts values into a view of the node's entries.
  void place(const Ids& values, const View& view, const Shape& shape, Ids& all) const {
    const Id* next = values.data();
    for_each_index(shape, [&](const Shape& index) {
      all[flat_index(index_through(view, index), node_->shape())] = *next++;
    });
  }

  std::optional<Ids> joined_entries(std::size_t axis) {
    std::optional<Ids> all = entries_of(phrases_, phrases_.integer(0), node_->shape());
    View view = whole_view(node_->rank());
    for (const NodePtr& part : node_->operands()) {
      const std::optional<Ids> values = all ? entries(part) : std::nullopt;
      if (!values) {
        return std::nullopt;
      }
      place(*values, view, part->shape(), *all);
      view.starts[axis] += part->shape()[axis];
    }
    return all;
  }

  /// The items of a concatenation along the first axis, if each part is one item.
  std::optional<Ids> stacked_items() {
    const TensorType item{node_->dtype(), {node_->shape().begin() + 1, node_->shape().end()}};
    Ids items;
    for (const NodePtr& part : node_->operands()) {
      const Id id = loose(part);
      const Phrase& phrase = phrases_[id];
      if (part->shape()[0] != 1 || (phrase.rank() == part->rank() && phrase.kind != Kind::list)) {
        return std::nullopt;
      }
      items.push_back(in_shape(phrases_, phrase.rank() == part->rank() ? phrase.parts[0] : id, item));
    }
    return items;
  }

  Id of(const Data& /*how*/) { throw std::logic_error("data is printed as its elements"); }
  Id of(const Fill& how) { return scalar_literal(phrases_, how.value); }
  Id of(const Count& how) { return count_phrase(phrases_, how.start, how.steps, node_->shape()); }
  Id of(const Symbol& how) { return phrases_.symbol(how.name, node_->type()); }
  Id of(const Length& how) { return phrases_.extent(*how.extent); }
  Id of(const Identity& /*how*/) { return call("eye", {phrases_.extent(node_->shape()[0])}); }
  Id of(const Map& how) { return map_phrase(phrases_, *node_, how.op, each(&Translator::loose)); }
  Id of(const MatMul& /*how*/) { return phrases_.matmul(full(operand(0)), full(operand(1))); }
  Id of(const Detach& /*how*/) { return call("detach", {full(operand(0))}); }
  Id of(const Transfer& /*how*/) { return moved(full(operand(0)), node_->device()); }

  Id of(const Exact& how) {
    return how.text == "pi" || how.text == "e" ? phrases_.add({Kind::constant, how.text})
                                               : phrases_.integer(how.text);
  }

  Id of(const Variable& /*how*/) {
    if (node_->operands().empty()) {
      fail(ErrorKind::value,
           "cannot print a formula that holds an argument of vmap or jacobian, which has no one value: print "
           "the result instead");
    }
    return loose(operand(0));
  }

  Id of(const View& how) {
    const Id source = loose(operand(0));
    if (phrases_[source].is_scalar() || only_broadcasts(how, node_->shape(), operand(0)->shape())) {
      return source;
    }
    const bool is_part =
        !is_symbolic(node_->shape()) && !is_symbolic(how.starts) && node_->size() <= operand(0)->size();
    if (const std::optional<Ids> all =
            is_part && phrases_[source].kind == Kind::list ? entries(operand(0)) : std::nullopt) {
      Ids picked;
      for_each_index(node_->shape(), [&](const Shape& index) {
        picked.push_back((*all)[flat_index(index_through(how, index), operand(0)->shape())]);
      });
      return literal(picked);
    }
    return view_phrase(phrases_, shaped(operand(0)), how, node_->shape());
  }

  Id of(const Reshape& /*how*/) {
    const Shape& shape = node_->shape();
    if (const Id source = loose(operand(0)); phrases_[source].is_scalar()) {
      return source;
    }
    if (const std::optional<Ids> all = entries(operand(0))) {
      return literal(*all);
    }
    const Id source = full(operand(0));
    return shape.size() == 1 ? call("ravel", {source}) : call("reshape", {source, phrases_.shape(shape)});
  }

  Id of(const Reduce& how) {
    Ids arguments{full(operand(0))};
    const Phrase& terms = phrases_[arguments[0]];
    if (node_->rank() > 0) {
      Shape axes;
      for (std::size_t axis = 0; axis < operand(0)->rank(); ++axis) {
        axes.insert(axes.end(), how.axes[axis] ? 1 : 0, static_cast<std::int64_t>(axis));
      }
      arguments.push_back(phrases_.keyword("axis", phrases_.shape(axes)));
    }
    if (node_->dtype() == DType::bool_) {
      return call(how.op == Op::add || how.op == Op::maximum ? "any" : "all", std::move(arguments));
    }
    if (how.op == Op::minimum || how.op == Op::maximum) {
      return call(how.op == Op::minimum ? "min" : "max", std::move(arguments));
    }
    if (how.op == Op::add && terms.is(Kind::call, "diag") && terms.rank() == 1) {
      return total("trace", terms.parts);
    }
    return total(how.op == Op::add ? "sum" : "prod", std::move(arguments));
  }

  Id of(const Scan& how) {
    Ids arguments{full(operand(0))};
    if (node_->rank() > 1) {
      arguments.push_back(axis_keyword(how.axis));
    }
    return total(how.op == Op::add ? "cumsum" : "cumprod", std::move(arguments));
  }

  Id of(const Sort& how) {
    Ids arguments{full(operand(0))};
    if (how.axis + 1 != node_->rank()) {
      arguments.push_back(axis_keyword(how.axis));
    }
    return call(how.positions ? "argsort" : "sort", std::move(arguments));
  }

  Id of(const Contract& how) {
    return contract_phrase(phrases_, how, each(&Translator::shaped), node_->dtype());
  }

  /// The indices of a gather or scatter. They broadcast together, so one of the full shape is enough.
  Ids index_arrays(std::size_t first) {
    Ids indices;
    for (const Id index : each(&Translator::loose, first)) {
      indices.push_back(in_dtype(phrases_, index, DType::int64));
    }
    if (phrases_.common_type({indices.data(), indices.size()}).shape != operand(first)->shape()) {
      indices.front() = full(operand(first));
    }
    return indices;
  }

  Id of(const Gather& /*how*/) {
    return phrases_.subscript(shaped(operand(0)), index_arrays(1), node_->shape());
  }

  Id of(const Scatter& how) {
    const Ids indices = index_arrays(2);
    if (!how.combine) {
      return updated(loose(operand(1)), indices);
    }
    const Id index = indices.size() == 1 ? indices[0] : phrases_.tuple(indices);
    return call(std::string(info(*how.combine).name) + "_at", {full(operand(0)), index, loose(operand(1))});
  }

  Id of(const Write& how) {
    const Shape& shape = operand(1)->shape();
    std::optional<Ids> all = entries(operand(0));
    if (const std::optional<Ids> values = all ? entries(operand(1)) : std::nullopt;
        values && !is_symbolic(how.view.starts)) {
      place(*values, how.view, shape, *all);
      return literal(*all);
    }
    return updated(loose(operand(1)), indices_of(phrases_, how.view, shape, node_->shape()));
  }

  Id of(const Concatenate& how) {
    if (const std::optional<Ids> all = joined_entries(how.axis)) {
      return literal(*all);
    }
    if (std::optional<Ids> items = how.axis == 0 ? stacked_items() : std::nullopt) {
      return list_of(phrases_, *std::move(items));
    }
    Ids arguments{phrases_.tuple(each(&Translator::shaped))};
    TensorType type{DType::bool_, node_->shape()};
    for (const Id part : phrases_[arguments[0]].parts) {
      type.dtype = promote(type.dtype, phrases_[part].type.dtype);
    }
    if (how.axis != 0) {
      arguments.push_back(axis_keyword(how.axis));
    }
    return phrases_.call("concatenate", std::move(arguments), std::move(type));
  }

  Id of(const MatrixFunction& how) {
    const bool promotes = node_->dtype() == DType::float64;
    return matrix_function_phrase(phrases_, how, each(promotes ? &Translator::shaped : &Translator::full),
                                  node_->type());
  }

  /// Its factors are printed from its matrices.
  Id of(const Factorise& /*how*/) { return phrases_.word(""); }

  Id of(const FactorOf& how) { return factor_phrase(phrases_, how, full(operand(0)), node_->type()); }

  Id of(const Correlate& how) {
    Ids arguments = each(&Translator::full);
    if (phrases_[loose(operand(2))].is(Kind::number, "0")) {
      arguments.pop_back();
    }
    return convolution_phrase(phrases_, how, std::move(arguments), node_->type());
  }

  Phrases& phrases_;
  boost::unordered_flat_map<const GraphNode*, Id> known_;
  const GraphNode* node_ = nullptr;  // The one being translated.
  Device home_;
};

}  // namespace

Id translate(Phrases& phrases, const NodePtr& formula) {
  return Translator(phrases).run(formula);
}

}  // namespace ricci::core::printing
