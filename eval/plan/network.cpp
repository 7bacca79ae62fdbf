#include "eval/plan/network.hpp"

namespace ricci::core {

JoinedNetwork::JoinedNetwork(const Network& network)
    : extents_(network.extents), tensors_(network.tensors), holders_(network.extents.size()) {
  for (const Label label : network.result) {
    ++holders_[label];
  }
  for (const Labels& tensor : tensors_) {
    for (const Label label : tensor) {
      ++holders_[label];
    }
  }
}

Labels JoinedNetwork::shared_by(Join join) const {
  const Labels& left = tensors_[join.left];
  const Labels& right = tensors_[join.right];
  Labels shared;
  std::set_intersection(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(shared));
  return shared;
}

Labels JoinedNetwork::union_of(Join join) const {
  const Labels& left = tensors_[join.left];
  const Labels& right = tensors_[join.right];
  Labels all;
  std::set_union(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(all));
  return all;
}

Labels JoinedNetwork::product_of(Join join) const {
  const Labels shared = shared_by(join);
  return labels_where(union_of(join), [&](Label label) {
    return holders_[label] > 2 || !std::binary_search(shared.begin(), shared.end(), label);
  });
}

double JoinedNetwork::multiplications(Join join) const {
  return size_of(union_of(join), extents_);
}

void JoinedNetwork::apply(Join join) {
  Labels product = product_of(join);
  for (const Label label : shared_by(join)) {
    --holders_[label];
  }
  tensors_[join.left] = std::move(product);
  tensors_[join.right].clear();
}

double multiplications(const Network& network, const Order& order) {
  JoinedNetwork joined(network);
  double total = 0;
  for (const Join join : order) {
    total += joined.multiplications(join);
    joined.apply(join);
  }
  return total;
}

}  // namespace ricci::core
