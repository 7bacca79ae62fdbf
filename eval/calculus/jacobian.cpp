#include "eval/calculus/jacobian.hpp"

#include <numeric>

#include "eval/calculus/levels.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

using LinearMap = std::function<std::vector<NodePtr>(const NodePtr&)>;

double total_size(Nodes tensors) {
  return std::accumulate(tensors.begin(), tensors.end(), 0.0, [](double total, const NodePtr& tensor) {
    return total + static_cast<double>(tensor->size());
  });
}

/// `count` tensors like the model, each with a single 1, from its element number `first` on.
NodePtr unit_tensors(Context& context, const GraphNode& model, std::int64_t first, std::int64_t count) {
  const NodePtr chosen =
      make_reshape(make_count(count, model.device(), first), joined({count}, Shape(model.rank(), 1)));
  const NodePtr places = make_reshape(make_count(model.size(), model.device()), model.shape());
  return make_cast(compute(context, Op::equal, {chosen, places}), model.dtype());
}

/// How many passes go in a batch, so that no tensor in it is out of proportion.
std::int64_t passes_at_once(Context& context, const Dependence& of) {
  constexpr std::int64_t most_elements = std::int64_t{1} << 22;
  std::int64_t largest = 1;
  for (const NodePtr& node : sweep_order(context, of.outputs, of.level)) {
    largest = std::max(largest, node->size());
  }
  return std::max<std::int64_t>(most_elements / largest, 1);
}

/// The images of all the unit tensors like `model`, along a first axis; null where they are zero.
std::vector<NodePtr> on_basis(Context& context, const GraphNode& model, const LinearMap& map) {
  if (model.size() == 1) {
    std::vector<NodePtr> images =
        map(make_constant(Scalar::of(1.0).cast(model.dtype()), model.shape(), model.device()));
    for (NodePtr& image : images) {
      image = image ? make_reshape(image, joined({1}, image->shape())) : nullptr;
    }
    return images;
  }
  const Level level = context.environment().new_level();
  const NodePtr unit = make_placeholder(level, model.type(), model.device());
  std::vector<NodePtr> images = map(unit);
  std::vector<NodePtr> varying;
  std::ranges::remove_copy(images, std::back_inserter(varying), nullptr);
  const Dependence of{level, {&unit, 1}, varying};

  std::vector<std::vector<NodePtr>> batches(varying.size());
  const std::int64_t step = passes_at_once(context, of);
  for (std::int64_t first = 0; first < model.size(); first += step) {
    const std::int64_t count = std::min(step, model.size() - first);
    const NodePtr units = unit_tensors(context, model, first, count);
    const std::vector<NodePtr> results = batch_mode(context, of, {count}, {&units, 1});
    if (count < model.size() && std::ranges::none_of(results, &GraphNode::lacks_value)) {
      force(context, results);
    }
    for (std::size_t index = 0; index < results.size(); ++index) {
      batches[index].push_back(results[index]);
    }
  }
  auto batch = batches.begin();
  for (NodePtr& image : images) {
    image = image ? make_concatenate(*batch++, 0) : nullptr;
  }
  return images;
}

}  // namespace

NodePtr rotated(const NodePtr& tensor, std::size_t count) {
  Shape axes(tensor->rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin(), axes.begin() + count, axes.end());
  return make_permute(tensor, axes);
}

std::vector<std::vector<NodePtr>> jacobians(Context& context, const Dependence& of) {
  std::vector blocks(of.outputs.size(), std::vector<NodePtr>(of.inputs.size()));
  const bool goes_forward = total_size(of.inputs) <= total_size(of.outputs);
  const Nodes seeded = goes_forward ? of.inputs : of.outputs;
  for (std::size_t one = 0; one < seeded.size(); ++one) {
    if (seeded[one]->size() == 0) {
      continue;
    }
    const std::vector<NodePtr> images = on_basis(context, *seeded[one], [&](const NodePtr& unit) {
      return goes_forward ? forward_mode(context, {of.level, {&seeded[one], 1}, of.outputs}, {&unit, 1})
                          : reverse_mode(context, {of.level, of.inputs, {&seeded[one], 1}}, {&unit, 1});
    });
    for (std::size_t other = 0; other < images.size(); ++other) {
      if (images[other] && goes_forward) {
        blocks[other][one] = rotated(images[other], 1);
      } else if (images[other]) {
        blocks[one][other] = images[other];
      }
    }
  }
  for (std::size_t output = 0; output < of.outputs.size(); ++output) {
    for (std::size_t input = 0; input < of.inputs.size(); ++input) {
      const GraphNode& by = *of.inputs[input];
      const TensorType type{by.dtype(), joined(of.outputs[output]->shape(), by.shape())};
      NodePtr& block = blocks[output][input];
      block = block ? make_cast(make_reshape(block, type.shape), type.dtype) : make_zeros(type, by.device());
    }
  }
  return blocks;
}

}  // namespace ricci::core
