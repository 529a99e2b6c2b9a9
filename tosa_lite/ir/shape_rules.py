"""Pieces that many shape rules share. Each raises `Invalid`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.windows import Slide


def common_element(first: Tensor, *others: Tensor) -> Element:
    element = first.element
    for other in others:
        if other.element is not element and not element.stores_like(other.element):
            raise Invalid(f"requires the same element type, but has {element} and {other.element}")
    return element


def common_size(what: str, *sizes: int) -> int:
    known = max(sizes)
    for size in sizes:
        if size not in (known, DYNAMIC):
            raise Invalid(f"requires the same {what}, but has {size} and {known}")
    return known


def common_shape(first: Tensor, second: Tensor) -> Shape | None:
    if first.shape is None or second.shape is None:
        return second.shape if first.shape is None else first.shape
    if first.rank != second.rank:
        raise Invalid(f"requires operands of the same rank, but has {first} and {second}")
    return tuple(common_size("shape", a, b) for a, b in zip(first.shape, second.shape))


def broadcast(first: Tensor, *others: Tensor) -> Shape | None:
    """TOSA's rule: equal ranks, and sizes that are equal or 1."""
    shape = first.shape
    for other in others:
        if other.shape == shape:
            continue
        if shape is None or other.shape is None:
            shape = tuple(DYNAMIC if n == 1 else n for n in shape or other.shape or ())
            continue
        if len(shape) != len(other.shape):
            raise Invalid(f"operands must have the same rank, but are {first} and {other}")
        merged = []
        for a, b in zip(shape, other.shape):
            if a == b or b == 1 or (b == DYNAMIC and a != 1):
                merged.append(a)
            elif a in (1, DYNAMIC):
                merged.append(b)
            else:
                raise Invalid(f"operands {first} and {other} do not broadcast")
        shape = tuple(merged)
    return shape


def check_axis(axis: int, tensor: Tensor) -> None:
    if axis < 0 or (tensor.shape is not None and axis >= len(tensor.shape)):
        raise Invalid(f"axis {axis} is out of range for {tensor}")


def check_at_least(what: str, values: Sequence[int | None], least: int) -> None:
    for value in values:
        if value is not None and value < least:
            raise Invalid(f"{what} values must be at least {least}, but are {list(values)}")


def check_integer(what: str, tensor: Tensor) -> None:
    if not tensor.element.is_integer:
        raise Invalid(f"{what} must be integers, not {tensor.element}")


def exact_outputs(size: int, slide: Slide) -> int:
    """How many windows an axis has. In TOSA the last must end exactly where the padding does."""
    if DYNAMIC in (size, slide.kernel):
        return DYNAMIC
    travel = slide.travel(size)
    if travel < 0:
        raise Invalid(f"has a window of {slide.span} on a padded input of {travel + slide.span}")
    if travel % slide.stride:
        raise Invalid(
            f"requires input + padding - window to be wholly divisible by the stride, but has "
            f"({size} + {slide.before} + {slide.after} - {slide.span}) / {slide.stride}"
        )
    return travel // slide.stride + 1


def broadcast_shapes(first: Shape, second: Shape) -> Shape:
    """NumPy's rule: static shapes, aligned at their ends."""
    pairs = list(zip_longest(reversed(first), reversed(second), fillvalue=1))
    if not all(m == n or 1 in (m, n) for m, n in pairs):
        raise Invalid(f"has shapes {list(first)} and {list(second)}, which do not broadcast")
    return tuple(n if m == 1 else m for m, n in reversed(pairs))
