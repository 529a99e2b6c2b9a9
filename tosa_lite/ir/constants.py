"""Constant tensors. A splat stays one element, and weights stay hex text until they are read."""

from __future__ import annotations

from binascii import unhexlify
from collections.abc import Iterator, Sequence
from typing import Any

from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, Undefined, encoding, np
from tosa_lite.numerics.elements import Element, element_of_dtype
from tosa_lite.numerics.literals import literals

HexText = bytes | memoryview

_MAX_LISTED_ELEMENTS = 100  # MLIR prints longer constants in hex
_MAX_HASHED_BYTES = 1 << 16
_BYTES_PER_PIECE = 1 << 15
_COMPARED_AT_ONCE = 1 << 14  # elements, in the search for a splat
_SAMPLE_BYTES = 32
ALIGNMENT_DIGITS = 8  # a resource starts with its alignment, in four bytes


class Resource:
    """A `dense_resource` blob. It is named before it is defined, and may never be defined."""

    def __init__(self, key: str) -> None:
        self.key = key
        self.digits: HexText | None = None

    @property
    def payload(self) -> HexText | None:
        return None if self.digits is None else memoryview(self.digits)[ALIGNMENT_DIGITS:]

    def hex_pieces(self) -> list[HexText]:
        return [] if self.digits is None else [self.digits]


class Constant:
    """An immutable tensor of static type: as bytes, as hex digits, or as a resource."""

    __slots__ = ("_raw", "_values", "digits", "is_splat", "resource", "type")

    def __init__(
        self,
        tensor: Tensor,
        raw: bytes | None = None,
        *,
        digits: HexText | None = None,
        resource: Resource | None = None,
    ) -> None:
        """`raw` holds every element, or one that stands for all."""
        self.type = tensor
        self.is_splat = False
        width = tensor.element.byte_width
        if digits is not None and _repeats(digits, 2 * width):
            raw, digits = unhexlify(digits[: 2 * width]), None
        if raw is not None and _repeats(raw, width):
            raw, self.is_splat = raw[:width], True
        self._raw = raw
        self._values: tuple[Any, ...] | None = None
        self.digits = digits
        self.resource = resource

    @staticmethod
    def of_array(values: Array, element: Element | None = None) -> Constant:
        element = element or element_of_dtype(values.dtype)
        tensor = Tensor(values.shape, element)
        if values.size > 1 and not any(values.strides):
            values = values[(slice(1),) * values.ndim]
        return Constant(tensor, encoding.encode(values, element))

    @staticmethod
    def of_values(values: Sequence[Any], element: Element, shape: Shape | None = None) -> Constant:
        """A single value fills any shape."""
        shape = (len(values),) if shape is None else shape
        return Constant(
            Tensor(shape, element), b"" if 0 in shape else encoding.pack(values, element)
        )

    @property
    def is_elided(self) -> bool:
        return self.resource is not None and self.resource.digits is None

    @property
    def stored_bytes(self) -> int:
        return self.type.element.byte_width if self.is_splat else self.type.byte_size

    @property
    def raw(self) -> bytes:
        """The elements' bytes; a splat's single element."""
        if self._raw is not None:
            return self._raw
        digits = self.digits if self.resource is None else self.resource.payload
        if digits is None:
            raise Undefined("has weights that were left out of the file")
        return unhexlify(digits)

    def array(self) -> Array:
        """Read-only. A splat takes no memory, whatever its shape."""
        flat = encoding.decode(self.raw, self.type.element)
        if self.is_splat:
            return np.broadcast_to(flat.reshape(()), self.type.dims)
        return flat.reshape(self.type.dims)

    def values(self) -> tuple[Any, ...]:
        """Every element as a Python number. For short constants."""
        if self._values is None:
            values = encoding.unpack(self.raw, self.type.element)
            self._values = values * self.type.size if self.is_splat else values
        return self._values

    def splat_value(self) -> Any:
        """The value that every element has, or None."""
        if self.is_splat:
            return encoding.unpack(self.raw, self.type.element)[0]
        if self.resource is None:
            return None
        payload, width = self.resource.payload, 2 * self.type.element.byte_width
        if payload is None or not _repeats(payload, width):
            return None
        return encoding.unpack(unhexlify(payload[:width]), self.type.element)[0]

    def with_type(self, tensor: Tensor) -> Constant:
        """The same bytes in another shape, or as another type of the same width."""
        return Constant(tensor, self._raw, digits=self.digits, resource=self.resource)

    @property
    def is_long(self) -> bool:
        """Whether MLIR prints it in hex."""
        return not self.is_splat and self.type.size > _MAX_LISTED_ELEMENTS

    def hex_pieces(self) -> Iterator[HexText]:
        """The digits, so few at a time that printing weights needs no copy of them in memory."""
        if self.digits is not None:
            yield self.digits
            return
        raw = memoryview(self.raw)
        for start in range(0, len(raw), _BYTES_PER_PIECE):
            yield encoding.hex_digits(raw[start : start + _BYTES_PER_PIECE])

    def literal(self, *, allow_hex: bool = True) -> str | HexText:
        """What stands inside `dense<...>`: text, or the digits of a hex string."""
        return b"".join(self.hex_pieces()) if allow_hex and self.is_long else self.listed()

    def listed(self) -> str:
        """The elements in nested brackets, or a splat's one."""
        shape, element, _ = self.type
        rows = literals(self.raw, element)
        if self.is_splat or not (shape and rows):
            return "".join(rows)
        if shape[-1] == len(rows):
            return f"{'[' * len(shape)}{', '.join(rows)}{']' * len(shape)}"
        for size in reversed(shape):
            rows = [f"[{', '.join(rows[n : n + size])}]" for n in range(0, len(rows), size)]
        return rows[0]

    def _sample(self) -> bytes:
        """All of a small constant, since masks and padded weights are alike at their ends."""
        if self.stored_bytes <= _MAX_HASHED_BYTES:
            return self.raw
        if self._raw is not None:
            return self._raw[:_SAMPLE_BYTES] + self._raw[-_SAMPLE_BYTES:]
        assert self.digits is not None
        ends = self.digits[: 2 * _SAMPLE_BYTES], self.digits[-2 * _SAMPLE_BYTES :]
        return b"".join(map(unhexlify, ends))

    def __hash__(self) -> int:
        raw = self._raw
        if raw is not None and len(raw) <= _MAX_HASHED_BYTES:  # the usual case of `_sample`
            return hash((self.type.shape, raw))
        return hash((self.type.shape, self.resource or self._sample()))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Constant):
            return NotImplemented
        if self.type != other.type or self.resource is not other.resource:
            return False
        return self is other or self.resource is not None or self.raw == other.raw


def _repeats(data: HexText, width: int) -> bool:
    """Whether the data is its first `width` bytes over and over. Weights differ at once."""
    if len(data) <= width:
        return len(data) == width
    if data[width : 2 * width] != data[:width]:
        return False
    first = bytes(data[:width])
    chunk = first * min(len(data) // width, _COMPARED_AT_ONCE)
    return all(chunk.startswith(data[n : n + len(chunk)]) for n in range(0, len(data), len(chunk)))
