"""Holds each row of the Ethos-U table against Vela, with a small program to which it applies.

Vela must fail on a refused program and compile any other. What a remedy makes of it must give the
same integers on Arm's reference model, compile, and for a costly one take fewer cycles.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Region

import tosa_lite
from tools.benchmarks import vela
from tosa_lite.dialects import tosa
from tosa_lite.ir.types import Shape, Tensor, type_from
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.operands import Value, dims, element
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics.elements import F32, I8, I16, I32, I48, Element
from tosa_lite.numerics.windows import Slide, fields_of
from tosa_lite.operators.resize.lowerings import Sampling, resized_image
from tosa_lite.quantization.integer.fixed_point import rescaled
from tosa_lite.rewriting import Builder
from tosa_lite.targets.ethos_u.table import ROWS, Npu, row_for
from tosa_lite.targets.verdict import Support

NPUS = {"ethos-u55": Npu.U55, "ethos-u65": Npu.U55, "ethos-u85": Npu.U85}
_ONE_TAP = Slide(1)


class Probe(NamedTuple):
    body: Callable[..., Value]
    inputs: Sequence[tuple[Shape, Element]] = (((1, 8, 8, 8), I8),)

    def module(self) -> ModuleOp:
        block = Block(arg_types=[type_from(Tensor(*each)) for each in self.inputs])
        ending = func.ReturnOp()
        b = TensorBuilder(Builder(), ending)
        result = self.body(b, *block.args)
        block.add_ops([*b.ops, func.ReturnOp(result)])
        signature = [argument.type for argument in block.args], [result.type]
        return ModuleOp([func.FuncOp("main", signature, Region(block))])


def _random(b: TensorBuilder, shape: Shape, kind: Element = I8) -> Value:
    return b.tensor(np.random.default_rng(0).integers(-50, 50, shape), kind)


def _sums(
    cls: type[tosa.Convolution], b: TensorBuilder, x: Value, w: Value, **fields: Any
) -> Value:
    wide = I32 if element(x) is I8 else I48
    channels = dims(w)[2] * dims(w)[3] if cls is tosa.DepthwiseConv2d else dims(w)[0]
    zeros = b.zero_point(x, 3 if wide is I32 else 0), b.zero_point(w)
    return b.op(cls, x, w, _random(b, (channels,), wide), *zeros, acc_type=wide, **fields)


def _narrowed(b: TensorBuilder, sums: Value) -> Value:
    return rescaled(b, sums, np.linspace(1e-3, 2e-3, dims(sums)[-1]), I8)


def _conv(b: TensorBuilder, x: Value, slide: Slide = _ONE_TAP, outputs: int = 8) -> Value:
    window = [slide] * (len(dims(x)) - 2)
    weight = _random(b, (outputs, *[slide.kernel] * len(window), dims(x)[-1]))
    cls = tosa.Conv2d if len(window) == 2 else tosa.Conv3d
    return _narrowed(b, _sums(cls, b, x, weight, **fields_of(window)))


def _transposed(b: TensorBuilder, x: Value, weight: Value | None = None, stride: int = 3) -> Value:
    fields = {"stride": (stride, stride), "out_pad": (0, 0, 0, 0)}
    weight = weight or _random(b, (8, stride, stride, dims(x)[-1]))
    return _narrowed(b, _sums(tosa.TransposeConv2d, b, x, weight, **fields))


def _residual(b: TensorBuilder, x: Value, slide: Slide) -> Value:
    """A strided layer on a tensor that has another user."""
    pooled = b.max_pool2d(x, [Slide(3, 2, 1, 1, 1)] * 2)
    return b.concat([_conv(b, x, slide, 256), pooled], 3)


def _shuffled(b: TensorBuilder, x: Value) -> Value:
    return b.transpose(b.reshape(x, (64, 2, dims(x)[-1] // 2)), (0, 2, 1))


def _product(b: TensorBuilder, x: Value, y: Value | None = None) -> Value:
    y = y or _random(b, (1, 32, 32))
    sums = b.op(tosa.MatMul, x, y, b.zero_point(x), b.zero_point(y))
    return rescaled(b, sums, 1e-3, element(x))


def _resized(b: TensorBuilder, x: Value, sampling: Sampling, mode: str) -> Value:
    return resized_image(b, x, sampling, sampling, mode)


def _custom(b: TensorBuilder, x: Value) -> Value:
    names = dict.fromkeys(("operator_name", "domain_name", "implementation_attrs"), "probe")
    result = b.op(tosa.Custom, x, results=1, **names)
    b.retype(result, Tensor(dims(x), I8))
    return result


def _image(side: int, channels: int = 8, kind: Element = I8) -> list[tuple[Shape, Element]]:
    return [((1, side, side, channels), kind)]


_PLAIN = fields_of([Slide(1)] * 2)
_WIDE, _ROWS = _image(4, kind=I32), [((1, 8, 4), I8)]
_WEIGHTS = ((8, 1, 1, 8), I8)

PROBES = {
    "float": Probe(lambda b, x: b.add(x, x), _image(4, kind=F32)),
    "boolean": Probe(lambda b, x: b.select(b.greater(x, 0), x, 7), _WIDE),
    "run-time weights": Probe(
        lambda b, x, w: _narrowed(b, _sums(tosa.Conv2d, b, x, w, **_PLAIN)), [*_image(4), _WEIGHTS]
    ),
    "run-time weights in 3D or transposed": Probe(
        partial(_transposed, stride=2), [*_image(4), ((8, 2, 2, 8), I8)]
    ),
    "48 bits": Probe(
        lambda b, x: _sums(tosa.Conv2d, b, x, _random(b, _WEIGHTS[0]), **_PLAIN),
        _image(4, kind=I16),
    ),
    "padded wide stride": Probe(partial(_conv, slide=Slide(6, 4, 1, 1, 1))),
    "wide stride": Probe(partial(_conv, slide=Slide(4, 4), outputs=32), _image(40)),
    "wide dilation": Probe(partial(_conv, slide=Slide(3, 1, 6, 6, 6), outputs=32), _image(18, 32)),
    "channel multiplier": Probe(
        lambda b, x: _narrowed(
            b, _sums(tosa.DepthwiseConv2d, b, x, _random(b, (1, 1, 8, 2)), **_PLAIN)
        )
    ),
    "few channels": Probe(partial(_conv, slide=Slide(7, 2, 1, 3, 2), outputs=32), _image(32, 3)),
    "shared input": Probe(partial(_residual, slide=Slide(3, 2, 1, 1, 1)), _image(29, 128)),
    "skipped pixels": Probe(partial(_residual, slide=Slide(1, 2)), _image(29, 128)),
    "transposed stride": Probe(_transposed),
    "wide transposed stride": Probe(_transposed, _image(16, 32)),
    "3D kernel": Probe(partial(_conv, slide=Slide(2)), [((1, 3, 4, 4, 8), I8)]),
    "padded wide pool stride": Probe(lambda b, x: b.max_pool2d(x, [Slide(6, 4, 1, 1, 1)] * 2)),
    "wide pool stride": Probe(lambda b, x: b.max_pool2d(x, [Slide(4, 4)] * 2), _image(40, 16)),
    "large padded average": Probe(lambda b, x: b.avg_pool2d(x, [Slide(9, 1, 1, 4, 4)] * 2)),
    "constant product": Probe(_product, [((1, 32, 32), I8)]),
    "wide product": Probe(_product, [((1, 4, 4), I16)] * 2),
    "product": Probe(_product, [((1, 4, 4), I8)] * 2),
    "bilinear": Probe(partial(_resized, sampling=Sampling(4, 2, -1, 1), mode="BILINEAR")),
    "nearest": Probe(partial(_resized, sampling=Sampling(6, 2, -2, 2), mode="NEAREST_NEIGHBOR")),
    "argmax": Probe(lambda b, x: b.op(tosa.ArgMax, x, axis=1), [((2, 200), I8)]),
    "gather": Probe(lambda b, x: b.gather(x, b.tensor([[5, 0, 1, 7]], I32)), _ROWS),
    "scatter": Probe(
        lambda b, x, y: b.op(tosa.Scatter, x, b.tensor([[6, 2]], I32), y), [*_ROWS, ((1, 2, 4), I8)]
    ),
    "slice of many axes": Probe(
        lambda b, x: b.clamp(b.reshape(b.slice_axis(x, 0, 1, 1), (4, 2, 16, 8)), 0, 9),
        [((3, 4, 2, 16, 8), I8)],
    ),
    "reverse": Probe(lambda b, x: b.reverse(x, 3)),
    "channel order": Probe(lambda b, x: _shuffled(b, _conv(b, x, outputs=32))),
    "channel shuffle": Probe(_shuffled, _image(8, 48)),
    "short runs": Probe(lambda b, x: b.transpose(x, (0, 2, 1, 3)), [((32, 32, 3, 9), I8)]),
    "many axes": Probe(lambda b, x: b.transpose(x, (2, 0, 3, 1, 4)), [((1, 20, 3, 3, 32), I8)]),
    "large transpose": Probe(lambda b, x: b.transpose(x, (1, 0)), [((70000, 2), I8)]),
    "wide extreme": Probe(lambda b, x: b.reduce(tosa.ReduceMax, x, 3), _WIDE),
    "division": Probe(lambda b, x: b.intdiv(x, 3), _WIDE),
    "inversion": Probe(lambda b, x: b.op(tosa.BitwiseNot, x), _image(4, kind=I16)),
    "bits": Probe(lambda b, x: b.binary(tosa.BitwiseXor, x, -128)),
    "truncating shift": Probe(
        lambda b, x: b.binary(tosa.ArithmeticRightShift, x, 3, round=False), _WIDE
    ),
    "narrowing cast": Probe(lambda b, x, y: b.maximum(x, y), _image(4) * 2),
    "wide table": Probe(
        lambda b, x: b.op(tosa.Table, x, b.tensor(np.arange(513), I16)), _image(4, kind=I16)
    ),
    "custom": Probe(_custom),
}


def targets_of(name: str) -> list[str]:
    return [target for target, npu in NPUS.items() if npu in ROWS[name].npus]


def problem(name: str, target: str) -> str | None:
    row, probe = ROWS[name], PROBES[name]
    module, accelerator = probe.module(), vela.DEFAULTS[target]
    if row not in (row_for(NPUS[target], op) for op in walk(module)):
        return "the row does not apply to its probe"
    before = vela.estimate(module, accelerator)
    if (before is None) != (row.support is Support.REFUSED):
        return f"Vela {'does not compile' if before is None else 'compiles'} it"
    try:
        said = tosa_lite.optimize(
            module, f"target={target}", check="arm" if row.remedies else False
        )
    except tosa_lite.VerifyError as error:
        said = error.diagnostics
    if not row.remedies:
        return None if said else "the target says nothing of it"
    if said:
        return f"the remedy leaves this: {said[0].message}"
    after = vela.estimate(module, accelerator)
    if after is None:
        return "Vela does not compile the remedy"
    if row.support is Support.COSTLY and before is not None and after >= before:
        return f"the remedy takes {after:,} cycles for {before:,}"
    return None


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("tools/conformance ethos_u_probes", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW")
    failed = False
    for name in parser.parse_args(argv).rows or ROWS:
        for target in targets_of(name):
            found = problem(name, target)
            failed |= found is not None
            print(f"{name}; {target}: {found or 'as the table says'}", flush=True)
    return int(failed)
