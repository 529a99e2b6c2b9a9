"""A rule is a function from an op and a builder to the values that replace the op's results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from inspect import get_annotations
from types import ModuleType
from typing import Any, TypeAlias, get_args

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.diagnostics import Invalid, UsageError
from tosa_lite.ir.op import defining_op, is_constant
from tosa_lite.ir.types import Tensor, type_of, types_agree
from tosa_lite.ir.xdsl_internals import VALUE, set_type, users_of
from tosa_lite.numerics import Undefined


class Decline(Exception):
    """Why a rule leaves an op that it could have taken. A rule may return it or raise it."""


# None says that the op is not of the rule's kind at all, which is not worth a remark.
# In a sequence, None stands for a result that has no uses.
Rewrite: TypeAlias = SSAValue | Sequence[SSAValue | None] | Decline | None


class Rule(RewritePattern):
    """Made by `@rule`. It is also an ordinary xDSL pattern."""

    def __init__(self, function: Callable[..., Rewrite], **options: Any) -> None:
        self.function = function
        self.name: str = function.__name__
        self._set_options = options
        self.__doc__ = function.__doc__
        self.run: Callable[[Any, Builder], Rewrite] = (
            partial(function, **options) if options else function
        )

    def __repr__(self) -> str:
        return f"<rule {self.name}>"

    @cached_property
    def roots(self) -> tuple[type[Operation], ...]:
        """The classes in the annotation of the function's first parameter."""
        return _roots_of(self.function)

    def with_options(self, **options: Any) -> Rule:
        """The rule with these of its keyword-only parameters set."""
        if unknown := options.keys() - self.option_names:
            raise UsageError(f"rule '{self.name}' has no option '{min(unknown)}'")
        return type(self)(self.function, **self._set_options | options)

    @property
    def option_names(self) -> set[str]:
        return set(self.function.__kwdefaults__ or ())

    def attempt(
        self, op: Operation, builder: Builder
    ) -> Sequence[SSAValue | None] | Decline | None:
        """The replacements, whose ops are in `builder`. Without any, it is left empty."""
        outcome: Any
        try:
            outcome = self.run(op, builder)
            if outcome is not None and type(outcome) is not Decline:
                return conformed(op, [outcome] if isinstance(outcome, VALUE) else outcome)
        except Decline as decline:
            outcome = decline.with_traceback(None)
        except (Invalid, Undefined) as error:
            outcome = Decline(f"it {error}")
        if builder.ops:
            builder.discard()
        return outcome

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.roots):
            builder = Builder(op.location)
            values = self.attempt(op, builder)
            if values is not None and not isinstance(values, Decline):
                rewriter.replace(op, builder.ops, values)


@lru_cache(maxsize=1024)  # a rule is copied for each set of options
def _roots_of(function: Callable[..., Rewrite]) -> tuple[type[Operation], ...]:
    hint = next(iter(get_annotations(function, eval_str=True).values()))
    return get_args(hint) or (hint,)


def rule(function: Callable[..., Rewrite]) -> Rule:
    """Makes a rule of `function(op, builder, *, option=default)`.

    The annotation of `op` says which ops it takes: a class, a base class, or a union of them.
    """
    return Rule(function)


def rules_in(*modules: ModuleType) -> list[Rule]:
    """Every rule that the modules define, in order."""
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, Rule) and member.function.__module__ == module.__name__
    ]


def with_options(rules: Iterable[Rule], **options: Any) -> list[Rule]:
    """Gives each rule those of the options that it has. Some rule must have each."""
    rules = list(rules)
    if unknown := options.keys() - {name for each in rules for name in each.option_names}:
        raise UsageError(f"no rule has the option '{min(unknown)}'")
    return [
        each.with_options(**{name: options[name] for name in own})
        if (own := each.option_names & options.keys())
        else each
        for each in rules
    ]


def first_that_applies(
    op: Operation, builder: Builder, rules: Iterable[Rule]
) -> Sequence[SSAValue | None]:
    """The replacements of the first rule that takes `op`. Else it declines with all reasons."""
    reasons: dict[str, None] = {}
    for each in rules:
        outcome = each.attempt(op, builder) if isinstance(op, each.roots) else None
        if isinstance(outcome, Decline):
            reasons[str(outcome)] = None
        elif outcome is not None:
            return outcome
    raise Decline("; ".join(reasons) or "no lowering takes it")


def conformed(op: Operation, values: Sequence[SSAValue | None]) -> Sequence[SSAValue | None]:
    """Gives new values the very types that the op declared, so that no user sees a change."""
    for result, value in zip(op.results, values, strict=True):
        if value is None or (declared := type_of(result)) == type_of(value):
            continue
        if not _can_retype(value, declared):
            raise Decline(f"its type {declared} differs from the replacement's {type_of(value)}")
        set_type(value, result.type)
    return values


def _can_retype(value: SSAValue, declared: Tensor) -> bool:
    owner = defining_op(value)
    if owner is None or owner.parent is not None or not types_agree(declared, type_of(value)):
        return False
    if is_constant(owner):
        return declared.shape == type_of(value).shape and not users_of(value)
    return True
