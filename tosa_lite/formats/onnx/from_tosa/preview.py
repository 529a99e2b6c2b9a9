"""Which nodes the exporter would write for one of TOSA's ops, without writing a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation

from tosa_lite.formats.onnx import from_tosa
from tosa_lite.formats.onnx.graph import GraphWriter, Shared, at_least_opset
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.xdsl_internals import operands_of


class Node(NamedTuple):
    op_type: str
    inputs: Sequence[str]
    outputs: Sequence[str]
    attributes: Mapping[str, Any]


class Preview(NamedTuple):
    """Tensors go by their names."""

    opset: int  # later than the one asked for, if the op needs that
    nodes: Sequence[Node]
    constants: Mapping[str, Constant]
    operands: Sequence[str]
    results: Sequence[str]


class _Recorder(GraphWriter):
    """The ops in regions are not followed: each has a preview of its own."""

    def __init__(self, opset: int) -> None:
        super().__init__(Shared({"": opset}, set()))
        self.recorded: list[Node] = []

    def nodes(
        self, op_type: str, /, *inputs: str, outputs: int = 1, domain: str = "", **attrs: Any
    ) -> list[str]:
        names = [self.fresh(op_type) for _ in range(outputs)]
        self.recorded.append(Node(op_type, inputs, names, attrs))
        return names

    def block(self, g: GraphWriter, block: Block, arguments: Sequence[str]) -> list[str]:
        assert block.last_op is not None
        return [self.fresh("value") for _ in block.last_op.operands]

    def ops(self, g: GraphWriter, ops: Iterable[Operation]) -> None:
        raise NotImplementedError("only an operator is written as other ops")


def preview(op: Operation, opset: int) -> Preview:
    """Raises `Invalid` or `Undefined` for an op that cannot be written."""
    return at_least_opset(opset, partial(_preview_at, op))


def _preview_at(op: Operation, opset: int) -> Preview:
    graph, operands = _Recorder(opset), operands_of(op)
    names = [
        graph.fresh("value") if (constant := constant_of(x)) is None else graph.const(constant)
        for x in operands
    ]
    graph.bind(operands, names)
    results = from_tosa.write(op, graph, graph)
    operands_named = [graph.name(x) for x in operands]
    nodes = _needed(graph.recorded, results)
    return Preview(opset, nodes, graph.shared.constants, operands_named, results)


def _needed(nodes: Sequence[Node], results: Sequence[str]) -> list[Node]:
    names, needed = set(results), []
    for node in reversed(nodes):
        if not names.isdisjoint(node.outputs):
            names.update(node.inputs)
            needed.append(node)
    return needed[::-1]
