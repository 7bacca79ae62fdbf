"""Runs programs at two sizes, to see that time and memory grow no faster than the job."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from options import option_parser
from report import milliseconds, print_header, print_row
from sides import Ricci

GROWTH = 10

# What has left the cache is slower for each item.
MOST_GROWTH = 2.5 * GROWTH

TABLE = "dict(a=arange({0}), b=rand({0}), c=map(str, range({0})))"
ENTRIES = "d = dict(); for i in range({0}) {{ d[str(i)] = ones(4) }}"

# By title: the usual size, and the program for a size. It may use the folder in `args[0]`.
PROGRAMS: dict[str, tuple[int, Callable[[int], str]]] = {
    "terms in a sum": (100_000, lambda n: "x = 1; " + " + ".join(["x"] * n)),
    "variables": (20_000, lambda n: "\n".join(f"v{i} = {i}" for i in range(n))),
    "functions": (5000, lambda n: "\n".join(f"f{i}(x) = x + {i}; f{i}(1)" for i in range(n))),
    "items in a literal": (50_000, lambda n: f"sum([{', '.join(['1.5'] * n)}])"),
    "turns on numbers": (2_000_000, "s = 0; for i in range({0}) {{ s += i }}".format),
    "turns on a tensor": (10_000, "x = ones(1000); for i in range({0}) {{ x = x * 0.5 + 1 }}".format),
    "appends": (100_000, "t = (); s = ''; for i in range({0}) {{ t += (i,); s += 'a' }}".format),
    "updates in place": (100_000, "x = zeros({0}); for i in range({0}) {{ x[i] = i }}".format),
    "operations in a graph": (10_000, lambda n: "x = rand(1000)\n" + "x = sin(x) + 1\n" * n + "sum(x)"),
    "turns under grad": (2000, "grad(x -> {{ for i in range({0}) {{ x = sin(x) * 1.01 }}; x }})(1.0)".format),
    "turns under diff": (
        500,
        "sym x; y = x; for i in range({0}) {{ y = sin(y) + cos(y) }}; len(str(diff(y, x)))".format,
    ),
    "rows of a table": (100_000, f"p = args[0] + '/t.csv'; save(p, {TABLE}); len(load_table(p))".format),
    "elements of an .npy": (2_000_000, "p = args[0] + '/x.npy'; save(p, rand({0})); sum(load(p))".format),
    "entries of an .npz": (1000, f"{ENTRIES}; p = args[0] + '/d.npz'; save(p, d); len(load(p))".format),
    "entries of a .safetensors": (
        3000,
        f"{ENTRIES}; p = args[0] + '/d.safetensors'; save(p, d); len(load(p))".format,
    ),
}


def measure(ricci: Ricci, source: str) -> tuple[float, int]:
    """The least seconds of a few runs, and the peak bytes."""
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "main.ric")
        script.write_text(source)
        for _ in range(3):
            start = time.perf_counter()
            _, peak = ricci.evaluate(f"import '{script}'", folder)
            runs.append((time.perf_counter() - start, peak))
    return min(runs)


def main() -> int:
    parser = option_parser(__doc__)
    ricci = Ricci(parser.parse_args().ricci, "cpu", measures_memory=True)
    print_header("Job", "Size", "ms", "Time at ten times", "Peak memory at ten times")
    for title, (size, program) in PROGRAMS.items():
        usual, large = (measure(ricci, program(count)) for count in (size, GROWTH * size))
        growths = [large[0] / usual[0], large[1] / usual[1]]
        print_row(title, f"{size:,}", milliseconds(usual[0]), *(f"{growth:.1f}x" for growth in growths))
        if max(growths) > MOST_GROWTH:
            print(f"target missed: the cost of {title} grows faster than their number")
    return 0


if __name__ == "__main__":
    sys.exit(main())
