// Formulas over many digits and over intervals.
#include "eval/builtins/reals.hpp"

#include "eval/builtins/parameters.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/reals/enclosures.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

const Value& sole_formula(const Arguments& arguments, std::size_t count, std::string_view usage) {
  if (arguments.more_positional().empty() || arguments.more_positional().size() > count) {
    fail(ErrorKind::type, "{}", usage);
  }
  return arguments.more_positional().front();
}

Value run_evalf(Context& context, const Arguments& arguments) {
  const Value& formula = sole_formula(
      arguments, 2,
      "evalf takes a formula, a number of digits, and values by name, as in evalf(sqrt(x), 30, x=2)");
  std::vector<Keyword> values(arguments.keywords().begin(), arguments.keywords().end());
  constexpr std::int64_t usual_digits = 15;
  Value digits = usual_digits;
  if (arguments.more_positional().size() == 2) {
    digits = arguments.more_positional().back();
  } else if (const auto named = std::ranges::find(values, "digits", &Keyword::name); named != values.end()) {
    digits = named->value;
    values.erase(named);
  }
  return make_string(context.budget(),
                     digits_of(context, formula, to_integer(context, digits, "evalf: digits"), values));
}

Value run_bounds(Context& context, const Arguments& arguments) {
  const Value& formula = sole_formula(
      arguments, 1, "bounds takes a formula, and ranges by name, as in bounds(sin(x), x=(0, 2))");
  const Bounds found = bounds_of(context, formula, arguments.keywords());
  return tensor_literal(context, std::array<Value, 2>{found.low, found.high});
}

constexpr auto builtins = std::to_array<Builtin>({
    {"evalf", "*expr_and_digits, **values",
     "A scalar formula to that many significant digits, by default 15, as a string. Each digit is right. A "
     "value is a number, an exact formula, or a decimal in a string.",
     run_evalf, R"(sym x; evalf(sqrt(x), 20, x=2)  # "1.4142135623730950488")"},
    {"bounds", "*expr, **ranges",
     "[lo, hi], sure to hold every value of a scalar formula while each symbol is in its range (lo, hi).",
     run_bounds, "sym x; bounds(x^2, x=(-1, 2))  # [0.0, 4.0]"},
});

}  // namespace

bool takes_exact_constants(const Builtin& builtin) {
  return builtin.run == run_evalf || builtin.run == run_bounds;
}

void require_unrounded(const Builtin& builtin, const Value& formula, const SyntaxNode& text) {
  const auto* tensor = formula.get_if<NodePtr>();
  const bool is_float = formula.is<double>() || (tensor != nullptr && !(*tensor)->traced() &&
                                                 is_floating((*tensor)->dtype()) && (*tensor)->rank() == 0);
  if (is_float && (text.kind == SyntaxKind::call || text.kind == SyntaxKind::binary)) {
    fail(ErrorKind::value,
         "{0}: this was already rounded to a float: write it in a symbol and give the number by name, as in "
         "{0}(f(x), x=1)",
         builtin.name);
  }
}

std::span<const Builtin> real_builtins() {
  return builtins;
}

}  // namespace ricci::core
