// What the prelude's grad, jvp, vjp, jacobian and vmap are made of. A transform takes a new level, calls its
// function on Variables of that level, and then sweeps the graph that the call left.
#include "eval/builtins/builtin.hpp"
#include "eval/calculus/jacobian.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/trees.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

Level to_level(const Value& value) {
  return static_cast<Level>(value.as<std::int64_t>());
}

template <class Change>
Value map_leaves(Context& context, const Value& tree, const Change& change) {
  std::vector<Value> leaves = leaves_of(context, tree);
  std::ranges::transform(leaves, leaves.begin(), change);
  return with_leaves(context, tree, leaves);
}

/// What the natives that sweep take first: `caller, level, inputs, outputs`.
class Traced {
 public:
  Traced(Context& context, const Arguments& arguments)
      : context_(context),
        caller_(to_text(arguments[0], "the caller")),
        level_(to_level(arguments[1])),
        inputs_(tensors_of(arguments[2])),
        outputs_(tensors_of(arguments[3])) {}

  [[nodiscard]] Dependence dependence() const { return {level_, inputs_, outputs_}; }

  /// The leaves of `given`, which must match `model` in structure and shapes, in the dtypes of its tensors.
  [[nodiscard]] std::vector<NodePtr> changes(const Value& model, Nodes tensors, const Value& given,
                                             std::string_view what) const {
    const std::optional<std::vector<Value>> leaves = matching_leaves(context_, model, given);
    if (!leaves) {
      fail(ErrorKind::type, "{}: the {}s must have the tuples and dicts of the values that they belong to",
           caller_, what);
    }
    std::vector<NodePtr> changes;
    for (const NodePtr& tensor : tensors) {
      const NodePtr change = to_tensor(context_, (*leaves)[changes.size()], {}, tensor->device());
      require_same_device(tensor->device(), change->device());
      if (change->shape() != tensor->shape() ||
          (is_complex(change->dtype()) && !is_complex(tensor->dtype()))) {
        fail(ErrorKind::shape, "{}: {} cannot be the {} of {}", caller_, describe(change), what,
             describe(tensor));
      }
      changes.push_back(is_inexact(tensor->dtype()) ? make_cast(change, tensor->dtype()) : nullptr);
    }
    return changes;
  }

  /// The tree with those leaves, and zeros like its own tensors for null ones.
  [[nodiscard]] Value tree_like(const Value& model, Nodes tensors, const std::vector<NodePtr>& leaves) const {
    std::vector<Value> values;
    for (const NodePtr& tensor : tensors) {
      const NodePtr& leaf = leaves[values.size()];
      values.emplace_back(leaf ? leaf : make_zeros(tensor->type(), tensor->device()));
    }
    return with_leaves(context_, model, values);
  }

  void require_plain_reals() const {
    for (const Nodes tensors : {Nodes(inputs_), Nodes(outputs_)}) {
      for (const NodePtr& tensor : tensors) {
        if (is_complex(tensor->dtype())) {
          fail(ErrorKind::type, "{} takes real arguments and results: use real and imag, or jvp and vjp",
               caller_);
        }
        if (is_symbolic(tensor->shape())) {
          fail(ErrorKind::shape, "{} has to know the extents of shape {}: use diff", caller_,
               to_string(tensor->shape()));
        }
      }
    }
  }

 private:
  [[nodiscard]] std::vector<NodePtr> tensors_of(const Value& tree) const {
    std::vector<NodePtr> tensors;
    for (const Value& leaf : leaves_of(context_, tree)) {
      if (!leaf.is<NodePtr>() && !leaf.is_number()) {
        fail(ErrorKind::type, "{}: the function must give numbers or tensors, not {}", caller_,
             describe(leaf));
      }
      tensors.push_back(below(context_, to_tensor(context_, leaf), level_ + 1));
    }
    return tensors;
  }

  Context& context_;
  std::string_view caller_;
  Level level_;
  std::vector<NodePtr> inputs_;
  std::vector<NodePtr> outputs_;
};

