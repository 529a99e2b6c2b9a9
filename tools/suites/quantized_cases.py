"""Single quantized layers as ONNX models: DequantizeLinear, some float nodes, QuantizeLinear."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import onnx

from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import run_on_onnx_runtime
from tosa_lite.numerics import Array

TYPES = "int8", "uint8", "int16", "uint16"
Shape = tuple[int, ...]
_INPUT_RANGES = {"x": (-2.3, 3.1), "u": (-1.4, 0.9)}
_OPSET = 21


class Weights(NamedTuple):
    """Random, and quantized with a scale for each index of `axis`, or with one."""

    shape: Shape
    axis: int | None = 0
    dtype: str = "int8"  # an unsigned one gets zero points


class Case(NamedTuple):
    """`nodes` compute y from x and perhaps u. `steps` is how far y may be from ONNX Runtime's."""

    nodes: str
    shapes: tuple[Shape, ...]
    constants: Mapping[str, object] = {}
    steps: int = 1
    keeps_scale: bool = False
    steps_in_16_bits: int | None = None  # where a table interpolates

    def allowed_steps(self, dtype: str) -> int:
        if np.dtype(dtype).itemsize == 1:
            return self.steps
        return self.steps_in_16_bits or max(self.steps, 0 if self.keeps_scale else 1)


def parameters(low: Array | float, high: Array | float, dtype: str) -> tuple[Array, Array]:
    """The scale and the zero point that cover a range."""
    low, high, limits = np.minimum(low, 0), np.maximum(high, 0), np.iinfo(dtype)
    scale = np.asarray((high - low) / (limits.max - limits.min), np.float32)
    return scale, np.asarray(np.rint(limits.min - low / scale)).astype(dtype)


def _weights(name: str, spec: Weights, rng: np.random.Generator) -> tuple[str, dict[str, Array]]:
    limits, channels = np.iinfo(spec.dtype), () if spec.axis is None else (spec.shape[spec.axis],)
    stored = rng.integers(limits.min, limits.max, spec.shape, spec.dtype, endpoint=True)
    scale = np.asarray(rng.uniform(0.5, 2, channels) / limits.max, np.float32)
    zero = np.asarray(rng.uniform(0.3, 0.7, channels) * limits.max * (limits.min == 0))
    node = f"{name} = DequantizeLinear<axis = {spec.axis or 0}>({name}q, {name}s, {name}z)"
    return node, {f"{name}q": stored, f"{name}s": scale, f"{name}z": zero.astype(spec.dtype)}


def built(case: Case, dtype: str, seed: int = 0) -> tuple[onnx.ModelProto, list[Array]]:
    """The model, with integer inputs and outputs, and random inputs for it."""
    rng, limits = np.random.default_rng(seed), np.iinfo(dtype)
    nodes, constants, inputs, declared = [], {}, [], []
    for (name, ends), shape in zip(_INPUT_RANGES.items(), case.shapes):
        constants[f"{name}s"], constants[f"{name}z"] = parameters(*ends, dtype)
        nodes.append(f"{name} = DequantizeLinear({name}q, {name}s, {name}z)")
        inputs.append(rng.integers(limits.min, limits.max, shape, dtype, endpoint=True))
        declared.append(f"{dtype}{list(shape)} {name}q")
    for name, value in case.constants.items():
        if isinstance(value, Weights):
            node, own = _weights(name, value, rng)
            nodes.append(node)
            constants |= own
        elif isinstance(value, tuple):  # the shape of random floats
            constants[name] = rng.normal(size=value).astype(np.float32)
        else:
            array = np.asarray(value)
            constants[name] = array.astype(np.float32) if array.dtype.kind == "f" else array
    head, body = f"({', '.join(declared)})", " ".join([*nodes, case.nodes])
    if re.search(r"y = Arg", case.nodes):
        return model(f"{head} => (int64[] y) {{ {body} }}", _OPSET, **constants), inputs
    (reals,) = run_on_onnx_runtime(
        model(f"{head} => (float[] y) {{ {body} }}", _OPSET, **constants), inputs
    )
    finite = reals[np.isfinite(reals)]
    # A little is left to saturate. An empty bin of an ROI pool holds the lowest float.
    ends = np.quantile(finite[np.abs(finite) < 1e30], [0.01, 0.99])
    own = parameters(*(_INPUT_RANGES["x"] if case.keeps_scale else ends), dtype)
    constants["ys"], constants["yz"] = own
    graph = f"{head} => ({dtype}{list(reals.shape)} yq) {{ {body} yq = QuantizeLinear(y, ys, yz) }}"
    return model(graph, _OPSET, **constants), inputs


IMAGE, SMALL, ROWS = (1, 6, 9, 10), (1, 4, 5, 5), (2, 5, 24)


