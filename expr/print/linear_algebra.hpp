#pragma once

#include "expr/print/phrases.hpp"

// The calls that give a node of `type`, from the phrases of its operands in their full shapes.
namespace ricci::core::printing {

Id matrix_function_phrase(Phrases& phrases, const MatrixFunction& how, Ids arguments, const TensorType& type);
Id factor_phrase(Phrases& phrases, const FactorOf& how, Id matrices, const TensorType& type);

/// The biases may be left out.
Id convolution_phrase(Phrases& phrases, const Correlate& how, Ids arguments, const TensorType& type);

}  // namespace ricci::core::printing
