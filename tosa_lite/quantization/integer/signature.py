"""Makes a function take and give signed integers, and notes in its ports what they stand for."""

from __future__ import annotations

from xdsl.dialects.builtin import FunctionType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from tosa_lite.dialects import quant, tosa
from tosa_lite.evaluation.ports import Port, input_ports, output_ports, set_ports
from tosa_lite.ir.op import producer
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import operands_of, set_operands, set_type, users_of
from tosa_lite.lowering.operands import Value, element, known, stored_behind
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.quantization import is_lossless
from tosa_lite.operators.divide import Divide
from tosa_lite.quantization.casts import with_type
from tosa_lite.quantization.integer.forms import Grid
from tosa_lite.quantization.integer.missing_scales import type_for
from tosa_lite.quantization.integer.ranges import Range
from tosa_lite.quantization.integer.selections import picked_operands
from tosa_lite.quantization.integer.signs import SIGNED, flipped, offset_to_signed
from tosa_lite.rewriting import Builder
from tosa_lite.rewriting.edits import insert_before, replace_operand


def quantize_inputs(function: FuncOp, *, integers_too: bool = False) -> dict[int, Element]:
    """A float input gets the type to which the model quantizes it, or of several the widest.

    Returns the types that had to be worked out instead, by the inputs' positions.
    """
    ports, worked_out = input_ports(function), {}
    for index, argument in enumerate(function.args):
        old = element(argument)
        quantized = max(_types_given_to(argument), key=_width, default=None)
        if quantized is None and old.is_float and (found := _type_from_ranges(argument)):
            quantized = worked_out[index] = found
        is_taken = quantized is not None if old.is_float else integers_too
        if not is_taken:
            continue
        storage = old if quantized is None else quantized.storage
        ports[index] = _described(ports[index], quantized, old)
        if old.is_float or storage in SIGNED:
            users, b = users_of(argument), Builder(function.location)
            set_type(argument, type_from(_signed(type_of(argument), storage)))
            value = flipped(b, argument) if storage in SIGNED else argument
            if quantized is not None and old.is_float:
                value = b.op(quant.DequantizeCast, with_type(b, value, quantized), element=old)
            replace_input(function, b, users, argument, value)
    declare_ports(function, ports, output_ports(function))
    return worked_out


def quantize_outputs(function: FuncOp, *, integers_too: bool = False) -> None:
    """An output that is dequantized stays as its integers."""
    ports, ending = output_ports(function), terminator_of(function)
    b, outputs = Builder(function.location), []
    for index, value in enumerate(operands_of(ending)):
        if not (element(value).is_float or integers_too):
            outputs.append(value)
            continue
        cast = producer(value, quant.StorageCast)
        stored = stored_behind(value) or (value if cast is None else cast.input)
        if is_lossless(element(stored)):
            ports[index] = _described(ports[index], element(stored), element(value))
            value = with_type(b, stored, element(stored).storage)
        elif element(value) in SIGNED:
            ports[index] = _described(ports[index], None, element(value))
        outputs.append(flipped(b, value) if element(value) in SIGNED else value)
    replace_outputs(function, b, outputs)
    declare_ports(function, input_ports(function), ports)


def _types_given_to(argument: Value) -> list[Element]:
    """By the casts that it reaches through moves."""
    found, pending, seen = [], [argument], {argument}
    while pending:
        for user in users_of(pending.pop()):
            if isinstance(user, quant.QuantizeCast | quant.StorageCast):
                found.append(user.result_type.element)
            elif picked_operands(user) and user.results[0] not in seen:
                seen.add(user.results[0])
                pending.append(user.results[0])
    return [*filter(is_lossless, found)]


def _type_from_ranges(argument: Value) -> Element | None:
    """For an input that is scaled and shifted first: all that would not saturate after that."""
    gains, offsets, x = np.ones(()), np.zeros(()), argument
    while (op := x.get_user_of_unique_use()) is not None:
        if (step := _gain_and_offset(op, x)) is not None:
            gain, offset = step
            gains, offsets = gains * gain, offsets * gain + offset
        elif not (isinstance(op, tosa.Transpose) and gains.ndim == offsets.ndim == 0):
            break
        x = op.results[0]
    types = _types_given_to(x)
    if not types or not (gains.all() and np.isfinite(gains + offsets).all()):
        return None
    grid = Grid.of(max(types, key=_width))
    bounds = Range.of(np.array([(end - offsets) / gains for end in grid.limits]))
    return type_for(bounds, grid.storage, element(argument))


def _gain_and_offset(op: Operation | None, x: Value) -> tuple[Array | int, Array | int] | None:
    """Of arithmetic on x and a constant."""
    if not isinstance(op, tosa.Add | tosa.Sub | tosa.Mul | Divide):
        return None
    is_first = op.input1 is x
    values = known(op.input2 if is_first else op.input1)
    if values is None:
        return None
    match op:
        case tosa.Add():
            return 1, values
        case tosa.Sub():
            return (1, -values) if is_first else (-1, values)
        case tosa.Mul():
            return values, 0
    return (1 / values, 0) if is_first and values.all() else None


def _width(quantized: Element) -> float:
    low, high = Grid.of(quantized).limits
    return high - low


def _signed(tensor: Tensor, storage: Element) -> Tensor:
    return tensor._replace(element=SIGNED.get(storage, storage))


def _described(port: Port, quantized: Element | None, original: Element) -> Port:
    if quantized is not None:
        _, scale, zero = Grid.of(quantized)
        port = port._replace(scale=scale, zero_point=zero)
    return port._replace(offset=port.offset + offset_to_signed(original))


def terminator_of(function: FuncOp) -> Operation:
    ending = function.body.block.last_op
    assert ending is not None
    return ending


def replace_input(
    function: FuncOp, b: Builder, users: list[Operation], old: Value, new: Value
) -> None:
    """`b` has the ops that make `new` from the argument `old`, which `users` read until now."""
    insert_before(function.body.block.first_op, b.ops)
    replace_operand(users, old, new)


def replace_outputs(function: FuncOp, b: Builder, outputs: list[Value]) -> None:
    """`b` has the ops that make them."""
    insert_before(terminator_of(function), b.ops)
    set_operands(terminator_of(function), outputs)


def declare_ports(function: FuncOp, inputs: list[Port], outputs: list[Port]) -> None:
    types = [argument.type for argument in function.args]
    function.function_type = FunctionType.from_lists(types, terminator_of(function).operand_types)
    set_ports(function, inputs, outputs)
