"""What is timed. Each text means the same in Ricci and in Python."""

import enum
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

Shape = tuple[int, ...]
PRIME = 2**24 - 3


class Bound(enum.Enum):
    """What sets the floor on a workload's time."""

    MEMORY = enum.auto()
    ARITHMETIC = enum.auto()
    PRODUCT = enum.auto()
    ALGORITHM = enum.auto()  # A library's own routine, such as a sort.


@dataclass(frozen=True)
class Workload:
    name: str
    text: str
    dtype: str
    shapes: Mapping[str, Shape]
    bound: Bound = Bound.MEMORY
    index_limits: Mapping[str, int] = field(default_factory=dict)  # The inputs that are int64 indices.
    by_row: tuple[str, ...] = ()  # Those that have an element for each row of the first.
    is_gradient: bool = False  # By the first input.

    @property
    def title(self) -> str:
        return f"{self.name}, {self.dtype}"

    def inputs(self) -> dict[str, str]:
        """Text for scrambled values in [0.5, 1.5), which every side computes exactly and for itself."""
        texts = {}
        for number, (name, shape) in enumerate(self.shapes.items()):
            count = f"arange({math.prod(shape)})"
            scrambled = f"({count} * {count} % {PRIME} * {7919 + 104 * number} + {count}) % {PRIME}"
            if name in self.index_limits:
                texts[name] = f"({scrambled} % {self.index_limits[name]}).reshape({shape})"
            else:
                texts[name] = f"(astype({scrambled}, {self.dtype}) / {2**24} + 0.5).reshape({shape})"
        return texts


def convolution(name: str, images: Shape, filters: Shape, options: str = "") -> Workload:
    text = f"conv2d(x, w{options})"
    return Workload(f"conv2d {name}", text, "float32", {"x": images, "w": filters}, Bound.ALGORITHM)


def algorithms(side: int) -> list[Workload]:
    vector, matrix = {"a": (side * side,)}, {"a": (side, side)}
    rows = {"a": (side * side // 64, 64)}
    picks = {**vector, "ids": (side * side,)}
    table = {"a": (side * 16, 256), "ids": (side * 16,)}
    bound = Bound.ALGORITHM
    return [
        Workload("sort", "sort(a)", "float32", vector, bound),
        Workload("sort", "sort(a)", "float64", vector, bound),
        Workload("sort short rows", "sort(a)", "float32", rows, bound),
        Workload("sort columns", "sort(a, axis=0)", "float64", matrix, bound),
        Workload("argsort", "argsort(a)", "float64", vector, bound),
        Workload("cumsum", "cumsum(a, axis=0)", "float64", vector, bound),
        Workload("cumsum rows", "cumsum(a, axis=1)", "float32", matrix, bound),
        Workload("cumsum columns", "cumsum(a, axis=0)", "float32", matrix, bound),
        Workload("gather", "a[ids]", "float64", picks, bound, {"ids": side * side}),
        Workload("gather rows", "a[ids]", "float32", table, bound, {"ids": side * 16}),
        Workload("gather columns", "a[:, ids]", "float32", {**matrix, "ids": (side,)}, bound, {"ids": side}),
        convolution("3x3", (32, 64, 56, 56), (64, 64, 3, 3), ", padding=1"),
        convolution("1x1", (32, 256, 28, 28), (128, 256, 1, 1)),
        convolution("stride 2", (32, 128, 28, 28), (256, 128, 3, 3), ", stride=2, padding=1"),
        convolution("7x7 stem", (8, 3, 224, 224), (64, 3, 7, 7), ", stride=2, padding=3"),
        convolution("small", (64, 16, 14, 14), (32, 16, 5, 5), ", padding=2"),
        convolution("depthwise", (32, 512, 14, 14), (512, 1, 3, 3), ", padding=1, groups=512"),
    ]


def fused(side: int) -> list[Workload]:
    vector, matrix = (side * side,), (side, side)
    pair = {"a": vector, "b": vector}
    points = (side // 2, 64)
    return [
        Workload("blend", "a + (b - a) * 0.25 - a * b", "float32", pair),
        Workload("blend", "a + (b - a) * 0.25 - a * b", "float64", pair),
        Workload(
            "polynomial",
            "1 + a * (1 + a * (0.5 + a * (0.17 + a * (0.04 + a * 0.01))))",
            "float32",
            {"a": vector},
        ),
        Workload(
            "broadcast",
            "x * g + c[:, None]",
            "float32",
            {"x": matrix, "g": (side,), "c": (side,)},
            by_row=("c",),
        ),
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
        Workload(
            "standardised rows",
            "c = x - mean(x, axis=1, keepdims=True); c / sqrt(mean(c * c, axis=1, keepdims=True))",
            "float32",
            {"x": matrix},
        ),
        Workload("three statistics", "(max(a) - min(a)) / sqrt(mean(a * a))", "float64", {"a": vector}),
        Workload(
            "potential",
            "sum(1 / sqrt(sum((p[:, None, :] - q[None, :, :]) ** 2, axis=2) + 0.01), axis=1)",
            "float64",
            {"p": (2 * side, 3), "q": (side // 2, 3)},
            Bound.ARITHMETIC,
        ),
        Workload(
            "gradient of differences",
            "sum(sqrt(1 + (a[1:] - a[:-1]) ** 2))",
            "float64",
            {"a": vector},
            is_gradient=True,
        ),
    ]


def workloads(device: str) -> list[Workload]:
    """Sized so that a GPU's take about a millisecond, and a CPU's a few."""
    side = 16384 if device == "cuda" else 3072
    square = (side // 2, side // 2) if device == "cuda" else (1024, 1024)
    batch = (side // 64, 512, 512) if device == "cuda" else (64, 128, 128)
    return [
        *fused(side),
        Workload("product", "a @ b", "float32", {"a": square, "b": square}, Bound.PRODUCT),
        Workload("product", "a @ b", "float64", {"a": square, "b": square}, Bound.PRODUCT),
        Workload("batched product", "a @ b", "float32", {"a": batch, "b": batch}, Bound.PRODUCT),
        *algorithms(side),
    ]
