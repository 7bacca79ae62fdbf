#include <fmt/core.h>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view problems = R"(
valley(x) = stack((10 * (x[1] - x[0]^2), 1 - x[0]))
rosenbrock(x) = sum(100 * (x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)
brown(x) = stack((x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2))
powell(x) = stack((x[0] + 10 * x[1], sqrt(5) * (x[2] - x[3]), (x[1] - 2 * x[2])^2, sqrt(10) * (x[0] - x[3])^2))
freudenstein(x) = stack((x[0] - 13 + ((5 - x[1]) * x[1] - 2) * x[1], x[0] - 29 + ((x[1] + 1) * x[1] - 14) * x[1]))
t = linspace(0, 4, 20)
decay(p) = p[0] * exp(-p[1] * t) - 3 * exp(-0.7 * t)
hill(p, dose) = 1 / (1 + (dose / p[0])^p[1]) - 1 / (1 + (dose / 2)^0.7)
)";

/// Each fit succeeds, and its result `r` meets the condition.
void check_solved(std::initializer_list<Example> examples) {
  for (const auto& [fit, condition] : examples) {
    const std::string source = fmt::format("{}r = {}; assert(r.success, r.message); assert({}, str(r)); True",
                                           problems, fit, condition);
    check_shown({{source, "True"}});
  }
}

/// Each fit fails, with a message that holds the text.
void check_failed(std::initializer_list<Example> examples) {
  for (const auto& [fit, part] : examples) {
    const std::string source = fmt::format(
        "{}r = {}; assert(not r.success and '{}' in r.message, str(r)); True", problems, fit, part);
    check_shown({{source, "True"}});
  }
}

