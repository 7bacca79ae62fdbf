#pragma once

#include <map>
#include <string>
#include <string_view>

#include "algebra/shape.hpp"
#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

struct Binding {
  Value value;
  Shape declared;  ///< The symbol's shape, which gives extents their values even if the formula lacks it.
};

/// The values of symbols and of symbolic extents, by name.
using Bindings = std::map<std::string, Binding, std::less<>>;

/// Whether a scalar symbol may take a tensor, so that the formula is computed for each element.
enum class Broadcasting : std::uint8_t { refused, allowed };

/// The formula with all the bindings put in at once. While any symbol or exact value is left, exact constants
/// stay so. Otherwise the result is an ordinary tensor, which is float32 if the tensors given are. Errors
/// start with `caller`.
NodePtr substitute(Context& context, const NodePtr& formula, const Bindings& bindings,
                   std::string_view caller, Broadcasting broadcasting = Broadcasting::refused);

}  // namespace ricci::core
