#pragma once

#include <type_traits>

#include "algebra/shared_library.hpp"

/// In a class template over the element type T: a member `name` that points at the function `real` or
/// `complex` of a SharedLibrary, with the type that the library's header gives it.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name.
#define RICCI_TWIN_FUNCTION(library, name, real, complex)                                     \
  std::conditional_t<std::is_floating_point_v<T>, decltype(&real), decltype(&complex)> name = \
      library.template function<decltype(name)>(std::is_floating_point_v<T> ? #real : #complex)
// NOLINTEND(bugprone-macro-parentheses)
