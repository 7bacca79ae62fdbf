#pragma once

#include <memory>
#include <string>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// The sum and product of a contraction, on tensors of one dtype. All that it builds is ordinary deferred
/// work, so it is fused, differentiated, batched and run on any device like the rest.
class Semiring {
 public:
  struct Description {
    std::string name;
    DType dtype;
    Value zero;  ///< A plain number, as is `one`.
    Value one;
  };

  Semiring(const Semiring&) = delete;
  Semiring& operator=(const Semiring&) = delete;
  virtual ~Semiring() = default;

  /// For errors: "matmul over minplus".
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Of its results. Its operands are in the `widened` one.
  [[nodiscard]] DType dtype() const { return dtype_; }

  // Each fails if the dtype cannot hold it.
  [[nodiscard]] NodePtr zeros(const Shape& shape, Device device) const;
  [[nodiscard]] NodePtr ones(const Shape& shape, Device device) const;

  /// Element by element, of tensors of one shape.
  [[nodiscard]] virtual NodePtr add(const NodePtr& left, const NodePtr& right) const = 0;

  /// The sums over `axes`, none of them empty, of the products of two tensors of one shape; or without
  /// `right`, of the elements of `left`. The products are never stored all at once.
  [[nodiscard]] virtual NodePtr total(const NodePtr& left, const NodePtr& right,
                                      const AxisSet& axes) const = 0;

 protected:
  Semiring(Context& context, Description description);

  [[nodiscard]] Context& context() const { return context_; }

  /// The tensor with extent 1 on those of `axes` along which it is only broadcast.
  static NodePtr without_repeats(const NodePtr& tensor, const AxisSet& axes);

 private:
  [[nodiscard]] NodePtr filled(const Value& number, std::string_view role, const Shape& shape,
                               Device device) const;

  Context& context_;
  std::string name_;
  DType dtype_;
  Value zero_;
  Value one_;
};

/// The built-in ones, but for the ordinary sum and product.
enum class Standard : std::uint8_t { minplus, maxplus, maxtimes, maxmin, boolean, logsum };

/// For operands whose common dtype is `given`. Fails if it has no meaning for them.
std::unique_ptr<Semiring> standard_semiring(Context& context, Standard which, std::string name, DType given);

/// A program's own functions, called once on two placeholders of rank 0.
struct TracedSemiring {
  Level level = plain_level;
  std::array<NodePtr, 2> placeholders;
  NodePtr sum;
  NodePtr product;
  Value zero;
  Value one;
};

/// `dtype` is that of the results; the placeholders have the `widened` one.
std::unique_ptr<Semiring> own_semiring(Context& context, TracedSemiring traced, std::string name,
                                       DType dtype);

}  // namespace ricci::core
