#include "session/compile/replay.hpp"

#include <cstring>

#include "algebra/array_algebra.hpp"
#include "session/compile/stage_tracing.hpp"
#include "session/scopes/frozen.hpp"

namespace ricci::core {
namespace {

constexpr std::size_t most_signatures = 8;
constexpr int calls_before_tracing = 3;
constexpr std::size_t most_instructions = 256;

// In additions: some tens of microseconds, which need no stopping.
constexpr std::int64_t most_work = 400'000;
constexpr std::int64_t most_elements = 1 << 15;
constexpr std::chrono::milliseconds longest_tracing(20);

/// Whether its loops merge alike whatever a planner would store, so that its sums keep their order.
bool has_one_order(const Split::Stage& stage, const Split::Source& source) {
  std::int64_t size = 1;
  for (const std::optional<std::size_t> axis : source.axes) {
    size *= axis ? stage.shape[*axis] : 1;
  }
  std::vector<std::optional<std::size_t>> moving = source.axes;
  std::erase(moving, std::nullopt);
  const bool is_whole = size == element_count({stage.shape.begin(), stage.shape.end()});
  return stage.reduced_axes.empty() || size == 1 || (is_whole && std::ranges::is_sorted(moving));
}

}  // namespace

class Replays::Replay {
 public:
  /// Null unless it gives the bits of an evaluation.
  static std::shared_ptr<const Replay> of(const Compiled& compiled, std::span<const Input> inputs) {
    TensorSpecs specs;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (const TensorDataPtr& tensor = Boundary::tensor_data(inputs[index])) {
        const Shape& shape = tensor->array.shape();
        specs[compiled.texts()[index]] = {{shape.begin(), shape.end()}, tensor->array.dtype};
      }
    }
    try {
      const Limits limits{.deadline = after(longest_tracing)};
      const Stages stages = trace_stages(compiled, specs, inputs, limits, {.forbids_unchecked = true});
      auto replay = std::make_shared<Replay>(compiled.program()->trunk->algebra({}));
      bool is_usable = stages.gives_tensor;
      for (std::size_t stage = 0; is_usable && stage < stages.pieces.size(); ++stage) {
        is_usable = replay->add(stages.described[stage], stages.pieces[stage], compiled.texts());
      }
      return is_usable && replay->agrees_with(compiled.evaluate(inputs, limits)->array, inputs) ? replay
                                                                                                : nullptr;
    } catch (const Error&) {
      return nullptr;  // If it is the program's own, the evaluation will have it too.
    }
  }

  explicit Replay(ArrayAlgebra& algebra) : algebra_(algebra) {}

  [[nodiscard]] Array run(std::span<const Input> inputs) const {
    boost::container::small_vector<Array, 2> results;
    for (const Step& step : steps_) {
      boost::container::small_vector<Array, 4> arrays;
      for (const Operand& operand : step.operands) {
        Array& array = arrays.emplace_back(operand.array);
        if (!array.storage) {
          const Array& source = operand.is_input ? Boundary::tensor_data(inputs[operand.number])->array
                                                 : results[operand.number];
          array.storage = source.storage;
          array.layout.offset = source.layout.offset;
        }
      }
      results.push_back(algebra_.run(step.kernel, {arrays.data(), arrays.size()}, {}));
    }
    return std::move(results.back());
  }

 private:
  /// Without storage it is a view of an input, or of an earlier step's result.
  struct Operand {
    Array array;
    bool is_input = false;
    std::size_t number = 0;
  };

  struct Step {
    Kernel kernel;
    std::vector<Operand> operands;
  };

  static Operand operand_for(const Split::Source& source, const Shape& extents, DType dtype,
                             const std::vector<std::string>& names) {
    Layout layout{extents, Strides(extents.size())};
    std::int64_t stride = 1;
    for (auto axis = source.axes.rbegin(); axis != source.axes.rend(); ++axis) {
      if (const std::optional<std::size_t> place = *axis) {
        layout.strides[*place] = std::exchange(stride, stride * extents[*place]);
      }
    }
    const std::size_t number =
        source.input ? std::ranges::find(names, *source.input) - names.begin() : source.stage;
    return {{dtype, std::move(layout)}, source.input.has_value(), number};
  }

