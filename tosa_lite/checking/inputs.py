"""Seeded inputs, with the values that break rewrites, and with indices and ROIs in range."""

from __future__ import annotations

from itertools import cycle
from typing import NamedTuple

import numpy as np
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import SSAValue
from xdsl.traits import SymbolTable

from tosa_lite.checking.comparison import kind_of, op_names
from tosa_lite.evaluation.signature import input_types
from tosa_lite.ir.diagnostics import EvaluationError, about
from tosa_lite.ir.domains import Domain, Range, Rois
from tosa_lite.ir.limits import MAX_ARRAY_BYTES
from tosa_lite.ir.op import Op, splat_of
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of, users_of, uses_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import SHAPE, Element, float_info


class Style(NamedTuple):
    """Ordinary values, of which a `share` is replaced by the named special ones."""

    name: str
    ordinary: str = "spread"  # or "ties", "small", "positive", "large", "counting"
    specials: tuple[str, ...] = ()
    share: float = 0.0
    fits_fp16: bool = False
    axis: int | None = None  # along which integers count; without such an axis they are all 0

    @property
    def is_tame(self) -> bool:
        return not self.specials

    @property
    def has_extremes(self) -> bool:
        return "extremes" in self.specials


PLAIN = Style("ordinary values")
STYLES = (
    PLAIN,
    Style("ties and signed zeros", "ties"),
    Style("NaN", "small", ("nan", "zeros"), 0.15),
    Style("NaN and infinities", "small", ("nan", "infinities", "zeros"), 0.4),
    Style("infinities", "small", ("infinities",), 0.15),
    Style("mostly the lowest value", "ties", ("lowest",), 0.85),
    Style("extremes", "spread", ("extremes", "infinities", "zeros"), 0.5),
)
LARGE = Style("large values", "large")  # reaches the bounds of clamps that follow small weights
# For programs whose preconditions rule the others out, by overflow or division by zero.
GENTLE_STYLES = (Style("small values", "small"), Style("small positive values", "positive"))
# For indices that reach their op through arithmetic, which hides their range.
INDEX_STYLES = (
    *(Style("indices in order", "counting", axis=axis) for axis in (-1, 0, 1, 2)),
    Style("indices of 0", "counting"),
)

# Sizes to try for dynamic dimensions: strides and reshapes accept only some.
_ALIKE = (4, 5, 6, 3, 2, 1, 7, 8, 9, 12, 16, 32, 33, 64)
UNEQUAL_SIZES = ((3, 5, 7), (2, 6, 8), (5, 4), (4, 5), (2, 5, 4), (2, 4, 5))
DYNAMIC_SIZES = (*((size,) for size in _ALIKE), *UNEQUAL_SIZES)
_RANK_OF_UNRANKED = 4
_INTEGER_RANGES = {"spread": (-(1 << 15), 1 << 15), "ties": (-1, 2), "small": (-9, 9)}

# Ops through which an input's values reach their user as they are.
_CARRIERS = op_names(
    tosa="cast concat identity reshape reverse slice tile transpose",
    onnx="Cast Concat DequantizeLinear Expand Flatten Identity QuantizeLinear Reshape Slice "
    "Squeeze Tile Transpose Unsqueeze",
    tensor="cast",
)


def has_dynamic_inputs(function: FuncOp) -> bool:
    return not all(tensor.is_static for tensor in input_types(function))


def is_index_type(element: Element) -> bool:
    return element.is_integer and element.bits >= 32


def make_inputs(
    function: FuncOp, style: Style = PLAIN, seed: int = 0, size: Shape = DYNAMIC_SIZES[0]
) -> list[Array]:
    """A tensor's dynamic dimensions take the entries of `size` in turn."""
    random, inputs = np.random.default_rng([seed, *style.name.encode()]), []
    for index, argument in enumerate(function.args):
        tensor = type_of(argument)
        tensor = Tensor(_sized(tensor, size), tensor.element)
        if tensor.element.kind == "opaque" or tensor.size * 8 > MAX_ARRAY_BYTES:
            problem = f"takes {type_of(argument)} as input {index}, for which none can be made"
            raise EvaluationError(about(function, problem))
        domain = _domain_of(argument, size)
        if isinstance(domain, Rois) and tensor.dims[-1:] == (5,):
            values = _rois(tensor.dims, domain, random, whole=style.ordinary == "ties")
            values = values.astype(np.float16) if style.fits_fp16 else values
            values = values if tensor.element.is_float else _stored(values, argument)
        elif tensor.element is SHAPE:
            values = np.full(tensor.dims, size[0])
        elif isinstance(domain, Range):
            values = _in_range(tensor, domain, random)
        else:
            values = _free(tensor, style, random)
        with np.errstate(all="ignore"):
            inputs.append(np.asarray(values).astype(tensor.element.dtype))
    return inputs


def _sized(tensor: Tensor, size: Shape) -> Shape:
    shape = (DYNAMIC,) * _RANK_OF_UNRANKED if tensor.shape is None else tensor.shape
    sizes = cycle(size)
    return tuple(next(sizes) if extent == DYNAMIC else extent for extent in shape)


