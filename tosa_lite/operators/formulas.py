"""Reads a formula off the ops that spell it out, whatever the order of its operands."""

from __future__ import annotations

from itertools import permutations
from math import isclose
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import OpT, defining_op, producer, splat_of
from tosa_lite.lowering.operands import Value, dims, element
from tosa_lite.numerics.elements import float_info
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.power import Power

_MOST_FACTORS = 5
_CONSTANTS_AGREE_WITHIN = 1e-6  # models write sqrt(2) and the like to seven digits or so


class Product(NamedTuple):
    coefficient: float
    factors: list[Value]  # that are no numbers


def is_about(number: float | None, expected: float, model: Value) -> bool:
    """Whether a constant is as near to `expected` as one of the type of `model` is written."""
    tolerance = max(_CONSTANTS_AGREE_WITHIN, float(float_info(element(model)).eps))
    return number is not None and isclose(number, expected, rel_tol=tolerance)


def private_producer(value: Value, cls: type[OpT]) -> OpT | None:
    """As `producer`, if nothing else needs the value. A formula then takes its op's place."""
    return producer(value, cls) if value.has_one_use() else None


def added_to(value: Value) -> tuple[Value, float] | None:
    """x and the number, if the value is their sum."""
    add = private_producer(value, tosa.Add)
    if add is None:
        return None
    for x, other in permutations(add.operands):
        if (number := splat_of(other)) is not None and dims(x) == dims(value):
            return x, number
    return None


def product_of(value: Value, depth: int = _MOST_FACTORS) -> Product:
    """Of products, and quotients by numbers. It goes into an operand that nothing else needs."""
    if (number := splat_of(value)) is not None:
        return Product(number, [])
    op, is_own = defining_op(value), depth == _MOST_FACTORS or value.has_one_use()
    if depth and is_own and isinstance(op, tosa.Mul) and element(value).is_float:
        first, second = (product_of(x, depth - 1) for x in (op.input1, op.input2))
        return Product(first.coefficient * second.coefficient, first.factors + second.factors)
    if depth and is_own and isinstance(op, Divide) and (divisor := splat_of(op.input2)):
        coefficient, factors = product_of(op.input1, depth - 1)
        return Product(coefficient / divisor, factors)
    return Product(1, [value])


def monomial(value: Value, x: Value) -> tuple[float, int] | None:
    """c and n, if the value is c * x ** n."""
    coefficient, factors = Product(1, [x]) if value is x else product_of(value)
    degree = 0
    for factor in factors:
        power = private_producer(factor, Power)
        exponent = splat_of(power.input2) if power is not None and power.input1 is x else None
        if factor is not x and exponent not in range(_MOST_FACTORS):
            return None
        degree += 1 if factor is x else int(exponent or 0)
    return coefficient, degree
