"""The report with which `--target=qnn-htp` ends."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tosa_lite.ir.diagnostics import Diagnostic, Severity, VerifyError, report
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.targets.qnn.table.row import Row
from tosa_lite.targets.sources import Sources
from tosa_lite.targets.verdict import Support


class Fate(Enum):
    REWRITTEN = "was rewritten"
    NOT_KNOWN = "is not known to run on the HTP"
    ON_THE_CPU = "falls to the CPU"
    WRONG = "would be wrong"


_FATES = {
    Support.UNKNOWN: Fate.NOT_KNOWN,
    Support.REFUSED: Fate.ON_THE_CPU,
    Support.MISCOMPUTED: Fate.WRONG,
}


class _Entry(NamedTuple):
    op: Operation
    reasons: dict[str, None]


class Report:
    """Speaks of the input's ops. A new op has the place of the one that it replaces."""

    def __init__(self) -> None:
        self._sources = Sources()
        self._entries: dict[Fate, dict[object, _Entry]] = {}

    def start(self, module: ModuleOp) -> None:
        self._sources.record(walk(module))
        self._entries = {fate: {} for fate in Fate}

    def add(self, op: Operation, fate: Fate, reason: str) -> None:
        entry = self._entries[fate].setdefault(Sources.key(op), _Entry(op, {}))
        entry.reasons[reason] = None

    def note_rewritten(self, op: Operation, reason: str) -> None:
        """What a remedy's own ops need is not worth a line."""
        if Sources.key(op) not in self._entries[Fate.REWRITTEN]:
            self.add(op, Fate.REWRITTEN, reason)

    def note_left(self, op: Operation, row: Row, obstacle: str | None) -> None:
        """`obstacle` is what kept the rules from the op."""
        if row.support in _FATES:
            is_news = obstacle and obstacle != row.sentence
            self.add(
                op, _FATES[row.support], row.sentence + (f", and {obstacle}" if is_news else "")
            )

    def _lines(self, fate: Fate, severity: Severity) -> list[Diagnostic]:
        return [
            self._sources.about(op, f"{fate.value}: {'; '.join(reasons)}", severity)
            for op, reasons in self._entries[fate].values()
        ]

    def _summary(self) -> Diagnostic:
        counts = {fate: len(entries) for fate, entries in self._entries.items()}
        text = f"{counts[Fate.REWRITTEN]} rewritten, {counts[Fate.ON_THE_CPU]} left on the CPU"
        if counts[Fate.NOT_KNOWN]:
            text += f", {counts[Fate.NOT_KNOWN]} not known"
        return Diagnostic("remark", f"qnn-htp: {text}")

    def conclude(self, *, allows_fallback: bool) -> None:
        """Raises `VerifyError` for what would be wrong, and for a fallback that is not allowed."""
        errors = self._lines(Fate.WRONG, "error")
        if not allows_fallback:
            errors += self._lines(Fate.ON_THE_CPU, "error")
        if errors:
            raise VerifyError(*errors)
        for line in (
            *_merged(self._lines(Fate.REWRITTEN, "remark")),
            *_merged(self._lines(Fate.NOT_KNOWN, "warning")),
            *_merged(self._lines(Fate.ON_THE_CPU, "warning")),
            self._summary(),
        ):
            report(line)


def _merged(lines: Sequence[Diagnostic]) -> list[Diagnostic]:
    """One for all ops of a kind that share their reasons."""
    alike: dict[str, list[Diagnostic]] = {}
    for line in lines:
        alike.setdefault(line.message, []).append(line)
    return [
        first._replace(message=f"{first.message} (and {len(rest)} more)") if rest else first
        for first, *rest in alike.values()
    ]
