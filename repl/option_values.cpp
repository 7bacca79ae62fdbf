#include "repl/option_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

namespace ricci::repl {
namespace {

[[noreturn]] void refuse(std::string_view option, std::string_view wanted, std::string_view given) {
  throw UsageError(fmt::format("{} takes {}, not {:?}", option, wanted, given));
}

/// Removes the number at the start of `text` and gives it, or gives 0.
template <class Number>
Number take_number(std::string_view& text) {
  Number number = 0;
  text = {std::from_chars(text.data(), text.end(), number).ptr, text.end()};
  return number;
}

std::string to_upper(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  return text;
}

/// The bytes in one `unit`, given in capitals, or 0 if there is no such unit.
double unit_bytes(std::string_view unit) {
  double bytes = 1;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    if (unit == prefix || unit == prefix + "B" || (!prefix.empty() && unit == prefix + "IB")) {
      return bytes;
    }
    bytes *= 1024;
  }
  return 0;
}

bool is_name(std::string_view text) {
  const auto is_name_byte = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
  };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_name_byte);
}

}  // namespace

unsigned parse_threads(std::string_view text) {
  constexpr unsigned most_threads = 4096;
  std::string_view rest = text;
  const auto threads = take_number<unsigned>(rest);
  if (!rest.empty() || threads < 1 || threads > most_threads) {
    refuse("--threads", fmt::format("a whole number from 1 to {}", most_threads), text);
  }
  return threads;
}

Jit parse_jit(std::string_view text) {
  if (text == "auto") {
    return Jit::automatic;
  }
  if (text != "off" && text != "always") {
    refuse("--jit", "auto, off or always", text);
  }
  return text == "off" ? Jit::off : Jit::always;
}

Seconds parse_timeout(std::string_view text) {
  std::string_view rest = text;
  const auto seconds = take_number<double>(rest);
  if (!rest.empty() || !std::isfinite(seconds) || seconds <= 0) {
    refuse("--timeout", "a positive number of seconds", text);
  }
  return Seconds(seconds);
}

std::size_t parse_memory_size(std::string_view text) {
  constexpr auto most_bytes = static_cast<double>(std::numeric_limits<std::ptrdiff_t>::max());
  std::string_view unit = text;
  const auto amount = take_number<double>(unit);
  const double bytes = amount * unit_bytes(to_upper(std::string(unit)));
  if (!std::isfinite(bytes) || bytes < 1) {
    refuse("--max-memory", "a size such as 512M, 2G or 1.5GiB", text);
  }
  return static_cast<std::size_t>(std::min(bytes, most_bytes));
}

Binding parse_binding(std::string_view option, std::string_view meaning, std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  if (!is_name(name) || name.size() + 1 >= text.size()) {
    refuse(option, fmt::format("NAME={}", meaning), text);
  }
  return {std::string(name), std::string(text.substr(name.size() + 1))};
}

Binding parse_input(std::string_view text) {
  const std::string capitals = to_upper(std::string(text));
  const bool has_entries = capitals.ends_with(".NPZ") || capitals.ends_with(".SAFETENSORS");
  if (has_entries && !is_name(text.substr(0, text.find('=')))) {
    return {"", std::string(text)};
  }
  return parse_binding("-i", "FILE, or an .npz or .safetensors FILE", text);
}

}  // namespace ricci::repl
