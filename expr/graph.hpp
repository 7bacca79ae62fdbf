#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <optional>

#include "algebra/array.hpp"
#include "algebra/budget.hpp"
#include "algebra/device.hpp"
#include "algebra/primitive.hpp"
#include "expr/node_expr.hpp"

namespace ricci::core {

class GraphNode;
using NodePtr = std::shared_ptr<GraphNode>;
using Operands = boost::container::small_vector<NodePtr, max_arity>;

/// A tensor, as a primitive applied to other tensors. What it denotes never changes; its cell records how
/// far it has been computed.
class GraphNode : public NodeExpr {
 public:
  struct Cell {
    std::optional<Array> value;
    SourcePtr source;             ///< The text that `span` is in, once the visitor has named it.
    std::uint32_t pending = 0;    ///< An upper bound on the unfinished operations from here down.
    std::int64_t recomputed = 0;  ///< Elements computed so far inside other nodes' kernels.
    Charge charge;                ///< The node's own bytes, once a loop has kept it in a tuple or dict.
  };

  GraphNode(Primitive primitive, TensorType type, Device device, Operands operands = {});
  GraphNode(Array value, Device device);
  GraphNode(const GraphNode&) = delete;
  GraphNode& operator=(const GraphNode&) = delete;
  ~GraphNode();

  [[nodiscard]] const Primitive& primitive() const { return primitive_; }
  [[nodiscard]] const TensorType& type() const { return type_; }
  [[nodiscard]] DType dtype() const { return type_.dtype; }
  [[nodiscard]] const Shape& shape() const { return type_.shape; }
  [[nodiscard]] std::size_t rank() const { return type_.shape.size(); }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(size_) * info(dtype()).size; }
  [[nodiscard]] Device device() const { return device_; }

  /// Empty once the node is finished.
  [[nodiscard]] const Operands& operands() const { return operands_; }

  /// The value of every element, if the node is a Fill.
  [[nodiscard]] const Scalar* constant() const {
    const auto* fill = std::get_if<Fill>(&primitive_);
    return fill != nullptr ? &fill->value : nullptr;
  }

  [[nodiscard]] bool finished() const { return cell_.value.has_value(); }
  [[nodiscard]] const Array& value() const { return cell_.value.value(); }
  [[nodiscard]] Cell& cell() { return cell_; }
  [[nodiscard]] const Cell& cell() const { return cell_; }

  /// Records the node's value and lets its operands go.
  void finish(Array value);

 private:
  Primitive primitive_;
  TensorType type_;
  std::int64_t size_;
  Device device_;
  Operands operands_;
  Cell cell_;
};

}  // namespace ricci::core
