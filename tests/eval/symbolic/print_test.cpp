#include <fmt/format.h>

#include <random>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view declarations =
    "sym x, y, A[m, n], B[n, m], S[n, n], T[2, n, n], u[n], v[n], b[m], q[3], M[3, 3]; ";

constexpr std::string_view bindings =
    "seed(1); x = 0.7; y = -1.3; m = 3; n = 4; A = randn(m, n); B = randn(n, m); S = randn(n, n); "
    "T = randn(2, n, n); u = randn(n); v = randn(n); b = randn(m); q = randn(3); M = randn(3, 3); ";

/// Holds the same symbols twice: as symbols, and as numbers.
class Printer {
 public:
  explicit Printer(std::string_view symbols = declarations, std::string_view numbers = bindings) {
    symbolic_.eval(symbols);
    numeric_.eval(numbers);
  }

  std::string text(std::string_view formula) { return symbolic_.eval(formula).str(); }

  /// The text gives what the formula does on numbers, and is a formula of the same shape on symbols.
  void check_round_trip(std::string_view formula) {
    const std::string printed = text(formula);
    BOOST_TEST_CONTEXT(formula << " printed as " << printed) {
      const std::string pair = fmt::format("want, got = array({}), array({}); ", formula, printed);
      BOOST_CHECK_EQUAL(text(pair + "str(got.shape) == str(want.shape)"), "True");
      BOOST_CHECK_EQUAL(numeric_
                            .eval(pair + "got.shape == want.shape and (got.ndim == 0 or got.dtype == "
                                         "want.dtype) and bool(allclose(got, want, 1e-5, 1e-6, True))")
                            .str(),
                        "True");
    }
  }

  void check(std::initializer_list<Example> examples) {
    for (const auto& [formula, expected] : examples) {
      BOOST_CHECK_EQUAL(text(formula), expected);
      check_round_trip(formula);
    }
  }

  void check_unchanged(std::initializer_list<std::string_view> formulas) {
    for (const std::string_view formula : formulas) {
      check({{formula, formula}});
    }
  }

 private:
  Session symbolic_;
  Session numeric_;
};

void check_latex(std::initializer_list<Example> examples) {
  Printer printer(std::string(declarations) + "sym theta1, θ, Δt, x_max, mass, a_b_c");
  for (const auto& [formula, expected] : examples) {
    BOOST_CHECK_EQUAL(printer.text(fmt::format("latex({})", formula)), expected);
  }
}

/// Random formulas of rank 0, 1 or 2. In a form, `$r` stands for one of rank r, and `$$` for one of its own.
class Formulas {
 public:
  std::string next(std::size_t rank, int depth) {
    if (depth == 0) {
      return std::string(pick(leaves_[rank]));
    }
    const std::string_view form = pick(random_() % 2 == 0 ? elementwise_ : forms_[rank]);
    std::string text;
    for (std::size_t place = 0; place < form.size(); ++place) {
      if (form[place] != '$') {
        text += form[place];
      } else {
        const char wanted = form[++place];
        text += "(" + next(wanted == '$' ? rank : wanted - '0', depth - 1) + ")";
      }
    }
    return text;
  }

 private:
  using Choices = std::vector<std::string_view>;

  std::string_view pick(const Choices& choices) { return choices[random_() % choices.size()]; }

