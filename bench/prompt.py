"""Times the prompt on a pseudo-terminal: how soon it appears, and how soon Ctrl-C brings it back."""

import os
import pty
import statistics
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).parents[1] / "build/release/bin/ricci"
PROMPT = b">>> "
RUNS = 20
WORK = {
    "a loop": "print('go'); while True {}",
    "a kernel": "x = arange(1e6); print('go'); sum(sin(x[:, None] * x))",
    "a product": "A = realize(rand(4000, 4000)); print('go'); sum(realize(A @ A))",
}


def read_through(terminal: int, text: bytes) -> None:
    shown = b""
    while text not in shown:
        shown += os.read(terminal, 4096)


def start(state: str) -> tuple[int, int]:
    process, terminal = pty.fork()
    if process == 0:
        os.execve(PROGRAM, [str(PROGRAM)], {"TERM": "xterm", "NO_COLOR": "1", "XDG_STATE_HOME": state})
    read_through(terminal, PROMPT)
    return process, terminal


def leave(process: int, terminal: int) -> None:
    os.write(terminal, b"\4")
    os.waitpid(process, 0)
    os.close(terminal)


def time_start(state: str) -> float:
    began = time.perf_counter()
    prompt = start(state)
    taken = time.perf_counter() - began
    leave(*prompt)
    return taken


def time_interrupt(state: str, source: str) -> float:
    process, terminal = start(state)
    os.write(terminal, source.encode() + b"\r")
    read_through(terminal, b"go\r\n")
    time.sleep(0.1)
    began = time.perf_counter()
    os.write(terminal, b"\3")
    read_through(terminal, PROMPT)
    taken = time.perf_counter() - began
    leave(process, terminal)
    return taken


def report(name: str, times: list[float], target_ms: float) -> bool:
    median, worst = 1e3 * statistics.median(times), 1e3 * max(times)
    print(f"{name:36} median {median:5.1f} ms, worst {worst:5.1f} ms, target {target_ms:.0f} ms")
    return worst < target_ms


def main() -> int:
    with tempfile.TemporaryDirectory() as state:
        met = [report("the prompt appears", [time_start(state) for _ in range(RUNS)], 20)]
        history = Path(state) / "ricci/history"
        history.parent.mkdir()
        history.write_text("".join(f"y = solve(A, b) + sum(x[:{line}]^2)\n" for line in range(20_000)))
        met.append(report("with a full history", [time_start(state) for _ in range(RUNS)], 20))
        for name, source in WORK.items():
            met.append(report(f"Ctrl-C in {name}", [time_interrupt(state, source) for _ in range(RUNS)], 50))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
