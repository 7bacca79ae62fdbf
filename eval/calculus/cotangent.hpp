#pragma once

#include <vector>

#include "eval/calculus/rules.hpp"

namespace ricci::core {

/// A cotangent that counts only where a mask holds. Elsewhere `value` may be anything, NaN included: so a
/// branch that `where` did not take adds nothing, whatever its own derivative is.
struct Masked {
  NodePtr value;
  NodePtr mask;          ///< Null for everywhere.
  bool is_clear = true;  ///< `value` is already zero where the mask does not hold.

  /// With zeros where the mask does not hold.
  [[nodiscard]] NodePtr cleared(Context& context) const;
};

/// What the users of one tensor add to its cotangent. Parts cost what their own size does, not the whole's.
class Cotangent {
 public:
  void add(Context& context, Masked more);

  /// Adds the transpose of a view of `source`, applied to that view's cotangent.
  void add_through(Context& context, const GraphNode& source, const View& view, const Masked& more);

  /// The sum, which nothing else holds; its value is null for zero. This is left empty.
  Masked take(Context& context, const GraphNode& source);

  /// A tensor of the source's rank, which lies at `starts` and goes forwards by `steps`.
  struct Part {
    NodePtr value;
    Shape starts;
    Shape steps;
  };

 private:
  void add_view(Context& context, const GraphNode& source, View view, NodePtr value);
  void add_part(Context& context, const GraphNode& source, Part part);
  void merge_parts(Context& context, const GraphNode& source);

  Masked whole_;
  std::vector<Part> parts_;
};

}  // namespace ricci::core
