// The built-in semirings, what the prelude's closure is made of, and formulas over many digits and intervals.
#include "eval/builtins/algebras.hpp"

#include "algebra/extent.hpp"
#include "eval/builtins/parameters.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/reals/enclosures.hpp"
#include "eval/tensor/product.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

constexpr std::array standard_names{"minplus", "maxplus", "maxtimes", "maxmin", "boolean", "logsum"};

DType common_dtype(const Operands& operands) {
  DType common = DType::bool_;
  for (const NodePtr& operand : operands) {
    common = promote(common, operand->dtype());
  }
  return common;
}

std::unique_ptr<Semiring> taking(std::unique_ptr<Semiring> semiring, Operands& operands) {
  for (NodePtr& operand : operands) {
    if (is_symbolic(operand->shape())) {
      fail(ErrorKind::shape, "{} has to know the extents of shape {}", semiring->name(),
           to_string(operand->shape()));
    }
    operand = make_cast(operand, semiring->dtype());
  }
  return semiring;
}

template <Standard which>
Value standard_product(Context& context, const Arguments& arguments) {
  Operands operands = to_tensors(context, std::array{arguments[0], arguments[1]});
  const char* name = standard_names.at(static_cast<std::size_t>(which));
  const auto semiring = taking(standard_semiring(context, which, name, common_dtype(operands)), operands);
  return matmul(context, operands[0], operands[1], semiring.get());
}

Value ordinary_product(Context& context, const Arguments& arguments) {
  const Operands operands = to_tensors(context, std::array{arguments[0], arguments[1]});
  return matmul(context, operands[0], operands[1]);
}

Value name_of_semiring(Context& context, const Arguments& arguments) {
  const auto* builtin = arguments[0].get_if<const Builtin*>();
  const bool is_one =
      builtin != nullptr && is_listed(**builtin, algebra_builtins().first(1 + standard_names.size()));
  return is_one ? make_string(context.budget(), std::string((*builtin)->name)) : Value();
}

Value operand_dtype(Context& context, const Arguments& arguments) {
  return common_dtype(to_tensors(context, arguments.more_positional()));
}

Value converted(Context& context, const Arguments& arguments) {
  Operands operands{to_tensor(context, arguments[1])};
  to_semiring(context, arguments[0], operands);
  return operands[0];
}

Value sum_of_two(Context& context, const Arguments& arguments) {
  Operands operands = to_tensors(context, std::array{arguments[1], arguments[2]});
  const auto semiring = to_semiring(context, arguments[0], operands);
  const DType wide = widened(semiring->dtype());
  return make_cast(semiring->add(make_cast(operands[0], wide), make_cast(operands[1], wide)),
                   semiring->dtype());
}

template <NodePtr (Semiring::*filled)(const Shape&, Device) const>
Value constant_like(Context& context, const Arguments& arguments) {
  Operands operands{to_tensor(context, arguments[1])};
  return std::invoke(filled, to_semiring(context, arguments[0], operands), operands[0]->shape(),
                     operands[0]->device());
}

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

// The semirings come first, in the order of Standard after the ordinary one.
constexpr auto builtins = std::to_array<Builtin>({
    {"plustimes", "a, b",
     "The semiring of the ordinary sum and product. Called, each semiring is its matmul.", ordinary_product,
     "plustimes([1, 2], [3, 4])  # 11"},
    {"minplus", "a, b", "The semiring of shortest paths: minimum and +, with zero inf and one 0.",
     standard_product<Standard::minplus>, "matmul([1, 5], [7, 2], algebra=minplus)  # 7"},
    {"maxplus", "a, b",
     "The semiring of longest or likeliest paths: maximum and +, with zero -inf and one 0.",
     standard_product<Standard::maxplus>, "matmul([1, 5], [7, 2], algebra=maxplus)  # 8"},
    {"maxtimes", "a, b", "The semiring of the most reliable paths: maximum and *, on numbers from 0 up.",
     standard_product<Standard::maxtimes>, "matmul([1, 5], [7, 2], algebra=maxtimes)  # 10"},
    {"maxmin", "a, b", "The semiring of the widest paths: maximum and minimum, with zero -inf and one inf.",
     standard_product<Standard::maxmin>, "matmul([1, 5], [7, 2], algebra=maxmin)  # 2"},
    {"boolean", "a, b", "The semiring of reachability: or and and. Any number but 0 is True.",
     standard_product<Standard::boolean>, "matmul([0, 5], [7, 0], algebra=boolean)  # False"},
    {"logsum", "a, b", "The semiring of log-probabilities: logaddexp and +, with zero -inf and one 0.",
     standard_product<Standard::logsum>, "matmul([1000, 1000], [0, 0], algebra=logsum)  # 1000 + log(2)"},
    {"evalf", "*expr_and_digits, **values",
     "A scalar formula to that many significant digits, by default 15, as a string. Each digit is right. A "
     "value "
     "is a number, an exact formula, or a decimal in a string.",
     run_evalf, R"(sym x; evalf(sqrt(x), 20, x=2)  # "1.4142135623730950488")"},
    {"bounds", "*expr, **ranges",
     "[lo, hi], sure to hold every value of a scalar formula while each symbol is in its range (lo, hi).",
     run_bounds, "sym x; bounds(x^2, x=(-1, 2))  # [0.0, 4.0]"},
    {"_semiring_name", "x", "The name of a built-in semiring; None for anything else.", name_of_semiring},
    {"_operand_dtype", "*operands", "Their common dtype, as tensors.", operand_dtype},
    {"_in_semiring", "prepared, a", "a in the semiring's dtype.", converted},
    {"_semiring_sum", "prepared, a, b", "Element by element, of one shape.", sum_of_two},
    {"_semiring_zeros", "prepared, like", "Its zero, in that shape.", constant_like<&Semiring::zeros>},
    {"_semiring_ones", "prepared, like", "Its one, in that shape.", constant_like<&Semiring::ones>},
});

}  // namespace

std::unique_ptr<Semiring> to_semiring(Context& context, const Value& prepared, Operands& operands) {
  if (prepared.is<None>()) {
    return nullptr;
  }
  const auto field = [&](std::string_view key) -> const Value& { return *prepared.as<DictPtr>()->find(key); };
  const std::string& name = field("name").as<StringPtr>()->text;
  std::string title = fmt::format("{} over {}", field("caller").as<StringPtr>()->text, name);
  if (const auto* found = std::ranges::find(standard_names, name); found != standard_names.end()) {
    const auto which = static_cast<Standard>(found - standard_names.begin());
    return taking(standard_semiring(context, which, std::move(title), common_dtype(operands)), operands);
  }
  TracedSemiring traced{static_cast<Level>(field("level").as<std::int64_t>()),
                        {field("x").as<NodePtr>(), field("y").as<NodePtr>()},
                        field("add").as<NodePtr>(),
                        field("mul").as<NodePtr>(),
                        field("zero"),
                        field("one")};
  return taking(own_semiring(context, std::move(traced), std::move(title), field("dtype").as<DType>()),
                operands);
}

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

std::span<const Builtin> algebra_builtins() {
  return builtins;
}

}  // namespace ricci::core
