#include "eval/notation/elements.hpp"

#include <algorithm>
#include <numeric>

#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/notation/lowering.hpp"
#include "eval/number.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/contraction.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tensor/term.hpp"
#include "eval/text/text.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"
#include "expr/views.hpp"

namespace ricci::core::notation {
namespace {

Value whole_axis() {
  return std::make_shared<const Slice>();
}

/// `tensor[:, …, :, fixed]`, which passes over `skipped` axes.
NodePtr pick_fixed(Context& context, const NodePtr& tensor, std::size_t skipped,
                   std::span<const Value> fixed) {
  if (fixed.empty()) {
    return tensor;
  }
  std::vector<Value> subscripts(skipped, whole_axis());
  subscripts.insert(subscripts.end(), fixed.begin(), fixed.end());
  return index_tensor(context, tensor, make_tuple(context.budget(), std::move(subscripts)));
}

void require_integer(const Trace& trace, const Varying& subscript) {
  if (!is_integer(subscript.dtype()) || !subscript.shape().empty()) {
    fail(ErrorKind::type, "a subscript must be an integer, not {}",
         describe(trace.sample(subscript.stand_in)));
  }
}

/// A diagonal is a repeated label, which needs no strides: a view with an axis for each move, contracted.
NodePtr walk_of_formula(Context& context, const NodePtr& source, const Walk& walk) {
  View view{{}, walk.starts};
  Shape shape;
  Labels labels;
  Labels result;
  for (std::size_t axis = 0; axis < walk.shape.size(); ++axis) {
    for (std::size_t along = 0; along < source->rank(); ++along) {
      if (walk.moves[axis][along] != 0) {
        view.axes.push_back({static_cast<int>(along), walk.moves[axis][along]});
      }
    }
    view.axes.resize(std::max(view.axes.size(), shape.size() + 1));
    result.push_back(static_cast<Label>(axis));
    shape.resize(view.axes.size(), walk.shape[axis]);
    labels.resize(view.axes.size(), result.back());
  }
  const NodePtr viewed = make_view(source, std::move(view), std::move(shape));
  return labels == result ? viewed : contract(context, {&viewed, 1}, {&labels, 1}, result);
}

/// Lowers one Read. The axes that the object has for its own indices are subscripted by those.
class Reader {
 public:
  Reader(const Trace& trace, const Varying& read, const Read& form, const TensorOf& tensor_of)
      : trace_(trace), context_(trace.context()), read_(read) {
    const Varying* object = trace.find(read.operands.front());
    stepped_ = object != nullptr ? object->indices : IndexSet();
    const std::size_t lead = stepped_.size();
    source_ =
        pick_fixed(context_, object != nullptr ? tensor_of(*object) : read.operands.front().as<NodePtr>(),
                   lead, form.fixed);
    subscripts_.resize(source_->rank());
    for (std::size_t axis = 0; axis < lead; ++axis) {
      subscripts_[axis] = {Affine{0, {{stepped_[axis], 1}}}, nullptr, {stepped_[axis]}};
    }
    for (std::size_t number = 0; number < form.axes.size(); ++number) {
      const Varying& written = *trace.find(read.operands[number + 1]);
      subscripts_[lead + form.axes[number]] = {written.affine, written.affine ? nullptr : tensor_of(written),
                                               written.indices, form.written_axes[number]};
      IndexSet& group = written.affine ? stepped_ : gathered_;
      group = either(group, written.indices);
    }
  }

