"""Random graphs of several ONNX nodes, each of which mostly reads the one before."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tools.suites.qnn_models import Sample
from tosa_lite.ir.diagnostics import Error
from tosa_lite.numerics import Array, Undefined

_OPSET = 21
_OTHER_SEEDS = 1 << 32
_MAX_ELEMENTS = 20_000
_LEAST_SPREAD, _LARGEST_VALUE = 0.05, 100  # outside these, fp16 itself would be to blame
_SIZES = (1, 1, 2, 3, 4, 4, 5, 7, 8, 8, 10, 12, 16)


class Graph(NamedTuple):
    """In f32. `values` has every tensor, so that any run of its nodes is a model."""

    nodes: list[onnx.NodeProto]
    values: dict[str, Array]
    constants: set[str]

    def sample(self) -> Sample:
        made = [name for node in self.nodes for name in node.output]
        read = list(dict.fromkeys(name for node in self.nodes for name in node.input if name))
        inputs = [name for name in read if name not in made and name not in self.constants]
        graph = helper.make_graph(
            self.nodes,
            "main",
            list(map(self._info, inputs)),
            [self._info(name) for name in made if name not in read],
            [numpy_helper.from_array(self.values[n], n) for n in read if n in self.constants],
        )
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        return Sample(model, [self.values[name] for name in inputs])

    def _info(self, name: str) -> onnx.ValueInfoProto:
        if name not in self.values:
            return onnx.ValueInfoProto(name=name)
        code = helper.np_dtype_to_tensor_dtype(self.values[name].dtype)
        return helper.make_tensor_value_info(name, code, self.values[name].shape)


class _Unfit(Exception):
    """The node that was drawn does not suit its input."""


class _Maker:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.graph = Graph([], {}, set())
        rank = self.pick(2, 3, 3, 4, 4, 4, 4, 4, 5)
        self.x = self.given(self.reals(self.pick(1, 1, 2), *self.picks(rank - 1, *_SIZES)))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.graph.values[self.x].shape

    def pick(self, *choices: Any) -> Any:
        return choices[self.random.integers(len(choices))]

    def picks(self, count: int, *choices: Any) -> list[Any]:
        return [self.pick(*choices) for _ in range(count)]

    def axis(self) -> int:
        return int(self.random.integers(len(self.shape)))

    def reals(self, *shape: int, bound: float = 2) -> Array:
        return self.random.uniform(-bound, bound, shape).astype(np.float16).astype(np.float32)

    def given(self, values: Array) -> str:
        name = f"v{len(self.graph.values)}"
        self.graph.values[name] = values
        return name

    def const(self, values: Any) -> str:
        values = np.asarray(values)
        name = self.given(values.astype(np.float32) if values.dtype.kind == "f" else values)
        self.graph.constants.add(name)
        return name

    def weights(self, *shape: int, terms: int = 1) -> str:
        return self.const(self.reals(*shape, bound=1.5 / terms**0.5))

    def other(self, shape: Sequence[int]) -> str:
        """An earlier tensor of this shape, a new input or a constant."""
        made = [name for node in self.graph.nodes for name in node.output]
        values = self.graph.values
        alike = [n for n in made if (values[n].shape, values[n].dtype) == (shape, np.float32)]
        if len(alike) > 1 and self.pick(True, False):
            return self.pick(*alike[:-1])
        return self.pick(self.given, self.const)(self.reals(*shape))

    def broadcastable(self) -> tuple[int, ...]:
        return self.pick(self.shape, tuple(self.pick(1, size) for size in self.shape), ())

    def node(self, op_type: str, *inputs: str, outputs: int = 1, **attrs: Any) -> str:
        """Runs it, and returns its first output."""
        names = [f"v{len(self.graph.values)}_{index}" for index in range(outputs)]
        node = helper.make_node(op_type, inputs, names, f"{op_type}_{names[0]}", **attrs)
        try:
            results = self.graph._replace(nodes=[node]).sample().expected()
        except (Error, Undefined):
            raise _Unfit from None
        if not all(map(_is_tame, results)):
            raise _Unfit
        self.graph.values.update(zip(names, results))
        self.graph.nodes.append(node)
        return names[0]


def _is_tame(values: Array) -> bool:
    if not values.ndim or not 1 < values.size <= _MAX_ELEMENTS:
        return False
    if values.dtype.kind != "f":
        return True
    return bool(np.abs(values).max() < _LARGEST_VALUE and np.ptp(values) > _LEAST_SPREAD)


def _unary(m: _Maker) -> str:
    smooth = "Relu Relu Sigmoid Tanh Neg Abs HardSigmoid HardSwish LeakyRelu Elu Gelu Softsign Erf"
    return m.node(m.pick(*smooth.split()), m.x)


def _rarer_unary(m: _Maker) -> str:
    return m.node(m.pick("Exp", "Sin", "Cos", "Atan", "Softplus", "Mish", "Selu"), m.x)


def _gated_convolution(m: _Maker) -> str:
    x = _convolution(m)
    return m.node("Mul", x, m.node(m.pick("Sigmoid", "Sigmoid", "HardSigmoid"), x))


def _of_positive_values(m: _Maker) -> str:
    """The values are raised first, to where these functions do not magnify their rounding."""
    values = m.graph.values[m.x]
    least = m.pick(0.5, 1, 2) * float(np.ptp(values))
    raised = m.node("Add", m.x, m.const(least - values.min()))
    op_type = m.pick("Sqrt", "Log", "Reciprocal", "Div")
    numerator = [m.other(m.broadcastable())] if op_type == "Div" else []
    return m.node(op_type, *numerator, raised)


def _by_channel(m: _Maker) -> str:
    if len(m.shape) < 2:
        raise _Unfit
    channels = m.shape[1]
    if m.pick(True, False):
        return m.node("PRelu", m.x, m.weights(channels, *[1] * (len(m.shape) - 2)))
    variance = m.const(1 + np.abs(m.reals(channels)))
    return m.node("BatchNormalization", m.x, *(m.weights(channels) for _ in range(3)), variance)


def _blocks(m: _Maker) -> str:
    if m.pick(True, False):
        return m.node("SpaceToDepth", m.x, blocksize=2)
    return m.node("DepthToSpace", m.x, blocksize=2, mode=m.pick("DCR", "CRD"))


def _layer(m: _Maker) -> str:
    rows, outputs = m.node("Flatten", m.x, axis=m.axis()), m.pick(*_SIZES)
    inner = m.graph.values[rows].shape[1]
    weight = m.weights(outputs, inner, terms=inner)
    return m.node("Gemm", rows, weight, m.weights(outputs), transB=1)


def _with_parameter(m: _Maker) -> str:
    op_type, values = m.pick(("Clip", (-0.5, 1.0)), ("Clip", (0.0, 6.0)), ("Pow", (2.0,)))
    return m.node(op_type, m.x, *map(m.const, values))


def _binary(m: _Maker) -> str:
    operands = [m.x, m.other(m.broadcastable())][:: m.pick(1, 1, -1)]
    return m.node(m.pick("Add", "Add", "Mul", "Mul", "Sub", "Max", "Min"), *operands)


def _select(m: _Maker) -> str:
    mask = m.pick(m.given, m.const)(np.asarray(m.random.random(m.broadcastable()) < 0.5))
    return m.node("Where", mask, m.x, m.other(m.broadcastable()))


def _window(m: _Maker) -> tuple[list[int], dict[str, Any]]:
    axes = len(m.shape) - 2
    if axes < 1:
        raise _Unfit
    kernel = m.pick([m.pick(1, 2, 3, 3)] * axes, m.picks(axes, 1, 2, 3, 4))
    strides = m.pick([1] * axes, [2] * axes, m.picks(axes, 1, 2, 3))
    pads = m.pick([n // 2 for n in kernel] * 2, [int(m.random.integers(n)) for n in kernel * 2])
    return kernel, {"strides": strides, "pads": m.pick(pads, pads, [0, 0] * axes)}


def _convolution(m: _Maker) -> str:
    kernel, attrs = _window(m)
    channels = m.shape[1]
    group, outputs = m.pick((1, m.pick(*_SIZES)), (1, channels), (channels, channels))
    weight = m.weights(
        outputs, channels // group, *kernel, terms=channels // group * np.prod(kernel)
    )
    bias = m.pick([], [m.weights(outputs)])
    dilations = [m.pick(1, 1, 1, 2)] * len(kernel)
    return m.node("Conv", m.x, weight, *bias, group=group, dilations=dilations, **attrs)


def _transposed_convolution(m: _Maker) -> str:
    kernel, attrs = _window(m)
    weight = m.weights(m.shape[1], m.pick(*_SIZES), *kernel, terms=m.shape[1] * np.prod(kernel))
    return m.node("ConvTranspose", m.x, weight, **attrs)


def _pool(m: _Maker) -> str:
    kernel, attrs = _window(m)
    op_type = m.pick("MaxPool", "MaxPool", "AveragePool", "AveragePool", "GlobalAveragePool")
    if op_type == "GlobalAveragePool":
        return m.node(op_type, m.x)
    if any(n > size for n, size in zip(kernel, m.shape[2:])):
        raise _Unfit  # ONNX Runtime takes some of these, though ONNX gives them no output
    attrs |= {"count_include_pad": m.pick(0, 1)} if op_type == "AveragePool" else {}
    return m.node(op_type, m.x, kernel_shape=kernel, **attrs)


def _resize(m: _Maker) -> str:
    sizes = [*m.shape[:2], *(m.pick(2 * size, size + 1, (size + 1) // 2) for size in m.shape[2:])]
    mapping = m.pick("half_pixel", "asymmetric", "align_corners")
    attrs = {"mode": m.pick("nearest", "linear"), "coordinate_transformation_mode": mapping}
    return m.node("Resize", m.x, "", "", m.const(sizes), nearest_mode="floor", **attrs)


def _pad(m: _Maker) -> str:
    pads = m.picks(2 * len(m.shape), 0, 0, 0, 0, 0, 1, 1, 2, -1)
    mode = m.pick("constant", "constant", "reflect", "edge")
    return m.node("Pad", m.x, m.const(pads), mode=mode)


def _slice(m: _Maker) -> str:
    axis = m.axis()
    start, stop = sorted(m.random.integers(m.shape[axis] + 1, size=2))
    return m.node("Slice", m.x, *(m.const([n]) for n in (start, stop, axis, m.pick(1, 1, 2))))


def _concat(m: _Maker) -> str:
    parts = [m.x, m.other(m.shape)][:: m.pick(1, -1)]
    return m.node("Concat", *parts, axis=m.axis())


def _split(m: _Maker) -> str:
    return m.node("Split", m.x, outputs=2, axis=m.axis(), num_outputs=2)


def _transpose(m: _Maker) -> str:
    return m.node("Transpose", m.x, perm=m.random.permutation(len(m.shape)).tolist())


def _reshape(m: _Maker) -> str:
    axis, shape = m.axis(), list(m.shape)
    shape[axis : axis + 2] = m.pick([-1], [2, -1, *shape[axis + 1 : axis + 2]], [1, -1])
    if len(shape) > 5:
        raise _Unfit
    return m.node("Reshape", m.x, m.const(shape))


def _repeat(m: _Maker) -> str:
    if m.pick(True, False):
        return m.node("Tile", m.x, m.const(m.picks(len(m.shape), 1, 1, 2)))
    return m.node("Expand", m.x, m.const([3 if size == 1 else 1 for size in m.shape]))


def _gather(m: _Maker) -> str:
    axis = m.axis()
    shape, size = m.pick((), (5,), (2, 3)), m.shape[axis]
    if len(m.shape) + len(shape) > 6:
        raise _Unfit
    indices = np.asarray(m.random.integers(m.pick(0, -size), size, shape))
    return m.node("Gather", m.x, m.pick(m.given, m.const)(indices), axis=axis)


def _reduce(m: _Maker) -> str:
    axes = m.const(sorted({m.axis(), m.axis()})[: m.pick(1, 2)])
    op_type = m.pick("ReduceMean", "ReduceSum", "ReduceMax", "ReduceMin")
    return m.node(op_type, m.x, axes, keepdims=m.pick(0, 1))


def _product(m: _Maker) -> str:
    *batch, _, inner = m.shape if len(m.shape) > 1 else (1, *m.shape)
    shape = *m.pick([], batch), inner, m.pick(*_SIZES)
    return m.node("MatMul", m.x, m.pick(m.given, m.const)(m.reals(*shape, bound=inner**-0.5)))


def _normalization(m: _Maker) -> str:
    op_type = m.pick("Softmax", "Softmax", "LayerNormalization", "InstanceNormalization")
    if op_type == "Softmax":
        return m.node(op_type, m.x, axis=m.pick(-1, m.axis()))
    is_layer = op_type == "LayerNormalization"
    values = m.graph.values[m.x]
    axes = (-1,) if is_layer else tuple(range(2, values.ndim))
    if not axes or values.std(axes).min() < 0.1 * np.abs(values).max():
        raise _Unfit  # it would magnify any rounding
    size = m.shape[-1 if is_layer else 1]
    return m.node(op_type, m.x, m.weights(size), m.weights(size))


_KINDS: Sequence[Callable[[_Maker], str]] = (
    *[_unary, _binary, _convolution] * 3,
    *[_pool, _transpose, _reshape, _concat] * 2,
    *(_with_parameter, _select, _transposed_convolution, _resize, _pad, _slice),
    *(_rarer_unary, _of_positive_values, _by_channel, _blocks, _layer, _gated_convolution),
    *(_split, _repeat, _gather, _reduce, _product, _normalization),
)


def random_graph(seed: int) -> Graph:
    m = _Maker(seed)
    wanted = m.pick(2, 3, 4, 5, 6)
    for _ in range(10 * wanted):
        if len(m.graph.nodes) < wanted:
            made = len(m.graph.nodes)
            try:
                m.x = m.pick(*_KINDS)(m)
            except _Unfit:
                del m.graph.nodes[made:]
    if not m.graph.nodes:  # its input was a single number
        return random_graph(seed + _OTHER_SEEDS)
    if m.pick(*[False] * 9, True):
        try:
            m.node("ArgMax", m.x, axis=m.axis(), keepdims=m.pick(0, 1))
        except _Unfit:
            return m.graph
    return m.graph
