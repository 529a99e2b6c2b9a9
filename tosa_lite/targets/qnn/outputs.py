"""Gives each narrow integer output an op of its own to come from."""

from __future__ import annotations

from xdsl.dialects.func import ReturnOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.ir.op import defining_op, producer
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import insert, set_operands
from tosa_lite.rewriting import Builder
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder
from tosa_lite.targets.qnn.remedies.retyping import first_scale

COPIED_OUTPUT = "the HTP refuses an output of narrow integers that no op computes"


def _stored(value: SSAValue) -> SSAValue:
    cast = producer(value, qnn.Cast)
    return _stored(cast.input) if cast is not None and cast.keeps_storage else value


def _lacks_an_op(value: SSAValue) -> bool:
    if (transpose := producer(value, qnn.Transpose)) is not None:
        return _lacks_an_op(_stored(transpose.input))
    is_converted = producer(value, qnn.Convert) is not None and type_of(value).rank in (3, 4)
    return is_converted or isinstance(value, BlockArgument)


def copy_outputs(ending: ReturnOp) -> list[Operation]:
    """The provider refuses an Identity or a Transpose on such integers unless they have a scale.

    An input or a repeated output would be such an Identity. ONNX Runtime makes such a Transpose of
    one that meets only QuantizeLinear and DequantizeLinear nodes. A copy prevents both.
    Returns, for each copy, the op whose result it is of, or else the ending.
    """
    assert ending.parent is not None
    g, values = QnnBuilder(Builder(ending.location)), list(ending.operands)
    sources, causes = list(map(_stored, values)), []
    for n, source in enumerate(sources):
        tensor = type_of(values[n])
        is_narrow = tensor.element.is_integer and tensor.element.bits in (8, 16)
        if not (is_narrow and tensor.is_static and tensor.size):
            continue
        if _lacks_an_op(source) or source in sources[:n]:
            causes.append(defining_op(source) or ending)
            scaled = g.with_scale(g.cast(source, first_scale(source)))
            values[n] = g.cast(g.copy(scaled), tensor.element)
    for op in g.base.ops:
        insert(ending.parent, op, before=ending)
    set_operands(ending, values)
    return causes