  NodePtr tensor() {
    Shape shape = trace_.extents(read_.indices);
    const bool reads_nothing = element_count(shape) == 0;
    shape.insert(shape.end(), read_.shape().begin(), read_.shape().end());
    if (reads_nothing) {
      return make_zeros({read_.dtype(), shape}, source_->device());
    }
    // A gather takes its source's first axes: those with computed subscripts, then those of the indices in
    // them.
    Walk walk{Shape(source_->rank())};
    std::vector<NodePtr> positions;
    for (std::size_t axis = 0; axis < subscripts_.size(); ++axis) {
      const Subscript& subscript = subscripts_[axis];
      if (subscript.affine) {
        check_affine(axis);
        walk.starts[axis] = subscript.affine->start;
      } else if (subscript.computed) {
        walk.add_whole_axis(axis, source_->shape()[axis]);
        positions.push_back(spread(checked_positions(axis), subscript.indices));
      }
    }
    const IndexSet viewed = without(stepped_, gathered_);
    for (const IndexId index : without(stepped_, viewed)) {
      add_index(walk, index);
      positions.push_back(spread(make_count(trace_.extent(index), source_->device()), {index}));
    }
    for (const IndexId index : viewed) {
      add_index(walk, index);
    }
    for (std::size_t axis = 0; axis < subscripts_.size(); ++axis) {
      if (!subscripts_[axis].affine && !subscripts_[axis].computed) {
        walk.add_whole_axis(axis, source_->shape()[axis]);
      }
    }
    const bool is_symbolic_walk = is_formula(*source_) || is_symbolic(walk.shape) || is_symbolic(walk.starts);
    const NodePtr walked =
        is_symbolic_walk ? walk_of_formula(context_, source_, walk) : make_walk(source_, walk);
    return positions.empty() ? walked : in_order(make_gather(walked, positions));
  }

 private:
  /// Neither affine nor computed for an axis that is kept.
  struct Subscript {
    std::optional<Affine> affine;
    NodePtr computed;
    IndexSet indices;
    std::int64_t written_axis = 0;
  };

  void check(std::size_t axis, const Value& reached) const {
    const auto* position = reached.get_if<std::int64_t>();
    const std::int64_t extent = source_->shape()[axis];
    if (position == nullptr || *position < 0 || *position >= extent) {
      fail(ErrorKind::value, "the subscript reaches {}, which is out of range for axis {} of size {}{}",
           to_str(context_, reached), subscripts_[axis].written_axis, extent,
           position != nullptr && *position < 0 ? ": one that depends on an index may not be negative" : "");
    }
  }

  /// In plain integers, which do not overflow.
  void check_affine(std::size_t axis) const {
    const Affine& affine = *subscripts_[axis].affine;
    if (is_symbolic(source_->shape()[axis]) || is_symbolic(affine.start) ||
        is_symbolic(trace_.extents(subscripts_[axis].indices))) {
      return check_symbolic_affine(axis);
    }
    for (const bool upwards : {false, true}) {
      Value reached = affine.start;
      for (const Affine::Step& step : affine.steps) {
        const std::int64_t last = (step.step > 0) == upwards ? trace_.extent(step.index) - 1 : 0;
        reached = number_operator(context_, Operator::add, reached,
                                  number_operator(context_, Operator::multiply, step.step, last));
      }
      check(axis, reached);
    }
  }

  /// For every value of the extents. As for a slice, a symbolic axis is taken to be long enough for a number.
  void check_symbolic_affine(std::size_t axis) const {
    const Affine& affine = *subscripts_[axis].affine;
    const Extent extent(source_->shape()[axis]);
    Extent least(affine.start);
    Extent most = least;
    for (const Affine::Step& step : affine.steps) {
      Extent& moved = step.step > 0 ? most : least;
      moved = moved + Extent(step.step) * (Extent(trace_.extent(step.index)) - Extent(1));
    }
    const bool stays_above = least.least().value_or(-1) >= 0;
    const bool stays_below = (most.number() && !extent.number()) || (extent - most).least().value_or(0) > 0;
    if (!stays_above || !stays_below) {
      fail(ErrorKind::value, "the subscript reaches {}, which may be out of range for axis {} of size {}",
           (stays_above ? most : least).text(), subscripts_[axis].written_axis, extent.text());
    }
  }

  [[nodiscard]] NodePtr checked_positions(std::size_t axis) const {
    const NodePtr& computed = subscripts_[axis].computed;
    if (computed->lacks_value() || is_symbolic(source_->shape()[axis])) {
      // The Gather checks them once it can, but would count negative ones from the end.
      const Term positions(context_, make_cast(computed, DType::int64));
      const NodePtr beyond = make_length(Extent(source_->shape()[axis]), source_->device());
      return where(positions < std::int64_t{0}, beyond, positions).node();
    }
    force(context_, computed);
    for (const Value& reached : extremes(context_, computed)) {
      check(axis, reached);
    }
    return computed;
  }

