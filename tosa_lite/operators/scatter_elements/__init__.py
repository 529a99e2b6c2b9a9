"""ScatterElements, with ONNX's five reductions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx, tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Range
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Enum, EnumAttr, Int
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import common_shape
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.lowering.budget import check_addressable, static_shape
from tosa_lite.lowering.carrier import Carrier, is_narrow
from tosa_lite.lowering.converters import NodeBuilder, always, converts
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.operands import Value, element, rank
from tosa_lite.lowering.rules import strict_lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import F32, I32, I64
from tosa_lite.operators.base import LiteOp
from tosa_lite.operators.scatter_elements.constant_indices import scatter_at_constants
from tosa_lite.operators.scatter_elements.folds import Fold
from tosa_lite.operators.scatter_elements.runtime_indices import scatter_at_run_time
from tosa_lite.operators.scatter_mean import scatter_mean
from tosa_lite.rewriting import Rewrite

_MANY_INDICES = 1 << 14


class Reduction(EnumAttr):
    name = "tosa_lite.reduction"
    CASES = ("NONE", "ADD", "MUL", "MAX", "MIN")


def effect_of(reduction: str) -> Effect:
    if reduction == "NONE":
        return Effect.MOVES
    return Effect.SELECTS if reduction in ("MAX", "MIN") else Effect.SUMS


class ScatterElements(LiteOp):
    """data[..., indices[p], ...] is combined with updates[p], for each position p in order."""

    name = "tosa_lite.scatter_elements"
    DATA = (0, 2)
    data = Operand()
    indices = Operand()
    updates = Operand()
    axis = Int(0)
    reduction = Enum(Reduction, "NONE")
    output = Result()

    @property
    def effect(self) -> Effect:
        return effect_of(self.reduction)

    @property
    def wraps_integers(self) -> bool:
        return self.reduction in ("ADD", "MUL")

    def infer(self, data: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        element, reduction = data.element, self.reduction
        if indices.element not in (I32, I64):
            raise Invalid(f"indices must be i32 or i64, not {indices.element}")
        if updates.element != element:
            raise Invalid(f"needs updates of {element} like its data, not {updates.element}")
        is_number = element.is_float or element.is_integer
        if (reduction != "NONE" and not is_number) or (
            reduction in ("ADD", "MUL") and element.quantization is not None
        ):
            raise Invalid(f"cannot reduce {element} with {reduction}")
        written = common_shape(indices, updates)
        if data.shape is not None:
            if not -data.rank <= self.axis < data.rank:
                raise Invalid(f"axis {self.axis} is out of range for {data}")
            if written is not None:
                self._check_corner(data.shape, written)
            self._check_constant_indices(data.shape[self.axis])
        return Tensor(data.shape, element)

    def _check_corner(self, shape: Shape, written: Shape) -> None:
        if len(written) != len(shape):
            raise Invalid(f"needs indices of its data's rank {len(shape)}, not {len(written)}")
        for axis, (size, count) in enumerate(zip(shape, written)):
            if DYNAMIC < size < count and axis != self.axis % len(shape):
                raise Invalid(f"has {count} indices along axis {axis}, where its data has {size}")

    def _check_constant_indices(self, size: int) -> None:
        constant = constant_of(self.indices)
        if constant is None or size == DYNAMIC:
            return
        values = np.array(constant.splat_value()) if constant.is_splat else constant.array()
        if not within(values, -size, size - 1):
            raise Invalid(_out_of_range(size))

    def domain(self, index: int, shapes: Sequence[Shape]) -> Range | None:
        size = shapes[0][self.axis]
        return Range(-size, size - 1) if index == 1 else None

    def evaluate(self, data: Array, indices: Array, updates: Array) -> Array:
        size = data.shape[self.axis]
        require(within(indices, -size, size - 1), _out_of_range(size))
        places = list(np.indices(indices.shape, sparse=True))
        places[self.axis] = indices
        return scattered(data, tuple(places), updates, self.reduction)


def scattered(data: Array, places: tuple[Array, ...], updates: Array, reduction: str) -> Array:
    """`data`, with `data[places]` combined with the updates, one after another."""
    result = data.copy()
    if reduction == "NONE":  # NumPy does not promise which of several assignments stays
        last = np.full(data.shape, -1)
        np.maximum.at(last, places, np.arange(updates.size).reshape(updates.shape))
        result[last >= 0] = updates.reshape(-1)[last[last >= 0]]
    else:
        ufuncs = {"ADD": np.add, "MUL": np.multiply, "MAX": np.maximum, "MIN": np.minimum}
        with np.errstate(all="ignore"):
            ufuncs[reduction].at(result, places, updates)  # type: ignore[attr-defined,unused-ignore]
    return result


def _out_of_range(size: int) -> str:
    return f"has an index outside [{-size}, {size - 1}]"


@converts("Scatter", "ScatterElements", opset=29, takes_dynamic=True, npus_lack=always)
def scatter_elements(b: NodeBuilder, data: Value, indices: Value, updates: Value) -> Value:
    node = b.verified(onnx.ScatterElements)
    fields: dict[str, Any] = {"axis": node.axis(rank(data)), "reduction": node.reduction.upper()}
    indices = _showing_repeats(b, indices)
    if node.reduction == "mean":
        fields["reduction"] = "ADD"
        return scatter_mean(
            b, data, updates, lambda x, terms: b.op(ScatterElements, x, indices, terms, **fields)
        )
    return b.strict.op(ScatterElements, data, indices, updates, **fields)


def _showing_repeats(b: NodeBuilder, indices: Value) -> Value:
    """Many indices from an Expand that stays a node, as a tile that the lowering can see."""
    expand, tensor = defining_op(b.node.operands[1]), type_of(indices)
    if not isinstance(expand, onnx.OnnxOp) or expand.name != "onnx.Expand":
        return indices
    source = type_of(expand.operands[0])
    if not (source.is_static and tensor.is_static) or tensor.size < _MANY_INDICES:
        return indices
    distinct = (1,) * (tensor.rank - source.rank) + source.dims
    return b.expand(b.slice(indices, (0,) * tensor.rank, distinct), tensor.dims)


@strict_lowering()
def lower_scatter_elements(op: ScatterElements, b: LoweringBuilder) -> Rewrite:
    """scatter_elements(data, i, updates) = each cell, reduced with the updates that name it"""
    return _lowered(op, b, may_scatter=True)


@strict_lowering()
def lower_scatter_elements_to_gathers(op: ScatterElements, b: LoweringBuilder) -> Rewrite:
    """scatter_elements(data, i, updates) = the same, with each cell fetching its own result"""
    return _lowered(op, b, may_scatter=False)


def _lowered(op: ScatterElements, b: LoweringBuilder, *, may_scatter: bool) -> SSAValue:
    if 0 in (type_of(op.indices).shape or ()):
        return op.data if op.data.type == op.output.type else b.op(tosa.Identity, op.data)
    shape, *_ = map(static_shape, (op.data, op.indices, op.updates))
    check_addressable(type_of(op.data).size + type_of(op.updates).size)
    budget, carrier = b.budget, Carrier.of(op.data, b.options.keep_types)
    wraps = op.reduction in ("ADD", "MUL") and is_narrow(carrier.declared)

    def carried(x: SSAValue) -> SSAValue:
        x = carrier.enter(b, x)
        x = b.cast(x, I32) if wraps else x
        return b.add(x, carrier.offset) if wraps and carrier.offset else x

    data, updates, axis = carried(op.data), carried(op.updates), op.axis % len(shape)
    bits = carrier.declared.bits
    fold = None if op.reduction == "NONE" else Fold(op.reduction, type_of(data).element, bits)
    indices = constant_of(op.indices)
    if indices is None:
        result = scatter_at_run_time(
            b, data, op.indices, updates, axis, fold, budget, may_scatter=may_scatter
        )
    else:
        budget.constant("its indices", indices.type.size)
        result = scatter_at_constants(
            b, data, indices.array(), updates, axis, fold, budget, may_scatter=may_scatter
        )
    if wraps and carrier.offset:
        result = b.sub(b.binary(tosa.BitwiseAnd, result, (1 << bits) - 1), carrier.offset)
    return carrier.leave(b, result)


@spelling
def spell_scatter_elements(
    op: ScatterElements, b: SpellingBuilder, data: Value, indices: Value, updates: Value
) -> Rewrite:
    """It is worth a later opset, to which the exporter then brings the model."""
    reduction = op.reduction
    is_exact = reduction == "NONE" or element(data).storage in (I32, I64)
    is_exact |= reduction in ("ADD", "MUL") and element(data) is F32  # MAX and MIN would lose NaNs
    if not is_exact and all(type_of(value).is_static for value in op.operands):
        return None
    b.opset = max(b.opset, {"NONE": 11, "ADD": 16, "MUL": 16, "MAX": 18, "MIN": 18}[reduction])
    named = None if reduction == "NONE" else reduction.lower()
    return b.node("ScatterElements", data, indices, updates, axis=op.axis, reduction=named)
