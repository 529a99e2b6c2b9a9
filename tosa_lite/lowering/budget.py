"""What a lowering checks before it builds anything. Each check raises `Decline`."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.ir.types import DYNAMIC, Shape, type_of
from tosa_lite.lowering.options import MAX_BINS
from tosa_lite.numerics.elements import I32, Element
from tosa_lite.rewriting import Decline

# The compiler holds a constant several times over while it works it out, and prints it in hex.
_CONSTANT_SHARE = 16


def static_shape(value: SSAValue, *, but_batch: bool = False) -> Shape:
    tensor = type_of(value)
    first_axis = 1 if but_batch else 0
    if tensor.shape is None or DYNAMIC in tensor.shape[first_axis:]:
        raise Decline(f"its lowering needs a static shape, but {tensor} is dynamic")
    if 0 in tensor.shape:
        raise Decline(f"TOSA has no empty tensors such as {tensor}")
    return tensor.shape


def check_addressable(count: int) -> None:
    if count > I32.highest:
        raise Decline(f"its lowering would number {count:,} places, too many for i32")


class Budget(NamedTuple):
    max_bytes: int
    max_bins: int = MAX_BINS

    def tensor(self, what: str, elements: int, element: Element) -> None:
        """A dynamic batch, which makes `elements` negative, counts as one image."""
        self._spend(what, abs(elements) * element.byte_width, 1)

    def constant(self, what: str, entries: int) -> None:
        self._spend(f"a constant for {what}", entries * I32.byte_width, _CONSTANT_SHARE)

    def steps(self, what: str, count: int, *, per_step: int = 1) -> None:
        """For what takes a few ops each. A low `max-bins` is meant for ROIs alone."""
        limit = max(self.max_bins, MAX_BINS) * per_step
        if count > limit:
            raise Decline(f"{count:,} {what} exceed the budget of {limit:,}; raise max-bins")

    def _spend(self, what: str, size: int, share: int) -> None:
        if size * share > self.max_bytes:
            raise Decline(
                f"{what} would take {size:,} bytes, over the budget of "
                f"{self.max_bytes // share:,}; max-bytes={size * share} allows it"
            )