/// Each source's last value is True.
void check_true(std::initializer_list<std::string_view> sources) {
  for (const std::string_view source : sources) {
    check_shown({{fmt::format("{}{}", problems, source), "True"}});
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(fitting)

BOOST_AUTO_TEST_CASE(minimize_finds_minima_to_many_digits) {
  check_solved({
      {"minimize(rosenbrock, [-1.2, 1])", "allclose(r.x, 1, rtol=0, atol=1e-9) and r.nit < 60"},
      {"minimize(rosenbrock, zeros(20))", "allclose(r.x, 1, rtol=0, atol=1e-8)"},
      {"minimize(x -> sum(brown(x)^2), [1, 1])", "allclose(r.x, [1e6, 2e-6], rtol=1e-9, atol=0)"},
      {"minimize(x -> sum(powell(x)^2), [3, -1, 0, 1])", "max(abs(r.x)) < 1e-6"},
      {"minimize(x -> sum(cosh(x - 1)), [50, 2])", "allclose(r.x, 1)"},
      {"minimize(x -> x - log(x), 100)", "isclose(r.x, 1) and isclose(r.fun, 1)"},
      {"minimize(x -> relu(1 - x), -3.3)", "r.fun == 0 and 'level ground' in r.message"},
      {"minimize(x -> x - sqrt(4e-3 * x), 0.5)", "isclose(r.x, 1e-3)"},
  });
}

BOOST_AUTO_TEST_CASE(units_do_not_matter) {
  check_solved({
      {"minimize(x -> 1e-200 * rosenbrock(x), [-1.2, 1])", "allclose(r.x, 1)"},
      {"minimize(x -> 1e200 * rosenbrock(x), [-1.2, 1])", "allclose(r.x, 1)"},
      {"minimize(x -> 1e12 + rosenbrock(x), [-1.2, 1])", "allclose(r.x, 1)"},
      {"minimize(x -> sum((x * [1e9, 1e-9] - 1)^2), [0, 0])", "allclose(r.x * [1e9, 1e-9], 1)"},
      {"least_squares(p -> 1e-200 * decay(p), [1, 1])", "allclose(r.x, [3, 0.7])"},
      {"least_squares(p -> 1e200 * decay(p), [1, 1])", "allclose(r.x, [3, 0.7])"},
      {"least_squares(p -> decay(p * [1e20, 1e-20]), [1e-20, 1e20])",
       "allclose(r.x * [1e20, 1e-20], [3, 0.7])"},
      {"find_root(x -> [1e10, 1e-10] * stack((x[0]^2 - x[1], x[0] + x[1] - 2)), [30, 10])",
       "allclose(r.x, 1)"},
  });
}

BOOST_AUTO_TEST_CASE(least_squares_solves_hard_problems) {
  check_solved({
      {"least_squares(valley, [-120, 100])", "allclose(r.x, 1, rtol=1e-12, atol=0)"},
      {"least_squares(brown, [1, 1])", "allclose(r.x, [1e6, 2e-6], rtol=1e-12, atol=0)"},
      {"least_squares(powell, [3, -1, 0, 1])", "max(abs(r.x)) < 1e-7"},
      {"least_squares(freudenstein, [0.5, -2])", "isclose(sum(r.fun^2), 48.98425)"},
      {"least_squares(b -> b[0] * exp(b[1] / (50 + 20 * t + b[2])) - 0.0056 * exp(6181 / (395 + 20 * t)),"
       " [2, 400000, 25000])",
       "allclose(r.x, [0.0056, 6181, 345], rtol=1e-8, atol=0)"},
      {"least_squares(b -> b[0] * (1 - exp(-b[1] * 3 * t)) - 214 * (1 - exp(-1.65 * t)), [1, 1])",
       "allclose(r.x, [214, 0.55])"},
      {"least_squares(p -> where(t > 0, hill(p, t), 0), [1, 2])", "allclose(r.x, [2, 0.7])"},
      {"least_squares(x -> log(x) + [9, 11], 1)", "isclose(log(r.x), -10)"},
  });
}

BOOST_AUTO_TEST_CASE(least_squares_keeps_digits_that_the_normal_equations_or_the_cost_would_lose) {
  check_solved({
      {"least_squares(c -> (t[:, None] + 10)^arange(6) @ (c - 1), zeros(6))", "allclose(r.x, 1, rtol=1e-9)"},
      {"least_squares(x -> exp(x) - [-100, 104], 3)", "abs(r.x - log(2)) < 1e-12"},
  });
}

BOOST_AUTO_TEST_CASE(a_great_fall_is_no_proof_of_a_root) {
  check_solved({
      {"find_root(x -> 1e40 * x - 1, 1)", "isclose(1e40 * r.x, 1)"},
      {"least_squares(p -> p[0] * exp(p[1] * 24 * t) - 2 * exp(0.72 * t), [1, 1])",
       "allclose(r.x, [2, 0.03])"},
      {"least_squares(p -> p[0] * exp(p[1] * 24 * t) - 2 * exp(0.72 * t), [1, 2])",
       "allclose(r.x, [2, 0.03])"},
  });
}

BOOST_AUTO_TEST_CASE(a_solution_has_its_derivatives_from_any_start) {
  for (const char* fit :
       {"find_root(x -> x^3 - a", "least_squares(x -> x^3 - a - [-1, 1]", "minimize(x -> x^4 / 4 - a * x"}) {
    for (const char* start : {"2", "5", "a"}) {
      check_true({fmt::format(R"(
        f(a) = {}, {}).x
        allclose([grad(f)(8), jvp(f, (8,), (1,))[1], hessian(f)(8), grad(grad(grad(f)))(8)],
                 [1 / 12, 1 / 12, -1 / 144, 5 / 3456], rtol=1e-8, atol=0))",
                              fit, start)});
    }
  }
}

