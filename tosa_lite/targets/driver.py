"""Fits a program to a target: tries remedies and lowerings on each op until all are taken."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from xdsl.ir import Operation, SSAValue

from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.xdsl_internals import erase, replace_uses
from tosa_lite.rewriting import Builder, Decline, Rewrite, Rule, statistics
from tosa_lite.rewriting.draft import without_unused
from tosa_lite.rewriting.driver import apply_rules
from tosa_lite.targets.verdict import TAKEN, Judge, Support, Verdict

_MAX_NESTING = 16  # of rewrites whose own ops need rewriting; it only stops cycles


class Fitting:
    """A rewrite is kept only if all that it builds ends up with a better verdict than the op's.

    With `has_cyclic_remedies`, such as a - b = a + -b and -b = 0 - b, none is tried inside itself.
    """

    def __init__(
        self, judge: Judge, lowerings: Iterable[Rule], *, has_cyclic_remedies: bool = False
    ) -> None:
        self._has_cyclic_remedies = has_cyclic_remedies
        self._under_way: list[tuple[Rule, type[Operation]]] = []
        self._judge = judge
        self._lowerings = list(lowerings)
        self._lowerings_by_class: dict[type[Operation], list[Rule]] = {}
        self.rewritten: list[tuple[Operation, Verdict]] = []  # each op that was replaced, and why
        self._fired: list[str] = []  # the rules in the rewrite that is being tried

    def run(self, root: Operation, tidying: Iterable[Rule] = ()) -> dict[Operation, str]:
        """Returns the ops that no rewrite improved, each with what stood in the way."""

        def fit_to_target(op: Operation, b: Builder) -> Rewrite:
            verdict = self._judge(op)
            if verdict.support is Support.TAKEN or not self._candidates(op, verdict):
                return None
            values, _ = self._improved(op, verdict, b, _MAX_NESTING)
            self.rewritten.append((op, verdict))
            while self._fired:
                statistics.count(self._fired.pop())
            return values

        with reporting_to(None):
            return dict(apply_rules(root, [*tidying, Rule(fit_to_target)]))

    def _candidates(self, op: Operation, verdict: Verdict) -> list[Rule]:
        if type(op) not in self._lowerings_by_class:
            own = [each for each in self._lowerings if isinstance(op, each.roots)]
            self._lowerings_by_class[type(op)] = own
        remedies = verdict.remedies
        if self._has_cyclic_remedies:
            remedies = [each for each in remedies if (each, type(op)) not in self._under_way]
        return [*remedies, *self._lowerings_by_class[type(op)]]

    def _improved(
        self, op: Operation, verdict: Verdict, b: Builder, depth: int
    ) -> tuple[Sequence[SSAValue | None], Verdict]:
        """The op's replacements, and the worst verdict among their ops. Raises `Decline`."""
        reasons: dict[str, None] = {}
        for candidate in self._candidates(op, verdict) if depth else ():
            trial = Builder(op.location)
            outcome = candidate.attempt(op, trial)
            if isinstance(outcome, Decline):
                reasons[str(outcome)] = None
            elif outcome is not None:
                kept = len(self._fired)
                self._under_way.append((candidate, type(op)))
                values, worst = self._fit_new_ops(trial, list(outcome), depth - 1, verdict.support)
                self._under_way.pop()
                if worst.support < verdict.support:
                    b.ops += trial.ops
                    self._fired.append(candidate.name)
                    return values, worst
                trial.discard()
                del self._fired[kept:]
                reasons[worst.reason] = None
        raise Decline("; ".join(reasons) or verdict.reason)

    def _fit_new_ops(
        self, b: Builder, values: list[SSAValue | None], depth: int, to_beat: Support
    ) -> tuple[list[SSAValue | None], Verdict]:
        """Improves the ops of a rewrite while it can still be given up."""
        new_ops, b.ops, worst = without_unused(b.ops, values), [], TAKEN
        for op in new_ops:
            is_given_up = worst.support >= to_beat  # so the remaining ops need no verdict
            verdict = TAKEN if is_given_up else self._judge(op)
            if verdict.support is Support.TAKEN:
                b.ops.append(op)
                continue
            try:
                replacements, verdict = self._improved(op, verdict, b, depth)
            except Decline as obstacle:
                b.ops.append(op)
                verdict = verdict._replace(reason=str(obstacle))
            else:
                for result, value in zip(op.results, replacements):
                    if value is not None:
                        replace_uses(result, value)
                        values = [value if old is result else old for old in values]
                erase(op)
            worst = max(worst, verdict, key=lambda each: each.support)
        return values, worst
