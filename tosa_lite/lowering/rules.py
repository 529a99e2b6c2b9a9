"""Lowerings: the rules that turn an operator into primitives.

They stand in the operator's module, best first, and the dialect finds them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from xdsl.ir import SSAValue

from tosa_lite.ir.op import Op
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.operands import element, is_empty, need_static
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.rewriting import Builder, Decline, Rewrite, Rule


class Lowering(Rule):
    """A rule whose options are the `LoweringOptions`, which it finds on its builder."""

    def __init__(
        self,
        function: Callable[..., Rewrite],
        call: Callable[[Any, Builder, LoweringOptions], Rewrite],
        options: LoweringOptions | None = None,
        *,
        is_canonical: bool = False,
    ) -> None:
        super().__init__(function)
        self._call = call
        self._options = options or LoweringOptions()
        self.is_canonical = is_canonical
        self.run = lambda op, b: call(op, b, self._options)

    @property
    def option_names(self) -> set[str]:
        return set(self._options.options())

    def with_options(self, **options: Any) -> Lowering:
        return self.under(LoweringOptions.named(self._options.options() | options))

    def under(self, options: LoweringOptions) -> Lowering:
        return Lowering(self.function, self._call, options, is_canonical=self.is_canonical)


class Recognizer(Rule):
    """A rule that puts together again an operator which an exporter has taken apart."""


def recognizer(function: Callable[..., Rewrite]) -> Recognizer:
    """As `@rule`. It stands in the operator's home, and sees nodes just as they were understood."""
    return Recognizer(function)


Decorator = Callable[[Callable[..., Rewrite]], Lowering]


def lowering(*, in_float32: bool = False) -> Decorator:
    """Makes a lowering of `function(op, b: TensorBuilder, *operands)`, for static shapes.

    It may build any element type that ONNX has: `--tosa-legalize-types` takes those out later.
    With `in_float32`, it sees narrower floats as f32, and its results are rounded once.
    """

    def decorate(function: Callable[..., Rewrite]) -> Lowering:
        def call(op: Op, outer: Builder, options: LoweringOptions) -> Rewrite:
            b, operands = TensorBuilder(outer, op, options), list(operands_of(op))
            for value in operands:
                need_static(value)
            if any(map(is_empty, operands)):
                tensors = op.inferred_types()
                if not any(tensor.size for tensor in tensors):
                    return [b.splat(0, tensor.element, tensor.dims) for tensor in tensors]
            if not in_float32:
                return function(op, b, *operands)
            outcome = function(op, b, *map(b.at_least_float32, operands))
            if outcome is None or isinstance(outcome, Decline):
                return outcome
            values = [outcome] if isinstance(outcome, SSAValue) else outcome
            return [x and b.cast(x, element(result)) for x, result in zip(values, op.results)]

        return Lowering(function, call)

    return decorate


def strict_lowering(*, canonical: bool = False) -> Decorator:
    """Makes a lowering of `function(op, b: LoweringBuilder)`, which builds only TOSA's own types.

    So it can run after the types are legalized, and it judges dynamic shapes itself.
    With `canonical`, `--canonicalize` applies it too.
    """

    def decorate(function: Callable[..., Rewrite]) -> Lowering:
        def call(op: Op, outer: Builder, options: LoweringOptions) -> Rewrite:
            return function(op, LoweringBuilder(outer, op, options))

        return Lowering(function, call, is_canonical=canonical)

    return decorate
