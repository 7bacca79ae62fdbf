#pragma once

#include <string_view>

#include "algebra/factorisation.hpp"
#include "eval/context.hpp"
#include "expr/graph.hpp"

// The Factorise primitive, and the factors that are packed in it.
namespace ricci::core {

/// LAPACK counts in 32 bits.
inline constexpr std::int64_t max_matrix_elements = std::numeric_limits<std::int32_t>::max();

/// A Factorise that has been computed and found to have succeeded, unless it lacks a value. Null for empty
/// matrices. Errors start with `caller`.
NodePtr factorise(Context& context, const Factorise& how, Operands operands, std::string_view caller);

/// One part of what `factorise` gave for operands of those shapes.
NodePtr unpacked(const NodePtr& packed, const Packing& packing, Factor factor);

/// A factor of qr, eigh or svd, as numpy.linalg gives it, from what `factorise` gave for `a`. Of a qr without
/// vectors, the left factor and the values are those of the mode "raw".
NodePtr factor_of(Context& context, const FactorOf& which, const NodePtr& a, const NodePtr& packed);

/// The function that makes such factors.
std::string_view name_of(Factorise::Kind kind);

}  // namespace ricci::core
