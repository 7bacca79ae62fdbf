#pragma once

#include <boost/preprocessor/stringize.hpp>

#include "algebra/shared_library.hpp"

/// A member that points at the function `name` of the member `library`, with the type that NVIDIA's header
/// gives it. The headers rename some functions by macro (cuMemAlloc to cuMemAlloc_v2), and the symbol
/// follows.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name.
#define RICCI_ENTRY_POINT(name) \
  decltype(&::name) name = library.function<decltype(&::name)>(BOOST_PP_STRINGIZE(name))
// NOLINTEND(bugprone-macro-parentheses)
