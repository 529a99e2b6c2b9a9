"""The table's rows: how they are printed, saved, and compared with earlier ones."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from textwrap import shorten

# Another order of summing moves an error by about this much.
_ERROR_NOISE_FACTOR = 1.25
_ERROR_NOISE_FLOOR = 1e-6

_COLUMNS = "{:24} {:7} {:10} {:13} {:>8} {:>6} {:>6} {:>6}  {}"
_NOTE_WIDTH = 100
HEADING = _COLUMNS.format(
    "model", "variant", "target", "result", "error", "ops", "on CPU", "CPU s", ""
).rstrip()


class Result(StrEnum):
    """From best to worst."""

    MATCHES = "matches"
    DIFFERS = "differs"
    COMPILED = "compiled"  # and running was not asked for
    DOES_NOT_RUN = "does not run"
    NOT_COMPILED = "not compiled"
    NO_MODEL = "no model"  # ONNX Runtime cannot make the variant, or cannot run it

    def is_worse_than(self, other: Result) -> bool:
        if self is Result.COMPILED:
            return False  # its values are not known
        if other is Result.COMPILED:
            other = Result.DOES_NOT_RUN  # nor were they then
        order = list(Result)
        return order.index(self) > order.index(other)


@dataclass
class Row:
    model: str
    variant: str
    target: str
    result: Result
    error: float | None = None
    ops: int | None = None
    on_cpu: int | None = None
    cpu_seconds: float | None = None  # of compiling
    note: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.model, self.variant, self.target

    def __str__(self) -> str:
        figures = (self.error, ".1e"), (self.ops, ""), (self.on_cpu, ""), (self.cpu_seconds, ".2f")
        cells = ["-" if figure is None else format(figure, style) for figure, style in figures]
        note = shorten(self.note, _NOTE_WIDTH, placeholder=" ...")
        return _COLUMNS.format(*self.key, self.result, *cells, note).rstrip()

    def setbacks_since(self, old: Row) -> list[str]:
        """The ways in which this row is worse, among the figures that both rows have."""
        found = []
        if self.result.is_worse_than(old.result):
            found.append(f"result: {old.result} -> {self.result}")
        if self.error is not None and old.error is not None:
            allowed = old.error * _ERROR_NOISE_FACTOR + _ERROR_NOISE_FLOOR
            if self.error > allowed:
                found.append(f"error: {old.error:.1e} -> {self.error:.1e}")
        for label, before, now in ("ops", old.ops, self.ops), ("on CPU", old.on_cpu, self.on_cpu):
            if before is not None and now is not None and now > before:
                found.append(f"{label}: {before} -> {now}")
        return found


def save(rows: Iterable[Row], path: Path) -> None:
    unfinished = path.with_name(f"{path.name}.unfinished")
    unfinished.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n")
    unfinished.replace(path)


def load(path: Path) -> list[Row]:
    saved = json.loads(path.read_bytes())
    return [Row(**fields | {"result": Result(fields["result"])}) for fields in saved]
