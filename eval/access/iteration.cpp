#include "algebra/extent.hpp"
#include "eval/access.hpp"
#include "eval/containers.hpp"
#include "eval/strings.hpp"
#include "eval/tensor/indexing.hpp"

namespace ricci::core {
namespace {

std::optional<std::int64_t> count_of_items(const Value& value) {
  if (const auto* range = value.get_if<RangePtr>()) {
    return (*range)->size;
  }
  if (const Tuple* members = members_of(value)) {
    return static_cast<std::int64_t>(members->size());
  }
  if (const auto* string = value.get_if<StringPtr>()) {
    return (*string)->length;
  }
  const auto* tensor = value.get_if<NodePtr>();
  return tensor != nullptr && (*tensor)->rank() > 0 ? std::optional((*tensor)->shape().front())
                                                    : std::nullopt;
}

/// The memory that each item takes when iterating makes it.
std::size_t bytes_made_per_item(const Value& iterable) {
  if (iterable.is<NodePtr>()) {
    return sizeof(GraphNode);
  }
  return iterable.is<StringPtr>() || iterable.is<DictPtr>() ? sizeof(String) : 0;
}

}  // namespace

std::int64_t length_of(const Value& value) {
  const std::optional<std::int64_t> count = count_of_items(value);
  if (!count) {
    fail(ErrorKind::type, "{} has no length", describe(value));
  }
  if (is_symbolic(*count)) {
    fail(ErrorKind::shape, "this has to count the items of a tensor, but there are {}",
         Extent(*count).text());
  }
  return *count;
}

Iterator::Iterator(Value iterable) : iterable_(std::move(iterable)) {
  if (!count_of_items(iterable_)) {
    fail(ErrorKind::type, "cannot iterate over {}{}", describe(iterable_),
         iterable_.is_integer() ? "; to count up to it, use range(…)" : "");
  }
}

std::optional<Value> Iterator::next(Context& context) {
  if (const auto* string = iterable_.get_if<StringPtr>()) {
    // Here the position counts bytes.
    if (static_cast<std::size_t>(position_) == (*string)->text.size()) {
      return std::nullopt;
    }
    const std::string_view code_point = code_point_at((*string)->text, position_);
    Value current = make_string(context.budget(), std::string(code_point));
    position_ += static_cast<std::int64_t>(code_point.size());
    return current;
  }
  if (position_ == length_of(iterable_)) {
    return std::nullopt;
  }
  if (const auto* range = iterable_.get_if<RangePtr>()) {
    return (*range)->at(position_++);
  }
  const auto* dict = iterable_.get_if<DictPtr>();
  Value current = dict != nullptr ? make_string(context.budget(), (*dict)->keys()[position_])
                                  : get_item(context, iterable_, position_);
  ++position_;
  return current;
}

std::vector<Value> items_of(Context& context, const Value& iterable) {
  Iterator iterator(iterable);
  const std::size_t count = length_of(iterable);
  expect_items(context, count, bytes_made_per_item(iterable));
  if (const auto* tuple = iterable.get_if<TuplePtr>()) {
    return {(*tuple)->items().begin(), (*tuple)->items().end()};
  }
  std::vector<Value> items;
  items.reserve(count);
  while (std::optional<Value> current = iterator.next(context)) {
    context.poll();
    items.push_back(std::move(*current));
  }
  return items;
}

}  // namespace ricci::core
