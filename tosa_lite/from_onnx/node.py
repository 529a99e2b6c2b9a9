"""Finds a node's converter, and calls it with the node's inputs and attributes."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from inspect import Parameter
from typing import Any

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.operators import SAME_AS_ONNX
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.limits import check_value
from tosa_lite.from_onnx.operands import Value, element, is_empty, need
from tosa_lite.from_onnx.table import CONVERTERS, Converter
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import F16, F32
from tosa_lite.rewriting import Decline

_THEMES = """
    activation attention casts constants convolution elementwise gather layout linear_algebra
    normalization pooling quantization reduction resize
"""
for _theme in _THEMES.split():
    import_module(f"{__package__}.{_theme}")

_OLDEST_OPSET = 7
# What an attribute may hold, by a word in its parameter's annotation.
_SCALAR_KINDS = {"int": (int,), "float": (int, float), "str": (str,), "Constant": (Constant,)}
_LIST_KINDS = {"Sequence[int]": int, "Sizes": int, "Ints": int, "Floats": float}


def converter_of(op: onnx.OnnxOp) -> Converter:
    domain, op_type = op.op_domain, op.op_type
    is_onnx = not domain or (domain, op_type) in SAME_AS_ONNX
    need(is_onnx, f"'{op_type}' of the domain '{domain}' is not one of ONNX's own operators")
    need(not isinstance(op, onnx.Initializer), "it is sparse, or holds strings or complex numbers")
    need(op_type != "If", "its condition must be constant")
    need(op_type in CONVERTERS, f"{op_type} is not among the operators that are converted")
    if not domain and not op.VERSION and op.opset < _OLDEST_OPSET:
        has_changed = len(op.operands) > 1 or op_type in ("Dropout", "Selu")
        need(not has_changed, f"it had another meaning before opset {_OLDEST_OPSET}")
    return CONVERTERS[op_type]


def converted(op: onnx.OnnxOp, b: NodeBuilder) -> Sequence[Value | None]:
    converter, inputs = converter_of(op), op.inputs
    while inputs and inputs[-1] is None:
        inputs.pop()
    present = [x for x in inputs if x is not None]
    for x in present:
        need(type_of(x).is_static, f"TOSA needs static shapes, but an input is {type_of(x)}")
        if constant_of(x) is None:
            check_value(x, any_rank=True)
    if (empty := next(filter(is_empty, present), None)) is not None and not converter.takes_empty:
        declared = [type_of(result) for result in op.results]
        gives_nothing = all(tensor.is_static and not tensor.size for tensor in declared)
        need(gives_nothing, f"an input is empty: {type_of(empty)}")
        return [b.splat(0, tensor.element, tensor.dims) for tensor in declared]
    is_half = converter.in_float32 and any(element(x) is F16 for x in present)
    if is_half:
        inputs = [b.cast(x, F32) if x and element(x) is F16 else x for x in inputs]
    attributes = {} if isinstance(op, onnx.Constant | onnx.Selection) else op.attrs
    _check_call(converter, inputs, attributes)
    outputs = converter.function(b, *inputs, **attributes)
    values = [outputs] if isinstance(outputs, Value) else list(outputs)
    for index, (value, result) in enumerate(zip(values, op.results)):
        if is_half and value and element(value) is F32 and element(result) is not F32:
            values[index] = b.cast(value, F16)
    return values


def _check_call(
    converter: Converter, inputs: Sequence[Value | None], attributes: dict[str, Any]
) -> None:
    """Text can hold any node, and an attribute that we do not know may change its meaning."""
    _, *parameters = converter.signature.parameters.values()
    named = {parameter.name: parameter for parameter in parameters}
    if parameters and parameters[-1].kind is Parameter.VAR_KEYWORD:  # it passes them on to Conv
        named = dict(CONVERTERS["Conv"].signature.parameters)
        parameters.pop()
    for name, value in attributes.items():
        need(name in named, f"its attribute '{name}' is not known")
        need(_admits(named[name], value), f"its attribute '{name}' has the wrong type")
    places = [p for p in parameters if p.kind is not Parameter.KEYWORD_ONLY]
    if places and places[-1].kind is Parameter.VAR_POSITIONAL:
        places += places[-1:] * len(inputs)
    need(len(inputs) <= len(places), f"it takes at most {len(places)} inputs")
    for place, x in zip(places, inputs):
        need(x is not None or place.default is None, f"its input '{place.name}' is left out")
    try:
        converter.signature.bind(None, *inputs, **attributes)
    except TypeError as error:
        raise Decline(f"it is not valid: {error}") from None


def _admits(parameter: Parameter, value: Any) -> bool:
    words = parameter.annotation.split(" | ")
    if isinstance(value, tuple):
        return any(all(type(n) is _LIST_KINDS[w] for n in value) for w in words if w in _LIST_KINDS)
    return any(isinstance(value, _SCALAR_KINDS.get(word, ())) for word in words)
