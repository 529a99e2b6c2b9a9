"""Small programs of `qnn` ops or ONNX nodes, and an example of each op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Region, SSAValue

import tosa_lite
from tosa_lite.checking.comparison import Tolerance, first_difference
from tosa_lite.checking.runners import qnn_htp
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator
from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.qnn.base import stored_values
from tosa_lite.ir.types import DYNAMIC, Tensor, type_from, type_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import BOOL, F32, I8, I16, I32, I64, U8, U16, Element
from tosa_lite.rewriting import Builder
from tosa_lite.targets.qnn.elements import quantized, scale_and_zero
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder

ELEMENTS = {
    "float": F32,
    "u8": quantized(U8, 0.03, 120),
    "i8": quantized(I8, 0.03, -8),
    "u16": quantized(U16, 0.03 / 256, 30000),
    "i16": quantized(I16, 0.03 / 256, 0),
    "i32": I32,
    "bool": BOOL,
    "i64": I64,
    "bare": U8,
}


class Program:
    """A function under construction, with its inputs. `element` is the type of its data."""

    def __init__(self, type_name: str = "float", seed: int = 0) -> None:
        self.element = ELEMENTS[type_name]
        self.random = np.random.default_rng(seed)
        self.g = QnnBuilder(Builder())
        self.inputs: list[Array] = []
        self._block = Block()

    def values(self, shape: Sequence[int], element: Element, low: float = -3) -> Array:
        if element.is_float or element.quantization:
            return stored_values(self.random.uniform(low, 3, shape).astype(np.float16), element)
        least = 1 if low > 0 else max(element.lowest, -99)
        return self.random.integers(least, min(element.highest, 99) + 1, shape).astype(
            element.dtype
        )

    def given(self, values: Array, element: Element) -> SSAValue:
        self.inputs.append(np.asarray(values).astype(element.dtype))
        tensor = type_from(Tensor(np.shape(values), element))
        return self._block.insert_arg(tensor, len(self._block.args))

    def x(self, *shape: int, low: float = -3, element: Element | None = None) -> SSAValue:
        element = element or self.element
        return self.given(self.values(shape, element, low), element)

    def dynamic(self, argument: SSAValue) -> SSAValue:
        tensor = type_of(argument)
        self.g.base.retype(argument, tensor._replace(shape=(DYNAMIC, *tensor.dims[1:])))
        return argument

    def indices(self, limit: int, *shape: int) -> SSAValue:
        return self.given(self.random.integers(0, limit, shape), I32)

    def weights(self, *shape: int) -> SSAValue:
        element = quantized(I8, 1 / 256, 0) if self.element.quantization else self.element
        return self.g.real(self.random.uniform(-0.49, 0.49, shape).astype(np.float16), element)

    def bias(self, count: int) -> SSAValue:
        element = self.element
        if element.quantization:
            element = quantized(I32, scale_and_zero(element)[0] / 256, 0)
        return self.g.real(self.random.uniform(-1, 1, count).astype(np.float16), element)

    def node(
        self, op_type: str, *inputs: SSAValue | None, results: Any = None, **attrs: Any
    ) -> Any:
        """An ONNX node. Its results are typed as its first input, unless it knows better."""
        op = onnx.build_node(self.g.base, op_type, inputs, results or [type_of(inputs[0])], **attrs)
        if isinstance(op, onnx.VerifiedNode):
            for result, tensor in zip(op.results, op.computed_types()):
                self.g.base.retype(result, tensor)
        return op.results[0] if len(op.results) == 1 else list(op.results)

    def module(self, results: SSAValue | Sequence[SSAValue]) -> ModuleOp:
        results = [results] if isinstance(results, SSAValue) else results
        self._block.add_ops([*self.g.base.ops, ReturnOp(*results)])
        signature = self._block.arg_types, [value.type for value in results]
        return ModuleOp([FuncOp("main", signature, Region(self._block))])


def fault(
    emulator: Emulator,
    module: ModuleOp,
    inputs: Sequence[Array],
    expected: Sequence[Array] | None = None,
    tolerance: Tolerance | None = None,
) -> str | None:
    """How the emulator departs from `expected`, by default from the program's own meaning."""
    expected = tosa_lite.evaluate(module, inputs) if expected is None else expected
    try:
        (outputs,) = qnn_htp.run_on(emulator, module, [inputs]).outputs
    except tosa_lite.EvaluationError as error:
        return f"refused: {error}"
    for want, got in zip(expected, outputs, strict=True):
        allowed = tolerance or Tolerance(of_scale=0.01, steps=1 if want.itemsize == 1 else 1024)
        if (difference := first_difference(want, got, allowed)) is not None:
            return f"miscomputed: {difference}"
    return None


Example = Callable[[Program, tuple[int, ...]], Any]


