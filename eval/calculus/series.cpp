#include "eval/calculus/series.hpp"

#include "eval/calculus/derivative.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/substitution.hpp"
#include "eval/calculus/unknowns.hpp"
#include "eval/tensor/term.hpp"

namespace ricci::core {

NodePtr taylor_polynomial(Context& context, const NodePtr& formula, const NodePtr& variable,
                          const NodePtr& at, std::int64_t order) {
  Term total(context, make_exact("0", formula->shape(), formula->device()));
  const Term offset = Term(context, variable) - at;
  NodePtr coefficient = formula;
  for (std::int64_t degree = 0; degree < order; ++degree) {
    const NodePtr there = substitute(context, coefficient, {{name_of(*variable), {at, {}}}}, "series");
    total = total + offset.map(Op::power, to_formula(context, degree)) * there;
    coefficient =
        (Term(context, derivative(context, coefficient, variable)) / to_formula(context, degree + 1)).node();
  }
  return simplified(context, total.node(), Goal::tidy);
}

}  // namespace ricci::core
