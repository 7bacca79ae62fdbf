#include "eval/reals/enclosures.hpp"

#include <map>

#include "eval/access.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/environment.hpp"
#include "eval/reals/lowering.hpp"
#include "eval/tensor/indexing.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

constexpr std::int64_t most_digits = 100'000;

/// Beyond those of the digits. One function at such a precision takes some tens of milliseconds.
constexpr std::int64_t most_extra_bits = 1 << 17;
constexpr std::int64_t usual_extra_bits = 2048;

const Value& given_for(const Unknown& unknown, std::span<const Keyword> keywords, std::string_view caller,
                       std::string_view example) {
  const std::string& name = name_of(*unknown.symbol);
  const auto found = std::ranges::find(keywords, name, &Keyword::name);
  if (found == keywords.end()) {
    fail(ErrorKind::value, "{0}: nothing is given for the symbol {1}: add {1}={2}", caller, name, example);
  }
  return found->value;
}

/// Text such as `-1.25e-3`, as `-125 * 10^-5`.
NodePtr decimal_value(std::string_view text, std::string_view caller) {
  const auto take_signed = [](std::string_view part) {
    const bool is_negative = part.starts_with('-');
    part.remove_prefix(is_negative || part.starts_with('+') ? 1 : 0);
    return std::pair(is_negative, std::string(part));
  };
  const std::size_t mark = text.find_first_of("eE");
  auto [is_negative, digits] = take_signed(text.substr(0, mark));
  const auto [is_small, exponent] = take_signed(mark == std::string_view::npos ? "0" : text.substr(mark + 1));
  const std::size_t point = digits.find('.');
  const std::int64_t places =
      point == std::string::npos ? 0 : std::ssize(digits.erase(point, 1)) - static_cast<std::int64_t>(point);
  const auto is_whole = [](std::string_view part) {
    return !part.empty() && part.find_first_not_of("0123456789") == std::string_view::npos;
  };
  constexpr std::size_t longest_exponent = 8;
  if (!is_whole(digits) || !is_whole(exponent) || exponent.size() > longest_exponent) {
    fail(ErrorKind::value, "{}: a value in a string is a decimal, such as \"0.1\", not \"{:.40}\"", caller,
         text);
  }
  digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
  const std::int64_t power = (is_small ? -1 : 1) * std::stoll(exponent) - places;
  const NodePtr scale =
      make_map(Op::power, {make_exact("10", {}, {}), make_exact(std::to_string(power), {}, {})});
  return make_map(Op::multiply,
                  {make_exact((is_negative && digits != "0" ? "-" : "") + digits, {}, {}), scale});
}

/// What a value without symbols has for the unknown: itself, or the element at its index.
NodePtr exact_value(Context& context, Value value, const Unknown& unknown, std::string_view caller) {
  const std::string& name = name_of(*unknown.symbol);
  if (const auto* text = value.get_if<StringPtr>()) {
    return decimal_value((*text)->text, caller);
  }
  if (!value.is_number() && !value.is<NodePtr>()) {
    fail(ErrorKind::type, "{}: {} takes a number, not {}", caller, name, describe(value));
  }
  if (const auto* tensor = value.get_if<NodePtr>(); tensor != nullptr && (*tensor)->rank() != 0) {
    if ((*tensor)->shape() != unknown.symbol->shape()) {
      fail(ErrorKind::shape, "{}: {} has shape {}, but its value has {}", caller, name,
           to_string(unknown.symbol->shape()), to_string((*tensor)->shape()));
    }
    value = make_view(*tensor, {{}, unknown.index}, {});
  }
  return in_exact_scalars(context, value, caller, [&](const Unknown& inner) -> NodePtr {
    fail(ErrorKind::value, "{}: the value of {} holds the symbol {}", caller, name, name_of(inner));
  });
}

Bounds range_of(Context& context, const Value& given, const Unknown& unknown) {
  const auto* tensor = given.get_if<NodePtr>();
  const bool is_pair =
      given.is<TuplePtr>() || (tensor != nullptr && (*tensor)->rank() > unknown.symbol->rank());
  if (is_pair && length_of(given) != 2) {
    fail(ErrorKind::value, "bounds: the range of {} is a pair (lo, hi), or one value",
         name_of(*unknown.symbol));
  }
  const std::vector<Value> ends = is_pair ? items_of(context, given) : std::vector{given, given};
  const auto enclosure = [&](const Value& end) {
    const RealProgram program = real_program(context, exact_value(context, end, unknown, "bounds"), "bounds");
    return context.environment().host().intervals().bounds(program, {}, context.stop());
  };
  const Bounds range{enclosure(ends[0]).low, enclosure(ends[1]).high};
  if (range.low > range.high) {
    fail(ErrorKind::value, "bounds: the range of {} is empty: {} is above {}", name_of(unknown), range.low,
         range.high);
  }
  return range;
}

}  // namespace

std::string digits_of(Context& context, const Value& formula, std::int64_t count,
                      std::span<const Keyword> values) {
  if (count < 1 || count > most_digits) {
    fail(count < 1 ? ErrorKind::value : ErrorKind::limit, "evalf gives from 1 to {} digits, not {}",
         most_digits, count);
  }
  std::map<std::string, NodePtr> known;
  const auto value_of = [&](const Unknown& unknown) {
    NodePtr& value = known[name_of(unknown)];
    return value = value ? value
                         : exact_value(context, given_for(unknown, values, "evalf", "…"), unknown, "evalf");
  };
  const auto attempt = [&](const NodePtr& scalars, std::int64_t extra_bits) {
    constexpr std::int64_t bits_in_a_digit = 4;
    return context.environment().host().intervals().digits(real_program(context, scalars, "evalf"), count,
                                                           bits_in_a_digit * count + extra_bits,
                                                           context.budget(), context.stop());
  };
  const NodePtr scalars = in_exact_scalars(context, formula, "evalf", value_of);
  IntervalModule::Digits found = attempt(scalars, usual_extra_bits);
  if (found.outcome != IntervalModule::Digits::Outcome::settled) {
    // No precision shows that sin(pi) is 0, but algebra may.
    const NodePtr simpler = is_formula(*scalars) ? simplified(context, scalars, Goal::simplest) : scalars;
    found = attempt(in_exact_scalars(context, simpler, "evalf", value_of), most_extra_bits);
  }
  if (found.outcome == IntervalModule::Digits::Outcome::unsettled) {
    fail(ErrorKind::value, "evalf: {}", found.text);
  }
  return found.text;
}

Bounds bounds_of(Context& context, const Value& formula, std::span<const Keyword> ranges) {
  std::map<std::string, Bounds> by_name;
  const NodePtr scalars = in_exact_scalars(context, formula, "bounds", [&](const Unknown& unknown) {
    std::string name = name_of(unknown);
    if (!by_name.contains(name)) {
      by_name.emplace(name, range_of(context, given_for(unknown, ranges, "bounds", "(lo, hi)"), unknown));
    }
    return make_symbol(std::move(name), {}, {});
  });
  const RealProgram program = real_program(context, scalars, "bounds");
  std::vector<Bounds> in_order;
  for (const Primitive& input : program.inputs) {
    if (const auto* symbol = std::get_if<Symbol>(&input)) {
      in_order.push_back(by_name.at(symbol->name));
    }
  }
  return context.environment().host().intervals().bounds(program, in_order, context.stop());
}

}  // namespace ricci::core
