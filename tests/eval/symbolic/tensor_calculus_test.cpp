#include <fmt/format.h>

#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view tensors = "sym A[m, n], B[n, m], S[n, n], T[n, n], x[n], y[n], b[m], w[m], c; ";
constexpr std::string_view scalars = "sym r, t, p, u; R = [[cos(t), -sin(t)], [sin(t), cos(t)]]; ";

void check_forms(std::string_view declarations, std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    check_shown({{fmt::format("{}{}", declarations, source), expected}});
  }
}

/// Random expressions in those symbols. In a pattern, `$` and a letter stand for an expression of a shape.
class Expressions {
 public:
  explicit Expressions(unsigned seed) : random_(seed) {}

  std::string of_shape(char shape, int depth) {
    static const std::map<char, Patterns> leaves{{'s', {"c", "2", "0.5", "x[1]", "S[0, -1]"}},
                                                 {'n', {"x", "y", "S[1]", "eye(n)[1]"}},
                                                 {'m', {"b", "w", "A[:, 0]"}},
                                                 {'N', {"S", "T", "S.T", "eye(n)"}},
                                                 {'M', {"A", "B.T"}}};
    static const std::map<char, Patterns> of_one_shape{
        {'s', {"$n @ $n", "sum($m)", "trace($N)", "mean($M)", "$n[2]", "det(9 * eye(n) + sin($N))"}},
        {'n',
         {"$N @ $n", "$m @ $M", "sum($M, 0)", "diag($N)", "solve(S, $n)", "concatenate(($n[1:], [$s]))"}},
        {'m', {"$M @ $n", "$M[:, 1]", "$m[::-1]", "sum($M, 1)"}},
        {'N', {"$N @ $N", "$M.T @ $M", "outer($n, $n)", "diag($n)", "$N.T", "inv(S) @ $N", "$N * $n"}},
        {'M', {"$M @ $N", "outer($m, $n)", "$m[:, None] * $M", "$M + $n"}}};
    static const Patterns of_any_shape{"$_ + $_",
                                       "$_ - $_",
                                       "$_ * $_",
                                       "$s * $_",
                                       "$_ + $s",
                                       "-$_",
                                       "tanh($_)",
                                       "$_^2",
                                       "$_ / (2 + cos($_))",
                                       "where($_ > 0.123, $_, 0)"};
    const std::string_view pattern =
        one_of(depth == 0 ? leaves.at(shape) : (random_() % 2 == 0 ? of_one_shape.at(shape) : of_any_shape));
    std::string text = "(";
    for (std::size_t place = 0; place < pattern.size(); ++place) {
      if (pattern[place] != '$') {
        text += pattern[place];
      } else {
        ++place;
        text += of_shape(pattern[place] == '_' ? shape : pattern[place], depth - 1);
      }
    }
    return text + ")";
  }

 private:
  using Patterns = std::vector<std::string_view>;

  std::string_view one_of(const Patterns& patterns) { return patterns[random_() % patterns.size()]; }

  std::mt19937 random_;
};

/// Runs `check`, which is true if all is well, on random expressions `E`. `F` is the same as a function,
/// `point` holds numbers for its arguments, and `agrees` compares a formula there with a tensor.
void check_random(std::string_view extents, std::string_view check) {
  constexpr std::string_view names = "A, B, S, T, x, y, b, w, c";
  Session session;
  session.eval(fmt::format(R"(
    seed(7)
    point = (randn(3, 4), randn(4, 3), randn(4, 4) + 5 * eye(4), randn(4, 4), randn(4), randn(4), randn(3), randn(3), 0.7)
    {0}{1}
    fn agrees(formula, want) {{
      got = array(lambdify(formula + 0 * c, {2})(*point))
      got.shape == array(want).shape and allclose(got, want, atol=1e-8 * (1 + max(abs(array(want)))))
    }})",
                           extents, tensors, names));
  Expressions expressions(11);
  for (int turn = 0; turn < 60; ++turn) {
    const std::string text = expressions.of_shape("snmNM"[turn % 5], 2 + turn % 2);
    BOOST_TEST_CONTEXT(extents << text) {
      const std::string source =
          fmt::format("E = {0} + 0 * c; fn F({1}) {{ let n = 4; {0} + 0 * c }}; {2}", text, names, check);
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(session.eval(source).str(), "True"));
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tensor_calculus)

