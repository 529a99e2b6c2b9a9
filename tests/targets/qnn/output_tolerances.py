"""How far a whole network's outputs may be from the CPU's on the emulator, by its depth."""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil, sqrt
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.comparison import Tolerance
from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import real_values
from tosa_lite.evaluation.signature import functions_of
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import type_of

_FP16_STEP = 2.0**-10
_FP16_LEAST_NORMAL = 2.0**-14


def _step(value: SSAValue) -> float:
    """Of a quantized type; else 0."""
    quantization = type_of(value).element.quantization
    return 0 if quantization is None else max(quantization.scales)


def _moves(op: Operation) -> bool:
    if isinstance(op, qnn.ScatterElements | qnn.ScatterNd):
        return op.reduction in ("NONE", "MAX")
    return isinstance(op, qnn.Cast | qnn.Pad | qnn.Relu) or getattr(op, "SELECTS", False)


def _rounds(op: Operation) -> bool:
    result = op.results[0]
    if not _step(result):
        return type_of(result).element.is_float and not _moves(op)
    return not _moves(op) or not {*map(_step, op.operands)} <= {0, _step(result)}


def _gain(layer: Operation) -> float:
    """Twice the spread of a sum in which each input is off by one."""
    weight = constant_of(layer.operands[1])
    if weight is None:
        return 0
    reals = real_values(weight.array(), type_of(layer.operands[1]).element)
    channels = type_of(layer.results[0]).dims[-1]
    return 2 * sqrt(float((reals * reals).sum()) / channels)


class _Chain(NamedTuple):
    """The most that lies on any path to a value."""

    roundings: int = 0
    layers: int = 0  # quantized convolutions and matrix products, each good to about 8 bits
    bits: int = 8  # of the last quantized type
    coarsest: float = 0  # the largest real error that one earlier rounding may have left
    magnified: int = 0  # that error in the last type's steps, less one

    def after(self, op: Operation) -> "_Chain":
        rounds, step = _rounds(op), _step(op.results[0])
        roundings = self.roundings + rounds
        if not step:
            return self._replace(roundings=roundings)
        is_layer = isinstance(op, qnn.Convolution | qnn.FullyConnected | qnn.MatMul)
        if _moves(op) or isinstance(op, qnn.Convert | qnn.PoolAvg2d):
            inherited = self.coarsest
        else:  # only the last step counts, or the bound would grow with each layer by a factor
            inherited = _step(op.operands[0]) * _gain(op) if is_layer and self.roundings else 0
        coarsest = max(inherited, step * rounds)
        bits, magnified = type_of(op.results[0]).element.bits, max(ceil(coarsest / step) - 1, 0)
        return _Chain(roundings, self.layers + is_layer, bits, coarsest, magnified)

    @property
    def tolerance(self) -> Tolerance:
        growth = sqrt(self.roundings)
        if self.bits == 16:
            steps = max(4 * ceil(growth / 2), 1) + 512 * self.layers
        else:
            steps = max(ceil(growth / 2), 1) + self.layers + ceil(sqrt(self.layers))
        floats = _FP16_STEP, 2 * _FP16_STEP * growth, _FP16_LEAST_NORMAL
        return Tolerance(*floats, steps + self.magnified)


def _joined(chains: Iterable[_Chain]) -> _Chain:
    return _Chain(*map(max, zip(_Chain(), *chains)))


def tolerance(module: ModuleOp) -> list[Tolerance] | Tolerance:
    """One for each output; but for a module of several functions, the loosest."""
    by_function = []
    for function in functions_of(module):
        chains: dict[SSAValue, _Chain] = defaultdict(_Chain)
        *ops, ending = function.body.blocks[0].ops
        for op in filter(lambda op: op.operands and op.results, ops):
            chain = _joined(chains[value] for value in op.operands).after(op)
            chains.update(dict.fromkeys(op.results, chain))
        by_function.append([chains[value] for value in ending.operands])
    if len(by_function) == 1:
        return [chain.tolerance for chain in by_function[0]]
    return _joined(chain for chains in by_function for chain in chains).tolerance
