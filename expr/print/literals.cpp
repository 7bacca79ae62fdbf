#include "expr/print/literals.hpp"

#include <fmt/format.h>

#include <cmath>

#include "algebra/error.hpp"

namespace ricci::core::printing {
namespace {

// A literal is taken apart or written anew only up to this size, so that the cost of a node is bounded.
constexpr std::int64_t most_entries = 256;

bool is_small(const Shape& shape) {
  return !is_symbolic(shape) && element_count(shape) > 0 && element_count(shape) <= most_entries;
}

/// The fewest digits that tell it apart in its own type.
template <class Real>
Id real_literal(Phrases& phrases, Real value) {
  if (std::isnan(value)) {
    return phrases.add({Kind::constant, "nan"});
  }
  if (std::signbit(value)) {
    return phrases.negative(value == 0 ? phrases.add({Kind::number, "0.0"}) : real_literal(phrases, -value));
  }
  if (std::isinf(value)) {
    return phrases.add({Kind::constant, "inf"});
  }
  std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? phrases.integer(text)
                                                       : phrases.add({Kind::number, std::move(text)});
}

template <class Real>
Id complex_literal(Phrases& phrases, std::complex<Real> value) {
  if (value.imag() == 0) {
    return real_literal(phrases, value.real());
  }
  const TensorType type{DType::complex128, {}};
  const Real size = std::abs(value.imag());
  const Id imaginary = std::isfinite(size) ? phrases.add({Kind::number, fmt::format("{}j", size), {}, type})
                                           : phrases.times(real_literal(phrases, size),
                                                           phrases.add({Kind::number, "1j", {}, type}));
  const Id with_sign = value.imag() < 0 ? phrases.negative(imaginary) : imaginary;
  return value.real() == 0 ? with_sign : phrases.plus(real_literal(phrases, value.real()), with_sign);
}

/// An integer phrase as a float64 one.
Id with_point(Phrases& phrases, Id id) {
  const Phrase& phrase = phrases[id];
  if (phrase.kind == Kind::number) {
    return phrases.add({Kind::number, phrase.text + ".0"});
  }
  if (phrase.kind == Kind::negative && phrases[phrase.parts[0]].kind == Kind::number) {
    return phrases.negative(with_point(phrases, phrase.parts[0]));
  }
  if (phrase.kind == Kind::list && is_small(phrase.type.shape)) {
    Ids items;
    for (const Id item : phrase.parts) {
      items.push_back(in_dtype(phrases, item, DType::float64));
    }
    return list_of(phrases, std::move(items));
  }
  if (phrase.is(Kind::call, "where") && phrases[phrase.parts[1]].is_plain() &&
      phrases[phrase.parts[2]].is_plain()) {
    return phrases.call("where",
                        {phrase.parts[0], in_dtype(phrases, phrase.parts[1], DType::float64),
                         in_dtype(phrases, phrase.parts[2], DType::float64)},
                        {DType::float64, phrase.type.shape});
  }
  return phrases.call("float64", {id}, {DType::float64, phrase.type.shape});
}

bool is_identity(const Phrases& phrases, std::span<const Id> entries, const Shape& shape) {
  if (shape.size() != 2 || shape[0] != shape[1]) {
    return false;
  }
  for (std::int64_t index = 0; index < std::ssize(entries); ++index) {
    if (!phrases[entries[index]].is(Kind::number, index % (shape[0] + 1) == 0 ? "1" : "0")) {
      return false;
    }
  }
  return true;
}

}  // namespace

Id scalar_literal(Phrases& phrases, const Scalar& value) {
  switch (info(value.dtype()).kind) {
    case DTypeKind::boolean:
      return phrases.add({Kind::word, value.as<bool>() ? "True" : "False", {}, {DType::bool_, {}}});
    case DTypeKind::unsigned_integer:
      return phrases.integer(std::to_string(value.as<std::uint64_t>()));
    case DTypeKind::signed_integer:
      return phrases.integer(value.as<std::int64_t>());
    case DTypeKind::floating:
      return value.dtype() == DType::float64 ? real_literal(phrases, value.as<double>())
                                             : real_literal(phrases, value.as<float>());
    default:
      return value.dtype() == DType::complex128 ? complex_literal(phrases, value.as<std::complex<double>>())
                                                : complex_literal(phrases, value.as<std::complex<float>>());
  }
}

Id tensor_literal(Phrases& phrases, const Array& elements) {
  const Charge charge(phrases.workshop().budget, static_cast<std::size_t>(elements.size()) * sizeof(Id));
  std::vector<Id> entries;
  entries.reserve(elements.size());
  for (std::int64_t index = 0; index < elements.size(); ++index) {
    const std::byte* const element = elements.data() + index * info(elements.dtype).size;
    entries.push_back(scalar_literal(phrases, Scalar::read(elements.dtype, element)));
  }
  if (std::ranges::count(entries, entries.front()) == std::ssize(entries)) {
    return entries.front();
  }
  if (elements.dtype == DType::float64 && is_identity(phrases, entries, elements.shape())) {
    return phrases.call("eye", {phrases.integer(elements.shape()[0])}, {DType::float64, elements.shape()});
  }
  if (is_plain_dtype(elements.dtype)) {
    return nested_list(phrases, entries, elements.shape());
  }
  // A cast gives each number its dtype directly, so that none is lost on the way.
  return in_dtype(phrases, nested_list(phrases, entries, elements.shape()), elements.dtype);
}

Id list_of(Phrases& phrases, Ids items) {
  Phrase list{.kind = Kind::list, .type = {DType::bool_, phrases[items.front()].type.shape}, .bound = 0};
  list.type.shape.insert(list.type.shape.begin(), std::ssize(items));
  for (Id& item : items) {
    constexpr double largest_word = 0x1p64;
    if (const Phrase& phrase = phrases[item];
        phrase.is_plain() && phrase.type.dtype == DType::int64 && phrase.bound > largest_word) {
      item = with_point(phrases, item);  // No tensor holds such an integer.
    }
    list.type.dtype = promote(list.type.dtype, phrases[item].type.dtype);
    list.bound = std::max(list.bound, phrases[item].bound);
  }
  list.parts = std::move(items);
  return phrases.add(std::move(list));
}

std::optional<Ids> entries_of(Phrases& phrases, Id id, const Shape& shape) {
  const Phrase& phrase = phrases[id];
  if (!is_small(shape)) {
    return std::nullopt;
  }
  const auto count = static_cast<std::size_t>(element_count(shape));
  if (phrase.is_scalar()) {
    return Ids(count, id);
  }
  if (phrase.is(Kind::call, "eye") && phrase.type.shape == shape) {
    Ids entries(count, phrases.integer(0));
    for (std::size_t index = 0; index < count; index += shape[0] + 1) {
      entries[index] = phrases.integer(1);
    }
    return entries;
  }
  if (phrase.kind != Kind::list) {
    return std::nullopt;
  }
  const Shape inner(shape.begin() + 1, shape.end());
  Ids entries;
  for (std::int64_t index = 0; index < shape[0]; ++index) {
    const Id item = phrase.rank() < shape.size() ? id : phrase.parts[index % phrase.parts.size()];
    const std::optional<Ids> row = entries_of(phrases, item, inner);
    if (!row) {
      return std::nullopt;
    }
    entries.insert(entries.end(), row->begin(), row->end());
  }
  return entries;
}

Id nested_list(Phrases& phrases, std::span<const Id> entries, const Shape& shape) {
  if (shape.empty()) {
    return entries.front();
  }
  const Shape inner(shape.begin() + 1, shape.end());
  const std::size_t step = entries.size() / shape.front();
  Ids items;
  for (std::size_t first = 0; first < entries.size(); first += step) {
    items.push_back(nested_list(phrases, entries.subspan(first, step), inner));
  }
  return list_of(phrases, std::move(items));
}

Id in_dtype(Phrases& phrases, Id id, DType dtype) {
  const TensorType& type = phrases[id].type;
  if (type.dtype == dtype) {
    return id;
  }
  if (type.dtype == DType::int64 && dtype == DType::float64) {
    return with_point(phrases, id);
  }
  if (dtype == DType::bool_) {
    return phrases.add({Kind::infix, "!=", {id, phrases.integer(0)}, {dtype, type.shape}});
  }
  return phrases.call(info(dtype).name, {id}, {dtype, type.shape});
}

Id in_shape(Phrases& phrases, Id id, const TensorType& type) {
  const Id typed = is_plain_dtype(type.dtype) ? id : in_dtype(phrases, id, type.dtype);
  const Phrase& phrase = phrases[typed];
  if (phrase.type.shape == type.shape) {
    return typed;
  }
  const TensorType spread{phrase.type.dtype, type.shape};
  const std::size_t added = type.shape.size() - phrase.rank();
  const bool only_adds_axes =
      Extent::product(type.shape) == Extent::product(phrase.type.shape) && element_count(type.shape) != 0;
  if (only_adds_axes && (phrase.is_scalar() || phrase.kind == Kind::list)) {
    Id list = typed;
    for (std::size_t axis = 0; axis < added; ++axis) {
      list = list_of(phrases, {list});
    }
    return list;
  }
  if (only_adds_axes) {
    Ids indices(added, phrases.word("None"));
    indices.push_back(phrases.add({Kind::slice, {}, {phrases.word(""), phrases.word("")}}));
    return phrases.subscript(typed, indices, type.shape);
  }
  const Id shape = phrases.shape(type.shape);
  if (!phrase.is_scalar()) {
    return phrases.call("broadcast_to", {typed, shape}, spread);
  }
  if (type.dtype != DType::float64) {
    constexpr std::int64_t few = 4;
    if (phrase.kind == Kind::number && is_small(type.shape) && element_count(type.shape) <= few) {
      return nested_list(phrases, std::vector<Id>(element_count(type.shape), typed), type.shape);
    }
    return phrases.call("full", {shape, typed}, spread);
  }
  if (phrase.is(Kind::number, "0")) {
    return phrases.call("zeros", {shape}, type);
  }
  const Id ones = phrases.call("ones", {shape}, type);
  if (phrase.is(Kind::number, "1")) {
    return ones;
  }
  if (phrase.kind == Kind::product && phrases[phrase.parts[1]].is(Kind::number, "1")) {
    return phrases.times(phrase.parts[0], ones);  // It was written so.
  }
  return typed == phrases.integer(-1) ? phrases.negative(ones) : phrases.times(typed, ones);
}

Id in_type(Phrases& phrases, Id id, const TensorType& type) {
  return in_dtype(phrases, in_shape(phrases, id, type), type.dtype);
}

}  // namespace ricci::core::printing
