"""Ricci evaluates formulas over tensors, symbolically and numerically, as fused kernels."""

import numpy as _numpy  # noqa: F401  First, so that a C++ runtime newer than the system's is the one loaded.

from ricci._core import Value
from ricci._core import version as __version__
from ricci._errors import Cancelled, DeadlineExceeded, Error
from ricci._session import Compiled, Session, compile, evaluate

__all__ = [
    "Cancelled",
    "Compiled",
    "DeadlineExceeded",
    "Error",
    "Session",
    "Value",
    "__version__",
    "compile",
    "evaluate",
]
