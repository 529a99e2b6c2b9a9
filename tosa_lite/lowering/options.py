"""The options that every lowering sees, and that every pass which lowers operators takes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Literal

from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.ir.usage import expect

MAX_BINS = 4096
MAX_BYTES = 1 << 30

PoolType = Literal["f32", "i32", "i16"]


@dataclass(frozen=True)
class LoweringOptions:
    roi_strategy: Literal["auto", "slice", "gather"] = "auto"
    max_bins: int = MAX_BINS  # that are lowered to slices
    max_bytes: int = MAX_BYTES  # in one tensor that a lowering adds
    keep_types: bool = False  # the target pools i16 and unsigned integers as they are
    pool_i16: PoolType = "f32"  # the type in which a plain pool of 16-bit integers is done

    def __post_init__(self) -> None:
        if self.roi_strategy not in ("auto", "slice", "gather"):
            raise UsageError(f"roi-strategy is auto, slice or gather, not '{self.roi_strategy}'")
        if self.pool_i16 not in ("f32", "i32", "i16"):
            raise UsageError(f"pool-i16 is f32, i32 or i16, not '{self.pool_i16}'")
        expect("max_bins", self.max_bins, Real, "a number")
        expect("max_bytes", self.max_bytes, Real, "a number")
        if min(self.max_bins, self.max_bytes) < 0:
            raise UsageError("max-bins and max-bytes cannot be negative")

    @staticmethod
    def named(options: Mapping[str, Any]) -> LoweringOptions:
        if unknown := options.keys() - {field.name for field in fields(LoweringOptions)}:
            raise UsageError(f"no lowering has the option '{min(unknown)}'")
        return LoweringOptions(**options)

    def options(self) -> dict[str, Any]:
        """As keywords for `operators.dialect.lowerings`, or for a `LoweringPass`."""
        return {field.name: getattr(self, field.name) for field in fields(LoweringOptions)}


@dataclass(frozen=True)
class LoweringPass(LoweringOptions, ModulePass):
    """The base class of the passes that lower operators."""
