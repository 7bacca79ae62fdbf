#include "eval/tensor/arithmetic.hpp"

#include <algorithm>
#include <limits>

#include "algebra/array_algebra.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/number.hpp"
#include "eval/number/integer.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/ownership.hpp"
#include "eval/tensor/product.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// Bool, integer, real or complex: the order in which NEP 50 lets a plain number change a tensor's dtype.
DTypeKind category(DType dtype) {
  return is_integer(dtype) ? DTypeKind::signed_integer : info(dtype).kind;
}

/// A scalar symbol, or a plain number that a transform follows, goes to any device as the number would.
bool stands_for_number(const GraphNode& tensor) {
  return tensor.traced() && tensor.rank() == 0;
}

std::optional<Device> leading_device(std::span<const Value> values) {
  const auto leader = std::ranges::find_if(values, [](const Value& value) {
    return value.is<NodePtr>() && !stands_for_number(*value.as<NodePtr>());
  });
  return leader != values.end() ? leader->as<NodePtr>()->device() : device_among(values);
}

/// One operation's operands on their way to a common device, shape and dtype.
class Application {
 public:
  Application(Context& context, Op op, std::span<const Value> values)
      : context_(context), op_(op), values_(values), device_(leading_device(values)) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (!values[index].is_number()) {
        add_tensor(index, to_tensor(context, values[index], std::nullopt, device_));
      }
    }
    dtype_ = compute_dtype(op, common_dtype());
    for (std::size_t index = 0; index < values.size(); ++index) {
      const DType dtype = is_condition(index) ? DType::bool_ : dtype_;
      if (!tensors_[index]) {
        known_[index] = to_scalar(operand_number(index), dtype);
      } else if (const std::optional<Scalar> element = known_element(*tensors_[index])) {
        known_[index] = element->cast(dtype);
      } else {
        tensors_[index] = make_cast(tensors_[index], dtype);
      }
    }
  }

  Value result() {
    const bool is_empty = element_count(shape_) == 0;
    if (is_integer(dtype_) && !is_empty) {
      check_integer_domain();
    }
    if (info(op_).rule == TypeRule::rounding && !is_inexact(dtype_)) {
      return has_tensor_ ? Value(operand(0)) : values_[0];
    }
    if (is_complex(dtype_) && !computes_in(op_, dtype_)) {
      return complex_operation(context_, op_, std::array{operand(0), operand(values_.size() - 1)});
    }
    if (op_ == Op::power && known_[1]) {
      if (std::optional<Value> simpler = simple_power(known_[1]->as<double>())) {
        return *std::move(simpler);
      }
    }
    return map(op_, {0, 1, 2});
  }

 private:
  [[nodiscard]] bool is_condition(std::size_t index) const {
    return index == 0 && info(op_).rule == TypeRule::selection;
  }

  /// Whether the operand is a plain integer compared with a tensor whose elements cannot reach it.
  [[nodiscard]] bool is_beyond_elements(std::size_t index) const {
    if (info(op_).rule != TypeRule::comparison || !values_[index].is_integer() || !tensors_[1 - index]) {
      return false;
    }
    const DType dtype = to_tensor(context_, values_[1 - index])->dtype();
    return !is_inexact(dtype) && !holds_integer(dtype == DType::bool_ ? DType::int64 : dtype, values_[index]);
  }

  [[nodiscard]] Value operand_number(std::size_t index) const {
    return is_beyond_elements(index) ? integer_sign(values_[index]) * std::numeric_limits<double>::infinity()
                                     : values_[index];
  }

  void add_tensor(std::size_t index, NodePtr tensor) {
    device_ = device_.value_or(tensor->device());
    if (tensor->device() != *device_ && stands_for_number(*tensor)) {
      tensor = to_device(context_, tensor, *device_);
    }
    require_same_device(*device_, tensor->device());
    std::optional<Shape> shape = broadcast_shapes(shape_, tensor->shape());
    if (!shape) {
      fail(ErrorKind::shape, "{}: shapes {} and {} do not broadcast together", info(op_).name,
           to_string(shape_), to_string(tensor->shape()));
    }
    shape_ = std::move(*shape);
    tensors_[index] = std::move(tensor);
    has_tensor_ = true;
  }

  /// NEP 50: a plain number changes the dtype only if it is of a higher kind than the tensors'.
  [[nodiscard]] DType common_dtype() const {
    DType given = DType::bool_;
    DType strong = DType::bool_;
    DType weak = has_tensor_ || info(op_).rule == TypeRule::selection ? DType::bool_ : DType::int64;
    for (std::size_t index = is_condition(0) ? 1 : 0; index < values_.size(); ++index) {
      if (!tensors_[index]) {
        const Value number = operand_number(index);
        weak = promote(weak, number.is<BigIntegerPtr>() ? DType::int64 : dtype_of_number(number));
        continue;
      }
      // Each operand of a floating function becomes a float on its own: int8 and uint8 meet in float16.
      const DType own = tensors_[index]->dtype();
      strong = promote(strong, info(op_).rule == TypeRule::floating ? compute_dtype(op_, own) : own);
      given = promote(given, own);
    }
    if (category(weak) <= category(given)) {
      return strong;
    }
    return is_floating(given) ? promote(strong, DType::complex64) : weak;
  }

  /// Errors that depend on the data belong to this statement, so they cannot be deferred with the work.
  void check_integer_domain() {
    const auto any_right_operand = [&](Op comparison) {
      if (known_[1]) {
        const auto value = known_[1]->as<double>();
        return comparison == Op::equal ? value == 0 : value < 0;
      }
      return can_check(context_, *tensors_[1]) &&
             any_true(context_, compute(context_, comparison, {tensors_[1], std::int64_t{0}}));
    };
    if ((op_ == Op::floor_divide || op_ == Op::mod || op_ == Op::fmod) && any_right_operand(Op::equal)) {
      fail(ErrorKind::value, "integer division or remainder by zero");
    }
    if (op_ == Op::power && info(dtype_).kind == DTypeKind::signed_integer && any_right_operand(Op::less)) {
      fail(ErrorKind::value, "an integer tensor cannot be raised to a negative power: make one side a float");
    }
  }

  /// The powers that NumPy too defines by cheaper, correctly rounded operations.
  std::optional<Value> simple_power(double exponent) {
    if (exponent == 2) {
      return map(Op::multiply, {0, 0});
    }
    // A root differs from the power at -inf and -0.0, and NumPy takes it only for a single exponent.
    if (exponent == 0.5 && (!tensors_[1] || tensors_[1]->size() == 1)) {
      return map(Op::sqrt, {0});
    }
    const bool is_formula = tensors_[0] && tensors_[0]->holds_symbols();  // Which would print as `1 * x`.
    if (exponent == -1 || (exponent == 1 && !is_formula)) {
      known_[1] = Scalar::of(1.0).cast(dtype_);
      return map(exponent == 1 ? Op::multiply : Op::divide, {1, 0});
    }
    return std::nullopt;
  }

  [[nodiscard]] NodePtr operand(std::size_t index) const {
    return known_[index] ? make_constant(*known_[index], shape_, *device_)
                         : make_broadcast(tensors_[index], shape_);
  }

  [[nodiscard]] Value map(Op op, std::array<std::size_t, max_arity> order) const {
    const std::span indices(order.data(), info(op).arity);
    if (std::ranges::all_of(indices, [&](std::size_t index) { return known_[index].has_value(); })) {
      std::array<Scalar, max_arity> scalars;
      std::ranges::transform(indices, scalars.begin(), [&](std::size_t index) {
        return known_[index]->cast(widened(known_[index]->dtype()));
      });
      HostAlgebra& host = context_.environment().host().host_algebra();
      const Scalar folded = host.fold(op, {scalars.data(), indices.size()}).cast(result_dtype(op, dtype_));
      return has_tensor_ ? Value(make_constant(folded, shape_, *device_)) : to_number(folded);
    }
    Operands operands;
    for (const std::size_t index : indices) {
      operands.push_back(operand(index));
    }
    return make_map(op, std::move(operands));
  }

  Context& context_;
  Op op_;
  std::span<const Value> values_;
  std::optional<Device> device_;
  bool has_tensor_ = false;
  Shape shape_;
  DType dtype_ = DType::bool_;
  std::array<NodePtr, max_arity> tensors_;
  std::array<std::optional<Scalar>, max_arity> known_;
};

