#pragma once

#include "algebra/op.hpp"
#include "backends/intervals/interval.hpp"

namespace ricci::core::intervals {

/// An operation's values over those of its operands at which it is real. The same operand twice is one
/// number. An operation of fewer operands ignores the last. Fails if intervals lack it.
Interval enclose(Op op, const Interval& x, const Interval& y, const Interval& z);

/// The most bits in which the operation is still quick enough to be waited for.
mpfr_prec_t most_bits_for(Op op);

}  // namespace ricci::core::intervals
