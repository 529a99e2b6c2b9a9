"""Rules from the operators on images to QNN's. Both have their channels last."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tosa_lite.dialects import qnn
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.lowering.operands import Value, dims, element, need, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.windows import Slide
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.blocks import DepthToSpace, SpaceToDepth
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.operators.convolution.conv_transpose import ConvTranspose
from tosa_lite.operators.resize import Resize
from tosa_lite.operators.resize.geometry import nearest_inputs
from tosa_lite.rewriting import Decline, Rewrite
from tosa_lite.targets.qnn.elements import is_bare
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule

_SAME_PLACE = 1e-4  # of a pixel
_RESIZE_FLAGS = (False, False), (False, True), (True, False)  # align_corners, half_pixel_centers
_CHANNELS_LAST, _CHANNELS_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)


def window_fields(window: Sequence[Slide]) -> dict[str, Any]:
    """A window on one axis becomes that of an image with one row."""
    rows, columns = [Slide(1), *window][-2:]
    return {
        "stride": (rows.stride, columns.stride),
        "pad_amount": (rows.before, rows.after, columns.before, columns.after),
    }


def _as_image(b: TensorBuilder, x: Value) -> Value:
    """With one row, if there was only one spatial axis."""
    need(rank(x) <= 4, "the qnn dialect convolves one or two axes")
    return b.reshape(x, (dims(x)[0], 1, *dims(x)[1:])) if rank(x) == 3 else x


@lowering()
def conv_to_qnn(op: Conv, b: TensorBuilder, x: Value, weight: Value, *bias: Value) -> Rewrite:
    """conv = Conv2d or DepthWiseConv2d, after a slice for the pads that crop"""
    need(element(x).is_float, "it computes on stored integers, where QNN computes on real numbers")
    window = []
    for axis, slide in enumerate(op.window, start=1):
        start, stop = max(-slide.before, 0), dims(x)[axis] + min(slide.after, 0)
        need(start < stop, "its windows see only padding")
        x = b.slice_axis(x, axis, start, stop - start)
        window.append(slide._replace(before=max(slide.before, 0), after=max(slide.after, 0)))
    fields = window_fields(window) | {"dilation": (1, *op.dilation)[-2:]}
    operands = _as_image(b, x), b.transpose(_as_image(b, weight), (1, 2, 3, 0)), *bias
    if op.groups == dims(x)[-1] == dims(weight)[0]:
        y = b.op(qnn.DepthWiseConv2d, *operands, **fields)
    else:
        y = b.op(qnn.Conv2d, *operands, group=op.groups, **fields)
    return b.reshape(y, op.result_type.dims)


@lowering()
def conv_transpose_to_qnn(
    op: ConvTranspose, b: TensorBuilder, x: Value, weight: Value, *bias: Value
) -> Rewrite:
    """conv_transpose = TransposeConv2d"""
    window = [Slide(1), *op.window][-2:]
    need(all(slide.dilation == 1 for slide in window), "QNN's TransposeConv2d has no dilation")
    need(all(slide.before <= 0 for slide in window), "QNN's TransposeConv2d grows only at the end")
    weight = _as_image(b, weight)
    _, height, width, inputs = dims(weight)
    if op.groups == 1:
        weight = b.transpose(weight, (1, 2, 3, 0))
    else:
        by_group = b.reshape(weight, (op.groups, -1, height * width, inputs))
        weight = b.transpose(by_group, (2, 0, 3, 1))
        weight = b.reshape(weight, (height, width, op.groups * inputs, -1))
    cropped = [s._replace(before=-s.before, after=max(-s.after, 0)) for s in window]
    grown = tuple(max(slide.after, 0) for slide in window)
    fields = window_fields(cropped) | {"group": op.groups, "output_padding": grown}
    y = b.op(qnn.TransposeConv2d, _as_image(b, x), weight, *bias, **fields)
    return b.reshape(y, op.result_type.dims)


@qnn_rule
def window_pool_to_qnn(op: lite.MaxPool | lite.AvgPool, g: QnnBuilder) -> Rewrite:
    """A plain max_pool = PoolMax2d, and a plain avg_pool = PoolAvg2d"""
    is_plain = len(op.window) <= 2 and all(slide.is_plain for slide in op.window)
    has_indices = isinstance(op, lite.MaxPool) and op.used_indices is not None
    if has_indices or not is_plain:
        return Decline("QNN's pools have no indices, third axis, dilation or window of padding")
    fields = window_fields(op.window) | {
        "filter_size": (1, *op.kernel)[-2:],
        "rounding_mode": "CEIL" if op.ceil_mode else "FLOOR",
    }
    b = TensorBuilder(g.base, op)
    image = _as_image(b, op.input)
    if isinstance(op, lite.AvgPool):
        need(not is_bare(element(image)), "QNN's average of integers rounds otherwise")
        y = g.op(qnn.PoolAvg2d, image, count_pad_for_edges=op.count_include_pad, **fields)
    else:
        y = g.cast(g.op(qnn.PoolMax2d, g.with_scale(image), **fields), element(image))
    unused = [None] * (len(op.results) - 1)
    return [b.reshape(y, op.result_type.dims), *unused]


@qnn_rule
def block_move_to_qnn(op: DepthToSpace | SpaceToDepth, g: QnnBuilder) -> Rewrite:
    """depth_to_space = DepthToSpace, and space_to_depth = SpaceToDepth"""
    cls = qnn.DepthToSpace if isinstance(op, DepthToSpace) else qnn.SpaceToDepth
    mode = "CRD" if op.channel_major else "DCR"
    return g.op(cls, op.input, block_size=(op.block_size, op.block_size), mode=mode)


def resize_flags(sizes: Shape, sources: Sequence[Array]) -> tuple[bool, bool] | None:
    """QNN's `align_corners` and `half_pixel_centers` for reading an image at these places."""
    for flags in _RESIZE_FLAGS:
        if resize_reads(sizes, sources, *flags):
            return flags
    return None