def _unary(cls: type[qnn.QnnOp], low: float = -3, **fields: Any) -> Example:
    return lambda p, shape: p.g.op(cls, p.x(*shape, low=low), **fields)


def _binary(cls: type[qnn.QnnOp], low: float = -3) -> Example:
    return lambda p, shape: p.g.op(cls, p.x(*shape, low=low), p.x(*shape[:-1], 1, low=low))


def _on_image(cls: type[qnn.QnnOp], **fields: Any) -> Example:
    return lambda p, _: p.g.op(cls, p.x(2, 6, 8, 4), **fields)


def _convolution(cls: type[qnn.QnnOp], *weight: int, **fields: Any) -> Example:
    channels = weight[-1] * (fields["group"] if cls is qnn.TransposeConv2d else 1)
    return lambda p, _: p.g.op(
        cls,
        p.x(2, 7, 8, 4),
        p.weights(*weight),
        p.bias(channels),
        pad_amount=(1, 2, 0, 1),
        **fields,
    )


def _resize(cls: type[qnn.QnnOp], **fields: Any) -> Example:
    return lambda p, _: p.g.declared(
        cls, [p.x(1, 4, 5, 2)], Tensor((1, 7, 10, 2), p.element), **fields
    )


def _normalization(cls: type[qnn.QnnOp], **fields: Any) -> Example:
    def example(p: Program, shape: tuple[int, ...]) -> SSAValue:
        element = p.element if p.element.is_float else quantized(U8, 1 / 128, 128)
        weight = p.g.real(p.random.integers(-100, 100, shape[-1]) / 128, element)
        bias = [] if cls is qnn.RmsNorm else [p.bias(shape[-1])]
        axes = {"axes": (len(shape) - 1,)} if "axes" in cls.FIELDS else {}
        return p.g.op(cls, p.x(*shape), weight, *bias, **fields, **axes)

    return example


def _softmax(cls: type[qnn.QnnOp]) -> Example:
    return lambda p, shape: p.g.op(cls, p.x(*shape), axis=len(shape) - 1)


def _other_scale(p: Program) -> Element:
    scale, zero = scale_and_zero(p.element)
    return quantized(p.element.storage, scale * 1.3, zero + 5)


