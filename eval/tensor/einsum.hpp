#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "eval/tensor/contraction.hpp"

namespace ricci::core {

/// What NumPy's `einsum` is told about the axes of its operands and its result.
struct Subscripts {
  /// The letters are labels 0 to 51, upper case first.
  static constexpr Label letter_count = 52;

  struct Term {
    Labels letters;
    std::optional<std::size_t> ellipsis;  ///< How many letters stand before it.

    /// Fails if the term has one already.
    void add_ellipsis();
  };

  std::vector<Term> operands;
  std::optional<Term> result;  ///< If left out, the letters that occur once, in order.

  /// From text such as "ij,...jk->...ik".
  static Subscripts parse(std::string_view text);
};

NodePtr einsum(Context& context, const Subscripts& subscripts, std::span<const NodePtr> operands,
               const Semiring* semiring);

}  // namespace ricci::core
