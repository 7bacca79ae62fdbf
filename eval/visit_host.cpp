// The visitor's part in calling the host's functions, and in passing derivatives through them.
#include <numeric>

#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/host_function.hpp"
#include "eval/notation/trace.hpp"
#include "eval/rendezvous.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/product.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tracer.hpp"
#include "eval/trees.hpp"
#include "eval/visitor_steps.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// That of the innermost transform that wants a derivative of the value; else plain_level.
Level level_of(const Value& value) {
  const auto* tensor = value.get_if<NodePtr>();
  return tensor != nullptr && carries_derivative(**tensor) ? (*tensor)->level() : plain_level;
}

bool lacks_value(const Value& value) {
  return value.is<NodePtr>() && value.as<NodePtr>()->lacks_value();
}

/// The highest level among the arguments. Fails if the function cannot take them.
Level check_arguments(Context& context, const HostFunction& function, std::span<const Value> arguments) {
  if (function.arity && arguments.size() != *function.arity) {
    fail(ErrorKind::type, "{} takes {} arguments, not {}", function.name, *function.arity, arguments.size());
  }
  Level level = plain_level;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    for (const Value& leaf : leaves_of(context, arguments[index])) {
      if (level_of(leaf) == plain_level || lacks_value(leaf)) {
        continue;
      }
      if (index >= function.derivatives.size() || !arguments[index].is<NodePtr>()) {
        fail(ErrorKind::type,
             "the host has given no derivative of {} by its argument {}; detach it, or do without",
             function.name, index + 1);
      }
      level = std::max(level, level_of(leaf));
    }
  }
  return level;
}

std::vector<Value> seen_below(Context& context, std::span<const Value> arguments, Level level) {
  std::vector<Value> lowered;
  for (const Value& argument : arguments) {
    std::vector<Value> leaves = leaves_of(context, argument);
    for (Value& leaf : leaves) {
      // A formula is a value like any other, to a function that is not being differentiated.
      if (leaf.is<NodePtr>() && (level > formula_level || !leaf.as<NodePtr>()->holds_symbols())) {
        leaf = below(context, leaf.as<NodePtr>(), level);
      }
    }
    lowered.push_back(with_leaves(context, argument, leaves));
  }
  return lowered;
}

/// The linear map that `slope` stands for, applied to the argument.
NodePtr linear_term(Context& context, const HostFunction& function, const NodePtr& slope,
                    const NodePtr& argument, const Shape& result) {
  if (slope->shape() == result && broadcast_shapes(argument->shape(), result) == result) {
    return compute(context, Op::multiply, {slope, argument});
  }
  const Shape jacobian = joined(result, argument->shape());
  if (slope->shape() != jacobian) {
    fail(ErrorKind::shape, "a derivative of {} has shape {}, where a Jacobian would have {}", function.name,
         to_string(slope->shape()), to_string(jacobian));
  }
  Shape own_axes(argument->rank());
  Shape slope_axes(argument->rank());
  std::iota(own_axes.begin(), own_axes.end(), 0);
  std::iota(slope_axes.begin(), slope_axes.end(), result.size());
  return tensordot(context, slope, argument, slope_axes, own_axes);
}

/// A node with the value of `result` and the derivative of the linear terms. `slopes` has one for each
/// argument of that level.
Value linearised(Context& context, const HostFunction& function, std::span<const Value> arguments,
                 Level level, const Value& result, std::span<const Value> slopes) {
  const NodePtr value = to_tensor(context, result, {}, device_among(arguments));
  if (!is_inexact(value->dtype()) || value->size() == 0) {
    return result;
  }
  NodePtr sum;
  for (const Value& argument : arguments) {
    if (level_of(argument) == level) {
      const NodePtr slope = to_tensor(context, slopes.front(), {}, value->device());
      slopes = slopes.subspan(1);
      const NodePtr term = linear_term(context, function, slope, argument.as<NodePtr>(), value->shape());
      sum = sum ? compute(context, Op::add, {sum, term}) : term;
    }
  }
  NodePtr node = make_node(Reshape{}, value->type(), {make_cast(sum, value->dtype())});
  node->cell().beneath = value;
  return node;
}

}  // namespace

EvaluateVisitor::Task EvaluateVisitor::visit_host_call(Span call, const HostFunction& function,
                                                       std::vector<Value> arguments) {
  const std::size_t base = stack_.size();
  Level level = plain_level;
  std::vector<Value> primals;
  const auto begin = [&] {
    machine_.at(call);
    for (const Value& argument : arguments) {
      if (const auto* varying = machine_.is_tracing() ? machine_.trace().find_within(argument) : nullptr) {
        machine_.trace().refuse(*varying, "a function of the host's cannot take",
                                "call it on the whole tensor");
      }
    }
    level = check_arguments(context_, function, arguments);
    ITracer* tracer = context_.environment().overrides().tracer;
    if (tracer != nullptr && function.on_reals && level == plain_level) {
      stack_.push_back(tracer->call(context_, function, arguments));
      return;
    }
    context_.expect_effect();
    primals = seen_below(context_, arguments, std::max(level, formula_level));
  };
  RICCI_STEP(begin)
  if (stack_.size() > base) {
    co_return;
  }
  if (level == plain_level) {
    co_await invoke_host(function, std::move(primals));
    co_return;
  }
  // Transforms further out differentiate these calls in their turn.
  co_await visit_host_call(call, function, primals);
  for (std::size_t index = 0; index < arguments.size() && !cut_short(); ++index) {
    if (level_of(arguments[index]) == level) {
      co_await visit_host_call(call, *function.derivatives[index], primals);
    }
  }
  if (cut_short()) {
    co_return;
  }
  const auto combine = [&] {
    Value result = linearised(context_, function, arguments, level, stack_[base], stack_from(base + 1));
    result = machine_.adopt(std::move(result));
    stack_.resize(base);
    stack_.push_back(std::move(result));
  };
  RICCI_STEP(combine)
}

EvaluateVisitor::Task EvaluateVisitor::invoke_host(const HostFunction& function,
                                                   std::vector<Value> arguments) {
  HostFunction::Call call;
  const auto prepare = [&] {
    std::vector<const Value*> values;
    std::ranges::transform(arguments, std::back_inserter(values), [](const Value& value) { return &value; });
    settle(context_, values);
    call = function.prepare(context_, arguments);
  };
  RICCI_STEP(prepare)

  // The host may answer after the evaluation has stopped waiting, or has ended.
  struct Answer {
    Rendezvous rendezvous;
    HostFunction::Outcome outcome;
  };
  const auto answer = std::make_shared<Answer>();
  call(context_.stop(), [answer](HostFunction::Outcome outcome) {
    answer->rendezvous.arrive([&] { answer->outcome = std::move(outcome); });
  });
  co_await answer->rendezvous.wait(context_.stop());
  // With no outcome there was a stop, which the step meets first.
  const HostFunction::Outcome outcome = std::move(answer->outcome);
  std::optional<Value> result;  // A rerun of the step must not call the host again.
  const auto take = [&] {
    if (!result) {
      result = outcome(context_);
    }
    stack_.push_back(machine_.adopt(*result));
  };
  RICCI_STEP(take)
  if (yield_is_due()) {
    co_await yield();
  }
}

}  // namespace ricci::core