BOOST_AUTO_TEST_CASE(transforms_pass_through_fits) {
  check_true({
      R"(
        fit(y) = least_squares(p -> p.a * exp(-p.k * t) - y, dict(a=1, k=1))
        f(y) = { r = fit(y); r.x.a * r.x.k + sum(r.fun^2) + sum(r.jac) }
        y, v = 3 * exp(-t) + sin(9 * t) / 5, cos(t) / 1e5
        isclose(grad(f)(y) @ v, (f(y + v) - f(y - v)) / 2, rtol=1e-6, atol=0))",
      R"(
        f(a) = minimize(x -> sum((x * [1e9, 1e-9] - a)^2), [0, 0]).x
        allclose(jacobian(f)(1) * [1e9, 1e-9], 1))",
      R"(
        f(a) = least_squares(p -> 1e200 * (decay(p) - a * exp(-0.7 * t)), [1, 1]).x
        allclose(jacobian(f)(1), [1, 0]))",
      "f(a) = find_root(x -> x^2 - a, 1).x; allclose(vmap(grad(f))([1.0, 4.0]), [0.5, 0.25])",
      "f(a) = find_root(x -> x^2 - a, 1).x; value_and_grad(f)(2)[0] == f(2)",
      "isclose(minimize(a -> (find_root(x -> x^3 - a, 1).x - 2)^2, 1).x, 8)",
      "grad(a -> minimize(x -> (x - 3)^2, a).x)(1) == 0",
  });
}

BOOST_AUTO_TEST_CASE(only_an_isolated_solution_has_a_derivative) {
  check_true({
      "x, slope = value_and_grad(a -> find_root(x -> x^2 + a, 0).x)(1); x == 0 and isnan(slope)",
      "isnan(grad(a -> minimize(x -> cosh(x - a), 5, max_iter=1).x)(1))",
      "fit(a) = minimize(x -> (sum(x) - a)^2 + a^2, [5, 1])\n"
      "isnan(grad(a -> fit(a).x[0])(3)) and allclose([grad(a -> fit(a).fun)(3), hessian(a -> "
      "fit(a).fun)(3)], [6, 2])",
  });
}

BOOST_AUTO_TEST_CASE(unknowns_need_not_all_be_determined) {
  check_solved({
      {"least_squares(x -> x[0] + x[1] - [1, 2, 6], [5, 1])", "isclose(sum(r.x), 3)"},
      {"least_squares(x -> x[0] - [1, 2, 6], [0, 5])", "allclose(r.x, [3, 5])"},
      {"least_squares(x -> sum(x^2) - 1, [1, 2, 3])", "isclose(norm(r.x), 1) and r.jac.shape == (1, 3)"},
      {"find_root(x -> sum(x^2) - 1, [1, 2, 3])", "isclose(norm(r.x), 1)"},
      {"minimize(x -> (x[0] + x[1] - 3)^2 + 1, [5, 1])", "isclose(sum(r.x), 3)"},
  });
}

BOOST_AUTO_TEST_CASE(find_root_converges_from_far_off) {
  check_solved({
      {"find_root(x -> cos(x) - x, 1)", "abs(r.x - 0.7390851332151607) < 1e-15"},
      {"find_root(arctan, 100)", "abs(r.x) < 1e-15"},
      {"find_root(x -> exp(x) - 2, 50)", "isclose(r.x, log(2))"},
      {"find_root(x -> exp(x) - 2, -30)", "isclose(r.x, log(2))"},
      {"find_root(x -> sqrt(x) - 0.01, 100)", "isclose(r.x, 1e-4)"},
      {"find_root(tan, pi / 2)", "abs(r.fun) < 1e-12"},
      {"find_root(x -> x^3, 1)", "abs(r.x) < 1e-12"},
      {"find_root(x -> x^2 - 0.2 * x + 0.01, 1)", "isclose(r.x, 0.1)"},
      {"find_root(x -> stack((1e4 * x[0] * x[1] - 1, sum(exp(-x)) - 1.0001)), [0, 10])",
       "allclose(r.x, [1.098159e-5, 9.106146], atol=0)"},
  });
}

