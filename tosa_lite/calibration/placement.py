"""Which tensors get a scale. As few as the integer forms need, since each one rounds."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.stand_ins import understood_on
from tosa_lite.dialects import onnx, tosa
from tosa_lite.from_onnx.static_values import StaticValues
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, defining_op, is_constant
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of, ops_of, users_of
from tosa_lite.lowering.operands import need
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32
from tosa_lite.operators.convolution.base import Convolution
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.operators.matmul import MatMul
from tosa_lite.rewriting import Decline

WEIGHT, BIAS = 1, 2  # among a product's inputs


class Role(Enum):
    """What a node does to its run-time floats."""

    PICKS = auto()  # elements of one tensor, so the result keeps its scale
    CLAMPS = auto()
    MAPS = auto()  # each element, by the same function of it
    COMPUTES = auto()
    UNKNOWN = auto()


class Weight(NamedTuple):
    node: onnx.OnnxOp
    values: Array
    axis: int | None  # of its output channels
    bias: Array | None  # of a convolution, where it is constant or left out


class Placement:
    """`scaled_like` names, for each tensor to be quantized, the one whose range is measured."""

    def __init__(self, module: ModuleOp, function: FuncOp) -> None:
        self._static = StaticValues(module)
        self._roles: dict[Operation, Role] = {}
        # For the result of a chain of elementwise nodes on one tensor, that tensor.
        self._curve_of: dict[SSAValue, SSAValue] = {}
        self.weights: list[Weight] = []
        self.scaled_like: dict[SSAValue, SSAValue] = {}

        nodes = [op for op in ops_of(function.body.block) if isinstance(op, onnx.OnnxOp)]
        for node in nodes:
            if any(map(self._is_activation, (*node.operands, *node.results))):
                self._classify(node)
        for value in (*function.args, *(result for node in nodes for result in node.results)):
            if self._is_activation(value) and self._needs_a_scale(value):
                self.scaled_like[value] = self._scale_source(value)

    @property
    def measured(self) -> list[SSAValue]:
        return list(dict.fromkeys(self.scaled_like.values()))

    def layer_of(self, value: SSAValue) -> Operation | None:
        """The node that a tensor's rounding is put down to."""
        source = defining_op(value)
        if source is not None and self._is_fused(source):
            return defining_op(source.operands[0])
        return source

    def _is_activation(self, value: SSAValue) -> bool:
        tensor = self._static.type(value)
        is_known = self._static.constant(value) or type(defining_op(value)) is onnx.Initializer
        return tensor.element is F32 and tensor.is_static and bool(tensor.size) and not is_known

    def _activations(self, node: Operation) -> list[SSAValue]:
        return list(filter(self._is_activation, operands_of(node)))

    def _classify(self, node: onnx.OnnxOp) -> None:
        types = [self._static.type(value) for value in operands_of(node)]
        constants = [self._static.constant(value) for value in operands_of(node)]
        examples = [constant and constant.array() for constant in constants]
        try:
            for value in filter(None, node.inputs):
                need(self._static.type(value).is_static, "it has dynamic sizes")
            with understood_on(node, [t.shape or () for t in types], examples) as (ops, _):
                steps = [op for op in ops if isinstance(op, Op) and not is_constant(op)]
                self._roles[node] = self._role(node, steps, constants)
                self._note_weight(node, steps)
        except Decline:
            self._roles[node] = Role.UNKNOWN
        if self._roles[node] in (Role.MAPS, Role.CLAMPS) and not self._is_fused(node):
            sources = {self._curve_of.get(value, value) for value in self._activations(node)}
            if len(sources) == 1:
                self._curve_of[node.results[0]] = sources.pop()

    def _role(
        self, node: onnx.OnnxOp, steps: Sequence[Op], constants: Sequence[Constant | None]
    ) -> Role:
        if [type(step) for step in steps] == [tosa.Clamp]:
            return Role.CLAMPS
        only_picks = all(s.effect <= Effect.SELECTS and not s.IS_ELEMENTWISE for s in steps)
        pads = any(isinstance(step, tosa.Pad) for step in steps)  # with a value of its own
        floats = [x for x in operands_of(node) if type_of(x).element is F32]
        varies_in_first_only = floats[:1] == self._activations(node)
        if only_picks and not pads and varies_in_first_only:
            return Role.PICKS
        is_uniform = all(constant is None or constant.is_splat for constant in constants)
        if is_uniform and steps and all(step.IS_ELEMENTWISE for step in steps):
            return Role.MAPS
        return Role.COMPUTES

    def _note_weight(self, node: onnx.OnnxOp, steps: Sequence[Op]) -> None:
        product = next((op for op in steps if isinstance(op, Convolution | MatMul)), None)
        constant = None if product is None else self._static.constant(node.operands[WEIGHT])
        if constant is None or constant.type.element is not F32:
            return
        axis: int | None = None
        bias = None
        if isinstance(product, Conv):
            axis, given = 0, node.input(BIAS)
            zeros = Constant.of_values([0], F32, constant.type.dims[:1])
            known = zeros if given is None else self._static.constant(given)
            bias = None if known is None else known.array()
        elif isinstance(product, Convolution) and product.groups == 1:
            axis = 1
        elif isinstance(product, MatMul) and constant.type.rank == 2:
            axis = 0 if product.transpose_right else 1
        if np.isfinite(values := constant.array()).all():
            self.weights.append(Weight(node, values, axis, bias))

    def _is_fused(self, node: Operation) -> bool:
        """Whether it is a clamp that the layer before it does as it rounds."""
        if self._roles.get(node) is not Role.CLAMPS or not node.operands[0].has_one_use():
            return False
        layer = defining_op(node.operands[0])
        computes = layer is not None and self._roles.get(layer) in (Role.COMPUTES, Role.MAPS)
        return computes and node.operands[0] not in self._curve_of

    def _needs_a_scale(self, value: SSAValue) -> bool:
        users, source = users_of(value), defining_op(value)
        neighbours = users if source is None else [source, *users]
        if not users or all(self._roles.get(op, Role.UNKNOWN) is Role.UNKNOWN for op in neighbours):
            return False
        if self._is_fused(users[0]):
            return False
        start = self._curve_of.get(value)
        return start is None or not all(
            user.results and self._curve_of.get(user.results[0]) is start for user in users
        )

    def _scale_source(self, value: SSAValue) -> SSAValue:
        source = defining_op(value)
        if source is not None and self._roles.get(source) is Role.PICKS:
            return self.scaled_like.get(self._activations(source)[0], value)
        return value
