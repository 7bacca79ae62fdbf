#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "eval/notation/varying.hpp"

namespace ricci::core::notation {

/// Records what the body of index notation does with its indices. The body runs once, as ordinary code, on
/// stand-ins. The record becomes a graph only when every index in it is bound, since the use that gives an
/// index its extent may be the last one.
class Trace {
 public:
  /// A definition or reduction whose body has not ended.
  struct Opening {
    std::size_t first_varying = 0;
    std::size_t first_index = 0;
    IndexSet indices;
  };

  explicit Trace(Context& context) : context_(context), charge_(context.budget(), 0) {}

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] bool empty() const { return indices_.empty(); }

  /// Names the text of what is recorded next.
  void at(Place place) { place_ = std::move(place); }

  [[nodiscard]] Opening open() const { return {values_.size(), indices_.size(), {}}; }

  /// The stand-in of a new index. `name` outlives the opening.
  Value bind(Opening& opening, std::string_view name, std::optional<std::int64_t> extent);

  /// The reduction of a scalar `body`, or else the tensor of its values. If that depends on no other index it
  /// is an ordinary tensor, and the trace forgets all since the opening.
  Value close(const Opening& opening, std::optional<Reduction> reduction, const Value& body);

  void forget_since(const Opening& opening);

  /// Records an operation. `sample` is a value of the kind that it gives.
  Value add(Varying::Form form, Inputs operands, const Value& sample);

  /// Records an operation, which runs on samples now for its type and its errors.
  Value apply(Pointwise form, Inputs operands);

  /// A value of the same kind, dtype and shape that costs nothing to compute with.
  [[nodiscard]] Value sample(const Value& value) const;

  /// Notes that an index subscripts an axis alone. Fails if another such axis had another extent.
  void meet_axis(IndexId index, std::int64_t extent);

  /// Null unless the value is a stand-in.
  [[nodiscard]] const Varying* find(const Value& value) const;

  /// Looks into tuples and dicts too.
  [[nodiscard]] const Varying* find_within(const Value& value) const;

  [[nodiscard]] const Varying& operator[](std::size_t position) const { return values_[position]; }
  [[nodiscard]] std::int64_t extent(IndexId index) const { return indices_[index].extent.value(); }
  [[nodiscard]] Shape extents(const IndexSet& indices) const;

  /// "`what` a value that depends on the index 'i': `advice`".
  [[noreturn]] void refuse(const Varying& varying, std::string_view what, std::string_view advice) const;

 private:
  struct Index {
    std::string_view name;
    std::optional<std::int64_t> extent;
    bool is_explicit = false;
    Place place;
  };

  Varying& append(Varying::Form form, Inputs operands, const Value& sample);
  void require_extent(const Index& index) const;
  [[nodiscard]] std::optional<Affine> affine_of(const Value& value) const;

  Context& context_;
  Place place_;
  std::vector<Index> indices_;
  std::deque<Varying> values_;
  boost::unordered_flat_map<const GraphNode*, const Varying*> by_stand_in_;
  Charge charge_;
};

}  // namespace ricci::core::notation
