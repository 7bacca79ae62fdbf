#pragma once

#include <boost/container/static_vector.hpp>

#include "eval/context.hpp"
#include "eval/environment.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// Makes random tensors of one shape, as element-wise work on a count. Elements take consecutive words of the
/// stream in C order, and equally many each, so how a run of draws is cut into calls does not change it.
///
/// Seeded programs depend on every formula here: none may change.
class Sampler {
 public:
  Sampler(Context& context, RandomStream stream, Shape shape, Device device)
      : context_(context), stream_(stream), shape_(std::move(shape)), device_(device) {}

  /// In [0, 1), as is each part of a complex number.
  NodePtr uniform(DType dtype);

  /// Of mean 0 and variance 1, which the parts of a complex number share.
  NodePtr normal(DType dtype);

  /// uint64 from 0 to `last` inclusive, a uint64 tensor that broadcasts to the shape.
  NodePtr up_to(const NodePtr& last);

  /// The int64 indices of the last axis, in a random order.
  NodePtr order();

  /// Just past the words that have been used.
  [[nodiscard]] std::uint64_t position() const { return stream_.position; }

 private:
  /// Each element's first word, its second, and so on.
  using Words = boost::container::static_vector<NodePtr, 4>;

  Words take(std::int64_t words_each);

  Context& context_;
  RandomStream stream_;
  Shape shape_;
  Device device_;
};

}  // namespace ricci::core
