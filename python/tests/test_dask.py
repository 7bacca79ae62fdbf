import os
import pathlib
import signal

import dask.array as da
import distributed
import numpy as np
import pytest
import ricci
import ricci.dask

RANDOM = np.random.default_rng(1)
WHOLE = {
    "a": RANDOM.normal(size=(12, 7, 5)),
    "b": RANDOM.normal(size=(7, 1)),
    "n": RANDOM.integers(1, 9, 5),
    "k": 2,
}
CHUNKS = {"a": (5, (3, 0, 4), 2), "b": (2, 1), "n": 3}


def in_blocks():
    return {name: da.from_array(x, chunks=CHUNKS[name]) if name in CHUNKS else x for name, x in WHOLE.items()}


@pytest.mark.parametrize(
    "text",
    [
        "a * b + n * k",
        "where(a > 0, exp(-a), 1 / 3) * float32(b)",
        "a.T",
        "n[:, None] - n",
        "a / len(a) + arange(7)[:, None] * [1, 2, 3, 4, 5]",
        "b[:, 0][:, None] + linspace(0, 1, 4)",
        "100 // n",
        "sum((a - b)**2)",
        "sum(n * n)",
        "sum(int8(n * 15), dtype=int8)",
        "mean(a * b, axis=(0, 2))",
        "mean(n)",
        "min(a, axis=1, keepdims=True)",
        "max(where(a > 2, nan, a), axis=0)",
        "sum(b, axis=1)",
        "any(a > 1, axis=2)",
        "a - mean(a, axis=0)",
        "std(a, axis=1)",
        "softmax(a, 0)",
        "argmax(a, axis=1)",
        "k + 1.5",
    ],
)
def test_blocks_give_what_the_whole_does(text):
    expected = np.asarray(ricci.evaluate(text, **WHOLE))
    lazy = ricci.dask.evaluate(text, **in_blocks())
    found = lazy.compute()
    assert (lazy.shape, lazy.dtype, found.dtype) == (expected.shape, expected.dtype, expected.dtype)
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a[1:] - a[:-1]", "a slice"),
        ("a - a[0]", "an index"),
        ("a[::-1]", "a slice"),
        ("ravel(a)", "a reshape"),
        ("cumsum(a, axis=0)", "running total"),
        ("sort(a)", "sorting"),
        ("a @ n", "a product"),
        ("a[a > 0]", "needs the elements"),
        ("if max(a) > 0 { a } else { -a }", "a condition"),
        ("a + rand(5)", "random"),
        ("(a, b)", "not a tensor"),
        ("a + ones(3)", "broadcast"),
    ],
)
def test_what_cannot_be_split_is_refused(text, reason):
    with pytest.raises(ricci.Error, match=reason):
        ricci.dask.evaluate(text, **in_blocks())


def test_odd_inputs_work_or_are_named():
    x = da.arange(10, chunks=3)
    f = ricci.compile("sum(x * y)", ["x", "y"])
    assert ricci.dask.evaluate(f, x.astype(">f4"), np.arange(10)).compute() == 285
    assert ricci.dask.evaluate("sum(x * w[1])", x=x, w=np.arange(3)).compute() == 45
    assert ricci.dask.evaluate(f, da.ones(10_000, chunks=3000), np.ones(10_000)).compute() == 10_000
    assert ricci.dask.evaluate(f, x, x.max()).compute() == 405
    assert ricci.dask.evaluate(f, x[:0], 1).compute() == 0
    assert ricci.dask.evaluate("x + 1", x=x[:0]).compute().shape == (0,)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        ricci.dask.evaluate(f, x[x > 2], 1)
    with pytest.raises(TypeError, match="no dtype"):
        ricci.dask.evaluate(f, x.astype(str), 1)
    with pytest.raises(TypeError, match="ricci.dask"):
        f(x, 1)
    with pytest.raises(ricci.Error, match="zero"):
        ricci.dask.evaluate("1 // x", x=x).compute()


def test_a_cluster_gives_numpys_answer_though_a_worker_is_killed(tmp_path):
    victim = tmp_path / "victim"

    def fatal_once(block, block_id=None):
        if block_id == (5, 1) and not victim.exists():
            pathlib.Path(victim).write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    a, b = RANDOM.normal(size=(2, 800, 300))
    blocks = {"a": da.from_array(a, chunks=(100, 150)), "b": da.from_array(b, chunks=(80, 300))}
    text, expected = "mean(exp(a) * b, axis=0)", np.mean(np.exp(a) * b, axis=0)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with distributed.Client(n_workers=2, threads_per_worker=1, processes=True, **options):
        np.testing.assert_allclose(ricci.dask.evaluate(text, **blocks).compute(), expected, atol=1e-13)
        blocks["a"] = blocks["a"].map_blocks(fatal_once, meta=a[:0, :0])
        np.testing.assert_allclose(ricci.dask.evaluate(text, **blocks).compute(), expected, atol=1e-13)
    assert int(victim.read_text()) != os.getpid()
