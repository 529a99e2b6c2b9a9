"""Understands a node on stand-ins for its operands, so that its sizes may be dynamic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from xdsl.ir import Block, Operation, SSAValue

from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.limits import MAX_RANK
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import Shape, Tensor, type_from, type_of
from tosa_lite.rewriting import Decline

Examples = Sequence[Any]  # a value of each operand

_MAX_SIZES = 2 * MAX_RANK  # in an operand such as Pad's


@contextmanager
def understood_on(
    node: OnnxOp, shapes: Sequence[Shape], examples: Examples | None
) -> Iterator[tuple[list[Operation], dict[int, SSAValue]]]:
    """The ops that a node means, and the stand-in of each operand by its index. Raises `Decline`.

    Short lists among `examples` become constants, as they may be sizes, axes or scales.
    """
    from tosa_lite.from_onnx.node import converted
    from tosa_lite.lowering.converters import NodeBuilder

    if node.regions:
        raise Decline("it has subgraphs")
    b, inputs = NodeBuilder(node), node.inputs
    stand_ins: dict[int, SSAValue] = {}
    would_fold = all(value is None or constant_of(value) is not None for value in inputs)
    try:
        for index, value in enumerate(node.inputs):
            if value is None or (constant_of(value) is not None and (index or not would_fold)):
                continue
            tensor = type_of(value)
            if not tensor.is_tensor or tensor.element.kind == "opaque":
                raise Decline("an operand holds no numbers")
            if examples is not None and index and _is_short_list(examples[index]):
                inputs[index] = b.tensor(examples[index], tensor.element)
            else:
                sized = type_from(Tensor(shapes[index], tensor.element))
                inputs[index] = stand_ins[index] = Block(arg_types=[sized]).args[0]
        with reporting_to(None):
            converted(node, b, inputs)
        yield b.ops, stand_ins
    finally:
        b.discard()


def _is_short_list(example: Any) -> bool:
    return isinstance(example, np.ndarray) and example.ndim <= 1 and example.size <= _MAX_SIZES
