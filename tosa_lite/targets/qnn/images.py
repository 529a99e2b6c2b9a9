"""Convolutions and resizes, from ONNX's nodes and for TOSA's ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.windows import Slide
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn.node import Node, Values, translates
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, element_of, shape_of


def window_fields(window: Sequence[Slide]) -> dict[str, Any]:
    """A window on one axis becomes that of an image with one row."""
    rows, columns = [Slide(1), *window][-2:]
    return {
        "stride": (rows.stride, columns.stride),
        "pad_amount": (rows.before, rows.after, columns.before, columns.after),
    }


def _as_image(g: QnnBuilder, x: SSAValue) -> SSAValue:
    """Channels first, with one row if there was only one spatial axis."""
    shape = shape_of(x)
    if len(shape) not in (3, 4):
        raise Decline("the qnn dialect convolves one or two axes")
    return g.reshape(x, (*shape[:2], 1, shape[2])) if len(shape) == 3 else x


def _like_input(g: QnnBuilder, node: Node, image: SSAValue) -> SSAValue:
    y = g.move_axis(image, -1, 1)
    return g.reshape(y, (*shape_of(y)[:2], -1)) if len(node.shape) == 3 else y


def _stated_window(node: Node) -> list[Slide]:
    kernel, attrs = shape_of(node[1])[2:], node.attrs
    ones, pads = (1,) * len(kernel), attrs.get("pads") or (0, 0) * len(kernel)
    strides, dilations = attrs.get("strides") or ones, attrs.get("dilations") or ones
    return list(map(Slide, kernel, strides, dilations, pads, pads[len(kernel) :]))


def _shared_out(node: Node, slide: Slide, total: int) -> Slide:
    before = total // 2 if node.attrs.get("auto_pad") == "SAME_UPPER" else total - total // 2
    return slide._replace(before=before, after=total - before)


@translates("Conv", "computes")
def _conv(g: QnnBuilder, node: Node) -> Values:
    x, weight, *bias = node.given
    window, group = _stated_window(node), node.attrs.get("group", 1)
    if node.attrs.get("auto_pad", "").startswith("SAME"):
        window = [
            _shared_out(node, s, max((size - 1) // s.stride * s.stride + s.span - size, 0))
            for s, size in zip(window, node.shape[2:])
        ]
    fields = window_fields(window) | {"dilation": (1, *(s.dilation for s in window))[-2:]}
    operands = g.move_axis(_as_image(g, x), 1, -1), g.transpose(_as_image(g, weight), (2, 3, 1, 0))
    if group == node.shape[1] == shape_of(weight)[0]:
        y = g.op(qnn.DepthWiseConv2d, *operands, *bias, element=node.element, **fields)
    else:
        y = g.op(qnn.Conv2d, *operands, *bias, group=group, element=node.element, **fields)
    return _like_input(g, node, y)


@translates("ConvTranspose", "computes")
def _conv_transpose(g: QnnBuilder, node: Node) -> Values:
    x, weight, *bias = node.given
    window, sizes = _stated_window(node), node.shape[2:]
    if any(slide.dilation > 1 for slide in window):
        raise Decline("QNN's TransposeConv2d has no dilation")
    extra = node.attrs.get("output_padding") or (0,) * len(sizes)
    wanted = node.attrs.get("output_shape", ())[-len(sizes) :]
    if not wanted and node.attrs.get("auto_pad", "").startswith("SAME"):
        wanted = [size * slide.stride for size, slide in zip(sizes, window)]
    if wanted:
        window = [
            _shared_out(node, s, (size - 1) * s.stride + s.kernel + more - count)
            for s, size, more, count in zip(window, sizes, extra, wanted)
        ]
    operands = g.move_axis(_as_image(g, x), 1, -1), g.transpose(_as_image(g, weight), (2, 3, 0, 1))
    fields = window_fields(window) | {"group": node.attrs.get("group"), "element": node.element}
    y = g.op(qnn.TransposeConv2d, *operands, *bias, output_padding=(0, *extra)[-2:], **fields)
    return _like_input(g, node, y)


def resized(
    g: QnnBuilder, x: SSAValue, sources: Sequence[Array], element: Element | None
) -> SSAValue:
    """Reads an image at these rows and columns: the nearest pixel if they are integers.

    Where no pair of QNN's flags gives those places, it gathers.
    """
    images, *sizes, channels = shape_of(x)
    is_nearest = sources[0].dtype.kind == "i"
    cls = qnn.ResizeNearestNeighbor if is_nearest else qnn.ResizeBilinear
    result = Tensor((images, *map(len, sources), channels), element_of(x))
    for corners, centers in ((False, False), (False, True), (True, False)):
        if all(
            np.allclose(cls.sources(size, len(places), corners, centers), places, 0, 1e-4)
            for size, places in zip(sizes, sources)
        ):
            result = result if is_nearest else result._replace(element=element or result.element)
            (y,) = g.declared(cls, [x], result, align_corners=corners, half_pixel_centers=centers)
            return y
    if is_nearest:
        return g.take(g.take(x, sources[0], 1), sources[1], 2)
    quantization = result.element.quantization
    real = result.element if quantization is None else quantization.expressed
    x = g.convert(x, real)
    for axis, places in enumerate(sources, start=1):
        low, high = (g.take(x, rounded(places), axis) for rounded in (np.floor, np.ceil))
        weights = g.real((places % 1).reshape(-1, *[1] * (3 - axis)), real)
        x = g.op(qnn.Add, low, g.op(qnn.Multiply, g.op(qnn.Subtract, high, low), weights))
    return x


def _sources(node: Node, size: int, count: int, scale: float) -> Array:
    is_old = node.op.op_type == "Upsample" or node.op.opset < 11
    mapping = node.attrs.get(
        "coordinate_transformation_mode", "asymmetric" if is_old else "half_pixel"
    )
    steps, ratio = np.arange(count, dtype=np.float32), np.float32(scale)
    if mapping == "asymmetric":
        places = steps / ratio
    elif mapping == "align_corners":
        places = steps * (size - 1) / max(count - 1, 1)
    elif mapping in ("half_pixel", "pytorch_half_pixel"):
        places = ((steps + 0.5) / ratio - 0.5) * (count > 1 or mapping == "half_pixel")
    else:
        raise Decline(f"QNN's resizes have no mapping '{mapping}'")
    if node.attrs.get("mode", "nearest") != "nearest":
        return np.clip(places, 0, size - 1)
    rounded = {
        "floor": np.floor(places),
        "ceil": np.ceil(places),
        "round_prefer_floor": np.ceil(places - 0.5),
        "round_prefer_ceil": np.floor(places + 0.5),
    }
    default = ("floor" if scale >= 1 else "ceil") if is_old else "round_prefer_floor"
    return np.clip(rounded[node.attrs.get("nearest_mode", default)], 0, size - 1).astype(np.int64)


def _new_sizes(node: Node) -> tuple[Shape, list[float]]:
    shape = node.shape
    axes = node.wrapped(node.attrs.get("axes", range(len(shape))))
    scales = node.parameter("scales", 1 if len(node.inputs) == 2 else 2)
    if scales:
        ratios = [dict(zip(axes, scales)).get(axis, 1.0) for axis in range(len(shape))]
        return tuple(int(np.float32(r) * size) for r, size in zip(ratios, shape)), ratios
    stated = dict(zip(axes, node.parameter("sizes", 3)))
    sizes = tuple(stated.get(axis, size) for axis, size in enumerate(shape))
    return sizes, [new / old for new, old in zip(sizes, shape)]


@translates("Resize Upsample", "computes", data=(0,))
def _resize(g: QnnBuilder, node: Node) -> Values:
    attrs, (sizes, scales) = node.attrs, _new_sizes(node)
    if attrs.get("mode") == "cubic" or attrs.get("antialias"):
        raise Decline("QNN's resizes are nearest or bilinear, without antialiasing")
    if attrs.get("keep_aspect_ratio_policy", "stretch") != "stretch":
        raise Decline("it keeps the aspect ratio")
    if len(sizes) != 4 or scales[0] != 1 or 1 not in (scales[1], scales[3]):
        raise Decline("QNN resizes the height and width of images")
    axes = (2, 3) if scales[1] == 1 else (1, 2)
    sources = [_sources(node, node.shape[axis], sizes[axis], scales[axis]) for axis in axes]
    if axes == (1, 2):
        return resized(g, node[0], sources, node.element)
    return g.move_axis(resized(g, g.move_axis(node[0], 1, -1), sources, node.element), -1, 1)
