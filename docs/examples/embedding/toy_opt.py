"""A small compiler on tosa-lite: one op, one rule, one pass, and an opt tool."""

import sys
from dataclasses import dataclass

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Dialect
from xdsl.passes import ModulePass

from tosa_lite.embedding import (
    Builder,
    Decline,
    Float,
    Invalid,
    Op,
    Operand,
    Result,
    Rewrite,
    Tensor,
    apply_rules,
    opt_main,
    rule,
)


class LeakyRelu(Op):
    name = "toy.leaky_relu"
    input = Operand()
    slope = Float(0.01)
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        if not x.element.is_float:
            raise Invalid(f"takes floats, not {x.element}")
        return x

    def evaluate(self, x: np.ndarray) -> np.ndarray:
        return np.where(x > 0, x, x * self.slope)


@rule
def leaky_relu_as_maximum(op: LeakyRelu, b: Builder) -> Rewrite:
    """leaky_relu(x) = max(x, slope * x)"""
    if not 0 < op.slope <= 1:
        return Decline("its slope must be in (0, 1]")
    return b.maximum(op.input, b.mul(op.input, op.slope))


@dataclass(frozen=True)
class LowerToy(ModulePass):
    """lower the toy dialect to TOSA"""

    name = "lower-toy"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_rules(op, [leaky_relu_as_maximum])


if __name__ == "__main__":
    sys.exit(opt_main(prog="toy-opt", dialects=[Dialect("toy", [LeakyRelu])], passes=[LowerToy]))
