"""Element types, rounding and geometry. Nothing here knows of the IR.

Importing NumPy takes longer than compiling a small file, so `np` loads it on first use. Modules
on the path of a plain `--canonicalize` take `np` from here and touch it only inside functions.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:

    class _NumPyOnDemand:
        def __getattr__(self, name: str) -> Any:
            if name.startswith("__"):
                raise AttributeError(name)
            value = getattr(import_module("numpy"), name)
            setattr(self, name, value)
            return value

    np = _NumPyOnDemand()
    Array = Any


class Undefined(Exception):
    """The values break an operator's precondition, so it has no result."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Undefined(message)


__all__ = ["Array", "Undefined", "np", "require"]
