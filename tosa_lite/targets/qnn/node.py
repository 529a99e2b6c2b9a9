"""An ONNX node as its translator sees it. A DQ → node → Q group is one node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.qnn.base import real_values
from tosa_lite.ir.op import constant_of, producer
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.ir.types import Shape, Tensor, shapes_agree, type_of
from tosa_lite.ir.xdsl_internals import set_type, users_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, Element
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule
from tosa_lite.targets.qnn.qnn_builder import (
    QnnBuilder,
    array_of,
    channel_axis,
    element_of,
    shape_of,
)

# An op that selects can run on quantized operands whatever follows it. One that computes needs a
# QuantizeLinear to give its result a scale. "floats" never joins a group.
Kind = Literal["selects", "computes", "floats"]


class Node:
    """`element` is the type of a quantized result, and None if the node runs in float."""

    def __init__(self, op: onnx.OnnxOp, g: QnnBuilder, kind: Kind, data: Shape | None) -> None:
        self.op = op
        self.attrs = op.attrs
        self.inputs = op.inputs
        self.element: Element | None = None
        self.is_quantized = False
        if kind != "floats":
            self._join_group(g, kind, range(len(self.inputs)) if data is None else data)

    def _join_group(self, g: QnnBuilder, kind: Kind, data: Sequence[int]) -> None:
        floats = {n: v for n in data if (v := self.optional(n)) and element_of(v).is_float}
        stored = {n: op.input for n, v in floats.items() if (op := producer(v, qnn.Dequantize))}
        has_weights = self.op.op_type in ("Conv", "ConvTranspose", "Gemm", "MatMul")
        if has_weights and floats.keys() - stored.keys() == {2} and constant_of(floats[2]):
            stored[2] = _quantized_bias(g, floats[2], stored[0], stored[1])
        if not floats or len(stored) != len(floats):
            return
        for n, value in stored.items():
            may_vary = self.op.op_type == "Transpose" or (has_weights and n > 0)
            if channel_axis(element_of(value)) is not None and not may_vary:
                return
        target = _target_of(self.op.results[0])
        if target is None and not (kind == "selects" and _share_a_type(list(stored.values()))):
            return
        self.inputs = [stored.get(n, value) for n, value in enumerate(self.inputs)]
        self.element, self.is_quantized = target, True

    def optional(self, index: int) -> SSAValue | None:
        return self.inputs[index] if index < len(self.inputs) else None

    def __getitem__(self, index: int) -> SSAValue:
        value = self.optional(index)
        if value is None:
            raise Decline(f"its input {index} is missing")
        return value

    @property
    def given(self) -> list[SSAValue]:
        return [value for value in self.inputs if value is not None]

    @property
    def shape(self) -> Shape:
        """Of the first input."""
        return shape_of(self[0])

    def array(self, index: int) -> Array | None:
        """The real values of an input that must be constant if it is there."""
        value = self.optional(index)
        if value is None:
            return None
        array = real_constant(value)
        if array is None:
            raise Decline(f"its input {index} must be constant")
        return array

    def parameter(self, name: str, index: int, default: Any = None) -> Any:
        """What is an attribute in old opsets and an input in new ones. Lists are tuples."""
        array = self.array(index)
        if array is None or not array.size:
            return self.attrs.get(name, default)
        return tuple(array.ravel().tolist()) if array.ndim else array.item()

    def number(self, name: str, index: int, default: Any = None) -> Any:
        value = self.parameter(name, index, default)
        return value[0] if isinstance(value, tuple) else value

    def axis(self, default: int = 0) -> int:
        return self.wrapped([self.attrs.get("axis", default)])[0]

    def wrapped(self, axes: Sequence[int], rank: int | None = None) -> Shape:
        rank = len(self.shape) if rank is None else rank
        if not all(type(axis) is int and -rank <= axis < rank for axis in axes):
            raise Decline(f"its axes {list(axes)} are out of range")
        return tuple(axis % rank for axis in axes)


def before_dequantizing(value: SSAValue) -> SSAValue:
    dequantize = producer(value, qnn.Dequantize)
    return value if dequantize is None else dequantize.input


def is_constant(value: SSAValue) -> bool:
    return constant_of(before_dequantizing(value)) is not None


def real_constant(value: SSAValue) -> Array | None:
    """The real numbers in a constant, which may be quantized or lie behind a `Dequantize`."""
    stored = before_dequantizing(value)
    constant = constant_of(stored)
    return None if constant is None else real_values(array_of(constant), element_of(stored))


def _share_a_type(values: Sequence[SSAValue]) -> bool:
    return len(set(map(element_of, values))) == 1


def _target_of(result: SSAValue) -> Element | None:
    """The one type to which all users quantize a result. Quantizing commutes with a clamp."""
    targets: set[Element | None] = set()
    for user in users_of(result):
        if type(user) is qnn.Quantize and channel_axis(user.result_type.element) is None:
            targets.add(user.result_type.element)
        elif user.name in ("onnx.Relu", "onnx.Clip") and user.operands[0] is result:
            targets.add(_target_of(user.results[0]))
        else:
            return None
    return targets.pop() if len(targets) == 1 else None


def _quantized_bias(g: QnnBuilder, bias: SSAValue, x: SSAValue, weight: SSAValue) -> SSAValue:
    """A float bias, as i32 at the scale of the products."""
    of_x, of_weight = element_of(x).quantization, element_of(weight).quantization
    values = real_constant(bias)
    assert of_x is not None and of_weight is not None and values is not None
    scales = np.float32(of_x.scales[0]) * np.array(of_weight.scales, np.float32)
    if values.size != len(scales) or values.size == 1:
        scales = scales.min(keepdims=True)
    axis = values.ndim - 1 if len(scales) > 1 else None
    parameters = of_x._replace(
        storage=I32, scales=tuple(scales.tolist()), zero_points=(0,) * len(scales), axis=axis
    )
    return g.real(values, quantized_element(parameters))


Values = SSAValue | Sequence[SSAValue | None]
Function = Callable[[QnnBuilder, Node], Values]
FunctionT = TypeVar("FunctionT", bound=Function)


class Translator(NamedTuple):
    function: Function
    kind: Kind
    data: Shape | None = None  # the inputs that a group quantizes; by default all float ones

    def apply(self, op: onnx.OnnxOp, g: QnnBuilder) -> list[SSAValue | None]:
        node = Node(op, g, self.kind, self.data)
        try:
            outcome = self.function(g, node)
        except (TypeError, ValueError, IndexError, KeyError, ZeroDivisionError) as error:
            # Only a few nodes have verifiers, so an attribute may have any type and any length.
            raise Decline(f"its attributes or inputs are malformed ({error})") from None
        values = [outcome] if isinstance(outcome, SSAValue) else list(outcome)
        values += [None] * (len(op.results) - len(values))
        finished = [_finished(g, node, *pair) for pair in zip(op.results, values)]
        for result, value in zip(op.results, finished):
            if value is not None:
                set_type(result, value.type)  # what was dynamic may be known by now
        return finished


def _finished(
    g: QnnBuilder, node: Node, result: SSAValue, value: SSAValue | None
) -> SSAValue | None:
    if result.first_use is None:
        return None
    if value is None:
        raise Decline("QNN's op lacks one of its outputs")
    declared = type_of(result)
    if not declared.is_tensor:
        declared = Tensor(None, element_of(node.op.operands[0]))
    if not shapes_agree(declared.shape, shape_of(value)):
        raise Decline(f"its result {declared} should have the shape {list(shape_of(value))}")
    return g.convert(value, declared.element)


TRANSLATORS: dict[str, Translator] = {}


def translates(
    op_types: str, kind: Kind, data: Shape | None = None
) -> Callable[[FunctionT], FunctionT]:
    def register(function: FunctionT) -> FunctionT:
        TRANSLATORS.update(dict.fromkeys(op_types.split(), Translator(function, kind, data)))
        return function

    return register


@rule
def onnx_to_qnn(op: onnx.OnnxOp, b: Builder) -> Rewrite:
    """Quantize(node(Dequantize(x))) = qnn op(x), and node(x) = qnn op(x)"""
    if op.IS_CONSTANT or not op.operands or not op.results:
        return None
    if op.op_type in ("QuantizeLinear", "DequantizeLinear"):
        return None  # they have a rule of their own
    translator = None if op.op_domain else TRANSLATORS.get(op.op_type)
    if translator is None:
        return Decline(f"the qnn dialect has no op for {op.op_type}")
    return translator.apply(op, QnnBuilder(b))
