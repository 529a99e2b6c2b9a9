"""An ONNX node that is being looked up in the table."""

from __future__ import annotations

from functools import cached_property
from typing import TypeVar

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.quantization import stored_element
from tosa_lite.lowering.operands import element
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn.load_time import LoadTime
from tosa_lite.targets.qnn.table.row import DataType
from tosa_lite.targets.qnn.units import Unit, dequantizer_of, quantizers_of

OpT = TypeVar("OpT", bound=Operation)


class Subject:
    """It is understood only if a row asks what it means."""

    def __init__(self, node: onnx.OnnxOp, load_time: LoadTime) -> None:
        self.node = node
        self.load_time = load_time
        self.obstacle = ""  # why it could not be understood

    @cached_property
    def unit(self) -> Unit | None:
        try:
            return Unit([self.node], self.load_time)
        except Decline as reason:
            self.obstacle = str(reason)
            return None

    def meaning(self, cls: type[OpT]) -> OpT | None:
        """The first op of this class among those that the node is understood as."""
        return None if self.unit is None else self.unit.find(cls)

    def is_known(self, value: SSAValue) -> bool:
        """Whether a value is the same in every run."""
        source = dequantizer_of(value)
        return (value if source is None else source.operands[0]) in self.load_time

    @cached_property
    def data_type(self) -> DataType:
        """That of its first input, or of the integers behind it if the node is a Q/DQ group."""
        x, result = self.node.input(0), self.node.results[0]
        if x is None:
            return DataType.OTHER
        source = dequantizer_of(x)
        if source is None or (element(result).is_float and not quantizers_of(result)):
            return DataType.of(element(x))
        return DataType.of(stored_element(source) or element(x))
