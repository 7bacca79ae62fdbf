"""What is timed. Each text means the same in Ricci and in Python."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass

Shape = tuple[int, ...]


class Bound(enum.Enum):
    """What sets the floor on a workload's time."""

    MEMORY = enum.auto()
    ARITHMETIC = enum.auto()
    PRODUCT = enum.auto()


@dataclass(frozen=True)
class Workload:
    name: str
    text: str
    dtype: str
    shapes: Mapping[str, Shape]
    bound: Bound = Bound.MEMORY


def input_text(number: int, shape: Shape, dtype: str) -> str:
    """Scrambled values in [0.5, 1.5), which every side computes exactly and for itself."""
    size = " * ".join(map(str, shape))
    return f"astype((arange({size}) * {7919 + 104 * number} % 65521 / 65536 + 0.5).reshape({shape}), {dtype})"


def workloads(device: str) -> list[Workload]:
    """Sized so that a GPU's take about a millisecond, and a CPU's about ten."""
    side = 16384 if device == "cuda" else 3072
    vector, matrix = (side * side,), (side, side)
    pair = {"a": vector, "b": vector}
    points = (side // 2, 64)
    square = (side // 2, side // 2) if device == "cuda" else (1024, 1024)
    batch = (side // 64, 512, 512) if device == "cuda" else (64, 128, 128)
    return [
        Workload("blend", "a + (b - a) * 0.25 - a * b", "float32", pair),
        Workload("blend", "a + (b - a) * 0.25 - a * b", "float64", pair),
        Workload(
            "polynomial",
            "1 + a * (1 + a * (0.5 + a * (0.17 + a * (0.04 + a * 0.01))))",
            "float32",
            {"a": vector},
        ),
        Workload("broadcast", "x * g + c[:, None]", "float32", {"x": matrix, "g": (side,), "c": (side,)}),
        Workload(
            "stencil", "u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]", "float32", {"u": matrix}
        ),
        Workload("full sum", "sum((a - b) ** 2)", "float32", pair),
        Workload("full sum", "sum((a - b) ** 2)", "float64", pair),
        Workload("row sums", "sum(x * x, axis=1)", "float32", {"x": matrix}),
        Workload("short row sums", "sum(x * x, axis=1)", "float32", {"x": (side * side // 64, 64)}),
        Workload("column sums", "sum(x * x, axis=0)", "float32", {"x": matrix}),
        Workload("row maxima", "max(abs(x - 1), axis=1)", "float32", {"x": matrix}),
        Workload("damped wave", "exp(-a) * cos(b) + sqrt(a)", "float32", pair, Bound.ARITHMETIC),
        Workload(
            "softmax",
            "y = exp(x - max(x, axis=1, keepdims=True)); y / sum(y, axis=1, keepdims=True)",
            "float32",
            {"x": matrix},
            Bound.ARITHMETIC,
        ),
        Workload(
            "distances",
            "sum((p[:, None, :] - q[None, :, :]) ** 2, axis=2)",
            "float32",
            {"p": points, "q": (side // 8, 64)},
            Bound.ARITHMETIC,
        ),
        Workload("product", "a @ b", "float32", {"a": square, "b": square}, Bound.PRODUCT),
        Workload("product", "a @ b", "float64", {"a": square, "b": square}, Bound.PRODUCT),
        Workload("batched product", "a @ b", "float32", {"a": batch, "b": batch}, Bound.PRODUCT),
    ]
