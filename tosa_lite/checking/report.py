"""`--check-report`: what was compared, and how near it came to its tolerance."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from tosa_lite.checking.original import Original
from tosa_lite.checking.reference import Reference, is_64_bit_integers, is_numeric
from tosa_lite.checking.stretches import Deviation, distances
from tosa_lite.ir.diagnostics import Diagnostic


class Report:
    def __init__(self, original: Original) -> None:
        self._original = original
        self._worst: dict[tuple[str, SSAValue], Deviation] = {}
        self._ranges: dict[SSAValue, tuple[int, int]] = {}
        self._ends: list[Diagnostic] = []

    def note_deviations(self, backend: str, deviations: Mapping[SSAValue, Deviation]) -> None:
        for value, deviation in deviations.items():
            known = self._worst.setdefault((backend, value), deviation)
            if deviation.strain > known.strain:
                self._worst[backend, value] = deviation

    def note_integers(self, reference: Reference) -> None:
        """The values that were tried, and fit, where i64 was narrowed."""
        for value, array in reference.passed.items():
            if not is_64_bit_integers(array) or value in self._original.constants:
                continue
            if (tried := array[~reference.open.get(value, np.zeros(array.shape, bool))]).size:
                ends = [int(tried.min()), int(tried.max()), *self._ranges.get(value, ())]
                self._ranges[value] = min(ends), max(ends)

    def note_ends(self, expected: Sequence[Any], actual: Sequence[Any], inputs: str) -> None:
        """The outputs of the two programs, each run on its own."""
        for index, (before, after) in enumerate(zip(expected, actual)):
            if is_numeric(before) and is_numeric(after) and before.shape == after.shape:
                with np.errstate(all="ignore"):
                    gap = distances(after, before).max(initial=0)
                    sizes = np.abs(before.astype(np.float64))
                largest = sizes.max(where=np.isfinite(sizes), initial=0)
                message = (
                    f"end to end, output {index} is at most {gap:.3g} from the original's, "
                    f"whose largest value is {largest:.3g}, on {inputs}"
                )
                self._ends.append(self._row(self._original.outputs[index], message))

    def rows(self) -> Iterator[Diagnostic]:
        label = self._original.label
        backends = list(dict.fromkeys(backend for backend, _ in self._worst))
        for backend, value in sorted(
            self._worst, key=lambda key: (backends.index(key[0]), self._original.order_of(key[1]))
        ):
            deviation = self._worst[backend, value]
            figures = f"error {deviation.error:.3g}, tolerance {deviation.tolerance:.3g}"
            yield self._row(value, f"{label(value)} on {backend}: {figures}")
        for value, (low, high) in self._ranges.items():
            message = f"{label(value)} was narrowed to i32, and tried from {low} to {high}"
            yield self._row(value, message)
        yield from self._ends

    def _row(self, value: SSAValue, message: str) -> Diagnostic:
        origin = self._original.origin(value)
        if origin is not None and origin.offset >= 0:  # a row needs no excerpt of the source
            return Diagnostic("remark", f"check: {origin}: {message}")
        return Diagnostic("remark", f"check: {message}")
