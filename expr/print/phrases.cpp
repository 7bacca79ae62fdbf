#include "expr/print/phrases.hpp"

#include <boost/container_hash/hash.hpp>
#include <charconv>

#include "algebra/error.hpp"

namespace ricci::core::printing {
namespace {

// What is assumed of a symbolic extent, so that `2 * n` and `m * n` need no cast.
constexpr double largest_extent = 0x1p31;

TensorType integer_type() {
  return {DType::int64, {}};
}

std::uint32_t hash_of(const Phrase& phrase) {
  std::size_t hash = std::hash<std::string>()(phrase.text) + static_cast<std::size_t>(phrase.kind);
  boost::hash_range(hash, phrase.parts.begin(), phrase.parts.end());
  return static_cast<std::uint32_t>(hash);
}

}  // namespace

bool Phrases::ByStructure::operator()(const Entry& left, const Entry& right) const {
  const Phrase& first = (*phrases)[left.id];
  const Phrase& second = (*phrases)[right.id];
  return first.is(second.kind, second.text) && first.parts == second.parts && first.type == second.type;
}

Phrases::Phrases(const Workshop& workshop)
    : workshop_(workshop),
      charge_(workshop.budget, 0),
      ids_(0, ByStructure{&phrases_}, ByStructure{&phrases_}) {}

Id Phrases::add(Phrase phrase) {
  throw_if_stopped(workshop_.stop);
  phrase.holds_names = phrase.kind == Kind::name ||
                       std::ranges::any_of(phrase.parts, [&](Id part) { return phrases_[part].holds_names; });
  if (phrase.type.dtype == DType::bool_) {
    phrase.bound = 1;
  }
  const std::size_t bytes = sizeof(Phrase) + phrase.text.size() + phrase.parts.size() * sizeof(Id);
  phrases_.push_back(std::move(phrase));
  const auto [place, is_new] = ids_.insert({static_cast<Id>(phrases_.size() - 1), hash_of(phrases_.back())});
  if (is_new) {
    charge_.resize(charge_.bytes() + bytes);
  } else {
    phrases_.pop_back();
  }
  return place->id;
}

Id Phrases::symbol(const std::string& name, const TensorType& type) {
  const Id id = add({Kind::name, name, {}, type});
  taken_.insert(name);
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    if (const std::optional<std::string> length = Extent(type.shape[axis]).name()) {
      taken_.insert(*length);
      Measure& best = measures_.try_emplace(*length, Measure{id, axis}).first->second;
      if (std::pair(axis, type.shape.size()) < std::pair(best.axis, phrases_[best.symbol].rank())) {
        best = {id, axis};
      }
    }
  }
  return id;
}

Id Phrases::word(std::string text) {
  return add({Kind::word, std::move(text)});
}

Id Phrases::integer(std::int64_t value) {
  return integer(std::to_string(value));
}

Id Phrases::integer(std::string_view digits) {
  if (digits.starts_with('-')) {
    return negative(integer(digits.substr(1)));
  }
  Phrase number{Kind::number, std::string(digits), {}, integer_type()};
  std::from_chars(digits.begin(), digits.end(), number.bound);  // Out of range, it stays infinite.
  return add(std::move(number));
}

Id Phrases::named_extent(const std::string& name) {
  taken_.insert(name);
  Ids measured;
  if (const auto found = measures_.find(name); found != measures_.end()) {
    const auto [holder, axis] = found->second;
    measured.push_back(axis == 0 ? call("len", {holder}, integer_type())
                                 : subscript(attribute(holder, "shape", integer_type()),
                                             {integer(static_cast<std::int64_t>(axis))}, {}));
  }
  return add({Kind::name, name, std::move(measured), integer_type(), largest_extent});
}

Id Phrases::extent(const Extent& length) {
  std::vector<std::pair<Extent::Names, std::int64_t>> terms(length.terms().begin(), length.terms().end());
  std::ranges::stable_sort(terms, {},
                           [](const auto& term) { return std::pair(term.second < 0, term.first.empty()); });
  std::optional<Id> total;
  for (const auto& [names, coefficient] : terms) {
    std::optional<Id> term;
    if (names.empty() || std::abs(coefficient) != 1) {
      term = integer(std::abs(coefficient));
    }
    for (const std::string& name : names) {
      term = term ? times(*term, named_extent(name)) : named_extent(name);
    }
    const Id with_sign = coefficient < 0 ? negative(*term) : *term;
    total = total ? plus(*total, with_sign) : with_sign;
  }
  return total ? *total : integer(0);
}

Id Phrases::shape(const Shape& extents) {
  Ids items;
  for (const std::int64_t code : extents) {
    items.push_back(extent(code));
  }
  return items.size() == 1 ? items.front() : tuple(std::move(items));
}

