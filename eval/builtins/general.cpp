#include <algorithm>
#include <chrono>
#include <limits>

#include "eval/access.hpp"
#include "eval/builtins/builtin.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/number.hpp"
#include "eval/number/integer.hpp"
#include "eval/number/reading.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "eval/text/writing.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

void write_joined(StringBuilder& out, std::span<const Value> items, std::string_view separator) {
  for (std::size_t index = 0; index < items.size(); ++index) {
    out.append(index > 0 ? separator : "");
    write_str(out, items[index]);
  }
}

Value run_print(Context& context, const Arguments& arguments) {
  StringBuilder out(context);
  out.fit_display();
  write_joined(out, arguments.more_positional(), text_or(arguments[0], "sep", " "));
  out.append(text_or(arguments[1], "end", "\n"));
  context.expect_effect();
  context.environment().print(out.text());
  return {};
}

Value run_str(Context& context, const Arguments& arguments) {
  return arguments[0].is<StringPtr>() ? arguments[0]
                                      : make_string(context.budget(), to_str(context, arguments[0]));
}

Value run_repr(Context& context, const Arguments& arguments) {
  return make_string(context.budget(), to_repr(context, arguments[0]));
}

Value run_join(Context& context, const Arguments& arguments) {
  const bool separator_first =
      arguments[0].is<StringPtr>() && arguments.has(1) && arguments.keywords().empty();
  const std::string_view separator = text_or(arguments[separator_first ? 0 : 1], "the separator", "");
  StringBuilder out(context);
  write_joined(out, items_of(context, arguments[separator_first ? 1 : 0]), separator);
  return out.finish();
}

Value run_len(Context& context, const Arguments& arguments) {
  if (const auto* tensor = arguments[0].get_if<NodePtr>(); tensor != nullptr && (*tensor)->rank() > 0) {
    return extent_value(context, (*tensor)->shape().front());
  }
  return length_of(arguments[0]);
}

Value run_range(Context& context, const Arguments& arguments) {
  const auto integer = [&](std::size_t index) {
    return to_integer(context, arguments[index], "each argument of range");
  };
  const std::int64_t first = integer(0);
  const std::int64_t step = arguments.has(2) ? integer(2) : 1;
  return std::make_shared<const Range>(arguments.has(1) ? Range::between(first, integer(1), step)
                                                        : Range::between(0, first, step));
}

Value zipped(Context& context, std::span<const Value> iterables) {
  std::vector<Iterator> iterators(iterables.begin(), iterables.end());
  std::int64_t count = iterables.empty() ? 0 : std::numeric_limits<std::int64_t>::max();
  for (const Value& iterable : iterables) {
    count = std::min(count, length_of(iterable));
  }
  expect_items(context, count, sizeof(Tuple) + iterables.size() * sizeof(Value));
  std::vector<Value> rows;
  rows.reserve(count);
  for (; count > 0; --count) {
    context.poll();
    std::vector<Value> row;
    row.reserve(iterators.size());
    for (Iterator& iterator : iterators) {
      row.push_back(iterator.next(context).value());
    }
    rows.push_back(make_tuple(context.budget(), std::move(row)));
  }
  return make_tuple(context.budget(), std::move(rows));
}

Value run_zip(Context& context, const Arguments& arguments) {
  return zipped(context, arguments.more_positional());
}

Value run_enumerate(Context& context, const Arguments& arguments) {
  const std::int64_t start = arguments.has(1) ? to_integer(context, arguments[1], "start") : 0;
  const std::int64_t count = length_of(arguments[0]);
  const std::int64_t stop =
      to_integer(context, number_operator(context, Operator::add, start, count), "the last count");
  return zipped(context, std::array<Value, 2>{std::make_shared<const Range>(Range{start, 1, count, stop}),
                                              arguments[0]});
}

DictPtr dict_from(Context& context, const Value& source) {
  if (const auto* other = source.get_if<DictPtr>()) {
    expect_items(context, (*other)->size());
    return std::make_shared<Dict>(context.budget(), **other);
  }
  auto dict = std::make_shared<Dict>(context.budget());
  for (const Value& pair : items_of(context, source)) {
    context.poll();
    const auto* tuple = pair.get_if<TuplePtr>();
    if (tuple == nullptr || (*tuple)->size() != 2) {
      fail(ErrorKind::type, "dict takes pairs of a key and a value, but got {} that is no pair",
           describe(pair));
    }
    dict->set(to_text((*tuple)->items()[0], "a dict's key"), (*tuple)->items()[1]);
  }
  return dict;
}

