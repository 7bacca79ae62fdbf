#include "expr/print/latex_signs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace ricci::core::printing {
namespace {

constexpr auto forms = std::to_array<Form>({
    {"<", "~1 < ~2", Grip::relation},
    {"<=", R"(~1 \leq ~2)", Grip::relation},
    {">", "~1 > ~2", Grip::relation},
    {">=", R"(~1 \geq ~2)", Grip::relation},
    {"==", "~1 = ~2", Grip::relation},
    {"!=", R"(~1 \neq ~2)", Grip::relation},
    {"&", R"(~1 \land ~2)", Grip::logic},
    {"|", R"(~1 \lor ~2)", Grip::logic},
    {"<<", R"(~1 \ll ~2)", Grip::logic},
    {">>", R"(~1 \gg ~2)", Grip::logic},
    {"%", R"(*1 \bmod *2)", Grip::logic},
    {"//", R"(\left\lfloor \frac{#1}{#2} \right\rfloor)", Grip::atom},
    {"T", R"(@1^{\top})"},
    {"mT", R"(@1^{\top})"},
    {"logical_not", R"(\lnot @1)", Grip::product},
    {"sqrt", R"(\sqrt{#1})"},
    {"cbrt", R"(\sqrt[3]{#1})"},
    {"exp2", "2^{#1}"},
    {"abs", R"(\left|#1\right|)", Grip::atom},
    {"norm", R"(\left\|#1\right\|)", Grip::atom},
    {"floor", R"(\left\lfloor #1 \right\rfloor)", Grip::atom},
    {"ceil", R"(\left\lceil #1 \right\rceil)", Grip::atom},
    {"log1p", R"(\log\left(1 + ~1\right))"},
    {"expm1", R"(\exp\left(#1\right) - 1)", Grip::sum},
    {"hypot", R"(\sqrt{@1^{2} + @2^{2}})"},
    {"polygamma", R"(\psi^{(#1)}\left(#2\right))"},
    {"inv", "@1^{-1}"},
    {"solve", "@1^{-1} *2", Grip::product},
    {"outer", R"(*1 @2^{\top})", Grip::product},
    {"eye", "I_{#1}", Grip::atom},
});

/// The functions that have a sign of their own. Any other is an \operatorname.
constexpr auto function_signs = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"sin", R"(\sin)"},
    {"cos", R"(\cos)"},
    {"tan", R"(\tan)"},
    {"sinh", R"(\sinh)"},
    {"cosh", R"(\cosh)"},
    {"tanh", R"(\tanh)"},
    {"asin", R"(\arcsin)"},
    {"acos", R"(\arccos)"},
    {"atan", R"(\arctan)"},
    {"exp", R"(\exp)"},
    {"log", R"(\log)"},
    {"log2", R"(\log_{2})"},
    {"log10", R"(\log_{10})"},
    {"gamma", R"(\Gamma)"},
    {"lgamma", R"(\log\Gamma)"},
    {"digamma", R"(\psi)"},
    {"sign", R"(\operatorname{sgn})"},
    {"minimum", R"(\min)"},
    {"maximum", R"(\max)"},
    {"min", R"(\min)"},
    {"max", R"(\max)"},
    {"det", R"(\det)"},
    {"trace", R"(\operatorname{tr})"},
    {"real", R"(\operatorname{Re})"},
    {"imag", R"(\operatorname{Im})"},
});

struct Letter {
  std::string_view glyph;
  std::string_view command;
};

