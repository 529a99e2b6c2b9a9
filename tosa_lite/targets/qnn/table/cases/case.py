"""A special case of QNN's ops, and the conditions that several of them share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import dims, element
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import Row, data_type
from tosa_lite.targets.qnn.units import quantizers_of


class Case(NamedTuple):
    """The ops that a row is for."""

    row: Row
    ops: type[Operation] | UnionType
    condition: Callable[[Any], object] | None = None
    types: Sequence[T] = ()  # by default all
    spares: Callable[[Any, onnx.OnnxOp], bool] | None = None

    def covers(self, op: Operation, node: onnx.OnnxOp | None) -> bool:
        """`node` is the one that the op stands for, if that is to stay as it came."""
        return (
            isinstance(op, self.ops)
            and (not self.types or data_type(op) in self.types)
            and (self.condition is None or bool(self.condition(op)))
            and not (node and self.spares and self.spares(op, node))
        )


def is_copied(op: qnn.QnnOp) -> bool:
    """Then the HTP cannot join it with what follows."""
    users = users_of(op.results[0])
    return bool(users) and all(isinstance(user, qnn.Maximum) for user in users)


def mixes_scales(op: qnn.ScatterElements | qnn.Concat) -> bool:
    return len({element(value) for value in (*op.data(op.operands), op.output)}) > 1


def has_rank_above_4(op: Operation) -> bool:
    return len(dims(op.operands[0])) > 4


def source_before(value: SSAValue, *op_types: str) -> SSAValue:
    """What a chain of such nodes starts from."""
    while (node := patterns.made_by(value, *op_types)) is not None:
        value = node.operands[0]
    return value


def readers_after_quantizing(node: onnx.OnnxOp) -> list[onnx.OnnxOp]:
    stored = quantizers_of(node.results[0])[-1].results[0]
    readers = [each for user in users_of(stored) for x in user.results for each in users_of(x)]
    return [each for each in readers if isinstance(each, onnx.OnnxOp)]
