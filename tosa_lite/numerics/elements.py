"""The element types of tensors, and how NumPy holds each."""

from __future__ import annotations

import math
from functools import cache
from typing import Any, Literal, NamedTuple

from tosa_lite.numerics import Array, Undefined, np

Kind = Literal["bool", "int", "uint", "float", "opaque"]
QUANTIZED_NAME = "!quant.uniform"


class Quantization(NamedTuple):
    """real = scale * (stored - zero_point), for a whole tensor or along `axis`."""

    storage: Element
    expressed: Element
    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int | None = None
    bounds: tuple[int, int] | None = None

    def __str__(self) -> str:
        """As MLIR writes it between the angle brackets."""
        from tosa_lite.numerics.literals import float_literal  # which needs the elements

        storage, expressed, scales, zero_points, axis, bounds = self
        head = storage.name.replace("ui", "u") + (f"<{bounds[0]}:{bounds[1]}>" if bounds else "")
        pairs = ",".join(
            float_literal(scale, F64) + (f":{zero_point}" if zero_point else "")
            for scale, zero_point in zip(scales, zero_points)
        )
        if axis is None:
            return f"{head}:{expressed}, {pairs}"
        return f"{head}:{expressed}:{axis}, {{{pairs}}}"


class Element(NamedTuple):
    """An element type. A quantized one has the kind and bits of the integers that it stores."""

    name: str
    kind: Kind
    bits: int
    quantization: Quantization | None = None
    foreign: object = None  # the IR's own type, for one whose values we cannot read

    def __str__(self) -> str:
        return self.name if self.quantization is None else f"{self.name}<{self.quantization}>"

    @property
    def storage(self) -> Element:
        return self if self.quantization is None else self.quantization.storage

    @property
    def is_float(self) -> bool:
        return self.kind == "float"

    @property
    def is_integer(self) -> bool:
        return self.kind in ("int", "uint")

    @property
    def byte_width(self) -> int:
        return (self.bits + 7) // 8

    @property
    def dtype(self) -> np.dtype[Any]:
        """The narrowest NumPy type that holds every value: i4 is int8 and i48 is int64."""
        return _dtype(self.storage.name, self.kind, self.bits)

    @property
    def lowest(self) -> float:
        """The identity of `maximum`."""
        if self.kind == "float":
            return -math.inf
        return -(1 << (self.bits - 1)) if self.kind == "int" else 0

    @property
    def highest(self) -> float:
        """The identity of `minimum`."""
        if self.kind == "float":
            return math.inf
        return (1 << (self.bits - 1 if self.kind == "int" else self.bits)) - 1

    @property
    def largest_finite(self) -> float:
        return float(float_info(self).max) if self.kind == "float" else self.highest

    def stores_like(self, other: Element) -> bool:
        """Whether the two differ at most in signedness and quantization, as TOSA lets them."""
        return self == other or (self.bits == other.bits and self.is_integer and other.is_integer)


_FLOAT_DTYPES = {
    "f16": ("float16", 16),
    "f32": ("float32", 32),
    "f64": ("float64", 64),
    "bf16": ("bfloat16", 16),
    "f8E3M4": ("float8_e3m4", 8),
    "f8E4M3": ("float8_e4m3", 8),
    "f8E4M3FN": ("float8_e4m3fn", 8),
    "f8E4M3FNUZ": ("float8_e4m3fnuz", 8),
    "f8E4M3B11FNUZ": ("float8_e4m3b11fnuz", 8),
    "f8E5M2": ("float8_e5m2", 8),
    "f8E5M2FNUZ": ("float8_e5m2fnuz", 8),
    "f8E8M0FNU": ("float8_e8m0fnu", 8),
    "f6E2M3FN": ("float6_e2m3fn", 6),
    "f6E3M2FN": ("float6_e3m2fn", 6),
    "f4E2M1FN": ("float4_e2m1fn", 4),
}

BY_NAME: dict[str, Element] = {
    **{name: Element(name, "float", bits) for name, (_, bits) in _FLOAT_DTYPES.items()},
    **{f"i{bits}": Element(f"i{bits}", "int", bits) for bits in range(2, 65)},
    **{f"si{bits}": Element(f"si{bits}", "int", bits) for bits in range(2, 65)},
    **{f"ui{bits}": Element(f"ui{bits}", "uint", bits) for bits in range(2, 65)},
    "i1": Element("i1", "bool", 1),
    "index": Element("index", "int", 64),
}

BOOL, I4, I8, I16, I32, I48, I64 = (BY_NAME[f"i{bits}"] for bits in (1, 4, 8, 16, 32, 48, 64))
U8, U16, U32, U64 = (BY_NAME[f"ui{bits}"] for bits in (8, 16, 32, 64))
BF16, F16, F32, F64 = (BY_NAME[name] for name in ("bf16", "f16", "f32", "f64"))
INDEX = BY_NAME["index"]
SHAPE = Element("shape", "int", 64)  # a !tosa.shape<N> is seen as N of these


@cache
def _dtype(name: str, kind: Kind, bits: int) -> np.dtype[Any]:
    if kind == "bool":
        return np.dtype(bool)
    if kind == "opaque":
        raise Undefined(f"has no NumPy meaning for {name}")
    if kind != "float":
        return np.dtype(f"{kind}{max(8, 1 << (bits - 1).bit_length())}")
    dtype_name = _FLOAT_DTYPES[name][0]
    if name in ("f16", "f32", "f64"):
        return np.dtype(dtype_name)
    import ml_dtypes

    return np.dtype(getattr(ml_dtypes, dtype_name))


def element_of_dtype(dtype: np.dtype[Any]) -> Element:
    if dtype.kind == "b":
        return BOOL
    if dtype.kind in "iu":
        return BY_NAME[f"{'ui' if dtype.kind == 'u' else 'i'}{dtype.itemsize * 8}"]
    for name, (dtype_name, _) in _FLOAT_DTYPES.items():
        if dtype.name == dtype_name:
            return BY_NAME[name]
    raise Undefined(f"has no element type for NumPy's {dtype}")


def float_info(element: Element) -> Any:
    import ml_dtypes

    return ml_dtypes.finfo(element.dtype)


def is_float_array(values: Array) -> bool:
    return values.dtype.kind not in "biu"  # ml_dtypes' floats have the kinds "f" and "V"


def widened(values: Array) -> Array:
    """The values in the type that arithmetic on them uses: int64, float32 or float64."""
    if not is_float_array(values):
        return values.astype(np.int64, copy=False)
    return values if values.dtype.itemsize >= 4 else values.astype(np.float32)
