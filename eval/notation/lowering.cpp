#include "eval/notation/lowering.hpp"

#include <algorithm>

#include "eval/builtins/builtin.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/notation/elements.hpp"
#include "eval/notation/overflow.hpp"
#include "eval/notation/product.hpp"
#include "eval/pace.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tensor/term.hpp"

namespace ricci::core::notation {
namespace {

// Building one value's nodes takes about as long as this many of a Pace's steps.
constexpr std::size_t steps_per_varying = 32;

// Inside a body a larger tensor has the size of the loops, and is left for the planner to fuse.
constexpr std::int64_t max_forced_elements = std::int64_t{1} << 20;

// What a symbolic extent is taken not to pass, in bounding the integers computed from its index.
constexpr double max_symbolic_extent = 0x1p31;

NodePtr log_sum_exp(Context& context, const NodePtr& tensor, const AxisSet& axes) {
  const DType dtype = compute_dtype(Op::divide, tensor->dtype());
  const Term x(context, make_cast(tensor, widened(dtype)));
  const auto log_of_sum = [&](const Term& terms) {
    return Term(context, reduce(Op::add, terms.node(), axes, true)).map(Op::log);
  };
  const auto result = [&](const Term& kept) {
    return make_cast(make_reshape(kept.node(), drop_axes(tensor->shape(), axes)), dtype);
  };
  if (tensor->size() == 0 || tensor->holds_symbols()) {
    return result(log_of_sum(x.map(Op::exp)));
  }
  const Term top(context, extreme_of(context, Op::maximum, detached(x.node()), axes, true));
  const Term shift = where(top.map(Op::isfinite), top, 0.0);
  return result(log_of_sum((x - shift).map(Op::exp)) + shift);
}

class Lowering {
 public:
  Lowering(const Trace& trace, std::size_t first, const Varying& result)
      : trace_(trace),
        context_(trace.context()),
        pace_(context_),
        first_(first),
        states_(result.position + 1 - first) {
    count_uses();
    state(result).needed = true;
    for (std::size_t position = result.position + 1; position-- > first;) {
      plan(trace[position]);
    }
  }

  NodePtr run() {
    for (std::size_t offset = 0; offset < states_.size(); ++offset) {
      if (states_[offset].needed) {
        states_[offset].tensor = located(trace_[first_ + offset]);
      }
    }
    const NodePtr& result = states_.back().tensor;
    // A window such as `x[i + k]` shows an element in several places, and an update must change only one.
    const bool is_view = result->finished() || std::holds_alternative<View>(result->primitive());
    return has_windows_ && is_view ? make_node(Map{Op::cast}, result->type(), {result}) : result;
  }

 private:
  struct State {
    std::size_t uses = 0;
    bool needed = false;
    std::unique_ptr<Product> product;  ///< For a sum that is a contraction.
    NodePtr tensor;
    double bound = HUGE_VAL;  ///< On the size of plain integers.
  };

  State& state(const Varying& varying) { return states_[varying.position - first_]; }

  void count_uses() {
    for (std::size_t offset = 0; offset < states_.size(); ++offset) {
      pace_.step(steps_per_varying);
      for (const Value& operand : trace_[first_ + offset].operands) {
        const Varying* source = trace_.find(operand);
        if (source != nullptr && source->position >= first_) {
          ++state(*source).uses;
        } else if (source == nullptr && !device_ && operand.is<NodePtr>()) {
          device_ = operand.as<NodePtr>()->device();
        }
      }
    }
  }

  /// Marks what a needed value is built from. The products under a contraction are never built.
  void plan(const Varying& varying) {
    if (!state(varying).needed) {
      return;
    }
    const auto need = [&](const Value& operand) {
      if (const Varying* source = trace_.find(operand)) {
        state(*source).needed = true;
      }
    };
    const auto is_shared = [&](const Varying& part) { return state(part).uses > 1; };
    if (std::optional<Product> product = product_under(trace_, varying, is_shared)) {
      std::ranges::for_each(product->factors, need);
      std::ranges::for_each(product->divisors, need);
      state(varying).product = std::make_unique<Product>(*std::move(product));
      return;
    }
    const bool reads = std::holds_alternative<Read>(varying.form);
    for (std::size_t index = 0; index < varying.operands.size(); ++index) {
      const Value& operand = varying.operands[index];
      if (reads && index > 0 && trace_.find(operand)->affine) {
        has_windows_ = has_windows_ || trace_.find(operand)->indices.size() > 1;
      } else {
        need(operand);
      }
    }
  }

  NodePtr located(const Varying& varying) {
    try {
      pace_.step(steps_per_varying);
      NodePtr tensor = build(varying);
      if (!tensor->cell().source) {
        tensor->cell().source = varying.place.source;
        tensor->span = varying.place.span;
      }
      if (tensor->size() <= max_forced_elements || std::holds_alternative<Bind>(varying.form)) {
        bound_pending(context_, tensor);
      }
      return tensor;
    } catch (Error& error) {
      varying.place.source->locate(error, varying.place.span);
      throw;
    }
  }

  NodePtr build(const Varying& varying) {
    const auto tensor_of = [this](const Varying& operand) { return state(operand).tensor; };
    if (const auto& product = state(varying).product) {
      return lower_product(trace_, varying, *product, tensor_of);
    }
    return std::visit(
        Overloaded{[&](const Counter&) {
                     const std::int64_t extent = trace_.extent(varying.indices.front());
                     state(varying).bound =
                         is_symbolic(extent) ? max_symbolic_extent : static_cast<double>(extent);
                     return make_count(extent, device_.value_or(context_.environment().default_device()));
                   },
                   [&](const Pointwise& form) { return apply(varying, form); },
                   [&](const Read& form) { return lower_read(trace_, varying, form, tensor_of); },
                   [&](const Bind& form) { return bind(varying, form); }},
        varying.form);
  }

