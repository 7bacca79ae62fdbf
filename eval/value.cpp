#include "eval/value.hpp"

#include <algorithm>
#include <limits>

#include "algebra/error.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

Range Range::between(std::int64_t start, std::int64_t stop, std::int64_t step) {
  if (step == 0) {
    fail(ErrorKind::value, "the step of a range or slice cannot be zero");
  }
  const std::int64_t low = step > 0 ? start : stop;
  const std::int64_t high = step > 0 ? stop : start;
  if (low >= high) {
    return {start, step, 0, stop};
  }
  const std::uint64_t distance = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  const auto stride = step > 0 ? static_cast<std::uint64_t>(step) : -static_cast<std::uint64_t>(step);
  const std::uint64_t size = (distance - 1) / stride + 1;
  if (size > std::numeric_limits<std::int64_t>::max()) {
    fail(ErrorKind::limit, "a range of {} items passes the limit of 2^63 - 1", size);
  }
  return {start, step, static_cast<std::int64_t>(size), stop};
}

Range Slice::over(std::int64_t length) const {
  // A longer step picks the same items, and could overflow when multiplied by a stride.
  const std::int64_t longest = std::max<std::int64_t>(length, 1);
  const std::int64_t stride = std::clamp(step.value_or(1), -longest, longest);
  const std::int64_t low = stride > 0 ? 0 : -1;
  const std::int64_t high = length + low;
  const auto clipped = [&](std::optional<std::int64_t> bound, std::int64_t absent) {
    return bound ? std::clamp(*bound < 0 ? *bound + length : *bound, low, high) : absent;
  };
  return Range::between(clipped(start, stride > 0 ? low : high), clipped(stop, stride > 0 ? high : low),
                        stride);
}

namespace {

struct Describer {
  std::string operator()(None /*none*/) const { return "None"; }
  std::string operator()(bool /*truth*/) const { return "a bool"; }
  std::string operator()(std::int64_t /*integer*/) const { return "an integer"; }
  std::string operator()(const BigIntegerPtr& /*integer*/) const { return "an integer"; }
  std::string operator()(double /*real*/) const { return "a float"; }
  std::string operator()(Complex /*number*/) const { return "a complex number"; }
  std::string operator()(const StringPtr& /*string*/) const { return "a string"; }
  std::string operator()(const TuplePtr& /*tuple*/) const { return "a tuple"; }
  std::string operator()(const DictPtr& /*dict*/) const { return "a dict"; }
  std::string operator()(const RangePtr& /*range*/) const { return "a range"; }
  std::string operator()(const SlicePtr& /*slice*/) const { return "a slice"; }
  std::string operator()(Ellipsis /*ellipsis*/) const { return "an ellipsis"; }
  std::string operator()(DType /*dtype*/) const { return "a dtype"; }
  std::string operator()(const ClosurePtr& /*closure*/) const { return "a function"; }
  std::string operator()(const Builtin* /*builtin*/) const { return "a function"; }

  std::string operator()(const NodePtr& tensor) const {
    if (tensor->holds_symbols()) {
      return tensor->rank() == 0 ? "a symbolic scalar"
                                 : fmt::format("a symbolic tensor of shape {}", to_string(tensor->shape()));
    }
    const std::string_view dtype = info(tensor->dtype()).name;
    return fmt::format("{} {} tensor of shape {}", dtype.starts_with('i') ? "an" : "a", dtype,
                       to_string(tensor->shape()));
  }
};

}  // namespace

std::string describe(const Value& value) {
  return std::visit(Describer(), value.variant());
}

}  // namespace ricci::core