Value run_dict(Context& context, const Arguments& arguments) {
  const std::span<const Value> sources = arguments.more_positional();
  if (sources.size() > 1) {
    fail(ErrorKind::type, "dict takes at most one positional argument, not {}", sources.size());
  }
  DictPtr dict =
      sources.empty() ? std::make_shared<Dict>(context.budget()) : dict_from(context, sources.front());
  for (const Keyword& keyword : arguments.keywords()) {
    dict->set(keyword.name, keyword.value);
  }
  return dict;
}

const Value& required_dict(const Value& value, std::string_view function) {
  if (!value.is<DictPtr>()) {
    fail(ErrorKind::type, "{} takes a dict, not {}", function, describe(value));
  }
  return value;
}

Value values_of(Context& context, const Value& dict) {
  const std::span<const Value> values = members_of(dict)->items();
  expect_items(context, values.size());
  return make_tuple(context.budget(), {values.begin(), values.end()});
}

Value run_keys(Context& context, const Arguments& arguments) {
  return make_tuple(context.budget(), items_of(context, required_dict(arguments[0], "keys")));
}

Value run_values(Context& context, const Arguments& arguments) {
  return values_of(context, required_dict(arguments[0], "values"));
}

Value run_items(Context& context, const Arguments& arguments) {
  const Value& dict = required_dict(arguments[0], "items");
  return zipped(context, std::array{dict, values_of(context, dict)});
}

/// A plain number, or the only element of a tensor.
Value sole_number(Context& context, const Value& value, std::string_view function) {
  if (value.is_number()) {
    return value;
  }
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr || (*tensor)->size() != 1) {
    fail(ErrorKind::type, "{} takes a single number, not {}{}", function, describe(value),
         tensor != nullptr ? "; index one element, or cast them all with astype" : "");
  }
  return item(context, *tensor);
}

/// A tensor of one element as rank 0, if a plain number in its place would lose a derivative; else null.
NodePtr traced_scalar(const Value& value) {
  const auto* tensor = value.get_if<NodePtr>();
  const bool is_kept = tensor != nullptr && (*tensor)->size() == 1 && carries_derivative(**tensor);
  return is_kept ? make_reshape(*tensor, {}) : nullptr;
}

Value sole_real(Context& context, const Value& value, std::string_view function) {
  Value number = sole_number(context, value, function);
  if (number.is<Complex>()) {
    fail(ErrorKind::type, "{} does not take a complex number; use its real, imag or abs", function);
  }
  return number;
}

Value integer_in_text(Context& context, std::string_view text, std::int64_t base) {
  if (base < 2 || base > 36) {
    fail(ErrorKind::value, "the base must be from 2 to 36, not {}", base);
  }
  Pace(context).step(text.size());
  std::optional<Value> integer = read_integer(context.budget(), text, static_cast<int>(base));
  if (!integer) {
    fail(ErrorKind::value, "'{:.40}' is not an integer in base {}", text, base);
  }
  return std::move(*integer);
}

Value run_int(Context& context, const Arguments& arguments) {
  if (arguments[0].is<StringPtr>() || arguments.has(1)) {
    return integer_in_text(context, to_text(arguments[0], "what int reads in a base"),
                           arguments.has(1) ? to_integer(context, arguments[1], "base") : 10);
  }
  const Value number = sole_real(context, arguments[0], "int");
  return number.is<double>() ? integer_from_double(context.budget(), number.as<double>())
                             : number_operator(context, Operator::identity, number);
}

Value run_float(Context& context, const Arguments& arguments) {
  if (const NodePtr traced = traced_scalar(arguments[0]); traced && !is_complex(traced->dtype())) {
    return make_cast(traced, DType::float64);
  }
  const auto* string = arguments[0].get_if<StringPtr>();
  if (string == nullptr) {
    return number_as_double(sole_real(context, arguments[0], "float"));
  }
  Pace(context).step((*string)->text.size());
  const std::optional<double> real = read_real((*string)->text);
  if (!real) {
    fail(ErrorKind::value, "'{:.40}' is not a number", (*string)->text);
  }
  return *real;
}

