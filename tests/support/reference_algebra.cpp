#include "tests/support/reference_algebra.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

#include "tests/support/reference_operations.hpp"

namespace ricci::test {
namespace {

using namespace core;
using Tensors = std::span<const ReferenceTensor>;

Element mapped(Op op, DType result, Tensors operands, const Shape& index) {
  if (op == Op::cast && is_integer(operands[0].dtype)) {
    return reference_wrap(operands[0].at(index), result);
  }
  std::array<Element, max_arity> elements{};
  for (std::size_t operand = 0; operand < operands.size(); ++operand) {
    elements.at(operand) = operands[operand].at(index);
  }
  return reference_map(op, operands.back().dtype, elements[0], elements[1], elements[2]);
}

Element viewed(const View& view, const ReferenceTensor& source, const Shape& index) {
  Shape from = view.starts;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    if (view.axes[axis].source != View::no_axis) {
      from[view.axes[axis].source] += index[axis] * view.axes[axis].step;
    }
  }
  return source.at(from);
}

Element reduced(const Reduce& reduce, const ReferenceTensor& source, const Shape& index) {
  std::optional<Element> total;
  for_each_index(drop_axes(source.shape, ~reduce.axes), [&](const Shape& along) {
    Shape from;
    auto next_kept = index.begin();
    auto next_reduced = along.begin();
    for (std::size_t axis = 0; axis < source.shape.size(); ++axis) {
      from.push_back(reduce.axes[axis] ? *next_reduced++ : *next_kept++);
    }
    const Element element = source.at(from);
    if (!total) {
      total = element;
    } else if (is_inexact(source.dtype) && reduce.op == Op::add) {
      *total += element;
    } else {
      total = reference_map(reduce.op, source.dtype, *total, element, 0);
    }
  });
  return total.value();
}

Element multiplied(const ReferenceTensor& left, const ReferenceTensor& right, const Shape& index) {
  Shape in_left = index;
  Shape in_right = index;
  Element total = 0;
  for (std::int64_t inner = 0; inner < left.shape.back(); ++inner) {
    in_left[index.size() - 1] = inner;
    in_right[index.size() - 2] = inner;
    total += left.at(in_left) * right.at(in_right);
  }
  return total;
}

Element contracted(const Contract& contract, Tensors operands, const Shape& index) {
  Labels labels = contract.result;
  Shape summed;
  for (std::size_t operand = 0; operand < operands.size(); ++operand) {
    for (std::size_t axis = 0; axis < operands[operand].shape.size(); ++axis) {
      if (std::ranges::count(labels, contract.operands[operand][axis]) == 0) {
        labels.push_back(contract.operands[operand][axis]);
        summed.push_back(operands[operand].shape[axis]);
      }
    }
  }
  const DType dtype = operands[0].dtype;
  Element total = 0;
  for_each_index(summed, [&](const Shape& along) {
    Shape values = index;
    values.insert(values.end(), along.begin(), along.end());
    Element term = 1;
    for (std::size_t operand = 0; operand < operands.size(); ++operand) {
      Shape place;
      for (const std::uint16_t label : contract.operands[operand]) {
        place.push_back(values[std::ranges::find(labels, label) - labels.begin()]);
      }
      const Element factor = operands[operand].at(place);
      term = is_inexact(dtype) ? term * factor : reference_map(Op::multiply, dtype, term, factor, 0);
    }
    total = is_inexact(dtype) ? total + term : reference_map(Op::add, dtype, total, term, 0);
  });
  return total;
}

Element gathered(const ReferenceTensor& source, Tensors indices, const Shape& index) {
  const auto rest = index.begin() + static_cast<std::ptrdiff_t>(indices[0].shape.size());
  Shape from;
  for (const ReferenceTensor& picks : indices) {
    const auto pick = static_cast<std::int64_t>(picks.at({index.begin(), rest}));
    from.push_back(pick < 0 ? pick + source.shape[from.size()] : pick);
  }
  from.insert(from.end(), rest, index.end());
  return source.at(from);
}

Element concatenated(Tensors parts, std::size_t axis, Shape index) {
  std::size_t part = 0;
  while (index[axis] >= parts[part].shape[axis]) {
    index[axis] -= parts[part++].shape[axis];
  }
  return parts[part].at(index);
}

}  // namespace

std::size_t ReferenceTensor::position(const Shape& index) const {
  std::int64_t flat = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (index[axis] < 0 || index[axis] >= shape[axis]) {
      throw std::out_of_range(to_string(index) + " is outside " + to_string(shape));
    }
    flat = flat * shape[axis] + index[axis];
  }
  return flat;
}

void for_each_index(const Shape& shape, const std::function<void(const Shape&)>& visit) {
  Shape index(shape.size());
  for (std::int64_t left = element_count(shape); left > 0; --left) {
    visit(index);
    for (std::size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) {
      index[axis] = 0;
    }
  }
}

ReferenceTensor tabulate(const TensorType& type, const std::function<Element(const Shape&)>& element) {
  ReferenceTensor tensor{type.dtype, type.shape, {}};
  for_each_index(type.shape, [&](const Shape& index) {
    tensor.elements.push_back(reference_cast(element(index), type.dtype));
  });
  return tensor;
}

std::int64_t dot(const Shape& index, const Strides& strides) {
  std::int64_t total = 0;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    total += index[axis] * strides[axis];
  }
  return total;
}

ReferenceTensor ReferenceAlgebra::constant(const Scalar& value, const Shape& shape,
                                           const std::stop_token& /*stop*/) {
  return tabulate({value.dtype(), shape}, [&](const Shape&) { return to_element(value); });
}

ReferenceTensor ReferenceAlgebra::apply(const Primitive& primitive, const TensorType& result,
                                        Tensors operands, const std::stop_token& /*stop*/) {
  std::size_t position = 0;
  return tabulate(result, [&](const Shape& index) {
    return std::visit(
        Overloaded{
            [](const auto&) -> Element { throw std::logic_error("the primitive is not applied"); },
            [&](const Count& count) { return static_cast<Element>(count.start + dot(index, count.steps)); },
            [&](const Map& map) { return mapped(map.op, result.dtype, operands, index); },
            [&](const View& view) { return viewed(view, operands[0], index); },
            [&](const Reshape&) { return operands[0].elements.at(position++); },
            [&](const Reduce& reduce) { return reduced(reduce, operands[0], index); },
            [&](const MatMul&) { return multiplied(operands[0], operands[1], index); },
            [&](const Contract& contract) { return contracted(contract, operands, index); },
            [&](const Gather&) { return gathered(operands[0], operands.subspan(1), index); },
            [&](const Concatenate& join) { return concatenated(operands, join.axis, index); },
        },
        primitive);
  });
}

ReferenceTensor evaluate_naively(const GraphNode& node,
                                 const std::function<ReferenceTensor(const Array&)>& read) {
  ReferenceAlgebra algebra;
  if (const Scalar* value = node.constant()) {
    return algebra.constant(*value, node.shape(), {});
  }
  if (node.finished()) {
    return read(node.value());
  }
  std::vector<ReferenceTensor> operands;
  for (const NodePtr& operand : node.operands()) {
    operands.push_back(evaluate_naively(*operand, read));
  }
  return algebra.apply(node.primitive(), node.type(), operands, {});
}

}  // namespace ricci::test
