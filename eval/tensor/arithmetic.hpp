#pragma once

#include <initializer_list>
#include <span>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// The element-wise operation of any operator but `not`, unary `+`, `@`, `in` and `is`.
Op op_of(Operator op);

/// An element-wise operation with NumPy's broadcasting and promotion. Operands are tensors, plain
/// numbers, or tuples and ranges to convert. If all are plain numbers so is the result, computed in int64 or
/// float64.
Value apply(Context& context, Op op, std::span<const Value> operands);

/// `apply` where at least one operand is a tensor.
NodePtr compute(Context& context, Op op, std::initializer_list<Value> operands);

/// An arithmetic, bit or ordering operator, `==`, `!=` or `@`, where at least one operand is a tensor.
Value tensor_operator(Context& context, Operator op, const Value& left, const Value& right);

/// Unary `-`, `+` or `~`.
Value tensor_operator(Context& context, Operator op, const NodePtr& operand);

/// `old op operand`, which above rank 0 must keep the dtype and shape of `old`.
NodePtr updated_value(Context& context, Operator op, const NodePtr& old, const Value& operand);

/// `target op= operand`.
void update_tensor(Context& context, Operator op, NodePtr& target, const Value& operand);

/// NumPy's `in`: whether any element equals `wanted`.
bool tensor_contains(Context& context, const NodePtr& tensor, const Value& wanted);

}  // namespace ricci::core