def _conv(attributes: str, weights: Weights | Shape, x: Shape = IMAGE, op: str = "Conv") -> Case:
    shape = weights.shape if isinstance(weights, Weights) else weights
    groups = int(match[1]) if (match := re.search(r"group = (\d+)", attributes)) else 1
    bias = (shape[0] if op == "Conv" else shape[1] * groups,)
    return Case(f"y = {op}<{attributes}>(x, w, b)", (x,), {"w": weights, "b": bias})


def _transposed(attributes: str, shape: Shape, x: Shape = SMALL) -> Case:
    return _conv(attributes, Weights(shape, 1), x, "ConvTranspose")


def _pool(op: str, attributes: str, x: Shape = IMAGE, **options: bool) -> Case:
    steps = int(op == "AveragePool")
    return Case(f"y = {op}<{attributes}>(x)", (x,), steps=steps, **options)


def _resize(attributes: str, size: Shape, x: Shape = SMALL) -> Case:
    nodes, sizes = f"y = Resize<{attributes}>(x, , , sizes)", [*x[:2], *size]
    if "nearest" in attributes:
        return _move(nodes, x, sizes=sizes)
    return Case(nodes, (x,), {"sizes": sizes}, steps_in_16_bits=3)


def _curve(nodes: str, steps_in_16_bits: int = 3, **constants: object) -> Case:
    return Case(nodes, ((1, 4, 16, 16),), constants, 0, steps_in_16_bits=steps_in_16_bits)


def _move(nodes: str, x: Shape = IMAGE, **constants: object) -> Case:
    return Case(nodes, (x,), constants, 0, keeps_scale=True)


def _norm(nodes: str, x: Shape, channels: Shape) -> Case:
    return Case(nodes, (x,), {"g": channels, "b": channels})


_SAME = "pads = [1, 1, 1, 1]"
_ROIS = [[0.0, 0, 0, 6, 4], [0, 2, 1, 9, 8], [0, 20, 20, 30, 30]]
_PLACES = np.random.default_rng(0).integers(0, 5, SMALL)

