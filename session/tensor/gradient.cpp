#include "session/tensor/gradient.hpp"

#include <map>

#include "algebra/array_algebra.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/calculus/sweep.hpp"
#include "eval/containers.hpp"
#include "eval/copier.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/settle.hpp"
#include "expr/build.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci::core {

GradientNode::GradientNode(Record record) : record_(std::move(record)) {
  for (const auto& source : record_.sources) {
    depth_ = std::max(depth_, source->depth_ + 1);
  }
}

GradientNode::~GradientNode() {
  // Takes over the sources of each node that dies with this one, so that a long history does not recurse.
  while (!record_.sources.empty()) {
    const std::shared_ptr<GradientNode> source = std::move(record_.sources.back());
    record_.sources.pop_back();
    if (source.use_count() == 1) {
      std::ranges::move(source->record_.sources, std::back_inserter(record_.sources));
      source->record_.sources.clear();
    }
  }
}

TensorDataPtr GradientNode::collected() const {
  const std::lock_guard lock(mutex_);
  return collected_;
}

void GradientNode::clear() {
  const std::lock_guard lock(mutex_);
  collected_ = nullptr;
}

void GradientNode::propagate(Context& context, const NodePtr& cotangent) {
  // Deepest first, so that a node's cotangent is whole when its turn comes.
  std::map<std::pair<std::size_t, std::size_t>, std::pair<GradientNode*, NodePtr>, std::greater<>> waiting;
  std::map<const GradientNode*, std::size_t> numbers;  // The order of sums must not follow addresses.
  const auto add = [&](GradientNode& node, const NodePtr& term) {
    const std::size_t number = numbers.try_emplace(&node, numbers.size()).first->second;
    NodePtr& sum = waiting.try_emplace({node.depth_, number}, &node, nullptr).first->second.second;
    sum = sum ? compute(context, Op::add, {sum, term}) : term;
    bound_pending(context, sum);
  };
  add(*this, cotangent);
  while (!waiting.empty() && !waiting.begin()->second.first->is_leaf()) {
    const auto [node, own] = waiting.extract(waiting.begin()).mapped();
    const std::vector<NodePtr> terms = node->pull_back(context, own);
    for (std::size_t index = 0; index < terms.size(); ++index) {
      if (terms[index]) {
        add(*node->record_.sources[index], terms[index]);
      }
    }
  }

  std::vector<NodePtr> gradients;
  std::vector<GradientNode*> leaves;
  for (auto& [key, entry] : waiting) {
    leaves.push_back(entry.first);
    gradients.push_back(std::move(entry.second));
  }
  force(context, gradients);
  std::vector<TensorDataPtr> addends;
  for (NodePtr& gradient : gradients) {
    const Device device = gradient->device();
    const Array elements = std::exchange(gradient, nullptr)->value();
    addends.push_back(adopt_elements(context, elements, device));
  }
  await_devices(context);
  for (std::size_t index = 0; index < leaves.size(); ++index) {
    leaves[index]->collect(context, addends[index]);
  }
}

std::vector<NodePtr> GradientNode::pull_back(Context& context, const NodePtr& cotangent) const {
  if (record_.sources.empty()) {
    return {};
  }
  for (const auto& [writes, seen] : record_.readings) {
    if (*writes != seen) {
      fail(ErrorKind::value, "backward: a tensor has been written to since the result was computed from it");
    }
  }
  Copier copier(context, {});
  const NodePtr result = copier.copy(record_.result).as<NodePtr>();
  std::vector<NodePtr> variables;
  for (const NodePtr& variable : record_.variables) {
    variables.push_back(copier.copy(variable).as<NodePtr>());
  }
  // Rules may need levels above the record's.
  static_cast<void>(context.environment().new_level(record_.level));
  std::vector<NodePtr> terms =
      reverse_mode(context, {record_.level, variables, {&result, 1}}, {&cotangent, 1});
  for (NodePtr& term : terms) {
    term = term ? untraced(context, term) : nullptr;
  }
  return terms;
}

void GradientNode::collect(Context& context, const TensorDataPtr& addend) {
  const std::lock_guard lock(mutex_);
  if (!collected_) {
    collected_ = addend;
    return;
  }
  // A new tensor, so that one which `grad` has given stays as it was.
  const Device device = addend->device;
  const NodePtr sum =
      compute(context, Op::add, {make_data(collected_->array, device), make_data(addend->array, device)});
  collected_ = share({force(context, sum), device});
}

}  // namespace ricci::core

namespace ricci {
namespace {

core::TensorDataPtr differentiable(const Tensor& tensor) {
  core::TensorDataPtr data = core::data_of(tensor);
  if (!data->gradient) {
    core::fail(Error::Kind::value, "backward: the tensor depends on none that requires a gradient");
  }
  if (core::is_complex(data->array.dtype)) {
    core::fail(Error::Kind::type, "backward: the tensor is complex; take its real, imag or abs");
  }
  return data;
}

}  // namespace

Tensor& Tensor::set_requires_grad(bool requires_grad) {
  core::TensorData data = *core::data_of(*this);
  if (requires_grad && !core::is_floating(data.array.dtype)) {
    core::fail(Error::Kind::type, "only a floating tensor can require a gradient, not one of {}",
               core::info(data.array.dtype).name);
  }
  if (data.gradient ? !requires_grad || !data.gradient->is_leaf() : requires_grad) {
    data.gradient = requires_grad ? std::make_shared<core::GradientNode>() : nullptr;
    handle_->replace(core::share(std::move(data)));
  }
  return *this;
}

bool Tensor::requires_grad() const {
  return core::data_of(*this)->gradient != nullptr;
}

void Tensor::backward() const {
  const core::TensorDataPtr data = differentiable(*this);
  if (data->array.size() != 1) {
    core::fail(Error::Kind::shape,
               "backward: the tensor has shape {}, not one element; sum it, or give a cotangent",
               core::to_string(data->array.shape()));
  }
  core::Workbench bench;
  const core::Scalar one = core::Scalar::of(1.0).cast(data->array.dtype);
  data->gradient->propagate(bench.context(), core::make_constant(one, data->array.shape(), data->device));
}

void Tensor::backward(const Tensor& cotangent) const {
  const core::TensorDataPtr data = differentiable(*this);
  const core::TensorDataPtr given = core::data_of(cotangent);
  if (given->array.shape() != data->array.shape()) {
    core::fail(Error::Kind::shape, "backward: the cotangent has shape {}, not {}",
               core::to_string(given->array.shape()), core::to_string(data->array.shape()));
  }
  core::require_same_device(data->device, given->device);
  core::Workbench bench;
  data->gradient->propagate(bench.context(),
                            core::make_cast(core::make_data(given->array, given->device), data->array.dtype));
}

std::optional<Tensor> Tensor::grad() const {
  const core::TensorDataPtr data = core::data_of(*this);
  core::TensorDataPtr collected = data->gradient ? data->gradient->collected() : nullptr;
  return collected ? std::optional(core::make_tensor(std::move(collected))) : std::nullopt;
}

void Tensor::clear_grad() {
  if (const core::TensorDataPtr data = core::data_of(*this); data->gradient) {
    data->gradient->clear();
  }
}

Tensor Tensor::detach() const {
  return core::make_tensor(core::share(core::data_of(*this)->detached()));
}

}  // namespace ricci
