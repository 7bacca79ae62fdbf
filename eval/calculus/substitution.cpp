#include "eval/calculus/substitution.hpp"

#include "eval/calculus/extents.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/calculus/sweep.hpp"
#include "eval/calculus/unknowns.hpp"
#include "eval/comparison.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

class Substitution {
 public:
  Substitution(Context& context, const NodePtr& formula, std::string_view caller, Broadcasting broadcasting)
      : context_(context),
        formula_(formula),
        caller_(caller),
        broadcasting_(broadcasting),
        device_(formula->device()) {}

  NodePtr run(const Bindings& bindings) {
    const std::vector<NodePtr> symbols = symbols_in(context_, formula_);
    for (const NodePtr& symbol : symbols) {
      if (const auto given = bindings.find(name_of(*symbol)); given != bindings.end()) {
        bind(*symbol, given->second.value);
      } else {
        in_numbers_ = false;
      }
    }
    for (const auto& [name, binding] : bindings) {
      if (is_symbolic(binding.declared) && !values_.contains(name) && converts_to_tensor(binding.value)) {
        match_extents(binding.declared, to_tensor(context_, binding.value)->shape());
      }
      if (broadcasting_ == Broadcasting::allowed && binding.declared.empty() && !binding.value.is_number()) {
        widen_batch(to_tensor(context_, binding.value)->shape());
      }
    }
    bindings_ = &bindings;
    for (const NodePtr& symbol : symbols) {
      require_shape(*symbol);
    }
    prepare_values();
    const auto image_of = [this](const NodePtr& node, Operands& images) { return image(node, images); };
    NodePtr result = map_graph(context_, {&formula_, 1}, formula_level, image_of).front();
    result = result ? result : formula_;
    if (batch_.empty()) {
      return result;
    }
    return batch_mode(context_, {level_, placeholders_, {&result, 1}}, batch_, batched_).front();
  }

 private:
  struct Replacement {
    Value given;
    NodePtr tensor;
    bool is_batched = false;
  };

  void bind(const GraphNode& symbol, const Value& given) {
    const std::string& name = name_of(symbol);
    if (!converts_to_tensor(given)) {
      fail(ErrorKind::type, "{}: {} takes a number, a tensor or a formula, not {}", caller_, name,
           describe(given));
    }
    const NodePtr tensor =
        given.is_integer() ? to_tensor(context_, given, DType::float64) : to_tensor(context_, given);
    if (is_complex(tensor->dtype())) {
      fail(ErrorKind::type, "{}: the symbol {} is real, but its value is complex", caller_, name);
    }
    const bool is_batched =
        symbol.rank() == 0 && tensor->rank() != 0 && broadcasting_ == Broadcasting::allowed;
    values_[name] = {given, tensor, is_batched};
    in_numbers_ = in_numbers_ && !is_formula(*tensor);
    match_extents(symbol.shape(), tensor->shape());
  }

  void widen_batch(const Shape& shape) {
    std::optional<Shape> both = broadcast_shapes(batch_, shape);
    if (!both) {
      fail(ErrorKind::shape, "{}: shapes {} and {} do not broadcast together", caller_, to_string(batch_),
           to_string(shape));
    }
    batch_ = *std::move(both);
  }

  void match_extents(const Shape& declared, const Shape& given) {
    for (std::size_t axis = 0; axis < declared.size() && declared.size() == given.size(); ++axis) {
      if (const std::optional<std::string> extent = Extent(declared[axis]).name()) {
        extents_.try_emplace(*extent, given[axis]);
      }
    }
  }

  void require_shape(const GraphNode& symbol) const {
    const auto value = values_.find(name_of(symbol));
    if (value == values_.end() || value->second.is_batched) {
      return;
    }
    const Shape& given = value->second.tensor->shape();
    const Shape wanted = given.size() == symbol.rank() ? substituted(symbol.shape()) : symbol.shape();
    if (given != wanted) {
      const std::string here =
          wanted == symbol.shape() ? "" : fmt::format(", which is {} here", to_string(wanted));
      fail(ErrorKind::shape, "{}: {} has shape {}{}, but its value has {}{}", caller_, value->first,
           to_string(symbol.shape()), here, to_string(given),
           symbol.rank() == 0 ? "; lambdify gives a function that takes tensors" : "");
    }
  }

  /// Plain numbers follow the tensors, in dtype and in device.
  void prepare_values() {
    std::optional<DType> common;
    Operands tensors;
    for (const auto& [name, value] : values_) {
      if (value.given.is<NodePtr>() && !is_formula(*value.tensor)) {
        tensors.push_back(value.tensor);
        common = promote(common.value_or(DType::bool_), value.tensor->dtype());
      }
    }
    is_single_ = in_numbers_ && common && widened(*common) == DType::float32;
    device_ = tensors.empty() ? device_ : common_device({tensors.data(), tensors.size()});
    level_ = context_.environment().new_level();
    for (auto& [name, value] : values_) {
      value.tensor =
          in_numbers_ || !value.given.is_integer() ? value.tensor : to_formula(context_, value.given);
      value.tensor = to_device(context_, make_cast(value.tensor, narrowed(DType::float64)), device_);
      if (value.is_batched) {
        batched_.push_back(make_broadcast(value.tensor, batch_));
        value.tensor =
            placeholders_.emplace_back(make_placeholder(level_, {value.tensor->dtype(), {}}, device_));
      }
    }
  }

