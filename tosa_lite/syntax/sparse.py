"""The inside of `sparse<indices, values>`. It raises ValueError."""

from __future__ import annotations

import re

from tosa_lite.ir.constants import Constant
from tosa_lite.ir.limits import MAX_FOREIGN_ELEMENTS
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics.elements import I64
from tosa_lite.syntax.dense import constant_from_hex, constant_from_list

# The indices are one number, a list, or a list of lists.
_parts = re.compile(r"([^\[\],]*+|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])\s*+,(.*)", re.DOTALL).fullmatch
_hex_string = re.compile(r'\s*"0x((?:[0-9a-fA-F]{2})*+)"\s*').fullmatch


def constant_from_sparse(body: str, tensor: Tensor) -> Constant | None:
    """The tensor with its zeros written out, or None if it is too large for that."""
    body, width = re.sub(r"//[^\n]*", "", body).strip(), tensor.element.byte_width
    if not body:
        return Constant(tensor, bytes(width if tensor.size else 0))
    parts = _parts(body)
    if parts is None:
        raise ValueError("expected sparse<indices, values>")
    offsets = _offsets(parts[1], tensor.dims)
    values = _values(parts[2], Tensor((len(offsets),), tensor.element))
    if tensor.size > MAX_FOREIGN_ELEMENTS:
        return None
    raw = bytearray(tensor.byte_size)
    for index, offset in reversed(list(enumerate(offsets))):  # the first at a place counts
        raw[offset * width : (offset + 1) * width] = values[index * width : (index + 1) * width]
    return Constant(tensor, bytes(raw))


def _offsets(text: str, shape: Shape) -> list[int]:
    """Where each listed element is among all of the tensor's."""
    rank, brackets = len(shape), text.count("[")
    if brackets == 1 and rank == 1:
        count = text.count(",") + 1 if text[1:-1].strip() else 0
        layout: Shape = (count,)
    else:
        count = brackets - 1 if brackets else 1  # a lone number stands for each axis
        layout = (count, rank)
    coordinates = constant_from_list(text, Tensor(layout, I64)).values()
    offsets = []
    for entry in range(count):
        index, offset = coordinates[entry * rank : (entry + 1) * rank], 0
        for coordinate, size in zip(index, shape):
            if not 0 <= coordinate < size:
                raise ValueError(f"the index {list(index)} is outside the shape {list(shape)}")
            offset = offset * size + coordinate
        offsets.append(offset)
    return offsets


def _values(text: str, tensor: Tensor) -> bytes:
    digits = _hex_string(text)
    if digits is None:
        constant = constant_from_list(text, tensor)
    else:
        constant = constant_from_hex(digits[1].encode(), tensor)
    return constant.raw * tensor.size if constant.is_splat else constant.raw
