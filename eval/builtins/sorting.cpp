#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "algebra/array_algebra.hpp"
#include "algebra/extent.hpp"
#include "eval/builtins/parameters.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/pace.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/scan.hpp"
#include "eval/tensor/sort.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

NodePtr flattened(const NodePtr& x) {
  return make_reshape(x, {is_symbolic(x->shape()) ? Extent::product(x->shape()).code() : x->size()});
}

/// Takes `x, axis, dtype`.
template <Op op>
Value scan(Context& context, const Arguments& arguments) {
  NodePtr x = to_tensor(context, arguments[0]);
  if (!arguments.has(1) || x->rank() == 0) {
    x = flattened(x);
  }
  const std::size_t axis = arguments.has(1) ? to_axis(context, arguments[1], x->rank()) : 0;
  return make_scan(op, make_cast(x, optional_dtype(arguments[2]).value_or(total_dtype(x->dtype()))), axis);
}

Value sort(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  return sorted(context, x, to_axis(context, arguments[1], x->rank()));
}

Value argsort(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  return sorting_order(context, x, to_axis(context, arguments[1], x->rank()));
}

Value searchsorted(Context& context, const Arguments& arguments) {
  const std::optional<Device> device = device_among(std::array{arguments[0], arguments[1]});
  NodePtr vector = to_tensor(context, arguments[0], std::nullopt, device);
  const NodePtr values = to_tensor(context, arguments[1], std::nullopt, device);
  require_same_device(vector->device(), values->device());
  if (vector->rank() != 1) {
    fail(ErrorKind::shape, "searchsorted searches a vector, not shape {}", to_string(vector->shape()));
  }
  const std::string side = arguments.has(2) ? to_text(arguments[2], "side") : "left";
  if (side != "left" && side != "right") {
    fail(ErrorKind::value, R"(searchsorted: side is "left" or "right")");
  }
  if (arguments.has(3)) {
    const NodePtr order = to_tensor(context, arguments[3], std::nullopt, vector->device());
    if (!is_integer(order->dtype()) || order->shape() != vector->shape()) {
      fail(ErrorKind::value, "searchsorted: sorter must be integers of shape {}, such as argsort gives",
           to_string(vector->shape()));
    }
    vector = index_tensor(context, vector, order);
  }
  const DType dtype = promote(vector->dtype(), values->dtype());
  return search_sorted(context, make_cast(vector, dtype), make_cast(values, dtype),
                       side == "left" ? Side::left : Side::right);
}

/// Hashes the strings, so that only the distinct ones are compared.
Value rank_strings(Context& context, const Arguments& arguments) {
  const auto* tuple = arguments[0].get_if<TuplePtr>();
  if (tuple == nullptr || (*tuple)->size() == 0 || !(*tuple)->items().front().is<StringPtr>()) {
    return {};
  }
  const std::span<const Value> strings = (*tuple)->items();
  struct Label {
    std::string_view text;
    std::int64_t first;  // Where it first stands.
  };
  constexpr std::size_t bytes_each = 4 * sizeof(Label);
  expect_items(context, strings.size(), bytes_each);
  const Charge charge(context.budget(), strings.size() * bytes_each);
  Pace pace(context);

  Array ranks = context.environment().host().host_algebra().allocate({DType::int64, {std::ssize(strings)}});
  const std::span rank_of(ranks.elements<std::int64_t>(), strings.size());
  std::vector<Label> labels;
  boost::unordered_flat_map<std::string_view, std::int64_t, std::hash<std::string_view>> firsts;
  firsts.reserve(strings.size());  // Growing could not be stopped.
  for (std::int64_t index = 0; index < std::ssize(strings); ++index) {
    const std::string_view text = to_text(strings[index], "each item of a tuple of strings");
    pace.step_over_bytes(text.size());
    const auto [found, is_new] = firsts.try_emplace(text, index);
    if (is_new) {
      labels.push_back({text, index});
    }
    rank_of[index] = -1 - found->second;  // Negative until the rank of that first one is known.
  }

  std::sort(labels.begin(), labels.end(), [&](const Label& left, const Label& right) {
    pace.step_over_bytes(left.text.size());
    return left.text < right.text;
  });
  std::vector<Value> distinct;
  for (const Label& label : labels) {
    pace.step();
    rank_of[label.first] = std::ssize(distinct);
    distinct.push_back(strings[label.first]);
  }
  for (std::int64_t& rank : rank_of) {
    pace.step();
    rank = rank < 0 ? rank_of[-1 - rank] : rank;
  }
  return make_tuple(context.budget(),
                    {make_tuple(context.budget(), std::move(distinct)),
                     from_host(context, std::move(ranks), context.environment().default_device())});
}

constexpr Signature of_scan = "x, axis=None, dtype=None";

constexpr auto builtins = std::to_array<Builtin>({
    {"cumsum", of_scan, "The running sums along an axis, or of all the elements in C order.", scan<Op::add>,
     "cumsum([1, 2, 3])  # [1, 3, 6]"},
    {"cumprod", of_scan, "The running products along an axis, or of all the elements in C order.",
     scan<Op::multiply>, "cumprod([1, 2, 3])  # [1, 2, 6]"},
    {"searchsorted", R"(a, v, side="left", sorter=None)",
     "The index at which each of v would go into the sorted vector a, to that side of its equals.",
     searchsorted, "searchsorted([1, 3, 5], [3, 4])  # [1, 2]"},
    {"_sort", "x, axis", "Along one axis.", sort},
    {"_argsort", "x, axis", "Along one axis.", argsort},
    {"_rank_strings", "x", "A tuple's distinct strings in order, and each item's index there; else None.",
     rank_strings},
});

}  // namespace

std::span<const Builtin> sorting_builtins() {
  return builtins;
}

}  // namespace ricci::core
