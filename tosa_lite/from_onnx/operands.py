"""What converters ask of their operands and attributes. Each declines what it cannot answer."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeAlias

from xdsl.ir import SSAValue

from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import Element
from tosa_lite.rewriting import Decline

MAX_RANK = 6  # at level 8K
MAX_LISTED = 1 << 24  # entries of a table that a converter makes up

Value: TypeAlias = SSAValue
# Many attributes became inputs in a later opset. A converter takes either, under one name.
Ints: TypeAlias = SSAValue | Sequence[int]
Floats: TypeAlias = SSAValue | Sequence[float]


def dims(x: Value) -> Shape:
    return type_of(x).dims


def rank(x: Value) -> int:
    return type_of(x).rank


def element(x: Value) -> Element:
    return type_of(x).element


def is_empty(x: Value) -> bool:
    return 0 in dims(x)


def known(x: Value) -> Array | None:
    """The contents of a constant, unless it is a splat too large to spell out."""
    constant = constant_of(x)
    if constant is None or (constant.is_splat and constant.type.size > MAX_LISTED):
        return None
    return constant.array()


def array(x: Value, name: str) -> Array:
    values = known(x)
    if values is None:
        raise Decline(f"'{name}' must be constant")
    return values


def ints(x: Ints, name: str) -> list[int]:
    if not isinstance(x, SSAValue):
        return list(x)
    need(element(x).is_integer, f"'{name}' must hold integers, not {element(x)}")
    return array(x, name).ravel().tolist()


def floats(x: Floats, name: str) -> list[float]:
    return array(x, name).astype(float).ravel().tolist() if isinstance(x, SSAValue) else list(x)


def integer(x: Value | int, name: str) -> int:
    values = ints(x, name) if isinstance(x, SSAValue) else [x]
    need(len(values) == 1, f"'{name}' must be one number")
    return values[0]


def axis_in(axis: int, count: int) -> int:
    need(-count <= axis < count, f"axis {axis} is out of range for rank {count}")
    return axis % count


def axes_in(axes: Ints, count: int) -> list[int]:
    given = ints(axes, "axes")
    wrapped = [axis_in(axis, count) for axis in given]
    need(len(set(wrapped)) == len(wrapped), f"axes {given} name an axis twice")
    return wrapped


def broadcast(first: Shape, second: Shape) -> Shape:
    pairs = list(zip_longest(reversed(first), reversed(second), fillvalue=1))
    fits = all(m == n or 1 in (m, n) for m, n in pairs)
    need(fits, f"{list(first)} and {list(second)} do not broadcast")
    return tuple(n if m == 1 else m for m, n in reversed(pairs))


def replaced(shape: Sequence[int], axis: int, *sizes: int) -> Shape:
    """`shape` with `sizes` in the place of one axis."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Decline(reason)


def need_float(x: Value) -> None:
    need(element(x).is_float, f"it is converted for floats only, not {element(x)}")


def need_one_of(name: str, value: str, *cases: str) -> None:
    need(value in cases, f"{name} '{value}' is not one of {', '.join(cases)}")
