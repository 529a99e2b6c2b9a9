"""The traits of an ONNX node, which has no class of its own to state them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.ir.domains import Domain, Finite, NonZero, Positive, Thresholds
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of


class NodeTraits(NamedTuple):
    effect: Effect = Effect.SUMS
    is_stepwise: bool = False
    domains: Mapping[int, tuple[Domain, ...]] = {}  # by the operand's index


def node_traits(node: OnnxOp) -> NodeTraits:
    kind = node.op_type
    effects = {
        Effect.MOVES: "Concat Constant DepthToSpace Expand Flatten Gather GatherElements GatherND "
        "Identity If Loop Pad Reshape Scan Slice SpaceToDepth Split Squeeze Tile Transpose "
        "Unsqueeze",
        Effect.SELECTS: "Clip GlobalMaxPool Max MaxPool MaxRoiPool Min ReduceMax ReduceMin Relu "
        "Scatter ScatterElements Where TopK",
        Effect.EXACT: "Abs ArgMax ArgMin Cast Ceil Equal Floor Greater GreaterOrEqual Less "
        "LessOrEqual Neg Round Shape Sign",
        Effect.ROUNDS: "Add Sub Mul Div Sqrt Log Exp Reciprocal Pow Sigmoid Tanh Erf Gelu Elu Selu "
        "HardSigmoid HardSwish LeakyRelu PRelu QuantizeLinear DequantizeLinear Sin Cos Softplus",
    }
    effect = next((e for e, names in effects.items() if kind in names.split()), Effect.SUMS)
    if node.attrs.get("reduction") in ("add", "mul", "mean"):
        effect = Effect.SUMS
    steps = "ArgMax ArgMin Ceil Equal Floor Greater GreaterOrEqual Less LessOrEqual Round"
    is_stepwise = kind in steps.split()
    domains: dict[int, tuple[Domain, ...]] = {}
    open_ = (
        "Attention ConvTranspose GroupNormalization Hardmax InstanceNormalization LRN "
        "LayerNormalization OneHot QuantizeLinear ReduceLogSumExp Resize ScatterND Upsample"
    )
    if kind in open_.split():
        domains[0] = (Finite(),)
    elif kind in ("Sqrt", "Log"):
        domains[0] = (Positive(),)
    elif kind in ("Div", "Mod", "Reciprocal"):
        domains[len(node.operands) - 1] = (NonZero(),)
    elif kind == "Relu":
        domains[0] = (Thresholds((0,)),)
    elif kind == "Clip":
        bounds = [*map(splat_of, node.operands[1:]), *node.attrs.values()]
        domains[0] = (Thresholds(tuple(float(b) for b in bounds if b is not None)),)
    elif kind in ("Cast", "CastLike") and type_of(node.operands[0]).element.is_float:
        target = node.result_type.element
        is_stepwise = not target.is_float
        if target.is_integer:
            domains[0] = (Finite(target.lowest - 1, target.highest + 1),)
    return NodeTraits(effect, is_stepwise, domains)
