// The built-in semirings, and what the prelude's closure is made of.
#include "eval/builtins/algebras.hpp"

#include "algebra/extent.hpp"
#include "eval/builtins/parameters.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/tensor/product.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

struct NamedSemiring {
  Standard which;
  std::string_view name;
};

constexpr auto standard_semirings = std::to_array<NamedSemiring>({
    {Standard::minplus, "minplus"},
    {Standard::maxplus, "maxplus"},
    {Standard::maxtimes, "maxtimes"},
    {Standard::maxmin, "maxmin"},
    {Standard::boolean, "boolean"},
    {Standard::logsum, "logsum"},
});

std::optional<Standard> standard_named(std::string_view name) {
  const auto* found = std::ranges::find(standard_semirings, name, &NamedSemiring::name);
  return found != standard_semirings.end() ? std::optional(found->which) : std::nullopt;
}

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
  const std::string name(std::ranges::find(standard_semirings, which, &NamedSemiring::which)->name);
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
      builtin != nullptr && ((*builtin)->run == ordinary_product || standard_named((*builtin)->name));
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
  if (const std::optional<Standard> which = standard_named(name)) {
    return taking(standard_semiring(context, *which, std::move(title), common_dtype(operands)), operands);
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

std::span<const Builtin> algebra_builtins() {
  return builtins;
}

}  // namespace ricci::core
