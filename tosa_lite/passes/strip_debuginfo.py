"""`--strip-debuginfo`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import UNKNOWN_LOC, ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.ir.locations import Location, location_at
from tosa_lite.ir.nesting import block_arguments
from tosa_lite.ir.xdsl_internals import walk


@dataclass(frozen=True)
class StripDebugInfoPass(ModulePass):
    """Makes every location print as `unknown`. Errors still point into the file that was read."""

    name = "strip-debuginfo"
    VERIFIES_ITS_CHANGES = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for inner in (op, *walk(op)):
            inner.location = _stripped(inner.location)
            for argument in block_arguments(inner):
                argument.location = _stripped(argument.location)


def _stripped(location: object) -> Any:
    if isinstance(location, Location):
        return location_at(location.data._replace(written="unknown"))
    return UNKNOWN_LOC
