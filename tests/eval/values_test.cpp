#include "tests/eval/tables.hpp"

using ricci::test::check_refused;
using ricci::test::check_shown;

BOOST_AUTO_TEST_SUITE(values)

BOOST_AUTO_TEST_CASE(integers_are_exact) {
  check_shown({
      {"(7 // 2, -7 // 2, 7 // -2, -7 // -2, 7 % 3, -7 % 3, 7 % -3, -7 % -3)",
       "(3, -4, -4, 3, 1, 2, -2, -1)"},
      {"(2^63 - 1 + 1, -2^63 - 1, -(-2^63), -2^63 // -1, -2^63 % -1)",
       "(9223372036854775808, -9223372036854775809, 9223372036854775808, 9223372036854775808, 0)"},
      {"(3^40, 3037000500 * 3037000500, (-2)^63, 0^0, (-1)^(10^30 + 1))",
       "(12157665459056928801, 9223372037000250000, -9223372036854775808, 1, -1)"},
      {"(-10^30 // 7, -10^30 % 7, 10^30 % -7)", "(-142857142857142857142857142858, 6, -6)"},
      {"(1 << 64, -1 << 63, -5 >> 1, -2^64 >> 1, (-2^64 - 1) >> 64, 5 >> 10^30, 0 << 10^30)",
       "(18446744073709551616, -9223372036854775808, -3, -9223372036854775808, -2, 0, 0)"},
      {"(-2^70 & (2^72 - 1), -2^70 | 5, ~2^70, -6 & 3, ~5)",
       "(3541774862152233910272, -1180591620717411303419, -1180591620717411303425, 2, -6)"},
      {"(True + True, True & False, True | False, True & 3, -True, +True)", "(2, False, True, 1, -1, 1)"},
      {"(0x1_0000_0000_0000_0000, 123456789012345678901234567890)",
       "(18446744073709551616, 123456789012345678901234567890)"},
      {R"("abc"[2^64 + 1 - 2^64])", "b"},
      {"int(str(7^30000)) == 7^30000", "True"},
      {"(1 << 999_999) >> 999_998", "2"},
  });
  check_refused({
      {"1 // 0", "division by zero"},
      {"10^30 % 0", "division by zero"},
      {"1 << -1", "negative"},
      {"9^9^9", "1000000 bits"},
      {"1 << 10^12", "1000000 bits"},
      {"2^1_000_000", "1000000 bits"},
      {"x = 1 << 999_999; x + x", "1000000 bits"},
      {"x = 1 << 600_000; x * x", "1000000 bits"},
      {R"(int("9" * 400_000))", "1000000 bits"},
  });
}

BOOST_AUTO_TEST_CASE(floats_round_once) {
  check_shown({
      {"((2^53 + 1) / 3, 10^400 / 10^399, 1 / 10^320, -1 / 10^400, (10^30 + 1) / 7)",
       "(3002399751580331.0, 10.0, 1e-320, -0.0, 1.4285714285714285e+29)"},
      {"(float(2^64 + 2^11), float(2^64 + 2^11 + 1), 2^-2, 2.0^0.5)",
       "(1.8446744073709552e+19, 1.8446744073709556e+19, 0.25, 1.4142135623730951)"},
      {"(2^53 + 1 == 2.0^53, 2^53 + 1 > 2.0^53, 10^400 > 1e308, 2^64 == 2.0^64, 1e30 < 10^30)",
       "(False, True, True, True, False)"},
      {"(7.5 // 2, -7.5 // 2, 1 // 0.1, 1 % 0.1, -4.0 % 2, 4.0 % -2)",
       "(3.0, -4.0, 9.0, 0.09999999999999995, 0.0, -0.0)"},
      {"(1 / 0, -1 / 0, 0 / 0, 1.0 // 0, 1.0 % 0, (-8)^0.5, 0^-1)", "(inf, -inf, nan, inf, nan, nan, inf)"},
      {"(nan == nan, nan != nan, 10^400 < inf, 10^400 < nan, float(10^400))",
       "(False, True, True, False, inf)"},
  });
  check_refused({
      {"1.5 & 1", "'&' to a float and an integer"},
      {"~1.5", "'~' to a float"},
  });
}

BOOST_AUTO_TEST_CASE(complex_numbers) {
  check_shown({
      {"((1 + 2j) * (3 - 1j), (1 + 2j) / (3 - 4j), 1j^2, (1 + 1j)^-2, -1j)",
       "((5+5j), (-0.2+0.4j), (-1+0j), -0.5j, (-0-1j))"},
      {"(1 + 0j == 1, 1j != 1j, abs(3 + 4j), (1 + 2j).real, (1 + 2j).imag)", "(True, False, 5.0, 1.0, 2.0)"},
      {"sqrt(-4 + 0j)", "2j"},
  });
  check_refused({
      {"1j < 2j", "'<' to a complex number"},
      {"floor(1j)", "complex"},
  });
}

