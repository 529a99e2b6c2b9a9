"""For each row of the HTP's table, a program that shows it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tools.suites.qnn_programs import ELEMENTS, Program
from tosa_lite.dialects import qnn
from tosa_lite.ir.types import Tensor
from tosa_lite.numerics.elements import F16, F32, F64, I8, I32, I64, U8, U16
from tosa_lite.targets.qnn.elements import quantized

Probe = tuple[str, Callable[[Program], Any]]  # the type of its data, and what builds it


def _onnx_pool(op_type: str, *shape: int, outputs: int = 1, **attrs: Any) -> Probe:
    results = [Tensor(None, F32)] * outputs
    return "float", lambda p: p.node(op_type, p.x(*shape), results=results, **attrs)


def _on(type_name: str, cls: type[qnn.QnnOp], *shape: int, **fields: Any) -> Probe:
    return type_name, lambda p: p.g.op(cls, p.x(*shape), **fields)


def _roi_pool(p: Program, *, constant: bool) -> Any:
    rois = np.array([[0, 0, 0, 3, 56]], np.float32)  # 57 rows in 7 bins: f32 cuts them otherwise
    rising = p.given(np.arange(64 * 4).reshape(1, 1, 64, 4), F32)
    boxes = p.g.const(rois) if constant else p.given(rois, F32)
    return p.node("MaxRoiPool", rising, boxes, pooled_shape=(7, 1))


def _scatter(type_name: str, reduction: str, *leading: int, other_scale: bool = False) -> Probe:
    def build(p: Program) -> Any:
        updates = p.x(*leading, 40, element=quantized(U8, 0.02, 140) if other_scale else None)
        operands = p.x(*leading, 8), p.indices(8, *leading, 40), updates
        return p.g.op(qnn.ScatterElements, *operands, axis=len(leading), reduction=reduction)

    return type_name, build


def _between_ops(p: Program) -> Any:
    x = p.g.reshape(p.g.transpose(p.x(3, 20), (1, 0)), (1, 4, 5, 3))
    x = p.g.convert(x, quantized(U8, 0.035, 160))
    return p.g.transpose(x, (0, 3, 1, 2))


def _nearest(p: Program) -> Any:
    sizes, result = p.g.const(np.array([1, 2, 7, 10])), Tensor((1, 2, 7, 10), F32)
    x = p.x(1, 2, 4, 5)
    return p.node("Resize", x, None, None, sizes, results=[result], nearest_mode="floor")


def _large(p: Program, *shape: int) -> Any:
    return p.given((1 << 28) + p.random.integers(0, 9, shape), I32)


def _quantize_and_search(p: Program) -> Any:
    halves = p.given(
        (np.add(p.random.integers(-90, 90, (500, 1)), [0.5, 1]) * 0.03).astype("f2"), F32
    )
    return p.g.op(qnn.Argmax, p.g.convert(halves, p.element), axis=1)


def _quantize_and_transpose(p: Program) -> Any:
    x, kind = p.given(np.arange(-32, 32).reshape(8, 8) / 4, F16), quantized(U8, 0.25, 131, F16)
    return p.g.convert(p.g.transpose(p.g.convert(x, kind), (1, 0)), F16)


def _single_padding(p: Program) -> Any:
    single = p.g.reduce(qnn.ReduceMax, p.x(1, 4, 3, 1), 2)
    return p.g.bordered(single, [(0, 0), (0, 0), (0, 0), (0, 1)], 0)


def _concat_of_a_transpose(p: Program) -> Any:
    parts = p.g.transpose(p.x(1, 13, 14, 24), (0, 3, 2, 1)), p.x(1, 24, 14, 13)
    return p.g.op(qnn.Concat, *parts, axis=1, element=quantized(U8, 0.05, 160))


def _channels_of_ones(p: Program) -> Any:
    image = p.g.bordered(p.g.copy(p.x(2, 19, 3, 3)), [(0, 0), (0, 0), (0, 0), (0, 2)], 1)
    return p.g.op(qnn.PoolMax2d, image, filter_size=(2, 2))


def _select_of_a_column(p: Program) -> Any:
    is_first, others = p.g.const(np.arange(6) == 0), p.g.real(np.ones((2, 3, 3, 6)), p.element)
    image = p.g.move_axis(p.g.op(qnn.Select, is_first, p.x(2, 3, 3, 1), others), 1, -1)
    return p.g.op(qnn.PoolMax2d, image, filter_size=(2, 2))


def _sum_with_zeros(p: Program) -> Any:
    x, zero = p.g.op(qnn.Neg, p.x(1, 8, 8, 8)), p.g.real(np.zeros(8), p.element)
    rectified = p.g.op(qnn.Add, x, zero, element=quantized(U16, 3 / 65535, 0))
    return p.g.op(qnn.Neg, rectified, element=p.element)


def _stored(p: Program) -> Any:
    return p.g.cast(p.g.op(qnn.Abs, p.x(4, 5)), U8)


def _convolution(cls: type[qnn.QnnOp], *weight: int, **fields: Any) -> Probe:
    return "float", lambda p: p.g.op(cls, p.x(2, 13, 14, 4), p.weights(*weight), **fields)


_TWO = {"filter_size": (2, 2), "stride": (2, 2)}
_CEIL = {"stride": (2, 2), "rounding_mode": "CEIL"}
_IMAGE = (1, 8, 8, 3)

PROBES: dict[str, Probe] = {
    "pool-indices": _onnx_pool("MaxPool", 1, 2, 6, 6, outputs=2, kernel_shape=(2, 2)),
    "pool-dilation": _onnx_pool("MaxPool", 1, 2, 6, 6, kernel_shape=(2, 2), dilations=(2, 2)),
    "pool-3d": _onnx_pool("MaxPool", 1, 2, 4, 4, 4, kernel_shape=(2, 2, 2)),
    "pool-wide-pads": _onnx_pool("AveragePool", 1, 2, 6, 6, kernel_shape=(2, 2), pads=(2, 0, 0, 3)),
    "roi-large": ("float", lambda p: _roi_pool(p, constant=False)),
    "roi-edges": ("float", lambda p: _roi_pool(p, constant=True)),
    "scatter-min": (
        "float",
        lambda p: p.node("ScatterElements", p.x(8), p.indices(8, 9), p.x(9), reduction="min"),
    ),
    "negative-indices": (
        "float",
        lambda p: p.node("ScatterElements", p.x(8), p.given(np.arange(-4, 0), I64), p.x(4)),
    ),
    "nearest-rounding": ("float", _nearest),
    "modulo": ("i32", lambda p: p.node("Mod", p.x(8, 8), p.x(8, 8, low=1))),
    "erf": ("float", lambda p: p.node("Erf", p.x(4, 5))),
    "convolution-3d": (
        "float",
        lambda p: p.node("Conv", p.x(1, 2, 4, 4, 4), p.weights(2, 2, 3, 3, 3), pads=(1,) * 6),
    ),
    "ceil-in-padding": _on(
        "float", qnn.PoolMax2d, 1, 5, 5, 3, filter_size=(2, 2), pad_amount=(1, 1, 1, 1), **_CEIL
    ),
    "maximum-overhang": _on(
        "float", qnn.PoolMax2d, 2, 6, 8, 4, filter_size=(3, 2), pad_amount=(0, 0, 1, 0), **_CEIL
    ),
    "maximum-padding": _on("float", qnn.PoolMax2d, 2, 6, 6, 3, pad_amount=(1, 0, 1, 1), **_TWO),
    "maximum-of-one": _on("u8", qnn.PoolMax2d, 2, 11, 4, 1, filter_size=(1, 1), stride=(3, 2)),
    "maximum-column": _on("float", qnn.PoolMax2d, *_IMAGE, filter_size=(3, 1), stride=(2, 2)),
    "average-overhang": _on("float", qnn.PoolAvg2d, *_IMAGE, filter_size=(3, 3), **_CEIL),
    "average-padding": _on(
        "u8", qnn.PoolAvg2d, *_IMAGE, pad_amount=(1, 1, 1, 0), count_pad_for_edges=True, **_TWO
    ),
    "average-narrow": _on("float", qnn.PoolAvg2d, 1, 20, 8, 2, filter_size=(1, 4)),
    "convolution-padding": _convolution(qnn.Conv2d, 3, 2, 4, 4, pad_amount=(3, 3, 2, 2)),
    "convolution-of-a-pixel": (
        "float",
        lambda p: p.g.op(
            qnn.Conv2d,
            p.x(2, 1, 3, 3),
            p.weights(1, 3, 3, 2),
            stride=(1, 2),
            dilation=(1, 2),
            pad_amount=(0, 0, 1, 1),
        ),
    ),
    "sum-with-zeros": ("u16", _sum_with_zeros),
    "constant-times-matrix": (
        "u16",
        lambda p: p.g.op(
            qnn.MatMul,
            p.g.const(p.values((1, 8, 20, 8), p.element), p.element),
            p.x(1, 8, 8, 16),
            element=quantized(U16, 1e-3, 30000),
        ),
    ),
    "depthwise-stride": _convolution(
        qnn.DepthWiseConv2d, 3, 2, 1, 4, stride=(2, 2), dilation=(2, 2)
    ),
    "depthwise-step": (
        "u8",
        lambda p: p.g.op(
            qnn.DepthWiseConv2d, p.x(1, 13, 14, 2), p.weights(2, 2, 1, 2), stride=(2, 2)
        ),
    ),
    "output-padding": (
        "float",
        lambda p: p.g.op(
            qnn.TransposeConv2d,
            p.x(1, 3, 3, 1),
            p.weights(3, 3, 1, 2),
            stride=(3, 2),
            output_padding=(1, 1),
        ),
    ),
    "edge-padding": _on(
        "float", qnn.Pad, 1, 4, 5, 3, scheme="EDGE", pad_amount=(0, 0, 0, 0, 1, 1, 2, 1)
    ),
    "concat-scales": ("u8", _concat_of_a_transpose),
    "quantize-f16": ("u8", _quantize_and_transpose),
    "single-padding": ("u8", _single_padding),
    "concat-padding": ("u16", _channels_of_ones),
    "end-padding": _on(
        "float", qnn.Pad, 2, 3, 4, 6, scheme="CONSTANT", pad_amount=(0, 0, 0, 0, 0, 1, 0, 1)
    ),
    "quantized-padding": _on(
        "i8", qnn.Pad, 2, 5, 33, 4, scheme="CONSTANT", pad_amount=(0, 0, 0, 0, 0, 3, 0, 3)
    ),
    "select-i8": ("i8", _select_of_a_column),
    "first-of-four": ("float", lambda p: p.g.slice_axis(p.x(17, 4), 1, range(1))),
    "stepped-i32": ("i32", lambda p: p.g.slice_axis(p.x(3, 11, 6), 2, range(0, 6, 2))),
    "fixed-scale": _on("u16", qnn.Sigmoid, 4, 5),
    "signed-weights": (
        "u8",
        lambda p: p.g.op(qnn.RmsNorm, p.x(1, 5, 8), p.weights(8), axes=(2,), epsilon=1e-3),
    ),
    "wide-weights": (
        "u8",
        lambda p: p.g.op(qnn.MatMul, p.x(2, 5, 2), p.x(2, 2, 4, element=ELEMENTS["u16"])),
    ),
    "norm-group": (
        "i8",
        lambda p: p.g.convert(p.node("LRN", p.g.convert(p.x(2, 4, 3, 5), F32), size=3), p.element),
    ),
    "rms-axes": (
        "float",
        lambda p: p.g.op(qnn.RmsNorm, p.x(2, 3, 4), p.weights(3, 4), axes=(1, 2), epsilon=1e-3),
    ),
    "scatter-rank": _scatter("float", "NONE", 2, 2, 2, 2),
    "scatter-float": _scatter("float", "ADD", 3),
    "scatter-max-u16": _scatter("u16", "MAX", 3),
    "scatter-mul": _scatter("u8", "MUL", 9),
    "scatter-scales": _scatter("u8", "NONE", 3, other_scale=True),
    "gather-batch": (
        "float",
        lambda p: p.g.op(qnn.GatherNd, p.x(2, 5, 3), p.indices(5, 2, 4, 1), batch_dims=1),
    ),
    "gather-form": ("u8", lambda p: p.g.take(p.x(2, 50, 8), p.indices(49, 10, 7), axis=1)),
    "gather-i8": ("i8", lambda p: p.g.take(p.x(50, 8), p.indices(49, 200))),
    "gather-last-row": ("u16", lambda p: p.g.take(p.x(50, 8), p.indices(50, 200))),
    "gather-size": ("float", lambda p: p.g.take(p.x(2000, 32), p.indices(2000, 200_000))),
    "unit-axes": _on("u8", qnn.ReduceMax, 3, 19, 1, 8, axes=(0, 2), keep_dims=True),
    "extreme-of-a-volume": _on(
        "float", qnn.ReduceMax, 1, 4, 3, 3, 3, axes=(2, 3, 4), keep_dims=True
    ),
    "large-sums": ("i32", lambda p: p.g.op(qnn.ReduceSum, _large(p, 9, 5), axes=(1,))),
    "large-argmax": ("i32", lambda p: p.g.op(qnn.Argmax, _large(p, 9, 5), axis=1)),
    "quantize-ties": ("u8", _quantize_and_search),
    "convert-merged": ("u8", _between_ops),
    "cast-stored": (
        "i8",
        lambda p: p.g.cast(p.g.cast(p.g.convert(p.x(9), ELEMENTS["u8"]), U8), I32),
    ),
    "i64-rank": _on("i64", qnn.Cast, 2, 4, 9, 3, 2, element=I32),
    "cast-to-i64": _on("float", qnn.Cast, 4, 5, element=I64),
    "power-of-zero": (
        "float",
        lambda p: p.g.op(qnn.Power, p.given(np.array([-0.0, 0.5]), F32), 2),
    ),
    "cast-u8": _on("bare", qnn.Cast, 40, 50, element=F32),
    "cast-from-narrow": ("float", lambda p: p.g.cast(p.x(4, 5, element=I8), I32)),
    "cast-other": _on("i32", qnn.Cast, 4, 5, element=I8),
    "two-scales": ("u8", lambda p: p.g.op(qnn.Abs, p.g.cast(_stored(p), quantized(U8, 0.02, 140)))),
    "dynamic-shape": ("float", lambda p: p.node("Relu", p.dynamic(p.x(4, 5)))),
    "i64": ("i64", lambda p: p.g.op(qnn.Add, p.given(np.arange(6) << 33, I64), p.x(6))),
    "f64": ("float", lambda p: p.g.cast(p.g.op(qnn.Multiply, p.g.cast(p.x(4, 5), F64), 1e6), F32)),
    "rank": ("float", lambda p: p.g.op(qnn.Maximum, p.x(2, 3, 4, 2, 3), p.x(2, 3, 4, 2, 3))),
    "signed-rank": ("i8", lambda p: p.g.reshape(p.x(2, 2, 3, 4, 6), (-1, 2))),
    "type": _on("bare", qnn.PoolMax2d, *_IMAGE, **_TWO),
    "no-operator": ("float", lambda p: p.node("Hardmax", p.x(4, 5))),
}