/// Runs a pending `target op operand` over the target's own elements. It is one cheap pass, since it cannot
/// be stopped; anything more is left deferred, where it fuses.
bool update_in_place(Context& context, NodePtr& target, const NodePtr& result) {
  constexpr std::size_t worthwhile_bytes = std::size_t{1} << 20;
  const auto* map = std::get_if<Map>(&result->primitive());
  const Operands& operands = result->operands();
  if (target->bytes() < worthwhile_bytes || map == nullptr || operands.size() != 2 || operands[0] != target ||
      info(map->op).cost > info(Op::divide).cost || result->dtype() != target->dtype() ||
      target.use_count() != 2 || !owns_storage(*target)) {
    return false;
  }
  const GraphNode& other = *operands[1];
  if (!other.finished() && other.constant() == nullptr) {
    return false;
  }
  expect_pass(context, static_cast<double>(target->size()));
  KernelBody body = *KernelBody::of(*map, target->dtype(), {target->dtype(), target->dtype()});
  Kernel kernel{.extents = target->shape()};
  std::vector<Array> inputs{target->value()};
  if (other.constant() != nullptr) {
    body.instructions[1] = {Instruction::Kind::scalar, target->dtype()};
    kernel.scalars.push_back(*other.constant());
  } else {
    inputs.push_back(other.value());
  }
  kernel.body = std::make_shared<KernelBody>(std::move(body));
  NodePtr updated = make_data(inputs[0], target->device());
  context.environment().algebra(target->device()).run_into(kernel, inputs, inputs[0], {});
  target = std::move(updated);
  return true;
}

