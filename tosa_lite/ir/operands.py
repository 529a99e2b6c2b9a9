"""The operands and results that an op declares."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar

from xdsl.ir import Operation, SSAValue

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import DYNAMIC, Tensor
from tosa_lite.ir.xdsl_internals import operands_of, value_at
from tosa_lite.numerics.elements import SHAPE

T = TypeVar("T")

# What a shape rule sees of a `!tosa.shape` operand: None for an entry known only at run time.
Sizes = tuple[int | None, ...]


class Slot(Generic[T]):
    """A named place among an op's operands or results. `index` is negative after a variadic."""

    name = ""
    index = 0
    variadic = False

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name


class OperandSlot(Slot[T]):
    def __init__(self, rank: int | None = None) -> None:
        self.rank = rank

    def admit(self, tensor: Tensor) -> Tensor:
        """The type that the shape rule sees: ranked, if the slot fixes the rank."""
        if (tensor.shape is None or tensor.element is SHAPE) and not tensor.is_tensor:
            raise Invalid(f"operand '{self.name}' must be a tensor, not {tensor}")
        if self.rank is None:
            return tensor
        if tensor.shape is None:
            return Tensor((DYNAMIC,) * self.rank, tensor.element)
        if len(tensor.shape) != self.rank:
            raise Invalid(f"operand '{self.name}' must have rank {self.rank}, not be {tensor}")
        return tensor


class Operand(OperandSlot[SSAValue]):
    """A tensor, of one rank or of any."""

    def __get__(self, op: Operation | None, owner: type | None = None) -> SSAValue:
        if op is None:
            return self  # type: ignore[return-value]
        try:
            return value_at(operands_of(op), self.index)
        except TypeError:  # a list for now: see `replace_uses`
            return operands_of(op)[self.index]


class AnyOperand(Operand):
    """A value of any type but a shape. The shape rule checks the rest."""

    def admit(self, tensor: Tensor) -> Tensor:
        if tensor.element is SHAPE:
            raise Invalid(f"operand '{self.name}' cannot be a {tensor}")
        return tensor


class ScalarOperand(Operand):
    """A tensor of shape [1], such as a zero point."""

    def admit(self, tensor: Tensor) -> Tensor:
        if not tensor.is_tensor or tensor.shape not in ((1,), (DYNAMIC,), None):
            raise Invalid(f"operand '{self.name}' must be a tensor of shape [1], not {tensor}")
        return tensor


class ShapeOperand(Operand):
    """A `!tosa.shape`, of one length or of any."""

    def admit(self, tensor: Tensor) -> Tensor:
        if tensor.element is not SHAPE or self.rank not in (None, tensor.dims[0]):
            length = "" if self.rank is None else f"<{self.rank}>"
            raise Invalid(f"operand '{self.name}' must be a !tosa.shape{length}, not {tensor}")
        return tensor


class Operands(OperandSlot[Sequence[SSAValue]]):
    """Any number of operands. With `each`, all are checked as that one would be."""

    variadic = True
    following = 0

    def __init__(self, each: Operand | None = None) -> None:
        super().__init__()
        self.each = each

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        if self.each is not None:
            self.each.name = name

    def admit(self, tensor: Tensor) -> Tensor:
        return tensor if self.each is None else self.each.admit(tensor)

    def __get__(self, op: Operation | None, owner: type | None = None) -> Sequence[SSAValue]:
        if op is None:
            return self  # type: ignore[return-value]
        operands = tuple(operands_of(op))
        return operands[self.index : len(operands) - self.following]


class Result(Slot[SSAValue]):
    def __get__(self, op: Operation | None, owner: type | None = None) -> SSAValue:
        return self if op is None else value_at(op.results, self.index)  # type: ignore[return-value]


class Results(Slot[Sequence[SSAValue]]):
    """Any number of results, after the single ones."""

    variadic = True

    def __get__(self, op: Operation | None, owner: type | None = None) -> Sequence[SSAValue]:
        return self if op is None else tuple(op.results)[self.index :]  # type: ignore[return-value]
