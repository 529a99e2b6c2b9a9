"""The ONNX tensors that stand for QNN's, in whichever layout they are needed.

ONNX's image ops are channels first. A result stays in the layout in which it was made, the ops
that suit any layout follow it, and a Transpose is written only when another is asked for.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.ir import SSAValue

from tosa_lite.dialects.qnn.base import inverse
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F32, I32, I64, Element
from tosa_lite.quantization import casts

if TYPE_CHECKING:
    from tosa_lite.formats.onnx.graph import GraphWriter


def natural(value: SSAValue) -> Shape:
    return tuple(range(type_of(value).rank))


class Tensors:
    """A layout is the permutation by which a value is transposed to give its ONNX tensor."""

    def __init__(self, graph: GraphWriter) -> None:
        self.graph = graph
        self._names: dict[SSAValue, dict[Shape, str]] = {}  # the first is where it was made
        self._transposes: dict[SSAValue, tuple[SSAValue, Shape]] = {}
        self._readings: dict[str, dict[Element, str]] = {}
        self._wide: dict[SSAValue, str] = {}  # i32 indices that ONNX gave as i64

    # Layouts

    def layout(self, value: SSAValue) -> Shape:
        """The one that costs no Transpose."""
        if value in self._transposes:
            source, perm = self._transposes[value]
            return tuple(inverse(perm)[axis] for axis in self.layout(source))
        return next(iter(self._names.get(value, ())), natural(value))

    def define_transposed(self, value: SSAValue, source: SSAValue, perm: Shape) -> None:
        self._transposes[value] = source, perm

    def define_stored(self, value: SSAValue, name: str, layout: Shape | None = None) -> None:
        self._names[value] = {natural(value) if layout is None else layout: name}

    def stored(self, value: SSAValue, layout: Shape | None = None) -> str:
        """For a quantized value, its integers."""
        layout = natural(value) if layout is None else layout
        if value in self._transposes:
            source, perm = self._transposes[value]
            return self.stored(source, tuple(perm[axis] for axis in layout))
        if value not in self._names and not constant_of(value):
            self.define_stored(value, self.graph.name(value))
        names = self._names.setdefault(value, {})
        if layout not in names:
            names[layout] = self._in_new_layout(value, layout)
        return names[layout]

    def _in_new_layout(self, value: SSAValue, layout: Shape) -> str:
        (shape, element, _), constant = type_of(value), constant_of(value)
        assert shape is not None
        if constant is not None:
            if layout != natural(value):
                constant = Constant.of_array(constant.array().transpose(layout), element.storage)
            return self._constant(constant, element)
        home = self.layout(value)
        perm, source = [home.index(axis) for axis in layout], self.real(value, home)
        sizes = tuple(shape[axis] for axis in home)
        before, after = ([axis for axis in order if shape[axis] > 1] for order in (home, layout))
        long_sizes = [shape[axis] for axis in before]
        moves_a_unit = any(sizes[axis] == 1 and axis != place for place, axis in enumerate(perm))
        if before != after:
            if not moves_a_unit or long_sizes != [shape[axis] for axis in after]:
                return self.quantized(
                    self.graph.node("Transpose", source, perm=perm), element, layout
                )
            # The HTP takes this one for a reshape, unless the axes of size 1 go first.
            source = self.step(element, "Reshape", source, self.graph.ints(long_sizes))
            source = self.step(element, "Transpose", source, perm=list(map(before.index, after)))
        moved = self.graph.node("Reshape", source, self.graph.ints([shape[a] for a in layout]))
        return self.quantized(moved, element, layout)

    def _constant(self, constant: Constant, element: Element) -> str:
        """Equal constants share a tensor, but the provider gives a tensor only one scale."""
        name = self.graph.const(constant)
        readings = self._readings.setdefault(name, {element: name})
        if element not in readings:
            readings[element] = self.graph.fresh("const")
            self.graph.shared.constants[readings[element]] = self.graph.shared.constants[name]
        return readings[element]

    # Quantization

    def _linear(self, op_type: str, name: str, element: Element, layout: Shape | None) -> str:
        if element.quantization is None:
            return name
        storage, expressed, scales, zero_points, axis, _ = element.quantization
        if storage.bits in casts.OTHER_WIDTHS:
            self.graph.require_opset(casts.OPSET_WITH_OTHER_WIDTHS)
        if expressed is not F32:
            self.graph.require_opset(casts.OPSET_WITH_OTHER_FLOATS)
        shape = () if axis is None else (len(scales),)
        scale = self.graph.const(Constant.of_values(scales, expressed, shape))
        zero = self.graph.const(Constant.of_values(zero_points, storage, shape))
        axis = axis if axis is None or layout is None else layout.index(axis)
        return self.graph.node(op_type, name, scale, zero, axis=axis)

    def dequantized(self, name: str, element: Element, layout: Shape | None = None) -> str:
        return self._linear("DequantizeLinear", name, element, layout)

    def quantized(self, name: str, element: Element, layout: Shape | None = None) -> str:
        return self._linear("QuantizeLinear", name, element, layout)

    def real(self, value: SSAValue, layout: Shape | None = None) -> str:
        """Each use has a DequantizeLinear of its own, as the provider's groups require."""
        return self.dequantized(self.stored(value, layout), type_of(value).element, layout)

    def aligned(self, value: SSAValue, layout: Shape) -> str:
        """As `real`, but a constant may have fewer axes than the layout."""
        constant, missing = constant_of(value), len(layout) - type_of(value).rank
        if constant is None or not missing or constant.type.size == 1:
            return self.real(value, None if missing else layout)
        element, spread = type_of(value).element, constant.array()[(None,) * missing]
        name = self._constant(Constant.of_array(spread.transpose(layout), element.storage), element)
        return self.dequantized(name, element, tuple(axis - missing for axis in layout))

    def define(self, value: SSAValue, real: str, layout: Shape | None = None) -> None:
        self.define_stored(value, self.quantized(real, type_of(value).element, layout), layout)

    def step(self, element: Element, op_type: str, *inputs: str, **attrs: Any) -> str:
        """A node inside a pattern, which is a quantized group of its own."""
        made = self.graph.node(op_type, *inputs, **attrs)
        return self.dequantized(self.quantized(made, element), element)

    def numbers(self, values: Sequence[float] | float, like: SSAValue) -> str:
        """A constant of the type that `real(like)` has."""
        element = type_of(like).element
        element = element if element.quantization is None else element.quantization.expressed
        with np.errstate(over="ignore"):
            return self.graph.const(np.array(values).astype(element.dtype))

    # Indices

    def define_indices(self, value: SSAValue, wide: str) -> None:
        self._wide[value] = wide
        self.define_stored(value, self.graph.cast(wide, I32))

    def wide(self, value: SSAValue, *, fenced: bool = False) -> str:
        """As i64, which some of ONNX's operators insist on.

        ONNX Runtime would move a Transpose past the Cast, and the provider fails on one of i64.
        It cannot pass the flat, idle node that `fenced` puts in its way.
        """
        if value in self._wide and not (fenced and type_of(value).rank > 1):
            return self._wide[value]
        if (constant := constant_of(value)) is not None:
            return self.graph.const(constant.array().astype(np.int64))
        name, shape = self.stored(value), type_of(value).dims
        if fenced and len(shape) > 1:
            flat = self.graph.reshape(name, (-1,))
            name = self.graph.reshape(self.graph.node("Max", flat, flat), shape)
        return name if type_of(value).element == I64 else self.graph.cast(name, I64)