  std::mt19937 random_{7};
  Choices elementwise_{"-$$",
                       "$$^2",
                       "$$ + $0",
                       "$0 - $$",
                       "$$ * $$",
                       "$0 * $$",
                       "-2 * $$",
                       "2/3 * $$",
                       "$$ - -0.5",
                       "$$ / (3 + cos($$))",
                       "(2 + $$^2)^-2",
                       "2^sin($$)",
                       "$$ % 1.5",
                       "($$ > 0.1) * $0",
                       "where($$ < 0.1, 1, 0) / 2",
                       "float64(float32($$))"};
  std::array<Choices, 3> leaves_{Choices{"x", "y", "u[-1]", "S[1, 2]"},
                                 Choices{"u", "v", "B @ b", "x * ones(n)"},
                                 Choices{"S", "S.T", "B @ A", "x * eye(n)"}};
  std::array<Choices, 3> forms_{
      Choices{"$1 @ $1", "mean($1)", "trace($2)", "einsum('ij,j,i->', $2, $1, $1)",
              "einsum('ij,ji,i->', $2, $2, $1)", "einsum('ij,ij->', $2, $2)", "[$0, 2, $0] @ q",
              "sum($1[1:] * $1[:-1])"},
      Choices{"$2 @ $1", "$1 @ $2", "diag($2)", "sum($2, axis=0)", "$2[::-1, 1]",
              "einsum('ij,jk,ki->i', $2, $2, $2)", "einsum('ji,j,j,i->i', $2, $1, $1, $1)",
              "{ let z = $1; z[1] = $0; z }"},
      Choices{"$2 @ $2", "$2.T", "outer($1, $1)", "diag($1)", "$2 * $1[:, None]", "broadcast_to($1, (n, n))",
              "einsum('ki,k,jk->ij', $2, $1, $2)", "einsum('ij,i,j,->ji', $2, $1, $1, $0)",
              "einsum('ik,jk,lk,l->ij', $2, $2, $2, $1)", "(T.mT @ $2)[1]"}};
};

}  // namespace

BOOST_AUTO_TEST_SUITE(printed_formulas)

BOOST_AUTO_TEST_CASE(brackets_stand_only_where_they_are_needed) {
  Printer printer;
  printer.check_unchanged({"2 * x^2 - sin(x) / 3", "-(x + y) * (x - (y - 1)) / (x * y)", "(-x)^3 - x^-2",
                           "(x^3)^y + x^y^3 + 2^(x * y)", "x^(1 / 3) + 2 / 3 * x + pi * x",
                           "(x % 2) * y + x // y", "0.1 * x + 1e+300 * y + 1e-07", "asin(x) + atan2(y, x)",
                           "x * -0.0 + inf", "1j * x + nan", "(x > 0) & (y > 0) | (x == y)",
                           "x * 1000000000000000000000000000001"});
  printer.check(
      {{"x * x + -y - -2 * x", "x^2 - y + 2 * x"}, {"-(x * y)", "-x * y"}, {"e^x * e", "exp(x) * exp(1)"}});
}

BOOST_AUTO_TEST_CASE(casts_are_left_out_only_where_promotion_restores_them) {
  Printer printer;
  printer.check_unchanged({"(x > 0) * y", "-((u > 0) * y)", "float32(u) * 0.1", "float64(u > 0)",
                           "int8(u) * int8(-128)", "y + where(x > 0, 1, 0)", "where(u > 0, 1.0, 0.0)",
                           "[x > 0, y > 0]", "float32(q) + float32([0.1, 2, 3])", "int32(M) @ int32(M)"});
  printer.check(
      {{"~(u > 0)", "logical_not(u > 0)"},
       {"(u > 0) + (v > 0)", "(u > 0) | (v > 0)"},
       {"1.0 * (u > 0) * 1e15 * 1e15", "float64(1 * (u > 0) * 1000000000000000) * 1000000000000000"}});
}

BOOST_AUTO_TEST_CASE(shapes_survive_broadcasting) {
  Printer printer;
  printer.check_unchanged({"S + u[:, None] + x", "x * ones((m, n))", "broadcast_to(q, (2, 3))", "q[None, :]",
                           "[x]", "zeros(n)", "eye(n)", "S + eye(len(S))", "sum(u) / len(u)",
                           "A / A.shape[1]"});
  printer.check({{"q + ones((3, 3))", "broadcast_to(q + 1, (3, 3))"}, {"M * [1, 2, 3]", "M * [1, 2, 3]"}});
}

