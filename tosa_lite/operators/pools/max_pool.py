"""MaxPool, with dilation and with indices."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.operands import Results
from tosa_lite.ir.types import DYNAMIC, Tensor, type_of
from tosa_lite.lowering.budget import static_shape
from tosa_lite.lowering.carrier import Carrier
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.operands import Value, channels_first, channels_last, dims, need
from tosa_lite.lowering.rules import strict_lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import I32, I64
from tosa_lite.numerics.windows import outer_product
from tosa_lite.operators.pools import axes
from tosa_lite.operators.pools.maxima import (
    NO_INDEX,
    fill_empty_windows,
    maxima_and_indices,
    window_maxima,
)
from tosa_lite.operators.pools.meanings import range_first_maxima, range_maxima
from tosa_lite.operators.pools.onnx_indices import FIRST_OPSET_WITH_RANGE, numbered
from tosa_lite.operators.pools.window_pool import (
    WindowPool,
    as_pool_node,
    is_unusual,
    window_fields,
)
from tosa_lite.rewriting import Rewrite

_MAX_VERIFIED_OUTPUTS = 1 << 20  # on one axis; past it, running or lowering the op finds the fault


class MaxPool(WindowPool):
    """The largest value in each window and, as a second result, where in its image the first is."""

    name = "tosa_lite.max_pool"
    EFFECT = Effect.SELECTS
    indices = Results()

    @property
    def used_indices(self) -> SSAValue | None:
        return next((value for value in self.indices if value.first_use is not None), None)

    @property
    def may_give_the_lowest_float(self) -> bool:
        shape = type_of(self.input).shape
        return shape is None or DYNAMIC in shape[1:-1] or self.has_empty_window()

    def infer(self, x: Tensor) -> Sequence[Tensor]:
        pooled = self.pooled_type(x)
        if not self.indices:
            return [pooled]
        if x.shape is not None and prod(x.shape[1:-1]) > I32.highest + 1:
            raise Invalid(f"cannot number the pixels of {x} in i32")
        return [pooled, Tensor(pooled.shape, I32)]

    def check(self) -> None:
        super().check()
        if self.used_indices is not None and self.has_empty_window():
            raise Invalid(NO_INDEX)

    def has_empty_window(self) -> bool:
        """Whether one is known to hold only padding."""
        shape = type_of(self.input).shape
        return shape is not None and any(
            (slide.before or slide.after)
            and 0 < outputs <= _MAX_VERIFIED_OUTPUTS
            and not slide.inside(size, outputs).length.all()
            for slide, size, outputs in zip(self.window, shape[1:-1], self.output_sizes(shape))
        )

    def evaluate(self, x: Array) -> Array | list[Array]:
        ranges, element = self.ranges(x.shape), self.result_type.element
        is_real = outer_product([axis.length > 0 for axis in ranges])
        require(self.used_indices is None or is_real.all(), NO_INDEX)
        lowest = -element.largest_finite if element.is_float else element.lowest
        maxima = range_maxima(x, ranges)
        maxima = np.where(is_real, maxima, maxima.dtype.type(lowest))
        return [maxima, range_first_maxima(x, ranges)] if self.indices else maxima


@converts("MaxPool", opset=22, takes_dynamic=True, npus_lack=is_unusual)
def max_pool(b: NodeBuilder, x: Value) -> list[Value]:
    node, shape, strict = b.verified(onnx.MaxPool), dims(x), b.strict
    fields, image = window_fields(node, x), channels_last(strict, x)
    if not b.is_used(1):
        return [channels_first(strict, strict.op(MaxPool, image, **fields))]
    can_count_images = shape[0] != DYNAMIC or node.opset >= FIRST_OPSET_WITH_RANGE
    is_static = can_count_images and DYNAMIC not in shape[1:]
    need(is_static, "Indices need static sizes")
    need(abs(prod(shape)) <= I32.highest + 1, "Indices need an input of at most 2^31 elements")
    pooled, places = strict.build(MaxPool, image, results=2, **fields).results
    indices = numbered(strict, channels_first(strict, places), shape, node.column_major)
    return [channels_first(strict, pooled), strict.cast(indices, I64)]


@strict_lowering()
def lower_max_pool(op: MaxPool, b: LoweringBuilder) -> Rewrite:
    """max_pool(x) = max_pool2d(x), or the maximum of its taps; an index is their argmax"""
    shape = static_shape(op.input, but_batch=True)
    budget, carrier = b.budget, Carrier.of(op.input, b.options.keep_types)
    outputs = op.output_sizes(shape)
    window = list(map(axes.trimmed, op.window, shape[1:-1], outputs))
    if op.used_indices is not None:
        maxima, indices = maxima_and_indices(b, carrier.enter(b, op.input), window, budget)
        return carrier.leave(b, maxima), indices
    if all(map(axes.fits_tosa_pool, window)):
        carrier = carrier.for_plain_pool(b.options.pool_i16)
    maxima = window_maxima(b, carrier.enter(b, op.input), window, budget)
    declared = carrier.declared
    lowest = -declared.largest_finite if declared.is_float else declared.lowest - carrier.offset
    if lowest != carrier.element.lowest:
        maxima = fill_empty_windows(b, maxima, window, shape, lowest, budget)
    return carrier.leave(b, maxima), *[None] * len(op.indices)


@spelling
def spell_max_pool(op: MaxPool, b: SpellingBuilder, x: Value) -> Rewrite:
    return as_pool_node(op, b, "MaxPool", dilated_since=10)
