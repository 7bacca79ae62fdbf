#include "eval/comparison.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "algebra/scalar.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/number.hpp"
#include "eval/number/arithmetic.hpp"
#include "eval/operators.hpp"
#include "eval/pace.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

template <class T>
bool both(const Value& left, const Value& right) {
  return left.is<T>() && right.is<T>();
}

bool equal_ranges(const Range& left, const Range& right) {
  return left.size == right.size && (left.size == 0 || left.start == right.start) &&
         (left.size <= 1 || left.step == right.step);
}

/// The dtype that a value stands for when it is compared with `other`.
std::optional<DType> compared_dtype(const Value& value, const Value& other) {
  return value.is<StringPtr>() && other.is<DType>() ? dtype_named(value.as<StringPtr>()->text)
                                                    : named_dtype(value);
}

/// One comparison, which may walk far: containers that share parts can be exponentially large.
class Comparer {
 public:
  explicit Comparer(Context& context) : context_(&context), pace_(context) {}

  bool equal(const Value& left, const Value& right) {
    pace_.step();
    if (const std::optional<bool> numeric = compare_numerically(Operator::equal, left, right)) {
      return *numeric;
    }
    if (both<StringPtr>(left, right)) {
      return std::is_eq(compare_strings(left, right));
    }
    if (both<RangePtr>(left, right)) {
      return equal_ranges(*left.as<RangePtr>(), *right.as<RangePtr>());
    }
    if (left.variant() == right.variant()) {
      return true;
    }
    if (both<TuplePtr>(left, right)) {
      return std::ranges::equal(left.as<TuplePtr>()->items(), right.as<TuplePtr>()->items(),
                                [&](const Value& a, const Value& b) { return equal(a, b); });
    }
    if (both<DictPtr>(left, right)) {
      return equal_dicts(*left.as<DictPtr>(), *right.as<DictPtr>());
    }
    const std::optional<DType> dtype = compared_dtype(left, right);
    return dtype && dtype == compared_dtype(right, left);
  }

  bool ordered(Operator op, const Value& left, const Value& right) {
    if (const std::optional<bool> numeric = compare_numerically(op, left, right)) {
      return *numeric;
    }
    if (both<StringPtr>(left, right)) {
      return order_satisfies(compare_strings(left, right), op);
    }
    if (!both<TuplePtr>(left, right)) {
      refuse_operands(op, left, right);
    }
    const std::span<const Value> a = left.as<TuplePtr>()->items();
    const std::span<const Value> b = right.as<TuplePtr>()->items();
    for (std::size_t index = 0; index < std::min(a.size(), b.size()); ++index) {
      if (!equal(a[index], b[index])) {
        return ordered(op, a[index], b[index]);
      }
    }
    return order_satisfies(a.size() <=> b.size(), op);
  }

  /// Plain numbers and strings have no address that a program could tell, so they go by kind and value.
  bool identical(const Value& left, const Value& right) {
    if (both<double>(left, right)) {
      return std::bit_cast<std::uint64_t>(left.as<double>()) ==
             std::bit_cast<std::uint64_t>(right.as<double>());
    }
    return both<StringPtr>(left, right) || both<BigIntegerPtr>(left, right)
               ? equal(left, right)
               : left.variant() == right.variant();
  }

  bool within(Operator op, const Value& wanted, const Value& whole) {
    if (const auto* tuple = whole.get_if<TuplePtr>()) {
      return std::ranges::any_of((*tuple)->items(), [&](const Value& held) { return equal(wanted, held); });
    }
    if (const auto* dict = whole.get_if<DictPtr>()) {
      return wanted.is<StringPtr>() && (*dict)->find(wanted.as<StringPtr>()->text) != nullptr;
    }
    if (const auto* range = whole.get_if<RangePtr>()) {
      return within_range(wanted, **range);
    }
    if (const auto* tensor = whole.get_if<NodePtr>()) {
      return meet_as_tensors(wanted, whole) && tensor_contains(*context_, *tensor, wanted);
    }
    if (!both<StringPtr>(wanted, whole)) {
      refuse_operands(op, wanted, whole);
    }
    const std::string& text = whole.as<StringPtr>()->text;
    const std::string& part = wanted.as<StringPtr>()->text;
    pace_.step_over_bytes(text.size());
    // Linear at worst, where std::string::find is quadratic.
    return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
  }

 private:
  std::optional<bool> compare_numerically(Operator op, const Value& left, const Value& right) {
    if (left.is_number() && right.is_number()) {
      return number_operator(*context_, op, left, right).as<bool>();
    }
    if (meet_as_tensors(left, right)) {
      return truth(*context_, tensor_operator(*context_, op, left, right));
    }
    return std::nullopt;
  }

  /// The order of UTF-8 bytes is that of code points.
  std::strong_ordering compare_strings(const Value& left, const Value& right) {
    const std::string& a = left.as<StringPtr>()->text;
    const std::string& b = right.as<StringPtr>()->text;
    pace_.step_over_bytes(std::min(a.size(), b.size()));
    return a <=> b;
  }

  bool equal_dicts(const Dict& left, const Dict& right) {
    return left.size() == right.size() && std::ranges::all_of(left.keys(), [&](const std::string& key) {
             const Value* other = right.find(key);
             return other != nullptr && equal(*left.find(key), *other);
           });
  }

  bool within_range(const Value& wanted, const Range& range) {
    if (const auto* tensor = wanted.get_if<NodePtr>()) {
      return within_range(item(*context_, *tensor), range);
    }
    if (!wanted.is_number() || range.size == 0) {
      return false;
    }
    const std::int64_t integer = wanted.is<std::int64_t>()
                                     ? wanted.as<std::int64_t>()
                                     : convert<std::int64_t>(number_as_complex(wanted).real());
    const std::int64_t last = range.at(range.size - 1);
    if (integer < std::min(range.start, last) || integer > std::max(range.start, last)) {
      return false;
    }
    return equal(wanted, range.at(Range::between(range.start, integer, range.step).size));
  }

  Context* context_;
  Pace pace_;
};

}  // namespace

bool converts_to_tensor(const Value& value) {
  return value.is<NodePtr>() || value.is_number() || value.is<TuplePtr>() || value.is<RangePtr>();
}

bool meet_as_tensors(const Value& left, const Value& right) {
  return (left.is<NodePtr>() && converts_to_tensor(right)) ||
         (right.is<NodePtr>() && converts_to_tensor(left));
}

bool comparison_holds(Context& context, Operator op, const Value& left, const Value& right) {
  Comparer comparer(context);
  switch (op) {
    case Operator::equal:
    case Operator::not_equal:
      return comparer.equal(left, right) == (op == Operator::equal);
    case Operator::in:
    case Operator::not_in:
      return comparer.within(op, left, right) == (op == Operator::in);
    case Operator::is:
    case Operator::is_not:
      return comparer.identical(left, right) == (op == Operator::is);
    default:
      return comparer.ordered(op, left, right);
  }
}

}  // namespace ricci::core
