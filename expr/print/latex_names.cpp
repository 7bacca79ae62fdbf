#include "expr/print/latex_names.hpp"

#include <algorithm>
#include <array>

namespace ricci::core::printing {
namespace {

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
