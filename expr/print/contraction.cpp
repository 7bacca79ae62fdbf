#include "expr/print/contraction.hpp"

#include <utility>

#include "algebra/error.hpp"
#include "expr/print/literals.hpp"
#include "expr/print/network.hpp"

namespace ricci::core::printing {
namespace {

using Label = Labels::value_type;

constexpr std::string_view letters = "ijklmnpqrstuvwabcdefghoxyzIJKLMNPQRSTUVWABCDEFGHOXYZ";

bool has(std::span<const Label> labels, Label label) {
  return std::ranges::find(labels, label) != labels.end();
}

std::span<const Label> all_of(const Labels& labels) {
  return {labels.data(), labels.size()};
}

bool ends_with(std::span<const Label> labels, std::span<const Label> end) {
  return end.size() <= labels.size() && std::ranges::equal(labels.last(end.size()), end);
}

/// `A * B` or `sum(A * B)`, if broadcasting lines the factors up.
std::optional<Id> entrywise(Phrases& phrases, std::span<const Factor> factors, const Labels& result) {
  const Labels& widest = std::ranges::max_element(factors, {}, [](const Factor& factor) {
                           return factor.labels.size();
                         })->labels;
  const bool is_aligned = std::ranges::all_of(
      factors, [&](const Factor& factor) { return ends_with(all_of(widest), all_of(factor.labels)); });
  if (!is_aligned || std::set(widest.begin(), widest.end()).size() != widest.size() ||
      (!result.empty() && result != widest)) {
    return std::nullopt;
  }
  Ids operands;
  for (const Factor& factor : factors) {
    operands.push_back(factor.phrase);
  }
  const Id terms = phrases.product({operands.data(), operands.size()});
  return result.empty() ? phrases.call("sum", {terms}, {phrases[terms].type.dtype, {}}) : terms;
}

/// A chain of `@` over leading axes, if the factors are one path from the result's rows. It ends at the
/// result's columns, or else in a vector.
std::optional<Id> batched_chain(Phrases& phrases, std::vector<Factor> factors, const Labels& result,
                                bool ends_in_vector) {
  const std::size_t core = ends_in_vector ? 1 : 2;
  if (result.size() < core) {
    return std::nullopt;
  }
  const std::span<const Label> batch = all_of(result).first(result.size() - core);
  Label at = result[batch.size()];
  std::set<Label> passed(batch.begin(), batch.end());
  std::optional<Id> chain;
  while (!factors.empty()) {
    throw_if_stopped(phrases.workshop().stop);
    const auto next =
        std::ranges::find_if(factors, [&](const Factor& factor) { return has(all_of(factor.labels), at); });
    if (next == factors.end() || !passed.insert(at).second) {
      return std::nullopt;
    }
    const Factor link = *next;
    factors.erase(next);
    const std::span<const Label> labels = all_of(link.labels);
    if (labels.size() == 1) {
      const bool is_end = ends_in_vector && chain && factors.empty();
      return is_end ? std::optional(phrases.matmul(*chain, link.phrase)) : std::nullopt;
    }
    if (!ends_with(batch, labels.first(labels.size() - 2))) {
      return std::nullopt;
    }
    const bool is_flipped = labels.back() == at;
    const Id matrices = is_flipped ? phrases.transposed(link.phrase) : link.phrase;
    chain = chain ? phrases.matmul(*chain, matrices) : matrices;
    at = labels[labels.size() - (is_flipped ? 2 : 1)];
  }
  return !ends_in_vector && at == result.back() && !passed.contains(at) ? chain : std::nullopt;
}

/// The factors have at most as many labels as there are letters.
Id einsum(Phrases& phrases, std::span<const Factor> factors, const Labels& result, DType dtype) {
  std::map<Label, std::pair<char, std::int64_t>> known;
  std::string subscripts = "\"";
  Ids arguments(1);
  for (const Factor& factor : factors) {
    subscripts += arguments.size() > 1 ? "," : "";
    arguments.push_back(factor.phrase);
    for (std::size_t axis = 0; axis < factor.labels.size(); ++axis) {
      const Label label = factor.labels[axis];
      if (!known.contains(label)) {
        known.emplace(label, std::pair(letters.at(known.size()), phrases[factor.phrase].type.shape[axis]));
      }
      subscripts += known[label].first;
    }
  }
  subscripts += "->";
  TensorType type{dtype, {}};
  for (const Label label : result) {
    subscripts += known[label].first;
    type.shape.push_back(known[label].second);
  }
  arguments.front() = phrases.word(subscripts + '"');
  return phrases.call("einsum", std::move(arguments), std::move(type));
}

/// One einsum, or where the letters run out, one inside another.
Id nested_einsums(Phrases& phrases, std::vector<Factor> factors, const Labels& result, DType dtype) {
  while (true) {
    std::set<Label> used;
    const auto rest = std::ranges::find_if(factors, [&](const Factor& factor) {
      std::set<Label> more = used;
      more.insert(factor.labels.begin(), factor.labels.end());
      const bool fits = more.size() <= letters.size();
      used = fits ? more : used;
      return !fits;
    });
    if (rest == factors.end()) {
      return einsum(phrases, factors, result, dtype);
    }
    Labels kept;
    std::ranges::copy_if(used, std::back_inserter(kept), [&](Label label) {
      return has(all_of(result), label) || std::any_of(rest, factors.end(), [&](const Factor& factor) {
               return has(all_of(factor.labels), label);
             });
    });
    if (rest == factors.begin() + 1 || kept.size() > max_rank) {
      fail(ErrorKind::limit, "a product with more than {} indices open at once cannot be printed", max_rank);
    }
    *(rest - 1) = {einsum(phrases, {factors.begin(), rest}, kept, dtype), kept};
    factors.erase(factors.begin(), rest - 1);
  }
}

Id product_of_tensors(Phrases& phrases, const std::vector<Factor>& factors, const Labels& result,
                      DType dtype) {
  // `sum` widens narrow integers and bools, which `einsum` does not.
  if (total_dtype(dtype) == dtype) {
    if (const std::optional<Id> id = matrix_notation(phrases, factors, result)) {
      return *id;
    }
    if (const std::optional<Id> id = entrywise(phrases, factors, result)) {
      return *id;
    }
  }
  for (const bool ends_in_vector : {false, true}) {
    if (const std::optional<Id> id = batched_chain(phrases, factors, result, ends_in_vector)) {
      return *id;
    }
  }
  return nested_einsums(phrases, factors, result, dtype);
}

}  // namespace

Id contract_phrase(Phrases& phrases, const Contract& how, const Ids& operands, DType dtype) {
  const auto tensors =
      std::ranges::count_if(how.operands, [](const Labels& labels) { return !labels.empty(); });
  // One tensor of integers may stay as it is, since it only ever meets floats.
  bool may_promote = dtype == DType::float64 && tensors > 1;
  bool is_negative = false;
  Ids scalars;
  std::vector<Factor> factors;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    Id id = operands[index];
    if (phrases[id].kind == Kind::negative && dtype == DType::float64) {
      id = phrases[id].parts[0];
      is_negative = !is_negative;
    }
    const Phrase& phrase = phrases[id];
    const bool stays = phrase.type.dtype == DType::int64 &&
                       (phrase.is_scalar() ? dtype == DType::float64 : std::exchange(may_promote, false));
    id = stays ? id : in_dtype(phrases, id, dtype);
    if (!phrase.is_scalar()) {
      factors.push_back({id, how.operands[index]});
    } else if (!phrase.is(Kind::number, "1") || tensors == 0) {
      scalars.push_back(id);
    }
  }
  if (!factors.empty()) {
    scalars.push_back(product_of_tensors(phrases, factors, how.result, dtype));
  }
  const Id all = phrases.product({scalars.data(), scalars.size()});
  return is_negative ? phrases.negative(all) : all;
}

}  // namespace ricci::core::printing
