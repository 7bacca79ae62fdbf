"""Times loops on numbers beside CPython, and on small tensors beside NumPy, and checks that they agree.

Each program is written once, in Python, and put into Ricci's braces. Python always runs it inside a function.
"""

import math
import re
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from typing import Any

from options import option_parser
from report import print_header, print_row

REPEATS = 5

# The one spelling that the languages do not share: a sequence of n items that can be changed.
RICCI_PRELUDE = "cells(n, item) = (item,) * n"
PYTHON_PRELUDE = "def cells(n, item): return [item] * n"

SCALAR_NAMES = ["sqrt", "sin", "cos", "exp"]
NUMPY_NAMES = [*SCALAR_NAMES, "abs", "arange", "dot", "linspace", "maximum", "mean", "sum", "where", "zeros"]


@dataclass(frozen=True)
class Program:
    name: str
    turns: int  # What the time is divided by; `n` in the text.
    body: str  # Leaves a number in `s`.
    functions: str = ""
    uses_numpy: bool = False


def scalar_loop(name: str, statements: str, functions: str = "") -> Program:
    lines = textwrap.indent(textwrap.dedent(statements).strip(), "    ")
    return Program(name, 500_000, f"s = 0; x = 0.5; v = 0.0\nfor i in range(n):\n{lines}", functions)


def tensor_loop(name: str, statement: str) -> Program:
    start = (
        "x = linspace(0.1, 0.9, 8); v = cos(x); A = sin(arange(64.0)).reshape(8, 8) / 4; dt = 0.01; s = 0.0"
    )
    body = f"{start}\nfor i in range(n):\n    {statement}\ns = s + sum(x)"
    return Program(name, 30_000, body, uses_numpy=True)


FIBONACCI = """
def fib(k):
    if k < 2:
        return k
    return fib(k - 1) + fib(k - 2)
"""

COLLATZ = """
s = 0; start = 1
while s < n:
    k = start; start += 1
    while k != 1:
        if k % 2 == 0:
            k = k // 2
        else:
            k = 3 * k + 1
        s += 1
"""

MANDELBROT = """
s = 0
for row in range(100):
    for column in range(n // 2500):
        cx = column / 70 - 2.0; cy = row / 50 - 1.0; x = 0.0; y = 0.0; k = 0
        while k < 100 and x * x + y * y <= 4.0:
            x, y = x * x - y * y + cx, 2 * x * y + cy
            k += 1
        s += k
"""

SIEVE = """
marks = {}; s = 0
for i in range(2, n):
    if marks[i] == 0:
        s += 1
        for j in range(i * i, n, i):
            marks[j] = 1
"""

RECURRENCE = """
u = {}
for i in range(1, n):
    u[i] = 0.5 * u[i - 1] + 1.0
s = u[n - 1]
"""

MATRIX_ELEMENTS = """
G = zeros((n // 100, 100))
for i in range(1, n // 100):
    for j in range(1, 100):
        G[i, j] = (G[i - 1, j] + G[i, j - 1]) / 2 + 1
s = G[-1, -1]
"""

BRANCHES = """
if i % 3 == 0:
    continue
elif i > n:
    break
s += i // 5
"""

