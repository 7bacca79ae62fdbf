#pragma once

#include <memory>
#include <vector>

namespace ricci::core {

class GraphNode;

/// The newest tensors that may hold on to another's elements: views and deferred results. An update that
/// finds its target shared looks here for small ones to finish, so as to stay in place. Missing one costs one
/// copy.
class RecentReaders {
 public:
  void note(const std::shared_ptr<GraphNode>& node) {
    if (nodes_.size() == capacity) {
      forget_dead();
      if (nodes_.size() > capacity / 2) {
        nodes_.erase(nodes_.begin(), nodes_.end() - capacity / 2);
      }
    }
    nodes_.push_back(node);
  }

  /// Newest first, since finishing a result frees the temporaries under it.
  template <class Visit>
  void for_each(Visit visit) {
    forget_dead();
    for (std::size_t index = nodes_.size(); index-- > 0;) {
      if (const std::shared_ptr<GraphNode> node = nodes_[index].lock()) {
        visit(node);
      }
    }
  }

 private:
  static constexpr std::size_t capacity = 64;

  void forget_dead() {
    std::erase_if(nodes_, [](const std::weak_ptr<GraphNode>& node) { return node.expired(); });
  }

  std::vector<std::weak_ptr<GraphNode>> nodes_;
};

}  // namespace ricci::core