Value new_level(Context& context, const Arguments& /*arguments*/) {
  return static_cast<std::int64_t>(context.environment().new_level());
}

Value variables(Context& context, const Arguments& arguments) {
  const std::string& caller = to_text(arguments[0], "the caller");
  return map_leaves(context, arguments[2], [&](const Value& leaf) -> Value {
    const auto* tensor = leaf.get_if<NodePtr>();
    if (tensor != nullptr ? !is_inexact((*tensor)->dtype()) : !leaf.is_number() || leaf.is<bool>()) {
      fail(ErrorKind::type, "{} cannot differentiate by {}{}", caller, describe(leaf),
           tensor != nullptr ? ": write its numbers as floats, or cast it with float64(…)" : "");
    }
    const std::optional<DType> dtype = leaf.is_integer() ? std::optional(DType::float64) : std::nullopt;
    return make_variable(to_level(arguments[1]), to_tensor(context, leaf, dtype));
  });
}

Value placeholder(Context& context, const Arguments& arguments) {
  const NodePtr rows = to_tensor(context, arguments[1]);
  return make_placeholder(to_level(arguments[0]), {rows->dtype(), drop_axes(rows->shape(), AxisSet(1))},
                          rows->device());
}

Value released(Context& context, const Arguments& arguments) {
  return map_leaves(context, arguments[1], [&](const Value& leaf) {
    return leaf.is<NodePtr>() ? below(context, leaf.as<NodePtr>(), to_level(arguments[0])) : leaf;
  });
}

Value untraced_tree(Context& context, const Arguments& arguments) {
  return map_leaves(context, arguments[0], [&](const Value& leaf) {
    return leaf.is<NodePtr>() ? untraced(context, leaf.as<NodePtr>()) : leaf;
  });
}

/// No derivative of a higher order can be taken of the tensor.
Value trace_depth(Context& context, const Arguments& arguments) {
  std::int64_t depth = 0;
  for (NodePtr node = to_tensor(context, arguments[0]); node->level() > formula_level; ++depth) {
    node = below(context, node, node->level());
  }
  return depth;
}

Value pushed_forward(Context& context, const Arguments& arguments) {
  const Traced traced(context, arguments);
  const Dependence of = traced.dependence();
  const std::vector<NodePtr> tangents = traced.changes(arguments[2], of.inputs, arguments[4], "tangent");
  return traced.tree_like(arguments[3], of.outputs, forward_mode(context, of, tangents));
}

Value pulled_back(Context& context, const Arguments& arguments) {
  const Traced traced(context, arguments);
  const Dependence of = traced.dependence();
  const std::vector<NodePtr> cotangents = traced.changes(arguments[3], of.outputs, arguments[4], "cotangent");
  return traced.tree_like(arguments[2], of.inputs, reverse_mode(context, of, cotangents));
}

Value gradient(Context& context, const Arguments& arguments) {
  const Value& loss = arguments[3];
  const auto* tensor = loss.get_if<NodePtr>();
  if (tensor != nullptr ? (*tensor)->rank() != 0 || !is_floating((*tensor)->dtype())
                        : !loss.is_number() || loss.is<Complex>()) {
    const bool has_axes = tensor != nullptr && (*tensor)->rank() != 0;
    fail(ErrorKind::type, "{}: the function must give a real floating-point scalar, not {}{}",
         to_text(arguments[0], "the caller"), describe(loss), has_axes ? "; sum it, or use jacobian" : "");
  }
  const Traced traced(context, arguments);
  const Dependence of = traced.dependence();
  const NodePtr one =
      make_constant(Scalar::of(1.0).cast(of.outputs[0]->dtype()), {}, of.outputs[0]->device());
  return traced.tree_like(arguments[2], of.inputs, reverse_mode(context, of, {&one, 1}));
}

