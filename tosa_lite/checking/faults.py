"""Decides whether a compiled function differs from the original on one set of inputs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from tosa_lite.checking.codings import Match
from tosa_lite.checking.compiled import Compiled
from tosa_lite.checking.lockstep import Lockstep, Suspect
from tosa_lite.checking.reference import Reference, is_numeric
from tosa_lite.checking.runners.numpy_runner import run_node_independently
from tosa_lite.checking.stretches import Deviation, Stretch
from tosa_lite.checking.tolerances import Tolerances
from tosa_lite.evaluation import Evaluator
from tosa_lite.ir.diagnostics import EvaluationError
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import type_of

_MAX_SUSPECTS_TESTED = 4  # each costs a run
_HALF_A_STEP = 0.51  # and the rounding of the scale


class Fault(NamedTuple):
    """`value` is the first tensor of the original that differs."""

    value: SSAValue
    sentence: str


class Findings(NamedTuple):
    fault: Fault | None
    matches: Mapping[SSAValue, Match]  # by the compiled function's tensor
    deviations: Mapping[SSAValue, Deviation]  # by the original's


def compare(compiled: Compiled, reference: Reference, tolerances: Tolerances) -> Findings:
    """Raises `EvaluationError` if the compiled function does not run."""
    earlier = compiled.earlier_matches.items()
    pinned = {holder: match for holder, match in earlier if match.value in reference.overrides}
    run = Lockstep(compiled, reference, tolerances, pinned)
    original, deviations = reference.original, dict(run.deviations)

    def fault_at(value: SSAValue, deviation: Deviation) -> Findings:
        fault = Fault(value, f"{original.label(value)} {deviation.difference}")
        return Findings(fault, run.matches, deviations | {value: deviation})

    for value, deviation in run.deviations.items():
        if deviation.difference is not None:  # it was pinned
            return fault_at(value, deviation)
    for suspect in _leading_suspects(run)[:_MAX_SUSPECTS_TESTED]:
        if _is_guilty(suspect, run, compiled, reference, tolerances, pinned):
            return fault_at(suspect.match.value, suspect.deviation)
    if not compiled.earlier_matches:  # once is enough
        for suspect in _lone_sums(run, reference)[:_MAX_SUSPECTS_TESTED]:
            if _is_guilty_once_negated(suspect, run, compiled, reference, tolerances):
                return fault_at(suspect.match.value, suspect.deviation)
    at_outputs = list(judge_outputs(compiled, run.outputs, reference, tolerances, run.matched))
    if any(deviation.difference for deviation in at_outputs) and run.matches and not pinned:
        at_outputs = _unless_matching_misled(at_outputs, compiled, reference, tolerances)
    for index, deviation in enumerate(at_outputs):
        target = compiled.targets[index]
        if deviation.difference is None:
            deviations.setdefault(target, deviation)
            continue
        before = (value for op in original.stretch(target, run.matched) for value in op.results)
        first = next((value for value in before if value in run.suspects), target)
        sentence = f"output {index} of @{compiled.function.sym_name.data} {deviation.difference}"
        sentence += f"; {original.label(first)} is the first that differs"
        return Findings(Fault(first, sentence), run.matches, deviations | {target: deviation})
    return Findings(None, run.matches, deviations)


def _unless_matching_misled(
    deviations: list[Deviation], compiled: Compiled, reference: Reference, tolerances: Tolerances
) -> list[Deviation]:
    """A tensor may have been replaced by a near one that it does not stand for. So the function
    also runs on its own, and is right if its outputs are as near as their last op alone allows."""
    evaluator = Evaluator(compiled.module, run_node_independently)
    outputs = evaluator.call(compiled.function, compiled.inputs_for(reference))
    alone = list(judge_outputs(compiled, outputs, reference, tolerances, (), thoroughly=False))
    return deviations if any(deviation.difference for deviation in alone) else alone


def _leading_suspects(run: Lockstep) -> list[Suspect]:
    """Those that follow no other suspect and are followed by some; by how many, most first."""
    followers = Counter(value for suspect in run.suspects.values() for value in suspect.behind)
    spreading = (
        run.suspects[value] for value, _ in followers.most_common() if value in run.suspects
    )
    return [suspect for suspect in spreading if run.suspects.keys().isdisjoint(suspect.behind)]


def _is_guilty(
    suspect: Suspect,
    run: Lockstep,
    compiled: Compiled,
    reference: Reference,
    tolerances: Tolerances,
    pinned: Mapping[SSAValue, Match],
) -> bool:
    """Puts the right values in a suspect's place. If that mends what follows and breaks nothing,
    the tensor does stand for the original's, and so is wrong."""
    value, original = suspect.match.value, reference.original
    try:
        mended = Lockstep(
            compiled, reference, tolerances, {**pinned, suspect.holder: suspect.match}
        )
    except EvaluationError:  # it holds something else, such as an index
        return False
    if not run.matched.isdisjoint(mended.suspects):
        return False
    cured = [each for each in run.suspects if each is not value and each in mended.matched]
    if not cured:
        return False
    before = judge_outputs(
        compiled, run.outputs, reference, tolerances, run.matched, thoroughly=False
    )
    after = judge_outputs(
        compiled, mended.outputs, reference, tolerances, mended.matched, thoroughly=False
    )
    if any(old.difference is None and new.difference for old, new in zip(before, after)):
        return False
    # A difference that a later clamp or mask removes without a trace is none.
    ops = (op for each in cured for op in original.stretch(each, mended.matched))
    if any(original.effect(op) is Effect.SUMS for op in ops):
        return True
    reaches_a_match = any(
        mended.deviations.get(key, old) != old for key, old in run.deviations.items()
    )
    return reaches_a_match or not set(cured).isdisjoint(compiled.targets)


