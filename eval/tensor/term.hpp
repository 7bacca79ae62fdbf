#pragma once

#include "eval/tensor/arithmetic.hpp"
#include "expr/build.hpp"

namespace ricci::core {

/// A tensor with C++'s operators, so that a formula built of primitives reads as one.
class Term {
 public:
  Term(Context& context, NodePtr node) : context_(&context), node_(std::move(node)) {}

  [[nodiscard]] const NodePtr& node() const { return node_; }
  operator Value() const { return node_; }

  /// `op(*this, more...)`.
  template <class... More>
  [[nodiscard]] Term map(Op op, const More&... more) const {
    return {*context_, compute(*context_, op, {node_, Value(more)...})};
  }

  /// `op(left, *this)`.
  [[nodiscard]] Term map_from(double left, Op op) const {
    return {*context_, compute(*context_, op, {left, node_})};
  }

  /// One value in this tensor's shape and dtype.
  [[nodiscard]] Term filled(double value) const {
    return {*context_,
            make_constant(Scalar::of(value).cast(node_->dtype()), node_->shape(), node_->device())};
  }

  Term operator-() const { return map(Op::negative); }
  Term operator+(const Value& other) const { return map(Op::add, other); }
  Term operator-(const Value& other) const { return map(Op::subtract, other); }
  Term operator*(const Value& other) const { return map(Op::multiply, other); }
  Term operator/(const Value& other) const { return map(Op::divide, other); }
  Term operator<(const Value& other) const { return map(Op::less, other); }
  Term operator>(const Value& other) const { return map(Op::greater, other); }
  Term operator&(const Value& other) const { return map(Op::bitwise_and, other); }
  Term operator|(const Value& other) const { return map(Op::bitwise_or, other); }
  [[nodiscard]] Term equals(const Value& other) const { return map(Op::equal, other); }

  friend Term operator-(double left, const Term& right) { return right.map_from(left, Op::subtract); }
  friend Term operator/(double left, const Term& right) { return right.map_from(left, Op::divide); }

 private:
  Context* context_;
  NodePtr node_;
};

inline Term where(const Term& condition, const Value& yes, const Value& no) {
  return condition.map(Op::where, yes, no);
}

}  // namespace ricci::core
