"""Sessions, and the functions that need none."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from ricci import _core
from ricci._errors import Error

PARSED_PROGRAMS = 256
LONGEST_KEPT_SOURCE = 10_000
LONGEST_TIMEOUT = 1e9  # Seconds; any more would overflow the clock.


class Session:
    """Variables, and the means to evaluate programs over them. Any number of threads may use one.

    `threads` is 0 for one on each core. `max_memory` is in bytes, and does not count the caller's arrays.
    """

    __module__ = "ricci"

    def __init__(
        self,
        *,
        threads: int = 0,
        max_memory: float | None = None,
        allow_files: bool = False,
        device: str = "cpu",
        jit: Literal["auto", "off", "always"] = "auto",
    ) -> None:
        if jit not in _core.Jit.__members__:
            raise ValueError(f"jit is 'auto', 'off' or 'always', not {jit!r}")
        if threads < 0 or (max_memory is not None and max_memory < 0):
            raise ValueError("threads and max_memory cannot be negative")
        most_bytes = None if max_memory is None else int(max_memory)
        self._core = _core.Session(threads, most_bytes, allow_files, device, _core.Jit[jit])
        self._recall = functools.lru_cache(PARSED_PROGRAMS)(self._core.parse)

    def _parse(self, source: str) -> _core.Program:
        if not isinstance(source, str):
            raise TypeError(f"the source must be a str, not {type(source).__name__}")
        return self._recall(source) if len(source) <= LONGEST_KEPT_SOURCE else self._core.parse(source)

    def eval(
        self, source: str, /, variables: dict[str, Any] | None = None, *, timeout: float | None = None
    ) -> Any:
        """Runs a program and gives its last value. What it assigns stays, unless `variables` are given."""
        if timeout is not None and not timeout >= 0:
            raise ValueError(f"the timeout is a number of seconds, not {timeout}")
        seconds = None if timeout is None else min(timeout, LONGEST_TIMEOUT)
        return self._core.run(self._parse(source), variables, seconds)

    def evaluate(self, source: str, /, **variables: Any) -> Any:
        """Runs a program over these variables and the session's. What it assigns ends with it."""
        return self._core.run(self._parse(source), variables, None)

    def __setitem__(self, name: str, value: Any) -> None:
        """An array is shared, not copied."""
        self._core.set(name, value)

    def __getitem__(self, name: str) -> Any:
        return self.evaluate(self._known(name))

    def __delitem__(self, name: str) -> None:
        self.eval(f"del {self._known(name)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._core.names())

    def __contains__(self, name: object) -> bool:
        return name in self._core.names()

    def _known(self, name: str) -> str:
        if name not in self:
            raise KeyError(name)
        return name


@functools.cache
def default_session() -> Session:
    """It never has a variable."""
    return Session()


def evaluate(source: str, /, **variables: Any) -> Any:
    """Runs a program over the variables, and gives its last value."""
    if not isinstance(source, str) or len(source) > LONGEST_KEPT_SOURCE:
        return default_session().evaluate(source, **variables)
    return _prepared(source, *variables)(variables)


@functools.lru_cache(PARSED_PROGRAMS)
def _prepared(source: str, *names: str) -> Callable[[dict[str, Any]], Any]:
    session = default_session()
    program = session._parse(source)
    try:
        formula = session._core.compile(program, names)
    except Error:
        formula = None  # An unknown name matters only if the program comes to it.
    return functools.partial(session._core.run_compiled, program, formula)


class Compiled:
    """A program as a function of its named inputs. It can be pickled, and called from many threads."""

    __module__ = "ricci"

    def __init__(self, source: str, names: Iterable[str]) -> None:
        self._source = source
        self._names = tuple(names.replace(",", " ").split() if isinstance(names, str) else names)
        session = default_session()
        self._session = session._core
        self._program = session._parse(source)
        self._formula = self._session.compile(self._program, self._names)

    @property
    def source(self) -> str:
        return self._source

    @property
    def names(self) -> tuple[str, ...]:
        return self._names

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        return self._session.run_compiled(self._program, self._formula, self._inputs(values, named))

    def _inputs(self, values: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        inputs = dict(zip(self._names, values, strict=False))
        if named or len(values) != len(self._names):
            if len(values) > len(self._names) or named.keys() != set(self._names[len(values) :]):
                given = f"{len(values)} by position and {sorted(named)} by name"
                raise TypeError(f"the formula takes ({', '.join(self._names)}), but was given {given}")
            inputs.update(named)
        return inputs

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self._source, self._names)

    def __repr__(self) -> str:
        return f"ricci.compile({self._source!r}, {self._names!r})"


def compile(source: str, names: Iterable[str]) -> Compiled:
    """Parses a program once, and checks that it needs no other names."""
    return Compiled(source, names)
