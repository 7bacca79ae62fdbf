// The only file that includes ExprTk, which takes minutes to compile.

#include <exprtk.hpp>
#include <memory>
#include <stdexcept>

#include "bench/scalar/sweep.hpp"

namespace ricci::bench {

Sweep exprtk_sweep(const std::string& text) {
  struct Compiled {
    Point point{};
    exprtk::symbol_table<double> symbols;
    exprtk::expression<double> expression;
  };
  const auto compiled = std::make_shared<Compiled>();
  compiled->symbols.add_variable("x", compiled->point.x);
  compiled->symbols.add_variable("y", compiled->point.y);
  compiled->symbols.add_constants();
  compiled->expression.register_symbol_table(compiled->symbols);
  exprtk::parser<double> parser;
  if (!parser.compile(text, compiled->expression)) {
    throw std::runtime_error("ExprTk cannot compile " + text + ": " + parser.error());
  }
  return sweep_of([compiled](double x, double y) {
    compiled->point = {x, y};
    return compiled->expression.value();
  });
}

}  // namespace ricci::bench
