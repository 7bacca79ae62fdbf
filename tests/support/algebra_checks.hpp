#pragma once

#include <string>

#include "tests/support/fixture.hpp"

// What every ArrayAlgebra has to pass. Failures go to the Boost.Test case that is running.
namespace ricci::test {

/// Describes the first difference, or is empty. Floats may differ by `ulps` in the last place; any NaN equals
/// any other, and zeros' signs count only if asked for.
std::string difference(const ReferenceTensor& actual, const ReferenceTensor& expected, double ulps = 0,
                       bool signed_zeros = false);

/// Holds the planned and fused evaluation of random graphs to the reference. Graph i has seed `seed + i`.
void check_random_expressions(Fixture& fixture, std::uint64_t seed, int count);

/// Each operation and cast on each dtype, over all combinations of special values. Transcendental functions
/// may be out by `ulps`; all else is exact. Where each kernel is slow to compile, only `one_in` of the casts
/// and integer operations are run, which up to 4 leaves each operation a signed and an unsigned dtype.
void check_every_operation(Fixture& fixture, double ulps = 2, std::size_t one_in = 1);

/// Complex kernels and sums give what the same formulas do on real and imaginary parts.
void check_complex_arithmetic(Fixture& fixture);

/// Writes through negative and repeated indices into dense and strided targets.
void check_scatter(Fixture& fixture);

/// A fused kernel gives what IAlgebra's primitive-by-primitive `run` does, here and in the reference.
void check_default_run(Fixture& fixture);

/// Kernels that write over their own input, and into part of a larger array.
void check_run_into(Fixture& fixture);

/// Long float32 sums along either axis are as accurate as pairwise ones.
void check_long_sums(Fixture& fixture);

}  // namespace ricci::test
