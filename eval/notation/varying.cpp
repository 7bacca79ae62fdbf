#include "eval/notation/varying.hpp"

#include <algorithm>

#include "algebra/extent.hpp"

namespace ricci::core::notation {
namespace {

/// `sum + factor * term`.
std::optional<Affine> add_multiple(Affine sum, std::int64_t factor, const Affine& term) {
  const auto overflows = [&](std::int64_t& total, std::int64_t part) {
    return __builtin_mul_overflow(factor, part, &part) || __builtin_add_overflow(total, part, &total) ||
           is_symbolic(total);
  };
  if (is_symbolic(factor)) {
    return std::nullopt;
  }
  if (is_symbolic(sum.start) || is_symbolic(term.start)) {
    sum.start = (Extent(sum.start) + Extent(factor) * Extent(term.start)).code();
  } else if (overflows(sum.start, term.start)) {
    return std::nullopt;
  }
  for (const Affine::Step& step : term.steps) {
    auto same = std::ranges::find(sum.steps, step.index, &Affine::Step::index);
    if (same == sum.steps.end()) {
      same = sum.steps.insert(same, {step.index, 0});
    }
    if (overflows(same->step, step.step)) {
      return std::nullopt;
    }
  }
  return sum;
}

}  // namespace

IndexSet either(const IndexSet& left, const IndexSet& right) {
  IndexSet result;
  std::set_union(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(result));
  return result;
}

IndexSet without(const IndexSet& whole, const IndexSet& part) {
  IndexSet result;
  std::set_difference(whole.begin(), whole.end(), part.begin(), part.end(), std::back_inserter(result));
  return result;
}

bool contains(const IndexSet& set, IndexId index) {
  return std::binary_search(set.begin(), set.end(), index);
}

std::int64_t Affine::step_of(IndexId index) const {
  const auto found = std::ranges::find(steps, index, &Step::index);
  return found != steps.end() ? found->step : 0;
}

bool Affine::is_never_positive() const {
  return start <= 0 && !is_symbolic(start) &&
         std::ranges::all_of(steps, [](const Step& step) { return step.step <= 0; });
}

std::optional<Affine> combine(Operator op, const Affine& left, const Affine& right) {
  switch (op) {
    case Operator::add:
    case Operator::identity:
      return add_multiple(left, 1, right);
    case Operator::subtract:
    case Operator::negate:
      return add_multiple(left, -1, right);
    case Operator::multiply:
      if (left.steps.empty()) {
        return add_multiple({}, left.start, right);
      }
      return right.steps.empty() ? add_multiple({}, right.start, left) : std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace ricci::core::notation
