"""The inputs on which a result has to agree with its original."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from xdsl.ir import Operation

from tosa_lite.checking.original import Original, constants_among
from tosa_lite.checking.styles import STYLES, Ordinary, Special, Style
from tosa_lite.checking.traits import domains_of, effect_of
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.dialects.qnn.base import QnnOp
from tosa_lite.evaluation.signature import input_types
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import Element


def fair_styles(
    original: Original, old: Sequence[Operation], new: Sequence[Operation], *, is_tame: bool
) -> list[Style]:
    """Ordinary values come first. `old` and `new` are the ops before and after the passes."""
    styles = list(STYLES)
    if is_tame or any(isinstance(op, QnnOp) for op in new):  # the HTP computes in fp16
        styles = [style._replace(fits_fp16=True) for style in styles if style.is_tame]
    lowered = _lowered_nodes(old, new)
    if any(isinstance(domain, Finite) for node in lowered for domain in domains_of(node, 0)):
        # ONNX does not say what such a node gives for NaN and infinities.
        styles = [style for style in styles if style.is_tame]
    if any(map(_sums_integers, lowered)):  # in TOSA it must fit i32
        styles = _with_small_integers([style for style in styles if style.is_tame])
    if any(map(_computes_wide_integers, lowered)):  # a node wraps where TOSA's op is undefined
        styles = [s for s in styles if not s.has_extremes and Special.LOWEST not in s.specials]
    if narrows_integers(old, new) or (_wide_types(old) and not _wide_types(new)):
        # Narrowing is announced, and holds only for values that the narrow types can hold.
        styles = [style for style in styles if not style.has_extremes]
        elements = [tensor.element for tensor in input_types(original.function)]
        if any(element.is_integer and element.bits == 64 for element in elements):
            styles = _with_small_integers([s for s in styles if Special.LOWEST not in s.specials])
    return styles


def narrows_integers(old: Sequence[Operation], new: Sequence[Operation]) -> bool:
    had, has = (any(element.is_integer for element in _wide_types(ops)) for ops in (old, new))
    # For the HTP only the signature keeps its i64.
    return had and (not has or any(isinstance(op, QnnOp) for op in new))


def _with_small_integers(styles: list[Style]) -> list[Style]:
    return [styles[0]._replace(ordinary=Ordinary.SMALL), *styles[1:]]


def _lowered_nodes(old: Sequence[Operation], new: Sequence[Operation]) -> list[OnnxOp]:
    """The nodes of those kinds that the passes left fewer of."""
    before, after = ([op for op in ops if isinstance(op, OnnxOp)] for ops in (old, new))
    fewer = Counter(node.op_type for node in before) - Counter(node.op_type for node in after)
    constants = constants_among(old)
    nodes = (node for node in before if node.op_type in fewer and node.operands)
    return [node for node in nodes if not constants.issuperset(node.results)]


def _computes_wide_integers(op: OnnxOp) -> bool:
    is_wide = all(element.is_integer and element.bits == 64 for element in _elements_of(op))
    return is_wide and effect_of(op) >= Effect.EXACT


def _elements_of(op: OnnxOp) -> tuple[Element, Element]:
    """Of the first operand and the first result."""
    return type_of(op.operands[0]).element, op.result_type.element


def _sums_integers(op: OnnxOp) -> bool:
    is_integer = all(element.is_integer and element.bits >= 32 for element in _elements_of(op))
    return is_integer and effect_of(op) is Effect.SUMS


def _wide_types(ops: Sequence[Operation]) -> set[Element]:
    types = {type_of(value) for op in ops for value in (*op.operands, *op.results)}
    return {tensor.element for tensor in types if tensor.is_tensor and tensor.element.bits == 64}
