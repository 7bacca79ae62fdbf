#include "ricci/detail/split.hpp"

#include "algebra/diagnosis.hpp"
#include "eval/calculus/rules.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"
#include "session/compile/stage_tracing.hpp"
#include "session/errand.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/views.hpp"

namespace ricci::core {
namespace {

/// Builds the graph of one block.
class BlockBuilder {
 public:
  BlockBuilder(Context& context, const Split::Stage& stage, const Extents& starts, const Extents& extents)
      : context_(context), stage_(stage), starts_(starts), extents_(shape_of(extents)) {
    bool fits = starts.size() == stage.shape.size() && extents.size() == stage.shape.size();
    for (std::size_t axis = 0; fits && axis < starts.size(); ++axis) {
      fits = starts[axis] >= 0 && extents[axis] > 0 && extents[axis] <= stage.shape[axis] - starts[axis];
    }
    if (!fits) {
      fail(ErrorKind::shape, "a block of {} from {} is not within {}", to_string(extents_),
           to_string({starts.begin(), starts.end()}), to_string(shape_of(stage.shape)));
    }
  }

  NodePtr build(const std::vector<Piece>& pieces, const std::vector<Tensor>& sources) {
    if (sources.size() != stage_.sources.size()) {
      fail(ErrorKind::type, "the stage takes {} sources, not {}", stage_.sources.size(), sources.size());
    }
    std::vector<NodePtr> nodes;
    for (const Piece& piece : pieces) {
      Reapplication given{context_, {piece.dtype, {}}, {}, {}};
      for (const std::size_t operand : piece.operands) {
        given.operands.push_back(nodes[operand]);
      }
      nodes.push_back(std::visit(
          Overloaded{
              [&](const Map& map) { return reapply(map, std::move(given)); },
              [&](const Fill& fill) { return make_constant(fill.value, {}, {}); },
              [&](const Count& count) {
                const Layout part = block_of({{}, count.steps, count.start});
                return std::make_shared<GraphNode>(Count{part.offset, part.strides},
                                                   TensorType{DType::int64, part.shape}, Device{});
              },
              [&](const Array& whole) { return make_data(whole.with_layout(block_of(whole.layout)), {}); },
              [&](Piece::FromSource from) { return source(from.number, piece.dtype, sources[from.number]); },
          },
          piece.what));
      bound_pending(context_, nodes.back());
    }
    return reduce(operation_of(stage_.reduction), make_broadcast(nodes.back(), extents_),
                  reduced_axes_of(stage_), true);
  }

 private:
  /// With extent 1 where nothing changes, so that what is computed from it is computed once.
  [[nodiscard]] Layout block_of(Layout whole) const {
    whole.shape = extents_;
    for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
      whole.offset += starts_[axis] * whole.strides[axis];
      whole.shape[axis] = whole.strides[axis] == 0 ? 1 : extents_[axis];
    }
    return whole;
  }

  [[nodiscard]] NodePtr source(std::size_t number, DType dtype, const Tensor& tensor) const {
    Shape shape(extents_.size(), 1);
    for (const std::optional<std::size_t> axis : stage_.sources[number].axes) {
      if (axis) {
        shape[*axis] = extents_[*axis];
      }
    }
    const TensorDataPtr data = data_of(tensor);
    if (data->type() != TensorType{dtype, shape} || data->device != Device{}) {
      fail(ErrorKind::shape, "the block of {} should be {} {} on cpu, not {} {} on {}",
           stage_.sources[number].input.value_or("an earlier stage"), info(dtype).name, to_string(shape),
           info(data->array.dtype).name, to_string(data->array.shape()), data->device.name());
    }
    return make_data(data->array, {});
  }

  Context& context_;
  const Split::Stage& stage_;
  const Extents& starts_;
  Shape extents_;
};

}  // namespace
}  // namespace ricci::core

namespace ricci::detail {

Split::Split(const Formula& formula, const TensorSpecs& in_blocks, const Vars& whole, const Limits& limits) {
  const core::Compiled& compiled = core::Boundary::compiled(formula);
  Vars all = whole;
  for (const auto& [name, spec] : in_blocks) {
    all.set(name, {});
  }
  try {
    stages_ = std::make_shared<const core::Stages>(
        trace_stages(compiled, in_blocks, compiled.in_order(all), limits));
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& cause) {
    Error error(cause.kind(), fmt::format("cannot compute the formula in blocks: {}", cause.what()));
    core::inherit_origin(error, cause);
    throw error;  // NOLINT(*-throw-by-value-catch-by-reference)
  }
}

const std::vector<Split::Stage>& Split::stages() const {
  return stages_->described;
}

Tensor Split::run(std::size_t stage, const Extents& starts, const Extents& extents,
                  const std::vector<Tensor>& sources, const std::stop_token& stop) const {
  if (stage >= stages().size()) {
    core::fail(Error::Kind::value, "there is no stage {} among {}", stage, stages().size());
  }
  core::Errand errand(stages_->trunk, stop);
  core::Context& context = errand.context();
  core::NodePtr node =
      core::BlockBuilder(context, stages()[stage], starts, extents).build(stages_->pieces[stage], sources);
  const core::Array elements = core::force(context, node);
  node = nullptr;
  return core::make_tensor(core::adopt_elements(context, elements, {}));
}

}  // namespace ricci::detail
