"""Times Ricci beside its peers on the same text and inputs, checks that they agree, and prints a table."""

import math
import os
import re
import statistics
import sys

from options import option_parser
from report import milliseconds, print_header, print_row
from sides import PEERS, Peer, Ricci, Timing, copy_bandwidth, least_bytes
from workloads import Bound, Workload, workloads

# The target for sorts, scans, gathers and convolutions on a CPU.
MOST_TIME_OVER_PEERS = 1.5

# The targets on a GPU.
LEAST_SHARE_OF_COPY = 0.85
MOST_TIME_OVER_CUBLAS = 1.05
MOST_LAUNCH_SECONDS = 10e-6


def installed_peers(device: str, pattern: str) -> dict[str, Peer]:
    found = {}
    for name, make in PEERS[device].items():
        try:
            if re.search(pattern, name):
                found[name] = make()
        except (ImportError, OSError, RuntimeError) as error:
            print(f"left out {name}: {error}", file=sys.stderr)
    return found


def agree(ours: Timing, theirs: Timing, dtype: str) -> bool:
    tolerance = (2e-4 if dtype == "float32" else 1e-10) * max(map(abs, theirs.sample))
    return all(abs(x - y) <= tolerance for x, y in zip(ours.sample, theirs.sample, strict=True))


class Comparison:
    def __init__(self, ricci: Ricci, peers: dict[str, Peer]) -> None:
        self.ricci = ricci
        self.peers = peers
        self.bandwidth = copy_bandwidth(ricci.device) if "PyTorch" in peers else None
        self.speedups: list[float] = []
        self.wrong: list[str] = []
        self.missed: list[str] = []

    def print_header(self) -> None:
        titles = ["Workload (ms)", "Ricci", *self.peers, "Fastest peer / Ricci"]
        titles += ["Share of copy"] if self.bandwidth else []
        print_header(*titles)

    def run(self, workload: Workload) -> None:
        title = workload.title
        ours = self.ricci.time(workload)
        seconds = {}
        for name, peer in self.peers.items():
            try:
                theirs = peer.time(workload)
            except Exception as error:  # One peer's failure should not cost the whole table.
                self.wrong.append(f"{name} failed on {title}: {error!r:.300}")
                theirs = None
            if theirs:
                seconds[name] = theirs.seconds
                if not agree(ours, theirs, workload.dtype):
                    self.wrong.append(f"{title} differs from {name}")
            peer.release()
        cells = [milliseconds(seconds[name]) if name in seconds else "" for name in self.peers]
        if seconds:
            self.speedups.append(min(seconds.values()) / ours.seconds)
        cells.append(f"{self.speedups[-1]:.2f}" if seconds else "")
        if self.bandwidth:
            share = least_bytes(workload, ours) / ours.seconds / self.bandwidth
            cells.append(f"{share:.0%}" if workload.bound is Bound.MEMORY else "")
            if self.ricci.device == "cuda" and workload.bound is Bound.MEMORY and share < LEAST_SHARE_OF_COPY:
                self.missed.append(f"{title} is under {LEAST_SHARE_OF_COPY:.0%} of the copy's bandwidth")
        behind = ours.seconds / min(seconds.values(), default=math.inf)
        if self.ricci.device == "cpu" and workload.bound is Bound.ALGORITHM and behind > MOST_TIME_OVER_PEERS:
            self.missed.append(f"{title} takes {behind:.2f}x the fastest peer's time")
        if ours.seconds > MOST_TIME_OVER_CUBLAS * seconds.get("cuBLAS", math.inf):
            self.missed.append(f"{title} takes {ours.seconds / seconds['cuBLAS']:.2f}x cuBLAS's time")
        print_row(title, milliseconds(ours.seconds), *cells)

    def print_summary(self) -> None:
        print()
        if self.speedups:
            print(f"geometric mean: {statistics.geometric_mean(self.speedups):.2f}x the fastest peer")
        if self.bandwidth:
            print(f"a large copy: {self.bandwidth / 1e9:.0f} GB/s")
        launch = self.ricci.launch_seconds()
        print(f"one turn of a loop with a small cached kernel: {1e6 * launch:.1f} µs")
        if self.ricci.device == "cuda" and launch > MOST_LAUNCH_SECONDS:
            self.missed.append(f"a launch takes over {1e6 * MOST_LAUNCH_SECONDS:.0f} µs")
        for line in self.missed:
            print("target missed:", line)
        for line in self.wrong:
            print("WRONG:", line)


def main() -> int:
    parser = option_parser(__doc__)
    parser.add_argument("--device", default="cpu", choices=list(PEERS))
    parser.add_argument("--peers", default="", metavar="REGEX", help="only the peers whose name matches")
    parser.add_argument("-k", default="", metavar="REGEX", help="only the workloads whose name matches")
    options = parser.parse_args()

    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # JAX would take most of the GPU's memory.
    comparison = Comparison(
        Ricci(options.ricci, options.device), installed_peers(options.device, options.peers)
    )
    comparison.print_header()
    for workload in workloads(options.device):
        if re.search(options.k, workload.name):
            comparison.run(workload)
    comparison.print_summary()
    return 1 if comparison.wrong else 0


if __name__ == "__main__":
    sys.exit(main())
