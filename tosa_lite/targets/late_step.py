"""A step of a target whose options depend on the module, such as on its `tosa.target_env`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass


@dataclass(frozen=True)
class LateStep(ModulePass):
    """Steps are listed before any module is read, and an earlier pass may change the module."""

    usual: ModulePass  # the step as it is for most modules
    index: int
    plan_for: Callable[[ModuleOp], Sequence[ModulePass]]

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.usual.name

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.plan_for(op)[self.index].apply(ctx, op)
