"""The report with which `--target=qnn-htp` ends."""

from __future__ import annotations

from typing import Literal, NamedTuple

from xdsl.ir import Operation

from tosa_lite.ir.diagnostics import Diagnostic, Severity, about
from tosa_lite.ir.locations import Origin, origin_of
from tosa_lite.targets.qnn.htp_table import Row

Fate = Literal["was rewritten", "falls to the CPU", "would be wrong"]


def why(row: Row, obstacle: str | None = None) -> str:
    """`obstacle` is what kept a rule from the op."""
    if not row.reason:
        return obstacle or "QNN has no such operator"
    reason = f"the HTP {'refuses' if row.state == 'refused' else 'miscomputes'} {row.reason}"
    return reason if obstacle is None else f"{reason}, and {obstacle}"


class _Entry(NamedTuple):
    source: Diagnostic  # with the op's name and place
    reasons: dict[str, None]


class Report:
    """Speaks of the input's ops. A new op has the place of the one that it replaces."""

    def __init__(self, ops: list[Operation]) -> None:
        self._sources = {self._key(op): about(op, "") for op in reversed(ops)}
        self._entries: dict[Fate, dict[object, _Entry]] = {}

    @staticmethod
    def _key(op: Operation) -> Origin | Operation:
        return origin_of(op.location) or op

    def add(self, op: Operation, fate: Fate, reason: str) -> None:
        key = self._key(op)
        source = self._sources.get(key) or about(op, "")
        entry = self._entries.setdefault(fate, {}).setdefault(key, _Entry(source, {}))
        entry.reasons[reason] = None

    def count(self, fate: Fate) -> int:
        return len(self._entries.get(fate, ()))

    def lines(self, fate: Fate, severity: Severity) -> list[Diagnostic]:
        """One for all ops of a kind that share their reasons."""
        alike: dict[str, list[Diagnostic]] = {}
        for source, reasons in self._entries.get(fate, {}).values():
            alike.setdefault(f"{source.message}{fate}: {'; '.join(reasons)}", []).append(source)
        return [
            Diagnostic(
                severity, message + (f" (and {len(rest)} more)" if rest else ""), first.origin
            )
            for message, (first, *rest) in alike.items()
        ]
