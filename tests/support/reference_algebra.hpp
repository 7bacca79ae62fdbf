#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "algebra/ialgebra.hpp"
#include "expr/graph.hpp"

namespace ricci::test {

/// Holds an element of any dtype exactly.
using Element = long double;
static_assert(std::numeric_limits<Element>::digits >= 64);

struct ReferenceTensor {
  DType dtype = DType::float64;
  core::Shape shape;
  std::vector<Element> elements;  ///< In C order.

  [[nodiscard]] std::size_t position(const core::Shape& index) const;
  [[nodiscard]] Element at(const core::Shape& index) const { return elements.at(position(index)); }
};

/// Visits the indices of `shape` in C order.
void for_each_index(const core::Shape& shape, const std::function<void(const core::Shape&)>& visit);

/// The tensor whose element at each index is `element(index)`, cast to the dtype.
ReferenceTensor tabulate(const core::TensorType& type,
                         const std::function<Element(const core::Shape&)>& element);

std::int64_t dot(const core::Shape& index, const core::Strides& strides);

/// The primitives as their definitions read, one index at a time. It shares no arithmetic with a back end.
class ReferenceAlgebra final : public core::IAlgebra<ReferenceTensor> {
 public:
  ReferenceTensor constant(const core::Scalar& value, const core::Shape& shape,
                           const std::stop_token& stop) override;
  ReferenceTensor apply(const core::Primitive& primitive, const core::TensorType& result,
                        std::span<const ReferenceTensor> operands, const std::stop_token& stop) override;
};

/// Evaluates a graph node by node, with no plan. `read` gives the elements of the finished ones.
ReferenceTensor evaluate_naively(const core::GraphNode& node,
                                 const std::function<ReferenceTensor(const core::Array&)>& read);

}  // namespace ricci::test
