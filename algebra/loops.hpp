#pragma once

#include <cstddef>

// The precompiled loops that the CPU's kernels are made of.
namespace ricci::core {

/// `out[i] = op(x[i], y[i], z[i])` for i below `count`. `out` is one of the operands or apart from them all.
using MapLoop = void (*)(const void* x, const void* y, const void* z, void* out, std::size_t count);

/// Reduces each of `runs` adjacent runs of `length` elements to one.
using FoldLoop = void (*)(const void* elements, void* out, std::size_t runs, std::size_t length);

}  // namespace ricci::core
