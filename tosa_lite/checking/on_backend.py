"""Compares layer by layer on a backend that runs a program only as a whole.

The matched tensors become further outputs. Each stretch of the original then runs on the backend's
own values, so that here too errors do not add up.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from tosa_lite.checking import runners
from tosa_lite.checking.codings import Coding, Match
from tosa_lite.checking.compiled import Compiled
from tosa_lite.checking.faults import Fault, judge_outputs
from tosa_lite.checking.lockstep import MAX_STRETCH
from tosa_lite.checking.original import Original
from tosa_lite.checking.reference import Limits, Reference, is_numeric
from tosa_lite.checking.runners.profile import Profile, RunEach
from tosa_lite.checking.stretches import Deviation, Stretch
from tosa_lite.checking.tolerances import Tolerances
from tosa_lite.evaluation import entry_function
from tosa_lite.ir.diagnostics import Diagnostic, EvaluationError
from tosa_lite.ir.op import defining_op
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import Element, is_float_array

_SHARED_ERROR_MARGIN = 2  # as two forms of one node round differently

Deviations = dict[SSAValue, Deviation]  # by the original's tensor


class Run(NamedTuple):
    """One set of the original's inputs."""

    name: str
    inputs: Sequence[Array]
    limits: Limits


class Outcome(NamedTuple):
    deviations: Deviations
    faults: list[Fault]  # in the original's order
    shared: list[Fault]  # the backend's own errors; each sentence goes on from its name


def profile_of(backend: str, passes: Sequence[ModulePass] = ()) -> Profile:
    profile: Profile = getattr(runners.backend(backend), "PROFILE", Profile())
    return profile if profile.for_passes is None else profile.for_passes(passes)


def run_each_on(backend: str) -> RunEach:
    def one_by_one(
        module: ModuleOp, runs: Sequence[Sequence[Array]], name: str
    ) -> list[list[Array]]:
        return [runners.backend(backend).run(module, inputs, name) for inputs in runs]

    return profile_of(backend).run_each or one_by_one


def defined_runs(backend: str, original: Original, runs: Sequence[Run]) -> list[Run]:
    """Those on which the backend runs the original. It may know more preconditions than we do."""
    run_each, name = run_each_on(backend), original.function.sym_name.data
    defined = []
    for run in runs:
        with suppress(EvaluationError):
            run_each(original.module, [run.inputs], name)
            defined.append(run)
    return defined


def out_of_range(reference: Reference, precision: Element) -> Diagnostic | None:
    """A warning of the first computed tensor that a backend's floats cannot hold."""
    original, limit = reference.original, precision.largest_finite
    for op in original.ops:
        for value in () if original.is_folded(op) else op.results:
            array = reference.computed[value]
            if is_numeric(array) and is_float_array(array):
                largest = float(np.abs(array[np.isfinite(array)]).max(initial=0))
                if largest > limit:
                    beyond = f"beyond the {limit:g} that {precision} holds"
                    message = f"{original.label(value)} reaches {largest:.3g}, {beyond}"
                    return Diagnostic("warning", message, original.origin(value))
    return None


def compare_on(
    backend: str,
    profile: Profile,
    original: Original,
    compiled: Compiled,
    runs: Sequence[Run],
    tolerances: Tolerances,
) -> list[Outcome]:
    """One for each run. Raises `EvaluationError` if the backend cannot run the function."""
    run_each = profile.run_each or run_each_on(backend)
    visible = {
        holder: match
        for holder, match in compiled.earlier_matches.items()
        if not profile.hides(match.value)
    }
    ours = _Layers(original, compiled, _one_for_each_value(visible), tolerances)
    deviations = ours.judged(run_each, runs, fuses=profile.fuses)
    alone: list[Deviations] = [{} for _ in runs]
    if any(deviation.difference for each in deviations for deviation in each.values()):
        unchanged = {match.value: Match(match.value, Coding()) for match in ours.matches.values()}
        theirs = _Layers(original, Compiled(original.function, original), unchanged, tolerances)
        with suppress(EvaluationError):  # the backend need not take the original
            alone = theirs.judged(profile.run_original or run_each, runs, fuses=profile.fuses)
    untouched = original.untouched_by(compiled.positions)
    gross = profile.gross_error
    return [_outcome(original, untouched, *pair, gross) for pair in zip(deviations, alone)]


def _one_for_each_value(matches: Mapping[SSAValue, Match]) -> dict[SSAValue, Match]:
    """Of the tensors that hold one computed value of the original, the last."""
    holders = {match.value: holder for holder, match in matches.items() if defining_op(match.value)}
    return {holder: matches[holder] for holder in holders.values()}


