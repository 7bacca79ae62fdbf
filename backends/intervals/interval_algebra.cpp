#include "backends/intervals/interval_algebra.hpp"

#include <cmath>

#include "algebra/error.hpp"
#include "backends/intervals/operations.hpp"

namespace ricci::core::intervals {

IntervalPtr IntervalAlgebra::constant(const Scalar& value, const Shape& /*shape*/,
                                      const std::stop_token& /*stop*/) {
  const auto real = value.as<double>();
  return std::isnan(real) ? std::make_shared<Interval>(bits_) : std::make_shared<Interval>(bits_, real, real);
}

IntervalPtr IntervalAlgebra::apply(const Primitive& primitive, const TensorType& /*result*/,
                                   std::span<const IntervalPtr> operands, const std::stop_token& stop) {
  throw_if_stopped(stop);
  if (const auto* number = std::get_if<Exact>(&primitive)) {
    return exact(number->text);
  }
  if (is_one_of<Symbol>(primitive)) {
    const Bounds range = ranges_.front();
    ranges_ = ranges_.subspan(1);
    return std::make_shared<Interval>(bits_, range.low, range.high);
  }
  const Interval& second = *operands[std::min<std::size_t>(1, operands.size() - 1)];
  return std::make_shared<Interval>(
      enclose(std::get<Map>(primitive).op, *operands.front(), second, *operands.back()));
}

IntervalPtr IntervalAlgebra::exact(const std::string& text) const {
  auto number = std::make_shared<Interval>(bits_);
  if (text == "pi") {
    mpfi_const_pi(*number);
  } else if (text == "e") {
    mpfi_exp(*number, Interval(bits_, 1, 1));
  } else {
    constexpr int decimal = 10;
    Float low(bits_);
    Float high(bits_);
    mpfr_set_str(low, text.c_str(), decimal, MPFR_RNDD);
    mpfr_set_str(high, text.c_str(), decimal, MPFR_RNDU);
    mpfi_interv_fr(*number, low, high);
  }
  return number;
}

}  // namespace ricci::core::intervals
