"""The type in which a lowering moves and compares its values.

TOSA's profiles have no unsigned integers, and no `concat` or pool of i16. Unsigned values are
therefore moved down to signed ones, which keeps their order, and 16-bit ones are widened.
"""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.quantized import stored_zero
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering.options import PoolType
from tosa_lite.numerics.elements import BOOL, BY_NAME, I8, I16, I32, U8, U16, Element
from tosa_lite.rewriting import Builder, Decline

_SIGNED = {U8: I8, U16: I16}
_UNIT_SHIFT = 30


class Carrier(NamedTuple):
    declared: Element
    element: Element
    offset: int = 0  # carried = stored - offset

    @staticmethod
    def of(value: SSAValue, keep_types: bool) -> Carrier:
        declared = type_of(value).element
        storage = declared.storage
        if declared.quantization is not None and declared.quantization.axis is not None:
            raise Decline("its lowering would move the axis along which its type is quantized")
        signed_bits = storage.bits if storage.kind == "int" else None
        if signed_bits in (8, 32, 64) or (storage.is_float and storage.bits >= 16):
            return Carrier(declared, declared)
        if storage is BOOL:
            return Carrier(declared, I8)
        if signed_bits != 16 and storage not in _SIGNED:
            raise Decline(f"TOSA has no operators for {storage}")
        if keep_types:
            return Carrier(declared, declared)
        offset = 1 << (storage.bits - 1) if storage in _SIGNED else 0
        return Carrier(declared, I8 if storage is U8 else I32, offset)

    @property
    def zero(self) -> int:
        """The carried value that stands for 0."""
        return stored_zero(self.declared) - self.offset

    def for_plain_pool(self, pool_i16: PoolType) -> Carrier:
        """TOSA has no pools of i32. It has them of f32, and with an extension of i16."""
        if self.element is not I32 or self.declared.bits != 16:
            return self
        element = BY_NAME[pool_i16]
        return self._replace(element=self.declared if self.declared.storage is element else element)

    def enter(self, b: Builder, x: SSAValue) -> SSAValue:
        if self.offset:
            x = _move(b, x, self.offset, _SIGNED[self.declared.storage], 0)
        return b.cast(x, self.element)

    def leave(self, b: Builder, x: SSAValue) -> SSAValue:
        """Also takes integers that were widened since."""
        if not b.ops or constant_of(x) is not None:  # neither can take a less exact result type
            x = b.op(tosa.Identity, x)
        if not self.offset:
            return b.cast(x, self.declared)
        storage = self.declared.storage
        x = _move(b, b.cast(x, _SIGNED[storage]), 0, storage, self.offset)
        b.retype(x, Tensor(type_of(x).shape, self.declared))
        return x


def _move(b: Builder, x: SSAValue, zero: int, element: Element, new_zero: int) -> SSAValue:
    """x - zero + new_zero, by the one operator that knows of unsigned integers."""
    return b.op(
        tosa.Rescale,
        x,
        b.splat(1 << _UNIT_SHIFT, I32),
        b.splat(_UNIT_SHIFT, I8),
        b.zero_point(x, zero),
        b.splat(new_zero, element),
        scale32=True,
        rounding_mode="SINGLE_ROUND",
        per_channel=False,
        input_unsigned=bool(zero),
        output_unsigned=bool(new_zero),
    )


def is_narrow(element: Element) -> bool:
    """Whether TOSA pools and reduces such integers, but has no elementwise arithmetic on them."""
    return element.is_integer and element.bits < 32


def has_pools(element: Element) -> bool:
    return element.is_float or is_narrow(element)
