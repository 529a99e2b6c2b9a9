"""Understands one node: finds its converter, and calls it with the node's inputs and attributes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from xdsl.ir import Attribute, Operation

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.operators import SAME_AS_ONNX
from tosa_lite.dialects.onnx.types import UNKNOWN, UnknownType
from tosa_lite.dialects.onnx.versions import NEWEST_OPSET, revisions
from tosa_lite.from_onnx import (  # noqa: F401  (they register their converters)
    activation,
    attention,
    branches,
    constants,
    einsum,
    elementwise,
    integer_products,
    layout,
    loops,
    normalization,
    qlinear,
    quantization,
    reduction,
)
from tosa_lite.ir.diagnostics import Invalid, reporting_to
from tosa_lite.ir.types import shapes_agree, type_of
from tosa_lite.lowering.converters import CONVERTERS, Converter, NodeBuilder, operator_name
from tosa_lite.lowering.operands import Value, element, is_empty, is_narrow_float, need, need_static
from tosa_lite.numerics import Undefined, np
from tosa_lite.numerics.elements import F32
from tosa_lite.operators import dialect  # noqa: F401  (and so do the operators)
from tosa_lite.rewriting import Decline
from tosa_lite.rewriting.draft import without_unused

__all__ = ["CONVERTERS", "converted", "converter_of", "output_types", "understood"]

_OLDEST_OPSET = 7


def converter_of(op: onnx.OnnxOp) -> Converter:
    """Raises `Decline` if there is none for this version of the operator."""
    domain, op_type, opset = op.op_domain, op.op_type, op.opset
    if (domain, op_type) in SAME_AS_ONNX and opset == 1:
        domain, opset = "", SAME_AS_ONNX[domain, op_type]
    converter = CONVERTERS.get(operator_name(domain, op_type))
    is_foreign = domain and converter is None
    need(not is_foreign, f"'{op_type}' of the domain '{domain}' is not one of ONNX's own operators")
    need(not isinstance(op, onnx.Initializer), "it is sparse, or holds strings or complex numbers")
    if converter is None:
        raise Decline(f"{op_type} is not among the operators that are converted")
    if domain:
        need(opset <= converter.opset, f"'{domain}' is known only up to version {converter.opset}")
    elif not isinstance(op, onnx.Constant):
        check_version(op, opset, converter)
    return converter


def check_version(op: onnx.OnnxOp, opset: int, converter: Converter) -> None:
    """Raises `Decline` unless the converter is for what the node means in this opset."""
    op_type = op.op_type
    need(opset <= NEWEST_OPSET, f"opset {opset} is newer than {NEWEST_OPSET}, the last one known")
    if newer := revisions(op_type, after=converter.opset, up_to=opset):
        raise Decline(f"{op_type} changed in opset {newer[0]}, and only older ones are converted")
    if not op.VERSION and opset < _OLDEST_OPSET:
        has_changed = len(op.operands) > 1 or op_type in ("Dropout", "Selu")
        need(not has_changed, f"it had another meaning before opset {_OLDEST_OPSET}")


def converted(
    op: onnx.OnnxOp, b: NodeBuilder, inputs: Sequence[Value | None] | None = None
) -> list[Value | None]:
    """A value for each of the node's results, or None for one without uses. Raises `Decline`.

    `inputs` stand in for the node's own. The builder is left with just the ops that are needed.
    """
    try:
        values = _outputs(op, b, list(op.inputs if inputs is None else inputs))
    except (Invalid, Undefined) as error:
        raise Decline(f"it {error}") from None
    used: list[Value | None] = []
    for index, (result, value) in enumerate(zip_longest(op.results, values[: len(op.results)])):
        if result.first_use is None or onnx.is_absent(result):
            used.append(None)
            continue
        if value is None:
            raise Decline(f"its output {index} is not converted")
        declared, made = type_of(result), type_of(value)
        agrees = declared.element == made.element and shapes_agree(declared.shape, made.shape)
        need(agrees or not declared.is_tensor, f"it declares {declared}, but gives {made}")
        used.append(value)
    b.ops[:] = without_unused(b.ops, used)
    return used


@contextmanager
def understood(op: onnx.OnnxOp) -> Iterator[tuple[list[Operation], list[Value | None]]]:
    """The detached ops that a node means, and their results, to look at. Raises `Decline`."""
    b = NodeBuilder(op)
    try:
        with reporting_to(None):
            values = converted(op, b)
        yield b.ops, values
    finally:
        b.discard()


def output_types(op: onnx.OnnxOp) -> list[Attribute]:
    """As the node's converter gives them, for an operator that the installed onnx does not know."""
    b = NodeBuilder(op)
    try:
        with reporting_to(None):
            values = _outputs(op, b, op.inputs)
    except (Decline, Invalid, Undefined):
        values = []
    b.discard()
    given = zip_longest(values[: len(op.results)], op.results)
    return [UNKNOWN if value is None else value.type for value, _ in given]


def _outputs(op: onnx.OnnxOp, b: NodeBuilder, inputs: list[Value | None]) -> list[Value | None]:
    converter = converter_of(op)
    while inputs and inputs[-1] is None:
        inputs.pop()
    present = [x for x in inputs if x is not None]
    for x in present:
        _check_input(x, converter)
    if (empty := next(filter(is_empty, present), None)) is not None:
        declared = [type_of(result) for result in op.results]
        if all(tensor.is_static and not tensor.size for tensor in declared):
            return [b.splat(0, tensor.element, tensor.dims) for tensor in declared]
        need(converter.takes_empty, f"an input is empty: {type_of(empty)}")

    narrow = next(filter(is_narrow_float, present), None) if converter.in_float32 else None
    if narrow is not None:
        inputs = [x and b.at_least_float32(x) for x in inputs]
    attributes = {} if isinstance(op, onnx.Constant | onnx.VerifiedNode) else op.attrs
    converter.check_call(inputs, attributes)
    with np.errstate(all="ignore"):  # constants overflow and divide by 0 as tensors do
        outputs = converter.function(b, *inputs, **attributes)
    values: list[Value | None] = [outputs] if isinstance(outputs, Value) else list(outputs)
    for index, (value, result) in enumerate(zip(values, op.results)):
        if narrow and value and element(value) is F32 and element(result) is not F32:
            values[index] = b.cast(value, element(narrow))
    return values


def _check_input(x: Value, converter: Converter) -> None:
    tensor = type_of(x)
    is_unknown = isinstance(x.type, UnknownType)
    need(not is_unknown, "an operand's type is unknown: state it in the model's value_info")
    if not converter.takes_dynamic and tensor.is_tensor:
        need_static(x)
    is_numeric = tensor.shape is not None and tensor.element.kind != "opaque"
    need(is_numeric, f"its operands must be numbers of known rank, not {tensor}")
