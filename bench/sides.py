"""Ricci and its peers, each timing a workload the same way: the wall clock around one call and its wait."""

import ctypes
import functools
import json
import math
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from workloads import Bound, Workload

WARM_UP_SECONDS = 0.3
REPEATS = 15
SAMPLE = "out.reshape(-1)[:: out.reshape(-1).shape[0] // 499 + 1]"


@dataclass(frozen=True)
class Timing:
    seconds: float
    sample: list[float]  # Of the result, to check.
    bytes_out: int = 0
    peak_bytes: int = 0  # Of the whole process.


def median_seconds(call: Callable[[], object]) -> float:
    call()
    began = time.perf_counter()
    while time.perf_counter() - began < WARM_UP_SECONDS:
        call()
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@dataclass(frozen=True)
class Ricci:
    program: str
    device: str
    flags: tuple[str, ...] = ()
    measures_memory: bool = False  # By GNU time: a child of this process would count this one's memory too.

    def evaluate(self, source: str, *arguments: str) -> tuple[Any, int]:
        """Its value, and the most bytes that were resident."""
        command = [self.program, "--device", self.device, *self.flags, "--json", "-e", source, *arguments]
        timer = ["time", "--format=%M"] if self.measures_memory else []
        done = subprocess.run([*timer, *command], capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(done.stdout + done.stderr)
        return json.loads(done.stdout), 1024 * int(done.stderr) if self.measures_memory else 0

    def time(self, workload: Workload) -> Timing:
        names = ", ".join(workload.shapes)
        inputs = "".join(f"{name} = realize({text}); " for name, text in workload.inputs().items())
        (times, sample, size), peak = self.evaluate(f"""
            {inputs}
            fn formula({names}) {{ {workload.text} }}
            work = {"grad(formula)" if workload.is_gradient else "formula"}
            fn once(turn) {{ start = clock(); realize(work({names})); clock() - start }}
            once(0)
            began = clock()
            while clock() - began < {WARM_UP_SECONDS} {{ once(0) }}
            times = map(once, range({REPEATS}))
            out = realize(work({names}))
            (times, {SAMPLE}, out.size)""")
        return Timing(statistics.median(times), sample, size * element_size(workload.dtype), peak)

    def launch_seconds(self) -> float:
        """A whole turn of a loop that launches one small, cached kernel."""
        turns = 50_000
        seconds, _ = self.evaluate(f"""
            fn loop(x, y, turns) {{ for turn in range(turns) {{ x = x * 0.5 + y }}; realize(x) }}
            v = realize(linspace(0, 1, 1024))
            loop(v + 1, v, 1000)
            start = clock(); loop(v + 1, v, {turns}); clock() - start""")
        return float(seconds) / turns


def element_size(dtype: str) -> int:
    return int(dtype.removeprefix("float")) // 8


def least_bytes(workload: Workload, ours: Timing) -> int:
    """Each input read once, and the output written once."""
    return sum(map(math.prod, workload.shapes.values())) * element_size(workload.dtype) + ours.bytes_out


@dataclass(frozen=True)
class Peer:
    names: dict[str, Any]
    wait: Callable[[Any], object] = lambda result: None
    prepare: Callable[[Workload, Any], Any] = lambda workload, work: work
    release: Callable[[], object] = lambda: None
    grad: Callable[[Any], Any] | None = None

    def time(self, workload: Workload) -> Timing | None:
        """None if the peer cannot run it."""
        scope = {"astype": lambda x, dtype: x.astype(dtype), **self.names}
        *statements, last = workload.text.split("; ")
        exec(f"def work({', '.join(workload.shapes)}): {'; '.join([*statements, 'return ' + last])}", scope)
        work = scope["work"]
        if workload.is_gradient:
            if self.grad is None:
                return None
            work = self.grad(work)
        work = self.prepare(workload, work)
        if work is None or (workload.name.startswith("conv2d") and "conv2d" not in scope):
            return None
        inputs = [eval(text, scope) for text in workload.inputs().values()]
        seconds = median_seconds(lambda: self.wait(work(*inputs)))
        return Timing(seconds, eval(SAMPLE, {"out": work(*inputs)}).tolist())


def pick(module: Any, **stable: object) -> dict[str, Any]:
    """`stable` are the keywords that its argsort needs to be stable."""
    names = ["arange", "sum", "max", "abs", "exp", "cos", "sqrt", "tanh", "mean", "min"]
    names += ["sort", "cumsum", "float32", "float64"]
    stable_argsort = functools.partial(module.argsort, **stable)
    return {name: getattr(module, name) for name in names} | {"argsort": stable_argsort}


def numpy_peer() -> Peer:
    import numpy

    return Peer(pick(numpy, stable=True))


def numexpr_peer() -> Peer:
    import numexpr
    import numpy

    def prepare(workload: Workload, work: object) -> Callable[..., object] | None:
        # Its constants would make float32 work float64. It has no indexing, products, statements or mean.
        if workload.dtype != "float64" or any(mark in workload.text for mark in (*"[@;", "mean")):
            return None
        if workload.bound is Bound.ALGORITHM:
            return None
        return lambda *inputs: numexpr.evaluate(
            workload.text, dict(zip(workload.shapes, inputs, strict=True))
        )

    return Peer(pick(numpy), prepare=prepare)


def torch_peer(prepare: Callable[[Workload, Any], Any] = Peer.prepare, device: str = "cuda") -> Peer:
    import torch

    torch.set_float32_matmul_precision("highest")
    names = pick(torch, stable=True) | {
        "arange": lambda size: torch.arange(size, device=device),
        "astype": lambda x, dtype: x.to(dtype),
        "max": torch.amax,
        "min": torch.amin,
        "sort": lambda x, axis=-1: torch.sort(x, dim=axis).values,
        "conv2d": torch.nn.functional.conv2d,
    }
    if device == "cpu":
        return Peer(names, grad=torch.func.grad)
    torch.backends.cudnn.allow_tf32 = False
    return Peer(
        names, lambda result: torch.cuda.synchronize(), prepare, torch.cuda.empty_cache, torch.func.grad
    )


def compiled_torch_peer() -> Peer:
    import torch

    def prepare(workload: Workload, work: object) -> object:
        torch.compiler.reset()
        return None if workload.bound is Bound.PRODUCT else torch.compile(work, dynamic=False)

    return torch_peer(prepare)


def cublas_peer() -> Peer:
    """cuBLAS called directly, on PyTorch's memory."""
    import torch

    library = ctypes.CDLL(f"libcublas.so.{torch.version.cuda.partition('.')[0]}")
    handle = ctypes.c_void_p()
    torch.cuda.init()
    if library.cublasCreate_v2(ctypes.byref(handle)) != 0:
        raise RuntimeError("cuBLAS did not start")

    def product(a: Any, b: Any) -> Any:
        c = torch.empty_like(a)
        side = a.shape[-1]
        letter, real = ("S", ctypes.c_float) if a.dtype == torch.float32 else ("D", ctypes.c_double)
        stride = [ctypes.c_longlong(side * side)] if a.ndim == 3 else []
        name = f"cublas{letter}gemmStridedBatched" if stride else f"cublas{letter}gemm_v2"
        first, second, out = ([ctypes.c_void_p(x.data_ptr()), side, *stride] for x in (b, a, c))
        scaled = [ctypes.byref(real(1)), *first, *second, ctypes.byref(real(0)), *out]
        if getattr(library, name)(handle, 0, 0, side, side, side, *scaled, *a.shape[:-2]) != 0:
            raise RuntimeError(f"{name} failed")
        return c

    return torch_peer(lambda workload, work: product if workload.bound is Bound.PRODUCT else None)


def cupy_peer() -> Peer:
    import cupy

    return Peer(
        pick(cupy),
        wait=lambda result: cupy.cuda.runtime.deviceSynchronize(),
        release=cupy.get_default_memory_pool().free_all_blocks,
    )


def jax_peer(backend: str = "gpu") -> Peer:
    import jax

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "highest")
    if jax.default_backend() != backend:
        raise RuntimeError(f"it does not run on the {backend.upper()}")

    def prepare(workload: Workload, work: object) -> object:
        # Its sorts take a CPU many seconds.
        return None if backend == "cpu" and "sort" in workload.name else jax.jit(work)

    return Peer(pick(jax.numpy), jax.block_until_ready, prepare, grad=jax.grad)


PEERS: dict[str, dict[str, Callable[[], Peer]]] = {
    "cpu": {
        "NumPy": numpy_peer,
        "NumExpr": numexpr_peer,
        "PyTorch": lambda: torch_peer(device="cpu"),
        "JAX": lambda: jax_peer("cpu"),
    },
    "cuda": {
        "PyTorch": torch_peer,
        "torch.compile": compiled_torch_peer,
        "CuPy": cupy_peer,
        "JAX": jax_peer,
        "cuBLAS": cublas_peer,
    },
}


def copy_bandwidth(device: str) -> float:
    """Bytes read and written in a second by a copy of 1 GiB: on all cores, or the GPU driver's own."""
    import torch

    source = torch.rand(1 << 28, device=device)
    target = torch.empty_like(source)
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    return float(2 * source.nbytes / median_seconds(lambda: (target.copy_(source), wait())))
