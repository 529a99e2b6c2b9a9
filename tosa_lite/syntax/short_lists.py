"""Reads the usual body of a small constant, one number or one row of them, in a single step."""

from __future__ import annotations

import re
import struct

from xdsl.ir import Attribute

from tosa_lite.ir.constants import Constant
from tosa_lite.ir.dense_attributes import dense
from tosa_lite.ir.types import view_of
from tosa_lite.numerics.encoding import struct_code

# No `nan`, `inf` or `1_0`, which Python's `float` would take.
_is_decimal = re.compile(r"[-+0-9.eE, \[\]]*+").fullmatch
_MAX_ROW = 4096


class ShortListReader:
    """For the constants of one type."""

    def __init__(self, tensor_type: Attribute, code: str) -> None:
        self._type = tensor_type
        self._tensor = tensor = view_of(tensor_type)
        self._number = float if tensor.element.is_float else int
        self._pack_one = struct.Struct(f"<{code}").pack
        self._is_row = tensor.size <= _MAX_ROW and tensor.dims[-1:] == (tensor.size,)
        self._pack_row = struct.Struct(f"<{tensor.size if self._is_row else 0}{code}").pack
        self._brackets = tensor.rank
        self._opening, self._closing = "[" * tensor.rank, "]" * tensor.rank

    @classmethod
    def for_type(cls, tensor_type: Attribute) -> ShortListReader | None:
        tensor = view_of(tensor_type)
        code = struct_code(tensor.element)
        if code is None or tensor.element.kind == "bool" or not (tensor.is_static and tensor.size):
            return None
        return cls(tensor_type, code)

    def read(self, body: str) -> Attribute | None:
        """None leaves it to the general reader, and its errors."""
        if not _is_decimal(body):
            return None
        try:
            if "[" not in body:
                raw = self._pack_one(self._number(body))
            elif self._is_row and body.startswith(self._opening) and body.endswith(self._closing):
                words = body[self._brackets : -self._brackets].split(",")
                raw = self._pack_row(*map(self._number, words))
            else:
                return None
        except (ValueError, OverflowError, struct.error):
            return None
        return dense(Constant(self._tensor, raw), self._type)
