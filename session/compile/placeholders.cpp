#include "session/compile/placeholders.hpp"

#include <cstring>

#include "eval/calculus/levels.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {

Placeholders::Placeholders(Recording& recording, Environment& environment)
    : recording_(recording), level_(environment.new_level()), device_(environment.default_device()) {}

NodePtr Placeholders::plain(Id id) {
  return *plain_.insert(tensor(id)).first;
}

NodePtr Placeholders::tensor(Id id) {
  NodePtr node = make_placeholder(level_, {recording_.operations[id].dtype, {}}, device_);
  ids_.emplace(node, id);
  return node;
}

bool Placeholders::is_unknown(const Value& value) {
  const auto* node = value.get_if<NodePtr>();
  return node != nullptr && (*node)->lacks_value() && (*node)->level() > formula_level;
}

bool Placeholders::is_plain(const Value& value) const {
  return value.is_number() || (value.is<NodePtr>() && plain_.contains(value.as<NodePtr>()));
}

bool Placeholders::is_transformed(const Value& value) const {
  return value.is<NodePtr>() && value.as<NodePtr>()->level() > level_;
}

Recording::Id Placeholders::real_id_of(Context& context, const Value& value) {
  const auto* node = value.get_if<NodePtr>();
  if (node != nullptr ? (*node)->rank() != 0 || is_complex((*node)->dtype()) : !value.is_number()) {
    refuse_to_record();
  }
  return id_of(context, to_tensor(context, value, DType::float64));
}

Recording::Id Placeholders::id_of(Context& context, const NodePtr& given) {
  const NodePtr root = below(context, given, level_ + 1);
  std::vector<NodePtr> stack{root};
  while (!stack.empty()) {
    const NodePtr node = stack.back();
    const std::size_t before = stack.size();
    if (node->lacks_value() && !ids_.contains(node)) {
      std::ranges::copy_if(node->operands(), std::back_inserter(stack),
                           [&](const NodePtr& operand) { return !ids_.contains(operand); });
    }
    if (stack.size() == before) {
      stack.pop_back();
      if (!ids_.contains(node)) {
        ids_.emplace(node, number(context, node));
      }
    }
  }
  return ids_.at(root);
}

Recording::Id Placeholders::number(Context& context, const NodePtr& node) {
  using Kind = Recording::Operation::Kind;
  if (node->size() != 1 || !Recording::takes(node->dtype())) {
    refuse_to_record();
  }
  Recording::Operation operation{.kind = Kind::constant, .dtype = node->dtype()};
  if (!node->lacks_value()) {
    std::memcpy(&operation.bits, to_host(context, node).data(), info(node->dtype()).size);
    return recording_.add(operation);
  }
  if (is_one_of<View, Reshape, Detach>(node->primitive())) {
    return ids_.at(node->operands().front());
  }
  const auto* map = std::get_if<Map>(&node->primitive());
  if (map == nullptr) {
    refuse_to_record();
  }
  operation.kind = Kind::map;
  operation.op = map->op;
  for (const NodePtr& operand : node->operands()) {
    operation.operands.push_back(ids_.at(operand));
  }
  return recording_.add(operation);
}

}  // namespace ricci::core
