"""ONNX models that the provider alone gets wrong, and their results on ONNX Runtime's CPU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tosa_lite.checking.comparison import Tolerance, first_difference
from tosa_lite.checking.runners.onnx_session import Session
from tosa_lite.numerics import Array
from tosa_lite.numerics.windows import Slide

TYPES = {"float": np.float32, "u8": np.uint8, "i8": np.int8, "u16": np.uint16}
EXACT, ONE_STEP, FP16 = (
    Tolerance(),
    Tolerance(steps=1),
    Tolerance(relative=2e-3, of_scale=2e-3, steps=1),
)


class Graph:
    """Collects cases side by side, so that one preparation of the HTP serves them all.

    With `mixed`, each quantized tensor has a scale of its own, as a quantizer would give it.
    """

    def __init__(
        self, type_name: str, seed: int = 0, *, mixed: bool = False, opset: int = 21
    ) -> None:
        self.dtype, self.mixed, self._opset = np.dtype(TYPES[type_name]), mixed, opset
        self.random = np.random.default_rng(seed)
        self.inputs: list[Array] = []
        self.checks: list[tuple[str, Tolerance]] = []
        self._graph = onnx.GraphProto(name="cases")
        self._count = 0

    def _name(self, stem: str) -> str:
        self._count += 1
        return f"{stem}{self._count}"

    def given(self, values: Array) -> str:
        name, code = self._name("input"), helper.np_dtype_to_tensor_dtype(values.dtype)
        self._graph.input.append(helper.make_tensor_value_info(name, code, values.shape))
        self.inputs.append(values)
        return name

    def const(self, values: Any, dtype: Any = None) -> str:
        name = self._name("const")
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def node(self, op_type: str, *inputs: str, outputs: int = 1, **attrs: Any) -> Any:
        names = [self._name(op_type) for _ in range(outputs)]
        self._graph.node.append(helper.make_node(op_type, inputs, names, names[0], **attrs))
        return names[0] if outputs == 1 else names

    def linear(self, op_type: str, name: str) -> str:
        """A QuantizeLinear or DequantizeLinear whose range is about [-2, 2]."""
        if self.dtype.kind == "f":
            return name
        limits = np.iinfo(self.dtype)
        stretch, middle = self.random.uniform((0.7, 0.4), (1.3, 0.6)) if self.mixed else (1, 0.47)
        steps = limits.max - limits.min
        scale, zero = 4.1 * stretch / steps, limits.min + int(middle * steps)
        return self.node(op_type, name, self.const(scale, np.float32), self.const(zero, self.dtype))

    def x(self, *shape: int, levels: int | None = None) -> str:
        """With few `levels` there are ties, and windows that hold only the lowest value."""
        unit = self.random.random(shape)
        unit = unit if levels is None else np.floor(unit * levels) / levels
        if self.dtype.kind == "f":
            return self.given((4 * unit - 2).astype(np.float16).astype(np.float32))
        limits = np.iinfo(self.dtype)
        stored = np.floor(limits.min + unit * (limits.max - limits.min + 1)).astype(self.dtype)
        return self.linear("DequantizeLinear", self.given(stored))

    def output(
        self, name: str, label: str, tolerance: Tolerance = EXACT, *, real: bool = True
    ) -> None:
        self._graph.output.add(name=self.linear("QuantizeLinear", name) if real else name)
        self.checks.append((label, ONE_STEP if self.mixed and tolerance is EXACT else tolerance))

    def model(self) -> onnx.ModelProto:
        model = helper.make_model(
            self._graph, opset_imports=[helper.make_opsetid("", self._opset)], ir_version=10
        )
        model = onnx.shape_inference.infer_shapes(model)
        for info, array in zip(
            model.graph.output, Session(model.SerializeToString()).run(self.inputs)
        ):
            code = helper.np_dtype_to_tensor_dtype(array.dtype)  # inference is wrong for ceil_mode
            info.CopyFrom(helper.make_tensor_value_info(info.name, code, array.shape))
        del model.graph.value_info[:]
        return model

    def differences(self, model: onnx.ModelProto, outputs: Sequence[Array]) -> list[str]:
        expected = Session(model.SerializeToString()).run(self.inputs)
        return [
            f"{label}: {difference}"
            for (label, tolerance), want, got in zip(self.checks, expected, outputs, strict=True)
            if (difference := first_difference(want, got, tolerance)) is not None
        ]


def pool(
    g: Graph, op_type: str, shape: Sequence[int], *, indices: bool = False, **attrs: Any
) -> None:
    label = f"{op_type} {list(shape)} {attrs}"
    if indices:
        maxima, places = g.node(op_type, g.x(*shape, levels=3), outputs=2, **attrs)
        g.output(maxima, label)
        if len(shape) > 4:  # see the row "i64-rank"
            places = g.node("Cast", places, to=onnx.TensorProto.INT32)
        g.output(places, f"indices of {label}", real=False)
    else:
        g.output(
            g.node(op_type, g.x(*shape), **attrs), label, EXACT if op_type == "MaxPool" else FP16
        )


def rois(random: np.random.Generator, count: int, shape: Sequence[int], scale: float) -> Array:
    """Some are inverted and some off the image. fp16 holds them all, and many lie on a half."""
    images, _, height, width = shape
    corners = random.uniform(-0.3, 1.3, (count, 2, 2)) * (width, height)
    corners[count // 8 :].sort(axis=1)
    corners = np.rint(corners.reshape(count, 4) * 4) / 4 / scale
    return np.c_[random.integers(0, images, count), corners].astype(np.float16).astype(np.float32)


def roi_pool(
    g: Graph,
    shape: Sequence[int],
    count: int,
    source: str,
    scale: float = 0.0625,
    bins: Sequence[int] = (7, 7),
) -> None:
    """`source` is "constant", "run-time", or one of those followed by " quantized"."""
    boxes, make = rois(g.random, count, shape, scale), g.const if "constant" in source else g.given
    if source.endswith("quantized"):
        step = 1 / 8
        stored = make(np.rint(boxes / step + 20000).astype(np.uint16))
        name = g.node(
            "DequantizeLinear", stored, g.const(step, np.float32), g.const(20000, np.uint16)
        )
    else:
        name = make(boxes)
    pooled = g.node("MaxRoiPool", g.x(*shape), name, pooled_shape=bins, spatial_scale=scale)
    g.output(pooled, f"MaxRoiPool {list(shape)}, {count} {source} ROIs at {scale}, {bins}")


def scatter(
    g: Graph,
    reduction: str,
    shape: Sequence[int],
    written: Sequence[int],
    axis: int,
    *,
    constant: bool = False,
) -> None:
    indices = g.random.integers(-shape[axis], shape[axis], written)
    indices = indices.astype(np.int32 if len(shape) > 4 else np.int64)  # see the row "i64-rank"
    inputs = g.x(*shape), (g.const if constant else g.given)(indices), g.x(*written)
    label = f"ScatterElements {reduction} {list(shape)} {list(written)} axis {axis}"
    result = g.node("ScatterElements", *inputs, axis=axis, reduction=reduction)
    g.output(result, label, FP16._replace(relative=1e-2) if reduction in ("add", "mul") else EXACT)


def _scatter_case(reduction: str) -> Callable[[Graph], None]:
    return lambda g: scatter(g, reduction, (3, 6, 5), (2, 9, 5), -2)


NAMED: dict[str, Callable[[Graph], None]] = {
    "300 constant ROIs": lambda g: roi_pool(g, (1, 4, 19, 25), 300, "constant"),
    "run-time ROIs": lambda g: roi_pool(g, (2, 4, 14, 19), 40, "run-time"),
    "dilated maximum": lambda g: pool(
        g,
        "MaxPool",
        (2, 3, 9, 10),
        kernel_shape=(3, 2),
        dilations=(2, 3),
        strides=(2, 1),
        pads=(1, 1, 0, 1),
    ),
    "indices": lambda g: pool(
        g,
        "MaxPool",
        (2, 3, 7, 8),
        indices=True,
        kernel_shape=(3, 3),
        strides=(2, 2),
        pads=(1, 1, 1, 1),
    ),
    "3-D maximum": lambda g: pool(
        g,
        "MaxPool",
        (2, 3, 5, 6, 7),
        kernel_shape=(2, 3, 2),
        strides=(2, 1, 2),
        pads=(1, 1, 0, 0, 1, 1),
    ),
    "ceil_mode in padding": lambda g: pool(
        g,
        "MaxPool",
        (1, 3, 5, 5),
        kernel_shape=(2, 2),
        strides=(2, 2),
        pads=(1, 1, 1, 1),
        ceil_mode=1,
    ),
    "overhanging average": lambda g: pool(
        g, "AveragePool", (1, 3, 8, 8), kernel_shape=(3, 3), strides=(2, 2), ceil_mode=1
    ),
    "dilated average": lambda g: pool(
        g, "AveragePool", (2, 3, 9, 8), kernel_shape=(3, 2), dilations=(2, 2), pads=(1, 1, 2, 0)
    ),
    **{f"scatter {name}": _scatter_case(name) for name in ("none", "add", "mul", "max", "min")},
}


def _random_pool(g: Graph) -> None:
    def draw(low: int, high: int) -> int:
        return int(g.random.integers(low, high + 1))

    is_max, ceil_mode, window, sizes = draw(0, 1), draw(0, 1), [], []
    axes, most_dilation = (1, 2, 2, 2, 3)[draw(0, 4)], draw(1, 3)
    while len(window) < axes:
        kernel = draw(1, 4)
        slide = Slide(
            kernel, draw(1, 3), draw(1, most_dilation), draw(0, kernel - 1), draw(0, kernel - 1)
        )
        size = draw(1, 11)
        if (
            slide.travel(size) >= 0
            and slide.inside(size, slide.outputs(size, bool(ceil_mode))).length.all()
        ):
            window.append(slide)
            sizes.append(size)
    kernel_shape, strides, dilations, before, after = zip(*window)
    attrs = {"kernel_shape": kernel_shape, "strides": strides, "dilations": dilations}
    attrs |= {"pads": before + after, "ceil_mode": ceil_mode}
    attrs["storage_order" if is_max else "count_include_pad"] = draw(0, 1)
    shape = (draw(1, 2), draw(1, 5), *sizes)
    pool(
        g, "MaxPool" if is_max else "AveragePool", shape, indices=bool(is_max * draw(0, 1)), **attrs
    )


def _random_windows(g: Graph) -> None:
    """Padded windows with a pool after each, side by side, so that they share the HTP's memory."""
    tolerance = FP16._replace(steps=3 * g.dtype.itemsize)  # up to three scales, one after another
    for op_type in ("MaxPool", "AveragePool", "Pad"):
        kernel, strides, dilations = g.random.integers(
            ((2,), (1,), (1,)), ((5,), (3,), (4,)), (3, 2)
        )
        pads = g.random.integers(0, kernel, (2, 2))
        sizes = kernel * dilations + g.random.integers(2, 20, 2)
        shape = (*g.random.integers(1, (3, 34)).tolist(), *sizes.tolist())
        attrs = {"kernel_shape": kernel, "strides": strides, "pads": pads.ravel()}
        if op_type == "Pad":
            y = g.node("Pad", g.x(*shape), g.const(np.pad(pads, ((0, 0), (2, 0))).ravel()))
        elif op_type == "MaxPool":
            y = g.node(op_type, g.x(*shape), dilations=dilations, **attrs)
        else:
            y = g.node(op_type, g.x(*shape), count_include_pad=1, **attrs)
        y = g.linear("DequantizeLinear", g.linear("QuantizeLinear", y))
        label = f"{op_type} {list(shape)} {attrs} {dilations}"
        g.output(g.node("MaxPool", y, kernel_shape=(2, 2)), label, tolerance)


def _random_scatter(g: Graph) -> None:
    shape = g.random.integers(1, 7, g.random.integers(1, 6))
    axis, written = int(g.random.integers(-len(shape), len(shape))), g.random.integers(1, shape + 1)
    written[axis] = g.random.integers(1, 10)
    reduction = str(g.random.choice(["none", "add", "mul", "max", "min"]))
    scatter(g, reduction, shape.tolist(), written.tolist(), axis, constant=g.random.random() < 0.25)


def _random_roi_pool(g: Graph) -> None:
    shape, bins = g.random.integers(1, (3, 6, 20, 20)).tolist(), g.random.integers(1, 8, 2).tolist()
    source = g.random.choice(["constant", "run-time"]) + g.random.choice(["", "", " quantized"])
    scale = float(g.random.choice([1, 0.5, 0.0625, 0.1, 0.3, 1.7]))
    roi_pool(g, shape, int(g.random.integers(1, 30)), str(source), scale, bins)


RANDOM = {
    "pool": _random_pool,
    "window": _random_windows,
    "scatter": _random_scatter,
    "roi": _random_roi_pool,
}
