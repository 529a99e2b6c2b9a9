"""`io-layout=nhwc`: a function takes and gives its images as the NPU holds them."""

from __future__ import annotations

from xdsl.dialects.func import FuncOp

from tosa_lite.dialects import quant, tosa
from tosa_lite.evaluation.ports import input_ports, output_ports
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import type_from, type_of
from tosa_lite.ir.xdsl_internals import operands_of, set_type, users_of
from tosa_lite.lowering.operands import Value
from tosa_lite.quantization.integer.signature import (
    declare_ports,
    replace_input,
    replace_outputs,
    terminator_of,
)
from tosa_lite.rewriting import Builder

_TO_NHWC, _TO_NCHW = (0, 2, 3, 1), (0, 3, 1, 2)


def put_channels_last(function: FuncOp) -> None:
    """For the inputs and outputs of rank 4, unless the model itself has them so."""
    inputs, outputs = input_ports(function), output_ports(function)
    for index, argument in enumerate(function.args):
        if _is_image(argument) and not _is_made_channels_first(argument):
            users, tensor = users_of(argument), type_of(argument)
            b = Builder((users or [function])[-1].location)  # so that a message names a node
            shape = tuple(tensor.dims[axis] for axis in _TO_NHWC)
            set_type(argument, type_from(tensor._replace(shape=shape)))
            replace_input(function, b, users, argument, b.transpose(argument, _TO_NCHW))
            inputs[index] = inputs[index]._replace(perm=_TO_NHWC)
    b, values = Builder(function.location), list(operands_of(terminator_of(function)))
    for index, value in enumerate(values):
        if _is_image(value) and not _was_made_channels_last(value):
            values[index] = b.transpose(value, _TO_NHWC)
            outputs[index] = outputs[index]._replace(perm=_TO_NHWC)
    replace_outputs(function, b, values)
    declare_ports(function, inputs, outputs)


def _is_image(x: Value) -> bool:
    return len(type_of(x).shape or ()) == len(_TO_NHWC)


def _is_made_channels_first(x: Value) -> bool:
    """Whether all that the model does with an input starts by making it channels first."""
    return x.first_use is not None and all(
        _is_made_channels_first(user.result)
        if isinstance(user, quant.QuantCast)
        else isinstance(user, tosa.Transpose) and user.perms == _TO_NCHW
        for user in users_of(x)
    )


def _was_made_channels_last(x: Value) -> bool:
    op = defining_op(x)
    if isinstance(op, quant.QuantCast):
        return _was_made_channels_last(op.input)
    return isinstance(op, tosa.Transpose) and op.perms == _TO_NHWC