BOOST_AUTO_TEST_CASE(a_start_at_a_solution_stays_and_one_at_a_saddle_leaves) {
  check_solved({
      {"minimize(rosenbrock, [1, 1])", "r.nit == 0 and all(r.x == 1)"},
      {"least_squares(valley, [1, 1])", "r.nit == 0 and all(r.x == 1)"},
      {"least_squares(x -> x^2 + 1, 0)", "r.nit == 0 and r.x == 0"},
      {"find_root(sqrt, 0)", "r.nit == 0 and r.x == 0"},
      {"minimize(cos, 0)", "isclose(r.fun, -1)"},
      {"minimize(x -> x[0]^2 + (x[1]^2 - 1)^2, [1, 0])", "r.fun < 1e-15"},
      {"least_squares(x -> x[0] * x[1] - [1, 3], [0, 0])", "isclose(prod(r.x), 2)"},
      {"find_root(x -> x^2 - 2, 0)", "isclose(abs(r.x), sqrt(2))"},
  });
}

BOOST_AUTO_TEST_CASE(x_has_the_form_of_the_start) {
  check_solved({
      {"minimize(x -> (x - 3)^2, 1)", "isclose(r.x, 3) and (r.x * float32([1])).dtype == float32"},
      {"minimize(x -> (x - 3)^2, [1])", "allclose(r.x, 3) and r.x.shape == (1,)"},
      {"minimize(X -> sum((X - eye(2))^2), zeros((2, 2)))",
       "allclose(r.x, eye(2)) and r.jac.shape == (2, 2)"},
      {"minimize(p -> sum((p.w - 2)^2) + (p.b[0] - 1)^2 + p.b[1]^2, dict(w=[0, 0], b=(5, 6)))",
       "allclose(r.x.w, 2) and isclose(r.x.b[0], 1) and keys(r.jac) == ('w', 'b')"},
      {"least_squares(p -> (p.a - [1, 3], 2 * p.b - 8), dict(b=0, a=0))",
       "allclose(r.fun[0], [1, -1]) and allclose(r.jac, [[0, 1], [0, 1], [2, 0]]) and isclose(r.x.b, 4)"},
      {"find_root(X -> X @ X - [[7, 10], [15, 22]], [[1, 1], [2, 3]])",
       "allclose(r.x @ r.x, [[7, 10], [15, 22]]) and r.fun.shape == (2, 2) and r.jac.shape == (4, 4)"},
      {"find_root(sin, 3)", "keys(r) == ('x', 'fun', 'jac', 'nit', 'success', 'message')"},
  });
}

BOOST_AUTO_TEST_CASE(float32_stays_float32) {
  check_solved({
      {"minimize(rosenbrock, float32([-1.2, 1]))",
       "allclose(r.x, 1, atol=1e-4) and r.x.dtype == float32 and r.jac.dtype == float32"},
      {"least_squares(p -> p[0] * exp(-p[1] * float32(t)) - float32(3 * exp(-0.7 * t)), float32([1, 1]))",
       "allclose(r.x, [3, 0.7]) and r.x.dtype == float32 and r.jac.dtype == float32"},
      {"find_root(x -> x^2 - 2, float32([1, 5]))",
       "allclose(r.x, sqrt(2), rtol=1e-6) and r.x.dtype == float32"},
      {"find_root(p -> (p[0]^2 - 2, p[1] - p[0]), (float32([1]), [0.0]))",
       "r.x[0].dtype == float32 and r.x[1].dtype == float64 and allclose(r.x[1], sqrt(2))"},
  });
}

