// A product of vectors and matrices is a network: labels are its vertices, matrices its edges, and vectors
// weights on its vertices. Edges in series are a matrix product, edges in parallel an element-wise one, and
// an edge to a dead end is a matrix times a vector. Those three steps reduce every network that has a matrix
// form.
#include "expr/print/network.hpp"

#include "algebra/error.hpp"

namespace ricci::core::printing {
namespace {

using Label = Labels::value_type;

struct Link {
  Id matrix;
  bool is_flipped = false;
};

/// Matrices to be multiplied in order; none for the identity. It is spelled last, when its direction is
/// known.
using Chain = std::vector<Link>;

/// `chain @ vector`.
struct Weight {
  Chain chain;
  Id vector;
};

struct Edge {
  Label row;
  Label column;
  Chain chain;
  std::optional<Id> identity;  ///< What an empty chain is spelled as.

  [[nodiscard]] bool touches(Label label) const { return row == label || column == label; }
  [[nodiscard]] Label other(Label label) const { return row == label ? column : row; }
};

Chain reversed(Chain chain) {
  std::ranges::reverse(chain);
  for (Link& link : chain) {
    link.is_flipped = !link.is_flipped;
  }
  return chain;
}

Chain joined(Chain first, const Chain& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Edge starting_at(Label row, Edge edge) {
  return edge.row == row ? std::move(edge) : Edge{row, edge.row, reversed(edge.chain), edge.identity};
}

class Network {
 public:
  Network(Phrases& phrases, const Labels& result) : phrases_(phrases), result_(result) {}

  void add(const Factor& factor) {
    const Labels& labels = factor.labels;
    const Phrase& phrase = phrases_[factor.phrase];
    for (const Label label : labels) {
      if (std::ranges::count(result_, label) == 0 && std::ranges::count(summed_, label) == 0) {
        summed_.push_back(label);
      }
    }
    if (labels.size() == 1) {
      weights_[labels[0]].push_back({{}, factor.phrase});
    } else if (labels[0] == labels[1]) {
      const TensorType type{phrase.type.dtype, {phrase.type.shape[0]}};
      weights_[labels[0]].push_back({{}, phrases_.call("diag", {factor.phrase}, type)});
    } else if (phrase.is(Kind::call, "eye")) {
      edges_.push_back({labels[0], labels[1], {}, factor.phrase});
    } else {
      const bool is_flipped = phrase.is(Kind::attribute, "T");
      edges_.push_back({labels[0], labels[1], {{is_flipped ? phrase.parts[0] : factor.phrase, is_flipped}}});
    }
  }

  std::optional<Id> reduced() {
    while (!summed_.empty()) {
      throw_if_stopped(phrases_.workshop().stop);
      const Label label = least_joined();
      std::vector<Edge> edges = take_edges(label);
      std::erase(summed_, label);
      if (edges.size() == 2 && close_loop(edges[0], edges[1])) {
        continue;
      }
      edges = in_parallel(std::move(edges));
      if (edges.size() > 2) {
        return std::nullopt;
      }
      eliminate(label, edges);
    }
    if (!result_.empty()) {
      scalars_.push_back(result_.size() == 1 ? product(weights_[result_[0]]) : result_matrix());
    }
    return product(scalars_);
  }

 private:
  /// The summed label with the fewest neighbours, and of those the first.
  [[nodiscard]] Label least_joined() const {
    std::map<Label, boost::container::small_vector<Label, 3>> neighbours;
    for (const Edge& edge : edges_) {
      for (const Label label : {edge.row, edge.column}) {
        auto& others = neighbours[label];
        if (others.size() < 3 && std::ranges::count(others, edge.other(label)) == 0) {
          others.push_back(edge.other(label));
        }
      }
    }
    return std::ranges::min(summed_, {}, [&](Label label) { return neighbours[label].size(); });
  }

  /// Removes the edges at a label, and turns them to start there.
  std::vector<Edge> take_edges(Label label) {
    std::vector<Edge> taken;
    for (const Edge& edge : edges_) {
      if (edge.touches(label)) {
        taken.push_back(starting_at(label, edge));
      }
    }
    std::erase_if(edges_, [&](const Edge& edge) { return edge.touches(label); });
    return taken;
  }

  /// Whether a label is summed and has no edges left, so that the caller may sum over it too.
  [[nodiscard]] bool is_loose_end(Label label) const {
    return std::ranges::count(summed_, label) != 0 &&
           std::ranges::none_of(edges_, [&](const Edge& edge) { return edge.touches(label); });
  }

  /// Two edges that lead to each other alone are a trace, unless `sum(A * B)` needs fewer transposes.
  bool close_loop(const Edge& out, const Edge& back) {
    if (out.column != back.column || !is_loose_end(out.column)) {
      return false;
    }
    const Chain loop =
        joined(joined(joined(diagonal(out.row), out.chain), diagonal(out.column)), reversed(back.chain));
    const bool is_entrywise = loop.size() == 2 && out.chain.size() == 1 && back.chain.size() == 1 &&
                              out.chain[0].is_flipped == back.chain[0].is_flipped;
    const Id terms = is_entrywise   ? phrases_.times(out.chain[0].matrix, back.chain[0].matrix)
                     : loop.empty() ? *out.identity
                                    : spelled(plainer(loop));
    scalars_.push_back(phrases_.call(is_entrywise ? "sum" : "trace", {terms}, scalar_type(terms)));
    std::erase(summed_, out.column);
    return true;
  }

  /// Multiplies the edges that end together. All start together.
  std::vector<Edge> in_parallel(std::vector<Edge> edges) {
    std::vector<Edge> merged;
    for (Edge& edge : edges) {
      const auto twin = std::ranges::find(merged, edge.column, &Edge::column);
      if (twin == merged.end()) {
        merged.push_back(std::move(edge));
        continue;
      }
      const Chain both = joined(twin->chain, edge.chain);
      const bool turns = flips(reversed(both)) < flips(both);
      const Label row = turns ? edge.column : edge.row;
      const Id entrywise = phrases_.times(matrix(starting_at(row, *twin)), matrix(starting_at(row, edge)));
      twin->chain = {{entrywise, turns}};
    }
    return merged;
  }

  /// Sums over a label, whose edges lead to at most two others.
  void eliminate(Label label, const std::vector<Edge>& edges) {
    const std::vector<Weight>& weights = weights_[label];
    if (edges.empty()) {
      scalars_.push_back(total(weights));
    } else if (edges.size() == 2) {
      edges_.push_back({edges[0].column, edges[1].column,
                        joined(joined(reversed(edges[0].chain), diagonal(label)), edges[1].chain),
                        edges[0].identity});
    } else if (weights.empty()) {
      sum_rows(edges[0]);
    } else {
      const Weight weight = weights.size() == 1 ? weights[0] : Weight{{}, product(weights)};
      weights_[edges[0].column].push_back({joined(reversed(edges[0].chain), weight.chain), weight.vector});
    }
  }

  void sum_rows(const Edge& edge) {
    const bool turns = flips(reversed(edge.chain)) < flips(edge.chain);
    const Id terms = matrix(starting_at(turns ? edge.column : edge.row, edge));
    TensorType type = scalar_type(terms);
    if (is_loose_end(edge.column) && weights_[edge.column].empty()) {
      scalars_.push_back(phrases_.call("sum", {terms}, std::move(type)));
      std::erase(summed_, edge.column);
      return;
    }
    type.shape = {phrases_[terms].type.shape[turns ? 0 : 1]};
    const Id axis = phrases_.keyword("axis", phrases_.integer(turns ? 1 : 0));
    weights_[edge.column].push_back({{}, phrases_.call("sum", {terms, axis}, std::move(type))});
  }

  /// The sum of the product of the weights.
  Id total(const std::vector<Weight>& weights) {
    if (weights.size() != 2) {
      const Id terms = product(weights);
      const Phrase& phrase = phrases_[terms];
      const bool is_trace = phrase.is(Kind::call, "diag");
      return phrases_.call(is_trace ? "trace" : "sum", {is_trace ? phrase.parts[0] : terms},
                           scalar_type(terms));
    }
    // A weight that came along an edge was written before any that stood at its end.
    const bool swaps = !weights[1].chain.empty();
    Id left = weights[swaps ? 1 : 0].vector;
    Id right = weights[swaps ? 0 : 1].vector;
    Chain chain = joined(reversed(weights[swaps ? 1 : 0].chain), weights[swaps ? 0 : 1].chain);
    if (flips(reversed(chain)) < flips(chain)) {
      std::swap(left, right);
      chain = reversed(std::move(chain));
    }
    for (const Link& link : chain) {
      left = phrases_.matmul(left, spelled(link));
    }
    return phrases_.matmul(left, right);
  }

  Id result_matrix() {
    const Label row = result_[0];
    const Label column = result_[1];
    const std::vector<Edge> edges = in_parallel(take_edges(row));
    if (edges.empty()) {
      const std::array sides{product(weights_[row]), product(weights_[column])};
      const TensorType& first = phrases_[sides[0]].type;
      const TensorType& second = phrases_[sides[1]].type;
      return phrases_.call("outer", {sides[0], sides[1]},
                           {promote(first.dtype, second.dtype), {first.shape[0], second.shape[0]}});
    }
    Edge edge = edges[0];
    if (edge.chain.empty()) {
      std::ranges::move(weights_[column], std::back_inserter(weights_[row]));
      weights_[column].clear();
    }
    edge.chain = joined(diagonal(row), edge.chain);
    const Id rows = matrix(edge);
    return weights_[column].empty() ? rows : phrases_.times(rows, product(weights_[column]));
  }

  /// The weights of a label, as a diagonal matrix.
  Chain diagonal(Label label) {
    if (weights_[label].empty()) {
      return {};
    }
    const Id vector = product(weights_[label]);
    const TensorType& type = phrases_[vector].type;
    return {{phrases_.call("diag", {vector}, {type.dtype, {type.shape[0], type.shape[0]}})}};
  }

  [[nodiscard]] TensorType scalar_type(Id terms) const {
    return {total_dtype(phrases_[terms].type.dtype), {}};
  }

  [[nodiscard]] bool needs_transpose(const Link& link) const {
    return link.is_flipped && !phrases_[link.matrix].is(Kind::call, "diag");
  }

  [[nodiscard]] std::ptrdiff_t flips(const Chain& chain) const {
    return std::ranges::count_if(chain, [&](const Link& link) { return needs_transpose(link); });
  }

  /// The chain or its transpose, whichever has fewer transposes in it.
  [[nodiscard]] Chain plainer(const Chain& chain) const {
    return flips(reversed(chain)) < flips(chain) ? reversed(chain) : chain;
  }

  Id spelled(const Link& link) {
    return needs_transpose(link) ? phrases_.transposed(link.matrix) : link.matrix;
  }

  Id spelled(const Chain& chain) {
    Id all = spelled(chain.front());
    for (const Link& link : std::span(chain).subspan(1)) {
      all = phrases_.matmul(all, spelled(link));
    }
    return all;
  }

  /// `(A @ B).T` is as long as `B.T @ A.T`, and plainer.
  Id matrix(const Edge& edge) {
    if (edge.chain.empty()) {
      return *edge.identity;
    }
    const Chain back = reversed(edge.chain);
    return flips(back) + 2 <= flips(edge.chain) ? phrases_.transposed(spelled(back)) : spelled(edge.chain);
  }

  Id product(const std::vector<Weight>& weights) {
    Ids vectors;
    for (const Weight& weight : weights) {
      vectors.push_back(weight.chain.empty() ? weight.vector
                                             : phrases_.matmul(spelled(weight.chain), weight.vector));
    }
    return product(vectors);
  }

  Id product(const Ids& factors) { return phrases_.product({factors.data(), factors.size()}); }

  Phrases& phrases_;
  const Labels& result_;
  std::vector<Label> summed_;
  std::vector<Edge> edges_;
  std::map<Label, std::vector<Weight>> weights_;
  Ids scalars_;
};

}  // namespace

std::optional<Id> matrix_notation(Phrases& phrases, std::span<const Factor> factors, const Labels& result) {
  if (result.size() > 2 ||
      std::ranges::any_of(factors, [](const Factor& factor) { return factor.labels.size() > 2; })) {
    return std::nullopt;
  }
  Network network(phrases, result);
  for (const Factor& factor : factors) {
    network.add(factor);
  }
  return network.reduced();
}

}  // namespace ricci::core::printing
