"""Times whole processes that compute one answer and exit: Ricci with and without its JIT, and its peers."""

import math
import statistics
import subprocess
import sys
import time

from options import option_parser
from report import print_header, print_row

FORMULA = "sum(sin(x) * x + 0.5 * x * x)"

# Elements, and turns of a loop. The last ends at about the time when the JIT starts work.
SIZES = [(100, 1), (1_000_000, 1), (100_000, 600), (100_000, 2500)]
RUNS = 40
PEER_RUNS = 3

PYTHON = {
    "NumPy": f"from numpy import *; f = lambda x: {FORMULA}",
    "NumExpr": f"from numpy import *; import numexpr; f = lambda x: numexpr.evaluate('{FORMULA}')",
    "PyTorch": "import torch; torch.set_default_dtype(torch.float64); from torch import linspace, sin, sum; "
    f"f = lambda x: {FORMULA}",
    "JAX": "import jax; jax.config.update('jax_enable_x64', True); from jax.numpy import *; "
    f"f = jax.jit(lambda x: {FORMULA})",
}


def commands(program: str, size: int, turns: int) -> dict[str, list[str]]:
    source = f"x = realize(linspace(0, 1, {size})); for i in range({turns}) {{ s = float({FORMULA}) }}; s"
    loop = f"x = linspace(0, 1, {size})\nfor i in [0] * {turns}: s = f(x).item()\nprint(s)"
    ours = {"Ricci": [program, "-e", source], "Ricci, `--jit off`": [program, "--jit", "off", "-e", source]}
    return ours | {name: [sys.executable, "-c", f"{setup}\n{loop}"] for name, setup in PYTHON.items()}


def run_once(command: list[str]) -> tuple[float, float]:
    """Its seconds, and its answer."""
    start = time.perf_counter()
    answer = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, float(answer)


def main() -> int:
    parser = option_parser(__doc__)
    program = parser.parse_args().ricci

    print_header("Elements, turns (ms)", *commands(program, 1, 1))
    is_right = True
    for size, turns in SIZES:
        sides = commands(program, size, turns)
        runs: dict[str, list[tuple[float, float]]] = {name: [] for name in sides}
        for round_ in range(RUNS):  # The sides take turns, so that a busy moment falls on all alike.
            for name, command in sides.items():
                if name not in PYTHON or round_ < PEER_RUNS:
                    runs[name].append(run_once(command))
        answers = [answer for side in runs.values() for _, answer in side]
        is_right = is_right and math.isclose(min(answers), max(answers), rel_tol=1e-9)
        medians = [statistics.median(seconds for seconds, _ in side) for side in runs.values()]
        print_row(f"{size:,}, {turns}", *(f"{1e3 * seconds:.1f}" for seconds in medians))
    if not is_right:
        print("WRONG: the answers differ")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