BOOST_AUTO_TEST_CASE(gradients_read_like_a_textbook) {
  check_forms(tensors, {
                           {"diff(sum((A @ x - b)^2), x)", "2 * A.T @ (A @ x - b)"},
                           {"diff(log(det(S)), S)", "inv(S).T"},
                           {"diff(x @ S.T @ y, S)", "outer(y, x)"},
                           {"diff(trace(S.T @ T @ S), S)", "(T + T.T) @ S"},
                           {"diff(trace(S @ S @ S), S)", "3 * (S @ S).T"},
                           {"diff(log(det(A @ A.T)), A)", "2 * inv(A @ A.T) @ A"},
                           {"diff(det(inv(S)), S)", "-inv(S).T / det(S)"},
                           {"diff(norm(A @ x - b), x)", "A.T @ (A @ x - b) / norm(A @ x - b)"},
                           {"diff(y @ solve(S, x), S)", "-outer(inv(S).T @ y, inv(S) @ x)"},
                           {"diff(trace(S), S)", "eye(n)"},
                       });
}

BOOST_AUTO_TEST_CASE(deltas_vanish_from_jacobians_and_hessians) {
  check_forms(tensors, {
                           {"diff(x * y, x)", "diag(y)"},
                           {"diff(exp(A @ x), x)", "diag(exp(A @ x)) @ A"},
                           {"diff(where(x > 0, x^2, -x), x)", "diag(where(x > 0, 2 * x, -1))"},
                           {"diff(solve(S, x), x)", "inv(S)"},
                           {"diff(A @ x, x[1])", "A[:, 1]"},
                           {"diff(sum(w * (A @ x - b)^2) / 2, x, 2)", "A.T @ diag(w) @ A"},
                           {"diff(sum(exp(A @ x)), x, 2)", "A.T @ diag(exp(A @ x)) @ A"},
                           {"diff(A @ x, A)", R"(einsum("ij,k->ijk", eye(m), x))"},
                       });
}

BOOST_AUTO_TEST_CASE(columns_stay_matrices) {
  check_forms("sym A[n, n], v[n, 1]; ", {
                                            {"diff(sum((A @ v - 1)^2), v)", "2 * A.T @ (A @ v - 1)"},
                                            {"diff((v.T @ A @ v)[0, 0], v)", "(A + A.T) @ v"},
                                        });
}

BOOST_AUTO_TEST_CASE(equal_products_cancel) {
  check_forms(tensors, {
                           {"simplify(S.T.T + (A @ S).T @ A - S.T @ A.T @ A)", "S"},
                           {"simplify(trace(S @ T @ B @ A) - trace(A @ S @ T @ B))", "0"},
                           {"simplify(sum(A * B.T) - trace(B @ A))", "0"},
                           {"simplify(diag(w) @ A @ x - w * (A @ x) + b)", "b"},
                           {"simplify(inv(S) @ S @ x + inv(inv(T)) @ y - T @ y)", "x"},
                           {"simplify(inv(A @ A.T) @ A @ A.T)", "eye(m)"},
                           {"simplify(inv(S.T) - inv(S).T + det(S.T) - det(S) + T)", "T"},
                           {"simplify(det(S @ T) - det(S) * det(T))", "0"},
                           {"simplify((S + T) @ (S - T) - S @ S + T @ T + S @ T)", "T @ S"},
                           {"simplify(solve(S, S @ x))", "x"},
                           {"simplify(solve(S, x))", "solve(S, x)"},
                           {"simplify(trace(eye(n)))", "n"},
                           {"simplify((S @ T)[0, 1])", "S[0] @ T[:, 1]"},
                           {"expand((S + T) @ x)", "S @ x + T @ x"},
                       });
}

BOOST_AUTO_TEST_CASE(tensors_of_scalars_are_written_entry_by_entry) {
  check_forms(scalars, {
                           {"simplify(det(diff([r * cos(t), r * sin(t)], [r, t])))", "r"},
                           {"simplify(inv(R))", "[[cos(t), sin(t)], [-sin(t), cos(t)]]"},
                           {"simplify(solve(R, R @ [r, p]))", "[r, p]"},
                           {"simplify(cholesky([[4, 2], [2, 1 + r^2]]))", "[[2, 0], [1, abs(r)]]"},
                           {"H[i < 3, j < 3] := r^(i + j); simplify(det(H))", "0"},
                           {"M = zeros((2, 2)) * r; M[0, 1] = r; M[1] = [t, p]; simplify(M.T[::-1])",
                            "[[r, p], [0, t]]"},
                           {"simplify(add_at([r, t], [0, 0, -1], [r, r, -t]))", "[3 * r, 0]"},
                           {"simplify(cumsum([r, t, r])[[2, 0]] - [t, 0])", "[2 * r, r]"},
                           {"diff(trace(r^2 * arange(100.0).reshape(10, 10)), r)", "990 * r"},
                           {"diff(det(outer([r^2, 0, t], arange(3))), r)", "0"},
                           {"diff(det([[r, t], [2 * r, 2 * t]]) + r, r)", "1"},
                           {"sym q[2]; diff(q[0]^2 * q[1], q, 2)", "[[2 * q[1], 2 * q[0]], [2 * q[0], 0]]"},
                           {"sym a[3], b[3]; simplify(cross(a, b) @ a)", "0"},
                           {"sym S[4, 4]; (simplify(det(S)), simplify(inv(S)))", "(det(S), inv(S))"},
                       });
}

