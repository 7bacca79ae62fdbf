#include <thread>

#include "tests/eval/as_numpy.hpp"

namespace ricci::test {

BOOST_AUTO_TEST_SUITE(array_indexing)

BOOST_AUTO_TEST_CASE(masks_read) {
  check_as_numpy({
      {"A[A > 2]", "int64 (4,) 3 4 5 9"},
      {"A.T[A.T > 2]", "int64 (4,) 3 5 4 9"},
      {"A[A > 9]", "int64 (0,)"},
      {"T[:, b]", "int64 (2, 2, 2) 0 1 4 5 6 7 10 11"},
      {"T[A > 3]", "int64 (3, 2) 4 5 8 9 10 11"},
      {"T[A > 3, ::-1]", "int64 (3, 2) 5 4 9 8 11 10"},
      {"T[..., None, T[0, 0] > 0]", "int64 (2, 3, 1, 1) 1 3 5 7 9 11"},
      {"T[1, b, [0, 1]]", "int64 (2,) 6 11"},
      {"T[[0, 1], :, [True, False]]", "int64 (2, 3) 0 2 4 6 8 10"},
      {"T[0, :, [False, True]]", "int64 (1, 3) 1 3 5"},
      {"v[True]", "float64 (1, 3) 0.25 -1.5 2.5"},
      {"v[False]", "float64 (0, 3)"},
      {"A[:, True, [0, 2]]", "int64 (2, 2) 3 4 1 9"},
      {"array(5)[array(True)]", "int64 (1,) 5"},
      {"zeros((0, 2))[zeros((0, 2)) > 0]", "float64 (0,)"},
      {"nonzero(odd)[0]", "int64 (3,) 0 1 3"},
      {"nonzero(A > 3)[1]", "int64 (3,) 2 1 2"},
      {"nonzero([0j, 1j])[0]", "int64 (1,) 1"},
      {"nonzero(T % 5 == 0)[1]", "int64 (3,) 0 2 2"},
  });
}

BOOST_AUTO_TEST_CASE(index_arrays_read) {
  check_as_numpy({
      {"n[uint8([2, 0])]", "int64 (2,) 2 7"},
      {"n[int8([-1, -3])]", "int64 (2,) 2 7"},
      {"n[uint64([1])]", "int64 (1,) -3"},
      {"A[:, [0, 1, 2, -1, -2, -3, 0]]", "int64 (2, 7) 3 1 4 4 1 3 3 1 5 9 9 5 1 1"},
      {"T[:, [[0, 1, 2], [2, 1, 0]], 1]", "int64 (2, 2, 3) 1 3 5 5 3 1 7 9 11 11 9 7"},
      {"A.T[:, [0, 1, 1, 0, 0, 1]]", "int64 (3, 6) 3 1 1 3 3 1 1 5 5 1 1 5 4 9 9 4 4 9"},
      {"T[[[1], [0]], [0, 2]]", "int64 (2, 2, 2) 6 7 10 11 0 1 4 5"},
      {"take(n, b)", "int64 (3,) -3 7 -3"},
  });
}

BOOST_AUTO_TEST_CASE(writes) {
  check_as_numpy({
      {"A[A > 3] = 0; A", "int64 (2, 3) 3 1 0 1 0 0"},
      {"A[A > 3] *= 2; A", "int64 (2, 3) 3 1 8 1 10 18"},
      {"A[A > 3] = [10, 20, 30]; A", "int64 (2, 3) 3 1 10 1 20 30"},
      {"A[A > 3] += A[A > 3]; A", "int64 (2, 3) 3 1 8 1 10 18"},
      {"T[A > 3] = [-1, -2]; T", "int64 (2, 3, 2) 0 1 2 3 -1 -2 6 7 -1 -2 -1 -2"},
      {"T[1, b] -= 1; T", "int64 (2, 3, 2) 0 1 2 3 4 5 5 6 8 9 9 10"},
      {"A[1][b] = 0.5; A", "int64 (2, 3) 3 1 4 0 5 0"},
      {"A[:, b] = [[0], [-1]]; A", "int64 (2, 3) 0 1 0 -1 5 -1"},
      {"A[:, [0, 1, 2, 0, 1, 2]] = arange(6); A", "int64 (2, 3) 3 4 5 3 4 5"},
      {"n[n > 9] //= 0; n[b] //= 2; n", "int64 (3,) 3 -3 1"},
      {"n[[0, 0]] += 1; n", "int64 (3,) 8 -3 2"},
      {"v[False] = 1; v[True] += 1; v", "float64 (3,) 1.25 -0.5 3.5"},
      {"b[b] = False; b", "bool (3,) 0 0 0"},
      {"p = array([1, 2, 0]); p[p] = p.copy() * 2; p", "int64 (3,) 0 2 4"},
      {"Z = zeros((2, 40)); Z[[False, True]] = 1; Z.sum(1)", "float64 (2,) 0 40"},
  });
}

BOOST_AUTO_TEST_CASE(repeated_indices_combine) {
  check_as_numpy({
      {"add_at(v, [0, -3, 2], 1)", "float64 (3,) 2.25 -1.5 3.5"},
      {"add_at(A, ([0, 0, 1], [2, 2, 0]), [1, 2, 3])", "int64 (2, 3) 3 1 7 4 5 9"},
      {"add_at(A, [1, 1], n)", "int64 (2, 3) 3 1 4 15 -1 13"},
      {"add_at(A, (..., [0, 0]), 1)", "int64 (2, 3) 5 1 4 3 5 9"},
      {"add_at(A, (1, [2, 2]), 1)", "int64 (2, 3) 3 1 4 1 5 11"},
      {"add_at(A, A > 3, [1, 2, 3])", "int64 (2, 3) 3 1 5 1 7 12"},
      {"add_at(n, 1, 5)", "int64 (3,) 7 2 2"},
      {"add_at(n, zeros(0, int64), 5)", "int64 (3,) 7 -3 2"},
      {"add_at(int8([127]), [0, 0], 1)", "int8 (1,) -127"},
      {"add_at(b, [1], True)", "bool (3,) 1 1 1"},
      {"add_at(f, [1, 1], u)", "float32 (3,) 0.25 -0.75 2.5"},
      {"add_at([1j, 2], [0, 0], [1j, 3j]).imag", "float64 (2,) 5 0"},
      {"add_at(zeros((2, 9)), [1, 1], arange(9))[1]", "float64 (9,) 0 2 4 6 8 10 12 14 16"},
      {"minimum_at(zeros(3), [0, 0, 1, 2], odd)", "float64 (3,) nan -0 0"},
      {"maximum_at(uint8([1, 9]), [0, 0, 1], [5, 3, 2])", "uint8 (2,) 5 9"},
      {"maximum_at(float16(v), [1, 1], float16(u))", "float16 (3,) 0.25 0.5 2.5"},
  });
}

BOOST_AUTO_TEST_CASE(halves_accumulate_in_float32) {
  check_shown({
      {"float(add_at(zeros(1, float16), zeros(4096, int64), 1)[0])", "4096.0"},
      {"float(add_at(zeros(1, bfloat16), zeros(4096, int64), 1)[0])", "4096.0"},
  });
}

BOOST_AUTO_TEST_CASE(long_inputs_cross_every_batch) {
  check_shown({
      {"i = arange(100_003); bool(array_equal(i[i % 7 == 3], arange(3, 100_003, 7)))", "True"},
      {"i = arange(2048); m = (i // 8 >> i % 8) % 2 == 1; bool(array_equal(i[m], repeat(i, m)))", "True"},
      {"X = arange(120_000).reshape(3, -1); bool(all(X[[2, 0]] == X[::-2]) and all(X.T[:, [2, 0]] == "
       "X[::-2].T))",
       "True"},
      {"X = arange(120_000).reshape(3, -1); bool(all(add_at(X, [1, 1, 1], X)[1] == X[1] + X.sum(0)))",
       "True"},
      {"x = zeros(10, int64); i = arange(50_000); x[i % 10] = i; bool(all(x == i[-10:]))", "True"},
  });
}

BOOST_AUTO_TEST_CASE(no_large_temporary_is_made) {
  check_shown({
      {"x = realize(arange(1e6)); for i in range(9) { ids = [i, -i]; x[ids] = x[ids] + 1; x[ids] = 0 }; "
       "memory().peak < 9e6",
       "True"},
      {"x = realize(arange(1e6)); x[x < 5] = 0; x[x > 5] *= 0; assert(sum(x) == 5); memory().peak < 1e7",
       "True"},
      {"i = realize(arange(1_000_000) % 9); realize(add_at(zeros(9), i, 1)); memory().peak < 9e6", "True"},
  });
}

BOOST_AUTO_TEST_CASE(misfits_are_refused) {
  check_refused({
      {"ones(3)[[True, False]]", "a mask of shape (2,) does not fit"},
      {"ones(3)[ones((3, 1)) > 0]", "too many indices"},
      {"ones((3, 3))[[True, True, False], [0, 1, 2]]", "do not broadcast"},
      {"ones(3)[int8([0, -4])]", "index -4 is out of range"},
      {"ones(3)[[-3, 3]]", "index 3 is out of range"},
      {"ones(3)[~uint64([0])]", "index 18446744073709551615 is out of range"},
      {"ones(0)[[0]]", "index 0 is out of range"},
      {"names = ('a', 'b'); ones(2)[names == 'a']", "gives one bool, not a mask"},
      {"d = dict(x=ones(2)); d.x[('a', 'b') != 'a'] = 0", "gives one bool, not a mask"},
      {"ones(3)[map(s -> s == 'a', 'aba')]", "a tuple of bools is not a mask"},
      {"('a', 'b')[[2]]", "index 2 is out of range"},
      {"minimum_at([5], [0], uint64([2^63]))", "no integer dtype holds both"},
      {"ones(2).max(initial=0)", ": max(x, axis"},
      {"ones(3)[[0.0]]", "integers or bools"},
      {"x = ones(3); x[x > 0] = [1, 2]", "cannot assign a value of shape (2,) to a part of shape (3,)"},
      {"x = arange(3); x[x > 0] += 0.5", "cannot store float64"},
      {"x = ones(3); x[x > 0][0] = 1", "through the copy"},
      {"add_at(ones(3), [3], 1); 0", "index 3 is out of range"},
      {"add_at(arange(3), [0], 0.5)", "add_at cannot store float64"},
      {"minimum_at([1j], [0], 1)", "no order"},
      {"nonzero(1)", "a scalar has no indices"},
      {"take_along_axis(ones(2), [True, False], 0)", "not bools"},
  });
}

BOOST_AUTO_TEST_CASE(a_tuple_takes_a_mask_or_indices) {
  check_shown({
      {"('a', 'b', 'c')[[1, 2, 3] != 2]", "('a', 'c')"},
      {"('a', 'b', 'c')[[-1, 0, 0]]", "('c', 'a', 'a')"},
      {"('a', 'b')['x' == 'x']", "b"},
  });
}

BOOST_AUTO_TEST_CASE(combining_updates_in_place_only_what_nothing_else_holds) {
  check_shown({
      {"x = realize(arange(1e6)); for i in range(9) { x = add_at(x, [1, 1], 1) }; (int(x[1]), memory().peak "
       "< 9e6)",
       "(19, True)"},
      {"x = realize(arange(3.0)); y = x[1:]; x = realize(add_at(x, [1], 5)); (int(x[1]), int(y[0]))",
       "(6, 1)"},
      {"x = realize(arange(3.0)); y = x + 1; x = realize(add_at(x, [1], 5)); (int(x[1]), int(y[1]))",
       "(6, 2)"},
      {"f() = sin(arange(3.0)); int(sum(add_at(f(), [1], 5) - f()))", "5"},
  });
}

BOOST_AUTO_TEST_CASE(an_endless_write_through_broadcast_indices_stops_and_changes_nothing) {
  Session session;
  session.eval("A = realize(arange(4.0).reshape(2, 2)); i = zeros(3_000_000, int64)");
  std::stop_source source;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    source.request_stop();
  });
  BOOST_CHECK_THROW(session.eval("A[i[:, None], i] = 7", source.get_token()), Cancelled);
  BOOST_TEST(session.eval("(int(sum(A)), { A[i[:2000, None], i[:2000]] = 7; int(sum(A)) })").str() ==
             "(6, 13)");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
