// Deferred work on small tensors, done node by node without a plan.
#include <algorithm>
#include <bit>

#include "eval/quick/element_buffer.hpp"
#include "eval/quick/small_tensors.hpp"

namespace ricci::core::quick {
namespace {

// Bounds the buffers on the stack, and the repeated work on shared nodes.
constexpr std::uint32_t most_operations = 12;

/// The axis of a reduction along just one, or the rank for one of all the elements.
std::optional<std::size_t> sole_axis(const Reduce& reduce, std::size_t rank) {
  if (reduce.axes.count() == rank) {
    return rank;
  }
  return reduce.axes.count() == 1 ? std::optional<std::size_t>(std::countr_zero(reduce.axes.to_ulong()))
                                  : std::nullopt;
}

bool is_small_work(const GraphNode& node) {
  if (!is_ordinary(node) || !ElementBuffer::holds(node.dtype(), node.size())) {
    return false;
  }
  if (node.finished()) {
    return is_in_order(node.value().layout);
  }
  const Primitive& primitive = node.primitive();
  if (const auto* reduce = std::get_if<Reduce>(&primitive)) {
    if (!sole_axis(*reduce, node.operands()[0]->rank())) {
      return false;
    }
  } else if (const auto* view = std::get_if<View>(&primitive)) {
    if (!is_in_order(Layout::dense(node.operands()[0]->shape()).viewed(*view, node.shape()))) {
      return false;
    }
  } else if (!is_one_of<Map, Fill, Count, Reshape>(primitive)) {
    return false;
  }
  return std::ranges::all_of(node.operands(), [](const NodePtr& operand) { return is_small_work(*operand); });
}

void gather(DType dtype, const std::byte* first, const Layout& layout, std::byte* out) {
  copy_elements(dtype, layout.shape, first, layout.strides, out, Layout::dense(layout.shape).strides);
}

class SmallWork {
 public:
  explicit SmallWork(const HostAlgebra& algebra) : algebra_(algebra) {}

  void compute(const GraphNode& node, std::byte* out) {
    const Primitive& primitive = node.primitive();
    if (const Scalar* value = node.constant()) {
      repeat_element(node.dtype(), value->data(), out, node.size());
    } else if (node.finished()) {
      gather(node.dtype(), node.value().data(), node.value().layout, out);
    } else if (const auto* map = std::get_if<Map>(&primitive)) {
      compute_map(map->op, node, out);
    } else if (const auto* reduce = std::get_if<Reduce>(&primitive)) {
      compute_reduction(*reduce, node, out);
    } else if (const auto* view = std::get_if<View>(&primitive)) {
      const GraphNode& source = *node.operands()[0];
      const Layout layout = Layout::dense(source.shape()).viewed(*view, node.shape());
      ElementBuffer buffer;
      gather(node.dtype(), elements(source, buffer) + layout.offset * info(node.dtype()).size, layout, out);
    } else if (const auto* count = std::get_if<Count>(&primitive)) {
      compute_count(*count, node, out);
    } else {
      compute(*node.operands()[0], out);  // A Reshape.
    }
    met_nan_ = met_nan_ || holds_nan(node.dtype(), out, node.size());
  }

  [[nodiscard]] bool met_nan() const { return met_nan_; }

 private:
  const std::byte* elements(const GraphNode& node, ElementBuffer& buffer) {
    if (node.finished() && node.value().layout.is_dense()) {
      return node.value().data();
    }
    compute(node, buffer.data());
    return buffer.data();
  }

  void compute_map(Op op, const GraphNode& node, std::byte* out) {
    std::array<ElementBuffer, max_arity> buffers;
    std::array<const std::byte*, max_arity> operands{};
    for (std::size_t index = 0; index < node.operands().size(); ++index) {
      operands[index] = elements(*node.operands()[index], buffers[index]);
    }
    const DType dtype = node.operands().back()->dtype();
    const auto loop = op == Op::cast ? algebra_.cast_loop(dtype, node.dtype()) : algebra_.map_loop(op, dtype);
    loop(operands[0], operands[1], operands[2], out, node.size());
  }

  void compute_reduction(const Reduce& reduce, const GraphNode& node, std::byte* out) {
    const GraphNode& source = *node.operands()[0];
    ElementBuffer buffer;
    ElementBuffer rearranged;
    const std::byte* terms = elements(source, buffer);
    if (const std::size_t axis = sole_axis(reduce, source.rank()).value(); axis + 1 < source.rank()) {
      Layout layout = Layout::dense(source.shape());
      std::rotate(layout.shape.begin() + axis, layout.shape.begin() + axis + 1, layout.shape.end());
      std::rotate(layout.strides.begin() + axis, layout.strides.begin() + axis + 1, layout.strides.end());
      gather(source.dtype(), terms, layout, rearranged.data());
      terms = rearranged.data();
    }
    algebra_.fold_loop(reduce.op, node.dtype())(terms, out, node.size(), source.size() / node.size());
  }

  static void compute_count(const Count& count, const GraphNode& node, std::byte* out) {
    for (std::int64_t position = 0; position < node.size(); ++position) {
      auto value = static_cast<std::uint64_t>(count.start);  // Unsigned, since a product alone may overflow.
      std::int64_t rest = position;
      for (std::size_t axis = node.rank(); axis-- > 0; rest /= node.shape()[axis]) {
        value += static_cast<std::uint64_t>(rest % node.shape()[axis]) *
                 static_cast<std::uint64_t>(count.steps[axis]);
      }
      std::memcpy(out + position * sizeof(value), &value, sizeof(value));
    }
  }

  const HostAlgebra& algebra_;
  bool met_nan_ = false;
};

}  // namespace

NodePtr SmallTensors::computed(const GraphNode& node) {
  if (node.operands().empty() || node.cell().pending > most_operations || !is_small_work(node)) {
    return nullptr;
  }
  SmallWork work(algebra_);
  NodePtr value = result(node.dtype(), node.shape(), [&](std::byte* out) { work.compute(node, out); });
  return work.met_nan() ? nullptr : value;
}

}  // namespace ricci::core::quick
