"""Chooses the trials of one function, each by what the earlier ones left uncovered."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.coverage import GAINS, Coverage
from tosa_lite.checking.inputs import DEFAULT_SIZE, make_inputs
from tosa_lite.checking.original import Original
from tosa_lite.checking.parts import Parts
from tosa_lite.checking.reference import Limits, Overrides, Reference, TooLong
from tosa_lite.checking.sizes import has_dynamic_inputs, other_sizes
from tosa_lite.checking.styles import GENTLE_STYLES, Style
from tosa_lite.checking.trials import Trial, first_trial, trial_like
from tosa_lite.ir.diagnostics import EvaluationError
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.types import Shape
from tosa_lite.numerics import Array

_ROUNDS = 3
_FEW_ELEMENTS = 1 << 10  # so few inputs may all miss a special value, so they get more rounds
_MANY_BYTES = 1 << 21  # a program that computes so much meets most cases in a few trials
_LAYERS_OF_A_NETWORK = 4
_FEW_ITERATIONS = 200
_MAX_SEARCH_BYTES = 600 << 20  # for sizes of dynamic inputs


class NothingRan(EvaluationError):
    """The original cannot be run."""


class Case(NamedTuple):
    """A trial to compare. A backend repeats those that have a `style`, and the first."""

    name: str
    reference: Reference
    style: Style | None = None


def _is_blank(tensor: Array) -> bool:
    """One number throughout, as behind zero weights. Tensors that do not stand for it match it."""
    return tensor.size > 1 and tensor.dtype != bool and bool((tensor == tensor.flat[0]).all())


class Schedule:
    """`compare` says whether a case could be compared, and raises if it differs."""

    def __init__(
        self,
        original: Original,
        parts: Parts,
        result_ops: Sequence[Operation],
        compare: Callable[[Case], bool],
        seed: int,
    ) -> None:
        self._original, self._parts, self._result_ops = original, parts, result_ops
        self._function, self._compare, self._seed = original.function, compare, seed
        self._surely_matched = set[SSAValue]()

    @cached_property
    def coverage(self) -> Coverage:
        """Made after the first trial, from which more is known of the nodes."""
        return Coverage(self._original, self._result_ops)

    def run_given(self, inputs: Sequence[Array]) -> None:
        self._run(Case("the given inputs", self._reference(inputs, Limits())))

    def run_generated(self, styles: Sequence[Style], limits: Limits) -> None:
        """The first style is that of ordinary values. Raises `NothingRan`."""
        first, limits, is_large = self._run_first(styles[0], limits)
        if self._function.args:
            for style, round_ in self._further_styles(styles, first, is_large=is_large):
                self._run_like(first, limits, style, first.size, round_)
            for style in GENTLE_STYLES:
                if self.coverage.has_dead_outputs:
                    gentle = style._replace(fits_fp16=first.style.fits_fp16)
                    self._run_like(first, limits, gentle, first.size)
            self._run_injected(first.inputs, limits)
        for size in other_sizes(self._function, first.size):
            if self._run_like(first, limits, first.style, size):
                break

    def _run(self, case: Case) -> None:
        if self._compare(case):
            self.coverage.note(case.reference)

    def _reference(self, inputs: Sequence[Array], limits: Limits) -> Reference:
        return Reference(self._original, self._parts.representable(inputs), limits)

    def _run_first(self, plain: Style, limits: Limits) -> tuple[Trial[None], Limits, bool]:
        """The trial without its tensors, the limits for later ones, and whether it was large."""
        if has_dynamic_inputs(self._function):
            limits = limits._replace(max_bytes=_MAX_SEARCH_BYTES)
        try:
            style, size, _, reference = self._find_first(plain, limits)
        except EvaluationError as error:
            raise NothingRan(*error.diagnostics) from None
        self._run(Case(style.name, reference, style))
        matches = (match for part in self._parts.each for match in part.earlier_matches.values())
        self._surely_matched = {
            match.value for match in matches if not _is_blank(reference.computed[match.value])
        }
        limits = limits._replace(max_iterations=max(_FEW_ITERATIONS, 2 * reference.iterations))
        return Trial(style, size, reference.inputs, None), limits, reference.byte_size > _MANY_BYTES

    def _find_first(self, plain: Style, limits: Limits) -> Trial[Reference]:
        """An input may count a loop's trips, so inputs on which loops end soon are preferred."""
        was_cut_short = False

        def run_briefly(inputs: Sequence[Array]) -> Reference:
            nonlocal was_cut_short
            try:
                return self._reference(inputs, limits._replace(max_iterations=_FEW_ITERATIONS))
            except TooLong:
                was_cut_short = True
                raise

        try:
            return first_trial(self._function, run_briefly, self._seed, plain)
        except EvaluationError:
            if not was_cut_short:
                raise
        small = GENTLE_STYLES[0]._replace(fits_fp16=plain.fits_fp16)
        inputs = make_inputs(self._function, small, self._seed)
        return Trial(small, DEFAULT_SIZE, inputs, self._reference(inputs, limits))

    def _further_styles(
        self, styles: Sequence[Style], first: Trial[None], *, is_large: bool
    ) -> Iterator[tuple[Style, int]]:
        """Each with the number of its round."""
        effects = [self._original.effect(op) for op in self._original.ops]
        is_network = effects.count(Effect.SUMS) >= _LAYERS_OF_A_NETWORK
        for style in styles[1:]:
            if style.is_for_networks or not (is_network or (is_large and style.is_tame)):
                yield style, 0
        has_few_inputs = sum(x.size for x in first.inputs) <= _FEW_ELEMENTS
        if has_few_inputs and not (is_large or is_network):
            yield from ((style, round_) for round_ in range(1, _ROUNDS) for style in styles)

    def _run_like(
        self, first: Trial[None], limits: Limits, style: Style, size: Shape, round_: int = 0
    ) -> bool:
        """Whether the original took the inputs."""
        run = partial(self._reference, limits=limits._replace(has_extremes=style.has_extremes))
        trial = trial_like(first, self._function, run, self._seed + round_, style, size)
        if trial is not None:
            self._run(Case(style.name, trial.outputs, None if round_ else style))
        return trial is not None

    def _run_injected(self, inputs: Sequence[Array], limits: Limits) -> None:
        """Runs what no input reached, by putting other values into matched tensors."""
        matched = {*self._function.args, *self._surely_matched}

        def attempt(overrides: Overrides) -> None:
            if not overrides:
                return
            try:
                reference = Reference(self._original, inputs, limits, self._parts.held(overrides))
            except EvaluationError:
                return
            if self.coverage.gains_from(reference):
                self._run(Case("values made to reach a branch, a bound or a root", reference))

        attempt(self.coverage.valid_roots(matched))
        attempt(self.coverage.other_branches(matched))
        for gain in GAINS:
            attempt(self.coverage.past_bounds(matched, gain, self._seed))
