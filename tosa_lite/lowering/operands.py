"""What converters and lowerings ask of operands. Each declines what it cannot answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from xdsl.ir import SSAValue

from tosa_lite.dialects import quant
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of, producer, splat_of
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import F32, Element
from tosa_lite.numerics.quantization import dequantize
from tosa_lite.rewriting import Builder, Decline

MAX_LISTED = 1 << 24  # entries of a table that a converter makes up

Value: TypeAlias = SSAValue
# Many attributes became inputs in a later opset. A converter takes either, under one name.
IntList: TypeAlias = SSAValue | Sequence[int]
FloatList: TypeAlias = SSAValue | Sequence[float]


def dims(x: Value) -> Shape:
    return type_of(x).dims


def rank(x: Value) -> int:
    return type_of(x).rank


def element(x: Value) -> Element:
    return type_of(x).element


def is_empty(x: Value) -> bool:
    return 0 in dims(x)


def is_narrow_float(x: Value) -> bool:
    return element(x).is_float and element(x).bits < F32.bits


def stored_behind(x: Value) -> Value | None:
    """The quantized tensor that `x` is the real values of, if there is one."""
    cast = producer(x, quant.DequantizeCast)
    return cast.input if cast is not None and element(cast.input).quantization else None


def constant_behind(x: Value) -> Constant | None:
    """The constant that `x` is, or that it dequantizes. Weights stay quantized until lowered."""
    return constant_of(stored_behind(x) or x)


def known(x: Value) -> Array | None:
    """The values of such a constant, unless it is a splat too large to spell out."""
    constant = constant_behind(x)
    if constant is None or (constant.is_splat and constant.type.size > MAX_LISTED):
        return None
    if (stored := stored_behind(x)) is None:
        return constant.array()
    return dequantize(constant.array(), element(stored)).astype(element(x).dtype)


def number_of(x: Value) -> Any:
    """The one number that fills such a constant, or None."""
    if stored_behind(x) is None:
        return splat_of(x)
    values = known(x) if type_of(x).size == 1 else None
    return None if values is None else values.item()


def array(x: Value, name: str) -> Array:
    """The values of an input that must be constant. `name` is ONNX's, for the reason."""
    values = known(x)
    if values is None:
        raise Decline(f"'{name}' must be constant")
    return values


def ints(x: IntList, name: str) -> list[int]:
    if not isinstance(x, SSAValue):
        return list(x)
    need(element(x).is_integer, f"'{name}' must hold integers, not {element(x)}")
    return array(x, name).ravel().tolist()


def floats(x: FloatList, name: str) -> list[float]:
    return array(x, name).astype(float).ravel().tolist() if isinstance(x, SSAValue) else list(x)


def integer(x: Value | int, name: str) -> int:
    values = ints(x, name) if isinstance(x, SSAValue) else [x]
    need(len(values) == 1, f"'{name}' must be one number")
    return values[0]


def axis_in(axis: int, count: int) -> int:
    """One of `count` axes, counted from the start."""
    need(-count <= axis < count, f"axis {axis} is out of range for rank {count}")
    return axis % count


def axes_in(axes: IntList, count: int) -> list[int]:
    given = ints(axes, "axes")
    wrapped = [axis_in(axis, count) for axis in given]
    need(len(set(wrapped)) == len(wrapped), f"axes {given} name an axis twice")
    return wrapped


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Decline(reason)


def need_float(x: Value) -> None:
    need(element(x).is_float, f"it is converted for floats only, not {element(x)}")


def need_one_of(name: str, value: str, *cases: str) -> None:
    need(value in cases, f"{name} '{value}' is not one of {', '.join(cases)}")


def channels_last(b: Builder, x: Value) -> Value:
    return b.transpose(x, (0, *range(2, rank(x)), 1))


def channels_first(b: Builder, x: Value) -> Value:
    last = rank(x) - 1
    return b.transpose(x, (0, last, *range(1, last)))


def need_static(x: Value) -> None:
    if not type_of(x).is_static:
        raise Decline(f"it needs static shapes, but an input is {type_of(x)}")
