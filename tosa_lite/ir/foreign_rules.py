"""MLIR's rules for the `tensor` and `scf` ops where xDSL's differ. Each raises `Invalid`."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.dialects.builtin import i1
from xdsl.ir import Operation

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import DYNAMIC, Tensor, shapes_agree, type_of


def _tensors(op: Operation, operands: int) -> list[Tensor]:
    """The operands' types, then the result's, which has the first one's elements."""
    types = [type_of(value) for value in (*op.operands, *op.results)]
    if len(op.results) != 1 or len(op.operands) != operands or op.regions or op.successors:
        raise Invalid(f"expects {operands} operands and one result, and no regions or successors")
    for tensor in types:
        if not tensor.is_tensor:
            raise Invalid(f"takes and gives tensors, not {tensor}")
    if types[0].element != types[-1].element:
        raise Invalid(f"must keep the element type of {types[0]}, but gives {types[-1]}")
    return types


def _check_cast(op: Operation) -> None:
    source, result = _tensors(op, operands=1)
    if not shapes_agree(source.shape, result.shape):
        raise Invalid(f"cannot make {source} into {result}, since their shapes differ")


def _check_reshape(op: Operation) -> None:
    source, sizes, result = _tensors(op, operands=2)
    if sizes.shape is None or sizes.rank != 1 or not sizes.element.is_integer:
        raise Invalid(f"needs a list of integers as its shape, not {sizes}")
    if result.shape is not None and sizes.dims[0] != result.rank:
        count = "an unknown number of" if sizes.dims[0] == DYNAMIC else sizes.dims[0]
        raise Invalid(f"has {count} sizes for a result of rank {result.rank}")
    if source.is_static and result.is_static and source.size != result.size:
        raise Invalid(f"must keep the number of elements of {source}, but gives {result}")


def _check_if(op: Operation) -> None:
    if len(op.regions) != 2 or op.operand_types != (i1,):
        raise Invalid("expects a condition of type i1, and two regions")
    results = [type_of(result) for result in op.results]
    for region, is_needed in zip(op.regions, (True, bool(results))):
        if not region.blocks and not is_needed:
            continue
        if len(region.blocks) != 1 or region.block.args:
            raise Invalid("expects each branch to be one block without arguments")
        last = region.block.last_op
        if last is None or last.name != "scf.yield":
            raise Invalid("expects each branch to end in scf.yield")
        if [type_of(value) for value in last.operands] != results:
            raise Invalid("has a branch that yields other types than those of its results")


FOREIGN_CHECKS: dict[str, Callable[[Operation], None]] = {
    "scf.if": _check_if,
    "tensor.cast": _check_cast,
    "tensor.reshape": _check_reshape,
}