/// No dtype holds both uint64 and a signed one, yet they compare exactly. Null for any other operands.
NodePtr compare_across_signs(Context& context, Op op, std::span<const Value> operands) {
  for (const std::size_t side : {0, 1}) {
    const auto* with_sign = operands[side].get_if<NodePtr>();
    const auto* without = operands[1 - side].get_if<NodePtr>();
    if (with_sign == nullptr || without == nullptr || (*without)->dtype() != DType::uint64 ||
        info((*with_sign)->dtype()).kind != DTypeKind::signed_integer) {
      continue;
    }
    std::array<Value, 2> as_unsigned{*without, *without};
    as_unsigned[side] = make_cast(*with_sign, DType::uint64);
    std::array<Value, 2> when_negative{0.0, 0.0};
    when_negative[side] = -1.0;
    const NodePtr negative = compute(context, Op::less, {*with_sign, std::int64_t{0}});
    return compute(context, Op::where,
                   {negative, apply(context, op, when_negative), apply(context, op, as_unsigned)});
  }
  return nullptr;
}

}  // namespace

Op op_of(Operator op) {
  static constexpr std::array<std::pair<Operator, Op>, 19> ops{{
      {Operator::add, Op::add},
      {Operator::subtract, Op::subtract},
      {Operator::multiply, Op::multiply},
      {Operator::divide, Op::divide},
      {Operator::power, Op::power},
      {Operator::floor_divide, Op::floor_divide},
      {Operator::modulo, Op::mod},
      {Operator::negate, Op::negative},
      {Operator::invert, Op::invert},
      {Operator::shift_left, Op::left_shift},
      {Operator::shift_right, Op::right_shift},
      {Operator::bit_and, Op::bitwise_and},
      {Operator::bit_or, Op::bitwise_or},
      {Operator::less, Op::less},
      {Operator::less_equal, Op::less_equal},
      {Operator::greater, Op::greater},
      {Operator::greater_equal, Op::greater_equal},
      {Operator::equal, Op::equal},
      {Operator::not_equal, Op::not_equal},
  }};
  static constexpr auto by_operator = [] {
    std::array<Op, static_cast<std::size_t>(Operator::not_equal) + 1> table{};
    for (const auto& pair : ops) {
      table[static_cast<std::size_t>(pair.first)] = pair.second;
    }
    return table;
  }();
  return by_operator.at(static_cast<std::size_t>(op));
}

Value apply(Context& context, Op op, std::span<const Value> operands) {
  if (std::ranges::all_of(operands, &Value::is_number)) {
    if (std::optional<Value> exact = exact_function(context, op, operands)) {
      return *std::move(exact);
    }
  }
  if (info(op).rule == TypeRule::comparison) {
    if (NodePtr compared = compare_across_signs(context, op, operands)) {
      return compared;
    }
  }
  return Application(context, op, operands).result();
}

NodePtr compute(Context& context, Op op, std::initializer_list<Value> operands) {
  return apply(context, op, operands).as<NodePtr>();
}

Value tensor_operator(Context& context, Operator op, const Value& left, const Value& right) {
  const std::array operands{left, right};
  if (op == Operator::matmul) {
    const std::optional<Device> device = device_among(operands);
    return matmul(context, to_tensor(context, left, {}, device), to_tensor(context, right, {}, device));
  }
  if (std::optional<Value> extent = extent_operator(context, op, left, right)) {
    return *std::move(extent);
  }
  return apply(context, op_of(op), operands);
}

Value tensor_operator(Context& context, Operator op, const NodePtr& operand) {
  return op == Operator::identity ? operand : compute(context, op_of(op), {operand});
}

NodePtr updated_value(Context& context, Operator op, const NodePtr& old, const Value& operand) {
  NodePtr result = to_tensor(context, tensor_operator(context, op, old, operand));
  if (old->rank() == 0) {
    return result;
  }
  if (result->shape() != old->shape()) {
    fail(ErrorKind::shape, "{}= would change the shape from {} to {}: write x = x {} y", spelling(op),
         to_string(old->shape()), to_string(result->shape()), spelling(op));
  }
  if (!casts_within_kind(result->dtype(), old->dtype())) {
    fail(ErrorKind::type, "{}= cannot store {} in a tensor of {}: write x = x {} y", spelling(op),
         info(result->dtype()).name, info(old->dtype()).name, spelling(op));
  }
  return make_cast(result, old->dtype());
}

void update_tensor(Context& context, Operator op, NodePtr& target, const Value& operand) {
  NodePtr result = rounded_unless_short(context, updated_value(context, op, target, operand));
  if (!update_in_place(context, target, result)) {
    bound_pending(context, result);
    context.readers().note(result);
    target = std::move(result);
  }
}

bool tensor_contains(Context& context, const NodePtr& tensor, const Value& wanted) {
  return any_true(context, compute(context, Op::equal, {tensor, wanted}));
}

}  // namespace ricci::core
