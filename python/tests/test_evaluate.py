import concurrent.futures
import gc
import multiprocessing
import os
import pathlib
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
import weakref

import numpy as np
import pytest
import ricci

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"


class OnlyDLPack:
    """A tensor of a library that is not NumPy."""

    def __init__(self, array, device=1):
        self.array, self.device = array, device

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device, 0


def layouts():
    base = np.arange(240.0).reshape(4, 6, 10)
    frozen = base.copy()
    frozen.flags.writeable = False
    records = np.zeros(7, [("tag", "u1"), ("value", "f8")])
    records["value"] = np.arange(7)
    unaligned = np.frombuffer(b"\0" + base.tobytes(), offset=1)
    shared = [base, base.T, base[::-1, 1::2, ::-3], np.broadcast_to(base[0, 0], (3, 10)), frozen, base[:0]]
    return [*shared, base.astype(">f8"), base.astype(">i2").T, records["value"], unaligned, np.array(2.5)]


@pytest.mark.parametrize("dtype", DTYPES.split())
def test_every_dtype_goes_in_and_out(dtype):
    x = np.arange(6).astype(dtype)
    result = ricci.evaluate("x * x", x=x)
    assert result.dtype == x.dtype
    np.testing.assert_array_equal(result, x * x)


@pytest.mark.parametrize("x", layouts(), ids=lambda x: f"{x.dtype.str}{x.strides}")
def test_every_layout_is_read_and_never_written(x):
    before = x.copy()
    np.testing.assert_array_equal(ricci.evaluate("x += 1; x *= 2; x", x=x), (before + 1) * 2)
    assert not np.shares_memory(ricci.evaluate("x", x=x), x)
    np.testing.assert_array_equal(x, before)


def test_nothing_is_copied_in_or_out():
    x = np.ones((1000, 2000))[::-1, ::2]
    session = ricci.Session(max_memory=x.nbytes * 5 // 4)
    for given in (x, OnlyDLPack(x)):
        result, total = session.evaluate("(x + x, sum(x))", x=given)
        assert (result[3, 4], total, result.flags.writeable) == (2, x.size, True)
        del result


def test_a_session_shares_an_array_and_lets_it_go():
    session, x = ricci.Session(), np.zeros(3)
    alive = weakref.ref(x)
    session["x"] = x
    x[1] = 5
    session["x"][0] = 9
    assert session.eval("sum(x)") == 5
    del x, session["x"]
    gc.collect()
    assert alive() is None
    assert list(session) == []


def test_plain_values_keep_their_types():
    values = (None, True, -(7**9000), 2**63, 0.1, 1 - 2j, "θ", (1, ("a",)), {"k": {"j": 2}})
    returned = ricci.evaluate("v", v=values)
    assert returned == values
    assert list(map(type, returned)) == list(map(type, values))
    assert type(ricci.evaluate("sum(x)", x=[1, 2])) is np.int64
    assert ricci.evaluate("x * y", x=np.float32(2), y=3).dtype == np.float32
    assert ricci.evaluate("source", source=["a", "b"]) == ("a", "b")
    assert ricci.evaluate("bfloat16([1.5])").dtype == np.float32


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (np.array(["a"]), "no dtype <U1"),
        (np.zeros(2, "M8[s]"), "no dtype datetime64"),
        (np.zeros(2, np.longdouble), "no dtype"),
        (np.array([None]), "no dtype object"),
        (np.ma.array([1, 2], mask=[0, 1]), "mask"),
        (OnlyDLPack(np.ones(2), device=2), "host's memory"),
        (object(), "cannot take a object"),
        ({1: 2}, "keys"),
    ],
)
def test_what_cannot_be_taken_is_named(given, words):
    with pytest.raises(TypeError, match=words):
        ricci.evaluate("x", x=given)