PROGRAMS = [
    scalar_loop("integer arithmetic", "s += i * i % 7"),
    scalar_loop("float arithmetic", "s = s * 0.999 + x / (i + 1)"),
    Program("while", 500_000, "s = 0; i = 0\nwhile i < n:\n    s += i\n    i += 1"),
    scalar_loop("branches", BRANCHES),
    scalar_loop("short inner loop", "for j in range(4):\n    s += j"),
    scalar_loop("`sqrt`", "s += sqrt(i)"),
    scalar_loop("`sin`, `exp`", "s += sin(i * 0.001) * exp(-x)"),
    scalar_loop("`abs`, `min`", "s += min(abs(i - 1000), 5000)"),
    scalar_loop("pendulum", "v -= 0.001 * sin(x)\nx += 0.001 * v\ns += x * x"),
    scalar_loop("small function", "s += f(i, 0.5)", "def f(a, b):\n    return a * b + 1"),
    Program("recursion", 635_621, "s = fib(27)", FIBONACCI),
    Program("Collatz", 500_000, COLLATZ),
    Program("Mandelbrot", 500_000, MANDELBROT),
    Program("sieve in a tuple", 300_000, SIEVE.format("cells(n, 0)")),
    Program("recurrence in a tuple", 300_000, RECURRENCE.format("cells(n, 0.0)")),
    Program("sieve in a tensor", 100_000, SIEVE.format("zeros(n)"), uses_numpy=True),
    Program("recurrence in a tensor", 100_000, RECURRENCE.format("zeros(n)"), uses_numpy=True),
    Program("elements of a matrix", 100_000, MATRIX_ELEMENTS, uses_numpy=True),
    *(
        tensor_loop(f"`{statement}`", statement)
        for statement in [
            "x = x * 0.99 + 0.01",
            "x = x + dt * v; v = v - dt * x",
            "x += v",
            "s += sum(x * x)",
            "x = sin(x) + v",
            "x[1:-1] += dt * (x[2:] - 2 * x[1:-1] + x[:-2])",
            "x = where(x > 0.5, x - 0.3, x + v)",
            "x = maximum(x - dt, abs(v) / 2)",
            "x = x - mean(x) + v",
            "x = A @ x + v",
            "x = sum(A * x, axis=0) + v",
            "s += dot(x, v)",
            "x = (x + v) / norm(x)",
        ]
    ),
]


def with_braces(python: str) -> str:
    lines = []
    depth = 0
    for line in [*python.strip().splitlines(), ""]:
        indent = (len(line) - len(line.lstrip())) // 4
        text = re.sub(r"^def ", "fn ", re.sub(r"^elif ", "else if ", line.strip()))
        lines += ["}"] * (depth - indent)
        opens = text.endswith(":")
        lines.append(text[:-1] + " {" if opens else text)
        depth = indent + opens
    return "\n".join(lines)


def as_function(program: Program) -> str:
    body = textwrap.indent(program.body.strip(), "    ")
    return f"{program.functions.strip()}\ndef program(n):\n{body}\n    return s"


def time_ricci(path: str, program: Program, in_function: bool) -> tuple[float, float]:
    """The least time, and the result."""
    text = f"n = {program.turns}\n" + ("s = program(n)" if in_function else program.body.strip())
    timed = f"start_time = clock()\n{with_braces(text)}\ns = float(s)\nprint(clock() - start_time, s)\n"
    source = f"{RICCI_PRELUDE}\n{with_braces(as_function(program))}\n{timed * REPEATS}"
    output = subprocess.run([path, "-e", source], check=True, stdout=subprocess.PIPE, text=True).stdout
    return min((float(line.split()[0]), float(line.split()[1])) for line in output.splitlines())


def time_python(program: Program) -> tuple[float, float]:
    names: dict[str, Any] = {name: getattr(math, name) for name in SCALAR_NAMES}
    if program.uses_numpy:
        import numpy

        names = {name: getattr(numpy, name) for name in NUMPY_NAMES} | {"norm": numpy.linalg.norm}
    exec(f"{PYTHON_PRELUDE}\n{as_function(program)}", names)
    timings = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = float(names["program"](program.turns))
        timings.append((time.perf_counter() - start, result))
    return min(timings)


def main() -> int:
    parser = option_parser(__doc__)
    parser.add_argument("-k", default="", metavar="PATTERN", help="only the programs whose names match")
    options = parser.parse_args()
    python = f"CPython {sys.version_info.major}.{sys.version_info.minor}"

    print_header(
        "Loop (ns a turn)", "Ricci, top level", "Ricci, in a function", "Peer", "", "Peer / slower Ricci"
    )
    wrong = []
    for program in PROGRAMS:
        if not re.search(options.k, program.name):
            continue
        try:
            theirs, expected = time_python(program)
        except ImportError as error:
            print(f"left out {program.name}: {error}", file=sys.stderr)
            continue
        ours = [time_ricci(options.ricci, program, in_function) for in_function in (False, True)]
        if not all(math.isclose(result, expected, rel_tol=1e-9) for _, result in ours):
            wrong.append(program.name)
        times = [f"{seconds / program.turns * 1e9:.1f}" for seconds in (ours[0][0], ours[1][0], theirs)]
        peer = "NumPy" if program.uses_numpy else python
        print_row(program.name, *times, peer, f"{theirs / max(ours)[0]:.1f}")
    for name in wrong:
        print(f"wrong result: {name}", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
