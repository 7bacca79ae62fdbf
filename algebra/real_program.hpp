#pragma once

#include <string>

#include "algebra/budget.hpp"
#include "algebra/ialgebra.hpp"

namespace ricci::core {

/// A scalar formula as a kernel of one point, for the algebras that compute with other numbers than floats.
/// Every value stands for a real number, whatever its dtype; a truth is 0 or 1. It holds no cast.
struct RealProgram {
  Kernel kernel;
  std::vector<Primitive> inputs;  ///< Each is an Exact, or a Symbol such as `x` or `v[0]`.

  template <class N>
  N run_in(IAlgebra<N>& algebra, const std::stop_token& stop) const {
    std::vector<N> values;
    values.reserve(inputs.size());
    for (const Primitive& input : inputs) {
      values.push_back(algebra.apply(input, {}, {}, stop));
    }
    return algebra.run(kernel, values, stop);
  }
};

struct Bounds {
  double low = 0;
  double high = 0;
};

/// What computes with intervals of any precision. It is loaded on first need. Its functions fail with a
/// value error if the program has an operation that they lack, or is nowhere a real number.
struct IntervalModule {
  /// The name of the module's one symbol, a function that returns a pointer to this.
  static constexpr const char* entry_point = "ricci_interval_module";

  struct Digits {
    /// On a tie, such as 3/20 to one digit, more bits might still have told which way to round.
    enum class Outcome : std::uint8_t { settled, tied, unsettled };

    Outcome outcome = Outcome::unsettled;
    std::string text;  ///< The number; or if it is unsettled, why.
  };

  /// Ricci's own. Nothing after this field may be read unless it matches.
  const char* version;

  /// Of a program without symbols, rounded to nearest. It works in ever more bits, up to `most_bits`.
  Digits (*digits)(const RealProgram& program, std::int64_t count, std::int64_t most_bits,
                   const BudgetPtr& budget, const std::stop_token& stop);

  /// `ranges` has one for each Symbol among the inputs, in their order.
  Bounds (*bounds)(const RealProgram& program, std::span<const Bounds> ranges, const std::stop_token& stop);
};

}  // namespace ricci::core
