"""The specification's error conditions that the verifier lets pass, as converters break them."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.block_scaled import holds_whole_blocks
from tosa_lite.dialects.tosa.limits import (
    MAX_RESIZE_EXTENT,
    MAX_RESIZE_NUMERATOR,
    RESIZE_SHRINK_LIMIT,
)
from tosa_lite.ir.op import constant_of, ints_of, splat_of
from tosa_lite.ir.types import DYNAMIC, Tensor, shapes_agree, type_of
from tosa_lite.ir.xdsl_internals import operands_of, walk
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import I4
from tosa_lite.numerics.encoding import decode
from tosa_lite.passes.validation.target import DRAFT, Target

_COMPILE_TIME_CONSTANTS = {
    *("input_zp", "input1_zp", "weight_zp", "output_zp", "a_zp", "b_zp"),
    *("shift", "multiplier", "table", "pad_const", "row_count", "start", "size"),
}
_UNSIGNED_16_MIDDLE = 1 << 15
_ROUNDING_EXTENSIONS = {"DOUBLE_ROUND": ["doubleround"], "INEXACT_ROUND": ["inexactround"]}


def broken_conditions(op: tosa.TosaOp, target: Target) -> Iterator[str]:
    yield from _operands(op, target)
    if isinstance(op, tosa.Const):
        yield from misfit_constant(op)
    elif isinstance(op, tosa.Rescale):
        yield from _rescale(op, target)
    elif isinstance(op, tosa.Resize):
        yield from _resize(op)
    elif isinstance(op, tosa.Mul):
        yield from _mul(op)
    elif isinstance(op, tosa.Gather | tosa.RowGather | tosa.Scatter):
        yield from _indices(op)
    elif isinstance(op, tosa.ControlFlow):
        yield from _control_flow(op)
    elif isinstance(op, tosa.Reshape | tosa.Slice | tosa.Pad | tosa.Tile):
        for slot, value in zip(op.OPERANDS[1:], operands_of(op)[1:]):
            if not type_of(value).is_tensor and DYNAMIC in (ints_of(value) or ()):
                yield f"has -1 in '{slot.name}', where TOSA needs the number itself"
    elif isinstance(op, tosa.Cast) and op.input_unsigned and DRAFT not in target.features:
        yield f"needs {target.lacks([DRAFT])} for input_unsigned"
    elif isinstance(op, tosa.MatMul) and not op.is_plain and DRAFT not in target.features:
        yield f"needs {target.lacks([DRAFT])} for ranks other than 3, or to broadcast"
    if isinstance(op, tosa.Slice | tosa.Transpose | tosa.Resize) and is_in_blocks(op.result_type):
        yield from _blocks(op)
    needs_an_axis = tosa.Reduce | tosa.Pad | tosa.Slice | tosa.Tile | tosa.Transpose
    if isinstance(op, needs_an_axis) and op.result_type.shape == ():
        yield "needs an operand of at least rank 1"


def misfit_constant(op: tosa.Const) -> Iterator[str]:
    constant = constant_of(op.output) if op.result_type.element.storage is I4 else None
    if constant is not None and not within(decode(constant.raw, I4), -7, 7):
        yield "holds -8, but TOSA's i4 goes from -7 to 7"


def is_in_blocks(tensor: Tensor) -> bool:
    return tensor.element.name.startswith("!tosa.block_scaled")


def _blocks(op: tosa.Slice | tosa.Transpose | tosa.Resize) -> Iterator[str]:
    if isinstance(op, tosa.Resize):
        splits = op.mode != "NEAREST_NEIGHBOR"
    elif isinstance(op, tosa.Transpose):
        splits = op.perms[-1:] != (len(op.perms) - 1,)
    else:
        splits = not all(map(holds_whole_blocks, (ints_of(op.start) or ())[-1:]))
    if splits:
        yield "must keep the blocks of a block-scaled tensor whole"


def _operands(op: tosa.TosaOp, target: Target) -> Iterator[str]:
    for slot, value in zip(op.operand_slots(), operands_of(op)):
        tensor = type_of(value)
        if not tensor.is_tensor:
            is_constant = isinstance(value.owner, tosa.TosaOp)  # shape ops are checked themselves
        elif slot.name in _COMPILE_TIME_CONSTANTS:
            is_constant = getattr(value.owner, "IS_CONSTANT", False)
        else:
            continue
        if not is_constant:
            if "dynamic" not in target.features:
                yield f"needs a compile-time constant as '{slot.name}', or extension dynamic"
        elif slot.name.endswith("_zp") and (zero_point := splat_of(value)):
            is_unsigned = isinstance(op, tosa.Rescale) and (
                op.input_unsigned if slot.name == "input_zp" else op.output_unsigned
            )
            if is_unsigned and tensor.element.bits == 16:
                unsigned = zero_point % (1 << 16)
                if unsigned != _UNSIGNED_16_MIDDLE:
                    yield f"needs 0 or {_UNSIGNED_16_MIDDLE} as '{slot.name}', not {unsigned}"
            elif not (tensor.element.is_integer and tensor.element.bits == 8):
                yield f"needs 0 as '{slot.name}' for {tensor.element.storage}, not {zero_point}"


def _array(value: SSAValue) -> Array | None:
    constant = constant_of(value)
    return None if constant is None else constant.array()


def _rescale(op: tosa.Rescale, target: Target) -> Iterator[str]:
    bits = type_of(op.input).element.bits, op.result_type.element.bits
    if op.scale32 and bits[0] == 48:
        yield "cannot have scale32 on an i48 input"
    if op.rounding_mode == "DOUBLE_ROUND" and not op.scale32:
        yield "needs scale32 for DOUBLE_ROUND"
    if lacking := target.lacks(_ROUNDING_EXTENSIONS.get(op.rounding_mode, ())):
        yield f"needs {lacking} for {op.rounding_mode}"
    if op.input_unsigned and op.output_unsigned:
        yield "cannot have both input and output unsigned"
    elif (op.input_unsigned or op.output_unsigned) and max(bits) > 16:
        yield f"can be unsigned only between i8 and i16, not from i{bits[0]} to i{bits[1]}"


def _resize(op: tosa.Resize) -> Iterator[str]:
    source, result = type_of(op.input), op.result_type
    if source.element.is_integer and op.mode == "NEAREST_NEIGHBOR":
        if source.element.bits != result.element.bits:
            yield f"must keep the type {source.element} in NEAREST_NEIGHBOR mode"
    elif source.element.is_integer and source.element.bits == result.element.bits:
        yield f"must give a wider type than {source.element} in BILINEAR mode"
    scale, offsets, borders = (ints_of(value) for value in op.operands[1:])
    for index, axis in enumerate("yx"):
        size, extent = (DYNAMIC if t.shape is None else t.dims[index + 1] for t in (source, result))
        if max(size, extent) > MAX_RESIZE_EXTENT:
            yield f"has a size of {max(size, extent)} in {axis}, above {MAX_RESIZE_EXTENT}"
        if not scale:
            continue
        n, d = scale[2 * index : 2 * index + 2]
        reach = RESIZE_SHRINK_LIMIT * n
        for name, value, low, high in (
            (f"scale_{axis}_n", n, 1, MAX_RESIZE_NUMERATOR),
            (f"scale_{axis}_d", d, 1, reach - 1),
            (f"offset_{axis}", offsets[index] if offsets else 0, -n, reach - 1),
            (f"border_{axis}", borders[index] if borders else 0, -reach, n - 1),
        ):
            if not low <= value <= high:
                yield f"has {name} = {value}, outside [{low}, {high}]"
        if size != 1 or extent == DYNAMIC or not (offsets and borders):
            continue  # the verifier has checked the result's size, if anything can
        if (extent - 1) * d != borders[index] - offsets[index]:
            yield f"cannot give a size of {extent} in {axis} with this scale, offset and border"


def _mul(op: tosa.Mul) -> Iterator[str]:
    shift, element = splat_of(op.shift) or 0, type_of(op.input1).element.storage
    if shift and element.name != "i32":
        yield f"needs a shift of 0 for {element}, not {shift}"
    elif not 0 <= shift <= 63:
        yield f"has a shift of {shift}, outside [0, 63]"


def _indices(op: tosa.Gather | tosa.RowGather | tosa.Scatter) -> Iterator[str]:
    indices, shape = _array(op.indices), type_of(op.operands[0]).shape
    if indices is None:
        return
    splat = splat_of(op.indices)  # may be of any size, so its elements are not visited
    if shape is not None and shape[1] != DYNAMIC:
        last = shape[1] - ((splat_of(op.row_count) or 1) if isinstance(op, tosa.RowGather) else 1)
        if not (within(indices, 0, last) if splat is None else 0 <= splat <= last):
            yield f"has a constant index outside [0, {last}]"
    may_repeat = isinstance(op, tosa.Scatter) and indices.shape[1] > 1
    if may_repeat and (splat is not None or not np.diff(np.sort(indices)).all()):
        yield "has a duplicate among its constant indices"


def _control_flow(op: tosa.ControlFlow) -> Iterator[str]:
    given = [type_of(value).shape for value in op.input_list]
    for name, region in zip(op.REGIONS, op.regions):
        if [type_of(argument).shape for argument in region.block.args] != given:
            yield f"'{name}' must take exactly the shapes of the operands"
        inside = [inner for outer in region.block.ops for inner in (outer, *walk(outer))]
        if not all(region.is_ancestor(v.owner) for inner in inside for v in operands_of(inner)):
            yield f"'{name}' uses a value from outside, which TOSA must pass as an operand"
    if isinstance(op, tosa.WhileLoop):
        ends = zip(op.operands, op.regions[1].block.ops.last.operands)  # type: ignore[union-attr]
        if not all(shapes_agree(type_of(a).shape, type_of(b).shape) for a, b in ends):
            yield "changes the shape of a value from one iteration to the next"
