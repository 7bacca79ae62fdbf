"""Times the Python package beside NumExpr, and on Dask arrays beside Dask's own operations."""

import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array
import numexpr
import numpy
import ricci
import ricci.dask
from report import print_header, print_row

SIZES = [100, 100_000, 10_000_000]
FORMULAS = ["a + b", "2*a + 3*b - a*b", "sin(a) * exp(-b) + sqrt(a)", "sum((a - b)**2)"]
REDUCTIONS = ["sum((a - b)**2)", "mean(exp(-a) * b + a * a, axis=0)", "max(abs(a - b), axis=1)"]
ROUNDS = 5


def race(title: str, ours: Callable[[], Any], theirs: Callable[[], Any], unit: float) -> bool:
    """Prints each side's best of some rounds, in which they take turns. Gives whether they agree."""
    timers = [timeit.Timer(ours), timeit.Timer(theirs)]
    calls = [timer.autorange()[0] for timer in timers]
    rounds = [
        [timer.timeit(count) / count for timer, count in zip(timers, calls, strict=True)]
        for _ in range(ROUNDS)
    ]
    seconds = numpy.min(rounds, axis=0)
    print_row(title, *(f"{time / unit:,.1f}" for time in seconds), f"{seconds[1] / seconds[0]:.2f}")
    return bool(numpy.allclose(ours(), theirs(), rtol=1e-9))


def race_numexpr(text: str, size: int) -> bool:
    a, b = numpy.random.default_rng(1).uniform(0.5, 2, (2, size))
    theirs = partial(numexpr.evaluate, text, local_dict={"a": a, "b": b})
    return race(f"`{text}`, {size:,}", partial(ricci.evaluate, text, a=a, b=b), theirs, 1e-6)


def race_dask(text: str, a: Any, b: Any) -> bool:
    def ours() -> Any:
        return ricci.dask.evaluate(text, a=a, b=b).compute()

    return race(f"`{text}`", ours, lambda: eval(text, vars(dask.array) | {"a": a, "b": b}).compute(), 1e-3)


def main() -> int:
    print_header("Formula, elements (µs)", "Ricci", "NumExpr", "NumExpr / Ricci")
    agreements = [race_numexpr(text, size) for text in FORMULAS for size in SIZES]
    print()
    print_header("50 million elements in 25 blocks (ms)", "Ricci", "Dask", "Dask / Ricci")
    a, b = dask.persist(
        *(dask.array.random.default_rng(seed).random((10_000, 5000), chunks=(2000, 1000)) for seed in (1, 2))
    )
    agreements += [race_dask(text, a, b) for text in REDUCTIONS]
    if not all(agreements):
        print("WRONG: the results differ")
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
