"""How a lowering that approximates says so. `--check` allows that error, at that node alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from xdsl.ir import Operation

from tosa_lite.ir.locations import Origin, origin_of


class ErrorBound(NamedTuple):
    """A documented limit of a lowering, never an error that was measured on the program."""

    relative: float = 0.0
    absolute: float = 0.0  # in real units, on the node's own result
    steps: int = 0  # on any share of the quantized numbers that the node's result next becomes

    def or_looser(self, other: ErrorBound) -> ErrorBound:
        return ErrorBound(
            max(self.relative, other.relative),
            max(self.absolute, other.absolute),
            max(self.steps, other.steps),
        )


StatedErrors = dict[Origin, ErrorBound]
_stated: ContextVar[StatedErrors | None] = ContextVar("tosa_lite_stated_errors", default=None)


def state_error(op: Operation, bound: ErrorBound) -> None:
    """For the node or source op that `op` came from."""
    stated, origin = _stated.get(), origin_of(op.location)
    if stated is not None and origin is not None:
        stated[origin] = bound.or_looser(stated.get(origin, ErrorBound()))


@contextmanager
def collecting_errors(stated: StatedErrors) -> Iterator[None]:
    """Notes in `stated` what the passes that run inside state."""
    token = _stated.set(stated)
    try:
        yield
    finally:
        _stated.reset(token)
