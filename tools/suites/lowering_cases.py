"""One `tosa_lite` op with its inputs, and random ones of every kind."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tools.suites.lowering_oracles import windows
from tosa_lite.numerics.elements import element_of_dtype

Random = np.random.Generator

POOL_TYPES = ("float32", "float16", "int8", "int16") * 2 + ("uint8", "uint16")
REDUCTIONS = ("NONE", "ADD", "MUL", "MAX", "MIN")


@dataclass
class Case:
    op: str
    operands: list[np.ndarray]
    attributes: dict[str, Any]
    is_constant: bool = False  # the second operand: ROIs or indices
    with_indices: bool = False
    options: str = ""
    zero_point: int | None = None  # of a quantized type

    @property
    def inputs(self) -> list[np.ndarray]:
        return [x for n, x in enumerate(self.operands) if n != 1 or not self.is_constant]

    def text(self, results: list[np.ndarray]) -> str:
        """A program whose results have the types of these arrays."""
        types = [self._type(x, is_data=n != 1) for n, x in enumerate(self.operands)]
        outputs = ", ".join(self._type(x, is_data=n == 0) for n, x in enumerate(results))
        names = [f"%x{n}" for n in range(len(types))]
        arguments = [f"{name}: {tensor}" for name, tensor in zip(names, types)]
        constant = ""
        if self.is_constant:
            del arguments[1]
            values = f'dense<"0x{self.operands[1].tobytes().hex()}"> : {types[1]}'
            constant = f'  %x1 = "tosa.const"() <{{values = {values}}}> : () -> {types[1]}\n'
        attributes = ", ".join(f"{k} = {_attribute(v)}" for k, v in self.attributes.items())
        returned = ", ".join(f"%y{n}" for n in range(len(results)))
        return (
            f"func.func @main({', '.join(arguments)}) -> ({outputs}) {{\n{constant}"
            f"  {returned} = tosa_lite.{self.op} {', '.join(names)} {{{attributes}}}"
            f" : ({', '.join(types)}) -> ({outputs})\n  return {returned} : {outputs}\n}}\n"
        )

    def _type(self, x: np.ndarray, *, is_data: bool) -> str:
        element = element_of_dtype(x.dtype).name
        if is_data and self.zero_point is not None:
            element = f"!quant.uniform<{element.replace('ui', 'u')}:f32, 0.5:{self.zero_point}>"
        return f"tensor<{''.join(f'{size}x' for size in x.shape)}{element}>"


def _attribute(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return f"array<i64: {', '.join(map(str, value))}>"
    if isinstance(value, float):
        return f"{value:.9e} : f32"
    return f"{value} : i32" if isinstance(value, int) else value


def values(random: Random, shape: Any, dtype: str, *, summed: bool = False) -> np.ndarray:
    """Spread out, full of ties, or mostly special. Floats that are summed are never huge."""
    style = random.choice(["spread", "spread", "ties", "special", "lowest"])
    if np.dtype(dtype).kind == "f":
        x, lowest = random.normal(size=shape), -np.inf
        specials = [np.nan, np.inf, -np.inf, -0.0]
        specials += [] if summed else [np.finfo(dtype).min, np.finfo(dtype).max]
    else:
        lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
        x, specials = random.integers(lowest, highest, shape, endpoint=True), [lowest, highest]
    if style == "ties":
        x = random.integers(0, 3, shape)
    elif style == "special":
        x = np.where(random.random(shape) < 0.15, random.choice(specials, shape), x)
    elif style == "lowest":
        x = np.where(random.random(shape) < (0.1 if summed else 0.85), lowest, x)
    return x.astype(dtype)


def _integer(random: Random, low: int, high: int) -> int:
    return int(random.integers(low, high, endpoint=True))


def _stored(random: Random, dtype: str, chance: float) -> int | None:
    """Sometimes, one of an integer type's values."""
    if np.dtype(dtype).kind == "f" or random.random() >= chance:
        return None
    return _integer(random, np.iinfo(dtype).min, np.iinfo(dtype).max)


def _window_pool(random: Random, op: str) -> Case:
    axes, dtype = int(random.choice([1, 2, 2, 3])), str(random.choice(POOL_TYPES))
    ceil_mode, is_dilated = (bool(flag) for flag in random.random(2) < 0.5)
    most_pad = random.choice([0, 1, 1, 2, 5])
    sizes, window = [], {"kernel": [], "stride": [], "dilation": [], "pad": []}
    while len(sizes) < axes:
        size, kernel = _integer(random, 1, (16, 10, 6)[axes - 1]), _integer(random, 1, 4)
        stride, dilation = _integer(random, 1, 4), _integer(random, 1, 3) if is_dilated else 1
        pad = [_integer(random, 0, most_pad) for _ in range(2)]
        if size + sum(pad) - (kernel - 1) * dilation - 1 > (-stride if ceil_mode else -1):
            sizes.append(size)
            for name, more in zip(window, ([kernel], [stride], [dilation], pad)):
                window[name] += more
    shape = _integer(random, 1, 2), *sizes, _integer(random, 1, 3)
    x = values(random, shape, dtype, summed=op == "avg_pool")
    return Case(op, [x], {**window, "ceil_mode": ceil_mode}, zero_point=_stored(random, dtype, 0.3))


def max_pool(random: Random) -> Case:
    return _window_pool(random, "max_pool")


