"""Convolutions."""

from __future__ import annotations

from tosa_lite.dialects import onnx, qnn
from tosa_lite.targets.qnn.remedies import arithmetic, retyping, windows
from tosa_lite.targets.qnn.table.cases.case import Case, is_copied, readers_after_quantizing
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import miscomputed, refused

_SUMS = "Add", "Sub", "Sum"


def pads_a_whole_window(op: qnn.Convolution) -> bool:
    return any(max(slide.before, slide.after) >= slide.span for slide in op.window)


def pads_for_one_pixel(op: qnn.Convolution) -> bool:
    return op.result_type.dims[1:3] == (1, 1) and any(op.pad_amount)


def strides_and_dilates(op: qnn.DepthWiseConv2d) -> bool:
    return max(op.stride) > 1 and max(op.dilation) > 1


def has_an_unusual_stride(op: qnn.DepthWiseConv2d) -> bool:
    is_halving = op.stride == (2, 2) and min(slide.kernel for slide in op.window) >= 3
    return op.stride != (1, 1) and not is_halving


def has_a_single_tap(op: qnn.DepthWiseConv2d) -> bool:
    return all(slide.kernel == 1 for slide in op.window)


def grows_its_output(op: qnn.TransposeConv2d) -> bool:
    return any(extra > slide.after for extra, slide in zip(op.output_padding, op.window))


def gives_one_channel(op: qnn.TransposeConv2d) -> bool:
    return op.result_type.dims[-1] == 1 and not is_copied(op)


def is_not_added_to(op: qnn.TransposeConv2d, node: onnx.OnnxOp) -> bool:
    return not any(reader.op_type in _SUMS for reader in readers_after_quantizing(node))


CASES = (
    Case(
        miscomputed(
            "convolution-padding",
            "a convolution with pads as large as its kernel",
            windows.pad_first,
        ),
        qnn.Conv2d | qnn.DepthWiseConv2d,
        pads_a_whole_window,
    ),
    Case(
        miscomputed(
            "convolution-of-a-pixel", "a padded convolution that gives one pixel", windows.pad_first
        ),
        qnn.Conv2d | qnn.DepthWiseConv2d,
        pads_for_one_pixel,
    ),
    Case(
        refused(
            "depthwise-stride",
            "a depthwise convolution with both stride and dilation",
            windows.stride_afterwards,
        ),
        qnn.DepthWiseConv2d,
        strides_and_dilates,
    ),
    Case(
        miscomputed(
            "depthwise-step", "depthwise convolutions at some strides", windows.stride_afterwards
        ),
        qnn.DepthWiseConv2d,
        has_an_unusual_stride,
    ),
    Case(
        miscomputed("depthwise-point", "a 16-bit depthwise 1 by 1 convolution", retyping.in_float),
        qnn.DepthWiseConv2d,
        has_a_single_tap,
        types=[T.U16],
    ),
    Case(
        miscomputed("output-padding", "output_padding beyond the pads", windows.grow_the_input),
        qnn.TransposeConv2d,
        grows_its_output,
    ),
    Case(
        miscomputed(
            "sum-after-one-channel",
            "a sum after a quantized transposed convolution to one channel",
            arithmetic.copy_afterwards,
        ),
        qnn.TransposeConv2d,
        gives_one_channel,
        types=[T.U8, T.I8, T.U16, T.I16],
        spares=is_not_added_to,
    ),
)
