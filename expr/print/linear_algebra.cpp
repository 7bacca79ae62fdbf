#include "expr/print/linear_algebra.hpp"

#include "expr/print/subscripts.hpp"
#include "expr/views.hpp"

namespace ricci::core::printing {
namespace {

/// `solve` takes a batch of vectors for a matrix, so they are made columns.
Id solution(Phrases& phrases, Ids arguments, const TensorType& type) {
  if (type.shape.size() == 1 || type.shape.size() == phrases[arguments[0]].rank()) {
    return phrases.call("solve", std::move(arguments), type);
  }
  TensorType columns = type;
  columns.shape.push_back(1);
  const Id rest = phrases.word("...");
  arguments[1] = phrases.subscript(arguments[1], {rest, phrases.word("None")}, columns.shape);
  return phrases.subscript(phrases.call("solve", std::move(arguments), columns), {rest, phrases.integer(0)},
                           type.shape);
}

}  // namespace

Id matrix_function_phrase(Phrases& phrases, const MatrixFunction& how, Ids arguments,
                          const TensorType& type) {
  using Function = MatrixFunction::Kind;
  switch (how.kind) {
    case Function::solve:
      return solution(phrases, std::move(arguments), type);
    case Function::inverse:
      return phrases.call("inv", std::move(arguments), type);
    case Function::determinant:
      return phrases.call("det", std::move(arguments), type);
    case Function::cholesky:
      return phrases.call("cholesky", std::move(arguments), type);
    case Function::sign:
    case Function::log_determinant:
      break;
  }
  return phrases.attribute(phrases.call("slogdet", std::move(arguments), {}),
                           how.kind == Function::sign ? "sign" : "logabsdet", type);
}

Id factor_phrase(Phrases& phrases, const FactorOf& how, Id matrices, const TensorType& type) {
  Ids arguments{matrices};
  const auto field = [&](std::string_view function, std::array<const char*, 3> names) {
    return phrases.attribute(phrases.call(function, arguments, {}),
                             names.at(static_cast<std::size_t>(how.part)), type);
  };
  if (how.how.kind == Factorise::Kind::eigh) {
    return field("eigh", {"eigenvectors", "eigenvalues", "eigenvectors"});
  }
  const bool is_qr = how.how.kind == Factorise::Kind::qr;
  const bool is_full = how.how.vectors == Factorise::Vectors::full;
  if (is_qr && is_full) {
    arguments.push_back(phrases.keyword("mode", phrases.word("\"complete\"")));
  } else if (!is_qr && !is_full && how.part != FactorOf::Part::values) {
    arguments.push_back(phrases.keyword("full_matrices", phrases.word("False")));
  }
  return is_qr ? field("qr", {"Q", "R", "R"}) : field("svd", {"U", "S", "Vh"});
}

// conv2d pads both edges alike, so it may have to make more windows than are wanted.
Id convolution_phrase(Phrases& phrases, const Correlate& how, Ids arguments, const TensorType& type) {
  const Shape& images = phrases[arguments[0]].type.shape;
  const Shape& filters = phrases[arguments[1]].type.shape;
  TensorType made = type;
  View wanted = whole_view(4);
  std::array<Shape, 3> options;
  for (const std::size_t axis : {2, 3}) {
    const Correlate::Side& side = how.sides.at(axis - 2);
    std::int64_t padding = -side.start;
    if (!is_symbolic(images[axis]) && !is_symbolic(filters[axis])) {
      const std::int64_t span = (filters[axis] - 1) * side.dilation + 1;
      const std::int64_t end = side.start + (made.shape[axis] - 1) * side.stride + span;
      const std::int64_t lacking = std::max({std::int64_t{0}, side.start, end - images[axis] - padding});
      wanted.starts[axis] = (lacking + side.stride - 1) / side.stride;
      padding += wanted.starts[axis] * side.stride;
      made.shape[axis] = (images[axis] + 2 * padding - span) / side.stride + 1;
    }
    options[0].push_back(side.stride);
    options[1].push_back(padding);
    options[2].push_back(side.dilation);
  }
  const auto add_option = [&](const char* name, Shape values, std::int64_t usual) {
    values.resize(values.front() == values.back() ? 1 : 2);
    if (values != Shape{usual}) {
      arguments.push_back(phrases.keyword(name, phrases.shape(values)));
    }
  };
  add_option("stride", options[0], 1);
  add_option("padding", options[1], 0);
  add_option("dilation", options[2], 1);
  add_option("groups", {Extent(images[1]).divided_by(Extent(filters[1])).value().code()}, 1);
  return view_phrase(phrases, phrases.call("conv2d", std::move(arguments), made), wanted, type.shape);
}

}  // namespace ricci::core::printing