Value jacobian(Context& context, const Arguments& arguments) {
  const Traced traced(context, arguments);
  traced.require_plain_reals();
  std::vector<Value> rows;
  for (const std::vector<NodePtr>& row : jacobians(context, traced.dependence())) {
    rows.push_back(with_leaves(context, arguments[2], std::vector<Value>(row.begin(), row.end())));
  }
  return with_leaves(context, arguments[3], rows);
}

Value batched(Context& context, const Arguments& arguments) {
  const Traced traced(context, arguments);
  std::vector<NodePtr> values;
  for (const Value& rows : leaves_of(context, arguments[4])) {
    values.push_back(to_tensor(context, rows));
  }
  const Dependence of = traced.dependence();
  return traced.tree_like(arguments[3], of.outputs, batch_mode(context, of, {values[0]->shape()[0]}, values));
}

Value detach(Context& context, const Arguments& arguments) {
  return map_leaves(context, arguments[0], [](const Value& leaf) {
    return leaf.is<NodePtr>() ? detached(leaf.as<NodePtr>()) : leaf;
  });
}

Value leaves(Context& context, const Arguments& arguments) {
  return make_tuple(context.budget(), leaves_of(context, arguments[0]));
}

Value rebuilt(Context& context, const Arguments& arguments) {
  return with_leaves(context, arguments[0], arguments[1].as<TuplePtr>()->items());
}

Value matching(Context& context, const Arguments& arguments) {
  std::optional<std::vector<Value>> found = matching_leaves(context, arguments[0], arguments[1], true);
  return found ? make_tuple(context.budget(), *std::move(found)) : Value();
}

Value is_function(Context& /*context*/, const Arguments& arguments) {
  return arguments[0].is_callable();
}

template <bool (GraphNode::*holds)() const>
Value is_tensor_that(Context& /*context*/, const Arguments& arguments) {
  return arguments[0].is<NodePtr>() && std::invoke(holds, arguments[0].as<NodePtr>());
}

constexpr auto builtins = std::to_array<Builtin>({
    {"detach", "x", "x, a tensor or a tuple or dict of them, as a constant: no derivative passes through it.",
     detach, "grad(x -> x * detach(x))(3.0)  # 3.0"},
    {"_new_level", "", "A level above all that are in use.", new_level},
    {"_variables", "caller, level, tree", "The tree with a Variable for each leaf.", variables},
    {"_placeholder", "level, rows", "A Variable like one of the rows, with no value.", placeholder},
    {"_released", "level, tree", "The tree, no longer traced at that level.", released},
    {"_untraced", "tree", "The tree, no longer traced at any level.", untraced_tree},
    {"_trace_depth", "x", "How many transforms follow the tensor x.", trace_depth},
    {"_pushed_forward", "caller, level, inputs, outputs, tangents", "The outputs' tangents.", pushed_forward},
    {"_pulled_back", "caller, level, inputs, outputs, cotangents", "The inputs' cotangents.", pulled_back},
    {"_gradient", "caller, level, inputs, loss", "The inputs' cotangents for a scalar's of 1.", gradient},
    {"_jacobian", "caller, level, inputs, outputs", "A tree like the inputs for each output.", jacobian},
    {"_batched", "caller, level, placeholders, outputs, rows", "The outputs for all the rows.", batched},
    {"_leaves", "tree", "The leaves of nested tuples and dicts, in order.", leaves},
    {"_rebuilt", "tree, leaves", "The tree with those leaves.", rebuilt},
    {"_matching", "tree, prefix", "What the prefix has for each leaf; None if it does not fit.", matching},
    {"_is_traced", "x", "Whether x is a formula, or a transform follows it.",
     is_tensor_that<&GraphNode::traced>},
    {"_lacks_value", "x", "Whether x depends on a symbol or a placeholder.",
     is_tensor_that<&GraphNode::lacks_value>},
    {"_is_function", "x", "Whether x can be called.", is_function},
});

}  // namespace

std::span<const Builtin> transform_builtins() {
  return builtins;
}

}  // namespace ricci::core