BOOST_AUTO_TEST_CASE(diagonals_of_scalars_are_written_out_whatever_their_letters) {
  check_forms(
      "sym x; M = [[x, 1], [2, x^2]]; ",
      {
          {"(simplify(trace(M) - x), expand(trace(M)), diff(trace(M), x))", "(x^2, x^2 + x, 2 * x + 1)"},
          {"(simplify(diag(M)), diff(diagonal(M), x))", "([x, x^2], [1, 2 * x])"},
          {"simplify(einsum('zz', M) - einsum('AA', M))", "0"},
          {"diff(einsum('...ii->...i', stack((M, 2 * M))), x)", "[[1, 2 * x], [2, 4 * x]]"},
          {"series(trace(exp(M)), x, 0, 2)", "2 + x"},
      });
}

BOOST_AUTO_TEST_CASE(schwarzschilds_metric_is_a_vacuum) {
  check_forms(scalars, {{R"(
    sym M
    X = [u, r, t, p]
    g = diag([2 * M / r - 1, 1 / (1 - 2 * M / r), r^2, (r * sin(t))^2])
    h, dg = inv(g), diff(g, X)
    G[i, j, k] := sum[l](h[i, l] * (dg[l, j, k] + dg[l, k, j] - dg[j, k, l])) / 2
    dG = diff(simplify(G), X)
    C[i, j, k, l] := dG[i, j, l, k] - dG[i, j, k, l] + sum[s](G[i, k, s] * G[s, j, l] - G[i, l, s] * G[s, j, k])
    (simplify(sum(einsum("ijil->jl", C)^2)), simplify(einsum("abcd,efgh,ae,bf,cg,dh", C, C, g, h, h, h))))",
                         "(0, 48 * M^2 / r^6)"}});
}

BOOST_AUTO_TEST_CASE(shared_and_deep_products_stay_linear) {
  check_forms(tensors,
              {
                  {"P = S; for i in range(60) { P = P @ P }; len(str(diff(trace(P), S))) < 20_000", "True"},
                  {"v = x; for i in range(5000) { v = tanh(S @ v) }; diff(sum(v), x).shape", "(n,)"},
              });
}

BOOST_AUTO_TEST_CASE(simplify_keeps_value_and_shape) {
  for (const std::string_view extents : {"", "m, n = 3, 4; "}) {
    check_random(extents, "agrees(simplify(E), F(*point)) and agrees(expand(E), F(*point))");
  }
}

BOOST_AUTO_TEST_CASE(rounding_does_not_lose_the_winner_of_an_extreme) {
  for (const std::string_view body : {
           "max(v[1:] * [0.1, 0.3] * v[:2])",
           "min(0.7 * diff(v) / [10, 3])",
           "sum(maximum_at(v[:2] * [0.3, 0.1] * v[2], [0, 0, 1], v * 0.7 / [3, 7, 11])^2)",
           "sum(max_pool2d((outer(v, v + 0.1) * 0.7 / [3, 7, 11])[None], 2, 1))",
           "matmul(outer(v, v) * 0.7 / [3, 7, 11], outer(v, v + 0.1) * 0.3 / 7, algebra=minplus)[0, 1]",
       }) {
    const std::string source = fmt::format(R"(
      sym v[3]; f(v) = {}
      slopes = (diff(f(v), v), simplify(diff(f(v), v)), diff(f(v), [v[0], v[1], v[2]]))
      agrees(point) = all(map(slope -> allclose(slope, grad(f)(point)), subs(slopes, v=point)))
      seed(1); all(map(agrees, rand(25, 3))) == True)",
                                           body);
    BOOST_TEST(shown(source) == "True", body);
  }
  check_shown({{"sym v[2]; t = 0.7 * v / [10, 3]; subs(simplify((t == max(t))[1]), v=[0, 1.7])", "True"}});
}

BOOST_AUTO_TEST_CASE(diff_equals_jacobian) {
  for (const std::string_view extents : {"", "m, n = 3, 4; "}) {
    check_random(extents,
                 "agrees(diff(E, x), jacobian(F, 4)(*point)) and agrees(diff(E, S), jacobian(F, 2)(*point))");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