def _domain_of(argument: SSAValue, size: Shape) -> Domain | None:
    """What the ops that an input reaches ask of it."""
    found: Domain | None = None
    pending, seen = [argument], {argument}
    while pending:
        for use in uses_of(pending.pop()):
            op, onward = use.operation, []
            if kind_of(op) in _CARRIERS and (use.index == 0 or op.name.lower().endswith("concat")):
                onward = list[SSAValue](op.results)
            elif isinstance(op, CallOp):
                callee = SymbolTable.lookup_symbol(op, op.callee)
                onward = (
                    [block.args[use.index] for block in callee.regions[0].blocks][:1]
                    if callee
                    else []
                )
            elif op.name in ("tosa.cond_if", "tosa.while_loop"):
                index = use.index - (op.name == "tosa.cond_if")
                onward = [region.block.args[index] for region in op.regions if index >= 0]
            elif isinstance(op, Op):
                shapes = [_sized(type_of(value), size) for value in operands_of(op)]
                found = _both(found, op.domain(use.index, shapes))
            pending += [value for value in onward if value not in seen]
            seen.update(onward)
    return found


def _both(first: Domain | None, second: Domain | None) -> Domain | None:
    if isinstance(first, Range) and isinstance(second, Range):
        low, high = max(first.low, second.low), min(first.high, second.high)
        return Range(low, high, first.distinct or second.distinct)
    return first or second


def _in_range(tensor: Tensor, domain: Range, random: np.random.Generator) -> Array:
    low = int(max(domain.low, tensor.element.lowest))
    count = max(int(min(domain.high, tensor.element.highest)) - low + 1, 1)
    if not (domain.distinct and tensor.size):
        return low + random.integers(count, size=tensor.dims)
    length = tensor.size if tensor.size <= count else tensor.dims[-1]
    rows = [
        random.choice(count, length, replace=length > count) for _ in range(tensor.size // length)
    ]
    return low + np.reshape(rows, tensor.dims)


def _rois(shape: Shape, domain: Rois, random: np.random.Generator, *, whole: bool) -> Array:
    """Some are inverted or reach past the image. Quarter pixels make rounding meet its ties."""
    count = int(np.prod(shape[:-1]))
    corners = random.uniform(-0.2, 1.2, (count, 2, 2)) * (domain.width, domain.height)
    upright = random.random(count) < 0.85
    corners[upright] = np.sort(corners[upright], axis=1)
    corners = np.round(corners) if whole else np.round(corners * 4) / 4
    images = random.integers(max(domain.images, 1), size=(count, 1))
    return np.concatenate([images, corners.reshape(count, 4)], axis=1).reshape(shape)


def _stored(values: Array, argument: SSAValue) -> Array:
    """The integers that the DequantizeLinear after an input turns into about these values."""
    element = type_of(argument).element
    for user in users_of(argument):
        if kind_of(user) == "onnx.DequantizeLinear":
            scale, zero_point, *_ = *map(splat_of, user.operands[1:]), None
            values = np.round(values / (scale or 1)) + (zero_point or 0)
            break
    return np.clip(values, element.lowest, element.highest)


def _free(tensor: Tensor, style: Style, random: np.random.Generator) -> Array:
    shape, element = tensor.dims, tensor.element
    if element.kind == "bool":
        return np.asarray(random.random(shape) < 0.5)
    values = np.asarray(_ordinary(shape, element, style, random))
    specials = [value for kind in style.specials for value in _specials(element, kind)]
    if not specials:
        return values
    picks = random.choice(np.array(specials, float if element.is_float else element.dtype), shape)
    return np.where(random.random(shape) < style.share, picks, values.astype(picks.dtype))


def _ordinary(shape: Shape, element: Element, style: Style, random: np.random.Generator) -> Array:
    kind, half = style.ordinary, style.fits_fp16
    if element.is_float:
        if kind == "ties":
            return random.choice([-2.5, -1.0, -0.5, -0.0, 0.0, 0.5, 1.0, 1.5], shape)
        values = random.uniform(0.25, 2, shape) if kind == "positive" else random.normal(size=shape)
        values = values * (100 if kind == "large" else 1)
        return np.asarray(values, np.float16 if half else float)
    if kind == "counting" and is_index_type(element):
        if style.axis is None or not -len(shape) <= style.axis < len(shape):
            return np.zeros(shape, int)
        return np.broadcast_to(np.indices(shape, sparse=True)[style.axis], shape)
    low, high = _INTEGER_RANGES.get(kind, (1, 3))
    return random.integers(
        int(max(low, element.lowest)), int(min(high, element.highest)) + 1, shape
    )


def _specials(element: Element, kind: str) -> list[float]:
    if not element.is_float:
        ends = [element.lowest, element.highest]
        return {"lowest": ends[:1], "extremes": [*ends, ends[0] + 1, 0]}.get(kind, [])
    largest, smallest = element.largest_finite, float(float_info(element).tiny)
    return {
        "nan": [np.nan],
        "zeros": [0.0, -0.0],
        "infinities": [np.inf, -np.inf],
        "lowest": [-np.inf],
        "extremes": [largest, -largest, smallest],
    }[kind]
