"""Runs the compiled function beside the reference, and matches its tensors as they appear.

A location says where to look, and the values decide. A tensor that agrees with one of the original
is replaced by it, so the next stretch starts without error. One that does not agree is a suspect:
it is wrong, or a rewrite has rightly left something else in its place.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.codings import Match, Sample
from tosa_lite.checking.compiled import Compiled
from tosa_lite.checking.reference import Reference, is_numeric
from tosa_lite.checking.runners.numpy_runner import run_node_independently
from tosa_lite.checking.stretches import Deviation, Stretch
from tosa_lite.checking.tolerances import Tolerances
from tosa_lite.checking.traits import holds_ops
from tosa_lite.evaluation import Evaluator, conform_inputs
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Array

MAX_STRETCH = 48  # ops. A longer one is judged as if it began later, which is stricter
_LOOKAHEAD = 3  # nodes that may have been fused into the one whose location an op has
_MAX_NEIGHBOURS = 16
_MAX_TRIED = 4
_UNRELATED = 0.25  # a distance of `likely_codings`
_NEAR = 0.01  # likewise
_ALIKE = 1e-6  # likewise
_MOSTLY = 0.5
_MAX_SUSPECTS_BEFORE = 2  # behind more, a tensor is not worth the closer look


class Suspect(NamedTuple):
    holder: SSAValue  # of the compiled function
    match: Match
    deviation: Deviation
    distance: float
    behind: Sequence[SSAValue]  # the suspects in its stretch
    stored: Array | None  # its values, if it is close to the original's and behind no other


def _is_as_near(distance: float, least: float) -> bool:
    """A sample cannot tell such two apart."""
    return distance <= 2 * least + _ALIKE


class Lockstep(Evaluator):
    """`pinned` tensors are replaced whether or not they agree. Raises `EvaluationError`."""

    def __init__(
        self,
        compiled: Compiled,
        reference: Reference,
        tolerances: Tolerances,
        pinned: Mapping[SSAValue, Match],
    ) -> None:
        super().__init__(compiled.module, run_node_independently)
        self._compiled, self._reference, self._tolerances = compiled, reference, tolerances
        self._original, self._pinned = reference.original, pinned
        self.matches: dict[SSAValue, Match] = {}
        self.deviations: dict[
            SSAValue, Deviation
        ] = {}  # of the original's values that were matched
        self.suspects: dict[SSAValue, Suspect] = {}  # likewise, of those that were not
        self.matched = set(compiled.sources)
        # For each tensor, the last one of the original that it follows from.
        self._latest = dict[SSAValue, SSAValue](zip(compiled.function.args, compiled.sources))
        inputs = conform_inputs(compiled.function, compiled.inputs_for(reference))
        self.outputs = self.call(compiled.function, inputs)

    def step(self, op: Operation, arguments: list[Any]) -> list[Any]:
        results = super().step(op, arguments)
        if op not in self._compiled.positions:  # it is inside a region or another function
            return results
        earlier = [self._latest[value] for value in operands_of(op) if value in self._latest]
        for index, (holder, array) in enumerate(zip(op.results, results)):
            if earlier:
                self._latest[holder] = max(earlier, key=self._original.order_of)
            if holder in self._compiled.candidates and is_numeric(array) and array.size:
                match = self._match_for(op, holder, array)
                if match is not None:
                    element, right = type_of(holder).element, self._reference.passed[match.value]
                    results[index] = match.coding.encode(right, array.shape, element)
        return results

    def _match_for(self, op: Operation, holder: SSAValue, array: Array) -> Match | None:
        """The match that is to replace a tensor, if any."""
        if (pinned := self._pinned.get(holder)) is not None:
            return self._accept(holder, pinned, self._judge(pinned, array, self._stretch(pinned)))
        earlier = self._compiled.earlier_matches.get(holder)
        if earlier is not None and self._fits(earlier, array):
            is_behind_a_suspect = self.suspects and self._suspects_in(self._stretch(earlier))
            if self._passes(holder, earlier, array, thoroughly=not is_behind_a_suspect):
                return earlier
        found = self._likely_matches(op, holder, array)
        best = min((distance for distance, _ in found), default=0)
        nearest = [
            match for distance, match in found if _is_as_near(distance, best) and distance <= _NEAR
        ]
        for match in nearest[:_MAX_TRIED]:
            if self._passes(holder, match, array, thoroughly=False):
                return match
        unmatched = [(d, match) for d, match in found if match.value not in self.matched]
        if not unmatched:
            return None
        least = min(distance for distance, _ in unmatched)
        distance, match = next((d, each) for d, each in unmatched if _is_as_near(d, least))
        return self._accept_or_suspect(op, holder, array, match, distance)

    def _accept_or_suspect(
        self, op: Operation, holder: SSAValue, array: Array, match: Match, distance: float
    ) -> Match | None:
        """Takes a closer look at the likeliest of the matches that did not pass at once."""
        stretch = self._stretch(match)
        behind = self._suspects_in(stretch)
        is_close = distance < _UNRELATED and len(behind) <= _MAX_SUSPECTS_BEFORE
        # A loop's inner values lie near its results, and the closer look would take them for those.
        is_inner = any(map(holds_ops, stretch.ops)) and match.value not in self._own_values(op)
        deviation = self._judge(match, array, stretch, thoroughly=is_close and not is_inner)
        if deviation.difference is None:
            return self._accept(holder, match, deviation)
        known = self.suspects.get(match.value)
        if known is None or distance <= known.distance:
            stored = array if is_close and not behind else None
            self.suspects[match.value] = Suspect(holder, match, deviation, distance, behind, stored)
        return None

    def _suspects_in(self, stretch: Stretch) -> list[SSAValue]:
        before = (result for op in stretch.ops[:-1] for result in op.results)
        return [value for value in before if value in self.suspects]

    def _passes(self, holder: SSAValue, match: Match, array: Array, *, thoroughly: bool) -> bool:
        """Accepts the match if so."""
        expected = self._reference.computed[match.value]
        actual = match.coding.decode(array, expected)
        deviation = self._stretch(match).passing(actual, expected, thoroughly=thoroughly)
        if deviation is not None:
            self._accept(holder, match, deviation)
        return deviation is not None

    def _accept(self, holder: SSAValue, match: Match, deviation: Deviation) -> Match:
        self.matches[holder] = match
        self.matched.add(match.value)
        self.deviations.setdefault(match.value, deviation)
        self.suspects.pop(match.value, None)
        self._latest[holder] = match.value
        return match

    def _stretch(self, match: Match) -> Stretch:
        ops = self._original.stretch(match.value, self.matched, MAX_STRETCH)
        return Stretch(match.value, ops, self._reference, self._tolerances)

    def _judge(
        self, match: Match, array: Array, stretch: Stretch, *, thoroughly: bool = True
    ) -> Deviation:
        expected = self._reference.computed[match.value]
        return stretch.judge(match.coding.decode(array, expected), expected, thoroughly=thoroughly)

    def _likely_matches(
        self, op: Operation, holder: SSAValue, array: Array
    ) -> list[tuple[float, Match]]:
        """With their distances on a sample. Those at the op's own location come first."""
        sample, found = Sample(array, type_of(holder).element), []
        for value in self._neighbours(op, holder):
            if not self._may_hold(array, value):
                continue
            for distance, coding in sample.likely_codings(self._reference.computed[value]):
                found.append((distance, Match(value, coding)))
            if len(found) == 1 and found[0][0] == 0 and self._is_equal(found[0][1], array):
                break
        return found

    def _fits(self, match: Match, array: Array) -> bool:
        """Dynamic sizes may have changed since it was found."""
        layout = match.coding.layout
        has_size = layout is None or prod(layout.split) == array.size
        return has_size and self._may_hold(array, match.value)

    def _is_equal(self, match: Match, array: Array) -> bool:
        expected = self._reference.computed[match.value]
        return np.array_equal(match.coding.decode(array, expected), expected)

    def _may_hold(self, array: Array, value: SSAValue) -> bool:
        expected, is_open = self._reference.computed[value], self._reference.open.get(value)
        if not is_numeric(expected) or expected.size != array.size:
            return False
        # Open elements agree with anything, and so cannot tell a right match from a wrong one.
        is_telling = is_open is None or is_open.mean() < _MOSTLY
        is_judged_with_its_user = value in self._original.whole_when_exact
        return is_telling and not (is_judged_with_its_user or self._tolerances.awaits_steps(value))

    def _own_values(self, op: Operation) -> list[SSAValue]:
        return self._original.results_at.get(self._compiled.positions[op], [])[:_MAX_NEIGHBOURS]

    def _neighbours(self, op: Operation, holder: SSAValue) -> list[SSAValue]:
        """The original's values at the op's location, then those shortly after and just before."""
        own = self._own_values(op)
        latest = [self._latest[holder]] if holder in self._latest else []
        found, edge = [*own], [*own, *latest]
        for _ in range(_LOOKAHEAD):
            edge = self._original.successors(edge, _MAX_NEIGHBOURS)
            found += edge
        return list(dict.fromkeys([*found, *latest]))
