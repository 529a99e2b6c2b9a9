"""ONNX operators on typed tensors, at the graph's opset and in types that ONNX Runtime can run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tosa_lite.formats.onnx.graph import GraphWriter, onnx_element
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.lowering.spelling import takes_axes_as_input
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import BOOL, F32, F64, I32, I64, U32, Element

END = (1 << 63) - 1  # of a slice that reaches the end of its axis

_FLOATS = "f16 f32 f64"
_WIDE = "i32 i64 ui32 ui64"
_INTEGERS = f"i8 i16 ui8 ui16 {_WIDE}"
_BY_OPERATORS: dict[str, dict[int, str]] = {
    "Abs": {6: f"{_FLOATS} {_INTEGERS}"},
    "Add Sub Mul Div": {7: f"{_FLOATS} i32 i64"},
    "ArgMax ArgMin": {1: f"{_FLOATS} i32 i64"},
    "BitwiseAnd BitwiseNot BitwiseOr BitwiseXor": {18: _INTEGERS},
    "Ceil Cos Exp Floor Log Pow Reciprocal Sigmoid Sin Sqrt Tanh": {7: _FLOATS},
    "Clip": {6: "f16 f32", 12: "f64 i8 ui8 i32"},
    "Equal": {7: "i1 i32 i64", 11: _FLOATS},
    "Erf IsNaN": {9: _FLOATS},
    "Greater": {7: _FLOATS, 9: "i32 i64"},
    "GreaterOrEqual": {12: f"{_FLOATS} i32 i64"},
    "MatMul": {1: _FLOATS, 9: "i32 i64"},
    "Max Min": {8: _FLOATS, 12: "i8 ui8 i32"},
    "MaxPool": {1: "f16 f32", 8: "f64", 12: "i8 ui8"},
    "Mod": {10: "i32 i64"},
    "Neg": {6: f"{_FLOATS} i32 i64"},
    "Pad": {2: _FLOATS, 11: "i8 ui8 i32 i64 ui64"},
    "ReduceL1 ReduceProd ReduceSum": {1: f"{_FLOATS} i32 i64"},
    "ReduceMax ReduceMin": {1: f"{_FLOATS} i32 i64", 12: "i8 ui8"},
    "Round": {11: _FLOATS},
    "Where": {9: f"{_FLOATS} ui8 i32 i64"},
}
# For each operator and element type, the first opset at which it is both valid and has a kernel.
_SINCE = {
    operator: {name: opset for opset, names in versions.items() for name in names.split()}
    for operators, versions in _BY_OPERATORS.items()
    for operator in operators.split()
}
_SELECTIONS = ("Clip", "Equal", "Greater", "Max", "Min", "MaxPool", "Pad")
_PREDICATES = ("Equal", "Greater", "GreaterOrEqual", "IsNaN")
_BLIND_TO_SIGNS = ("Add", "Sub", "Mul", "Where")  # signed or unsigned, the bits come out the same
_ROUNDER = 1.5 * 2**52  # adding it in f64 and taking it away leaves the nearest whole number


class Value(NamedTuple):
    name: str
    element: Element


Term = Value | float


def _wider_types(operator: str, element: Element) -> list[Element]:
    """Those in which the operator gives the same results, best first."""
    if element.is_float:
        return [F32] if element.bits < F32.bits else []
    types = [wide for wide in (I32, I64) if element.bits < wide.bits]
    if operator in _SELECTIONS:  # a float holds every integer of half its width
        types += [real for real in (F32, F64) if element.bits <= real.bits // 2]
    elif element.bits == I64.bits and operator in _BLIND_TO_SIGNS:
        types.append(I64)
    return types


class Kernels:
    """A number stands for a constant of the other operands' type."""

    def __init__(self, graph: GraphWriter) -> None:
        self.graph = graph

    def const(self, values: Array | float, element: Element) -> Value:
        return Value(self.graph.const(np.asarray(values), element), onnx_element(element))

    def cast(self, x: Value, element: Element) -> Value:
        element = onnx_element(element)
        return x if x.element == element else Value(self.graph.cast(x.name, element), element)

    def like(self, term: Term, element: Element) -> Value:
        return self.cast(term, element) if isinstance(term, Value) else self.const(term, element)

    def carrier(self, operator: str, element: Element) -> Element:
        """A type that holds every value of `element`, and in which the operator runs."""
        since = _SINCE.get(operator)
        if since is None:
            return element
        candidates = [element, *_wider_types(operator, element)]
        versions = {one: since[one.name] for one in candidates if one.name in since}
        if not versions:
            raise Invalid(f"needs {operator} on {element}, which ONNX Runtime lacks")
        self.graph.require_opset(min(versions.values()))
        return next(one for one, opset in versions.items() if opset <= self.graph.opset)

    def apply(self, operator: str, *terms: Term, extra: Sequence[str] = (), **attrs: Any) -> Value:
        """On operands of one type; `extra` are inputs that follow them as they are."""
        element = next(term.element for term in terms if isinstance(term, Value))
        carrier = self.carrier(operator, element)
        names = [self.cast(self.like(term, element), carrier).name for term in terms]
        name = self.graph.node(operator, *names, *extra, **attrs)
        if operator in _PREDICATES:
            return Value(name, BOOL)
        if operator.startswith("Arg"):
            return Value(name, I64)
        return self.cast(Value(name, carrier), element)

    # Elementwise

    def where(self, condition: Value, a: Term, b: Term) -> Value:
        element = next(term.element for term in (a, b) if isinstance(term, Value))
        carrier = self.carrier("Where", element)
        names = [self.cast(self.like(term, element), carrier).name for term in (a, b)]
        return self.cast(Value(self.graph.node("Where", condition.name, *names), carrier), element)

    def extreme(self, operator: str, a: Value, b: Term) -> Value:
        """Max or Min. Where the opset has neither for these integers, a comparison and a Where."""
        element, opset = a.element, self.graph.opset
        has_kernel = (element.bits < 32 or element is I32) and opset >= _SINCE[operator]["i32"]
        must_use_floats = element.bits <= 32 and opset < _SINCE["Where"]["i32"]
        if element.is_float or has_kernel or must_use_floats:
            return self.apply(operator, a, b)
        is_larger = self.apply("Greater", a, b)
        return self.where(is_larger, a, b) if operator == "Max" else self.where(is_larger, b, a)

    def clip(self, x: Value, low: float, high: float) -> Value:
        if x.element.bits > 32 or (not x.element.is_float and self.graph.opset < 12):
            return self.extreme("Min", self.extreme("Max", x, low), high)
        if x.element is U32:
            return self.cast(self.clip(self.cast(x, I64), low, high), x.element)
        if self.graph.opset < 11:
            return self.apply("Clip", x, min=float(low), max=float(high))
        return self.apply("Clip", x, low, high)

    def equal(self, a: Value, b: Term) -> Value:
        if not a.element.is_float or self.graph.opset >= 11:
            return self.apply("Equal", a, b)
        b = self.like(b, a.element)
        return self.apply("And", self.greater_equal(a, b), self.greater_equal(b, a))

    def greater_equal(self, a: Value, b: Term) -> Value:
        if self.graph.opset >= 12:
            return self.apply("GreaterOrEqual", a, b)
        b = self.like(b, a.element)
        is_false = self.apply("Greater", b, a)
        if a.element.is_float:
            for x in (a, b):
                is_false = self.apply("Or", is_false, self.apply("IsNaN", x))
        return self.apply("Not", is_false)

    def round_to_even(self, x: Value) -> Value:
        if self.graph.opset >= 11:
            return self.apply("Round", x)
        moved = self.apply("Add", self.cast(x, F64), _ROUNDER)
        return self.cast(self.apply("Sub", moved, _ROUNDER), x.element)

    def floor_divide(self, a: Value, b: Term) -> Value:
        return self.apply("Div", self.apply("Sub", a, self.apply("Mod", a, b)), b)

    def power_of_two(self, exponent: Value) -> Value:
        """In i64, for exponents from 0 to 62."""
        powers, known = np.int64(1) << np.arange(63), self.graph.contents(exponent.name)
        if known is not None:
            return self.const(powers[np.clip(known, 0, 62)], I64)
        return self.gather(self.const(powers, I64), self.cast(exponent, I32), 0)

    # Layout

    def transpose(self, x: Value, perm: Sequence[int]) -> Value:
        return Value(self.graph.transpose(x.name, perm), x.element)

    def reshape(self, x: Value, shape: Sequence[int]) -> Value:
        return Value(self.graph.reshape(x.name, shape), x.element)

    def gather(self, x: Value, indices: Value | Array, axis: int) -> Value:
        indices = indices if isinstance(indices, Value) else self.const(indices, I32)
        indices = indices if indices.element in (I32, I64) else self.cast(indices, I64)
        return Value(self.graph.node("Gather", x.name, indices.name, axis=axis), x.element)

    def along(self, operator: str, x: Value, axes: Sequence[int], **attrs: Any) -> Value:
        """A reduction, Squeeze or Unsqueeze."""
        if not takes_axes_as_input(operator, self.graph.opset):
            return self.apply(operator, x, axes=tuple(axes), **attrs)
        return self.apply(operator, x, extra=[self.graph.ints(axes)], **attrs)

    def slice(self, x: Value, cuts: dict[int, tuple[int, int]], step: int = 1) -> Value:
        """`cuts` has the start and the end for some axes."""
        if not cuts:
            return x
        starts, ends = zip(*cuts.values())
        if self.graph.opset < 10 and step == 1:
            return self.apply("Slice", x, starts=starts, ends=ends, axes=tuple(cuts))
        self.graph.require_opset(10)
        extra = [self.graph.ints(values) for values in (starts, ends, cuts)]
        if step != 1:
            extra.append(self.graph.ints([step] * len(cuts)))
        return self.apply("Slice", x, extra=extra)

    def pad(self, x: Value, padding: Sequence[int], fill: Term) -> Value:
        """`padding` is (before, after) for each axis in turn."""
        if not any(padding):
            return x
        pads = (*padding[::2], *padding[1::2])
        fill = self.like(fill, x.element)
        known = self.graph.contents(fill.name)
        if self.graph.opset < 11 and known is not None:
            value = known.astype(np.float64).item()
            with np.errstate(over="ignore"):
                if value != value or float(np.float32(value)) == value:
                    return self.apply("Pad", x, pads=pads, value=value)
        return self.pad_by(x, self.graph.ints(pads), fill)

    def pad_by(self, x: Value, pads: str, fill: Value) -> Value:
        self.graph.require_opset(11)
        carrier = self.carrier("Pad", x.element)
        value = self.reshape(self.cast(fill, carrier), ()).name
        return self.cast(self.apply("Pad", self.cast(x, carrier), extra=[pads, value]), x.element)