  /// False if the stage is better left to the evaluator.
  bool add(const Split::Stage& stage, const std::vector<Piece>& pieces,
           const std::vector<std::string>& names) {
    using Kind = Instruction::Kind;
    Step& step = steps_.emplace_back(Step{{.extents = {stage.shape.begin(), stage.shape.end()}}});
    Kernel& kernel = step.kernel;
    KernelBody body;
    bool is_usable = pieces.size() <= most_instructions;
    for (const Piece& piece : pieces) {
      const auto argument = [&](Kind kind, auto& arguments, auto value) {
        arguments.push_back(std::move(value));
        return Instruction{.kind = kind,
                           .dtype = piece.dtype,
                           .operands = {static_cast<std::uint16_t>(arguments.size() - 1)}};
      };
      body.instructions.push_back(std::visit(
          Overloaded{
              [&](const Map& map) {
                Instruction instruction{Kind::map, piece.dtype, map.op};
                std::ranges::copy(piece.operands, instruction.operands.begin());
                return instruction;
              },
              [&](const Fill& fill) { return argument(Kind::scalar, kernel.scalars, fill.value); },
              [&](const Count& count) { return argument(Kind::counter, kernel.counters, count); },
              [&](const Array& array) { return argument(Kind::input, step.operands, Operand{array}); },
              [&](Piece::FromSource from) {
                const Split::Source& source = stage.sources[from.number];
                is_usable = is_usable && has_one_order(stage, source);
                return argument(Kind::input, step.operands,
                                operand_for(source, kernel.extents, piece.dtype, names));
              },
          },
          piece.what));
    }
    if (!stage.reduced_axes.empty()) {
      body.reduction = operation_of(stage.reduction);
      kernel.reduced = reduced_axes_of(stage);
    }
    const std::int64_t points = element_count(kernel.extents);
    work_ += std::min(points, most_work) * body.cost();
    kernel.body = std::make_shared<KernelBody>(std::move(body));
    return is_usable && work_ <= most_work && points != 0;
  }

  [[nodiscard]] bool agrees_with(const Array& expected, std::span<const Input> inputs) const {
    const Array found = run(inputs);
    return found.dtype == expected.dtype && found.shape() == expected.shape() &&
           std::memcmp(found.data(), expected.data(), found.bytes()) == 0;
  }

  ArrayAlgebra& algebra_;
  std::vector<Step> steps_;
  std::int64_t work_ = 0;
};

std::optional<Replays::Signature> Replays::signature_of(std::span<const Input> inputs) {
  Signature signature;
  for (const Input& input : inputs) {
    if (const TensorDataPtr& tensor = Boundary::tensor_data(input)) {
      const Array& array = tensor->array;
      if (tensor->gradient || tensor->device != Device{} || array.size() > most_elements ||
          !array.layout.is_dense()) {
        return std::nullopt;
      }
      signature.emplace_back(tensor->type());
      continue;
    }
    const Value* plain = Boundary::frozen(input) ? &Boundary::frozen(input)->value() : nullptr;
    if (plain == nullptr || (!plain->is<double>() && !plain->is<std::int64_t>())) {
      return std::nullopt;
    }
    signature.emplace_back(plain->is<double>() ? Scalar::of(plain->as<double>())
                                               : Scalar::of(plain->as<std::int64_t>()));
  }
  return signature;
}

TensorDataPtr Replays::run(const Compiled& compiled, std::span<const Input> inputs) {
  const std::optional<Signature> signature = signature_of(inputs);
  if (!signature || compiled.program()->trunk->default_device() != Device{}) {
    return nullptr;
  }
  std::unique_lock lock(mutex_);
  auto entry = std::ranges::find(entries_, *signature, &Entry::signature);
  if (entry == entries_.end()) {
    if (entries_.size() < most_signatures) {
      entries_.push_back({*signature, 1});
    } else {
      entries_[evictions_++ % most_signatures] = {*signature, 1};
    }
    return nullptr;
  }
  std::shared_ptr<const Replay> replay = entry->replay;
  const bool is_due = entry->calls < calls_before_tracing && ++entry->calls == calls_before_tracing;
  lock.unlock();
  if (is_due) {
    replay = Replay::of(compiled, inputs);
    lock.lock();
    if (entry = std::ranges::find(entries_, *signature, &Entry::signature); entry != entries_.end()) {
      entry->replay = replay;
    }
    lock.unlock();
  }
  return replay ? share({replay->run(inputs), {}}) : nullptr;
}

}  // namespace ricci::core