BOOST_AUTO_TEST_CASE(functions_keep_integers_exact) {
  check_shown({
      {"(abs(-2^70), sign(-2^70), floor(2^70 + 1))", "(1180591620717411303424, -1, 1180591620717411303425)"},
      {"(fmod(-2^70, 7), mod(-2^70, 7), minimum(2^70, 3), bitwise_xor(2^70 + 1, 2^70 + 3))", "(-2, 5, 3, 2)"},
      {"(log2(2^5000), isfinite(10^400))", "(5000.0, True)"},
      {"(round(2.5), round(3.5), round(2.675, 2), round(250, -2), round(350, -2), round(250.1, -2))",
       "(2.0, 4.0, 2.68, 200, 400, 300.0)"},
      {"(round(1e22), round(-0.4, 0), round(5, -400), round(10^25 + 5, -1))",
       "(1e+22, -0.0, 0, 10000000000000000000000000)"},
  });
}

BOOST_AUTO_TEST_CASE(strings_count_code_points) {
  check_shown({
      {R"(("ab" + "c", "ab" * 3, 2 * "θ", "a" * -1, "b" in "abc", "" in "", "a" < "b", "θ" > "z"))",
       "('abc', 'ababab', 'θθ', '', True, True, True, True)"},
      {R"(s = "aθ😀z"; (len(s), s[1], s[-2], s[::-1], s[1:3], s[9:]))", "(4, 'θ', '😀', 'z😀θa', 'θ😀', '')"},
      {R"(s = "aθ" * 400; s += "é"; (len(s), s[511], s[512], s[800], s[254:259]))",
       "(801, 'θ', 'a', 'é', 'aθaθa')"},
      {R"(s = "a" * 300; s += "θb"; (len(s), s[299:], s[300]))", "(302, 'aθb', 'θ')"},
      {R"(s = "a"; t = s; s += "b"; s += s; (s, t))", "('abab', 'a')"},
      {R"(t = (); for c in "aθ" { t += (c,) }; t)", "('a', 'θ')"},
  });
  check_refused({
      {R"("a" + 1)", "'+' to a string and an integer"},
      {R"(1 in "a")", "'in' to an integer and a string"},
      {R"("abc"[3])", "index 3 is out of range for a string of length 3"},
      {R"(s = "abc"; s[0] = "x")", "cannot change an item of a string"},
      {R"("a" * 10^15)", "memory limit"},
  });
}

BOOST_AUTO_TEST_CASE(tuples) {
  check_shown({
      {"((1,) + (2, 3), (1, 2) * 2, () * 10^15, 2 in (1, 2.0), (1, (2,)) == (1.0, (2,)))",
       "((1, 2, 3), (1, 2, 1, 2), (), True, True)"},
      {"((1, 2) < (1, 3), (1,) < (1, 0), (2,) <= (1, 9), (None, 1) < (None, 2))",
       "(True, True, False, True)"},
      {"t = (0, 1, 2, 3, 4); (t[-1], t[1:4:2], t[::-2], t[-10^30:10^30], t[3:1], t[::10^30])",
       "(4, (1, 3), (4, 2, 0), (0, 1, 2, 3, 4), (), (0,))"},
      {"t = (1, (2, 3)); u = t; t[1][0] = 9; t[0] += 1; (t, u)", "((2, (9, 3)), (1, (2, 3)))"},
      {"t = (1, 2); t[0] = t; t += t; t", "((1, 2), 2, (1, 2), 2)"},
      {"t = (1, 2, 3); u = t; del t[1]; (t, u)", "((1, 3), (1, 2, 3))"},
      {"(5, 6)[[1][0]]", "6"},
      {R"(((sum([1, 2]), "a") == (3, "a"), (1, 2) + [1, 1]))", "(True, [2, 3] int64 (2,))"},
  });
  check_refused({
      {"(1,)[1.0]", "must be an integer, not a float"},
      {"(1,)[::0]", "zero"},
      {R"((1,) < ("a",))", "'<' to an integer and a string"},
      {"(ones(2),) == (ones(2),)", "any"},
      {"(1,) * 10^15", "memory limit"},
      {"t = (); for i in range(2000) { t = (t,) }", "1000 levels"},
      {"t = (0,); for i in range(2000) { t[0] = t }", "1000 levels"},
  });
}