BOOST_AUTO_TEST_CASE(views_gathers_and_writes_are_subscripts) {
  Printer printer;
  printer.check_unchanged({"u[1:] - u[:-1] + u[-1]", "u[::-1]", "M[::2, 1]", "M[1:2].T", "T.mT", "T.T",
                           "transpose(T, (1, 0, 2))", "ravel(A)", "reshape(concatenate((q, q)), (2, 3))",
                           "q[[2, 0]]", "q[argsort(q)]", "add_at(q, [0, 0], x)", "concatenate((u, [x], b))",
                           "concatenate((M, M), axis=1)", "{ let t = u; t[0] = x; t[1:] = 2; t }",
                           "[u, 2 * v]"});
  printer.check({{"{ W[i < 2, k < 2] := q[i + k]; W }", "q[arange(2)[:, None] + arange(2)]"},
                 {"{ let Z = zeros((2, 2)); Z[0, 1] = x; Z }", "[[0, x], [0, 0]]"},
                 {"hstack(([[x, 1], [2, y]].T, [[3], [4]]))", "[[x, 2, 3], [1, y, 4]]"}});
}

BOOST_AUTO_TEST_CASE(functions_of_tensors_keep_their_names) {
  Printer().check_unchanged({"sum(A, axis=0) * max(u)", "prod(T, axis=(1, 2))", "cumsum(q) + sort(q)",
                             "any(u > 0)", "solve(S, u) * det(S)", "inv(S).T * slogdet(S).logabsdet",
                             "cholesky(M @ M.T)", "eigh(M).eigenvalues + svd(M).S + qr(M).R", "u / norm(u)",
                             "detach(x)"});
  Printer("sym I[1, 2, 5, 5], F[2, 1, 2, 2]", "I = randn(1, 2, 5, 5); F = randn(2, 1, 2, 2)")
      .check({{"conv2d(I, F, None, (2, 1), 1, 1, 2)", "conv2d(I, F, stride=(2, 1), padding=1, groups=2)"},
              {"conv2d(I, F, groups=2, padding='same')", "conv2d(I, F, padding=1, groups=2)[:, :, 1:, 1:]"}});
}

BOOST_AUTO_TEST_CASE(contractions_are_in_matrix_notation) {
  Printer().check({
      {"2 * ((A @ u - b) @ A)", "2 * A.T @ (A @ u - b)"},
      {"einsum('ij,j,i->', S, v, u)", "u @ S @ v"},
      {"einsum('k,ij,ki->j', u, A, B)", "A.T @ B.T @ u"},
      {"einsum('ji,kj->ik', inv(S), inv(S))", "(inv(S) @ inv(S)).T"},
      {"einsum('kj,k,ki->ij', A, b, A)", "A.T @ diag(b) @ A"},
      {"einsum('ij,ji->', A, B)", "trace(A @ B)"},
      {"einsum('ij,ij->', A, B.T + 1)", "sum(A * (B.T + 1))"},
      {"einsum('j,i,->ij', u, b, x)", "x * outer(b, u)"},
      {"einsum('ij,j->ij', eye(n), u)", "diag(u)"},
      {"einsum('ij,j->ij', A, u)", "A * u"},
      {"einsum('ij,ij->i', S, S.T)", "sum(S.T * S, axis=0)"},
      {"einsum('bji,bjk->bik', T, T)", "T.mT @ T"},
      {"(S * S.T) @ u * v", "((S * S.T) @ u) * v"},
      {"einsum('ab,ac,ad->bcd', A, A, A)", R"(einsum("ij,ik,il->jkl", A, A, A))"},
  });
}

BOOST_AUTO_TEST_CASE(complex_functions_print_by_their_parts) {
  check_shown({{"sym x; exp(1j * x)", "cos(x) + 1j * sin(x)"}});
  check_latex({{"exp(1j * x)", R"(\cos\left(x\right) + i \sin\left(x\right))"}});
}

BOOST_AUTO_TEST_CASE(random_formulas_parse_back_to_their_values) {
  Printer printer;
  Formulas formulas;
  for (int turn = 0; turn < 300; ++turn) {
    printer.check_round_trip(formulas.next(turn % 3, 1 + turn % 4));
  }
}

