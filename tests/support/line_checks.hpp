#pragma once

#include "tests/support/fixture.hpp"

// What the scans and sorts of every ArrayAlgebra have to pass.
namespace ricci::test {

/// Running sums and products along `axis`, of elements for which every order of operations is exact.
void check_scans(Fixture& fixture, DType dtype, const core::Shape& shape, std::size_t axis);

/// How the elements to be sorted are spread.
enum class Spread : std::uint8_t {
  wide,       ///< Over the dtype's range, with floats' special values.
  few,        ///< Over a few values.
  clustered,  ///< Close together, but for rare outliers.
};

/// Holds the sorted elements, bit for bit, and their positions to std::stable_sort.
void check_sorts(Fixture& fixture, DType dtype, const core::Shape& shape, std::size_t axis, Spread spread);

}  // namespace ricci::test
