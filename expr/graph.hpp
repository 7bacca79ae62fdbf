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
///
/// A node is *traced* if a symbol, an exact constant or a transform's Variable lies under it. It is then
/// never finished or folded, so it keeps its operands. Its value, if it has one, is that of the node beneath
/// it.
class GraphNode : public NodeExpr {
 public:
  struct Cell {
    std::optional<Array> value;
    SourcePtr source;             ///< The text that `span` is in, once the visitor has named it.
    std::uint32_t pending = 0;    ///< An upper bound on the unfinished operations from here down.
    std::int64_t recomputed = 0;  ///< Elements computed so far inside other nodes' kernels.
    Charge charge;                ///< The node's own bytes, once a loop has kept it in a tuple or dict.
    NodePtr beneath;              ///< The same tensor, untraced at this node's level, once it is wanted.
    bool read_whole = false;      ///< A derivative may need all its elements, so a Write leaves them alone.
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

  /// The highest of those who trace the node.
  [[nodiscard]] Level level() const { return level_; }
  [[nodiscard]] bool traced() const { return level_ != plain_level; }

  /// Whether a symbol or a symbolic extent lies under the node, other than under a Variable.
  [[nodiscard]] bool holds_symbols() const { return holds_symbols_; }

  /// Whether it depends on a symbol, or on a Variable that has no value.
  [[nodiscard]] bool lacks_value() const { return lacks_value_; }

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

  /// Gives an unfinished Fill another value, of any dtype. Only its sole holder may.
  void refill(const Scalar& value) {
    std::get<Fill>(primitive_).value = value;
    type_.dtype = value.dtype();
  }

  /// Makes a traced node stand for an equal one, on the same leaves.
  void restate_as(NodePtr equal);

 private:
  void inherit_tracing();

  Primitive primitive_;
  TensorType type_;
  std::int64_t size_;
  Level level_ = plain_level;
  Device device_;
  bool holds_symbols_ = false;
  bool lacks_value_ = false;
  Operands operands_;
  Cell cell_;
};

}  // namespace ricci::core
