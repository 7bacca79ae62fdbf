// Operators on small tensors, for which no graph is built.
#include "eval/quick/small_tensors.hpp"

#include <cmath>

#include "eval/environment.hpp"
#include "eval/quick/element_buffer.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core::quick {
namespace {

/// Its elements, if it is small, finished and dense.
const std::byte* dense_elements(const GraphNode& tensor) {
  return tensor.finished() && ElementBuffer::holds(tensor.dtype(), tensor.size()) &&
                 tensor.value().layout.is_dense()
             ? tensor.value().data()
             : nullptr;
}

/// An operand of an element-wise operation.
class Operand {
 public:
  explicit Operand(const Value& value) : value_(value) {
    if (const auto* tensor = value.get_if<NodePtr>()) {
      tensor_ = tensor->get();
      dtype_ = tensor_->dtype();
      const Scalar* constant = tensor_->constant();
      is_uniform_ = constant != nullptr || tensor_->rank() == 0;
      if (is_ordinary(*tensor_) && ElementBuffer::holds(dtype_, tensor_->size())) {
        elements_ = constant != nullptr ? constant->data() : dense_elements(*tensor_);
      }
    } else if (const auto* real = value.get_if<double>()) {
      elements_ = reinterpret_cast<const std::byte*>(real);
    } else if (const auto* integer = value.get_if<std::int64_t>()) {
      dtype_ = DType::int64;
      elements_ = reinterpret_cast<const std::byte*>(integer);
    }
  }

  [[nodiscard]] bool is_at_hand() const { return elements_ != nullptr; }
  [[nodiscard]] bool is_uniform() const { return is_uniform_; }
  [[nodiscard]] DType dtype() const { return dtype_; }

  /// Null for a plain number.
  [[nodiscard]] const GraphNode* tensor() const { return tensor_; }

  /// Whether it meets a tensor of `dtype` without changing that.
  [[nodiscard]] bool goes_with(DType dtype) const {
    if (dtype == dtype_ || tensor_ != nullptr) {
      return dtype == dtype_;
    }
    return is_floating(dtype) ||
           (dtype_ == DType::int64 && is_integer(dtype) && holds_integer(dtype, value_));
  }

  /// Of a uniform one.
  [[nodiscard]] double real() const { return Scalar::read(dtype_, elements_).as<double>(); }

  const std::byte* elements(const HostAlgebra& algebra, DType dtype, std::int64_t count,
                            ElementBuffer& buffer) const {
    const std::byte* elements = elements_;
    if (dtype != dtype_) {
      algebra.cast_loop(dtype_, dtype)(elements, nullptr, nullptr, buffer.data(), is_uniform_ ? 1 : count);
      elements = buffer.data();
    }
    if (!is_uniform_ || count == 1) {
      return elements;
    }
    repeat_element(dtype, elements, buffer.data(), count);
    return buffer.data();
  }

 private:
  const Value& value_;
  const GraphNode* tensor_ = nullptr;
  const std::byte* elements_ = nullptr;
  DType dtype_ = DType::float64;
  bool is_uniform_ = true;
};

/// The dtype to compute in, where the rules of promotion have nothing to decide. `lead` is a tensor.
std::optional<DType> plain_dtype(Op op, const Operand& lead, const Operand& other) {
  const auto is_wide = [](DType dtype) { return dtype == DType::int64 || dtype == DType::float64; };
  if (is_wide(lead.dtype()) && is_wide(other.dtype())) {
    return lead.dtype() == other.dtype() && op != Op::divide ? lead.dtype() : DType::float64;
  }
  return other.goes_with(lead.dtype()) && !is_complex(lead.dtype()) ? std::optional(lead.dtype())
                                                                    : std::nullopt;
}

bool is_single_or_double(DType dtype) {
  return dtype == DType::float32 || dtype == DType::float64;
}

/// Null unless it is small and finished, BLAS can read it, and no extent is 1.
const GraphNode* vector_or_matrix(const Value& value) {
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr) {
    return nullptr;
  }
  const GraphNode& node = **tensor;
  const bool is_at_hand = node.rank() == 1
                              ? dense_elements(node) != nullptr
                              : node.rank() == 2 && node.finished() && node.size() <= few_elements &&
                                    BlasMatrix::of(node.value().layout);
  return is_at_hand && is_ordinary(node) && node.shape().front() > 1 && node.shape().back() > 1 ? &node
                                                                                                : nullptr;
}

/// A vector as a row or a column.
Array as_matrix(const Array& array, std::int64_t rows, std::int64_t columns) {
  return array.layout.rank() == 2 ? array
                                  : array.with_layout({{rows, columns}, {columns, 1}, array.layout.offset});
}

}  // namespace

