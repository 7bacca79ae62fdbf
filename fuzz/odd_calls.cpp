// Mutations for the evaluator's fuzzer that keep a program well formed. Edits of bytes seldom get past the
// parser, and so would seldom hand a function an argument that it does not expect.
#include "fuzz/odd_calls.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

namespace {

// clang-format off
constexpr auto odd_values = std::to_array<std::string_view>({
    "0", "1", "-1", "2", "33", "2^31", "2^63", "-2^63", "2^70", "0.5", "-0.0", "1e308", "nan", "inf", "1j",
    "True", "None", "''", "'a'", "()", "(1, 2)", "(0, -1)", "((1, 2), (3,))", "('a', 'b')", "range(3)",
    "dict()", "dict(a=1.0)", "sin", "(a, b) -> a", "float16", "uint8", "complex64", "bool", "minplus",
    "array(2)", "array(True)", "float32(0.5)", "bfloat16(2)", "uint64(1)", "array(1j)", "realize(-arange(3.0)[2])",
    "[]", "[1]", "[2, 0, 1]", "[True, False]", "int8([-128, 127])", "float16([1, nan])", "[1j, 2]",
    "zeros((0, 2))", "zeros((2, 0))", "eye(2)", "ones((2, 3)).T", "[[1, 2], [3, 4]][::-1]", "ones((1,) * 32)",
    "ones((2, 1, 3, 3))", "broadcast_to(1.0, (2^31, 2^31))", "arange(300.0)",
    "S", "S > 0", "int32(S)", "float32(S)", "1j * S", "[S, 1]", "V", "V[1]", "M", "N", "N.shape[0]", "N[1:]",
    "t", "t[0]", "t[::-1]", "t > 1", "outer(t, t)", "float32(t)", "1j * t", "t[:0]", "t[i]", "i"});

/// What stands before and after a program, so that it runs under a transform or another tier.
constexpr auto surroundings = std::to_array<std::array<std::string_view, 2>>({
    {"grad(t -> sum(abs({", "})))(t)"}, {"jacobian(t -> {", "})(t)"}, {"vmap(t -> {", "})([t, t])"},
    {"diff({", "}, S)"}, {"diff({", "}, V)"}, {"diff({", "}, N)"}, {"simplify({", "})"}, {"expand({", "})"},
    {"series({", "}, S, 0.5, 3)"}, {"latex({", "})"}, {"subs({", "}, S=2, V=t, M=eye(2), N=t)"},
    {"bounds({", "}, S=(1, 2))"}, {"y[i < 2] := {", "}; y"}, {"for turn in range(10) { t = {", "} }; t"},
    {"y = {", "}; y[0] = t[0]; y"}});
// clang-format on

template <class Items>
const auto& pick(const Items& items, std::mt19937& random) {
  return items[random() % items.size()];
}

/// Where the argument or item that starts at `begin` ends.
std::size_t end_of_item(const std::string& text, std::size_t begin) {
  int depth = 0;
  for (std::size_t place = begin; place < text.size(); ++place) {
    const char letter = text[place];
    depth += static_cast<int>(letter == '(' || letter == '[' || letter == '{');
    depth -= static_cast<int>(letter == ')' || letter == ']' || letter == '}');
    if (depth < 0 || (depth == 0 && (letter == ',' || letter == ';' || letter == '\n'))) {
      return place;
    }
  }
  return text.size();
}

/// Replaces an argument or an assigned value by an odd one, or puts that after it.
void put_odd_value(std::string& text, std::mt19937& random) {
  std::vector<std::size_t> starts;
  for (std::size_t place = 0; (place = text.find_first_of("([,=", place)) != std::string::npos;) {
    starts.push_back(++place);
  }
  if (starts.empty()) {
    return;
  }
  const std::size_t begin = pick(starts, random);
  const std::size_t end = end_of_item(text, begin);
  const std::string value(pick(odd_values, random));
  if (random() % 4 == 0) {
    text.insert(end, ", " + value);
  } else {
    text.replace(begin, end - begin, value);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses the names.
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  std::mt19937 random(seed);
  const auto choice = random() % 10;
  if (choice == 0) {
    return LLVMFuzzerMutate(data, size, room);
  }
  std::string text(data, size);
  if (choice == 1) {
    const auto& [before, after] = pick(surroundings, random);
    text = std::string(before) + text + '\n' + std::string(after);
  } else {
    put_odd_value(text, random);
  }
  return text.size() <= room ? text.copy(data, room) : size;
}
// NOLINTEND(readability-identifier-naming)