Value run_bool(Context& context, const Arguments& arguments) {
  return truth(context, arguments[0]);
}

Value run_item(Context& context, const Arguments& arguments) {
  const NodePtr traced = traced_scalar(arguments[0]);
  return traced ? traced : sole_number(context, arguments[0], "item");
}

Value run_assert(Context& context, const Arguments& arguments) {
  if (truth(context, arguments[0])) {
    return {};
  }
  if (arguments.has(1)) {
    fail(ErrorKind::value, "assertion failed: {}", to_str(context, arguments[1]));
  }
  fail(ErrorKind::value, "assertion failed");
}

Value run_error(Context& context, const Arguments& arguments) {
  fail(ErrorKind::value, "{}", to_str(context, arguments[0]));
}

Value run_clock(Context& context, const Arguments& /*arguments*/) {
  context.expect_effect();
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Value run_kind(Context& context, const Arguments& arguments) {
  const Value& value = arguments[0];
  const char* kind = value.is<TuplePtr>()    ? "tuple"
                     : value.is<DictPtr>()   ? "dict"
                     : value.is<None>()      ? "none"
                     : value.is<NodePtr>()   ? "tensor"
                     : value.is<StringPtr>() ? "string"
                     : value.is_number()     ? "number"
                                             : "other";
  return make_string(context.budget(), kind);
}

constexpr auto builtins = std::to_array<Builtin>({
    {"print", R"(*values, sep=" ", end="\n")", "Writes the values as text, sep between them and end after.",
     run_print, R"(print("x =", 1.5))"},
    {"str", "x", "The text that print shows for x.", run_str, R"(str(1.5)  # "1.5")"},
    {"repr", "x", "As str, but a string is quoted and escaped.", run_repr, R"(repr("a")  # "'a'")"},
    {"join", R"(items, sep="")", "The items as one string with sep between them. sep may come first.",
     run_join, R"(join(("a", "b"), "-")  # "a-b")"},
    {"len", "x", "The number of items of a tuple, string, dict or range, or a tensor's first extent.",
     run_len, "len(zeros((3, 2)))  # 3"},
    {"range", "start, stop=None, step=1", "The integers from start up to stop; range(n) counts from 0.",
     run_range, "array(range(1, 7, 2))  # [1, 3, 5]"},
    {"zip", "*iterables", "A tuple of the first items of each, one of the second, and so on.", run_zip,
     R"(zip((1, 2), "ab")  # ((1, "a"), (2, "b")))"},
    {"enumerate", "items, start=0", "A pair (count, item) for each item.", run_enumerate,
     R"(enumerate("ab")  # ((0, "a"), (1, "b")))"},
    {"dict", "*source, **entries", "A dict of the keywords, after those of a dict or of pairs.", run_dict,
     "dict(a=1, b=2).b  # 2"},
    {"keys", "d", "A dict's keys, in order.", run_keys, R"(keys(dict(a=1, b=2))  # ("a", "b"))"},
    {"values", "d", "A dict's values, in order.", run_values, "values(dict(a=1, b=2))  # (1, 2)"},
    {"items", "d", "A pair (key, value) for each entry of a dict.", run_items,
     R"(items(dict(a=1))  # (("a", 1),))"},
    {"int", "x, base=10", "x as a plain integer, rounded towards zero or read from a string.", run_int,
     R"(int("ff", 16)  # 255)"},
    {"float", "x", "x as a plain float, or read from a string.", run_float, R"(float("2.5")  # 2.5)"},
    {"bool", "x", "Whether x counts as true.", run_bool, "bool(())  # False"},
    {"item", "x", "The only element of a tensor, as a plain number.", run_item, "item([[7]])  # 7"},
    {"assert", "condition, message=None", "Stops with an error unless the condition holds.", run_assert,
     R"(assert(1 < 2, "numbers are in order"))"},
    {"error", "message", "Stops with an error.", run_error, R"(x = 1; if x < 0 { error("x is negative") })"},
    {"clock", "", "Seconds on a steady clock; only differences have a meaning.", run_clock,
     "start = clock(); clock() >= start  # True"},
    {"_kind", "x", "tuple, dict, none, tensor, string, number or other.", run_kind},
});

}  // namespace

std::span<const Builtin> general_builtins() {
  return builtins;
}

}  // namespace ricci::core
