"""The table of how each op is written, and what its entries work with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from xdsl.ir import Block, Operation, SSAValue

from tosa_lite.formats.onnx.from_tosa.kernels import Kernels, Value
from tosa_lite.formats.onnx.graph import GraphWriter
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.op import ints_of
from tosa_lite.ir.types import DYNAMIC, Shape, type_of


class BlockWriter(Protocol):
    def block(self, g: GraphWriter, block: Block, arguments: Sequence[str]) -> list[str]: ...

    def ops(self, g: GraphWriter, ops: Iterable[Operation]) -> None: ...


class Context(Kernels):
    def __init__(self, graph: GraphWriter, blocks: BlockWriter) -> None:
        super().__init__(graph)
        self.blocks = blocks


# A writer takes the op, a `Context`, and a `Value` for each operand. Its results are then cast to
# the types that the op declares.
Writer = Callable[..., Value | Sequence[Value]]
W = TypeVar("W", bound=Writer)
WRITERS: dict[str, Writer] = {}


def writes(*classes: Any) -> Callable[[W], W]:
    def register(writer: W) -> W:
        WRITERS.update({getattr(cls, "name", cls): writer for cls in classes})
        return writer

    return register


def rank_of(value: SSAValue) -> int:
    shape = type_of(value).shape
    if shape is None:
        raise Invalid("needs an operand of known rank: see --tosa-infer-shapes")
    return len(shape)


def sizes_of(value: SSAValue, *axes: int) -> Shape:
    """Sizes that must be static."""
    rank_of(value)
    sizes = tuple(type_of(value).dims[axis] for axis in axes)
    if DYNAMIC in sizes:
        raise Invalid(f"needs static sizes along the axes {list(axes)} of {type_of(value)}")
    return sizes


def constant_ints(value: SSAValue, what: str) -> Shape:
    values = ints_of(value)
    if values is None:
        raise Invalid(f"needs its {what} to be constant")
    return values


def channels_first(k: Kernels, x: Value, rank: int = 4) -> Value:
    return k.transpose(x, (0, rank - 1, *range(1, rank - 1)))


def channels_last(k: Kernels, x: Value, rank: int = 4) -> Value:
    return k.transpose(x, (0, *range(2, rank), 1))


def centred(k: Kernels, x: Value, zero_point: Value, element: Any) -> Value:
    """`x` less its zero point, in a wider type."""
    zero_point = k.cast(k.cast(zero_point, x.element), element)
    x, known = k.cast(x, element), k.graph.contents(zero_point.name)
    if known is not None and not known.any():
        return x
    if known is not None and (values := k.graph.contents(x.name)) is not None:
        return k.const(values - known.item(), element)
    return k.apply("Sub", x, k.reshape(zero_point, ()))
