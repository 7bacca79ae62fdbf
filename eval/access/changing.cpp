#include <boost/container/small_vector.hpp>

#include "eval/access.hpp"
#include "eval/access/position.hpp"
#include "eval/convert.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/indexing.hpp"

namespace ricci::core {
namespace {

using Path = std::span<const Accessor>;

std::string_view key_of(const Accessor& step) {
  return step.attribute ? step.attribute.text() : to_text(step.subscript, "a dict's key");
}

[[noreturn]] void refuse_step(const Value& object, const Accessor& step) {
  if (step.attribute) {
    fail(ErrorKind::type, "cannot change the attribute '{:.80}' of {}", step.attribute.text(),
         describe(object));
  }
  fail(ErrorKind::type, "cannot change an item of {}", describe(object));
}

/// Where `step` leads in a tuple or dict.
std::size_t position_of(Context& context, const Value& container, const Accessor& step) {
  if (const auto* dict = container.get_if<DictPtr>()) {
    return position_in_dict(**dict, key_of(step));
  }
  const auto* tuple = container.get_if<TuplePtr>();
  if (tuple == nullptr || (step.attribute && (*tuple)->fields().empty())) {
    refuse_step(container, step);
  }
  return step.attribute ? position_of_field(**tuple, step.attribute.text())
                        : position_in_sequence(context, container, step.subscript);
}

/// Replaces a shared tuple or dict with an equal one that may be changed.
void unshare(Context& context, Value& container) {
  if (const auto* tuple = container.get_if<TuplePtr>(); tuple != nullptr && tuple->use_count() > 1) {
    const std::span<const std::string_view> fields = (*tuple)->fields();
    container = make_tuple(context.budget(), items_of(context, container));
    container.as<TuplePtr>()->name_items(fields);
  } else if (const auto* dict = container.get_if<DictPtr>(); dict != nullptr && dict->use_count() > 1) {
    expect_items(context, (*dict)->size());
    container = std::make_shared<Dict>(context.budget(), **dict);
  }
}

/// Walks down until `steps_kept` steps are left or a tensor is met, and calls `change(part, rest_of_path)`.
template <class Change>
void change_within(Context& context, Value& part, Path path, std::size_t steps_kept, const Change& change) {
  if (path.size() == steps_kept || part.is<NodePtr>()) {
    change(part, path);
    return;
  }
  const std::size_t position = position_of(context, part, path.front());
  unshare(context, part);
  members_of(part)->modify(
      position, [&](Value& item) { change_within(context, item, path.subspan(1), steps_kept, change); });
}

boost::container::small_vector<Value, 2> tensor_subscripts(const Value& tensor, Path path) {
  boost::container::small_vector<Value, 2> subscripts;
  for (const Accessor& step : path) {
    if (step.attribute) {
      refuse_step(tensor, step);
    }
    subscripts.push_back(step.subscript);
  }
  return subscripts;
}

}  // namespace

void assign_at(Context& context, Value& root, std::span<const Accessor> path, const Value& value) {
  // Holding the value makes any container on the path that it is, or lies in, shared: no cycle can form.
  Value held = value;
  change_within(context, root, path, 1, [&](Value& part, Path rest) {
    if (auto* tensor = part.get_if<NodePtr>()) {
      const auto subscripts = tensor_subscripts(part, rest);
      assign_tensor(context, *tensor, {subscripts.data(), subscripts.size()}, held);
      return;
    }
    require_nesting_room(held, path.size());
    if (part.is<DictPtr>()) {
      const std::string_view key = key_of(rest.front());
      unshare(context, part);
      part.as<DictPtr>()->set(key, std::move(held));
      return;
    }
    change_within(context, part, rest, 0, [&](Value& item, Path /*nothing*/) { item = std::move(held); });
  });
}

void update_at(Context& context, Value& root, std::span<const Accessor> path, Operator op,
               const Value& operand) {
  const Value held = operand;  // NOLINT(performance-unnecessary-copy-initialization): as in assign_at
  change_within(context, root, path, 0, [&](Value& part, Path rest) {
    if (rest.empty()) {
      require_nesting_room(held, path.size());
      apply_update(context, op, part, held);
      return;
    }
    const auto subscripts = tensor_subscripts(part, rest);
    update_tensor(context, op, *part.get_if<NodePtr>(), {subscripts.data(), subscripts.size()}, held);
  });
}

void erase_at(Context& context, Value& root, std::span<const Accessor> path) {
  change_within(context, root, path, 1, [&](Value& part, Path rest) {
    if (part.is<NodePtr>()) {
      fail(ErrorKind::type, "cannot delete part of a tensor; index the elements to keep instead");
    }
    const std::size_t position = position_of(context, part, rest.front());
    unshare(context, part);
    if (const auto* dict = part.get_if<DictPtr>()) {
      (*dict)->erase(position);
    } else {
      part.as<TuplePtr>()->erase(position);
    }
  });
}

}  // namespace ricci::core
