"""Elements as MLIR stores them: little-endian, each in a whole number of bytes.

The common types go through `struct`, so that reading and printing a file needs no NumPy.
"""

from __future__ import annotations

import struct
import sys
from binascii import hexlify
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import Element

_MANY_BYTES = 4096
_STRUCT_CODES = {
    "i1": "?",
    "f16": "e",
    "f32": "f",
    "f64": "d",
    "index": "q",
    "shape": "q",
    **{f"i{8 << n}": code for n, code in enumerate("bhiq")},
    **{f"ui{8 << n}": code for n, code in enumerate("BHIQ")},
}


def struct_code(element: Element) -> str | None:
    return _STRUCT_CODES.get(element.name) or _STRUCT_CODES.get(element.storage.name)


def pack(values: Sequence[Any], element: Element) -> bytes:
    """Floats are rounded; integers keep their low bits."""
    code = struct_code(element)
    if code is not None:
        try:
            return struct.pack(f"<{len(values)}{code}", *values)
        except (OverflowError, struct.error):
            pass
    if element.is_float:
        with np.errstate(over="ignore"):
            return np.array(values, np.float64).astype(element.dtype).tobytes()
    mask, width = (1 << element.bits) - 1, element.byte_width
    return b"".join((value & mask).to_bytes(width, "little") for value in values)


@lru_cache(maxsize=256)
def _layout(element_name: str, size: int) -> struct.Struct | None:
    """Of `size` bytes of such elements."""
    code = _STRUCT_CODES.get(element_name)
    return None if code is None else struct.Struct(f"<{size // struct.calcsize(code)}{code}")


def unpack(raw: bytes, element: Element) -> tuple[Any, ...]:
    layout = _layout(element.name, len(raw))
    if layout is None and element.quantization is not None:
        layout = _layout(element.storage.name, len(raw))
    if layout is not None:
        return layout.unpack(raw)
    values = decode(raw, element)
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return tuple((values.astype(np.float64) if element.is_float else values).tolist())


def hex_digits(raw: bytes | memoryview) -> bytes:
    """In capitals, as MLIR prints them."""
    if len(raw) < _MANY_BYTES or "numpy" not in sys.modules:  # importing it would cost more
        return hexlify(raw).upper()
    return _hex_pairs().take(np.frombuffer(raw, np.uint8)).tobytes()  # five times as fast


@cache
def _hex_pairs() -> Array:
    """The two digits of each byte."""
    return np.frombuffer(hexlify(bytes(range(256))).upper(), np.uint16)


def decode(raw: bytes, element: Element) -> Array:
    """A flat array, which may share memory with `raw`."""
    if element.kind == "bool":
        return np.frombuffer(raw, np.uint8) != 0
    dtype = element.dtype
    spare_bits = dtype.itemsize * 8 - element.bits
    if element.is_float or not spare_bits:
        return np.frombuffer(raw, dtype)
    stored = np.frombuffer(raw, np.uint8).reshape(-1, element.byte_width)
    whole = np.pad(stored, [(0, 0), (0, dtype.itemsize - element.byte_width)])
    return (whole.view(dtype).ravel() << spare_bits) >> spare_bits


def encode(values: Array, element: Element) -> bytes:
    values = values.astype(element.dtype, copy=False)
    if not element.is_integer or element.bits == values.itemsize * 8:
        return values.tobytes()
    low_bits = values.ravel() & ((1 << element.bits) - 1)
    return low_bits.view(np.uint8).reshape(-1, values.itemsize)[:, : element.byte_width].tobytes()
