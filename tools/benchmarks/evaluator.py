"""The evaluator against Arm's reference model, on ResNet-18 at 224x224 with random weights."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Region, SSAValue

import tosa_lite
from tosa_lite.checking.runners.arm import run_file
from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.formats.tosa_flatbuffer import serialize
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import F32
from tosa_lite.numerics.windows import Slide

_STAGES = ((1, 1), (1, 1), (2, 2), (2, 1), (4, 2), (4, 1), (8, 2), (8, 1))  # (widths, stride)


def _window(size: int, kernel: int, stride: int) -> Slide:
    """Padded as PyTorch does it, less the end padding that no window reaches."""
    pad = kernel // 2
    return Slide(kernel, stride, 1, pad, pad - (size + 2 * pad - kernel) % stride)


def resnet18(size: int = 224, width: int = 64, classes: int = 1000) -> ModuleOp:
    """In f32, with batch normalization folded into the convolutions."""
    b, rng = Builder(), np.random.default_rng(0)

    def conv(x: SSAValue, channels: int, kernel: int, stride: int = 1) -> SSAValue:
        images, extent, _, depth = type_of(x).dims
        _, _, _, before, after = _window(extent, kernel, stride)
        if after < 0:
            x, after = b.slice(x, (0,) * 4, (images, extent + after, extent + after, depth)), 0
        weight = rng.standard_normal((channels, kernel, kernel, depth)) / (kernel * depth**0.5)
        constants = (b.const(each, F32) for each in (weight, rng.standard_normal(channels) / 10))
        geometry = {"pad": (before, after) * 2, "stride": (stride,) * 2, "dilation": (1, 1)}
        zero = b.zero_point(x)
        return b.op(tosa.Conv2d, x, *constants, zero, zero, acc_type=F32, **geometry)

    def relu(x: SSAValue) -> SSAValue:
        return b.clamp(x, 0, F32.largest_finite)

    body = Block(arg_types=[type_from(Tensor((1, size, size, 3), F32))])
    x = relu(conv(body.args[0], width, 7, 2))
    x = b.max_pool2d(x, [_window(type_of(x).dims[1], 3, 2)] * 2)
    for widths, stride in _STAGES:
        channels = widths * width
        shortcut = x if stride == 1 else conv(x, channels, 1, stride)
        x = relu(b.add(conv(relu(conv(x, channels, 3, stride)), channels, 3), shortcut))
    x = b.avg_pool2d(x, [Slide(type_of(x).dims[1])] * 2)
    x = b.reshape(conv(x, classes, 1), (1, classes))
    body.add_ops([*b.ops, func.ReturnOp(x)])
    return ModuleOp([func.FuncOp("main", (body.arg_types, [x.type]), Region(body))])


def _timed(run: Callable[[], list[Array]]) -> tuple[float, Array]:
    """CPU seconds of every thread and child process."""
    start = sum(os.times()[:4])
    (output,) = run()
    return sum(os.times()[:4]) - start, output


def main() -> None:
    module = resnet18()
    image = np.random.default_rng(1).standard_normal((1, 224, 224, 3), np.float32)
    ours, actual = _timed(lambda: tosa_lite.evaluate(module, [image]))
    with TemporaryDirectory() as scratch:
        file = serialize(module, Path(scratch))  # not counted against Arm's model
        theirs, expected = _timed(lambda: run_file(file, [image], [Tensor((1, 1000), F32)]))
    np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-4)
    print("ResNet-18, f32, 1x224x224x3; one run each, in CPU seconds")
    print(f"  tosa_lite.evaluate    {ours:7.2f}")
    print(f"  tosa_reference_model  {theirs:7.2f}  ({theirs / ours:.0f} times as long)")
    print(f"  largest difference    {np.abs(actual - expected).max():7.1e}")