def _outcome(
    original: Original,
    untouched: set[Operation],
    deviations: Deviations,
    alone: Deviations,
    gross: float,
) -> Outcome:
    """`alone` is what the backend did with the original."""
    outcome = Outcome(deviations, [], [])
    # If the original does not run, or goes far astray, its layers never see these values.
    is_comparable = bool(alone) and all(each.largest <= gross for each in alone.values())
    largest_alone: dict[SSAValue, float] = {  # it may have been judged in longer stretches
        value: deviation.largest
        for end, deviation in alone.items()
        if deviation.difference is not None
        for op in original.stretch(end, alone)
        for value in op.results
    }
    for value, deviation in deviations.items():
        if deviation.difference is None:
            continue
        sentence = f"{original.label(value)} {deviation.difference}"
        as_large = _SHARED_ERROR_MARGIN * largest_alone.get(value, -1)
        is_untouched = untouched.issuperset(original.stretch(value, deviations, MAX_STRETCH))
        if deviation.largest <= min(as_large, gross):
            outcome.shared.append(Fault(value, f"is as far off without the passes: {sentence}"))
        elif deviation.largest <= gross and is_untouched and not is_comparable:
            outcome.shared.append(Fault(value, f"is off in nodes that no pass changed: {sentence}"))
        else:
            outcome.faults.append(Fault(value, sentence))
    return outcome


class _Layers:
    def __init__(
        self,
        original: Original,
        compiled: Compiled,
        matches: Mapping[SSAValue, Match],
        tolerances: Tolerances,
    ) -> None:
        self._original, self._compiled, self._tolerances = original, compiled, tolerances
        self.matches = {
            holder: match for holder, match in matches.items() if holder not in compiled.outputs
        }

    def judged(self, run_each: RunEach, runs: Sequence[Run], *, fuses: bool) -> list[Deviations]:
        compiled, name = self._compiled, self._compiled.function.sym_name.data
        inputs = [self._inputs(run) for run in runs]
        whole = run_each(compiled.module, inputs, name) if fuses or not self.matches else None
        try:
            exposed = run_each(self._exposed(), inputs, name) if self.matches else None
        except EvaluationError:  # it may not take some tensor as an output
            exposed = None
        if exposed is None:
            whole = whole or run_each(compiled.module, inputs, name)
            return [self._judged_run(run, outputs, {}) for run, outputs in zip(runs, whole)]
        deviations = [
            self._judged_run(run, outputs, self.matches) for run, outputs in zip(runs, exposed)
        ]
        for run, layered, outputs, others in zip(runs, deviations, whole or (), exposed):
            if not all(map(np.array_equal, outputs, others)):  # it fused what is now apart
                # With no layers to stop them, a few open elements would leave all outputs open.
                strict = run._replace(limits=run.limits._replace(backend_leaves_open=None))
                for value, deviation in self._judged_run(strict, outputs, {}).items():
                    if deviation.difference is not None:
                        layered[value] = deviation
        return deviations

    def _inputs(self, run: Run) -> list[Any]:
        if list(self._compiled.sources) == list(self._original.function.args):
            return self._compiled.encoded_inputs(run.inputs)
        return self._compiled.inputs_for(Reference(self._original, run.inputs, run.limits))

    def _exposed(self) -> ModuleOp:
        """A copy whose function also returns the matched tensors."""
        copies: dict[SSAValue, SSAValue] = {}
        module = self._compiled.module.clone(copies)
        function = entry_function(module, self._compiled.function.sym_name.data)
        ending = function.body.block.last_op
        assert ending is not None
        ending.operands = [*ending.operands, *(copies[holder] for holder in self.matches)]
        function.function_type = FunctionType.from_lists(
            function.function_type.inputs.data, ending.operand_types
        )
        if function.res_attrs is not None:
            unnamed = [DictionaryAttr({})] * len(self.matches)
            function.res_attrs = ArrayAttr([*function.res_attrs, *unnamed])
        return module

    def _judged_run(
        self, run: Run, outputs: Sequence[Array], matches: Mapping[SSAValue, Match]
    ) -> Deviations:
        compiled, count = self._compiled, len(self._compiled.outputs)
        overrides = {
            match.value: partial(_in_place_of, match.coding, stored)
            for match, stored in zip(matches.values(), outputs[count:])
            if match.value not in compiled.targets
        }
        reference = Reference(self._original, run.inputs, run.limits, overrides)
        deviations = {}
        for value in sorted(overrides, key=self._original.order_of):
            ops = self._original.stretch(value, overrides, MAX_STRETCH)
            stretch = Stretch(value, ops, reference, self._tolerances)
            deviations[value] = stretch.judge(reference.passed[value], reference.computed[value])
        judged = judge_outputs(compiled, outputs[:count], reference, self._tolerances, overrides)
        return deviations | dict(zip(compiled.targets, judged))


def _in_place_of(coding: Coding, stored: Array, computed: Array) -> Array:
    if stored.size != computed.size:  # a size that follows from values which differ
        return computed
    return coding.decode(stored, computed).astype(computed.dtype)
