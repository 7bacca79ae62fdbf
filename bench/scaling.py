"""Times fused kernels on one thread and on all, without the JIT, and at ten times the size."""

import dataclasses
import re
import sys

from options import option_parser
from report import print_header, print_row
from sides import Ricci, least_bytes
from workloads import Workload, fused

SIDE = 1536
GROWTH = 10

# An input that has left the cache is slower for each element, by up to about this much.
MOST_TIME_GROWTH = 3 * GROWTH


def grown(workload: Workload) -> Workload:
    """With more rows."""
    first = next(iter(workload.shapes.values()))
    shapes = {
        name: (GROWTH * shape[0], *shape[1:]) if shape == first or name in workload.by_row else shape
        for name, shape in workload.shapes.items()
    }
    return dataclasses.replace(workload, shapes=shapes)


def main() -> int:
    parser = option_parser(__doc__)
    parser.add_argument("-k", default="", metavar="REGEX", help="only the workloads whose name matches")
    options = parser.parse_args()

    usual = Ricci(options.ricci, "cpu", measures_memory=True)
    others = [Ricci(options.ricci, "cpu", flags) for flags in (("--threads", "1"), ("--jit", "off"))]
    print_header("Workload", "ms", "One thread", "`--jit off`", "Ten times the size", "Its memory / its data")
    wrong = []
    missed = []
    for workload in fused(SIDE):
        if not re.search(options.k, workload.name):
            continue
        ours = usual.time(workload)
        timings = [other.time(workload) for other in others]
        if any(timing.sample != ours.sample for timing in timings):
            wrong.append(workload.title)
        large = usual.time(grown(workload))
        if large.seconds > MOST_TIME_GROWTH * ours.seconds:
            missed.append(workload.title)
        ratios = [f"{timing.seconds / ours.seconds:.1f}x" for timing in (*timings, large)]
        memory = large.peak_bytes / least_bytes(grown(workload), large)
        print_row(workload.title, f"{1e3 * ours.seconds:.3g}", *ratios, f"{memory:.2f}")
    for title in missed:
        print(f"target missed: the time of {title} grows faster than its size")
    for title in wrong:
        print(f"WRONG: the bits of {title} depend on the settings")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