BOOST_AUTO_TEST_CASE(dicts) {
  check_shown({
      {R"(d = dict(b=1, a=2); d["c"] = 3; d["b"] = 4; del d["a"]; (d, d["c"], "a" in d, 1 in d))",
       "({'b': 4, 'c': 3}, 3, False, False)"},
      {R"((dict(a=1, b=2) == dict(b=2, a=1.0), dict(a=1) == dict(b=1), dict((("a", 1),), b=2)))",
       "(True, False, {'a': 1, 'b': 2})"},
      {"d = dict(a=1); (keys(d), values(d), items(d), dict(d, a=2), d)",
       "(('a',), (1,), (('a', 1),), {'a': 2}, {'a': 1})"},
      {"d = dict(p=dict(w=[1, 2])); c = d; d.p.w[0] += 5; d.p.w *= 2; (int(d.p.w[0]), int(c.p.w[0]))",
       "(12, 1)"},
  });
  check_refused({
      {"dict(weight=1).wieght", "no key 'wieght'; did you mean 'weight'?"},
      {"d = dict(); d.n += 1", "no key 'n'"},
      {"dict()[0]", "must be a string"},
      {"dict((1, 2))", "pairs"},
  });
}

BOOST_AUTO_TEST_CASE(ranges) {
  check_shown({
      {R"(r = range(10, 0, -3); (r, len(r), r[-1], r[1:], 4 in r, 5 in r, 4.0 in r, "a" in r))",
       "(range(10, 0, -3), 4, 1, range(7, -2, -3), True, False, True, False)"},
      {"(range(0) == range(5, 2), range(0, 3, 5) == range(1), 10^17 in range(10^18), len(range(-2^62, 2^62, "
       "2)))",
       "(True, True, True, 4611686018427387904)"},
  });
  check_refused({
      {"range(1, 2, 0)", "zero"},
      {"range(1.5)", "must be an integer"},
      {"range(-2^63, 2^63 - 1)", "limit"},
      {"zip(range(10^15))", "memory limit"},
  });
}

BOOST_AUTO_TEST_CASE(unlike_kinds_are_unequal) {
  check_shown({
      {R"((1 == "1", None == 0, () == "", None is None, 1 is not None, True is 1))",
       "(False, False, False, True, True, False)"},
      {R"((ones(2) == None, ones(2) != "a", ones(2) is None))", "(False, True, False)"},
      {R"(t = ones(2).dtype; (t == float, t == "float64", t == float32, int64 == int))",
       "(True, True, False, True)"},
      {R"((bool(""), bool((0,)), bool(dict()), bool(range(0)), bool(0j), bool(None), bool(0.5)))",
       "(False, True, False, False, False, False, True)"},
  });
  check_refused({
      {"None + 1", "'+' to None and an integer"},
  });
}

BOOST_AUTO_TEST_CASE(attributes) {
  check_shown({
      {"x = 2^70; (x.shape, x.ndim, x.size, x.imag, (2.5).real, (2.5).dtype)", "((), 0, 1, 0, 2.5, float64)"},
  });
  check_refused({
      {"ones(2).shpae", "did you mean 'shape'?"},
      {"ones(2).sum", "write .sum()"},
      {"x = ones(2); x.shape = 1", "cannot change the attribute 'shape'"},
  });
}

BOOST_AUTO_TEST_CASE(general_builtins) {
  check_shown({
      {R"((int(" -1_000 "), int("ff", 16), int("0b11", 2), int(-2.9), int(1e20), int(True)))",
       "(-1000, 255, 3, -2, 100000000000000000000, 1)"},
      {R"((float("+1_0.5e1"), float(" -Infinity"), float("1e999"), float("1e-999"), float("nan")))",
       "(105.0, -inf, inf, 0.0, nan)"},
      {"(int([2.5]), float([[3]]), item([True]), bool([0]))", "(2, 3.0, True, False)"},
      {R"((zip((1, 2, 3), "ab"), zip(), enumerate("ab", start=1)))",
       "(((1, 'a'), (2, 'b')), (), ((1, 'a'), (2, 'b')))"},
      {R"((", ".join((1, "a")), join((1, 2), "-"), join(range(3)), join("ab", sep="-")))",
       "('1, a', '1-2', '012', 'a-b')"},
      {"(assert(True), clock() <= clock())", "(None, True)"},
  });
  check_refused({
      {R"(int("1.5"))", "'1.5' is not an integer"},
      {"int(nan)", "nan"},
      {R"(float("1__0"))", "not a number"},
      {"float(ones(2))", "shape (2,)"},
      {"len(1)", "an integer has no length"},
      {R"(assert(False, "too small"))", "assertion failed: too small"},
      {R"(error("no {good}"))", "error: no {good}"},
  });
}

BOOST_AUTO_TEST_CASE(arguments_are_matched) {
  check_shown({
      {R"(enumerate(start=5, items="a"))", "((5, 'a'),)"},
  });
  check_refused({
      {R"(enumerate("a", strat=1))", "no keyword 'strat'; did you mean 'start'?"},
      {"len()", "missing its argument 'x'"},
      {"len((), ())", "at most 1 positional argument, not 2"},
      {"len((), x=())", "two values for 'x'"},
  });
}

BOOST_AUTO_TEST_SUITE_END()