BOOST_AUTO_TEST_CASE(tol_stops_sooner) {
  check_solved({
      {"minimize(rosenbrock, [-1.2, 1], tol=0.01)", "1e-9 < max(abs(r.jac)) <= 0.01"},
      {"least_squares(decay, [1, 1], tol=0.01)", "1e-9 < max(abs(r.x / [3, 0.7] - 1)) < 0.02"},
      {"find_root(x -> x^3, 1, tol=0.01)", "1e-3 < r.fun <= 0.01"},
      {"find_root(x -> x^2 - 2, 1, tol=1e-100)", "isclose(r.x, sqrt(2))"},
  });
}

BOOST_AUTO_TEST_CASE(memory_does_not_grow_with_the_iterations) {
  for (const char* fit :
       {"minimize(rosenbrock, zeros(20_000)", "least_squares(x -> exp(x + arange(2e4) / 2e4), 0"}) {
    const std::string source = fmt::format(R"({}
      fn peak_after(count) {{ assert({}, max_iter=count).nit == count); memory().peak }}
      early = peak_after(15)
      peak_after(90) < 1.1 * early)",
                                           problems, fit);
    check_shown({{source, "True"}});
  }
}

BOOST_AUTO_TEST_CASE(a_failure_is_reported) {
  check_failed({
      {"minimize(rosenbrock, [-1.2, 1], max_iter=3)", "max_iter"},
      {"least_squares(valley, [-1.2, 1], max_iter=1)", "max_iter"},
      {"find_root(valley, [-1.2, 1], max_iter=0)", "max_iter"},
      {"minimize(x -> x, 0)", "without bound"},
      {"minimize(x -> x^3, 1)", "without bound"},
      {"minimize(x -> x[0]^2 - x[1], [1, 1])", "without bound"},
      {"minimize(exp, float32(0))", "flattens"},
      {"minimize(x -> if x < 1 { nan } else { x^2 }, 50)", "no step"},
      {"minimize(log, -1)", "not finite"},
      {"least_squares(x -> x, [1, nan])", "not finite"},
      {"minimize(x -> round(x)^2, 3.2)", "plateau"},
      {"least_squares(x -> sqrt(x) + 1, 0)", "derivative is not finite"},
      {"least_squares(p -> hill(p, t), [1, 2])", "derivative is not finite"},
      {"minimize(p -> sum(hill(p, t)^2), [1, 0.5])", "derivative is not finite"},
      {"minimize(p -> sum(hill(p, t)^2), [1, 2])", "derivative is not finite"},
      {"least_squares(x -> exp(-x) + 1, 0)", "flattens"},
      {"find_root(x -> x^2 + 1, 1e9)", "no root"},
      {"find_root(freudenstein, [0.5, -2])", "no root"},
      {"find_root(x -> x - [1, 2], 0)", "no root"},
      {"find_root(x -> x * exp(-x^2), float32(1))", "flattens"},
      {"find_root(x -> x + where(x < 1, -2, 0), 3)", "no step"},
  });
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_errors) {
  check_refused({
      {"minimize(x -> x^2, [1, 2])", "minimize: f must return a scalar, not shape (2,)"},
      {"minimize(x -> (x, x), 1)", "minimize: f must return a scalar, not a tuple"},
      {"minimize(1, 2)", "minimize: the first argument must be a function"},
      {"minimize('cos', 2)", "minimize: the first argument must be a function"},
      {"minimize(cos, 1, 0.1)", "minimize: tol and max_iter must be given by name"},
      {"minimize(cos, 1, tol=-1)", "minimize: tol must be"},
      {"find_root(cos, 1, tol=nan)", "find_root: tol must be"},
      {"find_root(cos, 1, max_iter=1.5)", "find_root: max_iter must be a count"},
      {"find_root(x -> x^2 == 2, 1)", "find_root: the function gives a bool"},
      {"find_root(cos, 1j)", "find_root: x0 is complex"},
      {"least_squares(cos, dict(a='b'))", "least_squares: x0 must hold numbers"},
      {"least_squares(cos, zeros(0))", "least_squares: x0 holds no numbers"},
      {"least_squares(x -> None, 1)", "least_squares: the function's value"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
