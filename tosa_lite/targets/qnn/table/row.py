"""A row of the table, and the types that the table tells apart."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import qnn
from tosa_lite.lowering.operands import element
from tosa_lite.lowering.rules import Lowering
from tosa_lite.numerics.elements import BOOL, F16, F32, F64, I8, I16, I32, I64, U8, U16, Element
from tosa_lite.targets.qnn.elements import is_bare
from tosa_lite.targets.verdict import Support


class DataType(Enum):
    """U8, I8, U16 and I16 are quantized with one scale. Without a scale they are BARE."""

    FLOAT = "float"
    U8 = "u8"
    I8 = "i8"
    U16 = "u16"
    I16 = "i16"
    I32 = "i32"
    I64 = "i64"
    F64 = "f64"
    BOOL = "bool"
    BARE = "bare"
    FINELY_QUANTIZED = "finely quantized"
    OTHER = "such"

    @staticmethod
    def of(kind: Element) -> DataType:
        if kind.quantization is None:
            return DataType.BARE if is_bare(kind) else _PLAIN.get(kind, DataType.OTHER)
        own = _QUANTIZED.get(kind.storage) if kind.quantization.axis is None else None
        return own or DataType.FINELY_QUANTIZED


_PLAIN = {
    F16: DataType.FLOAT,
    F32: DataType.FLOAT,
    F64: DataType.F64,
    I32: DataType.I32,
    I64: DataType.I64,
    BOOL: DataType.BOOL,
}
_QUANTIZED = {U8: DataType.U8, I8: DataType.I8, U16: DataType.U16, I16: DataType.I16}


def data_type(op: Operation) -> DataType:
    """The type of an op is that of its first data operand; for `Quantize`, of its result."""
    if isinstance(op, qnn.Quantize):
        return DataType.of(op.result_type.element)
    data = op.data(op.operands) if isinstance(op, qnn.QnnOp) else op.operands
    return DataType.of(element(data[0]))


class Row(NamedTuple):
    """A case, and what the HTP does with it."""

    name: str
    support: Support
    reason: str = ""  # goes on from "the HTP refuses" or "the HTP miscomputes"
    remedy: Lowering | None = None
    is_final: bool = False  # no rewrite of such a node is tried

    @property
    def sentence(self) -> str:
        if self.support is Support.REFUSED:
            return f"the HTP refuses {self.reason}"
        if self.support is Support.MISCOMPUTED:
            return f"the HTP miscomputes {self.reason}"
        return self.reason


def refused(name: str, reason: str, remedy: Lowering | None = None) -> Row:
    return Row(name, Support.REFUSED, reason, remedy)


def left_on_the_cpu(name: str, reason: str) -> Row:
    return Row(name, Support.REFUSED, reason, is_final=True)


def miscomputed(name: str, reason: str, remedy: Lowering | None = None) -> Row:
    return Row(name, Support.MISCOMPUTED, reason, remedy)


def worst(rows: Iterable[Row]) -> Row:
    return max(rows, key=lambda row: row.support, default=TAKEN_ROW)


TAKEN_ROW = Row("taken", Support.TAKEN)
DYNAMIC_SHAPE = left_on_the_cpu("dynamic-shape", "dynamic shapes")
NO_OPERATOR = refused("no-operator", "this operator")
