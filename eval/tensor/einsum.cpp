#include "eval/tensor/einsum.hpp"
#include "algebra/extent.hpp"

#include <array>
#include <numeric>

namespace ricci::core {
namespace {

using Term = Subscripts::Term;

constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
static_assert(letters.size() == Subscripts::letter_count);

// The axes under `...` line up from the last, so they take the last labels.
constexpr Label label_count = Subscripts::letter_count + max_rank;

std::string name_of(Label label) {
  return label < letters.size() ? fmt::format("'{}'", letters[label])
                                : fmt::format("axis {} of '...'", label - label_count);
}

std::string spelling_of(const Term& term) {
  std::string text;
  for (const Label label : term.letters) {
    text += letters[label];
  }
  return term.ellipsis ? text.insert(*term.ellipsis, "...") : text;
}

/// The term's labels, with its ellipsis standing for that many axes.
Labels expanded(const Term& term, std::size_t unnamed) {
  Labels labels = term.letters;
  const auto first = labels.insert(labels.begin() + term.ellipsis.value_or(0), unnamed, Label{});
  std::iota(first, first + unnamed, static_cast<Label>(label_count - unnamed));
  return labels;
}

/// Matches terms to the shapes of their operands.
class Matcher {
 public:
  void add(const Term& term, const Shape& shape) {
    if (term.ellipsis ? term.letters.size() > shape.size() : term.letters.size() != shape.size()) {
      fail(ErrorKind::shape, "einsum: the subscripts '{:.80}' do not fit operand {}, which has shape {}",
           spelling_of(term), labels_.size(), to_string(shape));
    }
    const std::size_t unnamed = shape.size() - term.letters.size();
    most_unnamed_ = std::max(most_unnamed_, unnamed);
    Labels labels = expanded(term, unnamed);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (const std::int64_t first = shape[position_of(labels[axis], labels)]; first != shape[axis]) {
        fail(ErrorKind::shape, "einsum: {} takes a diagonal of operand {}, but has extents {} and {} there",
             name_of(labels[axis]), labels_.size(), Extent(first).text(), Extent(shape[axis]).text());
      }
      note(labels[axis], shape[axis]);
    }
    labels_.push_back(std::move(labels));
  }

  [[nodiscard]] std::span<const Labels> labels() const { return labels_; }

  [[nodiscard]] Labels implied_result() const {
    Term term{.ellipsis = 0};
    for (Label label = 0; label < Subscripts::letter_count; ++label) {
      if (uses_[label].count == 1) {
        term.letters.push_back(label);
      }
    }
    return result(term);
  }

  [[nodiscard]] Labels result(const Term& term) const {
    for (std::size_t axis = 0; axis < term.letters.size(); ++axis) {
      const Label label = term.letters[axis];
      if (uses_[label].count == 0) {
        fail(ErrorKind::value, "einsum: the result has {}, but no operand does", name_of(label));
      }
      if (position_of(label, term.letters) != axis) {
        fail(ErrorKind::value, "einsum: the result has {} twice", name_of(label));
      }
    }
    if (most_unnamed_ > 0 && !term.ellipsis) {
      fail(ErrorKind::value, "einsum: an operand has axes under '...', so the result needs '...' too");
    }
    return expanded(term, most_unnamed_);
  }

 private:
  struct Use {
    std::size_t count = 0;
    std::int64_t extent = 1;
    std::size_t operand = 0;  // The one that gave the extent.
  };

  void note(Label label, std::int64_t extent) {
    Use& use = uses_[label];
    ++use.count;
    if (use.extent == 1) {
      use.extent = extent;
      use.operand = labels_.size();
    } else if (extent != 1 && extent != use.extent) {
      fail(ErrorKind::shape, "einsum: {} has extent {} in operand {}, but {} in operand {}", name_of(label),
           Extent(use.extent).text(), use.operand, Extent(extent).text(), labels_.size());
    }
  }

  std::vector<Labels> labels_;
  std::array<Use, label_count> uses_{};
  std::size_t most_unnamed_ = 0;
};

}  // namespace

void Subscripts::Term::add_ellipsis() {
  if (ellipsis) {
    fail(ErrorKind::value, "einsum: an operand or the result has '...' twice");
  }
  ellipsis = letters.size();
}

Subscripts Subscripts::parse(std::string_view text) {
  Subscripts subscripts{std::vector<Term>(1)};
  for (std::string_view rest = text; !rest.empty();) {
    const auto take = [&](std::string_view token) {
      const bool found = rest.starts_with(token);
      rest.remove_prefix(found ? token.size() : 0);
      return found;
    };
    Term& term = subscripts.result ? *subscripts.result : subscripts.operands.back();
    if (const std::size_t letter = letters.find(rest.front()); letter != std::string_view::npos) {
      if (term.letters.size() == max_rank) {
        fail(ErrorKind::shape, "einsum: a tensor has at most {} axes", max_rank);
      }
      term.letters.push_back(static_cast<Label>(letter));
      rest.remove_prefix(1);
    } else if (take("...")) {
      term.add_ellipsis();
    } else if (!subscripts.result && take("->")) {
      subscripts.result.emplace();
    } else if (!subscripts.result && take(",")) {
      require_contractible(subscripts.operands.size() + 1);
      subscripts.operands.emplace_back();
    } else if (!take(" ")) {
      fail(ErrorKind::value,
           "einsum: cannot read the subscripts from '{:.20}': write letters or '...' for each operand, with "
           "commas between, as in 'ij,jk->ik'",
           rest);
    }
  }
  return subscripts;
}

NodePtr einsum(Context& context, const Subscripts& subscripts, std::span<const NodePtr> operands,
               const Semiring* semiring) {
  if (const std::size_t terms = subscripts.operands.size(); terms != operands.size()) {
    fail(ErrorKind::value, "einsum: the subscripts are for {} operand{}, not {}", terms,
         terms == 1 ? "" : "s", operands.size());
  }
  Matcher matcher;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    matcher.add(subscripts.operands[index], operands[index]->shape());
  }
  return contract(context, operands, matcher.labels(),
                  subscripts.result ? matcher.result(*subscripts.result) : matcher.implied_result(),
                  semiring);
}

}  // namespace ricci::core
