#include "eval/semiring/semiring.hpp"

#include "eval/convert.hpp"
#include "eval/plan/factor.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

bool holds(DType dtype, const Value& number) {
  if (is_inexact(dtype)) {
    return is_complex(dtype) || !number.is<Complex>();
  }
  if (number.is<Complex>()) {
    return false;
  }
  if (number.is_integer() && dtype != DType::bool_) {
    return holds_integer(dtype, number);
  }
  const double real = number_as_double(number);
  return Scalar::of(real).cast(dtype).as<double>() == real;
}

}  // namespace

Semiring::Semiring(Context& context, Description description)
    : context_(context),
      name_(std::move(description.name)),
      dtype_(description.dtype),
      zero_(std::move(description.zero)),
      one_(std::move(description.one)) {}

NodePtr Semiring::zeros(const Shape& shape, Device device) const {
  return filled(zero_, "zero", shape, device);
}

NodePtr Semiring::ones(const Shape& shape, Device device) const {
  return filled(one_, "one", shape, device);
}

NodePtr Semiring::without_repeats(const NodePtr& tensor, const AxisSet& axes) {
  const Layout layout = expected_layout(*tensor);
  Shape shape = tensor->shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool repeats = layout.strides[axis] == 0 || tensor->constant() != nullptr;
    shape[axis] = axes[axis] && repeats ? 1 : shape[axis];
  }
  return make_view(tensor, whole_view(shape.size()), shape);
}

NodePtr Semiring::filled(const Value& number, std::string_view role, const Shape& shape,
                         Device device) const {
  if (!holds(dtype_, number)) {
    fail(ErrorKind::type,
         "{} needs the semiring's {}, {:.40}, which {} cannot hold: cast to a dtype that can", name_, role,
         to_str(context_, number), info(dtype_).name);
  }
  return make_constant(to_scalar(number, dtype_), shape, device);
}

}  // namespace ricci::core
