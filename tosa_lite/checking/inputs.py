"""Seeded inputs that are valid for the ops that they reach, with the values that break rewrites."""

from __future__ import annotations

from functools import partial
from itertools import cycle

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from tosa_lite.checking.input_domains import Demands, demands_on, is_index_type
from tosa_lite.checking.styles import PLAIN, Ordinary, Special, Style
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, as_linear, stored_element
from tosa_lite.ir.diagnostics import EvaluationError, about
from tosa_lite.ir.domains import Range, Rois
from tosa_lite.ir.limits import MAX_ARRAY_BYTES
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import F64, SHAPE, Element, float_info
from tosa_lite.numerics.quantization import quantize

DEFAULT_SIZE = (4,)
_RANK_OF_UNRANKED = 4
_FLOAT_SCALES = {Ordinary.LARGE: 100.0, Ordinary.TINY: 1e-3}
_FLOAT_TIES = (-2.5, -1.0, -0.5, -0.0, 0.0, 0.5, 1.0, 1.5)
_INTEGER_RANGES = {
    Ordinary.SPREAD: (-(1 << 15), 1 << 15),
    Ordinary.TIES: (-1, 2),
    Ordinary.SMALL: (-9, 9),
    Ordinary.TINY: (-2, 2),
    Ordinary.LARGE: (-300, 300),
    Ordinary.POSITIVE: (1, 3),
    Ordinary.NEGATIVE: (-9, -1),
    Ordinary.COUNTING: (1, 3),
}
_AROUND_A_THRESHOLD = -1, 0, 0, 1
_THRESHOLD_SHARE = 0.3
_MASK_SHARE = 0.75  # of ones
_ROI_COLUMNS = 5
_ROI_OVERHANG = 0.2  # of the image's size
_UPRIGHT_SHARE = 0.85  # of the ROIs


def make_inputs(
    function: FuncOp, style: Style = PLAIN, seed: int = 0, size: Shape = DEFAULT_SIZE
) -> list[Array]:
    """A tensor's dynamic dimensions take the entries of `size` in turn."""
    random, inputs = np.random.default_rng([seed, *style.name.encode()]), []
    for index, argument in enumerate(function.args):
        tensor = type_of(argument)
        tensor = Tensor(sized(tensor, size), tensor.element)
        if tensor.element.kind == "opaque" or tensor.size * F64.byte_width > MAX_ARRAY_BYTES:
            problem = f"takes {type_of(argument)} as input {index}, for which none can be made"
            raise EvaluationError(about(function, problem))
        demands = demands_on(argument, partial(sized, size=size))
        with np.errstate(all="ignore"):
            values = _required(tensor, demands.required, style, argument, random)
            if tensor.element is SHAPE:
                values = np.full(tensor.dims, size[0])
            elif values is None:
                values = _unconstrained(tensor, style, demands, random)
            values = np.array(values).astype(tensor.element.dtype)
            for positions, required in demands.parts:
                part = Tensor(positions.shape, tensor.element)
                if (own := _required(part, required, style, argument, random)) is not None:
                    values.flat[positions] = own
            inputs.append(values)
    return inputs


def sized(tensor: Tensor, size: Shape) -> Shape:
    shape = (DYNAMIC,) * _RANK_OF_UNRANKED if tensor.shape is None else tensor.shape
    sizes = cycle(size)
    return tuple(next(sizes) if extent == DYNAMIC else extent for extent in shape)


def _required(
    tensor: Tensor,
    domain: Range | Rois | None,
    style: Style,
    argument: SSAValue,
    random: np.random.Generator,
) -> Array | None:
    if isinstance(domain, Range):
        return _in_range(tensor, domain, random)
    if domain is None or tensor.dims[-1:] != (_ROI_COLUMNS,):
        return None
    values = _rois(tensor.dims, domain, random, whole=style.ordinary is Ordinary.TIES)
    values = values.astype(np.float16) if style.fits_fp16 else values
    return values if tensor.element.is_float else _stored(values, argument)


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
    corners = random.uniform(-_ROI_OVERHANG, 1 + _ROI_OVERHANG, (count, 2, 2)) * (
        domain.width,
        domain.height,
    )
    upright = random.random(count) < _UPRIGHT_SHARE
    corners[upright] = np.sort(corners[upright], axis=1)
    corners = np.round(corners) if whole else np.round(corners * 4) / 4
    images = random.integers(max(domain.images, 1), size=(count, 1))
    return np.concatenate([images, corners.reshape(count, 4)], axis=1).reshape(shape)


