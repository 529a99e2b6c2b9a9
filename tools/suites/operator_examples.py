"""Each `tosa_lite` op in the operators' lit tests, as a program of its own."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue

import tosa_lite
from tosa_lite.embedding import lite
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.syntax import read_source
from tosa_lite.syntax.source import split

_ROOT = Path(__file__).parents[2]
FOLDER = Path("tests/filecheck/operators")


class Example(NamedTuple):
    place: str
    module: ModuleOp


def examples() -> dict[str, list[Example]]:
    """For every operator of the dialect, its distinct examples of static shape."""
    found: dict[str, dict[str, Example]] = {op.name: {} for op in lite.TOSA_LITE.operations}
    for op in _ops_in_tests():
        if op.name in found and all(type_of(v).is_static for v in (*op.operands, *op.results)):
            example = Example(str(origin_of(op.location)), _alone(op))
            found[op.name].setdefault(tosa_lite.to_text(example.module), example)
    return {name: list(each.values()) for name, each in sorted(found.items())}


def _ops_in_tests() -> Iterator[Operation]:
    for path in sorted((_ROOT / FOLDER).rglob("*.mlir")):
        for source in split(path.read_bytes(), str(path.relative_to(_ROOT))):
            if "expected-error" not in source.text:
                yield from walk(read_source(source))


def _alone(op: Operation) -> ModuleOp:
    """Constant operands stay constant, and the others become arguments."""
    block = Block()
    values: dict[SSAValue, SSAValue] = {}
    for operand in dict.fromkeys(op.operands):
        owner = defining_op(operand)
        if owner is not None and constant_of(operand) is not None:
            block.add_op(owner.clone(values))
        else:
            values[operand] = block.insert_arg(operand.type, len(block.args))
    copy = op.clone(values)
    block.add_ops([copy, func.ReturnOp(*copy.results)])
    return ModuleOp([func.FuncOp("main", (block.arg_types, copy.result_types), Region(block))])