  [[nodiscard]] DType narrowed(DType dtype) const {
    if (!is_single_ || real_dtype(dtype) != DType::float64) {
      return dtype;
    }
    return is_complex(dtype) ? DType::complex64 : DType::float32;
  }

  [[nodiscard]] Extent substituted(const Extent& extent) const {
    return extent.substituted([&](const std::string& name) {
      const auto given = values_.contains(name) ? bindings_->end() : bindings_->find(name);
      if (given == bindings_->end()) {
        const auto found = extents_.find(name);
        return found != extents_.end() ? found->second : Extent::named(name);
      }
      Extent value(to_extent(context_, given->second.value, fmt::format("the extent {}", name)));
      if (value.number().value_or(0) < 0) {
        fail(ErrorKind::shape, "{}: the extent {} cannot be negative", caller_, name);
      }
      return value;
    });
  }

  [[nodiscard]] Shape substituted(Shape shape) const {
    for (std::int64_t& extent : shape) {
      extent = is_symbolic(extent) ? substituted(Extent(extent)).code() : extent;
    }
    return shape;
  }

  /// A symbolic axis was taken to be long enough for whatever indexed it.
  [[nodiscard]] View checked(View view, const Shape& shape, const GraphNode& source) const {
    view.starts = substituted(view.starts);
    if (is_symbolic(source.shape()) || is_symbolic(shape) || is_symbolic(view.starts)) {
      return view;
    }
    Shape lowest = view.starts;
    Shape highest = view.starts;
    bool fits = std::ranges::all_of(shape, [](std::int64_t extent) { return extent >= 0; });
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (const auto [along, step] = view.axes[axis]; step != 0) {
        (step > 0 ? highest : lowest)[along] += (shape[axis] - 1) * step;
      }
    }
    for (std::size_t axis = 0; axis < source.rank() && std::ranges::count(shape, 0) == 0; ++axis) {
      fits = fits && lowest[axis] >= 0 && highest[axis] < source.shape()[axis];
    }
    if (!fits) {
      fail(ErrorKind::value, "{}: an index or slice in the formula is out of range for shape {}", caller_,
           to_string(source.shape()));
    }
    return view;
  }

  NodePtr image(const NodePtr& node, Operands& images) const {
    if (is_one_of<Symbol>(node->primitive()) && values_.contains(name_of(*node))) {
      return values_.at(name_of(*node)).tensor;
    }
    for (std::size_t index = 0; index < images.size(); ++index) {
      if (const NodePtr& constant = node->operands()[index]; !images[index]) {
        images[index] = to_device(context_, make_cast(constant, narrowed(constant->dtype())), device_);
      }
    }
    TensorType type{narrowed(node->dtype()), substituted(node->shape())};
    Primitive primitive = node->primitive();
    if (auto* view = std::get_if<View>(&primitive)) {
      *view = checked(*view, type.shape, *images[0]);
    } else if (auto* write = std::get_if<Write>(&primitive)) {
      write->view = checked(write->view, images[1]->shape(), *images[0]);
    } else if (const auto* length = std::get_if<Length>(&primitive)) {
      return make_length(substituted(*length->extent), device_);
    }
    if (!in_numbers_ && is_one_of<Map>(primitive)) {
      std::ranges::transform(images, images.begin(), exact_if_whole);
    }
    Reapplication given{context_, std::move(type), device_, std::move(images)};
    const bool rounds = in_numbers_ && !is_symbolic(given.type.shape);
    return rounds ? reapply_in_numbers(primitive, std::move(given)) : reapply(primitive, std::move(given));
  }

  Context& context_;
  const NodePtr& formula_;
  std::string_view caller_;
  Broadcasting broadcasting_;
  const Bindings* bindings_ = nullptr;
  std::map<std::string, Replacement> values_;
  std::map<std::string, Extent> extents_;  // Those that follow from the values' shapes.
  bool in_numbers_ = true;
  bool is_single_ = false;
  Device device_;

  // The scalar symbols that were given tensors are placeholders at first.
  Level level_ = plain_level;
  Shape batch_;
  std::vector<NodePtr> placeholders_;
  std::vector<NodePtr> batched_;
};

}  // namespace

NodePtr substitute(Context& context, const NodePtr& formula, const Bindings& bindings,
                   std::string_view caller, Broadcasting broadcasting) {
  return Substitution(context, formula, caller, broadcasting).run(bindings);
}

}  // namespace ricci::core
