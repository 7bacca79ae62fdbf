#include "session/compile/placeholders.hpp"

#include <cstring>

#include "eval/calculus/levels.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {

DType dtype_of(const Value& value) {
  return value.is<NodePtr>() ? value.as<NodePtr>()->dtype() : dtype_of_number(value);
}

Placeholders::Placeholders(Recording& recording, Environment& environment, bool may_join)
    : recording_(recording),
      level_(environment.new_level()),
      device_(environment.default_device()),
      may_join_(may_join) {}

NodePtr Placeholders::plain(Id id) {
  return *plain_.insert(tensor(id)).first;
}

NodePtr Placeholders::tensor(Id id) {
  NodePtr node = make_placeholder(level_, {recording_.operations[id].dtype, {}}, device_);
  ids_.emplace(node, id);
  return node;
}

NodePtr Placeholders::mixed(Id is_integer, Id integer, Id real) {
  NodePtr node = plain(real);
  integers_.emplace(node, Integer{is_integer, integer});
  return node;
}

std::optional<Value> Placeholders::join(Context& context, Id test, const Value& yes, const Value& no) {
  if (!may_join_ || !is_plain(yes) || !is_plain(no) || !Recording::takes(dtype_of(yes)) ||
      !Recording::takes(dtype_of(no)) || (dtype_of(yes) == DType::bool_) != (dtype_of(no) == DType::bool_)) {
    return std::nullopt;
  }
  note_join();
  const auto choose = [&](Id first, Id second) { return recording_.map(Op::where, {test, first, second}); };
  if (dtype_of(yes) == dtype_of(no) && !is_mixed(yes) && !is_mixed(no)) {
    return plain(choose(id_of(context, to_tensor(context, yes, dtype_of(yes))),
                        id_of(context, to_tensor(context, no, dtype_of(no)))));
  }
  const std::optional<Integer> first = integer_in(context, yes);
  const std::optional<Integer> second = integer_in(context, no);
  const Id never = recording_.constant(false);
  return mixed(choose(first ? first->test : never, second ? second->test : never),
               choose((first ? first : second).value().value, (second ? second : first).value().value),
               choose(real_id_of(context, yes), real_id_of(context, no)));
}

std::optional<Placeholders::Integer> Placeholders::integer_in(Context& context, const Value& value) {
  if (is_mixed(value)) {
    return integers_.at(value.as<NodePtr>());
  }
  if (dtype_of(value) == DType::float64) {
    return std::nullopt;
  }
  return Integer{recording_.constant(true), id_of(context, to_tensor(context, value, DType::int64))};
}

bool Placeholders::is_mixed(const Value& value) const {
  return value.is<NodePtr>() && integers_.contains(value.as<NodePtr>());
}

Recording::Id Placeholders::integer_test(const Value& value) const {
  return integers_.at(value.as<NodePtr>()).test;
}

Value Placeholders::as_integer(const Value& value) {
  return is_mixed(value) ? plain(integers_.at(value.as<NodePtr>()).value) : value;
}

Value Placeholders::as_float(const Value& value) {
  return is_mixed(value) ? plain(ids_.at(value.as<NodePtr>())) : value;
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

Recording::Id Placeholders::truth_id_of(Context& context, const NodePtr& node) {
  return id_of(context, make_cast(node, DType::bool_));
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