def _resize_class(sources: Sequence[Array]) -> type[qnn.Resize]:
    return qnn.ResizeNearestNeighbor if sources[0].dtype.kind == "i" else qnn.ResizeBilinear


def resize_reads(sizes: Shape, sources: Sequence[Array], corners: bool, centers: bool) -> bool:
    """Whether QNN's resize with these flags reads just there. Integers are nearest pixels."""
    cls = _resize_class(sources)
    return all(
        np.allclose(cls.sources(size, len(places), corners, centers), places, 0, _SAME_PLACE)
        for size, places in zip(sizes, sources)
    )


def native_resize(g: QnnBuilder, x: Value, sources: Sequence[Array]) -> Value | None:
    """Reads an image at these rows and columns, if one of QNN's resizes does."""
    images, height, width, channels = dims(x)
    flags = resize_flags((height, width), sources)
    if flags is None:
        return None
    result = Tensor((images, *map(len, sources), channels), element(x))
    fields = dict(zip(("align_corners", "half_pixel_centers"), flags))
    return g.declared(_resize_class(sources), [x], result, **fields)[0]


def resize_sources(op: Resize, axes: Sequence[int]) -> list[Array]:
    """Where a nearest or bilinear resize reads along these axes."""
    is_nearest, changed = op.filter == "NEAREST", {each.number: each for each in op.changed_axes()}
    sources = []
    for number in axes:
        if (axis := changed.get(number)) is None:
            sources.append(np.arange(op.sizes[number], dtype=int if is_nearest else float))
        elif is_nearest:
            sources.append(nearest_inputs(axis, op.rounding))
        else:
            sources.append(np.clip(axis.points, 0, axis.size - 1))
    return sources


@qnn_rule
def resize_operator_to_qnn(op: Resize, g: QnnBuilder) -> Rewrite:
    """resize = ResizeNearestNeighbor or ResizeBilinear, where one reads the same places"""
    changed = {axis.number for axis in op.changed_axes()}
    is_channels_first = changed <= {2, 3}
    is_simple = (op.filter == "NEAREST" or op.is_bilinear) and not op.crops
    need(is_simple, "QNN's resizes are nearest or bilinear, without antialiasing or cropping")
    is_image = rank(op.input) == 4 and (is_channels_first or changed <= {1, 2})
    need(is_image, "QNN resizes the height and width of images")
    x = g.base.transpose(op.input, _CHANNELS_LAST) if is_channels_first else op.input
    y = native_resize(g, x, resize_sources(op, (2, 3) if is_channels_first else (1, 2)))
    if y is None:
        return Decline("QNN's resizes read other places")
    return g.base.transpose(y, _CHANNELS_FIRST) if is_channels_first else y
