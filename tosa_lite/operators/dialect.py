"""Every operator in this package. `tosa_lite.embedding` exports this module as `lite`."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from xdsl.ir import Dialect

from tosa_lite import operators
from tosa_lite.ir.fields import Enum
from tosa_lite.ir.op import concrete_ops
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.lowering.rules import Lowering, Recognizer
from tosa_lite.lowering.spelling import Spelling
from tosa_lite.operators.base import LiteOp
from tosa_lite.operators.max_roi_pool import MaxRoiPool
from tosa_lite.operators.pools.adaptive_pools import AdaptiveAvgPool2d, AdaptiveMaxPool2d
from tosa_lite.operators.pools.avg_pool import AvgPool
from tosa_lite.operators.pools.max_pool import MaxPool
from tosa_lite.operators.scatter_elements import ScatterElements
from tosa_lite.rewriting.rule import rules_in

# For type checkers. `__getattr__` gives every other operator's class.
__all__ = [
    "TOSA_LITE",
    "AdaptiveAvgPool2d",
    "AdaptiveMaxPool2d",
    "AvgPool",
    "LiteOp",
    "MaxPool",
    "MaxRoiPool",
    "ScatterElements",
]

_HOMES = [
    import_module(module.name)
    for module in pkgutil.walk_packages(operators.__path__, f"{operators.__name__}.")
    if module.name != __name__
]
_OPERATORS = concrete_ops(LiteOp)
_ENUMS = {f.kind for op in _OPERATORS for f in op.FIELDS.values() if isinstance(f, Enum)}
_LOWERINGS = [each for each in rules_in(*_HOMES) if isinstance(each, Lowering)]
_SPELLINGS = [each for each in rules_in(*_HOMES) if isinstance(each, Spelling)]
RECOGNIZERS = [each for each in rules_in(*_HOMES) if isinstance(each, Recognizer)]

TOSA_LITE = Dialect("tosa_lite", [*_OPERATORS], sorted(_ENUMS, key=lambda kind: kind.name))


def lowerings(options: LoweringOptions | None = None) -> list[Lowering]:
    """Of all operators. Those of one operator come best first."""
    return [each.under(options or LoweringOptions()) for each in _LOWERINGS]


@cache
def spellings(opset: int) -> list[Spelling]:
    """Of all operators, for a model of this opset."""
    return [each.at(opset) for each in _SPELLINGS]


def __getattr__(name: str) -> Any:
    for cls in (*_OPERATORS, *_ENUMS):
        if cls.__name__ == name:
            return cls
    raise AttributeError(f"the tosa_lite dialect has no operator {name!r}")
