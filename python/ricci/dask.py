"""Formulas over Dask arrays, as one fused kernel for each block."""

import functools
import itertools
import math
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask.array
import dask.base
import numpy

from ricci import _core, _objects
from ricci._session import Compiled

__all__ = ["evaluate"]

_Chunks = tuple[tuple[int, ...], ...]
_KEPT_SPLITS = 64
_MOST_WHOLE_BYTES = 1 << 16  # Such an input travels with every task.


def evaluate(formula: str | Compiled, /, *values: Any, **named: Any) -> Any:
    """The Dask array that a formula gives, not yet computed. Large NumPy arrays are cut to match.

    Raises `ricci.Error`, with the reason, if one block would need another's elements.
    """
    if isinstance(formula, str):
        formula = Compiled(formula, named)
    inputs = formula._inputs(values, named)
    arrays = {name: _as_dask(name, value) for name, value in inputs.items() if _comes_in_blocks(value)}
    specs = {name: (array.shape, array.dtype.name) for name, array in arrays.items()}
    whole = {name: value for name, value in inputs.items() if name not in arrays}
    recipe = pickle.dumps((formula, specs, whole))
    results: list[Any] = []
    for number, stage in enumerate(_split(recipe).stages):
        sources = [
            _along_stage(
                results[one.stage] if one.input is None else arrays[one.input], one.axes, len(stage.shape)
            )
            for one in stage.sources
        ]
        results.append(_stage_result(recipe, number, stage, sources))
    return results[-1]


@functools.lru_cache(_KEPT_SPLITS)
def _split(recipe: bytes) -> _core.Split:
    """Each process traces a formula once."""
    formula, specs, whole = pickle.loads(recipe)
    return _core.Split(formula._formula, specs, whole)


def _comes_in_blocks(value: Any) -> bool:
    return dask.base.is_dask_collection(value) or getattr(value, "nbytes", 0) > _MOST_WHOLE_BYTES


def _as_dask(name: str, value: Any) -> Any:
    array = value
    if not isinstance(value, dask.array.Array):
        array = dask.array.from_array(numpy.asarray(_objects.as_array(value)), name=False)
    if any(math.isnan(extent) for extent in array.shape):
        raise ValueError(f"the chunks of {name} have unknown sizes: call {name}.compute_chunk_sizes() first")
    return array


def _along_stage(array: Any, axes: Sequence[int | None], rank: int) -> Any:
    """With the stage's axes."""
    places = [place for place in axes if place is not None]
    if len(places) < len(axes):
        array = array[tuple(0 if place is None else slice(None) for place in axes)]
    if places != sorted(places):
        array = array.transpose(tuple(numpy.argsort(places)))
    if len(places) < rank:
        array = array[tuple(slice(None) if axis in places else None for axis in range(rank))]
    return array


def _common_chunks(shape: Sequence[int], sources: Sequence[Any]) -> _Chunks:
    """Cut wherever any source is, and never empty."""
    chunks = []
    for axis, extent in enumerate(shape):
        ends = {0, extent}
        for source in sources:
            if source.shape[axis] == extent:
                ends.update(itertools.accumulate(source.chunks[axis]))
        chunks.append(tuple(end - start for start, end in itertools.pairwise(sorted(ends))))
    return tuple(chunks)


@dataclass(frozen=True)
class _BlockKernel:
    recipe: bytes
    stage: int
    edges: _Chunks  # By axis: where each block starts, and where the last ends.

    def __call__(self, *blocks: Any, block_id: tuple[int, ...] = ()) -> Any:
        starts = [edges[index] for edges, index in zip(self.edges, block_id, strict=True)]
        extents = [edges[index + 1] - edges[index] for edges, index in zip(self.edges, block_id, strict=True)]
        return _split(self.recipe).run(self.stage, starts, extents, blocks)


def _stage_result(recipe: bytes, number: int, stage: _core.Stage, sources: Sequence[Any]) -> Any:
    if 0 in stage.shape:
        return dask.array.empty(stage.shape, dtype=stage.dtype)
    chunks = _common_chunks(stage.shape, sources)
    matched = [
        source.rechunk(
            tuple((1,) if extent == 1 else cut for extent, cut in zip(source.shape, chunks, strict=True))
        )
        for source in sources
    ]
    edges = tuple(tuple(itertools.accumulate(cut, initial=0)) for cut in chunks)
    blocks = dask.array.map_blocks(
        _BlockKernel(recipe, number, edges),
        *matched,
        name=f"ricci-{dask.base.tokenize(recipe, number, [source.name for source in matched])}",
        chunks=tuple(
            (1,) * len(cut) if axis in stage.reduced_axes else cut for axis, cut in enumerate(chunks)
        ),
        meta=numpy.empty((0,) * len(chunks), stage.dtype),
        dtype=stage.dtype,
    )
    if stage.reduction == "none":
        return blocks
    widening = {"dtype": stage.dtype} if stage.reduction in ("sum", "prod") else {}
    return getattr(blocks, stage.reduction)(axis=tuple(stage.reduced_axes), **widening)