constexpr auto letters = std::to_array<Letter>({
    {"α", "alpha"},    {"β", "beta"},     {"γ", "gamma"},  {"δ", "delta"}, {"ϵ", "epsilon"},
    {"ζ", "zeta"},     {"η", "eta"},      {"θ", "theta"},  {"ι", "iota"},  {"κ", "kappa"},
    {"λ", "lambda"},   {"μ", "mu"},       {"µ", "mu"},     {"ν", "nu"},    {"ξ", "xi"},
    {"π", "pi"},       {"ρ", "rho"},      {"σ", "sigma"},  {"τ", "tau"},   {"υ", "upsilon"},
    {"ϕ", "phi"},      {"χ", "chi"},      {"ψ", "psi"},    {"ω", "omega"}, {"ε", "varepsilon"},
    {"ϑ", "vartheta"}, {"ς", "varsigma"}, {"φ", "varphi"}, {"Γ", "Gamma"}, {"Δ", "Delta"},
    {"Θ", "Theta"},    {"Λ", "Lambda"},   {"Ξ", "Xi"},     {"Π", "Pi"},    {"Σ", "Sigma"},
    {"Υ", "Upsilon"},  {"Φ", "Phi"},      {"Ψ", "Psi"},    {"Ω", "Omega"}, {"ℏ", "hbar"},
    {"ħ", "hbar"},     {"ℓ", "ell"},
});

constexpr std::string_view digits = "0123456789";

/// One letter by its name or glyph, or else a word in that font.
std::string latex_word(std::string_view word, std::string_view font) {
  const auto* const named = std::ranges::find(letters, word, &Letter::command);
  if (named != letters.end()) {
    return "\\" + std::string(word);
  }
  std::string text = latex_escaped(word);
  bool has_glyphs = false;
  for (const Letter& letter : letters) {
    for (std::size_t place = text.find(letter.glyph); place != std::string::npos;
         place = text.find(letter.glyph)) {
      const bool is_last = place + letter.glyph.size() == text.size();
      text.replace(place, letter.glyph.size(), "\\" + std::string(letter.command) + (is_last ? "" : " "));
      has_glyphs = true;
    }
  }
  const bool is_plain = has_glyphs || word.size() == 1 || word.find_first_not_of(digits) == std::string::npos;
  return is_plain ? text : std::string(font) + "{" + text + "}";
}

}  // namespace

const Form* latex_form(std::string_view name) {
  const auto* const found = std::ranges::find(forms, name, &Form::name);
  return found != forms.end() ? found : nullptr;
}

std::string latex_function(const std::string& name) {
  const auto* const found =
      std::ranges::find(function_signs, name, &std::pair<std::string_view, std::string_view>::first);
  return found != function_signs.end() ? std::string(found->second)
                                       : "\\operatorname{" + latex_escaped(name) + "}";
}

bool takes_power(std::string_view function) {
  return function == "sin" || function == "cos" || function == "tan" || function == "sinh" ||
         function == "cosh" || function == "tanh" || function == "log";
}

std::string latex_number(std::string_view text) {
  if (text.ends_with('j')) {
    return text == "1j" ? "i" : latex_number(text.substr(0, text.size() - 1)) + " i";
  }
  const std::size_t mark = text.find('e');
  if (mark == std::string_view::npos) {
    return std::string(text);
  }
  int exponent = 0;
  std::from_chars(text.begin() + mark + (text[mark + 1] == '+' ? 2 : 1), text.end(), exponent);
  const std::string_view digits = text.substr(0, mark);
  return fmt::format("{}10^{{{}}}", digits == "1" ? "" : fmt::format("{} \\cdot ", digits), exponent);
}

std::string latex_escaped(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    escaped += character == '_' ? "\\" : "";
    escaped += character;
  }
  return escaped;
}

std::string latex_name(std::string_view name) {
  std::string_view base = name;
  std::string_view index;
  if (const std::size_t mark = name.find('_'); mark != std::string_view::npos) {
    if (mark > 0 && mark + 1 < name.size()) {
      base = name.substr(0, mark);
      index = name.substr(mark + 1);
    }
  } else {
    base = name.substr(0, name.find_last_not_of(digits) + 1);
    index = name.substr(base.size());
  }
  const std::string text = latex_word(base, "\\mathit");
  return index.empty() ? text : text + "_{" + latex_word(index, "\\mathrm") + "}";
}

}  // namespace ricci::core::printing
