"""Times products over semirings beside the ordinary one, and closure beside SciPy's floyd_warshall."""

import sys
import tempfile
import time
from pathlib import Path

import numpy
from options import option_parser
from report import print_header, print_row
from scipy.sparse.csgraph import floyd_warshall
from sides import Ricci
from workloads import Workload

SIDE = 1024
NODES = 2000
MOST_TIME_OVER_PRODUCT = 3

OWN = "semiring((x, y) -> where(x < y, x, y), (x, y) -> x + y, inf, 0)"
MODULAR = "semiring((x, y) -> (x + y) % 65537, (x, y) -> x * y % 65537, 0, 1)"


def time_products(ricci: Ricci) -> None:
    def seconds(text: str, side: int) -> float:
        return ricci.time(Workload("", text, "float32", {"a": (side, side), "b": (side, side)})).seconds

    print_header(f"Product of {SIDE} by {SIDE}, float32", "ms", "Over the ordinary product")
    ordinary = seconds("a @ b", SIDE)
    algebras = {name: name for name in ("plustimes", "minplus", "maxtimes", "maxmin", "boolean", "logsum")}
    for name, algebra in (algebras | {"min-plus as one's own, with `where`": OWN}).items():
        ours = seconds(f"matmul(a, b, algebra={algebra})", SIDE)
        print_row(name, f"{1e3 * ours:.3g}", f"{ours / ordinary:.1f}")
        if name == "minplus" and ours > MOST_TIME_OVER_PRODUCT * ordinary:
            print(f"target missed: min-plus takes over {MOST_TIME_OVER_PRODUCT} times the ordinary product")
    ours = seconds(f"matmul(int64(a * 9999), int64(b * 9999), algebra={MODULAR})", SIDE // 4)
    print_row(f"int64 modulo a prime, {SIDE // 4} by {SIDE // 4}", f"{1e3 * ours:.3g}", "")


def time_closure(ricci: Ricci) -> bool:
    """Whether the distances agree."""
    random = numpy.random.default_rng(1)
    lengths = numpy.where(
        random.random((NODES, NODES)) < 0.02, random.uniform(1, 9, (NODES, NODES)), numpy.inf
    )
    start = time.perf_counter()
    expected = floyd_warshall(lengths)
    theirs = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lengths.npy")
        numpy.save(path, lengths)
        source = "d = load(args[0]); t = clock(); d = realize(closure(d, algebra=minplus)); t = clock() - t"
        ours, _ = ricci.evaluate(f"{source}; save(args[0], d); t", str(path))
        agrees = numpy.allclose(numpy.load(path), expected, rtol=1e-12)
    print(
        f"\nshortest paths on {NODES} nodes: Ricci {ours:.2f} s, SciPy {theirs:.2f} s, {theirs / ours:.1f}x"
    )
    return bool(agrees)


def main() -> int:
    parser = option_parser(__doc__)
    ricci = Ricci(parser.parse_args().ricci, "cpu")
    time_products(ricci)
    if not time_closure(ricci):
        print("WRONG: the distances differ from SciPy's")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
