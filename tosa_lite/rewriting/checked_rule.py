"""The public `rule`. It checks what a rule takes and gives, which our own need not pay for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any, get_args, get_type_hints

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.diagnostics import UsageError, name_of
from tosa_lite.ir.usage import expect, expect_list, instance_of, misuse, subclass_of
from tosa_lite.rewriting.rule import Decline, Rewrite, Rule


class _CheckedRule(Rule):
    def __init__(self, function: Callable[..., Rewrite], **options: Any) -> None:
        super().__init__(function, **options)
        self._unchecked, self.run = self.run, self._run_checked

    @cached_property
    def roots(self) -> tuple[type[Operation], ...]:
        # The other annotations may name what is imported only for a type checker.
        first = dict(list(self.function.__annotations__.items())[:1])
        try:
            hints = get_type_hints(
                SimpleNamespace(__annotations__=first), self.function.__globals__
            )
        except NameError as error:
            raise UsageError(f"the annotation of rule '{self.name}' fails: {error}") from None
        hint = next(iter(hints.values()), None)
        roots = get_args(hint) or (hint,)
        if not all(map(subclass_of(Operation), roots)):
            raise UsageError(f"rule '{self.name}' must annotate its op with the op's class")
        return roots

    def _run_checked(self, op: Operation, builder: Builder) -> Rewrite:
        outcome = self._unchecked(op, builder)
        if outcome is None or isinstance(outcome, Decline):
            return outcome
        name = f"what rule '{self.name}' returns"
        expect(name, outcome, SSAValue | Sequence, "a value, a list of them, a Decline or None")
        given = [outcome] if isinstance(outcome, SSAValue) else outcome
        values = expect_list(name, given, instance_of(SSAValue | None), "a value")
        if len(values) != len(op.results):
            counts = f"{len(values)} values for the {len(op.results)} results of '{name_of(op)}'"
            raise UsageError(f"rule '{self.name}' returns {counts}")
        for result, value in zip(op.results, values):
            if value is None and result.first_use is not None:
                raise UsageError(f"rule '{self.name}' returns None for a result that is used")
        builder.expect_placed(values)
        return values


def rule(function: Callable[..., Rewrite]) -> Rule:
    """Makes a rule of `function(op, builder, *, option=default)`.

    The annotation of `op` says which ops it takes: a class, a base class, or a union of them.
    """
    if not hasattr(function, "__globals__"):
        raise misuse("a rule", "a function", function)
    return _CheckedRule(function)
