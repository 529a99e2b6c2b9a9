"""Lets a target speak of the user's own ops, after they have been replaced."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation

from tosa_lite.ir.diagnostics import Diagnostic, Severity, name_of
from tosa_lite.ir.locations import Origin, origin_of
from tosa_lite.ir.op import is_constant


class Sources:
    """The ops of a program as it came. A new op has the place of the one that it replaces."""

    def __init__(self, ops: Sequence[Operation] = ()) -> None:
        self._names: dict[Origin, str] = {}
        self.record(ops)

    def record(self, ops: Sequence[Operation]) -> None:
        """Of several ops in one place, the first that is no constant gives its name."""
        best_first = sorted(ops, key=is_constant)
        origins = ((origin_of(op.location), op) for op in reversed(best_first))
        self._names = {origin: name_of(op) for origin, op in origins if origin is not None}

    @staticmethod
    def key(op: Operation) -> Origin | Operation:
        """The same for all the ops that one source has become."""
        return origin_of(op.location) or op

    def __contains__(self, op: Operation) -> bool:
        return origin_of(op.location) in self._names

    def about(self, op: Operation, message: str, severity: Severity = "error") -> Diagnostic:
        """As `diagnostics.about`, but of the op's source."""
        origin = origin_of(op.location)
        name = name_of(op) if origin is None else self._names.get(origin, name_of(op))
        return Diagnostic(severity, f"'{name}' op {message}", origin)