def max_pool_indices(random: Random) -> Case:
    while True:
        case = _window_pool(random, "max_pool")
        if all(real for axis in windows(case) for real, _ in axis):
            case.with_indices = True
            return case


def avg_pool(random: Random) -> Case:
    case = _window_pool(random, "avg_pool")
    case.attributes["count_include_pad"] = bool(random.random() < 0.5)
    return case


def _adaptive(op: str) -> Callable[[Random], Case]:
    def make(random: Random) -> Case:
        dtype = str(random.choice(POOL_TYPES))
        sizes = [_integer(random, 1, 16) for _ in range(2)]
        outputs = [_integer(random, 1, 9) for _ in range(2)]
        if random.random() < 0.15:
            axis = _integer(random, 0, 1)
            sizes[axis], outputs[axis] = _integer(random, 1, 200), _integer(random, 65, 90)
        elif random.random() < 0.2:
            sizes = [count * _integer(random, 1, 3) for count in outputs]
        shape = _integer(random, 1, 2), *sizes, _integer(random, 1, 3)
        x = values(random, shape, dtype, summed="avg" in op)
        return Case(op, [x], {"output_size": outputs}, zero_point=_stored(random, dtype, 0.3))

    return make


def _roi_pool(strategy: str | None) -> Callable[[Random], Case]:
    def make(random: Random) -> Case:
        dtype, images = str(random.choice(POOL_TYPES)), _integer(random, 1, 3)
        height, width = (_integer(random, 1, random.choice([6, 20, 70])) for _ in range(2))
        count = _integer(random, 1, 6 if strategy == "slice" else random.choice([3, 40]))
        scale = float(np.float32(random.choice([1, 1, 0.5, 0.0625, 0.7, 2])))
        reach = random.choice([0, 0.2, 1.5])
        corners = random.uniform(-reach, 1 + reach, (count, 2, 2)) * (width - 1, height - 1)
        upright = random.random(count) < 0.85
        corners[upright] = np.sort(corners[upright], axis=1)
        corners = np.round(corners * 2) / 2 if random.random() < 0.5 else corners
        batch = random.uniform(-0.9, images - 0.1, (count, 1))
        rois = np.hstack([batch, corners.reshape(count, 4) / scale]).astype(np.float32)
        rois[-1] = rois[_integer(random, 0, count - 1)]
        attributes = {
            "pooled_shape": [int(random.choice([1, 2, 3, 5, 7, 7, 14])) for _ in range(2)],
            "spatial_scale": scale,
            "bin_edges": str(random.choice(["EXACT", "FLOAT32"])),
            "zero_point": _stored(random, dtype, 0.5) or 0,
        }
        return Case(
            "max_roi_pool",
            [values(random, (images, height, width, _integer(random, 1, 3)), dtype), rois],
            attributes,
            is_constant=strategy is not None,
            options=f"roi-strategy={strategy or 'auto'}",
            zero_point=_stored(random, dtype, 0.2),
        )

    return make


def _scatter(*, is_constant: bool) -> Callable[[Random], Case]:
    def make(random: Random) -> Case:
        dtype = str(random.choice([*POOL_TYPES, "int32", "int32"]))
        rank, reduction = _integer(random, 1, 6), str(random.choice(REDUCTIONS))
        shape = [_integer(random, 1, 5 if rank < 4 else 3) for _ in range(rank)]
        axis, is_corner = _integer(random, -rank, rank - 1), random.random() < 0.4
        written = [_integer(random, 1, size) if is_corner else size for size in shape]
        written[axis], options = _integer(random, 1, 9), ""
        if not is_constant and random.random() < 0.3:
            # A budget that only the form for long axes fits.
            shape[axis] = 40 * written[axis]
            options = f"max-bytes={160 * int(np.prod(written))}"
        size, spread = shape[axis], list(written)
        if random.random() < 0.3:  # whole rows
            spread[axis % rank + 1 :] = [1] * (rank - 1 - axis % rank)
        cells = random.integers(0, size, _integer(random, 1, 9))
        indices = random.choice(cells, spread) - size * random.integers(0, 2, spread)
        indices = np.broadcast_to(indices, written).astype(random.choice(["int32", "int64"]))
        summed = reduction in ("ADD", "MUL")
        data, updates = (values(random, s, dtype, summed=summed) for s in (shape, written))
        return Case(
            "scatter_elements",
            [data, indices, updates],
            {"axis": axis, "reduction": reduction},
            is_constant=is_constant,
            options=options,
            zero_point=None if summed else _stored(random, dtype, 0.2),
        )

    return make


KINDS: dict[str, Callable[[Random], Case]] = {
    "roi_slice": _roi_pool("slice"),
    "roi_gather": _roi_pool("gather"),
    "roi_auto": _roi_pool("auto"),
    "roi_runtime": _roi_pool(None),
    "max_pool": max_pool,
    "max_pool_indices": max_pool_indices,
    "avg_pool": avg_pool,
    "adaptive_max": _adaptive("adaptive_max_pool2d"),
    "adaptive_avg": _adaptive("adaptive_avg_pool2d"),
    "scatter_constant": _scatter(is_constant=True),
    "scatter_runtime": _scatter(is_constant=False),
}


def random_case(kind: str, seed: int) -> Case:
    return KINDS[kind](np.random.default_rng([seed, *kind.encode()]))
