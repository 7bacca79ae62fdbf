#pragma once

#include <string>
#include <string_view>

namespace ricci::core::printing {

/// A name as mathematics: `theta1` is `\theta_{1}`, and `x_max` is `x_{\mathrm{max}}`.
std::string latex_name(std::string_view name);

/// The text with its underscores escaped.
std::string latex_escaped(std::string_view text);

}  // namespace ricci::core::printing