TensorType Phrases::common_type(std::span<const Id> operands) const {
  TensorType common{DType::bool_, {}};
  for (const Id operand : operands) {
    const TensorType& type = phrases_[operand].type;
    common.shape = broadcast_shapes(common.shape, type.shape).value();
    if (is_plain_dtype(common.dtype)) {
      common.dtype = is_plain_dtype(type.dtype) ? promote(common.dtype, type.dtype) : type.dtype;
    }
  }
  return common;
}

Id Phrases::negative(Id operand) {
  const Phrase& phrase = phrases_[operand];
  return phrase.kind == Kind::negative ? phrase.parts[0]
                                       : add({Kind::negative, "-", {operand}, phrase.type, phrase.bound});
}

Id Phrases::signed_sum(Id left, Id right, bool subtracts) {
  if (phrases_[right].kind == Kind::negative) {
    return signed_sum(left, phrases_[right].parts[0], !subtracts);
  }
  return add({Kind::sum,
              subtracts ? "-" : "+",
              {left, right},
              common_type(std::array{left, right}),
              phrases_[left].bound + phrases_[right].bound});
}

Id Phrases::factors(Kind kind, Id left, Id right, TensorType type, double bound) {
  const Phrase& first = phrases_[left];
  if (first.kind == Kind::negative) {
    return negative(factors(kind, first.parts[0], right, std::move(type), bound));
  }
  return add({.kind = kind,
              .text = kind == Kind::product    ? "*"
                      : kind == Kind::quotient ? "/"
                                               : "@",
              .parts = {left, right},
              .type = std::move(type),
              .bound = bound,
              .opens_with_bool = first.opens_with_bool || first.type.dtype == DType::bool_});
}

Id Phrases::times(Id left, Id right) {
  TensorType type = common_type(std::array{left, right});
  const double bound = phrases_[left].bound * phrases_[right].bound;
  if (left == right && type.dtype != DType::bool_) {
    return add({Kind::power, "^", {left, integer(2)}, std::move(type), bound});
  }
  return factors(Kind::product, left, right, std::move(type), bound);
}

Id Phrases::product(std::span<const Id> operands) {
  Id all = operands.front();
  for (const Id operand : operands.subspan(1)) {
    all = times(all, operand);
  }
  return all;
}

Id Phrases::over(Id left, Id right) {
  TensorType type = common_type(std::array{left, right});
  type.dtype = is_inexact(type.dtype) ? type.dtype : DType::float64;
  return factors(Kind::quotient, left, right, std::move(type), Phrase().bound);
}

Id Phrases::matmul(Id left, Id right) {
  const TensorType& first = phrases_[left].type;
  const TensorType& second = phrases_[right].type;
  const auto batch_of = [](const Shape& extents) {
    return Shape(extents.begin(), extents.end() - std::min<std::size_t>(extents.size(), 2));
  };
  TensorType type{promote(first.dtype, second.dtype),
                  broadcast_shapes(batch_of(first.shape), batch_of(second.shape)).value()};
  if (first.shape.size() > 1) {
    type.shape.push_back(first.shape[first.shape.size() - 2]);
  }
  if (second.shape.size() > 1) {
    type.shape.push_back(second.shape.back());
  }
  if (phrases_[right].kind == Kind::negative) {
    return negative(matmul(left, phrases_[right].parts[0]));
  }
  return factors(Kind::matmul, left, right, std::move(type), Phrase().bound);
}

Id Phrases::transposed(Id matrices) {
  const Phrase& phrase = phrases_[matrices];
  const char* const name = phrase.rank() == 2 ? "T" : "mT";
  if (phrase.is(Kind::attribute, name)) {
    return phrase.parts[0];
  }
  if (phrase.kind == Kind::negative) {
    return negative(transposed(phrase.parts[0]));
  }
  TensorType type = phrase.type;
  std::swap(type.shape[phrase.rank() - 2], type.shape.back());
  return attribute(matrices, name, std::move(type));
}

Id Phrases::call(std::string_view function, Ids arguments, TensorType type) {
  return add({Kind::call, std::string(function), std::move(arguments), std::move(type)});
}

Id Phrases::keyword(std::string name, Id value) {
  return add({Kind::keyword, std::move(name), {value}});
}

Id Phrases::attribute(Id whole, std::string name, TensorType type) {
  return add({Kind::attribute, std::move(name), {whole}, std::move(type)});
}

Id Phrases::subscript(Id tensor, const Ids& indices, Shape shape) {
  Ids parts{tensor};
  parts.insert(parts.end(), indices.begin(), indices.end());
  return add({Kind::subscript, {}, std::move(parts), {phrases_[tensor].type.dtype, std::move(shape)}});
}

Id Phrases::tuple(Ids items) {
  return add({Kind::tuple, {}, std::move(items)});
}

}  // namespace ricci::core::printing