EXAMPLES: dict[type[qnn.QnnOp], Example] = {
    **{
        cls: _unary(cls)
        for cls in (
            qnn.Abs,
            qnn.Ceil,
            qnn.Cos,
            qnn.Floor,
            qnn.Gelu,
            qnn.HardSwish,
            qnn.Neg,
            qnn.Not,
            qnn.Relu,
            qnn.Round,
            qnn.Sigmoid,
            qnn.Sin,
            qnn.Tanh,
            qnn.Exp,
        )
    },
    **{cls: _unary(cls, low=0.5) for cls in (qnn.Log, qnn.Rsqrt, qnn.SquareRoot)},
    **{
        cls: _binary(cls)
        for cls in (
            qnn.Add,
            qnn.And,
            qnn.Equal,
            qnn.Greater,
            qnn.GreaterEqual,
            qnn.Less,
            qnn.LessEqual,
            qnn.Maximum,
            qnn.Minimum,
            qnn.Multiply,
            qnn.Or,
            qnn.Subtract,
            qnn.Xor,
        )
    },
    **{cls: _binary(cls, low=0.5) for cls in (qnn.Divide, qnn.Power)},
    **{
        cls: _unary(cls, axes=(1,), keep_dims=True)
        for cls in (qnn.ReduceMax, qnn.ReduceMean, qnn.ReduceMin, qnn.ReduceSum)
    },
    **{cls: _unary(cls, axis=1) for cls in (qnn.Argmax, qnn.Argmin)},
    **{cls: _softmax(cls) for cls in (qnn.Softmax, qnn.LogSoftmax)},
    qnn.Batchnorm: _normalization(qnn.Batchnorm),
    qnn.Cast: lambda p, s: p.g.op(qnn.Cast, p.x(*s), element=F32 if p.element == I32 else I32),
    qnn.Concat: lambda p, s: p.g.op(qnn.Concat, p.x(*s), p.x(*s), axis=1),
    qnn.Conv2d: _convolution(qnn.Conv2d, 3, 2, 2, 6, group=2, stride=(2, 1)),
    qnn.Convert: lambda p, s: p.g.op(qnn.Convert, p.x(*s), element=_other_scale(p)),
    qnn.DepthToSpace: _on_image(qnn.DepthToSpace, block_size=(2, 2), mode="CRD"),
    qnn.DepthWiseConv2d: _convolution(qnn.DepthWiseConv2d, 3, 2, 1, 4, dilation=(2, 1)),
    qnn.Dequantize: lambda p, s: p.g.op(qnn.Abs, p.g.op(qnn.Dequantize, p.x(*s), element=F32)),
    qnn.ExpandDims: lambda p, s: p.g.op(qnn.ExpandDims, p.x(*s[1:]), axis=1),
    qnn.FullyConnected: lambda p, s: p.g.op(
        qnn.FullyConnected, p.x(3, 8), p.weights(5, 8), p.bias(5)
    ),
    qnn.Gather: lambda p, s: p.g.take(p.x(9, 4), np.array([3, 0, 7, 3, 1])),
    qnn.GatherElements: lambda p, s: p.g.op(
        qnn.GatherElements, p.x(3, 6, 4), p.indices(6, 2, 9, 4), axis=1
    ),
    qnn.GatherNd: lambda p, s: p.g.op(qnn.GatherNd, p.x(4, 6, 5), p.indices(4, 9, 2)),
    qnn.GroupNorm: _normalization(qnn.GroupNorm, epsilon=1e-3, group=2),
    qnn.LayerNorm: _normalization(qnn.LayerNorm, epsilon=1e-3),
    qnn.MatMul: lambda p, s: p.g.op(
        qnn.MatMul,
        p.x(*s),
        p.given(stored_values(p.random.uniform(-1, 1, (*s[:-2], s[-1], 3)), p.element), p.element),
    ),
    qnn.Neuron: _unary(qnn.Neuron, operation="HARD_SIGMOID", alpha=0.25, beta=0.5),
    qnn.Pack: lambda p, s: p.g.op(qnn.Pack, p.x(*s[1:]), p.x(*s[1:]), axis=1),
    qnn.Pad: lambda p, s: p.g.op(
        qnn.Pad,
        p.x(*s),
        scheme="CONSTANT",
        pad_amount=(0, 0, 1, 2, *[0, 1] * (len(s) - 2)),
        pad_constant_value=1.0,
    ),
    qnn.PoolAvg2d: _on_image(qnn.PoolAvg2d, filter_size=(3, 3), pad_amount=(1, 1, 1, 1)),
    qnn.PoolMax2d: _on_image(
        qnn.PoolMax2d, filter_size=(3, 2), stride=(2, 2), pad_amount=(0, 1, 1, 1)
    ),
    qnn.Prelu: lambda p, s: p.g.op(qnn.Prelu, p.x(*s), p.g.real(np.arange(s[-1]) / 8, p.element)),
    qnn.Quantize: lambda p, s: p.g.op(
        qnn.Quantize, p.g.op(qnn.Abs, p.x(*s, element=F32)), element=p.element
    ),
    qnn.ReluMinMax: _unary(qnn.ReluMinMax, min_value=-1.0, max_value=0.75),
    qnn.Reshape: lambda p, s: p.g.reshape(p.x(*s), (-1, 2)),
    qnn.ResizeBilinear: _resize(qnn.ResizeBilinear, half_pixel_centers=True),
    qnn.ResizeNearestNeighbor: _resize(qnn.ResizeNearestNeighbor, align_corners=True),
    qnn.RmsNorm: _normalization(qnn.RmsNorm, epsilon=1e-3),
    qnn.ScatterElements: lambda p, s: p.g.op(
        qnn.ScatterElements, p.x(3, 6, 4), p.indices(6, 2, 9, 4), p.x(2, 9, 4), axis=1
    ),
    qnn.ScatterNd: lambda p, s: p.g.op(qnn.ScatterNd, p.x(9, 4), p.indices(9, 7, 1), p.x(7, 4)),
    qnn.Select: lambda p, s: p.g.op(qnn.Select, p.x(*s, element=BOOL), p.x(*s), p.x(*s)),
    qnn.SpaceToDepth: _on_image(qnn.SpaceToDepth, block_size=(2, 2)),
    qnn.Split: lambda p, s: p.g.build(qnn.Split, p.x(*s), results=2, axis=1, split_index=(1,)),
    qnn.Squeeze: lambda p, s: p.g.op(qnn.Squeeze, p.x(1, *s[1:]), axes=(0,)),
    qnn.StridedSlice: lambda p, s: p.g.slice(
        p.x(*s), [*map(range, s[:-2]), range(3, 0, -1), range(1, 6, 2)]
    ),
    qnn.Tile: lambda p, s: p.g.op(qnn.Tile, p.x(*s), multiples=(*[1] * (len(s) - 2), 3, 2)),
    qnn.TopK: lambda p, s: p.g.build(
        qnn.TopK,
        p.given(
            stored_values(
                p.random.permuted(np.broadcast_to(np.arange(s[-1]) - 2, s), axis=-1), p.element
            ),
            p.element,
        ),
        k=2,
    ),
    qnn.Transpose: lambda p, s: p.g.transpose(p.x(*s), range(len(s))[::-1]),
    qnn.TransposeConv2d: _convolution(
        qnn.TransposeConv2d, 3, 3, 4, 3, group=1, stride=(2, 2), output_padding=(1, 0)
    ),
}

SHAPES = {4: (2, 3, 4, 6), 5: (2, 2, 3, 4, 6)}