def _lone_sums(run: Lockstep, reference: Reference) -> list[Suspect]:
    """Float sums that are close to the original's, and whose difference the next op removed."""
    followed = {value for suspect in run.suspects.values() for value in suspect.behind}
    return [
        suspect
        for value, suspect in run.suspects.items()
        if suspect.stored is not None and value not in followed
        if type_of(value).element.is_float and type_of(suspect.holder).element.is_float
        if (op := defining_op(value)) and reference.original.effect(op) is Effect.SUMS
    ]


def _is_guilty_once_negated(
    suspect: Suspect,
    run: Lockstep,
    compiled: Compiled,
    reference: Reference,
    tolerances: Tolerances,
) -> bool:
    """A ReLU hides a fault in channels that this trial leaves negative. With the signs changed,
    the tensor is wrong if it stands for the original's and its difference now comes through."""
    value, original = suspect.match.value, reference.original
    assert suspect.stored is not None
    expected = reference.computed[value]
    actual = suspect.match.coding.decode(suspect.stored, expected).astype(expected.dtype)
    try:
        right = Reference(original, reference.inputs, reference.limits, {value: np.negative})
        wrong = Reference(original, reference.inputs, reference.limits, {value: lambda _: -actual})
        negated = Lockstep(compiled, right, tolerances, {suspect.holder: suspect.match})
    except EvaluationError:
        return False
    at_outputs = judge_outputs(compiled, negated.outputs, right, tolerances, negated.matched)
    if not run.matched <= negated.matched or any(each.difference for each in at_outputs):
        return False
    for after in original.successors([value], _MAX_SUSPECTS_TESTED):
        if after in run.matched:
            stretch = Stretch(after, original.stretch(after, negated.matched), right, tolerances)
            if stretch.judge(wrong.computed[after], right.computed[after]).difference:
                return True
    return False


def judge_outputs(
    compiled: Compiled,
    outputs: Sequence[Any],
    reference: Reference,
    tolerances: Tolerances,
    matched: Container[SSAValue],
    *,
    thoroughly: bool = True,
) -> Iterator[Deviation]:
    for index, (target, stored) in enumerate(zip(compiled.targets, outputs)):
        expected = reference.passed[target]
        expected = np.array(expected, np.int64) if isinstance(expected, tuple) else expected
        actual = compiled.decoded_output(index, stored, expected)
        if is_numeric(expected) and is_numeric(actual) and actual.shape == expected.shape:
            actual = _without_port_rounding(actual, expected, compiled.output_grid(index, expected))
        stretch = Stretch(
            target, reference.original.stretch(target, matched), reference, tolerances
        )
        deviations = [_judge_part(stretch, *pair, thoroughly) for pair in _parts(actual, expected)]
        yield max(
            deviations, key=lambda deviation: (deviation.difference is not None, deviation.strain)
        )


def _without_port_rounding(
    actual: Any, expected: Any, grid: tuple[float, float, float] | None
) -> Any:
    """An output that became integers is right if it is the nearest that they hold."""
    if grid is None:
        return actual
    step, lowest, highest = grid
    nearest = np.clip(expected.astype(np.float64), lowest, highest)
    is_nearest = np.abs(actual - nearest) <= step * _HALF_A_STEP
    return np.where(is_nearest, expected, actual)


def _parts(actual: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    """ONNX values may also be sequences of tensors, or absent."""
    if isinstance(actual, list) and isinstance(expected, list):
        yield np.array(len(actual)), np.array(len(expected))
        for pair in zip(actual, expected):
            yield from _parts(*pair)
    else:
        yield np.asarray(actual), np.asarray(expected)


def _judge_part(stretch: Stretch, actual: Any, expected: Any, thoroughly: bool) -> Deviation:
    if is_numeric(actual) and is_numeric(expected):
        return stretch.judge(actual, expected, thoroughly=thoroughly)
    if np.array_equal(actual, expected):
        return Deviation()
    return Deviation(np.inf, 0.0, f"was {expected!s} and is now {actual!s}")
