#include "eval/quick/number_builtins.hpp"

#include <algorithm>
#include <limits>

#include "eval/builtins/builtin.hpp"
#include "eval/containers.hpp"
#include "eval/quick/number_operators.hpp"
#include "expr/graph.hpp"

namespace ricci::core::quick {
namespace {

/// Python's `min` or `max`, where a candidate wins if it `beats` the best so far.
template <Operator beats>
bool choose(std::span<Value> candidates) {
  const Value* best = candidates.data();
  for (const Value& candidate : candidates.subspan(1)) {
    const auto judge = [&](auto wins) {
      best = wins ? &candidate : best;
      return true;
    };
    if (!calculate(beats, candidate, *best, judge)) {
      return false;
    }
  }
  assign(candidates.front(), *best);
  return true;
}

bool replace_by_length(Value& value) {
  if (const auto* tuple = value.get_if<TuplePtr>()) {
    value = static_cast<std::int64_t>((*tuple)->size());
    return true;
  }
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr || (*tensor)->traced() || (*tensor)->rank() == 0) {
    return false;
  }
  value = std::int64_t{(*tensor)->shape().front()};
  return true;
}

}  // namespace

NumberBuiltin::NumberBuiltin(const Builtin& builtin, std::size_t arguments, const HostAlgebra& algebra) {
  // Some powers are other operations, and `where` has rules of its own.
  if (builtin.op && info(*builtin.op).arity == arguments && builtin.op != Op::power &&
      builtin.op != Op::where) {
    kind_ = Kind::map;
    op_ = *builtin.op;
    loop_ = algebra.map_loop(op_, DType::float64);
  }
  struct Shortcut {
    std::string_view name;
    std::size_t least_arguments;
    std::size_t most_arguments;
    Kind kind;
  };
  constexpr std::size_t any = std::numeric_limits<std::size_t>::max();
  static constexpr auto shortcuts = std::to_array<Shortcut>({
      {"range", 1, 3, Kind::range},
      {"min", 2, any, Kind::least},
      {"max", 2, any, Kind::greatest},
      {"len", 1, 1, Kind::length},
      {"int", 1, 1, Kind::integer},
      {"float", 1, 1, Kind::real},
  });
  const auto* found = std::ranges::find(shortcuts, builtin.name, &Shortcut::name);
  if (found != shortcuts.end() && arguments >= found->least_arguments && arguments <= found->most_arguments) {
    kind_ = found->kind;
  }
}

bool NumberBuiltin::call(std::span<Value> arguments) const {
  switch (kind_) {
    case Kind::map:
      return map(arguments);
    case Kind::least:
      return choose<Operator::less>(arguments);
    case Kind::greatest:
      return choose<Operator::greater>(arguments);
    case Kind::length:
      return replace_by_length(arguments[0]);
    case Kind::integer:
      if (const auto* real = arguments[0].get_if<double>(); real != nullptr && std::abs(*real) < 0x1p63) {
        arguments[0].overwrite(static_cast<std::int64_t>(*real));
      }
      return arguments[0].is<std::int64_t>();
    case Kind::real:
      if (const auto* integer = arguments[0].get_if<std::int64_t>()) {
        arguments[0].overwrite(static_cast<double>(*integer));
      }
      return arguments[0].is<double>();
    default:
      return false;
  }
}

std::optional<Range> NumberBuiltin::range(std::span<const Value> arguments) const {
  const auto is_moderate = [](const Value& bound) {
    return bound.is<std::int64_t>() && is_exact_as_double(bound.as<std::int64_t>());
  };
  if (kind_ != Kind::range || !std::ranges::all_of(arguments, is_moderate)) {
    return std::nullopt;
  }
  std::array<std::int64_t, 3> bounds{0, 0, 1};
  std::ranges::transform(arguments, &bounds[arguments.size() == 1 ? 1 : 0], &Value::as<std::int64_t>);
  return bounds[2] != 0 ? std::optional(Range::between(bounds[0], bounds[1], bounds[2])) : std::nullopt;
}

bool NumberBuiltin::map(std::span<Value> arguments) const {
  std::array<double, 2> reals{};
  bool is_real = info(op_).rule == TypeRule::floating;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (const auto* real = arguments[index].get_if<double>()) {
      reals[index] = *real;
      is_real = true;
    } else if (const auto* integer = arguments[index].get_if<std::int64_t>()) {
      reals[index] = static_cast<double>(*integer);
    } else {
      return false;
    }
  }
  if (!is_real) {
    const std::int64_t integer = arguments[0].as<std::int64_t>();
    if (op_ != Op::abs || integer == std::numeric_limits<std::int64_t>::min()) {
      return false;
    }
    arguments[0].overwrite(std::abs(integer));
  } else if (loop_ == nullptr) {
    return false;
  } else if (info(op_).rule == TypeRule::predicate) {
    bool holds = false;
    loop_(reals.data(), nullptr, nullptr, &holds, 1);
    arguments[0].overwrite(holds);
  } else {
    double result = 0;
    loop_(reals.data(), &reals[1], nullptr, &result, 1);
    arguments[0].overwrite(result);
  }
  return true;
}

}  // namespace ricci::core::quick
