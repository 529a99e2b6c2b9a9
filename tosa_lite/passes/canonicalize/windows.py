"""Pools, convolutions and resizes."""

from __future__ import annotations

from typing import Any

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.limits import LEVEL_8K
from tosa_lite.ir.op import ints_of, producer, splat_of
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule


def _constant_window(op: tosa.MaxPool2dAdaptive | tosa.AvgPool2dAdaptive) -> dict[str, Any]:
    window = {"kernel": ints_of(op.kernel), "stride": ints_of(op.stride), "pad": ints_of(op.pad)}
    unknown = [name for name, sizes in window.items() if sizes is None]
    if unknown:
        raise Decline(f"kernel, stride and pad must be constant, and {unknown[0]} is not")
    return window


@rule
def adaptive_max_pool_to_fixed(op: tosa.MaxPool2dAdaptive, b: Builder) -> Rewrite:
    """max_pool2d_adaptive(x, const k, const s, const p) = max_pool2d(x){k, s, p}"""
    return b.op(tosa.MaxPool2d, op.input, nan_mode=op.nan_mode, **_constant_window(op))


@rule
def adaptive_avg_pool_to_fixed(op: tosa.AvgPool2dAdaptive, b: Builder) -> Rewrite:
    """avg_pool2d_adaptive(x, const k, const s, const p) = avg_pool2d(x){k, s, p}"""
    operands = op.input, op.input_zp, op.output_zp
    return b.op(tosa.AvgPool2d, *operands, acc_type=op.acc_type, **_constant_window(op))


@rule
def unit_max_pool(op: tosa.MaxPool2d, b: Builder) -> Rewrite:
    """max_pool2d(x) = x, if each window holds one pixel"""
    tensor = type_of(op.input)
    if tensor.is_static and tensor.dims[1:3] == (1, 1) and tensor == op.result_type:
        return op.input
    if not op.kernel == op.stride == (1, 1):
        return None
    if op.nan_mode == "IGNORE":
        return Decline("a 1x1 pool with nan_mode = IGNORE is kept, as LLVM keeps it")
    return op.input


@rule
def unit_avg_pool(op: tosa.AvgPool2d, b: Builder) -> Rewrite:
    """avg_pool2d(x){1x1 kernel, stride 1} = x, for floats"""
    is_one_pixel = op.kernel == op.stride == (1, 1)
    return op.input if is_one_pixel and op.result_type.element.is_float else None


def _pad_with(op: tosa.MaxPool2d | tosa.SlidingConvolution, pad: tosa.Pad) -> Shape:
    """The op's own padding and that of its operand together."""
    padding = ints_of(pad.padding)
    if padding is None or min(padding) < 0:
        raise Decline("the padding of its operand is not constant")
    batch, spatial, channels = padding[:2], padding[2:-2], padding[-2:]
    if any(batch + channels):
        raise Decline("its operand is padded along the batch or the channels")
    total = tuple(map(sum, zip(op.pad, spatial)))
    if max(total) > LEVEL_8K.kernel:
        raise Decline(f"level 8K allows a pad of {LEVEL_8K.kernel}")
    return total


@rule
def pad_into_convolution(op: tosa.SlidingConvolution, b: Builder) -> Rewrite:
    """conv(pad(x, p, zero point)){pad = q} = conv(x){pad = p + q}"""
    pad = producer(op.input, tosa.Pad)
    if pad is None:
        return None
    value = splat_of(pad.pad_const)
    if value is None or value != splat_of(op.input_zp):
        return Decline("its operand is not padded with the zero point")
    return b.clone(op, [pad.input1, *tuple(operands_of(op))[1:]], pad=_pad_with(op, pad))


@rule
def pad_into_max_pool(op: tosa.MaxPool2d, b: Builder) -> Rewrite:
    """max_pool2d(pad(x, p, lowest)){pad = q} = max_pool2d(x){pad = p + q}"""
    pad, element = producer(op.input, tosa.Pad), op.result_type.element
    if pad is None:
        return None
    if splat_of(pad.pad_const) != element.lowest:
        return Decline(f"its operand is padded with a value other than {element.lowest}")
    if element.is_float and op.nan_mode == "IGNORE":
        return Decline("in IGNORE mode, padding of -inf wins over NaN")
    total = _pad_with(op, pad)
    (top, bottom, left, right), (height, width) = total, op.kernel
    if max(top, bottom) >= height or max(left, right) >= width:
        return Decline("its pad would reach the size of the kernel")
    return b.clone(op, [pad.input1], pad=total)


@rule
def resize_to_its_own_size(op: tosa.Resize, b: Builder) -> Rewrite:
    """resize(x, scale 1, no offset, no border) = x"""
    scale, tensor = ints_of(op.scale), type_of(op.input)
    if scale is None or tensor != op.result_type:
        return None
    numerators, denominators = scale[::2], scale[1::2]
    if numerators != denominators:
        return None
    if not splat_of(op.offset) == splat_of(op.border) == 0:
        return None
    if op.mode == "BILINEAR" and tensor.element.is_float:
        return Decline("BILINEAR mixes a neighbour's NaN or infinity in, even with a weight of 0")
    return op.input if op.mode != "BILINEAR" or scale == (1, 1, 1, 1) else None
