"""The conversions that the compiled module leaves to Python."""

import decimal
from typing import Any

import numpy

DLPACK_CPU = 1


def as_array(given: Any) -> Any:
    """What is given, as something that may export its elements where they lie."""
    if isinstance(given, numpy.ma.MaskedArray):
        raise TypeError("Ricci would ignore a mask: fill the array first, as with x.filled(numpy.nan)")
    if hasattr(given, "__dask_graph__"):
        raise TypeError("call compute() on this Dask collection, or give a Dask array to ricci.dask.evaluate")
    if isinstance(given, numpy.ndarray) or not hasattr(given, "__dlpack_device__"):
        return numpy.asarray(given)
    if getattr(given, "requires_grad", False):
        raise TypeError("Ricci would lose the tensor's gradient: pass x.detach()")
    if given.__dlpack_device__()[0] != DLPACK_CPU:
        raise TypeError("Ricci takes tensors in the host's memory: move it there first, as with x.cpu()")
    # PyTorch may note a conjugation or a negation beside the elements.
    return given.resolve_conj().resolve_neg() if hasattr(given, "resolve_neg") else given


def copied(given: Any) -> Any:
    """Dense, aligned and in this machine's byte order."""
    array = numpy.asarray(as_array(given))
    if array.dtype.kind == "O" and not isinstance(given, numpy.ndarray | list):
        raise TypeError(f"Ricci cannot take a {type(given).__name__}")
    if array.dtype.kind not in "biufc" or array.dtype.type in (numpy.longdouble, numpy.clongdouble):
        raise TypeError(f"Ricci has no dtype {array.dtype}: cast the array first, as with x.astype(float)")
    return array.astype(array.dtype.newbyteorder("="), order="C")


def integer(digits: str) -> int:
    """Of any length, which `int` alone refuses."""
    return int(decimal.Decimal(digits))