CASES = {
    "conv": _conv(_SAME, Weights((5, 6, 3, 3))),
    "conv, one scale": _conv("strides = [2, 2]", Weights((5, 6, 2, 3), None)),
    "conv, unsigned weights": _conv(_SAME, Weights((5, 6, 3, 3), None, "uint8")),
    "conv, a zero point for each channel": _conv(_SAME, Weights((5, 6, 3, 3), 0, "uint8")),
    "conv, weights of 16 bits": _conv(_SAME, Weights((5, 6, 3, 3), 0, "int16")),
    "conv, float weights": _conv(_SAME, (5, 6, 3, 3))._replace(steps_in_16_bits=3),
    "conv, depthwise": _conv(f"group = 6, {_SAME}, strides = [2, 1]", Weights((6, 1, 3, 3))),
    "conv, two filters a channel": _conv(f"group = 6, {_SAME}", Weights((12, 1, 3, 3))),
    "conv, small groups": _conv("group = 10", Weights((40, 4, 1, 1)), (1, 40, 3, 3)),
    "conv, large groups": _conv("group = 2", Weights((6, 20, 2, 2)), (2, 40, 3, 3)),
    "conv, one axis": _conv("pads = [2, 1], strides = [2]", Weights((4, 3, 5)), (2, 3, 20)),
    "conv, three axes": _conv(
        "pads = [1, 0, 1, 1, 0, 1], strides = [2, 1, 1]", Weights((4, 3, 3, 2, 3)), (1, 3, 5, 4, 4)
    ),
    "conv, stem": _conv(
        "strides = [2, 2], pads = [3, 3, 3, 3]", Weights((8, 3, 7, 7)), (1, 3, 12, 12)
    ),
    "conv, stem of stride 1": _conv("pads = [2, 2, 2, 2]", Weights((8, 1, 5, 5)), (1, 1, 8, 12)),
    "conv, patches": _conv("strides = [4, 4]", Weights((8, 3, 4, 4)), (1, 3, 20, 20)),
    "conv, overlapping patches": _conv(
        "strides = [4, 5], pads = [2, 3, 2, 3]", Weights((8, 3, 7, 7)), (2, 3, 21, 23)
    ),
    "conv, depthwise patches": _conv(
        f"group = 6, strides = [4, 6], {_SAME}", Weights((6, 1, 4, 3)), (1, 6, 13, 14)
    ),
    "conv, dilated": _conv("dilations = [3, 4], pads = [3, 4, 3, 4]", Weights((5, 6, 3, 3))),
    "conv, dilated unevenly": _conv(
        "dilations = [3, 3], pads = [1, 3, 4, 0]", Weights((5, 6, 3, 2))
    ),
    "conv, dilated past the image": _conv(
        "dilations = [12, 6], pads = [12, 6, 12, 6]", Weights((5, 6, 3, 3))
    ),
    "conv, depthwise dilated": _conv(
        "group = 6, dilations = [4, 4], pads = [4, 4, 4, 4]", Weights((6, 1, 3, 3))
    ),
    "conv and relu6": Case(
        "c = Conv(x, w) y = Clip(c, low, high)",
        (IMAGE,),
        {"w": Weights((5, 6, 1, 1)), "low": 0.5, "high": 2.0},
    ),
    "conv after a pad": Case(
        "p = Pad(x, pads) y = Conv(p, w)",
        (IMAGE,),
        {"w": Weights((5, 6, 3, 3)), "pads": [0, 0, 1, 2, 0, 0, 0, 1]},
    ),
    "conv and pixel shuffle": Case(
        'c = Conv(x, w) y = DepthToSpace<blocksize = 2, mode = "CRD">(c)',
        (IMAGE,),
        {"w": Weights((12, 6, 1, 1))},
    ),
    "transposed conv": _transposed(f"strides = [2, 2], {_SAME}", (4, 3, 4, 4)),
    "transposed conv, stride 3": _transposed(
        "strides = [3, 4], pads = [1, 0, 2, 1], output_padding = [1, 2]", (4, 3, 5, 3)
    ),
    "transposed conv, groups": _transposed("group = 2, strides = [2, 2]", (4, 3, 2, 2)),
    "transposed conv, depthwise": _transposed("group = 4, strides = [2, 2]", (4, 1, 3, 3)),
    "transposed conv, dilated": _transposed("dilations = [2, 2]", (4, 3, 3, 3)),
    "transposed conv, one axis": _transposed("strides = [2]", (4, 3, 4), (1, 4, 9)),
    "gemm": Case("y = Gemm<transB = 1>(x, w, b)", ((3, 20),), {"w": Weights((7, 20)), "b": (7,)}),
    "matmul by a constant": Case("y = MatMul(x, w)", (ROWS,), {"w": Weights((24, 7), 1)}),
    "matmul of a constant": Case("y = MatMul(w, x)", (ROWS,), {"w": Weights((7, 5))}),
    "matmul": Case("y = MatMul(x, u)", ((2, 3, 5, 8), (3, 8, 6))),
    "add": Case("y = Add(x, u)", (IMAGE, IMAGE)),
    "add, broadcast": Case("y = Add(x, u)", (IMAGE, (6, 1, 1))),
    "add a quantized constant": Case("y = Add(x, c)", (ROWS,), {"c": Weights((24,), None)}),
    "sub": Case("y = Sub(u, x)", (IMAGE, IMAGE)),
    "sub from floats": Case("y = Sub(c, x)", (ROWS,), {"c": (5, 24)}),
    "mul": Case("y = Mul(x, u)", (IMAGE, (1, 6, 1, 1))),
    "mul by floats": Case("y = Mul(c, x)", (ROWS,), {"c": (24,)}),
    "div by floats": Case("y = Div(x, c)", (ROWS,), {"c": np.linspace(1, 3, 24)}),
    "max": Case("y = Max(x, u)", (IMAGE, IMAGE), steps=0),
    "prelu": Case("y = PRelu(x, c)", (IMAGE,), {"c": (6, 1, 1)}),
    "batch norm": Case(
        "y = BatchNormalization(x, g, b, m, v)",
        (IMAGE,),
        {"g": (6,), "b": (6,), "m": (6,), "v": np.linspace(0.5, 2, 6)},
    ),
    "requantize": _curve("y = Identity(x)", 1),
    "relu": _move("y = Relu(x)"),
    "leaky relu": _curve("y = LeakyRelu<alpha = 0.2>(x)", 1),
    "tanh": _curve("y = Tanh(x)"),
    "gelu": _curve("y = Gelu(x)"),
    "elu": _curve("y = Elu(x)"),
    "silu": _curve("s = Sigmoid(x) y = Mul(x, s)"),
    "mean of an image": Case("y = GlobalAveragePool(x)", ((1, 32, 7, 7),)),
    "mean of a large image": Case("y = GlobalAveragePool(x)", ((2, 12, 67, 71),)),
    "mean of tokens": Case("y = ReduceMean<keepdims = 0>(x, a)", (ROWS,), {"a": [1]}),
    "mean of channels": Case("y = ReduceMean(x, a)", (ROWS,), {"a": [-1]}),
    "sum": Case("y = ReduceSum(x, a)", (IMAGE,), {"a": [1, 3]}),
    "reduce max": _move("y = ReduceMax(x, a)", a=[1]),
    "average pool": _pool("AveragePool", "kernel_shape = [2, 2], strides = [2, 2]"),
    "average pool, one scale": _pool(
        "AveragePool", f"kernel_shape = [3, 3], {_SAME}, count_include_pad = 1", keeps_scale=True
    ),
    "average pool, uncounted padding": _pool(
        "AveragePool", f"kernel_shape = [3, 3], strides = [2, 2], {_SAME}, ceil_mode = 1"
    ),
    "average pool, patches": _pool(
        "AveragePool", "kernel_shape = [4, 4], strides = [4, 4]", (1, 4, 20, 20), keeps_scale=True
    ),
    "average pool, large window": _pool(
        "AveragePool", "kernel_shape = [9, 9], pads = [4, 4, 4, 4]"
    ),
    "max pool": _pool("MaxPool", f"kernel_shape = [3, 3], strides = [2, 2], {_SAME}"),
    "max pool, wide stride": _pool("MaxPool", f"kernel_shape = [4, 3], strides = [4, 5], {_SAME}"),
    "max pool, dilated": _pool("MaxPool", "kernel_shape = [2, 2], dilations = [3, 2]"),
    "roi pool": _move("y = MaxRoiPool<pooled_shape = [2, 2]>(x, r)", r=_ROIS),
    "scatter": Case(
        "y = ScatterElements<axis = 2>(x, i, u)", (SMALL, (1, 4, 1, 5)), {"i": _PLACES[:, :, :1]}, 0
    ),
    "scatter max": Case(
        'y = ScatterElements<axis = 3, reduction = "max">(x, i, u)',
        (SMALL, SMALL),
        {"i": _PLACES},
        0,
    ),
    "scatter add": Case(
        'y = ScatterElements<axis = 3, reduction = "add">(x, i, u)', (SMALL, SMALL), {"i": _PLACES}
    ),
    "concat": Case("y = Concat<axis = 1>(x, u, c)", (SMALL, SMALL), {"c": SMALL}, 0),
    "pad": Case("y = Pad(x, p, c)", (SMALL,), {"p": [0, 1, 0, 2, 0, 0, 1, 0], "c": 0.7}, 0),
    "pad, reflected": _move('y = Pad<mode = "reflect">(x, p)', p=[0, 0, 2, 2, 0, 0, 2, 2]),
    "slice backwards": _move("y = Slice(x, a, b, c, d)", a=[-1], b=[-99], c=[1], d=[-1]),
    "gather": _move("y = Gather<axis = 2>(x, i)", i=[8, 0, 3, 3, 5, 1, 7]),
    "space to depth": _move("y = SpaceToDepth<blocksize = 2>(x)", (1, 3, 8, 12)),
    "channel shuffle": _move(
        "g = Reshape(x, a) t = Transpose<perm = [0, 1, 2, 4, 3]>(g) y = Reshape(t, b)",
        (1, 5, 6, 12),
        a=[1, 5, 6, 3, 4],
        b=[1, 5, 6, 12],
    ),
    "transpose": _move("y = Transpose<perm = [3, 0, 4, 2, 1]>(x)", (2, 3, 4, 5, 6)),
    "nearest": _resize(
        'mode = "nearest", coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"',
        (10, 10),
    ),
    "nearest, unevenly": _resize('mode = "nearest"', (15, 7)),
    "bilinear": _resize('mode = "linear"', (10, 20)),
    "bilinear, aligned corners": _resize(
        'mode = "linear", coordinate_transformation_mode = "align_corners"', (13, 11)
    ),
    "bilinear of one pixel": _resize('mode = "linear"', (4, 4), (1, 16, 1, 1)),
    "bicubic": _resize('mode = "cubic"', (10, 8)),
    "softmax": Case("y = Softmax(x)", (ROWS,)),
    "softmax of channels": Case("y = Softmax<axis = 1>(x)", (IMAGE,)),
    "softmax of a long row": Case("y = Softmax(x)", ((2, 1000),), steps_in_16_bits=3),
    "log softmax": Case("y = LogSoftmax(x)", (ROWS,), steps_in_16_bits=32),
    "layer norm": _norm("y = LayerNormalization(x, g, b)", ROWS, (24,)),
    "layer norm of two axes": _norm(
        "y = LayerNormalization<axis = 1>(x, g, b)", (2, 30, 40), (40,)
    ),
    "instance norm": _norm("y = InstanceNormalization(x, g, b)", IMAGE, (6,)),
    "group norm": _norm("y = GroupNormalization<num_groups = 2>(x, g, b)", IMAGE, (6,)),
    "argmax": _move("y = ArgMax<axis = 1>(x)"),
    "argmax of a long row": _move("y = ArgMax<axis = 1, keepdims = 0>(x)", (3, 1000)),
    "argmin": _move("y = ArgMin<axis = 3>(x)"),
}