SmallTensors::SmallTensors(Context& context)
    : context_(context), algebra_(context.environment().host().host_algebra()), spares_(algebra_) {}

bool holds_nan(DType dtype, const void* elements, std::int64_t count) {
  const auto any_among = [count](const auto* first) {
    return std::any_of(first, first + count, [](auto element) { return std::isnan(element); });
  };
  if (dtype == DType::float32) {
    return any_among(static_cast<const float*>(elements));
  }
  return dtype == DType::float64 && any_among(static_cast<const double*>(elements));
}

NodePtr SmallTensors::map(Op op, const Value& first, const Value* second) {
  const Operand left(first);
  const Operand right(second != nullptr ? *second : first);
  const bool right_leads =
      left.tensor() == nullptr || (right.tensor() != nullptr && left.tensor()->rank() == 0);
  const Operand& lead = right_leads ? right : left;
  const Operand& other = right_leads ? left : right;
  if (!left.is_at_hand() || !right.is_at_hand() || lead.tensor() == nullptr) {
    return nullptr;
  }
  const Shape& shape = lead.tensor()->shape();
  const bool broadcasts =
      other.tensor() != nullptr && other.tensor()->rank() != 0 && other.tensor()->shape() != shape;
  const std::optional<DType> dtype = plain_dtype(op, lead, other);
  // An operation on constants gives a constant.
  if (broadcasts || !dtype || (!shape.empty() && left.is_uniform() && right.is_uniform())) {
    return nullptr;
  }
  if (op == Op::power) {
    const bool squares = right.tensor() == nullptr && right.real() == 2 && *dtype == left.dtype();
    return squares ? map(Op::multiply, first, &first) : nullptr;
  }
  const bool divides_integers =
      (op == Op::floor_divide || op == Op::mod || op == Op::fmod) && !is_floating(*dtype);
  const MapLoop loop = algebra_.map_loop(op, *dtype);
  if (loop == nullptr || (divides_integers && (!right.is_uniform() || right.real() == 0))) {
    return nullptr;
  }
  const std::int64_t count = lead.tensor()->size();
  ElementBuffer left_buffer;
  ElementBuffer right_buffer;
  const std::byte* x = left.elements(algebra_, *dtype, count, left_buffer);
  const std::byte* y = second != nullptr ? right.elements(algebra_, *dtype, count, right_buffer) : nullptr;
  return result(result_dtype(op, *dtype), shape, [&](std::byte* out) { loop(x, y, nullptr, out, count); });
}

NodePtr SmallTensors::reduce(Op op, const Value& operand) {
  const GraphNode* tensor = vector_or_matrix(operand);
  const std::byte* elements = tensor != nullptr ? dense_elements(*tensor) : nullptr;
  if (elements == nullptr || !is_single_or_double(tensor->dtype())) {
    return nullptr;
  }
  const FoldLoop loop = algebra_.fold_loop(op, tensor->dtype());
  return result(tensor->dtype(), {}, [&](std::byte* out) { loop(elements, out, 1, tensor->size()); });
}

NodePtr SmallTensors::product(const Value& left, const Value& right) {
  const GraphNode* a = vector_or_matrix(left);
  const GraphNode* b = vector_or_matrix(right);
  if (a == nullptr || b == nullptr || a->dtype() != b->dtype() || !is_single_or_double(a->dtype()) ||
      a->shape().back() != b->shape().front()) {
    return nullptr;
  }
  const DType dtype = a->dtype();
  const std::int64_t inner = a->shape().back();
  const std::int64_t rows = a->rank() == 2 ? a->shape().front() : 1;
  const std::int64_t columns = b->rank() == 2 ? b->shape().back() : 1;
  if (rows * columns == 1) {
    ElementBuffer terms;
    algebra_.map_loop(Op::multiply, dtype)(a->value().data(), b->value().data(), nullptr, terms.data(),
                                           inner);
    return result(dtype, {},
                  [&](std::byte* out) { algebra_.fold_loop(Op::add, dtype)(terms.data(), out, 1, inner); });
  }
  if (rows * columns > few_elements) {
    return nullptr;
  }
  NodePtr node = spares_.tensor(dtype, a->rank() == b->rank() ? Shape{rows, columns} : Shape{rows * columns});
  algebra_.matmul(as_matrix(a->value(), rows, inner), as_matrix(b->value(), inner, columns),
                  as_matrix(node->value(), rows, columns), context_.stop());
  return node;
}

}  // namespace ricci::core::quick
