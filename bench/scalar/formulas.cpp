#include "bench/scalar/formulas.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace ricci::bench {
namespace {

using std::abs, std::clamp, std::cos, std::exp, std::log, std::max, std::min, std::pow, std::sin, std::sqrt,
    std::tan, std::tanh;
using std::numbers::pi;

double powers(double x, double y) {
  const double square = x * x;
  const double cube = y * y * y;
  return 1.5 * square - 2.5 * cube + 0.5 * square * square * x - 0.25 * cube * cube * y;
}

double tariff(double x, double y) {
  if (x < 1) {
    return 0.1 * x;
  }
  if (x < 2) {
    return 0.1 + 0.2 * (x - 1);
  }
  return x < 3 ? 0.3 + 0.35 * (x - 2) : 0.65 + 0.5 * (x - 3) + y;
}

double penalties(double x, double y) {
  return max(x - 1, 0.0) + 2 * max(x - 2, 0.0) + 4 * max(x - 3, 0.0) + max(y, 0.0) + 3 * max(-1 - y, 0.0);
}

double potential(double x, double y) {
  const double inverse = 1 / (x * x + y * y + 0.5);
  const double sixth = inverse * inverse * inverse;
  return 4 * (sixth * sixth - sixth);
}

double newton(double x, double y) {
  double root = 1;
  for (int turn = 0; turn < 6; ++turn) {
    root = (root + x / root) / 2;
  }
  return root + y;
}

constexpr std::array all = std::to_array<Case>({
    {"sum", "x + y", [](double x, double y) { return x + y; }},
    {"linear", "3 * x - 2 * y + 1", [](double x, double y) { return 3 * x - 2 * y + 1; }},
    {"rational", "(x + y / x) * (y - x / 3) / (1 + x * x)",
     [](double x, double y) { return (x + y / x) * (y - x / 3) / (1 + x * x); }},
    {"long arithmetic",
     "((1.5 * x + y) * (x - 0.25) - (y + 2.5) / (x + 1)) * (x * y - 3) + (y - 1) * (x + y) / 4",
     [](double x, double y) {
       return ((1.5 * x + y) * (x - 0.25) - (y + 2.5) / (x + 1)) * (x * y - 3) + (y - 1) * (x + y) / 4;
     }},
    {"Horner", "1 + y * (0.9 + y * (0.5 + y * (0.17 + y * (0.04 + y * (0.008 + y * x)))))",
     [](double x, double y) {
       return 1 + y * (0.9 + y * (0.5 + y * (0.17 + y * (0.04 + y * (0.008 + y * x)))));
     }},
    {"whole powers", "1.5 * x^2 - 2.5 * y^3 + 0.5 * x^5 - 0.25 * y^7", powers},
    {"real powers", "x^1.7 + 2^y", [](double x, double y) { return pow(x, 1.7) + pow(2, y); }},
    {"distance", "sqrt((x - 1)^2 + (y + 2)^2)",
     [](double x, double y) { return sqrt((x - 1) * (x - 1) + (y + 2) * (y + 2)); }},
    {"one sine", "x * sin(y)", [](double x, double y) { return x * sin(y); }},
    {"trigonometry", "sin(2 * x) * cos(pi * y) + tan(y / 3)",
     [](double x, double y) { return sin(2 * x) * cos(pi * y) + tan(y / 3); }},
    {"Gaussian", "exp(-(x * x + y * y) / 2) / (2 * pi)",
     [](double x, double y) { return exp(-(x * x + y * y) / 2) / (2 * pi); }},
    {"logarithms", "x * log(x) - log(1 + exp(y)) + tanh(y)",
     [](double x, double y) { return x * log(x) - log(1 + exp(y)) + tanh(y); }},
    {"clamp", "clip(x * y, -1, 1) + min(x, abs(y))",
     [](double x, double y) { return clamp(x * y, -1.0, 1.0) + min(x, abs(y)); },
     "clamp(-1, x * y, 1) + min(x, abs(y))"},
    {"condition", "if x > 1 and y < x / 2 { x - y } else { x * y + 1 }",
     [](double x, double y) { return x > 1 && y < x / 2 ? x - y : x * y + 1; },
     "if (x > 1 and y < x / 2, x - y, x * y + 1)"},
    {"else-if chain",
     "if x < 1 { 0.1 * x } else if x < 2 { 0.1 + 0.2 * (x - 1) } else if x < 3 { 0.3 + 0.35 * (x - 2) } "
     "else { 0.65 + 0.5 * (x - 3) + y }",
     tariff,
     "x < 1 ? 0.1 * x : (x < 2 ? 0.1 + 0.2 * (x - 1) : (x < 3 ? 0.3 + 0.35 * (x - 2) : 0.65 + 0.5 * (x - 3) "
     "+ y))"},
    {"five maxima", "max(x - 1, 0) + 2 * max(x - 2, 0) + 4 * max(x - 3, 0) + max(y, 0) + 3 * max(-1 - y, 0)",
     penalties},
    {"local variables", "r = 1 / (x * x + y * y + 0.5); s = r * r * r; 4 * (s * s - s)", potential,
     "var r := 1 / (x * x + y * y + 0.5); var s := r * r * r; 4 * (s * s - s)"},
    {"loop", "r = 1; for i in range(6) { r = (r + x / r) / 2 }; r + y", newton,
     "var r := 1; for (var i := 0; i < 6; i += 1) { r := (r + x / r) / 2 }; r + y"},
});

}  // namespace

std::span<const Case> cases() {
  return all;
}

}  // namespace ricci::bench
