"""`--target=onnx`."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.dialects import onnx
from tosa_lite.formats.files import read_file
from tosa_lite.formats.onnx import require_onnx
from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.ir.usage import expect
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.options import LoweringPass
from tosa_lite.targets.onnx.vocabulary import listed_in
from tosa_lite.targets.stepping import SteppedPass

if TYPE_CHECKING:
    from tosa_lite.targets.onnx.conversion import Conversion


@dataclass(frozen=True)
class OnnxTarget(LoweringPass, SteppedPass):
    """Rewrites a model into the ONNX operators that the file `supported` lists.

    What cannot be made to fit is an error, or with `fallback=warn` stays as it is.
    """

    name = "target=onnx"

    supported: Path = field(kw_only=True)
    fallback: Literal["error", "warn"] = "error"

    def __post_init__(self) -> None:
        super().__post_init__()
        expect("supported", self.supported, str | PathLike, "a str or a Path")
        if self.fallback not in ("warn", "error"):
            raise UsageError(f"fallback is error or warn, not '{self.fallback}'")

    @cached_property
    def listing(self) -> bytes:
        """The file is read once, as it may be a pipe."""
        return read_file(Path(self.supported))

    def steps(self) -> list[ModulePass]:
        progress = _Progress(self)
        return [FitNodes(progress), FitOtherOps(progress), CheckOperators(progress)]


@dataclass
class _Progress:
    """What the steps share."""

    target: OnnxTarget
    conversion: Conversion = field(init=False)


@dataclass(frozen=True)
class FitNodes(ModulePass):
    name = "fit-onnx-nodes"
    progress: _Progress

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        require_onnx("--target=onnx")
        from tosa_lite.targets.onnx.conversion import Conversion

        target = self.progress.target
        in_the_model = {each.op_type for each in walk(op) if isinstance(each, onnx.OnnxOp)}
        vocabulary = listed_in(target.listing, str(target.supported), in_the_model)
        self.progress.conversion = Conversion(op, vocabulary, target)
        self.progress.conversion.fit_nodes()


@dataclass(frozen=True)
class FitOtherOps(ModulePass):
    name = "fit-other-ops"
    progress: _Progress

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.progress.conversion.fit_other_ops()


@dataclass(frozen=True)
class CheckOperators(ModulePass):
    name = "check-onnx-operators"
    progress: _Progress

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.progress.conversion.conclude(may_fall_back=self.progress.target.fallback == "warn")
