"""What Vela does not compile for an Ethos-U, or compiles to something slow. The rest is taken.

Each row has a probe through Vela in tools/suites/ethos_u_probes.py, under the row's name.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Flag, auto
from functools import cache
from math import prod
from types import UnionType
from typing import Any, NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import dims, element, rank
from tosa_lite.numerics.elements import I8, I16, I32
from tosa_lite.quantization.integer.averages import MAX_PADDED_AVERAGE
from tosa_lite.rewriting import Rule
from tosa_lite.targets.ethos_u import conditions, convolutions, remedies, transposes
from tosa_lite.targets.ethos_u.convolutions import MAX_STRIDE
from tosa_lite.targets.ethos_u.layers import fused_rescale
from tosa_lite.targets.ethos_u.remedies import Pool
from tosa_lite.targets.verdict import TAKEN, Support, Verdict


class Npu(Flag):
    U55 = auto()  # and the Ethos-U65, which has the same operators
    U85 = auto()
    ALL = U55 | U85


class Row(NamedTuple):
    npus: Npu
    ops: type[Operation] | UnionType
    applies: Callable[[Any], object]
    support: Support
    reason: str
    remedies: Sequence[Rule] = ()


_Windowed = tosa.Conv2d | tosa.DepthwiseConv2d
_Unknown = tosa.Custom | tosa.ControlFlow | tosa.VariableAccess
_Bitwise = tosa.BitwiseAnd | tosa.BitwiseOr | tosa.BitwiseXor | tosa.LogicalRightShift
_FOR_STRIDES = convolutions.convolve_blocks, convolutions.convolve_and_subsample
_FOR_POOLS = remedies.pool_patches, remedies.pool_and_subsample
_UNLISTED = "Vela compiles it, but lists it as unsupported"
REFUSED, UNKNOWN, COSTLY = Support.REFUSED, Support.UNKNOWN, Support.COSTLY

# The first row that applies to an op decides.
ROWS = {
    "float": Row(Npu.ALL, tosa.TosaOp, conditions.has_floats, REFUSED, "it computes in float"),
    "custom": Row(
        Npu.ALL, _Unknown, conditions.always, REFUSED, "it has control flow, state or custom code"
    ),
    "boolean": Row(Npu.U55, tosa.TosaOp, conditions.has_booleans, REFUSED, "it needs booleans"),
    "run-time weights": Row(
        Npu.U55,
        tosa.Convolution,
        conditions.has_run_time_weights,
        REFUSED,
        "its weights are not constant",
    ),
    "run-time weights in 3D or transposed": Row(
        Npu.U85,
        tosa.Conv3d | tosa.TransposeConv2d,
        conditions.has_run_time_weights,
        REFUSED,
        "its weights are not constant",
    ),
    "48 bits": Row(
        Npu.U55,
        tosa.Convolution,
        conditions.keeps_48_bits,
        REFUSED,
        "no rescale follows its sums of 48 bits",
    ),
    "padded wide stride": Row(
        Npu.U55,
        _Windowed,
        conditions.cannot_be_unrolled,
        REFUSED,
        "its stride is above 3",
        _FOR_STRIDES,
    ),
    "wide stride": Row(
        Npu.ALL,
        _Windowed,
        conditions.has_many_wide_strides,
        COSTLY,
        "its stride is above 3",
        _FOR_STRIDES,
    ),
    "wide dilation": Row(
        Npu.ALL,
        _Windowed,
        conditions.has_wide_dilation,
        COSTLY,
        "its dilation is above 2",
        (convolutions.drop_taps_in_padding, convolutions.convolve_phases),
    ),
    "channel multiplier": Row(
        Npu.ALL,
        tosa.DepthwiseConv2d,
        conditions.multiplies_channels,
        COSTLY,
        "it has several filters for each channel",
        (convolutions.convolve_densely,),
    ),
    "few channels": Row(
        Npu.U55,
        tosa.Conv2d,
        convolutions.pairs_of_columns_pay,
        COSTLY,
        "it has few input channels",
        (convolutions.convolve_pairs_of_columns,),
    ),
    "shared input": Row(
        Npu.U85,
        tosa.Conv2d,
        convolutions.rereads_a_shared_input,
        COSTLY,
        "it reads a large input many times that others read too",
        (convolutions.convolve_a_padded_copy,),
    ),
    "skipped pixels": Row(
        Npu.U85,
        tosa.Conv2d,
        convolutions.skips_pixels_of_a_large_input,
        COSTLY,
        "it reads a large input many times, and skips most of it",
        (convolutions.subsample_and_convolve,),
    ),
    "transposed stride": Row(
        Npu.U55,
        tosa.TransposeConv2d,
        conditions.lacks_native_strides,
        REFUSED,
        "its stride is neither 1 nor 2",
        (convolutions.convolve_subpixels,),
    ),
    "wide transposed stride": Row(
        Npu.U85,
        tosa.TransposeConv2d,
        lambda op: max(op.stride) > 2,
        COSTLY,
        "its stride is above 2",
        (convolutions.convolve_subpixels,),
    ),
    "3D kernel": Row(
        Npu.U55,
        tosa.Conv3d,
        lambda op: dims(op.weight)[1] > 1 or max(op.stride) > MAX_STRIDE,
        REFUSED,
        "its kernel has three dimensions",
        (convolutions.convolve_planes,),
    ),
    "padded wide pool stride": Row(
        Npu.U55, Pool, conditions.cannot_be_unrolled, REFUSED, "its stride is above 3", _FOR_POOLS
    ),
    "wide pool stride": Row(
        Npu.U85, Pool, conditions.has_many_wide_strides, COSTLY, "its stride is above 3", _FOR_POOLS
    ),
    "large padded average": Row(
        Npu.U55,
        tosa.AvgPool2d,
        lambda op: any(op.pad) and max(op.kernel) > MAX_PADDED_AVERAGE,
        REFUSED,
        "it averages over a padded window of more than 8",
    ),
    "constant product": Row(
        Npu.ALL,
        tosa.MatMul,
        lambda op: constant_of(op.b) and dims(op.b)[0] == 1 and element(op.b) is I8,
        COSTLY,
        "it multiplies by a constant matrix",
        (convolutions.multiply_by_convolution,),
    ),
    "wide product": Row(
        Npu.U55,
        tosa.MatMul,
        lambda op: element(op.a) is I16,
        REFUSED,
        "it multiplies two run-time matrices of 16 bits",
    ),
    "product": Row(
        Npu.U55, tosa.MatMul, conditions.always, COSTLY, "it multiplies two run-time matrices"
    ),
    "bilinear": Row(
        Npu.U55, tosa.Resize, lambda op: op.mode == "BILINEAR", REFUSED, "it interpolates"
    ),
    "nearest": Row(
        Npu.U55,
        tosa.Resize,
        conditions.is_no_plain_upscale,
        REFUSED,
        "it does not enlarge one image by 2, 4 or 8",
        (remedies.resize_by_copies,),
    ),
    "argmax": Row(
        Npu.U55,
        tosa.ArgMax,
        conditions.is_no_plain_argmax,
        REFUSED,
        "it is not over the channels of one image, at most 127 of i8",
        (remedies.argmax_of_channels, remedies.argmax_by_scores),
    ),
    "gather": Row(
        Npu.U55, tosa.Gather, conditions.always, REFUSED, "it gathers", (remedies.gather_by_slices,)
    ),
    "scatter": Row(
        Npu.U55,
        tosa.Scatter,
        conditions.always,
        REFUSED,
        "it scatters",
        (remedies.scatter_by_gather,),
    ),
    "slice of many axes": Row(
        Npu.U55,
        tosa.Slice,
        lambda op: rank(op.input1) > 4 and prod(op.result_type.dims[:-3]) > 1,
        REFUSED,
        "it slices more than four axes, on which Vela may crash",
        (remedies.slice_axis_by_axis,),
    ),
    "reverse": Row(
        Npu.U55,
        tosa.Reverse,
        lambda op: rank(op.input1) != 4 or op.axis not in (1, 2),
        REFUSED,
        "it reverses neither rows nor columns",
        (remedies.reverse_columns,),
    ),
    "channel order": Row(
        Npu.ALL,
        tosa.Transpose,
        conditions.reorders_channels_slowly,
        COSTLY,
        "it reorders channels",
        (transposes.reorder_channels_by_weights,),
    ),
    "channel shuffle": Row(
        Npu.U85,
        tosa.Transpose,
        transposes.reorders_channels,
        COSTLY,
        "it reorders channels",
        (transposes.reorder_channels_by_weights,),
    ),
    "short runs": Row(
        Npu.ALL,
        tosa.Transpose,
        lambda op: transposes.movement_of(op).interleaves_short_runs,
        COSTLY,
        "it interleaves a few channels at a time",
        (transposes.interleave_by_slices,),
    ),
    "many axes": Row(
        Npu.ALL,
        tosa.Transpose,
        transposes.has_many_axes,
        COSTLY,
        "it transposes more than three axes",
        (transposes.transpose_in_steps,),
    ),
    "large transpose": Row(
        Npu.U55,
        tosa.Transpose,
        conditions.is_too_large_to_transpose,
        REFUSED,
        "it transposes too large a tensor",
        (transposes.transpose_halves,),
    ),
    "wide extreme": Row(
        Npu.U55,
        tosa.ReduceMax | tosa.ReduceMin,
        lambda op: element(op.input) is I32,
        REFUSED,
        "it seeks an extreme of 32 bits",
    ),
    "division": Row(Npu.U55, tosa.IntDiv, conditions.always, REFUSED, "it divides integers"),
    "inversion": Row(
        Npu.U55,
        tosa.BitwiseNot,
        conditions.always,
        REFUSED,
        "it works on bits",
        (remedies.look_up_bytes, remedies.invert_by_subtraction),
    ),
    "bits": Row(
        Npu.U55, _Bitwise, conditions.always, REFUSED, "it works on bits", (remedies.look_up_bytes,)
    ),
    "truncating shift": Row(
        Npu.U55,
        tosa.ArithmeticRightShift,
        lambda op: not op.round,
        UNKNOWN,
        f"it shifts without rounding: {_UNLISTED}",
    ),
    "narrowing cast": Row(
        Npu.U55,
        tosa.Cast,
        lambda op: element(op.input) is I32,
        UNKNOWN,
        f"it casts down from i32: {_UNLISTED}",
        (remedies.narrow_by_rescale,),
    ),
    "wide table": Row(
        Npu.U55,
        tosa.Table,
        lambda op: element(op.input1) is I16,
        UNKNOWN,
        f"it needs a table of 16 bits: {_UNLISTED}",
    ),
}


@cache
def _rows_for(npu: Npu, kind: type[Operation]) -> list[Row]:
    return [row for row in ROWS.values() if npu in row.npus and issubclass(kind, row.ops)]


def row_for(npu: Npu, op: Operation) -> Row | None:
    if getattr(op, "IS_CONSTANT", False) or not all(type_of(x).is_static for x in op.results):
        return None
    return next((row for row in _rows_for(npu, type(op)) if row.applies(op)), None)


def judge(npu: Npu, op: Operation) -> Verdict:
    """A convolution is judged at its `rescale`, where a remedy can replace them both."""
    if isinstance(op, tosa.Convolution) and fused_rescale(op):
        return TAKEN
    source = defining_op(op.input) if isinstance(op, tosa.Rescale) else None
    is_fused = isinstance(source, tosa.Convolution) and fused_rescale(source) is op
    row = row_for(npu, source if source is not None and is_fused else op)
    return TAKEN if row is None else Verdict(row.support, row.reason, row.remedies)