def _stored(values: Array, argument: SSAValue) -> Array:
    """The integers that the DequantizeLinear after an input turns into about these values."""
    element = type_of(argument).element
    nodes = filter(None, (as_linear(user, DEQUANTIZE) for user in users_of(argument)))
    if (stored := next(filter(None, map(stored_element, nodes)), None)) is not None:
        values[..., 0] = 0  # the scale may hold no other image's index
        return quantize(values.astype(np.float32), stored)
    return np.clip(values, element.lowest, element.highest)


def _unconstrained(
    tensor: Tensor, style: Style, demands: Demands, random: np.random.Generator
) -> Array:
    shape, element = tensor.dims, tensor.element
    if element.kind == "bool":
        return np.asarray(random.random(shape) < 0.5)
    values = np.asarray(_ordinary(shape, element, style, random))
    if not style.is_tame:
        specials = [value for kind in style.specials for value in _specials(element, kind)]
        return _sprinkled(values, specials, style.share, element, random)
    if demands.is_mask and style.ordinary is not Ordinary.LARGE and not demands.is_divisor:
        return _mask(shape, random)
    if style.ordinary is not Ordinary.SPREAD or element.is_integer:
        near = (t + offset for t in demands.thresholds for offset in _AROUND_A_THRESHOLD)
        reachable = [t for t in near if _is_reachable(element, t)]
        values = _sprinkled(values, reachable, _THRESHOLD_SHARE, element, random)
    if element.is_float and style.fits_fp16:
        values = values.astype(np.float16)
    if demands.is_positive:
        values = np.abs(values)
    if demands.is_positive or demands.is_divisor:
        values = np.where(values.astype(element.dtype) == 0, 1, values)
    return values


def _is_reachable(element: Element, threshold: float) -> bool:
    """A bound near the type's limit stands for none, and is left to the special values."""
    is_near_limit = element.is_float and abs(threshold) >= element.largest_finite / 2
    return (
        element.lowest <= threshold <= element.highest
        and abs(threshold) < 1 << 31
        and not is_near_limit
    )


def _mask(shape: Shape, random: np.random.Generator) -> Array:
    """No row is all zeros, which would leave a softmax nothing to weigh."""
    mask = np.asarray(random.random(shape) < _MASK_SHARE)
    if mask.ndim and mask.shape[-1] > 1:
        mask[..., 0] = True
    return mask


def _sprinkled(
    values: Array, others: list[float], share: float, element: Element, random: np.random.Generator
) -> Array:
    if not others:
        return values
    picks = random.choice(
        np.array(others, float if element.is_float else element.dtype), values.shape
    )
    return np.where(random.random(values.shape) < share, picks, values.astype(picks.dtype))


def _ordinary(shape: Shape, element: Element, style: Style, random: np.random.Generator) -> Array:
    kind = style.ordinary
    if element.is_float:
        if kind is Ordinary.TIES:
            return random.choice(_FLOAT_TIES, shape)
        if kind in (Ordinary.POSITIVE, Ordinary.NEGATIVE):
            return random.uniform(0.25, 2, shape) * (1 if kind is Ordinary.POSITIVE else -1)
        return random.normal(size=shape) * _FLOAT_SCALES.get(kind, 1)
    if kind is Ordinary.COUNTING and is_index_type(element):
        if style.axis is None or not -len(shape) <= style.axis < len(shape):
            return np.zeros(shape, int)
        return np.broadcast_to(np.indices(shape, sparse=True)[style.axis], shape)
    low, high = (
        int(min(max(end, element.lowest), element.highest)) for end in _INTEGER_RANGES[kind]
    )
    return random.integers(low, high + 1, shape)


def _specials(element: Element, kind: Special) -> list[float]:
    if not element.is_float:
        lowest, highest = element.lowest, element.highest
        by_kind = {Special.LOWEST: [lowest], Special.EXTREMES: [lowest, highest, lowest + 1, 0]}
        return by_kind.get(kind, [])
    largest, smallest = element.largest_finite, float(float_info(element).tiny)
    return {
        Special.NAN: [np.nan],
        Special.ZEROS: [0.0, -0.0],
        Special.INFINITIES: [np.inf, -np.inf],
        Special.LOWEST: [-np.inf],
        Special.EXTREMES: [largest, -largest, smallest],
    }[kind]