BOOST_AUTO_TEST_CASE(shared_parts_are_named_only_where_the_text_would_swell) {
  check_shown({
      {"sym x; sin(x + 1) * cos(x + 1)", "sin(x + 1) * cos(x + 1)"},
      {"sym t1; f() = sqrt(1 + t1^2 + 2 * t1^3 + sin(t1)); sin(f()) + cos(f()) * exp(f()) / f()",
       "{ let t2 = sqrt(1 + t1^2 + 2 * t1^3 + sin(t1)); sin(t2) + cos(t2) * exp(t2) / t2 }"},
      {"sym x; y = x; for i in range(60) { y = sin(y) + cos(y) }; len(str(y)) < 2500 and len(latex(y)) < "
       "6000",
       "True"},
  });
}

BOOST_AUTO_TEST_CASE(deep_formulas_parse_back) {
  Printer printer;
  for (const std::string_view step : {"sin(z)", "y - z", "z * x / 3 + 1", "z + x"}) {
    printer.check_round_trip(fmt::format("{{ let z = x; for i in range(21000) {{ z = {} }}; z }}", step));
  }
}

BOOST_AUTO_TEST_CASE(constants_that_a_symbol_hides_are_spelled_otherwise) {
  check_shown({
      {"sym x; y = pi * x; sym pi; y + pi", "acos(-1) * x + pi"},
      {"sym x; y = x + inf; sym inf; y * inf", R"((x + float("inf")) * inf)"},
      {"sym t[n]; u = t; u[0] = 1; u", "{ let t_ = t; t_[0] = 1; t_ }"},
  });
}

BOOST_AUTO_TEST_CASE(latex_of_scalars) {
  check_latex({
      {"sqrt(x) / (1 + y)", R"(\frac{\sqrt{x}}{1 + y})"},
      {"2 * x^3 - (x + y)^(1/3) * 3", R"(2 x^{3} - \left(x + y\right)^{\frac{1}{3}} \cdot 3)"},
      {"sin(x)^2 * exp(-x) * abs(y)", R"(\sin^{2}\left(x\right) e^{-x} \left|y\right|)"},
      {"2.5e-7 * pi * gamma(x)", R"(2.5 \cdot 10^{-7} \pi \Gamma\left(x\right))"},
      {"theta1 + θ + Δt + x_max + mass",
       R"(\theta_{1} + \theta + \Delta t + x_{\mathrm{max}} + \mathit{mass})"},
      {"a_b_c + q[0]^2", R"(a_{\mathrm{b\_c}} + q_{0}^{2})"},
      {"where(x <= 0, 0, where(x < 1, x, 1))",
       R"(\begin{cases} 0 & \text{if } x \leq 0 \\ x & \text{if } x < 1 \\ 1 & \text{otherwise} \end{cases})"},
  });
}

BOOST_AUTO_TEST_CASE(latex_of_tensors) {
  check_latex({
      {"2 * A.T @ (A @ u - b)", R"(2 A^{\top} \left(A u - b\right))"},
      {"einsum('i,ij,j->', u, inv(S), v)", R"(u^{\top} S^{-1} v)"},
      {"(A @ u) @ b", R"(\left(A u\right)^{\top} b)"},
      {"(u @ v) * u", R"(\left(u^{\top} v\right) u)"},
      {"S * (u @ v)", R"(S \left(u^{\top} v\right))"},
      {"2 * (u @ v)", R"(2 u^{\top} v)"},
      {"det(S) * trace(S) * eye(n)", R"(\det\left(S\right) \operatorname{tr}\left(S\right) I_{n})"},
      {"outer(u, v) * S", R"(\left(u v^{\top}\right) \odot S)"},
      {"mean(u)", R"(\frac{\sum_{i} u_{i}}{n})"},
      {"[[x, 0], [0, y]]", R"(\begin{bmatrix} x & 0 \\ 0 & y \end{bmatrix})"},
      {"einsum('ij,ik,il->jkl', A, A, A)", R"(\left[\sum_{i} A_{ij} A_{ik} A_{il}\right]_{jkl})"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
