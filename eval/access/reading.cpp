#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "eval/access.hpp"
#include "eval/access/position.hpp"
#include "eval/convert.hpp"
#include "eval/number/integer.hpp"
#include "eval/strings.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

Value slice_of_range(const Range& range, const Range& indices) {
  Range picked{range.at(indices.start), 0, indices.size, range.at(indices.stop)};
  if (__builtin_mul_overflow(range.step, indices.step, &picked.step)) {
    fail(ErrorKind::limit, "the step of the sliced range passes the limit of 64 bits");
  }
  return std::make_shared<const Range>(picked);
}

Value slice_of_sequence(Context& context, const Value& sequence, const Range& indices) {
  if (const auto* string = sequence.get_if<StringPtr>()) {
    return pick_code_points(context, **string, indices);
  }
  if (const auto* range = sequence.get_if<RangePtr>()) {
    return slice_of_range(**range, indices);
  }
  expect_items(context, indices.size);
  const std::span<const Value> items = sequence.as<TuplePtr>()->items();
  std::vector<Value> picked;
  picked.reserve(indices.size);
  for (std::int64_t index = 0; index < indices.size; ++index) {
    picked.push_back(items[indices.at(index)]);
  }
  return make_tuple(context.budget(), std::move(picked));
}

/// Lets a column of strings follow its table through a filter or a sort.
Value picks_of_tuple(Context& context, const Tuple& tuple, const NodePtr& picks) {
  const auto length = static_cast<std::int64_t>(tuple.size());
  const Array positions = to_host(context, index_tensor(context, make_count(length, picks->device()), picks));
  expect_items(context, positions.size());
  std::vector<Value> picked;
  const Charge charge(context.budget(), positions.size() * sizeof(Value));
  picked.reserve(positions.size());
  for (std::int64_t index = 0; index < positions.size(); ++index) {
    picked.push_back(tuple.items()[positions.elements<std::int64_t>()[index]]);
  }
  return make_tuple(context.budget(), std::move(picked));
}

std::optional<Value> number_attribute(Context& context, const Value& number, std::string_view name) {
  const auto* complex = number.get_if<Complex>();
  if (name == "real") {
    return complex != nullptr ? complex->real() : number;
  }
  if (name == "imag") {
    return complex != nullptr ? complex->imag() : number.is<double>() ? Value(0.0) : Value(std::int64_t{0});
  }
  if (name == "T") {
    return number;
  }
  // The other attributes do not depend on the number, which may fit no tensor.
  return tensor_attribute(context, to_tensor(context, name == "dtype" ? number : Value(false)), name);
}

[[noreturn]] void refuse_attribute(const Value& object, std::string_view name) {
  constexpr auto attributes = std::to_array<std::string_view>(
      {"shape", "ndim", "size", "dtype", "device", "T", "mT", "real", "imag"});
  std::string hint = object.is<NodePtr>() || object.is_number() ? suggestion(name, attributes) : "";
  if (hint.empty() && std::ranges::count(attributes, name) != 0) {
    hint = "; only tensors have: use len, or array";
  } else if (hint.empty()) {
    hint = fmt::format("; to call a function on it, write .{:.80}()", name);
  }
  fail(ErrorKind::name, "{} has no attribute '{:.80}'{}", describe(object), name, hint);
}

}  // namespace

std::int64_t position_in_sequence(Context& context, const Value& sequence, const Value& index) {
  const std::int64_t written = to_integer(context, index, "an index");
  const std::int64_t length = length_of(sequence);
  if (written < -length || written >= length) {
    fail(ErrorKind::value, "index {} is out of range for {} of length {}", written, describe(sequence),
         length);
  }
  return written < 0 ? written + length : written;
}

std::size_t position_in_dict(const Dict& dict, std::string_view key) {
  if (const std::optional<std::size_t> position = dict.position(key)) {
    return *position;
  }
  const std::vector<std::string_view> keys(dict.keys().begin(), dict.keys().end());
  fail(ErrorKind::name, "the dict has no key '{:.80}'{}", key, suggestion(key, keys));
}

std::size_t position_of_field(const Tuple& tuple, std::string_view name) {
  const std::span<const std::string_view> fields = tuple.fields();
  const auto found = std::ranges::find(fields, name);
  if (found == fields.end()) {
    fail(ErrorKind::name, "the tuple has no field '{:.80}', only {}", name, fmt::join(fields, ", "));
  }
  return found - fields.begin();
}

void refuse_compared_labels(const Value& object, const SyntaxNode& written, const Value& subscript) {
  if (subscript.is<bool>() && object.is<NodePtr>() && compares_text(written)) {
    fail(ErrorKind::type,
         "comparing with a string gives one bool, not a mask: write array(map(s -> s == \"…\", column))");
  }
}

bool compares_text(const SyntaxNode& written) {
  return written.kind == SyntaxKind::comparison &&
         std::ranges::any_of(written.children, [](const SyntaxNode* side) {
           return std::holds_alternative<std::string>(side->literal);
         });
}

Value get_item(Context& context, const Value& object, const Value& subscript) {
  if (const auto* tensor = object.get_if<NodePtr>()) {
    return index_tensor(context, *tensor, subscript);
  }
  if (object.is<DictPtr>()) {
    return get_attribute(context, object, to_text(subscript, "a dict's key"));
  }
  if (!object.is<TuplePtr>() && !object.is<StringPtr>() && !object.is<RangePtr>()) {
    fail(ErrorKind::type, "cannot index {}", describe(object));
  }
  if (const auto* slice = subscript.get_if<SlicePtr>()) {
    return slice_of_sequence(context, object, (*slice)->over(length_of(object)));
  }
  if (const auto* picks = subscript.get_if<NodePtr>();
      picks != nullptr && (*picks)->rank() == 1 && object.is<TuplePtr>()) {
    return picks_of_tuple(context, *object.as<TuplePtr>(), *picks);
  }
  const std::int64_t position = position_in_sequence(context, object, subscript);
  if (const auto* tuple = object.get_if<TuplePtr>()) {
    return (*tuple)->items()[position];
  }
  if (const auto* range = object.get_if<RangePtr>()) {
    return (*range)->at(position);
  }
  return pick_code_points(context, *object.as<StringPtr>(), {.start = position, .size = 1});
}

Value get_attribute(Context& context, const Value& object, std::string_view name) {
  if (const auto* dict = object.get_if<DictPtr>()) {
    return (*dict)->values().items()[position_in_dict(**dict, name)];
  }
  if (const auto* tuple = object.get_if<TuplePtr>(); tuple != nullptr && !(*tuple)->fields().empty()) {
    return (*tuple)->items()[position_of_field(**tuple, name)];
  }
  std::optional<Value> found;
  if (const auto* tensor = object.get_if<NodePtr>()) {
    found = tensor_attribute(context, *tensor, name);
  } else if (object.is_number()) {
    found = number_attribute(context, object, name);
  }
  if (!found) {
    refuse_attribute(object, name);
  }
  return std::move(*found);
}

Value make_slice(Context& context, const Value& start, const Value& stop, const Value& step) {
  const auto bound = [&](const Value& value) -> std::optional<std::int64_t> {
    if (value.is<None>()) {
      return std::nullopt;
    }
    return value.is_integer() ? saturated_integer(value) : to_integer(context, value, "each part of a slice");
  };
  return std::make_shared<const Slice>(Slice{bound(start), bound(stop), bound(step)});
}

}  // namespace ricci::core