  void add_index(Walk& walk, IndexId index) const {
    const std::int64_t extent = trace_.extent(index);
    walk.shape.push_back(extent);
    Shape& move = walk.moves.emplace_back();
    for (const Subscript& subscript : subscripts_) {
      move.push_back(subscript.affine && extent != 1 ? subscript.affine->step_of(index) : 0);
    }
  }

  /// One operand of the gather.
  [[nodiscard]] NodePtr spread(const NodePtr& positions, const IndexSet& indices) const {
    return make_broadcast(align(make_cast(positions, DType::int64), indices, gathered_),
                          trace_.extents(gathered_));
  }

  /// A gather gives the axes of its own indices first.
  [[nodiscard]] NodePtr in_order(const NodePtr& gather) const {
    Shape axes(gather->rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::int64_t next_gathered = 0;
    std::int64_t next_viewed = std::ssize(gathered_);
    for (std::size_t axis = 0; axis < read_.indices.size(); ++axis) {
      axes[axis] = contains(gathered_, read_.indices[axis]) ? next_gathered++ : next_viewed++;
    }
    return make_permute(gather, axes);
  }

  const Trace& trace_;
  Context& context_;
  const Varying& read_;
  NodePtr source_;
  boost::container::small_vector<Subscript, 4> subscripts_;  // One for each axis of the source.
  IndexSet stepped_;                                         // The indices in affine subscripts.
  IndexSet gathered_;                                        // Those in computed ones.
};

}  // namespace

Value record_read(Trace& trace, const Value& object, const Value& subscript) {
  Context& context = trace.context();
  const auto* several = subscript.get_if<TuplePtr>();
  const std::span<const Value> written = several != nullptr ? (*several)->items() : std::span(&subscript, 1);
  const NodePtr source = to_tensor(context, object);
  if (const Varying* number = trace.find(object); number != nullptr && !trace.sample(source).is<NodePtr>()) {
    trace.refuse(*number, "cannot subscript", "it is a plain number, and only a tensor can be");
  }
  const auto takes_no_axis = [](const Value& item) { return item.is<None>() || item.is<Ellipsis>(); };
  const std::int64_t passed_over =
      std::ssize(source->shape()) - std::ssize(written) + std::ranges::count_if(written, takes_no_axis);

  Read form;
  Inputs operands{source};
  std::int64_t axis = 0;
  std::int64_t written_axis = 0;
  for (const Value& item : written) {
    if (const Varying* varying = trace.find(item)) {
      require_integer(trace, *varying);
      operands.push_back(item);
      form.axes.push_back(axis++);
      form.written_axes.push_back(written_axis++);
      form.fixed.push_back(whole_axis());
    } else if (item.is<SlicePtr>() || takes_no_axis(item)) {
      const std::int64_t count = item.is<Ellipsis>() ? passed_over : 1;
      axis += count;
      written_axis += item.is<None>() ? 0 : count;
      form.fixed.push_back(item);
    } else if (item.is<bool>()) {
      fail(ErrorKind::type, "a subscript must be an integer, not {}", describe(item));
    } else {
      form.fixed.emplace_back(to_integer(context, item, "a subscript in index notation"));
      ++written_axis;
    }
  }
  if (form.axes.size() == written.size() && passed_over >= 0) {
    form.fixed.clear();
  }

  const Shape picked = pick_fixed(context, trace.sample(source).as<NodePtr>(), 0, form.fixed)->shape();
  AxisSet taken;
  for (std::size_t number = 0; number < form.axes.size(); ++number) {
    taken.set(form.axes[number]);
    const Varying& varying = *trace.find(operands[number + 1]);
    if (std::holds_alternative<Counter>(varying.form)) {
      trace.meet_axis(varying.indices.front(), picked[form.axes[number]]);
    }
  }
  return trace.add(std::move(form), std::move(operands),
                   make_zeros({source->dtype(), drop_axes(picked, taken)}, source->device()));
}

NodePtr lower_read(const Trace& trace, const Varying& read, const Read& form, const TensorOf& tensor_of) {
  return Reader(trace, read, form, tensor_of).tensor();
}

}  // namespace ricci::core::notation
