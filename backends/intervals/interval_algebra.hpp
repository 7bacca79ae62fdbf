#pragma once

#include <memory>

#include "algebra/real_program.hpp"
#include "backends/intervals/interval.hpp"

namespace ricci::core::intervals {

using IntervalPtr = std::shared_ptr<const Interval>;

/// Scalars as intervals whose ends have that many bits, for one run of a RealProgram.
class IntervalAlgebra final : public IAlgebra<IntervalPtr> {
 public:
  /// `ranges` are those of the symbols, in the order in which they are asked for.
  explicit IntervalAlgebra(mpfr_prec_t bits, std::span<const Bounds> ranges = {})
      : bits_(bits), ranges_(ranges) {}

  IntervalPtr constant(const Scalar& value, const Shape& shape, const std::stop_token& stop) override;
  IntervalPtr apply(const Primitive& primitive, const TensorType& result,
                    std::span<const IntervalPtr> operands, const std::stop_token& stop) override;

 private:
  [[nodiscard]] IntervalPtr exact(const std::string& text) const;

  mpfr_prec_t bits_;
  std::span<const Bounds> ranges_;
};

/// See IntervalModule.
IntervalModule::Digits find_digits(const RealProgram& program, std::int64_t count, std::int64_t most_bits,
                                   const BudgetPtr& budget, const std::stop_token& stop);
Bounds find_bounds(const RealProgram& program, std::span<const Bounds> ranges, const std::stop_token& stop);

}  // namespace ricci::core::intervals
