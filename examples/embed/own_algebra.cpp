// Evaluates formulas over a number type of the program's own: a measurement with its standard error.

#include <cmath>
#include <cstdio>
#include <ricci/ricci.hpp>

namespace {

/// A value, and how much each independent source of error adds to it, to first order.
struct Measurement {
  double value = 0;
  std::map<std::string, double> errors{};

  [[nodiscard]] double standard_error() const {
    double total = 0;
    for (const auto& [source, error] : errors) {
      total = std::hypot(total, error);
    }
    return total;
  }
};

/// A function's value, with its operands' errors scaled by its slopes.
Measurement propagated(double value, std::span<const Measurement> operands, std::array<double, 2> slopes) {
  Measurement result{value};
  for (std::size_t index = 0; index < operands.size(); ++index) {
    for (const auto& [source, error] : operands[index].errors) {
      result.errors[source] += slopes.at(index) * error;
    }
  }
  return result;
}

class Measurements final : public ricci::Algebra<Measurement> {
 public:
  std::optional<Measurement> constant(const ricci::Constant& number) override {
    return Measurement{number.nearest};
  }

  std::optional<Measurement> apply(ricci::Operation operation,
                                   std::span<const Measurement> operands) override {
    const double x = operands.front().value;
    const double y = operands.back().value;
    switch (operation) {
      case ricci::Operation::add:
        return propagated(x + y, operands, {1, 1});
      case ricci::Operation::subtract:
        return propagated(x - y, operands, {1, -1});
      case ricci::Operation::multiply:
        return propagated(x * y, operands, {y, x});
      case ricci::Operation::divide:
        return propagated(x / y, operands, {1 / y, -x / (y * y)});
      case ricci::Operation::power:
        return propagated(std::pow(x, y), operands, {y * std::pow(x, y - 1), std::pow(x, y) * std::log(x)});
      case ricci::Operation::sqrt:
        return propagated(std::sqrt(x), operands, {0.5 / std::sqrt(x)});
      default:
        return std::nullopt;
    }
  }
};

}  // namespace

int main() {
  try {
    ricci::Session session;
    session.eval("sym L, T; g = 4 * pi^2 * L / T^2");  // Gravity, from a pendulum's length and period.
    const std::map<std::string, Measurement> measured{{"L", {0.995, {{"ruler", 0.002}}}},
                                                      {"T", {2.001, {{"watch", 0.004}}}}};
    Measurements algebra;
    for (const char* formula : {"g", "diff(g, T)", "sqrt(L * L) - L", "sin(T)"}) {
      const Measurement result = ricci::evaluate_in(algebra, session.eval(formula), measured);
      std::printf("%s = %.3f +- %.3f\n", formula, result.value, result.standard_error());
    }
  } catch (const ricci::Error& error) {
    std::puts(error.what());
  }
}