  /// The dtype in which plain operands take part: the result's, or in a comparison that of a float tensor.
  [[nodiscard]] DType dtype_for_plain(const Varying& varying) const {
    DType dtype = varying.dtype();
    for (const Value& operand : varying.operands) {
      const Varying* source = trace_.find(operand);
      const auto* tensor = source != nullptr && source->plain ? nullptr : operand.get_if<NodePtr>();
      if (varying.dtype() == DType::bool_ && tensor != nullptr && is_inexact((*tensor)->dtype())) {
        dtype = (*tensor)->dtype();
      }
    }
    return dtype;
  }

  /// NEP 50 for a tensor of plain numbers: they take a dtype of their kind or a higher one, and must fit it.
  NodePtr as_plain(const NodePtr& numbers, DType dtype) {
    if (!is_integer(dtype) || !is_integer(numbers->dtype())) {
      return casts_within_kind(numbers->dtype(), dtype) ? make_cast(numbers, dtype) : numbers;
    }
    if (dtype != numbers->dtype() && numbers->size() != 0) {
      for (const Value& extreme : extremes(context_, numbers)) {
        to_scalar(extreme, dtype);
      }
    }
    return make_cast(numbers, dtype);
  }

  Bounds bounds_of(const Inputs& operands) {
    Bounds bounds;
    for (const Value& operand : operands) {
      if (const Varying* source = trace_.find(operand)) {
        bounds.push_back(state(*source).bound);
      } else if (!operand.is<None>()) {
        bounds.push_back(operand.is_integer() ? std::abs(number_as_double(operand)) : HUGE_VAL);
      }
    }
    return bounds;
  }

  NodePtr apply(const Varying& varying, const Pointwise& form) {
    Inputs operands = varying.operands;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (const Varying* source = trace_.find(operands[index])) {
        NodePtr tensor = state(*source).tensor;
        if (source->plain && (index > 0 || !form.selects)) {
          tensor = as_plain(tensor, dtype_for_plain(varying));
        }
        operands[index] = align(tensor, source->indices, varying.indices, varying.shape().size());
      }
    }
    const Value result = form.function(context_, {operands.data(), operands.size()});
    if (varying.plain && !is_inexact(varying.dtype())) {
      state(varying).bound =
          varying.dtype() == DType::bool_ ? 1 : bound_after(form.op, bounds_of(varying.operands));
      if (state(varying).bound >= 0x1p63 && form.op && operands.size() == 2) {
        refuse_overflow(context_, *form.op, operands[0], operands[1]);
      }
    }
    return make_cast(result.as<NodePtr>(), varying.dtype());
  }

  NodePtr bind(const Varying& varying, const Bind& form) {
    const Varying* body = trace_.find(varying.operands.front());
    const IndexSet all = either(varying.indices, form.indices);
    const NodePtr values = make_broadcast(body != nullptr ? align(state(*body).tensor, body->indices, all)
                                                          : varying.operands.front().as<NodePtr>(),
                                          trace_.extents(all));
    return form.reduction ? reduce_last(context_, *form.reduction, values, form.indices.size()) : values;
  }

  const Trace& trace_;
  Context& context_;
  Pace pace_;
  std::size_t first_;
  std::vector<State> states_;
  std::optional<Device> device_;  // Of the tensors in the body, beside which the indices are counted.
  bool has_windows_ = false;
};

}  // namespace

NodePtr lower(const Trace& trace, std::size_t first, const Varying& result) {
  NodePtr tensor = Lowering(trace, first, result).run();
  trace.context().readers().note(tensor);
  return tensor;
}

NodePtr reduce_last(Context& context, Reduction reduction, const NodePtr& tensor, std::size_t count) {
  const AxisSet axes = all_axes(count) << (tensor->rank() - count);
  if (reduction == Reduction::logsumexp) {
    return log_sum_exp(context, tensor, axes);
  }
  const Builtin& builtin = *std::ranges::find(reduction_builtins(), spelling(reduction), &Builtin::name);
  const std::array<Value, 1> positional{tensor};
  require_usable_extents(builtin, positional);
  if (reduction == Reduction::argmin || reduction == Reduction::argmax) {
    return arg_reduce(context, reduction == Reduction::argmin ? Op::minimum : Op::maximum, tensor, axes,
                      false);
  }
  std::vector<Value> last;
  for (std::size_t axis = tensor->rank() - count; axis < tensor->rank(); ++axis) {
    last.emplace_back(static_cast<std::int64_t>(axis));
  }
  const std::array keywords{Keyword{"axis", make_tuple(context.budget(), std::move(last))}};
  return builtin.run(context, Arguments(builtin, positional, keywords)).as<NodePtr>();
}

NodePtr align(const NodePtr& tensor, const IndexSet& own, const IndexSet& all, std::size_t rank) {
  Shape shape;
  auto extent = tensor->shape().begin();
  for (const IndexId index : all) {
    shape.push_back(contains(own, index) ? *extent++ : 1);
  }
  shape.resize(all.size() + rank - (tensor->rank() - own.size()), 1);
  shape.insert(shape.end(), extent, tensor->shape().end());
  return shape == tensor->shape() ? tensor : make_reshape(tensor, shape);
}

std::array<Value, 2> extremes(Context& context, const NodePtr& tensor) {
  const AxisSet axes = all_axes(tensor->rank());
  const std::array found{reduce(Op::minimum, tensor, axes), reduce(Op::maximum, tensor, axes)};
  force(context, found);
  return {item(context, found[0]), item(context, found[1])};
}

}  // namespace ricci::core::notation