def test_an_error_marks_its_place_and_survives_pickling():
    with pytest.raises(ricci.Error) as caught:
        ricci.evaluate("y = 1\nx + ones(3)", x=np.ones(2))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.line, error.column) == ("shape", 2, 1)
    assert "x + ones(3)" in str(error)
    assert "^" in str(error)


def test_formulas_show_as_latex_and_go_back_in():
    formula = ricci.evaluate("sym x; diff(sqrt(x), x)")
    assert r"\sqrt{x}" in formula._repr_latex_()
    assert ricci.evaluate("subs(f, x=4)", f=formula) == 0.25
    assert ricci.evaluate("x -> x")._repr_latex_() is None


def test_a_session_keeps_only_what_eval_assigns(capsys):
    session = ricci.Session()
    session.eval("k = 3; f(x) = k * x; print('ready')")
    assert session.evaluate("k = 0; f(x)", x=2) == 6
    assert (session["k"], "x" in session, capsys.readouterr().out) == (3, False, "ready\n")
    with pytest.raises(KeyError):
        session["1 + 1"]
    with pytest.raises(ricci.Error, match="file access"):
        session.eval("load('x.npy')")


def test_the_modules_come_with_the_package():
    assert ricci.evaluate("evalf(pi, 20)") == "3.1415926535897932385"
    np.testing.assert_allclose(ricci.evaluate("inv(a @ a)", a=2 * np.eye(300)), np.eye(300) / 4)
    if os.environ.get("RICCI_HAS_JIT"):
        assert ricci.Session(jit="always").evaluate("sum(x * x)", x=np.arange(4)) == 14


def test_a_compiled_formula_pickles_and_checks_its_inputs():
    f = pickle.loads(pickle.dumps(ricci.compile("a - b", ["a", "b"])))
    assert f(5, 2) == f(5, b=2) == f(b=2, a=5) == 3
    for values, named in [((1,), {}), ((1, 2, 3), {}), ((1, 2), {"a": 1}), ((1,), {"c": 1})]:
        with pytest.raises(TypeError, match=r"takes \(a, b\)"):
            f(*values, **named)
    with pytest.raises(ricci.Error, match="'c'"):
        ricci.compile("a + c", ["a"])


def test_threads_and_forked_children_share_a_formula():
    f = ricci.compile("sum(x * x)", ["x"])
    inputs = [np.full(500_000, float(number)) for number in range(8)]
    expected = [x @ x for x in inputs]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(f, inputs)) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(f, inputs).get(60) == expected


@pytest.mark.parametrize("source", ["while True {}", "x = arange(3e6); sum(sin(x[:, None] * x))"])
def test_ctrl_c_from_another_python_thread_cancels(source):
    # A shell's background job starts with it ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        ricci.Session().eval(source, timeout=60)
    assert ricci.evaluate("1 + 1") == 2
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
        time.sleep(5)


@pytest.mark.parametrize("source", ["sum(sin(x))", "while True { print(1) }"])
def test_python_may_exit_while_a_daemon_thread_evaluates(source):
    program = f"""
import threading, time, numpy, ricci
def work():
    while True: ricci.evaluate({source!r}, x=numpy.ones(100_000))
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""
    subprocess.run([sys.executable, "-u", "-c", program], stdout=subprocess.DEVNULL, check=True, timeout=60)


def test_an_unused_value_fails_however_often_the_formula_has_run():
    f = ricci.compile("t = x[i]; x + 1", ["x", "i"])
    for _ in range(5):
        f(np.ones(3), np.array([0]))
    with pytest.raises(ricci.Error, match="out of range"):
        f(np.ones(3), np.array([9]))


def test_limits_are_errors():
    with pytest.raises(TimeoutError):
        ricci.Session().eval("while True {}", timeout=0.05)
    with pytest.raises(ricci.Error, match="memory"):
        ricci.Session(max_memory=10**6).eval("rand(10^6)")


def test_the_examples_in_the_manual_run():
    page = pathlib.Path(os.environ["RICCI_DOCS"], "python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
