"""A target is a list of steps, each of which `--check`, the timings and the IR dumps can see."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass


class SteppedPass(ModulePass):
    @abstractmethod
    def steps(self) -> list[ModulePass]:
        """New ones on each call, since they share what they learn of one module."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for step in self.steps():
            step.apply(ctx, op)


@dataclass(frozen=True)
class Step(ModulePass):
    """A function of the module, under a name."""

    title: str
    work: Callable[[ModuleOp], object]

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.title

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.work(op)


@dataclass(frozen=True)
class LateStep(ModulePass):
    """A step whose options depend on the module, such as on its `tosa.target_env`.

    Steps are listed before any module is read, and an earlier pass may change the module.
    """

    usual: ModulePass  # the step as it is for most modules
    index: int
    plan_for: Callable[[ModuleOp], Sequence[ModulePass]]

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.usual.name

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.plan_for(op)[self.index].apply(ctx, op)
