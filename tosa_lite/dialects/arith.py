"""What `arith`'s predicates and flags stand for. The ops themselves are xDSL's."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation


class Predicate(NamedTuple):
    """A comparison's result in each of the ways in which two numbers can be related."""

    less: bool = False
    equal: bool = False
    greater: bool = False
    unordered: bool = False  # one of them is NaN
    is_unsigned: bool = False


_ORDERS = {
    "eq": Predicate(equal=True),
    "ne": Predicate(less=True, greater=True),
    "lt": Predicate(less=True),
    "le": Predicate(less=True, equal=True),
    "gt": Predicate(greater=True),
    "ge": Predicate(greater=True, equal=True),
}
_OF_INTEGERS = {
    **_ORDERS,
    **{f"s{name}": order for name, order in _ORDERS.items()},
    **{f"u{name}": order._replace(is_unsigned=True) for name, order in _ORDERS.items()},
}
_OF_FLOATS = {
    **{f"o{name}": order for name, order in _ORDERS.items()},
    **{f"u{name}": order._replace(unordered=True) for name, order in _ORDERS.items()},
    "false": Predicate(),
    "uno": Predicate(unordered=True),
    "ord": Predicate(less=True, equal=True, greater=True),
    "true": Predicate(less=True, equal=True, greater=True, unordered=True),
}


def predicate_of(op: arith.CmpiOp | arith.CmpfOp) -> Predicate:
    if isinstance(op, arith.CmpiOp):
        names, predicates = arith.CMPI_COMPARISON_OPERATIONS, _OF_INTEGERS
    else:
        names, predicates = arith.CMPF_COMPARISON_OPERATIONS, _OF_FLOATS
    return predicates[names[op.predicate.value.data]]


def has_overflow_flag(op: Operation, flag: arith.IntegerOverflowFlag) -> bool:
    flags = op.properties.get("overflowFlags")
    return isinstance(flags, arith.IntegerOverflowAttr) and flag in flags.data


def takes_no_negatives(op: Operation) -> bool:
    """`nneg`: the operand of an unsigned cast has its top bit clear."""
    return "nonNeg" in op.properties


def rounds_to_nearest_even(op: Operation) -> bool:
    mode = op.properties.get("roundingmode")
    return not isinstance(mode, IntegerAttr) or mode.value.data == 0
